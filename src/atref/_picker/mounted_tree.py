"""The index of a root that is not on the local disk. It is never polled: only a search renews it."""

import time
from collections.abc import Callable

from atref._files.gate import Gate
from atref._files.walk import Walker
from atref._limits import Work
from atref._picker.shard import Packer, compacted
from atref._picker.tree import Snapshot, Tree, names_in
from atref._settings.values import Settings


class MountedTree(Tree):
    """It is listed anew for a search that comes over `fresh_seconds` after the last listing."""

    def __init__(
        self, root: str, gate: Gate, settings: Settings, fresh_seconds: float, asked_at: Callable[[], float]
    ) -> None:
        super().__init__(root, Walker(gate, settings), settings.max_indexed)
        self._settings = settings
        self._fresh_seconds = fresh_seconds
        self._asked_at = asked_at
        self._listed_at = float("-inf")

    def update(self, stopped: Callable[[], bool]) -> int:
        if self._asked_at() - self._listed_at < self._fresh_seconds:
            return 0
        gate = self.walker.gate
        walker = Walker(gate.through(gate.files.for_one_call(Work(0), is_typing=True)), self._settings)
        packer, size, unreadable, truncated = Packer(), 0, 0, False
        for folder in walker.walk(self.root, lambda _, name: name.isprintable()):
            names = names_in(folder)
            if size + len(names) > self.room:
                names, truncated = sorted(names)[: self.room - size], True
            packer.add("".join(name + "/" for name in folder.parts_below(self.root)), names)
            size += len(names)
            unreadable += folder.error is not None
            if truncated or stopped():
                break
        self.snapshot = Snapshot(tuple(compacted(packer.finish())), size, truncated, unreadable)
        self._listed_at = time.monotonic()
        return 0
