"""The lines that a frame stands for in the file as it is today."""

from collections.abc import Iterable
from typing import NamedTuple

from atref._errors import Refusal
from atref._formats.symbols.definition import Definition
from atref._kinds.trace.frames import Frame
from atref._kinds.trace.locating import File
from atref._types import Ranges
from atref._wording import say

# Around a line that is in no function.
_AROUND = 10
# Of a longer function, only its first line and what is near the frame.
_LONGEST_FUNCTION, _AROUND_IN_LONG = 200, 40


class Place(NamedTuple):
    """`line` is None if the function has moved and the trace does not show which of its lines is meant."""

    ranges: Ranges
    line: int | None
    function: str
    remarks: tuple[str, ...]
    has_moved: bool


def place(frame: Frame, file: File, has_changed: bool) -> Place:
    """Where the name and the line disagree, the name wins. Raises `Refusal` if neither is there.

    Once the file is known to have changed, a line that the trace does not quote is not believed.
    """
    named = file.named(frame)
    around = _around(frame.line, file)
    line: int | None = frame.line
    remarks = []
    is_misquoted = frame.code and [text.strip() for text in file.texts[frame.line - 1 : frame.line]] != [frame.code]
    quoting = [one for one in named if is_misquoted and _quoted_line(frame, file, one.first, one.last)]
    if named and not any(one in around for one in quoting or named):
        chosen: Definition | None = max(quoting or named, key=lambda one: _likeness(one, frame))
        assert chosen
        line = _quoted_line(frame, file, chosen.first, chosen.last)
        remarks.append(say("function_moved", name=chosen.names[-1], line=frame.line))
    else:
        chosen = _function([one for one in around if one in named and one.role == "function"] or around)
        if is_misquoted:
            first, last = (chosen.first, chosen.last) if chosen and named else (1, len(file.texts))
            line = _quoted_line(frame, file, first, last)
            moved = say("line_moved", old=frame.line, new=line) if line else say("line_changed", line=frame.line)
            remarks.append(moved)
            chosen = _function(_around(line, file)) if line and not named else chosen
        elif has_changed and not frame.code:
            line = None
            remarks.append(say("file_changed", line=frame.line))
    is_stale = bool(remarks)
    if frame.names and not named and not any(frame.names[-1] in text for text in file.texts):
        remarks.append(say("function_gone", name=frame.names[-1]))
    centre = line or frame.line
    if chosen is None:
        if not 0 < centre <= len(file.texts):
            raise Refusal("not_found", say("frame_past_end", line=centre, total=len(file.texts)))
        return Place((_window(centre, file),), line, "", tuple(remarks), is_stale)
    has_moved, name = is_stale, ".".join(chosen.names)
    ranges: Ranges = ((chosen.first, chosen.last),)
    if line is None and chosen in named:
        # Nothing tells one overload from another now.
        ranges = merged((one.first, one.last) for one in named if one.names == chosen.names)
    if line and chosen.last - chosen.first >= _LONGEST_FUNCTION:
        header = chosen.header or chosen.first
        near = max(chosen.first, line - _AROUND_IN_LONG), min(chosen.last, line + _AROUND_IN_LONG)
        ranges = merged([(header, header), near])
        remarks.append(say("part_of_function", name=name, count=chosen.last - chosen.first + 1))
    return Place(ranges, line, name, tuple(remarks), has_moved)


def merged(ranges: Iterable[tuple[int, int]]) -> Ranges:
    found: list[tuple[int, int]] = []
    for first, last in sorted(ranges):
        if found and first <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(last, found[-1][1])
        else:
            found.append((first, last))
    return tuple(found)


def _window(line: int, file: File) -> tuple[int, int]:
    """It stops short of the functions and classes beside it."""
    beside = [one for one in file.definitions or () if one.role != "value"]
    first = max([1, line - _AROUND, *(one.last + 1 for one in beside if one.last < line)])
    return first, min([len(file.texts), line + _AROUND, *(one.first - 1 for one in beside if one.first > line)])


def _around(line: int, file: File) -> list[Definition]:
    return [one for one in file.definitions or () if one.first <= line <= one.last]


def _function(around: list[Definition]) -> Definition | None:
    return max((one for one in around if one.role == "function"), key=lambda one: one.depth, default=None)


def _likeness(one: Definition, frame: Frame) -> tuple[int, int]:
    """Of two functions with one name: that in the right class, then the nearer."""
    return len(set(one.names) & set(frame.names)), -abs(one.first - frame.line)


def _quoted_line(frame: Frame, file: File, first: int, last: int) -> int | None:
    numbers = [
        number for number in range(first, last + 1) if frame.code and file.texts[number - 1].strip() == frame.code
    ]
    return min(numbers, key=lambda number: abs(number - frame.line), default=None)
