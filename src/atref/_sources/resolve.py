"""Picks the reading of each mention: the longest that exists, else a prefix, a glob, a miss or prose."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from atref._errors import Refusal
from atref._sources.item import Item, item_at
from atref._sources.job import Job
from atref._syntax.characters import has_extension
from atref._syntax.readings import Reading, argument_reading, is_anchored, is_pattern, plain_reading, readings
from atref._syntax.scan import MAX_READING, Token, scan
from atref._syntax.urls import address
from atref._text import clip
from atref._types import Kind
from atref._wording import say

MAX_MENTIONS = 1_000
# Only a long run of text with no space and hundreds of mentions in it comes near this.
_MAX_RESOLVING_S = 4
_MAX_LISTED = 8


class Resolved(NamedTuple):
    """A mention's span, and what it names. Prose names nothing."""

    start: int
    end: int
    item: Item | None


def resolve(text: str, pasted: Sequence[tuple[int, int]], job: Job) -> Iterator[Resolved]:
    tokens = scan(text, pasted)
    done = tried = 0
    # Processor time, so that a slow disk or a busy machine costs nobody a mention.
    deadline = time.thread_time() + _MAX_RESOLVING_S
    for token in tokens:
        if token.start < done or not (token.quoted or (token.quoted is None and token.run.strip("@"))):
            continue
        job.check()
        tried += 1
        if tried > MAX_MENTIONS or time.thread_time() > deadline:
            reading = plain_reading(token)
            rest = _refused(reading, Refusal("too_large", say("too_many_mentions", limit=tried - 1)))
            yield Resolved(token.start, reading.end, replace(rest, count=1 + sum(1 for _ in tokens)))
            return
        end, item = _resolve(token, job)
        if item or any(map(str.isalnum, text[token.start : end])):
            done = end
            yield Resolved(token.start, end, item)


def _resolve(token: Token, job: Job) -> tuple[int, Item | None]:
    if found := address(token):
        return found.end, _limited(Item("url", found.url, shorter=found.shorter))
    written = token.run if token.quoted is None else token.quoted
    prefix, colon, _ = written.partition(":")
    if colon and (prefix in job.loaders or prefix == "git"):
        reading = argument_reading(token)
        item = Item("custom" if prefix in job.loaders else "git", reading.path)
        return _existing(token, written, job, shortest=len(reading.path)) or (reading.end, _limited(item))
    return _existing(token, written, job) or _bare_name(token, job) or _unmatched(token, job)


def _existing(token: Token, written: str, job: Job, shortest: int = 0) -> tuple[int, Item] | None:
    if len(written) > MAX_READING and token.quoted:
        return None
    for reading in readings(token, max([job.lookup.reach(written), *map(len, job.attachments)])):
        if len(reading.path) < shortest:
            break
        if reading.path in job.attachments:
            return reading.end, Item("attachment", reading.path, reading.selector)
        try:
            entry = job.lookup.find(reading.path)
        except Refusal as refusal:
            return reading.end, _refused(reading, refusal)
        if entry and not reading.hides_a_miss(entry.is_folder):
            return reading.end, _explained(item_at(entry, reading.selector), reading.path, job)
    return None


def _bare_name(token: Token, job: Job) -> tuple[int, Item] | None:
    for reading in readings(token, MAX_READING):
        if is_anchored(reading.path):
            break
        if "*" in reading.path or not has_extension(reading.path) or not (paths := job.lookup.endings(reading.path)):
            continue
        if len(paths) > 1:
            names = ", ".join(job.gate.place(path)[1] for path in paths[:_MAX_LISTED])
            message = say("ambiguous", count=len(paths), names=names + (", …" if paths[_MAX_LISTED:] else ""))
            return reading.end, _refused(reading, Refusal("ambiguous", message))
        try:
            if entry := job.gate.admit(paths[0]):
                item = _explained(item_at(entry, reading.selector), reading.path, job)
                return reading.end, item.remarking(say("search_cut")) if job.lookup.search_was_cut else item
        except Refusal as refusal:
            return reading.end, _refused(reading, refusal)
    return None


def _unmatched(token: Token, job: Job) -> tuple[int, Item | None]:
    reading = plain_reading(token)
    path = reading.path
    if not path or len(path) > MAX_READING:
        return reading.end, _limited(Item("file", path)) if path else None
    first, slash, _ = path.replace("\\", "/").partition("/")
    like_a_path = (
        token.quoted is not None
        or "*" in path
        or has_extension(path)
        or is_anchored(path)
        or path.endswith("/")
        or (slash and any(os.path.isdir(job.lookup.locate(root, first)) for root in job.gate.roots))
    )
    # `@items[0]` and `@{a,b}` are prose as often as patterns: they count if they match.
    if is_pattern(path) and (like_a_path or re.search(r"[/.]", path)):
        return reading.end, Item("glob", path, reading.selector)
    if job.lookup.is_outside(path):
        return reading.end, _refused(reading, Refusal("outside", say("outside")))
    return reading.end, _refused(reading, not_found(path, job)) if like_a_path else None


def not_found(path: str, job: Job) -> Refusal:
    near = job.lookup.near(path)
    next_step = say("did_you_mean", names=", ".join(near)) if near else say("check_spelling")
    return Refusal("not_found", say("not_found", roots=searched(job), next=next_step))


def searched(job: Job) -> str:
    return ", ".join(map(_short, job.gate.roots))


def _short(root: str) -> str:
    home = os.path.join(os.path.expanduser("~"), "")
    return "~" + os.sep + root.removeprefix(home) if root.startswith(home) else root


def _explained(item: Item, written: str, job: Job) -> Item:
    """Says where a source was found, unless it is just what was written, under the first root."""
    if item.root and item.root != job.gate.roots[0]:
        item = item.remarking(say("in_root", root=_short(item.root)))
    if (written.removeprefix("./").rstrip("/") or ".") != item.target and not is_anchored(written):
        item = item.remarking(say("read_from", written=written))
    return item


def _refused(reading: Reading, refusal: Refusal) -> Item:
    kind: Kind = "directory" if reading.path.endswith("/") else "file"
    return Item(kind, reading.path, reading.selector, refusal=refusal)


def _limited(item: Item) -> Item:
    if len(item.target) <= MAX_READING:
        return item
    refusal = Refusal("too_large", say("reading_too_long", limit=MAX_READING))
    return Item(item.kind, clip(item.target, 80), refusal=refusal)
