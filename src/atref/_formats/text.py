"""Text: all of it, or the part that a selector picks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, NamedTuple, NoReturn, TypeVar

from atref._errors import Refusal, bare
from atref._formats.blob import Blob
from atref._formats.cache import Cache
from atref._formats.document import Document, Text
from atref._formats.failures import not_binary, too_large
from atref._formats.lines import Lines, Parse, plain
from atref._formats.oversized import Oversized
from atref._formats.selection import OUTLINE, Selection
from atref._formats.sniff import HEAD_BYTES
from atref._formats.stream import Stream
from atref._formats.symbols.definition import Definition
from atref._formats.symbols.languages import definitions, language_of
from atref._limits import Limits, Steps, Work
from atref._syntax.selectors import Selector, Symbol
from atref._text import BLOCK, DecodedStream, byte_size, decode, split_lines
from atref._wording import joined, say

SomeDocument = TypeVar("SomeDocument", bound=Document)

# A definition's tuple, names and label.
_DEFINITION_BYTES = 400


class TextOptions(NamedTuple):
    """A file over `whole_bytes` is not sent whole, and a selection may hold `selected_chars`."""

    line_format: str
    encoding: str | None
    whole_bytes: int
    selected_chars: int
    folds_logs: bool


class TextReader:
    def __init__(self, options: TextOptions, limits: Limits, cache: Cache, work: Work) -> None:
        self.options = options
        self._limits = limits
        self._cache = cache
        self._work = work
        self._selection = Selection(
            options.line_format, options.whole_bytes, options.selected_chars, options.folds_logs
        )

    def read(self, blob: Blob, file: IO[bytes], size: int, selector: Selector | None, expects_misses: bool) -> Document:
        encoding = blob.encoding or self.options.encoding
        if selector is None and size > self.options.whole_bytes:
            not_binary(decode(file.read(HEAD_BYTES), encoding).text)
            return self._oversized(blob, size)
        if selector is None or size <= self._limits.parsed_bytes:
            self._work.spend(size)
            # A file that grows meanwhile is read as far as it reached when it was opened.
            text, found = decode(file.read(size or self.options.whole_bytes), encoding)
            document = self._part_of_file(blob, not_binary(text), selector, expects_misses)
        else:
            streamed = _Streamed(blob, encoding, self._work)
            document = self._part_of_stream(blob, streamed, size, selector)
            found = streamed.encoding
        return with_encoding(document, found, is_forced=encoding is not None)

    def start_of(self, blob: Blob, file: IO[bytes], size: int) -> str:
        """As much of a text as is ever held at once."""
        encoding = blob.encoding or self.options.encoding
        if size > self._limits.parsed_bytes:
            blocks = islice(DecodedStream(file, encoding), max(1, self._limits.parsed_bytes // BLOCK))
            return not_binary("".join(blocks))
        head = file.read(HEAD_BYTES)
        # Most files that are not text show it at once, and guessing at their encoding is slow.
        if b"\0" in head:
            not_binary(decode(head, encoding).text)
        return not_binary(decode(head + file.read(max(0, size - len(head))), encoding).text)

    def part_of(self, text: str, selector: Selector | None, mention: str, parse: Parse, stream: Stream) -> Document:
        if selector and not isinstance(selector, Symbol):
            self._work.spend(len(text))
            return self._selection.of_stream(stream, selector, mention)
        lines = self._numbered(text, mention, parse, stream)
        if not isinstance(selector, Symbol):
            return lines if text else lines.remarking(say("empty"))
        return self._selection.named(selector, lines, stream, mention)

    def plain(self, text: str, name: str = "") -> Lines:
        """Text that is sent without line numbers."""
        lines = plain(split_lines(text), Stream(name, lambda: [text], None))
        return replace(lines, parse=self.parser(language_of(name, text), text))

    def parser(self, language: str | None, text: str) -> Parse:
        return partial(self._definitions, language, text)

    def _definitions(self, language: str | None, text: str) -> Sequence[Definition]:
        if language is None:
            raise Refusal("unsupported", say("no_grammar"))
        if len(text) > self._limits.parsed_bytes:
            self._refuse_to_parse(len(text))

        def parse() -> Sequence[Definition]:
            self._work.spend(len(text) * Steps.PARSED_BYTE)
            if language == "json":
                from atref._formats.json_digest import keys

                return keys(text)
            return definitions(language, text, self._limits.parsed_lines)

        key = "definitions", language, len(text), hash(text)
        return self._cache.get(key, parse, lambda found: _DEFINITION_BYTES * len(found), self._work)

    def _refuse_to_parse(self, size: int) -> NoReturn:
        limit = byte_size(self._limits.parsed_bytes)
        raise Refusal("too_large", say("too_large_to_parse", size=byte_size(size), limit=limit))

    def _part_of_file(self, blob: Blob, text: str, selector: Selector | None, expects_misses: bool) -> Document:
        language = language_of(blob.name, text)
        parse = self.parser(language, text)
        if expects_misses and isinstance(selector, Symbol) and selector.likely != OUTLINE:
            from atref._formats.symbols.picking import may_define

            if not may_define(language, text, selector):
                parse = tuple
        hint = say("bare_returns") if "\n" not in text and "\r" in text.rstrip() else ""
        try:
            return self.part_of(text, selector, blob.mention, parse, self._in_memory(blob, text)).remarking(hint)
        except Refusal as refusal:
            raise Refusal(refusal.reason, joined([refusal.message, hint])) from None

    def _part_of_stream(self, blob: Blob, streamed: "_Streamed", size: int, selector: Selector) -> Document:
        stream = Stream(blob.name, streamed.blocks, self.options.line_format)
        if not isinstance(selector, Symbol):
            part = self._selection.of_stream(stream, selector, blob.mention)
            return part if size <= self._limits.scanned_bytes else replace(part, stream=None)

        parse = partial(self._refuse_to_parse, size)
        return self._selection.named(selector, self._numbered("", blob.mention, parse, stream), stream, blob.mention)

    def _oversized(self, blob: Blob, size: int) -> Oversized:
        refusal = too_large(size, self.options.whole_bytes, say("ask_for_part", mention=blob.mention))
        encoding = blob.encoding or self.options.encoding
        streamed = _Streamed(blob, encoding, self._work)
        stream = Stream(blob.name, streamed.blocks, self.options.line_format)

        def all_lines() -> Lines:
            if size > self._limits.parsed_bytes:
                raise bare(refusal)
            self._work.spend(size)
            text, found = decode(blob.read(size), encoding)
            parse = self.parser(language_of(blob.name, text), not_binary(text))
            lines = self._numbered(text, blob.mention, parse, self._in_memory(blob, text))
            return with_encoding(lines, found, is_forced=encoding is not None)

        def blank() -> Lines:
            return with_encoding(self._numbered("", blob.mention, tuple, stream), streamed.encoding, is_forced=False)

        return Oversized(
            refusal=refusal,
            read=all_lines,
            can_be_held=size <= self._limits.parsed_bytes,
            blank=blank,
            most_chars=self.options.whole_bytes,
            stream=stream if size <= self._limits.scanned_bytes else None,
        )

    def _in_memory(self, blob: Blob, text: str) -> Stream:
        return Stream(blob.name, lambda: [text], self.options.line_format)

    def _numbered(self, text: str, mention: str, parse: Parse, stream: Stream) -> Lines:
        texts = split_lines(text)
        lines = Lines(range(1, len(texts) + 1), texts, len(texts), self.options.line_format, mention)
        return replace(lines, parse=parse, stream=stream, how_to_narrow=say("ask_for_part", mention=mention))


class _Streamed:
    """Reads a large text anew each time. `encoding` is that of what was read."""

    def __init__(self, blob: Blob, encoding: str | None, work: Work) -> None:
        self._blob = blob
        self._forced = encoding
        self._work = work
        self.encoding = encoding or "utf-8"

    def blocks(self) -> Iterator[str]:
        with self._blob.open() as file:
            stream = DecodedStream(file, self._forced)
            for index, block in enumerate(stream):
                self._work.spend(len(block))
                if stream.encoding != "utf-8":
                    self.encoding = stream.encoding
                # A crash can leave NULs in the middle of a log. That does not make the rest of it binary.
                yield block if index else not_binary(block)


def with_encoding(document: SomeDocument, encoding: str, is_forced: bool) -> SomeDocument:
    """Names an unusual encoding, and counts what did not decode: a wrong guess should be easy to spot."""
    document = replace(document, encoding=encoding)
    if encoding != "utf-8":
        document = document.remarking(say("encoding", name=encoding))
    if isinstance(document, Text) and (encoding != "utf-8" or is_forced):
        replaced = document.whole().text.count("\ufffd")
        document = document.remarking(say("replaced", count=replaced) if replaced else "")
    return document
