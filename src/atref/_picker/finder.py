"""Answers a query from the index, the files that were expanded lately, and the folder that the query spells out."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atref._errors import UsageError
from atref._files.gate import Gate
from atref._picker import ranking
from atref._picker.index import Index, identity
from atref._picker.ranking import Query, Rank
from atref._picker.results import Found, Match
from atref._picker.search import Searcher
from atref._picker.tree import Snapshot
from atref._picker.typed import TypedFolders
from atref._settings.values import Settings

# No path is longer.
_MAX_QUERY = 4096


class _Hit(NamedTuple):
    order: tuple[object, ...]
    root_index: int
    path: str
    rank: Rank


class Finder:
    def __init__(self, cache: str | None) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._index: Index | None = None
        self._settings: Settings | None = None
        self._searchers: dict[str, Searcher] = defaultdict(Searcher)
        self._typed = TypedFolders()

    def find(
        self, text: str, limit: int, wait: bool, settings: Settings, gate: Gate, recent: Iterable[tuple[str, str]]
    ) -> Found:
        """`recent` holds (root, path) pairs, newest first."""
        if not isinstance(text, str) or type(limit) is not int or limit < 1:
            raise UsageError(f"find takes a str and a limit above 0, not {type(text).__name__} and {limit!r}")
        snapshots, building = self._current(settings, gate).snapshots(wait)
        with self._lock:
            hits = self._hits(text, limit, snapshots, settings, gate, recent) if len(text) <= _MAX_QUERY else []
        return Found(
            query=text,
            matches=tuple(_matches(hits, gate.roots, limit)),
            building=building,
            truncated=any(snapshot.truncated for snapshot in snapshots),
            indexed=sum(snapshot.size for snapshot in snapshots),
            unreadable=sum(snapshot.unreadable for snapshot in snapshots),
        )

    def close(self) -> None:
        with self._lock:
            if self._index:
                self._index.close()
            self._index = self._settings = None
            self._searchers.clear()

    def _current(self, settings: Settings, gate: Gate) -> Index:
        with self._lock:
            if self._index is None or (
                settings is not self._settings and self._index.identity != identity(gate, settings)
            ):
                if self._index:
                    self._index.close()
                self._index, self._typed = Index(gate, settings, self._cache), TypedFolders()
            self._settings = settings
            return self._index

    def _hits(
        self,
        text: str,
        limit: int,
        snapshots: list[Snapshot],
        settings: Settings,
        gate: Gate,
        recent: Iterable[tuple[str, str]],
    ) -> list[_Hit]:
        query = ranking.parse(text)
        ages = {pair: age for age, pair in enumerate(recent)}
        hits: list[_Hit] = []
        for number, (root, snapshot) in enumerate(zip(gate.roots, snapshots, strict=True)):
            paths = self._searchers[root].best(snapshot.parts, query, limit)
            paths += [path for at, path in ages if at == root and _is_offered(path, query, snapshot)]
            hits += _ranked(paths, query, number, [ages.get((root, path), len(ages)) for path in paths])
        # A folder that the index can list needs no help, and would gain only what is ignored.
        if not (query.browsing and any(hit.rank.tier == ranking.ROOTED for hit in hits)):
            for number, paths in self._typed.paths(text, limit, gate, settings):
                hits += _ranked(paths, query, number, [len(ages)] * len(paths))
        if query.browsing and any(hit.rank.tier == ranking.ROOTED for hit in hits):
            hits = [hit for hit in hits if hit.rank.tier == ranking.ROOTED]
        return sorted(hits)


def _ranked(paths: list[str], query: Query, root_index: int, ages: list[int]) -> Iterator[_Hit]:
    for path, age in zip(paths, ages, strict=True):
        if rank := ranking.rank(query, path):
            yield _Hit((rank.tier, age, ranking.order(path, rank)), root_index, path, rank)


def _is_offered(path: str, query: Query, snapshot: Snapshot) -> bool:
    return ranking.rank(query, path) is not None and any(
        part.live & part.shard.subtree(path) for part in snapshot.parts
    )


def _matches(hits: list[_Hit], roots: tuple[str, ...], limit: int) -> Iterator[Match]:
    seen: set[str] = set()
    for _, number, path, rank in hits:
        bare = shown = path.removesuffix("/")
        absolute = os.path.normpath(os.path.join(roots[number], bare)) if len(roots) > 1 else bare
        if absolute in seen:
            continue
        seen.add(absolute)
        if number and any(os.path.lexists(os.path.join(root, bare)) for root in roots[:number]):
            shown = os.path.join(roots[number], bare).replace(os.sep, "/")
        positions = ranking.positions(bare, rank, len(shown) - len(bare))
        yield Match(shown, "file" if bare == path else "directory", positions, roots[number])
        if len(seen) == limit:
            return
