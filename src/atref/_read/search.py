"""The lines of a stream that hold a text, with their neighbours, in memory that does not depend on the stream."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, repeat
from typing import NamedTuple

from atref._errors import Refusal
from atref._read.document import Excerpt, TableSpan, Text
from atref._read.lines import GAP, Lines
from atref._text import BLOCK, clip, split_lines
from atref._wording import joined, phrase

AROUND = 3
# One minified line must not crowd out every other match.
MAX_LINE = 2_000


class TooManyError(Exception):
    """The matches are more than a search may keep."""


@dataclass(frozen=True)
class Hits(Text):
    """`numbers` are the matching lines among `lines`: the newest of the `count`."""

    lines: Lines
    numbers: list[int]
    clipped: bool
    headings: Sequence[TableSpan] = ()
    # Gives the matches of a log with its repeats counted.
    fold: Callable[[], Text] | None = None

    def digest(self) -> Text | None:
        return self.fold() if self.fold else None

    @property
    def size(self) -> int:
        return self.lines.size

    @property
    def line_numbers(self) -> Container[int]:
        return self.lines.line_numbers

    def whole(self) -> Excerpt:
        return self._excerpt(self.lines, 0)

    def cut(self, keep: int) -> Excerpt:
        lines = self.lines
        start = bisect_left(lines.ends, lines.ends[-1] - keep)
        newest = bisect_left(lines.numbers, self.numbers[-1])
        if start > newest:
            return self._excerpt(replace(lines, numbers=self.numbers[-1:], texts=[clip(lines.texts[newest], keep)]), 0)
        oldest = self.numbers[bisect_left(self.numbers, lines.numbers[start])]
        return self._excerpt(lines, max(start, bisect_left(lines.numbers, oldest - AROUND)))

    def _excerpt(self, lines: Lines, start: int) -> Excerpt:
        sent = len(self.numbers) - bisect_left(self.numbers, lines.numbers[start])
        left_out = self.count - sent
        gap = [f"[{GAP} cut: {left_out:,} earlier matching lines]"] if left_out else []
        message = phrase("hits_cut", count=sent, left_out=left_out) if left_out else phrase("hits", count=sent)
        shown = self._with_headings(lines, start)
        excerpt = shown.excerpt(gap + shown.rows(0, len(shown.texts)), shown.numbers)
        message = joined([message, phrase("long_lines") if self.clipped else ""])
        return excerpt._replace(message=message, partial=bool(left_out) or self.clipped)

    def _with_headings(self, lines: Lines, start: int) -> Lines:
        numbers, texts = list(lines.numbers[start:]), list(lines.texts[start:])
        for heading in self.headings:
            at = bisect_left(numbers, heading.number)
            if at < len(numbers) and heading.number < numbers[at] <= heading.last:
                numbers.insert(at, heading.number)
                texts.insert(at, clip(heading.text, MAX_LINE))
        return replace(lines, numbers=numbers, texts=texts)


class _BlockMatches(NamedTuple):
    numbers: list[int]
    texts: list[str]
    hits: list[int]
    size: int
    clipped: bool


def search(blocks: Iterable[str], needle: str, max_chars: int, line_format: str, gives_up: bool = False) -> Hits:
    """Past `max_chars` it lets go of the oldest matches, or if it `gives_up`, raises `TooManyError`."""
    wanted = needle.lower()
    kept: deque[_BlockMatches] = deque()
    before: list[str] = []
    total = found = size = taken = owed = 0
    for text in _whole_lines(blocks, wanted):
        # The last lines of the block before may yet turn out to be a match's neighbours.
        first, lines = total + 1 - len(before), before + split_lines(text)
        hits = _hits(text, wanted, total + 1)
        total, before = first + len(lines) - 1, lines[-AROUND:]
        spans = _spans(hits, taken, owed)
        numbers = [*chain.from_iterable(range(start, min(end, total) + 1) for start, end in spans)]
        if not numbers:
            continue
        slices = (lines[start - first : end + 1 - first] for start, end in spans if start <= end)
        kept.append(_block_matches(numbers, list(chain.from_iterable(slices)), hits, wanted))
        found += len(hits)
        size += kept[-1].size
        taken, owed = numbers[-1], spans[-1][1]
        if gives_up and size > max_chars:
            raise TooManyError
        while size - kept[0].size > max_chars and any(batch.hits for batch in list(kept)[1:]):
            size -= kept.popleft().size
    if not found:
        raise Refusal("no_match", phrase("no_hits", text=needle))
    numbers = [number for batch in kept for number in batch.numbers]
    texts = [line for batch in kept for line in batch.texts]
    hits = [number for batch in kept for number in batch.hits]
    clipped = any(batch.clipped for batch in kept)
    return Hits(Lines(numbers, texts, total, line_format, None), hits, clipped, count=found, is_useful_in_part=True)


def _block_matches(numbers: list[int], texts: list[str], hits: list[int], wanted: str) -> _BlockMatches:
    clipped = max(map(len, texts)) > MAX_LINE
    if clipped:
        texts = [_shortened(line, wanted) for line in texts]
    return _BlockMatches(numbers, texts, hits, sum(map(len, texts)) + len(texts), clipped)


def _hits(text: str, wanted: str, first: int) -> list[int]:
    """The numbers of the lines that hold `wanted`, from the newlines between one match and the next."""
    # Folding all of Unicode is slow, and of no use when the letters that have a case are all ASCII.
    is_simple = all(letter.isascii() or letter == letter.upper() for letter in wanted)
    data = text.encode().lower() if is_simple else text.lower().encode()
    gaps = data.split(wanted.encode(errors="surrogatepass"))[:-1]
    _, *numbers = accumulate(map(bytes.count, gaps, repeat(b"\n")), initial=first)
    return list(dict.fromkeys(numbers))


def _spans(hits: list[int], taken: int, owed: int) -> list[tuple[int, int]]:
    """The runs of lines to send. Those up to `taken` are sent, and an earlier match wants those up to `owed`."""
    spans, start, end = [], taken + 1, owed
    for hit in hits:
        if hit - AROUND > end + 1:
            spans.append((start, end))
            start = hit - AROUND
        end = hit + AROUND
    return [*spans, (start, end)]


def _whole_lines(blocks: Iterable[str], wanted: str) -> Iterator[str]:
    """Blocks that end at the end of a line. A line longer than a block is shortened as it comes."""
    rest = ""
    for block in blocks:
        whole, newline, rest = (rest + block).rpartition("\n")
        if newline:
            yield whole + newline
        if len(rest) > BLOCK:
            rest = _shortened(rest, wanted) + rest[-MAX_LINE:]
    if rest:
        yield rest


def _shortened(line: str, wanted: str) -> str:
    if len(line) <= MAX_LINE:
        return line
    folded = line.lower()
    # Folding can lengthen the text before the match: `İ` becomes two code points.
    at = max(0, folded.find(wanted))
    if len(folded) != len(line):
        at = bisect_left(range(at), at, key=lambda length: len(line[:length].lower()))
    start = max(0, at - MAX_LINE // 4)
    end = start + MAX_LINE // 2
    return (GAP if start else "") + line[start:end] + (GAP if end < len(line) else "")
