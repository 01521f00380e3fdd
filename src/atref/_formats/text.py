"""Text: all of it, or the part that a selector picks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, NamedTuple, TypeVar

from atref._errors import Refusal, bare
from atref._formats.blob import Blob
from atref._formats.cache import Cache
from atref._formats.document import Document, Text
from atref._formats.failures import not_binary, too_large
from atref._formats.lines import Lines, Parse
from atref._formats.oversized import Oversized
from atref._formats.ranges import select
from atref._formats.sniff import HEAD_BYTES
from atref._formats.symbols.definition import Definition
from atref._formats.symbols.languages import definitions, language_of
from atref._limits import Limits, Steps, Work
from atref._syntax.selectors import LineRange, Search, Selector, Symbol, Tail
from atref._text import DecodedStream, byte_size, decode, split_lines
from atref._wording import joined, say

SomeText = TypeVar("SomeText", bound=Text)

# A definition's tuple, names and label.
_DEFINITION_BYTES = 400


class TextOptions(NamedTuple):
    """A file over `whole_bytes` is not sent whole, and a selection may hold `selected_chars`."""

    line_format: str
    encoding: str | None
    whole_bytes: int
    selected_chars: int


class TextReader:
    def __init__(self, options: TextOptions, limits: Limits, cache: Cache, work: Work) -> None:
        self.options = options
        self._limits = limits
        self._cache = cache
        self._work = work

    def read(self, blob: Blob, file: IO[bytes], size: int, selector: Selector | None, expects_misses: bool) -> Document:
        encoding = blob.encoding or self.options.encoding
        if selector is None and size > self.options.whole_bytes:
            not_binary(decode(file.read(HEAD_BYTES), encoding).text)
            refusal = too_large(size, self.options.whole_bytes, say("ask_for_part", mention=blob.mention))
            return Oversized(refusal=refusal, read=partial(self._all_lines, blob, size, refusal))
        if selector is None or size <= self._limits.parsed_bytes:
            self._work.spend(size)
            # A file that grows meanwhile is read as far as it reached when it was opened.
            text, found = decode(file.read(size or self.options.whole_bytes), encoding)
            document = self._part_of_file(blob, not_binary(text), selector, expects_misses)
        elif isinstance(selector, Symbol):
            raise too_large(size, self._limits.parsed_bytes, _search_instead(blob.mention, selector))
        else:
            stream = DecodedStream(file, encoding)
            document = self._streamed(self._checked(stream), selector, blob.mention)
            found = stream.encoding
        return with_encoding(document, found, is_forced=encoding is not None)

    def part_of(self, text: str, selector: Selector | None, mention: str, parse: Parse) -> Text:
        if selector and not isinstance(selector, Symbol):
            self._work.spend(len(text))
            return self._streamed([text], selector, mention)
        lines = self._numbered(text, mention, parse)
        if not isinstance(selector, Symbol):
            return lines if text else lines.remarking(say("empty"))
        from atref._formats.symbols.picking import pick

        return pick(selector, lines, _search_instead(mention, selector))

    def parser(self, language: str | None, text: str) -> Parse:
        return partial(self._definitions, language, text)

    def _definitions(self, language: str | None, text: str) -> Sequence[Definition]:
        if language is None:
            raise Refusal("unsupported", say("no_grammar"))
        if len(text) > self._limits.parsed_bytes:
            sizes = {"size": byte_size(len(text)), "limit": byte_size(self._limits.parsed_bytes)}
            raise Refusal("too_large", say("too_large_to_parse", **sizes))

        def parse() -> Sequence[Definition]:
            self._work.spend(len(text) * Steps.PARSED_BYTE)
            return definitions(language, text, self._limits.parsed_lines)

        key = "definitions", language, len(text), hash(text)
        return self._cache.get(key, parse, lambda found: _DEFINITION_BYTES * len(found), self._work)

    def _part_of_file(self, blob: Blob, text: str, selector: Selector | None, expects_misses: bool) -> Text:
        language = language_of(blob.name, text)
        parse = self.parser(language, text)
        if expects_misses and isinstance(selector, Symbol):
            from atref._formats.symbols.picking import may_define

            if not may_define(language, text, selector):
                parse = tuple
        hint = say("bare_returns") if "\n" not in text and "\r" in text.rstrip() else ""
        try:
            return self.part_of(text, selector, blob.mention, parse).remarking(hint)
        except Refusal as refusal:
            raise Refusal(refusal.reason, joined([refusal.message, hint])) from None

    def _all_lines(self, blob: Blob, size: int, refusal: Refusal) -> Lines:
        if size > self._limits.parsed_bytes:
            raise bare(refusal)
        self._work.spend(size)
        encoding = blob.encoding or self.options.encoding
        text, found = decode(blob.read(size), encoding)
        lines = self._numbered(not_binary(text), blob.mention, self.parser(language_of(blob.name, text), text))
        return with_encoding(lines, found, is_forced=encoding is not None)

    def _numbered(self, text: str, mention: str, parse: Parse) -> Lines:
        texts = split_lines(text)
        lines = Lines(range(1, len(texts) + 1), texts, len(texts), self.options.line_format, mention)
        return replace(lines, parse=parse, how_to_narrow=say("ask_for_part", mention=mention))

    def _streamed(self, blocks: Iterable[str], selector: Selector, mention: str) -> Text:
        if isinstance(selector, Search):
            from atref._formats.search import search

            return search(blocks, selector.needle, self.options.whole_bytes, self.options.line_format)
        if not isinstance(selector, LineRange | Tail):
            raise Refusal("unsupported", say("pdf_only", mention=mention))
        first, texts, total = select(blocks, selector, self.options.selected_chars)
        numbers = range(first, first + len(texts))
        return Lines(numbers, texts, total, self.options.line_format, mention, how_to_narrow=say("narrow_selection"))

    def _checked(self, blocks: Iterable[str]) -> Iterator[str]:
        for index, block in enumerate(blocks):
            self._work.spend(len(block))
            # A crash can leave NULs in the middle of a log. That does not make the rest of it binary.
            yield block if index else not_binary(block)


def with_encoding(document: SomeText, encoding: str, is_forced: bool) -> SomeText:
    """Names an unusual encoding, and counts what did not decode: a wrong guess should be easy to spot."""
    document = replace(document, encoding=encoding)
    if encoding != "utf-8":
        document = document.remarking(say("encoding", name=encoding))
    if encoding != "utf-8" or is_forced:
        replaced = document.whole().text.count("\ufffd")
        document = document.remarking(say("replaced", count=replaced) if replaced else "")
    return document


def _search_instead(mention: str, symbol: Symbol) -> str:
    return say("try_search", mention=mention, name=symbol.likely)
