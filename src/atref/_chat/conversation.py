"""One conversation: expands each message, keeps the history within its limit, and learns the provider's counts."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from atref import Expansion, Workspace, estimate_tokens
from atref._chat.events import Done, Event, Expanded, Notice, ToolCall, TurnFailed
from atref._chat.history import History, Kept, Turn
from atref._chat.tools import tools
from atref._wording import joined, localise, say

Spans = Sequence[tuple[int, int]]

# A chat template's fixed cost would skew a ratio of small counts, so both sides start from this.
_PRIOR_TOKENS = 500
# Some local servers leave cached tokens out of their count, which must not double the budget.
_RATIO_BOUNDS = 0.75, 3.0
_SHRUNK = {Kept.MARKERS: "shrunk_context", Kept.NO_TOOL_CALLS: "shrunk_tool_calls", Kept.WORDS: "shrunk_replies"}


class Conversation:
    """The model and the mode are the workspace's settings."""

    def __init__(self, workspace: Workspace, use_tools: bool = True) -> None:
        self.workspace = workspace
        self.history = History()
        self._tools = tools(workspace) if use_tools else []
        self._model: Any = None
        self._estimated = self._counted = _PRIOR_TOKENS

    def warm_up(self) -> None:
        """Builds the index and imports the provider's library. Each can take seconds, so call it in a thread."""
        self.workspace.find(limit=1)
        with suppress(TurnFailed):
            self._connect()

    async def preview(self, text: str, pasted: Spans = ()) -> Expansion:
        return await self.workspace.apreview(text, pasted=pasted, **self._options(text))

    async def expand(
        self, text: str | bytes, pasted: Spans = (), attachments: Mapping[str, bytes] | None = None
    ) -> Expansion:
        return await self.workspace.aexpand(text, pasted=pasted, attachments=attachments, **self._options(text))

    async def send(
        self, text: str | bytes, pasted: Spans = (), attachments: Mapping[str, bytes] | None = None
    ) -> AsyncGenerator[Event, None]:
        """Raises `TurnFailed`. A turn that fails or is cancelled does not enter the history."""
        # Before expanding, so that nothing is called unchanged whose snapshot is about to go.
        if step := self.history.shrink(self.workspace.settings.history_budget / self._ratio):
            yield Notice(self._worded(say(_SHRUNK[step])))
        turn = self.history.next_turn(await self.expand(text, pasted, attachments))
        yield Expanded(turn.expansion)
        if turn.replaced:
            yield Notice(self._worded(say("replaces", names=", ".join(turn.replaced))))
        try:
            async with aclosing(self._answer(turn)) as events:
                async for event in events:
                    yield event
        except TurnFailed as failure:
            raise TurnFailed(self._worded(failure.args[0])) from None

    async def _answer(self, turn: Turn) -> AsyncGenerator[Event, None]:
        await asyncio.to_thread(self._connect)
        from atref._chat.provider import Usage, exchange

        usages: list[Usage] = []
        calls: Counter[str] = Counter()
        try:
            async with aclosing(exchange(self._model, self.history.turns, turn, self._tools)) as events:
                async for event in events:
                    if isinstance(event, Usage):
                        usages.append(event)
                        continue
                    if isinstance(event, ToolCall):
                        calls[event.text.partition(" ")[0]] += 1
                    yield event
        except TurnFailed:
            raise
        except Exception as error:  # noqa: BLE001 - each SDK has errors of its own, and none may end the chat
            raise TurnFailed(self._recover(error, turn)) from None
        self.history.turns.append(turn)
        if usages[-1].cut_short:
            yield Notice(self._worded(say("reply_cut_short")))
        estimated, counted, output = (sum(usage[field] for usage in usages) for field in range(3))
        names = ", ".join(f"{name} ×{count}" for name, count in calls.items())
        counts = say(
            "usage" if counted else "no_usage", counted=counted, ours=round(estimated * self._ratio), output=output
        )
        if counted:
            self._estimated, self._counted = self._estimated + estimated, self._counted + counted
        yield Done(self._worded(joined([say("tool_calls", names=names) if calls else say("no_tool_calls"), counts])))

    def _connect(self) -> None:
        settings = self.workspace.settings
        if not settings.model:
            raise TurnFailed(say("no_model"))
        try:
            provider = import_module("atref._chat.provider")
        except ImportError:
            raise TurnFailed(say("missing_extra", extra="chat")) from None
        self._model = self._model or provider.connect(settings.model, settings.base_url)

    def _recover(self, error: Exception, turn: Turn) -> str:
        """Changes what the server refused, so that sending again works, and returns the line to show."""
        from atref._chat.failures import explain

        has_images = any(source.image for source in turn.expansion.sources)
        message, refused = explain(error, has_images, bool(self._tools))
        if refused == "images":
            self.workspace.configure(replace(self.workspace.settings, images=False))
        elif refused == "tools":
            self._tools = []
            if self.workspace.settings.mode == "auto":
                self.workspace.configure(replace(self.workspace.settings, mode="inject"))
        elif refused == "length":
            self.history.shrink(sum(earlier.tokens() for earlier in self.history.turns) / 2)
        return message

    @property
    def _ratio(self) -> float:
        """The provider's tokens for each of ours, to the nearest twentieth so that cuts, and caches, stay put."""
        low, high = _RATIO_BOUNDS
        return round(20 * min(high, max(low, self._counted / self._estimated))) / 20

    def _options(self, text: str | bytes) -> dict[str, Any]:
        ratio, settings = self._ratio, self.workspace.settings
        if ratio != 1 and settings.counter == "estimate":
            settings = replace(settings, counter=lambda text: math.ceil(ratio * estimate_tokens(text)))
        options = {"settings": settings, "seen": set(self.history.snapshots().values())}
        if self.history.turns and isinstance(text, str):
            # "and why?" means nothing without the turn before it.
            return options | {"question": [text, self.history.turns[-1].expansion.prompt]}
        return options

    def _worded(self, message: str) -> str:
        return localise(message, self.workspace.settings.lang)
