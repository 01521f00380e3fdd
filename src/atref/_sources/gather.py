"""Loads what the mentions name: each source once, named ones first, and derived ones only while there is room."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from atref._disk.gate import is_moved
from atref._disk.globs import expand_glob
from atref._errors import Refusal
from atref._sources.item import Item, Key, item_at
from atref._sources.job import Job
from atref._sources.loading import Measure, is_remote, load, read_remote, settled
from atref._sources.remote import Batch
from atref._sources.resolve import Resolved, searched
from atref._syntax.selectors import Symbol
from atref._wording import joined, say


class Link(NamedTuple):
    """A mention and its items. For a glob the last one is the glob itself, counting the matches left unread."""

    start: int
    end: int
    items: tuple[Item, ...]
    prose: bool = False


def gather(mentions: Iterable[Resolved], job: Job, measure: Measure) -> list[Link]:
    mentions = list(mentions)
    first: dict[Key, Item] = {}
    for mention in mentions:
        if mention.item:
            first.setdefault(mention.item.key, mention.item)
    gatherer = _Gatherer(job, measure)
    named = gatherer.named([item for item in first.values() if item.kind != "glob" or item.refusal])
    found = {
        key: gatherer.with_parts(named[item]) if item in named else gatherer.matches(item)
        for key, item in first.items()
    }
    links = []
    for start, end, item in mentions:
        items = found[item.key] if item else ()
        links.append(Link(start, end + (_grown(item, items[0]) if item and items else 0), items, prose=item is None))
    return links


def _grown(asked: Item, loaded: Item) -> int:
    """Loading can move the end of a mention: only then is it known where a URL or a heading gives way to prose."""
    if asked.shorter:
        return len(loaded.target) - len(asked.target)
    if isinstance(asked.selector, Symbol) and isinstance(loaded.selector, Symbol):
        return len(loaded.selector.likely) - len(asked.selector.likely)
    return 0


class _Gatherer:
    def __init__(self, job: Job, measure: Measure) -> None:
        self._job = job
        self._measure = measure
        self._known: dict[Key, Item] = {}
        # What the context would take with each source at its size after rule 1, and with markers where they may stand.
        self._content = self._least = 0

    def named(self, items: list[Item]) -> dict[Item, Item | None]:
        """None for one that the policy leaves to the host."""
        job, measure = self._job, self._measure
        asked = {item: job.vetted(item) for item in items}
        fates = {item: settled(vetted, job) for item, vetted in asked.items() if vetted}
        remote = [item for item, fate in fates.items() if fate is None and is_remote(item)]
        batch = Batch(
            remote,
            lambda item, deadline: load(item, job, measure, partial(read_remote, job=job, deadline=deadline)),
            job,
        )
        loaded = {item: fate or load(item, job, measure) for item, fate in fates.items() if fate or not is_remote(item)}
        loaded |= batch.results()
        for item in items:
            if item in loaded:
                self._known.setdefault(loaded[item].key, loaded[item])
        together = sum(measure(item) for item in self._known.values() if item.loaded) <= job.settings.budget
        for item in self._known.values():
            self._count(item, uncut=together)
        return {item: self._known[loaded[item].key] if item in loaded else None for item in items}

    def with_parts(self, named: Item | None) -> tuple[Item, ...]:
        if named is None:
            return ()
        found = [named]
        no_room = Refusal("budget", joined([say("dropped"), say("rule_2")]))
        for part, read in named.parts:
            self._job.check()
            if part.refusal:
                found.append(part)
            elif self._least > self._job.settings.budget:
                found.append(part.without_content("dropped", no_room))
            else:
                found.append(load(part, self._job, self._measure, read))
                self._count(found[-1])
        return tuple(found)

    def matches(self, glob: Item) -> tuple[Item, ...]:
        job = self._job
        vetted = job.vetted(glob)
        if vetted is None or vetted.refusal:
            return (vetted,) if vetted else ()
        try:
            with job.effort.timed():
                paths = expand_glob(glob.target, job.gate, job.lookup, job.settings)
            if not paths:
                raise Refusal("no_match", say("no_match", roots=searched(job)))
        except Refusal as refusal:
            return (glob.without_content("refused", refusal),)
        found: dict[Item, None] = {}
        rest = iter(paths)
        while self._least <= job.settings.budget and (path := next(rest, None)):
            known = self._known.get((path, glob.selector))
            found |= dict.fromkeys([known] if known else self._derived(path, glob))
        # Of the rest, only those that another mention has brought in are sent.
        unread: dict[object, None] = dict.fromkeys(rest)
        for (place, selector), known in self._known.items():
            if selector == glob.selector and place in unread:
                found[known] = unread.pop(place)
        return (*found, replace(glob, fate="dropped", count=len(unread)))

    def _derived(self, path: str, glob: Item) -> Iterator[Item]:
        job = self._job
        try:
            if (entry := job.gate.admit(path)) is None:
                raise Refusal("not_found", say("vanished"))
            item = item_at(entry, glob.selector)
        except Refusal as refusal:
            name = glob.target if is_moved(os.path.dirname(path)) else job.gate.place(path)[1]
            item = Item("file", name, glob.selector, refusal=refusal)
        if item.key not in self._known:
            vetted = job.vetted(replace(item, tier="derived", group=glob.key))
            if vetted is None:
                return
            if not vetted.refusal and job.settings.mode == "auto" and self._content > job.settings.budget:
                loaded = vetted.without_content("marker", Refusal("budget", say("marked")))
            else:
                loaded = settled(vetted, job) or load(vetted, job, self._measure)
            self._known[item.key] = loaded
            self._count(loaded)
        yield self._known[item.key]

    def _count(self, item: Item, uncut: bool = False) -> None:
        budget = self._job.settings.budget
        # Each measure is rounded up, which must not add up to stopping while everything still fits.
        size = self._measure(item) - 1
        size = size if uncut else min(size, budget // 2)
        self._content += size
        optional = self._job.settings.mode == "auto" and item.on_disk and item.loaded
        self._least += self._measure(item.without_content("marker")) - 1 if optional else size
