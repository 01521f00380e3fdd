"""The turns so far. Context is kept apart from the user's words, so that it can give way when room runs out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from atref import Expansion, Image, estimate_tokens

LEFT_OUT = "[This earlier reply was left out to save room.]"


class Kept(IntEnum):
    """How much of a turn is still sent. Each step gives up a little more."""

    ALL = 0
    MARKERS = 1
    NO_TOOL_CALLS = 2
    WORDS = 3


@dataclass
class Turn:
    """`steps` are the model's messages and the tools' answers, in the provider library's own types."""

    expansion: Expansion
    replaced: Sequence[str]
    steps: Sequence[Any] = ()
    reply: str = ""
    step_tokens: int = 0
    kept: Kept = Kept.ALL

    def parts(self) -> list[str | Image]:
        """The user's message, with their own words last."""
        context, sent = self.expansion.context, [source for source in self.expansion.sources if source.content]
        if self.kept > Kept.ALL:
            for source in sent:
                context = context.replace(source.content, source.marker, 1)
            return [*filter(None, [context]), self.expansion.prompt]
        note = f"This replaces the earlier snapshot of: {', '.join(self.replaced)}" if self.replaced else ""
        images = [source.image for source in sent if source.image]
        return [*filter(None, [context]), *images, *filter(None, [note]), self.expansion.prompt]

    @property
    def answer(self) -> str:
        return self.reply if self.kept < Kept.WORDS else LEFT_OUT

    def tokens(self) -> int:
        parts = self.parts()
        images = sum(source.tokens for source in self.expansion.sources if source.image and source.image in parts)
        answer = self.step_tokens if self.kept < Kept.NO_TOOL_CALLS else estimate_tokens(self.answer)
        return sum(estimate_tokens(part) for part in parts if isinstance(part, str)) + images + answer


class History:
    def __init__(self) -> None:
        self.turns: list[Turn] = []

    def snapshots(self) -> dict[str, str]:
        """The hash of each source's latest snapshot that is still here. A source's marker serves as its identity."""
        return {
            source.marker: source.sha256
            for turn in self.turns
            for source in turn.expansion.sources
            if turn.kept is Kept.ALL and source.sha256 and source.reason != "unchanged"
        }

    def next_turn(self, expansion: Expansion) -> Turn:
        known = self.snapshots()
        changed = (one for one in expansion.sources if one.sha256 and known.get(one.marker, one.sha256) != one.sha256)
        return Turn(expansion, [source.target + (source.selector or "") for source in changed])

    def shrink(self, limit: float) -> Kept:
        """Gives up the oldest context first, then tool calls, then replies. Returns the furthest step taken."""
        excess = sum(turn.tokens() for turn in self.turns) - limit
        furthest = Kept.ALL
        for step in (Kept.MARKERS, Kept.NO_TOOL_CALLS, Kept.WORDS):
            for turn in self.turns:
                if excess > 0 and turn.kept < step:
                    before, turn.kept = turn.tokens(), step
                    excess -= (saved := before - turn.tokens())
                    furthest = step if saved > 0 else furthest
        return furthest
