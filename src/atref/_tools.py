"""What a host's tools, and completion, read with: the same gate, policy and line format as a mention."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from atref._disk.gate import Entry
from atref._disk.globs import expand_glob
from atref._errors import Refusal, UsageError
from atref._sources.files import load_file
from atref._sources.folders import load_folder
from atref._sources.item import Item, item_at
from atref._sources.job import Job
from atref._sources.lines import Lines
from atref._sources.resolve import not_found
from atref._sources.search import Hits
from atref._sources.text import MAX_PARSED_BYTES, load_text, parsed
from atref._syntax.scan import MAX_READING
from atref._syntax.selectors import LineRange, Search
from atref._text import clip, decode
from atref._tokens import counter_for
from atref._wording import say

_GREP_S = 5
_MAX_NEEDLE = 200
_MAX_ROW = 300


def read(path: str, offset: int, limit: int, job: Job) -> str:
    if offset < 1 or limit < 1:
        raise UsageError(f"offset and limit start at 1, and {offset} and {limit} were given")
    entry = job.lookup.find(_limited(path))
    if entry is None:
        raise Refusal("outside", say("outside")) if job.lookup.is_outside(path) else not_found(path, job)
    # One line more than was asked for shows whether the file goes on.
    lines = LineRange(f":{offset}-{offset + limit - 1}", offset, offset + limit, offset)
    item = item_at(entry, None if entry.is_folder else lines)
    _ask_policy(item, job)
    if entry.size == 0 and offset == 1 and not entry.is_folder:
        return ""
    job = replace(job, settings=replace(job.settings, images=False))
    loaded = (load_folder if entry.is_folder else load_file)(item, job)
    if loaded.refusal:
        raise Refusal("unsupported", say("read_image")) if loaded.kind == "image" else loaded.refusal
    body = loaded.body
    assert body
    count, budget = counter_for(job.settings.counter, job.settings.budget), job.settings.budget
    if isinstance(body, Lines):
        rows = body.rows(0, min(limit, len(body.texts)))
        if fitting := bisect_right(range(1, len(rows) + 1), budget, key=lambda size: count("\n".join(rows[:size]))):
            more = [f"[… continues at line {offset + fitting}]"] if fitting < len(body.texts) else []
            return "\n".join(rows[:fitting] + more)
        body = replace(body, numbers=body.numbers[:1], texts=body.texts[:1])
    text = body.whole().text
    size = count(text)
    return text if size <= budget else body.cut(len(text) * budget // size).text


def glob(pattern: str, job: Job) -> list[str]:
    return list(dict.fromkeys(job.path_of(entry) for entry in _matches(pattern, job)))


def grep(text: str, pattern: str, limit: int, job: Job) -> str:
    if not text or "\n" in text or len(text) > _MAX_NEEDLE or limit < 1:
        raise UsageError(f"grep takes one line of 1 to {_MAX_NEEDLE} characters, and a limit above 0")
    deadline = time.monotonic() + _GREP_S
    rows: list[str] = []
    for entry in _matches(pattern, job):
        if time.monotonic() > deadline:
            return "\n".join([*rows, f"[… stopped after {_GREP_S} s, at {job.path_of(entry)}; narrow the pattern]"])
        with suppress(Refusal), job.gate.open(entry) as file:
            hits = load_text(item_at(entry, Search("", text)), file, entry.size, job).body
            assert isinstance(hits, Hits)
            lines = dict(zip(hits.lines.numbers, hits.lines.texts, strict=True))
            rows += [
                f"{job.path_of(entry)}:{number}:{clip(lines[number], _MAX_ROW)}" for number in hits.numbers[: limit + 1]
            ]
            if len(rows) > limit or hits.found > len(hits.numbers):
                return "\n".join([*rows[:limit], "[… more lines match; narrow the text or the pattern]"])
    return "\n".join(rows)


def _matches(pattern: str, job: Job) -> Iterator[Entry]:
    _ask_policy(Item("glob", _limited(pattern)), job)
    for path in expand_glob(pattern, job.gate, job.lookup, job.settings):
        with suppress(Refusal):
            if (entry := job.gate.admit(path)) and job.permits(replace(item_at(entry), tier="derived")):
                yield entry


def symbols(path: str, job: Job) -> tuple[Entry, list[str]] | None:
    """For completion: the file that `path` names, and the names that may follow its `#`. None if there is no file."""
    try:
        entry = job.lookup.find(path)
        if entry is None or entry.is_folder:
            return None
    except Refusal:
        return None
    with suppress(Refusal):
        if entry.size <= MAX_PARSED_BYTES and job.permits(item_at(entry)):
            with job.gate.open(entry) as file:
                text = decode(file.read(entry.size), job.settings.encoding).text
            return entry, list(dict.fromkeys(".".join(one.names) for one in parsed(entry.target, text)))
    return entry, []


def _ask_policy(item: Item, job: Job) -> None:
    if not job.permits(item):
        raise Refusal("denied", say("policy"))


def _limited(path: str) -> str:
    if len(path) > MAX_READING:
        raise Refusal("too_large", say("reading_too_long", limit=MAX_READING))
    return path
