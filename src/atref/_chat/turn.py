"""A turn: what was sent, what the model did and what the person saw, the history that turns make, and their events."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, NamedTuple

from atref import AtrefError, Expansion, Image, estimate_tokens, shrink

LEFT_OUT = "[This earlier reply was left out to save room.]"
STOPPED = "[The reply was stopped here.]"

State = Literal["running", "done", "stopped", "failed"]
LineKind = Literal["notice", "delta", "tool", "done", "error"]
# From a tool's name and its arguments to its answer.
RunTool = Callable[[str, str | Mapping[str, Any] | None], str]


class Shrinkage(IntEnum):
    """How far an old turn has been shrunk to save room. Each step gives up a little more. The numbers are stored."""

    NONE = 0
    MARKERS = 1
    NO_TOOL_CALLS = 2
    WORDS = 3


class AnsweredCall(NamedTuple):
    """`arguments` are JSON, as the model wrote them."""

    id: str
    name: str
    arguments: str
    answer: str


@dataclass
class Step:
    """One message of the model's. `text` grows as it streams, and `calls` are added once all have their answers."""

    text: str = ""
    calls: Sequence[AnsweredCall] = ()
    # The provider library's own message, with such things as signed reasoning. It lasts only as long as the process.
    native: Any = None

    def tokens(self) -> int:
        return estimate_tokens(self.text + "".join(call.arguments + call.answer for call in self.calls))


class ShownLine(NamedTuple):
    kind: LineKind
    text: str


@dataclass
class Turn:
    """`number` is 0 until it joins a conversation. A stopped turn stays in the history, and a failed one does not.

    `closed` are the open mentions that the person has closed since it began.
    """

    expansion: Expansion
    pasted: Sequence[tuple[int, int]] = ()
    number: int = 0
    state: State = "running"
    steps: list[Step] = field(default_factory=list)
    lines: list[ShownLine] = field(default_factory=list)
    shrinkage: Shrinkage = Shrinkage.NONE
    closed: list[str] = field(default_factory=list)

    def parts(self) -> list[str | Image]:
        """The user's message, with their own words last."""
        context = [self.expansion.context] if self.expansion.context else []
        if self.shrinkage > Shrinkage.NONE:
            return [*shrink(context, 0), self.expansion.prompt]
        return [*context, *(source.image for source in self.expansion.sources if source.image), self.expansion.prompt]

    def sent_steps(self) -> list[Step]:
        """The model's side of the turn, as it is sent now."""
        if self.shrinkage is Shrinkage.WORDS:
            return [Step(LEFT_OUT)]
        steps = self.steps
        if self.state == "stopped":
            cut = "".join(step.text for step in steps if not step.calls)
            steps = [*(step for step in steps if step.calls), Step(f"{cut}\n\n{STOPPED}".lstrip())]
        return steps if self.shrinkage < Shrinkage.NO_TOOL_CALLS else [Step(steps[-1].text)]

    def tokens(self) -> int:
        parts = self.parts()
        images = sum(source.tokens for source in self.expansion.sources if source.image and source.image in parts)
        answer = sum(step.tokens() for step in self.sent_steps())
        return sum(estimate_tokens(part) for part in parts if isinstance(part, str)) + images + answer

    def show(self, kind: LineKind, text: str) -> None:
        if kind == "delta" and self.lines and self.lines[-1].kind == "delta":
            text = self.lines.pop().text + text
        self.lines.append(ShownLine(kind, text))


class History:
    """The turns that the model has. Context is kept apart from the user's words, so that it can give way."""

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self.turns = [turn for turn in turns if turn.state in ("done", "stopped")]

    def messages(self) -> list[list[str | Image]]:
        """The user's side, from which the library tells what the model still has."""
        return [turn.parts() for turn in self.turns]

    def shrink(self, limit: float, aim: float) -> Shrinkage:
        """Gives up the oldest context first, then tool calls, then replies. Returns the furthest step taken.

        A step is begun only over the `limit`, and goes on down to `aim`. The newest turn is not given up for `aim`.
        """
        size = sum(turn.tokens() for turn in self.turns)
        furthest = Shrinkage.NONE
        for step in (Shrinkage.MARKERS, Shrinkage.NO_TOOL_CALLS, Shrinkage.WORDS):
            if size <= limit:
                break
            for turn in self.turns:
                if size > (limit if turn is self.turns[-1] else aim) and turn.shrinkage < step:
                    before, turn.shrinkage = turn.tokens(), step
                    size -= (saved := before - turn.tokens())
                    furthest = step if saved > 0 else furthest
        return furthest


def open_after(turns: Iterable[Turn], retried: Turn | None = None) -> list[str]:
    """The mentions that the next question may get passages of. A turn that failed, or is being replaced, opens none."""
    found: Sequence[str] = ()
    for turn in turns:
        if turn.state != "failed" and turn is not retried:
            found = turn.expansion.open_mentions
        found = [mention for mention in found if mention not in turn.closed]
    return list(found)


class TurnFailed(AtrefError):
    """One line for the person. What the model has is as it was before the turn."""


class MovedOn(TurnFailed):
    """Nothing was sent, because the conversation has turns that the person has not seen."""


class Expanded(NamedTuple):
    """`number` is the turn's in the conversation, or None if it will not be part of it."""

    expansion: Expansion
    number: int | None


class Notice(NamedTuple):
    text: str


class Delta(NamedTuple):
    """The next piece of the reply."""

    text: str


class ToolCall(NamedTuple):
    text: str


class Done(NamedTuple):
    """The tool calls and the token counts, in one line."""

    text: str


Event = Expanded | Notice | Delta | ToolCall | Done
LINE_KINDS: dict[type, LineKind] = {Notice: "notice", Delta: "delta", ToolCall: "tool", Done: "done"}
