"""Tells which of many short words a text has, in one pass. That is several times faster than a search for each."""

from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, MatchKind

# With more matches than one in this many bytes, a search for each word is the quicker way.
_DENSE = 50
# The matches of one piece are all held at once.
_PIECE_BYTES = 1 << 16


class Signs:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = {word: word.encode() for word in words}
        self._reach = max(map(len, self._words.values()))
        # Only this kind of match uses the processor's vector instructions.
        self._searcher = BytesAhoCorasick(self._words.values(), matchkind=MatchKind.LeftmostFirst)

    def within(self, data: bytes) -> set[str]:
        around: set[bytes] = set()
        for offset in range(0, len(data), _PIECE_BYTES):
            piece = data[offset : offset + _PIECE_BYTES + self._reach]
            matches = self._searcher.find_matches_as_indexes(piece)
            if len(matches) * _DENSE > _PIECE_BYTES:
                around = {data}
                break
            # Matches never overlap, so a word that is not among them starts inside one.
            around.update([piece[start : end + self._reach] for _, start, end in matches])
        sample = b"\0".join(around)
        return {word for word, encoded in self._words.items() if encoded in sample} if sample else set()
