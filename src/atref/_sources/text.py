"""Text from a file or an attachment: all of it, or the part that a selector picks."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from atref._errors import Refusal
from atref._sources.item import Item
from atref._sources.job import Job
from atref._sources.lines import Lines
from atref._sources.ranges import select
from atref._syntax.selectors import LineRange, Tail
from atref._text import byte_size, decode, decode_stream, split_lines
from atref._wording import say

# Up to this size a file is read at once, which outlines and symbols need. A larger one is streamed.
MAX_PARSED_BYTES = 2 << 20
MAX_ATTACHMENT_BYTES = 100 << 20
HEAD_BYTES = 4096


def load_text(item: Item, file: IO[bytes], size: int, job: Job) -> Item:
    encoding = job.settings.encoding
    outlined = job.settings.mode == "auto" and item.on_disk and size <= MAX_PARSED_BYTES
    if item.selector is None and size > job.max_file_bytes and not outlined:
        _not_binary(decode(file.read(HEAD_BYTES), encoding).text)
        sizes = {"size": byte_size(size), "limit": byte_size(job.max_file_bytes)}
        raise Refusal("too_large", say("too_large", **sizes, next=ask_for_part(item, job)))
    if item.selector is None or size <= MAX_PARSED_BYTES:
        # A file that grows meanwhile is read as far as it reached when it was checked.
        text, encoding = decode(file.read(size or job.max_file_bytes), encoding)
        item = from_text(item, _not_binary(text), job)
    else:
        blocks, encoding = decode_stream(file, encoding)
        item = _part(item, _checked(blocks, job), job)
    return described(item, encoding, job)


def load_attachment(item: Item, job: Job) -> Item:
    given = job.attachments[item.target]
    if len(given) > MAX_ATTACHMENT_BYTES:
        raise Refusal("too_large", say("attachment_too_large", limit=byte_size(MAX_ATTACHMENT_BYTES)))
    if isinstance(given, str):
        given = given.encode("utf-8", "replace")
        job = replace(job, settings=replace(job.settings, encoding="utf-8"))
    return load_text(item, io.BytesIO(given), len(given), job)


def from_text(item: Item, text: str, job: Job) -> Item:
    if item.selector:
        return _part(item, [text], job)
    texts = split_lines(text)
    body = Lines(range(1, len(texts) + 1), texts, len(texts), job.settings.line_format, job.mention_of(item))
    return replace(item, body=body, remarks=item.remarks if texts else (*item.remarks, say("empty")))


def _part(item: Item, blocks: Iterable[str], job: Job) -> Item:
    if not isinstance(item.selector, LineRange | Tail):
        raise Refusal("unsupported", say("lines_only", mention=job.mention_of(item)))
    first, texts, total = select(blocks, item.selector, job.max_selected_chars)
    numbers = range(first, first + len(texts))
    return replace(item, body=Lines(numbers, texts, total, job.settings.line_format, job.mention_of(item)))


def described(item: Item, encoding: str, job: Job) -> Item:
    """Names an unusual encoding, and counts what did not decode: a wrong guess should be easy to spot."""
    item = replace(item, encoding=encoding)
    if encoding != "utf-8":
        item = item.remarking(say("encoding", name=encoding))
    suspect = encoding != "utf-8" or job.settings.encoding
    if suspect and item.body and (replaced := item.body.whole().text.count("\ufffd")):
        item = item.remarking(say("replaced", count=replaced))
    return item


def ask_for_part(item: Item, job: Job) -> str:
    if item.selector:
        return say("narrow_selection")
    return say("ask_for_part", mention=job.mention_of(item))


def _checked(blocks: Iterable[str], job: Job) -> Iterator[str]:
    for index, block in enumerate(blocks):
        job.check()
        # A crash can leave NULs in the middle of a log. That does not make the rest of it binary.
        yield block if index else _not_binary(block)


def _not_binary(text: str) -> str:
    if "\0" in text:
        raise Refusal("binary", say("binary"))
    return text
