"""A folder, as a tree of names."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import accumulate

from atref._disk.gate import is_moved, unreadable
from atref._disk.walk import Walker
from atref._errors import Refusal
from atref._sources.item import Excerpt, Item
from atref._sources.job import Job
from atref._text import visible
from atref._wording import say

# No budget holds more names than this, and counting further would take seconds.
MAX_ENTRIES = 100_000


@dataclass(frozen=True)
class Listing:
    """`entries` are paths below the folder, shallow first, with a slash on each name that is a folder."""

    entries: list[tuple[str, ...]]
    complete: bool

    @property
    def size(self) -> int:
        return sum(len(entry[-1]) + 2 * len(entry) for entry in self.entries)

    def whole(self) -> Excerpt:
        return self._first(len(self.entries))

    def cut(self, keep: int) -> Excerpt:
        return self._first(bisect_right(list(accumulate(len(_row(entry)) + 1 for entry in self.entries)), keep))

    def _first(self, count: int) -> Excerpt:
        rows = [_row(entry) for entry in sorted(self.entries[:count])]
        if count == len(self.entries) and self.complete:
            return Excerpt("\n".join(rows), message=say("listing", count=count))
        left_out = f"{len(self.entries) - count:,}{'' if self.complete else '+'}"
        rows.append(f"[… cut: {left_out} more entries]")
        return Excerpt("\n".join(rows), message=say("listing_cut", count=count, left_out=left_out), partial=True)


def _row(entry: tuple[str, ...]) -> str:
    return "  " * (len(entry) - 1) + visible(entry[-1])


def load_folder(item: Item, job: Job) -> Item:
    if item.selector:
        raise Refusal("unsupported", say("folder_selector"))
    # Whoever names an ignored folder means it.
    listed = _list(item, job, filtered=True)
    return listed if listed.count or item.target == "." else _list(item, job, filtered=False)


def _list(item: Item, job: Job, filtered: bool) -> Item:
    assert item.entry
    entries: list[tuple[str, ...]] = []
    barred = closed = 0
    complete = True
    for folder in Walker(job.gate, job.settings, filtered).walk(item.entry.path):
        job.check()
        if folder.error and folder.path == item.entry.path:
            raise unreadable(folder.error)
        if is_moved(folder.path):
            raise Refusal("unreadable", say("vanished"))
        if len(entries) >= MAX_ENTRIES:
            complete = False
            break
        above = [name + "/" for name in folder.parts_below(item.entry.path)]
        names = sorted(folder.files + [name + "/" for name in folder.folders + folder.links])
        entries += [(*above, name) for name in names]
        barred += len(folder.barred)
        closed += folder.error is not None
    if barred:
        item = item.remarking(say("withheld", count=barred))
    if closed:
        item = item.remarking(say("closed_folders", count=closed))
    return replace(item, body=Listing(entries, complete), count=len(entries), always_cut=True)
