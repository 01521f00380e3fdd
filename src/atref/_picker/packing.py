"""Sorts paths into shards, so that short names do not pay for long ones, nor ASCII for other scripts."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from atref._picker.shard import Part, build

# Large enough that an operation on a set outweighs the interpreter's overhead, and small enough to stay in cache.
SHARD_SIZE = 65_536
_WIDTHS = (16, 24, 36, 56)
_CLASS_OF_LENGTH = [bisect_left(_WIDTHS, length) for length in range(4096)]
# Changes arrive as small shards. This many of them are merged into fewer.
_MAX_SMALL = 16


class Packer:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._waiting: dict[int, list[str]] = defaultdict(list)

    def add(self, folder: str, names: Iterable[str]) -> None:
        """`folder` is root-relative. It and any name that is a folder end in `/`."""
        least = _CLASS_OF_LENGTH[max(map(len, folder.split("/")))]
        for name in names:
            path, kind = folder + name, _CLASS_OF_LENGTH[len(name)]
            kind = kind if kind > least else least
            self._waiting[kind if path.isascii() else ~kind].append(path)
        for kind in [kind for kind, paths in self._waiting.items() if len(paths) >= SHARD_SIZE]:
            self.parts.append(build(self._waiting.pop(kind)))

    def finish(self) -> list[Part]:
        self.parts += map(build, self._waiting.values())
        self._waiting.clear()
        return self.parts


def compacted(parts: Sequence[Part]) -> list[Part]:
    parts = [part for part in parts if part.live]
    small = [part for part in parts if part.live.bit_count() < SHARD_SIZE // 8]
    if len(small) <= _MAX_SMALL:
        return parts
    by_folder = defaultdict(list)
    for path in (path for part in small for path in part.paths()):
        cut = path.rfind("/", 0, -1) + 1
        by_folder[path[:cut]].append(path[cut:])
    packer = Packer()
    for folder, names in by_folder.items():
        packer.add(folder, names)
    return [part for part in parts if part not in small] + packer.finish()
