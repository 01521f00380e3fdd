"""Writes a turn out as text: the reply on stdout, and all else on stderr. No control sequence gets through."""

import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing

from atref import Expansion
from atref._chat.events import Delta, Event, Expanded, ToolCall
from atref._text import harmless, painted, visible
from atref.cli._options import wants_color


def tell(text: str, is_error: bool = False) -> None:
    text = harmless(text)
    print(painted(text, "red" if is_error else "dim") if wants_color() else text, file=sys.stderr, flush=True)


def print_receipt(expansion: Expansion) -> bool:
    if receipt := expansion.receipt(color=wants_color()):
        print(receipt, file=sys.stderr, flush=True)
    return bool(receipt)


async def print_turn(events: AsyncGenerator[Event, None], show_prompt: bool, quiet: bool = False) -> None:
    """With `show_prompt`, what would be sent stands where the reply would."""
    line_is_open = False
    try:
        async with aclosing(events):
            async for event in events:
                if isinstance(event, Delta):
                    print(harmless(event.text.replace("\r", "")), end="", flush=True)
                    line_is_open = not event.text.endswith("\n")
                    continue
                if line_is_open:
                    print(flush=True)
                    line_is_open = False
                if isinstance(event, Expanded):
                    if show_prompt:
                        print(harmless(f"{event.expansion.context}\n\n{event.expansion.prompt}".strip()), flush=True)
                    if not quiet:
                        print_receipt(event.expansion)
                elif not quiet:
                    tell(("↳ " if isinstance(event, ToolCall) else "") + visible(event.text))
    finally:
        if line_is_open:
            print(flush=True)
