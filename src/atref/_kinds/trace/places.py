"""The lines that a frame stands for in the file as it is today."""

from collections.abc import Iterable
from typing import NamedTuple

from atref._code.definition import Definition
from atref._errors import Refusal
from atref._kinds.trace.frames import Frame
from atref._kinds.trace.locating import File
from atref._types import Ranges
from atref._wording import phrase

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


class _Spot(NamedTuple):
    """Where a frame is today. `how_moved` is a remark, which is empty if it is where the trace says."""

    function: Definition | None
    line: int | None
    how_moved: str = ""


def place(frame: Frame, file: File, has_changed: bool) -> Place:
    """Raises `Refusal` if the file has neither the frame's function nor its line."""
    named = file.named(frame)
    chosen, line, how_moved = _spot(frame, file, named, has_changed)
    has_moved = bool(how_moved)
    remarks = [how_moved] if has_moved else []
    if frame.names and not named and not any(frame.names[-1] in text for text in file.texts):
        remarks.append(phrase("function_gone", name=frame.names[-1]))
    if chosen is None:
        centre = line or frame.line
        if not 0 < centre <= len(file.texts):
            raise Refusal("not_found", phrase("frame_past_end", line=centre, total=len(file.texts)))
        return Place((_window(centre, file),), line, "", tuple(remarks), has_moved)
    name = ".".join(chosen.names)
    ranges: Ranges = ((chosen.first, chosen.last),)
    if line is None and chosen in named:
        # Nothing tells one overload from another now.
        ranges = merged((one.first, one.last) for one in named if one.names == chosen.names)
    if line and chosen.last - chosen.first >= _LONGEST_FUNCTION:
        header = chosen.header or chosen.first
        near = max(chosen.first, line - _AROUND_IN_LONG), min(chosen.last, line + _AROUND_IN_LONG)
        ranges = merged([(header, header), near])
        remarks.append(phrase("part_of_function", name=name, count=chosen.last - chosen.first + 1))
    return Place(ranges, line, name, tuple(remarks), has_moved)


def merged(ranges: Iterable[tuple[int, int]]) -> Ranges:
    found: list[tuple[int, int]] = []
    for first, last in sorted(ranges):
        if found and first <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(last, found[-1][1])
        else:
            found.append((first, last))
    return tuple(found)


def _spot(frame: Frame, file: File, named: list[Definition], has_changed: bool) -> _Spot:
    """Where the name and the line disagree, the name wins.

    Once the file is known to have changed, a line that the trace does not quote is not believed.
    """
    around = _around(frame.line, file)
    is_misquoted = _is_misquoted(frame, file)
    candidates = named
    if is_misquoted:
        candidates = [one for one in named if _quoted_line(frame, file, one.first, one.last)] or named
    if candidates and not any(one in around for one in candidates):
        moved = max(candidates, key=lambda one: _likeness(one, frame))
        line = _quoted_line(frame, file, moved.first, moved.last)
        return _Spot(moved, line, phrase("function_moved", name=moved.names[-1], line=frame.line))

    function = _function([one for one in around if one in named]) or _function(around)
    if not is_misquoted:
        if has_changed and not frame.code:
            return _Spot(function, None, phrase("file_changed", line=frame.line))
        return _Spot(function, frame.line)

    if function and named:
        line = _quoted_line(frame, file, function.first, function.last)
    else:
        line = _quoted_line(frame, file, 1, len(file.texts))
    if line is None:
        return _Spot(function, None, phrase("line_changed", line=frame.line))
    if not named:
        function = _function(_around(line, file))
    return _Spot(function, line, phrase("line_moved", old=frame.line, new=line))


def _is_misquoted(frame: Frame, file: File) -> bool:
    if not frame.code:
        return False
    has_the_line = 0 < frame.line <= len(file.texts)
    return not has_the_line or file.texts[frame.line - 1].strip() != frame.code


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
    if not frame.code:
        return None
    numbers = [number for number in range(first, last + 1) if file.texts[number - 1].strip() == frame.code]
    return min(numbers, key=lambda number: abs(number - frame.line), default=None)
