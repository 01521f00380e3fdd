"""What following starts from: the lines that a definition, a range, a file, a patch or a trace's frame stands for."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from atref._code.definition import Definition
from atref._code.languages import definitions, language_of
from atref._errors import Refusal
from atref._files.roles import is_generated, is_test_code
from atref._follow.codebase import Codebase, shown
from atref._kinds.git.hunks import FilePatch, Row
from atref._kinds.kind import ReadSource
from atref._read.document import Text
from atref._read.lines import Lines, Oversized, runs
from atref._read.marked import Marked
from atref._types import Ranges

# Around a changed line that is in no definition, or in a longer one than this, so many lines count with it.
_LONGEST_DEFINITION, _AROUND = 200, 10
# An assertion is about the few lines before it, where the call that it checks is made.
_BEFORE_AN_ASSERTION = 4
# A shorter line, such as a closing bracket, does not tell where a change has moved to.
_TELLING_LINE = 12


class Removed(NamedTuple):
    """A definition that a change takes out of a file."""

    file: str
    names: tuple[str, ...]


class Seed(NamedTuple):
    """`focus` are the lines that changed or failed, if some did, and `gone` is the text that a change removed."""

    file: str
    ranges: Ranges
    definitions: Sequence[Definition]
    focus: Sequence[int] = ()
    gone: str = ""
    removed: Sequence[Removed] = ()
    is_failing_test: bool = False


def seeds_of(sources: Iterable[ReadSource], code: Codebase) -> list[Seed]:
    found = []
    for source in sources:
        entry, document = source.ref.entry, source.document
        if entry and isinstance(document, Text | Oversized) and not is_generated(entry.target):
            file = code.name_of(entry)
            if isinstance(document, Lines) and document.shape == "patch" and source.ref.kind.name == "git":
                found.append(_of_a_patch(file, entry.path, FilePatch.parsed(document.texts), code))
            elif lines := code.lines(file):
                numbers = lines.numbers
                # A file at an old commit has other lines than it has today.
                if isinstance(document, Lines) and source.ref.kind is code.call.paths:
                    numbers = [number for number in document.numbers if number <= len(lines.texts)]
                marks = source.ref.selector.marks if isinstance(source.ref.selector, Marked) else ()
                found.append(_of_lines(file, numbers, sorted(marks), code))
    return [seed for seed in found if seed.ranges or seed.removed]


def _of_lines(file: str, numbers: Sequence[int], marks: Sequence[int], code: Codebase) -> Seed:
    inside, defined = set(numbers), code.definitions(file)
    within = [one for one in defined if not one.minor and (one.header or one.first) in inside]
    around = _around(marks, defined) if marks else within or _around(numbers, defined)
    is_test = bool(marks) and is_test_code(shown(file), around[0].names if around else ())
    before = _BEFORE_AN_ASSERTION if is_test else 0
    focus = [number for mark in marks for number in range(mark - before, mark + 1) if number in inside]
    return Seed(file, runs(numbers), around, sorted(set(focus)), is_failing_test=is_test)


def _of_a_patch(file: str, path: str, patch: FilePatch, code: Codebase) -> Seed:
    rows, lines = patch.rows(), code.lines(file)
    texts, defined = lines.texts if lines else [], code.definitions(file)
    before = patch.undone(texts)
    if before is None:
        changed = sorted(set(_moved(rows, texts)))
    else:
        changed = sorted({min(row.number, len(texts)) for row in rows if row.sign != " "} - {0})
    around = _around(changed, defined)
    numbers = set(changed)
    for number in changed:
        own = next((one for one in around if one.first <= number <= one.last), None)
        if own and own.role != "class" and own.last - own.first < _LONGEST_DEFINITION:
            numbers.update(range(own.first, own.last + 1))
        elif own and own.role == "function":
            numbers.update(range(max(own.first, number - _AROUND), min(own.last, number + _AROUND) + 1))
    gone = "\n".join(row.text for row in rows if row.sign == "-")
    old_file = _renamed_from(path, patch, code)
    removed = _removed(old_file or file, before, () if old_file else defined) if before and (gone or old_file) else []
    return Seed(file, runs(sorted(numbers)), around, changed, gone, removed)


def _moved(rows: Sequence[Row], texts: Sequence[str]) -> Iterator[int]:
    """Where the changed lines of an older commit stand today, as far as they still do."""
    numbers: dict[str, list[int]] = {}
    for number, text in enumerate(texts, 1):
        numbers.setdefault(text, []).append(number)
    for previous, row in zip([None, *rows], rows, strict=False):
        is_changed = row.sign == "+" or (row.sign == " " and previous and previous.sign == "-")
        if is_changed and len(row.text.strip()) >= _TELLING_LINE and row.text in numbers:
            yield min((abs(number - row.number), number) for number in numbers[row.text])[1]


def _around(numbers: Iterable[int], defined: Sequence[Definition]) -> list[Definition]:
    """The innermost definition around each line, each once."""
    by_line: dict[int, Definition] = {}
    for one in sorted((one for one in defined if not one.minor), key=lambda one: one.first - one.last):
        by_line |= dict.fromkeys(range(one.first, one.last + 1), one)
    return list(dict.fromkeys(by_line[number] for number in numbers if number in by_line))


def _renamed_from(path: str, patch: FilePatch, code: Codebase) -> str | None:
    names = dict(line.split(" ", 2)[1:] for line in patch.head if line.startswith(("rename from ", "rename to ")))
    new = names.get("to", "").replace("/", os.sep)
    return code.name_at(path.removesuffix(new) + names["from"]) if new and path.endswith(new) else None


def _removed(file: str, before: list[str], now: Sequence[Definition]) -> list[Removed]:
    """Of a class that goes, only the class."""
    text = "\n".join(before)
    language = language_of(file, text)
    try:
        were = definitions(language, text, len(before)) if language and language != "json" else ()
    except Refusal:
        return []
    names = {one.names for one in were if not one.minor and one.role in ("function", "class", "value")}
    names -= {one.names for one in now}
    return [Removed(file, one) for one in sorted(names) if one[:-1] not in names]
