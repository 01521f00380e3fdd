"""`atref ask`."""

import argparse
import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from atref import Expansion
from atref._chat.conversation import Conversation
from atref._chat.turn import Event, Expanded, TurnFailed
from atref._text import visible
from atref._wording import localise, phrase
from atref.cli import _options
from atref.cli._printing import PlainReply, print_notice, print_receipt, print_turn
from atref.cli._streams import IndexProgress, read_input


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", metavar="TEXT", help="the prompt; - or nothing reads it from stdin")
    _options.add_model(parser)
    _options.add_search_words(parser)
    parser.add_argument(
        "--strict", action="store_true", help="if anything is cut, dropped or refused, ask nothing and exit 1"
    )
    parser.add_argument("--quiet", action="store_true", help="print only the reply")


def run(arguments: argparse.Namespace) -> int:
    with _options.workspace(arguments, IndexProgress(arguments.lang)) as workspace:
        given = read_input(arguments.text, workspace)
        if given.hint and not arguments.quiet:
            print_notice(given.hint)
        conversation = Conversation(workspace, not arguments.no_tools, has_one_turn=True)
        try:
            if workspace.settings.model:
                # Or the receipt would say that something was sent where there is no way to send it.
                conversation.connect()
            # Search words are wanted only where something is cut, and then --strict promises to ask nothing.
            words = (arguments.words or "") if arguments.strict else arguments.words
            events = conversation.send(given.text, attachments=given.attachments, search_words=words)
            events = _unless_sources_are_missing(events, arguments.strict, workspace.settings.lang)
            asyncio.run(print_turn(events, not workspace.settings.model, PlainReply(), arguments.quiet))
        except TurnFailed as failure:
            print_notice(visible(str(failure)), is_error=True)
            return 1
    return 0


async def _unless_sources_are_missing(
    events: AsyncGenerator[Event, None], is_strict: bool, lang: str
) -> AsyncGenerator[Event, None]:
    """The expansion comes before the model is called, so a turn that is closed there sends nothing."""
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Expanded) and (objection := _objection(event.expansion, is_strict)):
                print_receipt(event.expansion)
                raise TurnFailed(localise(objection, lang))
            yield event


def _objection(result: Expansion, is_strict: bool) -> str:
    """A model that gets none of its sources still answers, and a script would take that for an answer about them."""
    if result.sources and all(source.status in ("refused", "dropped") for source in result.sources):
        return phrase("not_asked")
    return phrase("not_asked_strictly") if is_strict and _options.has_losses(result) else ""
