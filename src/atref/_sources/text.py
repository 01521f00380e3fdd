"""Text from a file or an attachment: all of it, or the part that a selector picks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO, TYPE_CHECKING

from atref._errors import Refusal
from atref._sources.item import Excerpt, Item
from atref._sources.job import Job, too_large
from atref._sources.lines import PAGES, Lines
from atref._sources.ranges import select
from atref._sources.sniff import HEAD_BYTES
from atref._syntax.selectors import LineRange, Search, Symbol, Tail
from atref._text import DecodedStream, decode, split_lines
from atref._wording import joined, say

if TYPE_CHECKING:
    from atref._sources.symbols.definition import Definition

# Up to this size a file is read at once, which outlines and symbols need. A larger one is streamed.
MAX_PARSED_BYTES = 2 << 20

Parse = Callable[[], Sequence["Definition"]]


def load_text(item: Item, file: IO[bytes], size: int, job: Job) -> Item:
    encoding = job.settings.encoding
    outlined = job.settings.mode == "auto" and item.on_disk and size <= MAX_PARSED_BYTES
    if item.selector is None and size > job.max_file_bytes and not outlined:
        _not_binary(decode(file.read(HEAD_BYTES), encoding).text)
        raise too_large(size, job.max_file_bytes, ask_for_part(item, job))
    if item.selector is None or size <= MAX_PARSED_BYTES:
        # A file that grows meanwhile is read as far as it reached when it was checked.
        text, encoding = decode(file.read(size or job.max_file_bytes), encoding)
        return described(_from_file(item, _not_binary(text), job), encoding, job)
    if isinstance(item.selector, Symbol):
        raise too_large(size, MAX_PARSED_BYTES, _search_instead(item, job))
    stream = DecodedStream(file, encoding)
    item = _part(item, _checked(stream, job), job)
    return described(item, stream.encoding, job)


def _from_file(item: Item, text: str, job: Job) -> Item:
    hint = say("bare_returns") if "\n" not in text and "\r" in text.rstrip() else ""
    try:
        return from_text(item, text, job, lambda: parsed(item.target, text)).remarking(hint)
    except Refusal as refusal:
        raise Refusal(refusal.reason, joined([refusal.message, hint])) from None


def parsed(name: str, text: str) -> Sequence["Definition"]:
    from atref._sources.symbols.languages import definitions, language_of

    return definitions(language_of(name, text), text)


def from_text(item: Item, text: str, job: Job, parse: Parse) -> Item:
    if item.selector and not isinstance(item.selector, Symbol):
        return _part(item, [text], job)
    texts = split_lines(text)
    body = Lines(range(1, len(texts) + 1), texts, len(texts), job.settings.line_format, job.mention_of(item))
    item = replace(item, body=body, outlines=outlining(parse) if len(text) <= MAX_PARSED_BYTES else None)
    if item.selector is None:
        return item if texts else item.remarking(say("empty"))
    if len(text) > MAX_PARSED_BYTES:
        raise too_large(len(text), MAX_PARSED_BYTES, _search_instead(item, job))
    from atref._sources.symbols.picking import pick

    return pick(item, body, parse, _search_instead(item, job))


def outlining(parse: Parse) -> Callable[[], Sequence[Excerpt]]:
    def outlines() -> Sequence[Excerpt]:
        from atref._sources.symbols.outline import outlines

        try:
            return outlines(parse())
        except Refusal:
            # It gets a marker, as any file without definitions does.
            return ()

    return outlines


def _part(item: Item, blocks: Iterable[str], job: Job) -> Item:
    line_format, mention = job.settings.line_format, job.mention_of(item)
    if isinstance(item.selector, Search):
        from atref._sources.search import search

        hits = search(blocks, item.selector.needle, job.max_file_bytes, line_format)
        return replace(item, body=hits, count=hits.found, always_cut=True)
    if not isinstance(item.selector, LineRange | Tail):
        raise Refusal("unsupported", say("pdf_only", mention=mention))
    first, texts, total = select(blocks, item.selector, job.max_selected_chars)
    return replace(item, body=Lines(range(first, first + len(texts)), texts, total, line_format, mention))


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
    if isinstance(item.body, Lines) and item.body.unit is PAGES:
        return say("ask_for_pages", mention=item.body.mention)
    if item.selector:
        return say("narrow_selection")
    has_parts = item.on_disk or (item.target in job.attachments)
    return say("ask_for_part", mention=job.mention_of(item)) if has_parts else say("raise_budget")


def _search_instead(item: Item, job: Job) -> str:
    assert isinstance(item.selector, Symbol)
    return say("try_search", mention=job.mention_of(item), name=item.selector.likely)


def _checked(blocks: Iterable[str], job: Job) -> Iterator[str]:
    for index, block in enumerate(blocks):
        job.check()
        # A crash can leave NULs in the middle of a log. That does not make the rest of it binary.
        yield block if index else _not_binary(block)


def _not_binary(text: str) -> str:
    if "\0" in text:
        raise Refusal("binary", say("binary"))
    return text
