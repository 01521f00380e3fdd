"""What a host's tools, and completion, read with: the same gate, policy and line format as a mention."""

import os
from bisect import bisect_right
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
from atref._sources.text import MAX_PARSED_BYTES, parsed
from atref._syntax.scan import MAX_READING
from atref._syntax.selectors import LineRange
from atref._text import decode
from atref._tokens import counter_for
from atref._wording import say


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
    _ask_policy(Item("glob", _limited(pattern)), job)
    found = []
    for path in expand_glob(pattern, job.gate, job.lookup, job.settings):
        try:
            if (entry := job.gate.admit(path)) and job.permits(replace(item_at(entry), tier="derived")):
                found.append(entry.target if entry.root == job.gate.roots[0] else entry.path.replace(os.sep, "/"))
        except Refusal:
            continue
    return list(dict.fromkeys(found))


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
