"""Whether a path that came from somewhere else is in the index, and so passed the gate and the ignore rules."""

from atref._picker.shard import split
from atref._picker.tree import Snapshot


class Offered:
    """Remembers its answers, since each takes a search of every shard."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._known = {"": True}

    def has(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = any(part.live & part.shard.subtree(path) for part in self.snapshot.parts)
        return self._known[path]

    def has_file(self, path: str) -> bool:
        # The folder comes first, because git can list thousands of files in one that we skip.
        return path != "" and not path.endswith("/") and self.has(split(path)[0]) and self.has(path)
