"""Saves a root's index to a file. The file is plain data under a checksum: anything wrong with it means a rebuild."""

import json
import os
import sys
import time
import zlib
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from atref._picker.shard import Part, Planes, Shard
from atref._picker.stamps import Watch
from atref._picker.tree import Snapshot, Tree

# Raise this whenever the layout, or what the walk lists, changes.
_VERSION = 1
_UNUSED_S = 30 * 24 * 3600
_SUFFIX = ".index"


class Cache:
    def __init__(self, folder: str, tree: Tree, identity: str) -> None:
        self._tree = tree
        self._identity = ascii((_VERSION, sys.byteorder, tree.root, identity))
        self._folder = folder
        self._path = os.path.join(folder, f"{zlib.crc32(self._identity.encode()):08x}{_SUFFIX}")

    def load(self) -> None:
        with suppress(OSError, ValueError, LookupError, TypeError, ArithmeticError), open(self._path, "rb") as file:
            raw = file.read()
            data = memoryview(raw)
            if zlib.crc32(data[:-4]) == int.from_bytes(data[-4:]):
                start = raw.index(b"\n") + 1
                header = json.loads(raw[:start])
                if header["identity"] == self._identity:
                    self._restore(header, _pieces(data[start:], header["sizes"]))

    def _restore(self, header: dict[str, Any], pieces: Iterator[memoryview]) -> None:
        folders = dict(zip(str(next(pieces), "utf-8").split("\n"), next(pieces).cast("q"), strict=True))
        watches = {folder: [Watch(*watch) for watch in some] for folder, some in header["watches"]}
        parts = []
        for counts in header["shards"]:
            text, offsets, live = next(pieces), next(pieces).cast("I"), int.from_bytes(next(pieces))
            planes = Planes(*([int.from_bytes(next(pieces)) for _ in range(count)] for count in counts))
            parts.append(Part(Shard(text, offsets, planes), live))
        stamps = self._tree.stamps
        stamps.folders, stamps.watches, stamps.unreadable = folders, watches, set(header["unreadable"])
        self._tree.snapshot = Snapshot(tuple(parts), *header["totals"])

    def save(self) -> None:
        """Swaps the file in whole, so that two processes may save at once."""
        import tempfile

        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._prune()
            handle, draft = tempfile.mkstemp(_SUFFIX, dir=self._folder)
            try:
                with open(handle, "wb") as file:
                    checksum = 0
                    for piece in self._contents():
                        checksum = zlib.crc32(piece, checksum)
                        file.write(piece)
                    file.write(checksum.to_bytes(4))
                os.replace(draft, self._path)
            except OSError:
                os.unlink(draft)

    def _contents(self) -> list[bytes]:
        stamps, snapshot = self._tree.stamps, self._tree.snapshot
        pieces = ["\n".join(stamps.folders).encode(), array("q", stamps.folders.values()).tobytes()]
        for shard, live in snapshot.parts:
            sets = [live, *(plane for planes in shard.planes for plane in planes)]
            pieces += [bytes(shard.text), array("I", shard.offsets).tobytes()]
            pieces += [one.to_bytes((one.bit_length() + 7) // 8) for one in sets]
        header = {
            "identity": self._identity,
            "sizes": list(map(len, pieces)),
            "shards": [list(map(len, part.shard.planes)) for part in snapshot.parts],
            "watches": list(stamps.watches.items()),
            "unreadable": sorted(stamps.unreadable),
            "totals": snapshot[1:],
        }
        return [json.dumps(header).encode() + b"\n", *pieces]

    def _prune(self) -> None:
        with os.scandir(self._folder) as entries:
            for entry in entries:
                if entry.name.endswith(_SUFFIX) and entry.stat().st_mtime < time.time() - _UNUSED_S:
                    os.unlink(entry)


def _pieces(data: memoryview, sizes: list[int]) -> Iterator[memoryview]:
    start = 0
    for size in sizes:
        yield data[start : start + size]
        start += size
    raise ValueError("the file ends early")
