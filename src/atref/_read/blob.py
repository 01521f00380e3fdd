"""A source's bytes, and how they are decoded into clean text, with an account of what was guessed and changed."""

import io
import re
from collections.abc import Callable, Container, Hashable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import IO, NamedTuple, TypeVar

from atref._convert.formats import HEAD_BYTES
from atref._errors import Refusal
from atref._limits import Work
from atref._read.cleaning import Cleaner, are_rows
from atref._read.document import Document, Text
from atref._text import DecodedStream, byte_size, decode
from atref._wording import joined, model_note, phrase

SomeDocument = TypeVar("SomeDocument", bound=Document)
_LFS_START = "version https://git-lfs.github.com/spec/"
_MAX_POINTER = 1024
# In characters: what is judged on each side of the first NUL, and the least that can pass for a log.
_SAMPLE = 4096
_SHORTEST_LOG = 12
# Text has at most one control character in this many.
_CHARS_AN_ODDITY = 200


class Served(NamedTuple):
    """What a web server said of the bytes."""

    url: str
    media_type: str
    charset: str | None


class Blob(NamedTuple):
    """`open` gives a seekable stream, and may be called again. `name` hints at the format and the language.

    `mention` is what a selector can be added to, to ask for a part. Two blobs with one `stamp` hold the same bytes.
    """

    open: Callable[[], AbstractContextManager[IO[bytes]]]
    name: str
    mention: str
    stamp: Hashable | None = None
    encoding: str | None = None
    served: Served | None = None
    # The user has allowed this very file, secrets and all.
    is_allowed: bool = False
    # If these are the bytes inside a compressed file, the note that says so.
    unpacking: str = ""

    def read(self, limit: int) -> bytes:
        with self.open() as file:
            return file.read(min(size_of(file), limit))

    def stamped(self, limit: int) -> "Blob":
        """With no stamp of its own, the bytes are read now and stand for themselves."""
        if self.stamp is not None:
            return self
        data = self.read(limit)
        return self._replace(open=opener(data), stamp=(len(data), hash(data)))


def opener(data: bytes) -> Callable[[], IO[bytes]]:
    return lambda: io.BytesIO(data)


def size_of(file: IO[bytes]) -> int:
    """It leaves the stream at its start."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size


class Decoding:
    """`encoding` is that of what has been read."""

    def __init__(self, blob: Blob, encoding: str | None, redacts: bool, work: Work) -> None:
        self._blob = blob
        self._forced = blob.encoding or encoding
        self._cleaner = Cleaner(redacts, name=blob.name)
        self._work = work
        self._has_replaced = False
        self.encoding = self._forced or "utf-8"

    def text(self, data: bytes) -> str:
        text, self.encoding = decode(data, self._forced)
        self._has_replaced = "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode())
        _refuse_an_lfs_pointer(text)
        if _ends_lines_in_cr(text):
            text = _with_line_feeds(text)
        return self._cleaner.clean(checked_as_text(text))

    def check(self, file: IO[bytes]) -> None:
        """Refuses at a glance what is not text. A log that was emptied while in use starts with NULs."""
        sample = file.read(HEAD_BYTES)
        if sample and not sample.strip(b"\0"):
            file.seek(max(0, file.seek(0, io.SEEK_END) - HEAD_BYTES))
            sample = file.read(HEAD_BYTES)
        file.seek(0)
        if b"\0" in sample:
            checked_as_text(decode(sample, self._forced).text)

    def blocks(self) -> Iterator[str]:
        """It reads anew each time."""
        return self._cleaner.blocks(self._raw_blocks())

    def described(self, document: SomeDocument, sent: Container[int] | None = None) -> SomeDocument:
        counts_replaced = self._has_replaced or self._forced is not None
        remarks = [*filter(None, [self._blob.unpacking]), *self._cleaner.remarks(sent)]
        return with_encoding(document, self.encoding, counts_replaced).remarking(*remarks)

    def explained(self, refusal: Refusal) -> Refusal:
        """A wrong guess is one reason that a search or a name finds nothing."""
        messages = [refusal.message, self._blob.unpacking]
        if self.encoding != "utf-8" and refusal.reason != "binary":
            messages.append(phrase("encoding", name=self.encoding))
        if self._has_replaced:
            messages.append(phrase("some_undecoded"))
        return Refusal(refusal.reason, joined(messages))

    def _raw_blocks(self) -> Iterator[str]:
        with self._blob.open() as file:
            self.check(file)
            stream = DecodedStream(file, self._forced)
            has_cr_lines = None
            for block in stream:
                if has_cr_lines is None:
                    has_cr_lines = _ends_lines_in_cr(block)
                self._work.spend(len(block))
                if stream.encoding != "utf-8":
                    self.encoding = stream.encoding
                self._has_replaced = self._has_replaced or "\ufffd" in block
                yield _with_line_feeds(block) if has_cr_lines else block


def _refuse_an_lfs_pointer(text: str) -> None:
    if text.startswith(_LFS_START) and len(text) < _MAX_POINTER:
        size = re.search(r"\nsize (\d+)", text)
        if size:
            raise Refusal("unreadable", phrase("lfs_pointer", size=byte_size(int(size[1]))))


def _ends_lines_in_cr(text: str) -> bool:
    """As Excel for Mac saves, with a line feed only inside a cell or at the very end. A progress bar starts with CR."""
    first_line = re.match(r"[^\r\n]++\r++(?!\n)", text)
    if first_line is None:
        return False
    return "\n" not in text.rstrip() or (text.count("\r") > text.count("\n") and are_rows([first_line[0]]))


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_encoding(document: SomeDocument, encoding: str, counts_replaced: bool) -> SomeDocument:
    """Names an unusual encoding, and counts what did not decode: a wrong guess should be easy to spot."""
    document = replace(document, encoding=encoding)
    if encoding != "utf-8":
        document = document.remarking(encoding_remark(encoding))
    if isinstance(document, Text) and (encoding != "utf-8" or counts_replaced):
        replaced = document.whole().text.count("\ufffd")
        document = document.remarking(model_note("replaced", count=replaced) if replaced else "")
    return document


def encoding_remark(encoding: str) -> str:
    """The model hears of what may be a wrong guess. UTF-16 is known by its mark."""
    return (phrase if encoding.startswith("utf-") else model_note)("encoding", name=encoding)


def checked_as_text(text: str) -> str:
    """A crash leaves a run of NULs among a log's lines. What is not text has them all through, and other controls."""
    first = text.find("\0")
    if first < 0:
        return text
    sample = text[max(0, first - _SAMPLE) : first] + "\0" + text[first:].lstrip("\0")[:_SAMPLE]
    odd = len(re.findall("\0+|[\1-\6\x0e-\x1a\x1c-\x1f\ufffd]", sample))
    if "\n" not in sample or len(sample) < _SHORTEST_LOG or odd > 1 + len(sample) // _CHARS_AN_ODDITY:
        raise Refusal("binary", phrase("binary"))
    return text
