"""Keeps each repository's shards, in a folder that only its owner can read or in memory.

Whatever goes wrong with the folder costs time, and never an answer. Processes share it with no lock: a shard has a
name of its own and never changes, so the worst that two can do to each other is to repeat some work.
"""

import os
import re
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import compress
from operator import eq
from typing import TYPE_CHECKING

from atref._index.shard import Damaged, Shard, ShardWriter, Stamp
from atref._limits import Work

if TYPE_CHECKING:
    from atref._index.watcher import Watcher

_UNUSED_S = 30 * 24 * 3600
_FOLDER = r"[0-9a-f]{8}\.shards"
# Nothing reads files of these names, and they may hold the words of files that are gone.
_OBSOLETE = r"[0-9a-f]{8}\.(?:words|symbols)(?:-wal|-shm|-journal)?"
# A new shard takes in those that are not much larger, so there stay few and each file is rewritten only a few times.
_MERGED_RATIO, _ALWAYS_MERGED_CHARS = 2, 50_000


class Store:
    """The index of the files under `home`. Safe between threads."""

    def __init__(self, home: str, cache: str | None) -> None:
        self.home = home
        self._folder = cache and os.path.join(cache, f"{zlib.crc32(ascii(home).encode()):08x}.shards")
        self._lock = threading.Lock()
        self._shards: list[Shard] = []
        # Those that are damaged or replaced, and could not be removed.
        self._left_behind: set[str] = set()
        self._saves = False

    def start_saving(self) -> None:
        """Until then new shards stay in memory, unless the repository has a saved index already."""
        self._saves = True

    def current(self, stamps_now: Callable[[list[str]], list[Stamp | None]], work: Work) -> list[Shard]:
        """Every shard, after all that they held of files that have changed or gone is erased."""
        with work.holding(self._lock):
            self._follow_the_folder()
            seen: dict[str, set[str]] = {}
            for shard in list(self._shards):
                work.spend()
                earlier, now = seen.setdefault(shard.part, set()), stamps_now(shard.paths)
                fresh = set(shard.paths if now == shard.stamps else compress(shard.paths, map(eq, now, shard.stamps)))
                # Two processes may have indexed the same file.
                fresh -= earlier
                earlier |= fresh
                if len(fresh) < len(shard.paths):
                    self._erase(shard, set(shard.paths) - fresh)
            return list(self._shards)

    def add(self, draft: ShardWriter, may_be_saved: bool = True) -> None:
        if not draft.paths:
            return
        with self._lock:
            saves = bool(may_be_saved and self._saves and self._folder)
            alike = [one for one in self._shards if one.part == draft.part and _is_saved(one) == saves]
            merged = []
            for shard in sorted(alike, key=lambda one: sum(one.lengths)):
                chars = sum(shard.lengths)
                is_small = chars <= _MERGED_RATIO * draft.chars + _ALWAYS_MERGED_CHARS
                if is_small and draft.has_room(len(shard.paths), chars):
                    merged.append(shard)
                    with suppress(Damaged):
                        draft.take_in(shard, set(draft.paths))
            self._replace(merged, draft, saves)

    def notes(self, part: str, stamps: Mapping[str, Stamp]) -> dict[str, str]:
        """The text that is kept for each of these files, if it was made when the file had this stamp."""
        found = {}
        with self._lock:
            for shard in [one for one in self._shards if one.part == part]:
                try:
                    for path in stamps.keys() & shard.stamps_by_path.keys():
                        if shard.stamps_by_path[path] == stamps[path]:
                            found[path] = shard.note(path)
                except Damaged:
                    self._remove(shard)
        return found

    def drop(self, shard: Shard) -> None:
        with self._lock:
            self._remove(shard)

    def _erase(self, shard: Shard, paths: set[str]) -> None:
        draft = ShardWriter(shard.part)
        if len(paths) < len(shard.paths):
            with suppress(Damaged):
                draft.take_in(shard, paths)
        self._replace([shard], draft, _is_saved(shard))

    def _replace(self, old: Iterable[Shard], draft: ShardWriter, saves: bool) -> None:
        """The old ones go even if the disk has no room for the new one."""
        if draft.paths:
            data = draft.written(self.home)
            shard = Shard(data, self.home)
            if saves and (path := self._save(data)):
                shard.source = path
            self._shards.append(shard)
        for shard in old:
            self._remove(shard)

    def _save(self, data: bytes) -> str | None:
        """One that is cut short is taken for damaged by whoever finds it, and removed."""
        assert self._folder
        path = os.path.join(self._folder, f"{time.time_ns():x}-{os.urandom(4).hex()}")
        try:
            for folder in os.path.dirname(self._folder), self._folder:
                os.makedirs(folder, mode=0o700, exist_ok=True)
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(data)
        except OSError:
            self._unlink(path)
            return None
        return path

    def _remove(self, shard: Shard) -> None:
        if shard in self._shards:
            self._shards.remove(shard)
        if isinstance(shard.source, str):
            self._unlink(shard.source)

    def _unlink(self, path: str) -> None:
        try:
            os.unlink(path)
        except FileNotFoundError:
            pass
        except OSError:
            self._left_behind.add(path)

    def _follow_the_folder(self) -> None:
        """Other processes add shards and remove them."""
        paths: list[str] = []
        if self._folder:
            with suppress(OSError):
                paths = sorted(os.path.join(self._folder, name) for name in os.listdir(self._folder))
                self._saves = True
                os.utime(self._folder)
        known = {shard.source: shard for shard in self._shards if _is_saved(shard)}
        saved = []
        for path in paths:
            try:
                if path not in self._left_behind:
                    saved.append(known.get(path) or Shard(path, self.home))
            except Damaged:
                self._unlink(path)
        self._shards = saved + [shard for shard in self._shards if not _is_saved(shard)]


class Index:
    """What a workspace holds of its index from call to call. `cache` is the folder where it may be saved."""

    def __init__(self, cache: str | None) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._stores: dict[str, Store] = {}
        self._first_call: object = None
        self._has_tried_to_watch = False
        self.watcher: Watcher | None = None
        # Held while files are read for the index, so that calls at the same time do not each read them all.
        self.refreshing = threading.Lock()

    def store(self, home: str) -> Store:
        with self._lock:
            if self._cache and not self._stores:
                _tidy(self._cache)
            return self._stores.setdefault(home, Store(home, self._cache))

    def watch_if_used_again(self, call: object) -> None:
        """Watching pays off only in a workspace that stays open, and a second call is the sign of one."""
        with self._lock:
            self._first_call = self._first_call or call
            if call is not self._first_call and not self._has_tried_to_watch:
                from atref._index.watcher import started

                self._has_tried_to_watch = True
                self.watcher = started(list(self._stores))

    def close(self) -> None:
        with self._lock:
            self._has_tried_to_watch = True
            if self.watcher:
                self.watcher.close()


def _is_saved(shard: Shard) -> bool:
    return isinstance(shard.source, str)


def _tidy(cache: str) -> None:
    with suppress(OSError), os.scandir(cache) as entries:
        for entry in entries:
            with suppress(OSError):
                if re.fullmatch(_OBSOLETE, entry.name):
                    os.unlink(entry)
                elif re.fullmatch(_FOLDER, entry.name) and entry.stat().st_mtime < time.time() - _UNUSED_S:
                    import shutil

                    shutil.rmtree(entry)
