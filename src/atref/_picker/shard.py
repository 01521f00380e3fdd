"""Tens of thousands of paths, stored so that one operation on ints asks a question of them all.

The paths are sorted, which puts everything under a folder in one run right after it. A shard also holds every
ancestor of its paths, whether or not it offers them, so that no question needs another shard.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from atref._lazy import cached_property
from atref._picker import bits
from atref._picker.bits import Number
from atref._picker.pinyin import MAX_READINGS, holds_han, readings, syllables
from atref._picker.ranking import shape

# Large enough that an operation on a set outweighs the interpreter's overhead, and small enough to stay in cache.
SHARD_SIZE = 65_536
_WIDTHS = (16, 24, 36, 56)
_CLASS_OF_LENGTH = [bisect_left(_WIDTHS, length) for length in range(4096)]
# Changes arrive as small shards. This many of them are merged into fewer.
_MAX_SMALL = 16


def _digits_for(members: bytes) -> bytes:
    return bytes(b"01"[byte in members] for byte in range(256))


_UPPER = _digits_for(bytes(range(ord("A"), ord("Z") + 1)))
_LOWER = _digits_for(bytes(range(ord("a"), ord("z") + 1)))
_DIGIT = _digits_for(b"0123456789")


class Planes(NamedTuple):
    """Everything that is worked out when a shard is built. Each is a list of sets."""

    folders: list[int]
    depth: Number
    path_length: Number
    name_length: Number
    # By position in the name: the entries in which a word starts there.
    word_starts: list[int]
    # By position in the name: the bits of the character there, one byte's worth in an ASCII shard and three otherwise.
    characters: list[int]
    # By position, and then for each reading of the character there: the bits of its syllable's number, or of 0. Empty
    # if no name holds a Han character.
    sounds: list[int]


class Shard:
    def __init__(self, text: bytes | memoryview, offsets: Sequence[int], planes: Planes) -> None:
        self.text = text
        self.offsets = offsets
        self.planes = planes
        self.size = len(offsets) - 1
        self.everything = (1 << self.size) - 1
        self.folders = planes.folders[0]
        self.width = len(planes.word_starts)
        self._bits_per_character = len(planes.characters) // self.width
        self._nibbles: dict[tuple[int, int], list[int]] = {}
        self._having: dict[str, list[list[int]]] = {}

    def path(self, entry: int) -> str:
        return str(self.text[self.offsets[entry] : self.offsets[entry + 1] - 1], "utf-8")

    def subtree(self, path: str) -> int:
        """The entry with this path, and for a folder everything under it. `""` is the root."""
        entries = range(self.size)
        start = bisect_left(entries, path, key=self.path)
        if path and (start == self.size or self.path(start) != path):
            return 0
        is_file = path and not path.endswith("/")
        end = start + 1 if is_file else bisect_left(entries, path + "\U0010ffff", start, key=self.path)
        return (1 << end) - (1 << start)

    def having(self, character: str) -> list[list[int]]:
        """For each half byte of the character, by position, the entries that share it. See `cell`."""
        if character in self._having:
            return self._having[character]
        code = ord(character)
        if code >> self._bits_per_character or not code:
            return [[0] * self.width]
        found = [self._nibble(shift, code >> shift & 15) for shift in range(0, self._bits_per_character, 4)]
        # There is no end to the other characters that a server may be sent.
        if character.isascii():
            self._having[character] = found
        return found

    def _nibble(self, shift: int, value: int) -> list[int]:
        if (shift, value) not in self._nibbles:
            planes, step = self.planes.characters, self._bits_per_character
            self._nibbles[shift, value] = [
                bits.equal_to(planes[start : start + 4], value, self.everything)
                for start in range(shift, len(planes), step)
            ]
        return self._nibbles[shift, value]

    @cached_property
    def levels(self) -> list[tuple[int, int]]:
        """For each depth from the top: the entries at it, and those deeper."""
        found: list[tuple[int, int]] = []
        deeper = self.everything
        while deeper:
            level = bits.equal_to(self.planes.depth, len(found), deeper)
            deeper ^= level
            found.append((level, deeper))
        return found

    def below(self, folders: int) -> int:
        """Everything under these folders: at each depth, the run of deeper entries that follows one."""
        found = 0
        for level, deeper in self.levels:
            if not folders:
                break
            if here := folders & level:
                found |= bits.flood(here, deeper)
                folders = bits.without(folders ^ here, found)
        return found

    def children(self, folders: int) -> int:
        found = 0
        for (level, deeper), (next_level, _) in zip(self.levels, self.levels[1:], strict=False):
            found |= bits.flood(folders & level, deeper) & next_level
        return found


def cell(having: list[list[int]], position: int, among: int) -> int:
    """Those of `among` that have the character at this position."""
    for nibble in having:
        among &= nibble[position]
    return among


class Part(NamedTuple):
    """A shard, and the entries in it that are offered. Removing a path makes a new `Part` of the same shard."""

    shard: Shard
    live: int

    def paths(self, among: int | None = None) -> Iterator[str]:
        return map(self.shard.path, bits.members(self.live if among is None else self.live & among))


def split(path: str) -> tuple[str, str]:
    cut = path.rfind("/", 0, -1) + 1
    return path[:cut], path[cut:]


def build(offered: Mapping[str, list[str]]) -> Part:
    """From the names to offer in each folder."""
    paths: list[str] = []
    names: list[str] = []
    depths: list[int] = []
    for folder, inside in (*offered.items(), *_missing_ancestors(offered).items()):
        paths += [folder + name for name in inside]
        names += inside
        depths += [folder.count("/")] * len(inside)
    order = sorted(range(len(paths)), key=paths.__getitem__)
    paths = [paths[entry] for entry in order]
    text = "\n".join([*paths, ""]).encode()
    is_ascii = text.isascii()
    names = "\0".join([names[entry] for entry in order]).replace("/", "").split("\0")
    if not is_ascii:
        names = list(map(shape, names))
    width = max(map(len, names))
    grid = "".join([name.ljust(width, "\0") for name in names])
    lengths = [len(path) + 1 for path in paths]
    is_folder = bytes([path[-1] == "/" for path in paths])
    planes = Planes(
        folders=[bits.from_flags(is_folder)],
        depth=bits.from_values([depths[entry] for entry in order]),
        path_length=bits.from_values([length - 1 - slash for length, slash in zip(lengths, is_folder, strict=True)]),
        name_length=bits.from_values(list(map(len, names))),
        word_starts=list(_word_starts(grid.encode("ascii", "replace"), width, len(paths))),
        characters=list(_characters(grid.lower(), width, is_ascii)),
        sounds=list(_sounds(grid, width)) if holds_han(grid) else [],
    )
    byte_lengths = lengths if is_ascii else [len(path.encode()) + 1 for path in paths]
    offsets = array("I", accumulate(byte_lengths, initial=0))
    live = sum(map(len, offered.values()))
    return Part(Shard(text, offsets, planes), bits.from_flags(bytes([entry < live for entry in order])))


def _missing_ancestors(offered: Mapping[str, list[str]]) -> dict[str, list[str]]:
    wanted: dict[str, set[str]] = {}
    for folder in offered:
        while folder:
            folder, name = split(folder)
            is_known = folder in wanted
            wanted.setdefault(folder, set()).add(name)
            if is_known:
                break
    return {folder: list(names.difference(offered.get(folder, ()))) for folder, names in wanted.items()}


def _characters(grid: str, width: int, is_ascii: bool) -> Iterator[int]:
    if is_ascii:
        raw, size, used = grid.encode(), 1, 1
    else:
        # No code point needs the fourth byte.
        raw, size, used = grid.encode("utf-32-le"), 4, 3
    for position in range(width):
        for byte in range(used):
            yield from bits.from_bytes(raw[position * size + byte :: width * size])


def _sounds(grid: str, width: int) -> Iterator[int]:
    size = len(syllables()).bit_length()
    padded = {ord(character): readings(character) + (0,) * MAX_READINGS for character in set(grid)}
    tables = [{code: numbers[reading] for code, numbers in padded.items()} for reading in range(MAX_READINGS)]
    for position in range(width):
        column = grid[position::width]
        if not holds_han(column):
            yield from [0] * (size * MAX_READINGS)
            continue
        for table in tables:
            raw = column.translate(table).encode("utf-16-le")
            yield from bits.from_bytes(raw[::2]) + bits.from_bytes(raw[1::2], size - 8)


def _word_starts(grid: bytes, width: int, size: int) -> Iterator[int]:
    """A word goes on with a small letter after any letter, a capital after a capital, or a digit after a digit."""
    everything = (1 << size) - 1
    was_lower = was_upper = was_digit = 0
    for position in range(width):
        lower, upper, digit = (bits.from_flags(grid[position::width], kind) for kind in (_LOWER, _UPPER, _DIGIT))
        goes_on = (lower & (was_lower | was_upper)) | (upper & was_upper) | (digit & was_digit)
        yield everything ^ goes_on
        was_lower, was_upper, was_digit = lower, upper, digit


class Packer:
    """Sorts paths into shards, so that short names do not pay for long ones, nor ASCII for other scripts."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._waiting: dict[int, dict[str, list[str]]] = defaultdict(dict)
        self._sizes: dict[int, int] = defaultdict(int)

    def add(self, folder: str, names: list[str]) -> None:
        """`folder` is root-relative. It and any name that is a folder end in `/`."""
        least = _CLASS_OF_LENGTH[max(map(len, folder.split("/")))]
        groups: dict[int, list[str]] = defaultdict(list)
        if folder.isascii() and "".join(names).isascii():
            # Most names fit the narrowest shard that their folder does, and need no sorting.
            width = _WIDTHS[least] if least < len(_WIDTHS) else len(_CLASS_OF_LENGTH)
            groups[least] = [name for name in names if len(name) <= width]
            names = [name for name in names if len(name) > width] if len(groups[least]) < len(names) else []
        for name in names:
            kind = max(least, _CLASS_OF_LENGTH[len(name)])
            # Other scripts have the same classes of length, under the negative numbers.
            groups[kind if (folder + name).isascii() else ~kind].append(name)
        for kind, group in groups.items():
            if group:
                self._waiting[kind].setdefault(folder, []).extend(group)
                self._sizes[kind] += len(group)
                if self._sizes[kind] >= SHARD_SIZE:
                    self._flush(kind)

    def finish(self) -> list[Part]:
        for kind in list(self._waiting):
            self._flush(kind)
        return self.parts

    def _flush(self, kind: int) -> None:
        self.parts.append(build(self._waiting.pop(kind)))
        del self._sizes[kind]


def compacted(parts: Sequence[Part]) -> list[Part]:
    parts = [part for part in parts if part.live]
    small = [part for part in parts if part.live.bit_count() < SHARD_SIZE // 8]
    if len(small) <= _MAX_SMALL:
        return parts
    by_folder = defaultdict(list)
    for path in (path for part in small for path in part.paths()):
        folder, name = split(path)
        by_folder[folder].append(name)
    packer = Packer()
    for folder, names in by_folder.items():
        packer.add(folder, names)
    return [part for part in parts if part not in small] + packer.finish()
