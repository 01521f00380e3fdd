"""From stacks to sources: each function once, nearest the fault first, under a summary for the model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from atref._errors import Refusal, bare
from atref._formats.marked import marked
from atref._kinds.kind import Found, Ref
from atref._kinds.path import PathKind
from atref._kinds.trace.frames import Frame
from atref._kinds.trace.locating import File, Locator
from atref._kinds.trace.places import Place, merged, place
from atref._kinds.trace.stacks import Stack
from atref._limits import Limits
from atref._text import visible
from atref._wording import joined, localise, say

_SUMMARY_ROWS = 20


class Functions(NamedTuple):
    """Of the frames, `foreign` are not in the roots, and `unread` were past the limit."""

    sources: list[Found]
    summary: str
    ours: int
    foreign: int
    unread: int


@dataclass
class _Function:
    """Places in one file that overlap."""

    file: File
    places: list[Place] = field(default_factory=list)

    def overlaps(self, other: Place) -> bool:
        mine = (run for one in self.places for run in one.ranges)
        return any(first <= end and start <= last for first, last in mine for start, end in other.ranges)

    def source(self, paths: PathKind) -> Found:
        lines = sorted({one.line for one in self.places if one.line})
        selector = marked(merged(run for one in self.places for run in one.ranges), lines)
        names = ", ".join(dict.fromkeys(one.function for one in self.places if one.function))
        remarks = [names, say("at_lines", lines=", ".join(map(str, lines))) if lines else "", self.file.doubt]
        remarks += dict.fromkeys(remark for one in self.places for remark in one.remarks)
        return Found(paths.ref(self.file.entry, selector), remarks=tuple(remarks))


def functions(stacks: Sequence[Stack], locator: Locator, paths: PathKind, limits: Limits) -> Functions:
    counts = Counter(frame for stack in stacks for frame in stack.frames())
    by_path: dict[str, list[Frame]] = {}
    for frame in _nearest_first(stacks, counts):
        by_path.setdefault(frame.path, []).append(frame)
    files: dict[str, File | Found | None] = {}
    located = 0
    for path, frames in islice(by_path.items(), limits.trace_paths):
        if located < limits.trace_places:
            files[path] = locator.locate(frames[: limits.trace_places])
            located += bool(files[path])
    foreign = sum(count for frame, count in counts.items() if frame.path in files and not files[frame.path])
    in_our_files = Counter({frame: count for frame, count in counts.items() if files.get(frame.path)})
    ours = Counter(
        {frame: counts[frame] for frame in islice(_nearest_first(stacks, in_our_files), limits.trace_places)}
    )
    unread = counts.total() - ours.total() - foreign

    gathered: list[_Function] = []
    refused: dict[Ref, Found] = {}
    rows = []
    frames = _without_echoes(list(_nearest_first(stacks, ours)), files)
    changed = {file.entry for frame in frames if isinstance(file := files[frame.path], File) and _is_stale(frame, file)}
    for frame in frames:
        file = files[frame.path]
        if isinstance(file, Found):
            refused[file.ref] = file
            rows.append(_refused_row(file))
        elif file:
            try:
                found = place(frame, file, file.entry in changed)
            except Refusal as refusal:
                ref = paths.ref(file.entry, marked(((frame.line, frame.line),)))
                refused[ref] = Found(ref, bare(refusal))
                rows.append(_refused_row(refused[ref]))
                continue
            _gather(found, file, gathered)
            rows.append(_row(frame, file, found, ours[frame]))
    sources = [one.source(paths) for one in gathered]
    return Functions(
        [*sources, *refused.values()], _summary(rows, foreign, unread) if sources else "", ours.total(), foreign, unread
    )


def _nearest_first(stacks: Sequence[Stack], wanted: Counter[Frame]) -> Iterator[Frame]:
    """The first frame of every stack, then the second of each, and so on."""
    order: dict[Frame, tuple[int, int, int]] = {}
    for number, stack in enumerate(stacks):
        for depth, frame in enumerate(dict.fromkeys(frame for frame in stack.frames() if frame in wanted)):
            order[frame] = min(order.get(frame, (stack.rank, depth, number)), (stack.rank, depth, number))
    return iter(sorted(order, key=order.__getitem__))


def _without_echoes(frames: list[Frame], files: dict[str, File | Found | None]) -> list[Frame]:
    """Node and Rust print the place of the fault once more, with no function, and only a function can be followed."""

    def spot(frame: Frame) -> tuple[object, int]:
        file = files[frame.path]
        return file.entry if isinstance(file, File) else frame.path, frame.line

    named = {spot(frame): frame for frame in reversed(frames) if frame.names}
    return list(dict.fromkeys(frame if frame.names else named.get(spot(frame), frame) for frame in frames))


def _is_stale(frame: Frame, file: File) -> bool:
    try:
        return place(frame, file, has_changed=False).has_moved
    except Refusal:
        return True


def _refused_row(found: Found) -> str:
    assert found.refusal
    return visible(f"{found.ref.target} (not sent: {found.refusal.reason})")


def _gather(found: Place, file: File, gathered: list[_Function]) -> None:
    overlapping = [one for one in gathered if one.file.entry == file.entry and one.overlaps(found)]
    if not overlapping:
        gathered.append(_Function(file, [found]))
        return
    first, *others = overlapping
    first.places += [found, *(place for other in others for place in other.places)]
    gathered[:] = [one for one in gathered if not any(one is other for other in others)]


def _row(frame: Frame, file: File, found: Place, count: int) -> str:
    where = file.entry.target + (f":{found.line}" if found.line else "")
    notes = localise(joined([file.doubt, *found.remarks]), "en")
    parts = [where, f"in {found.function}" if found.function else "", f"×{count:,}" if count > 1 else ""]
    return visible(" ".join(filter(None, [*parts, f"({notes})" if notes else ""])))


def _summary(rows: list[str], foreign: int, unread: int) -> str:
    more = len(rows[_SUMMARY_ROWS:]) + unread
    return "\n".join(
        [
            "The frames that are in the workspace, nearest the fault first:",
            *rows[:_SUMMARY_ROWS],
            *([f"[… {more:,} more frames]"] if more else []),
            *([f"Frames outside it, whose code is not sent: {foreign:,}"] if foreign else []),
        ]
    )
