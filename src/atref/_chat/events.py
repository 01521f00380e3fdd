"""What a turn reports as it goes."""

from typing import NamedTuple

from atref import AtrefError, Expansion


class TurnFailed(AtrefError):
    """One line for the person. The history is as it was before the turn."""


class Expanded(NamedTuple):
    expansion: Expansion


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
