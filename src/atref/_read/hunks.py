"""Reads one file's unified diff back into what it says of that file."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_HEADER = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@")


class Row(NamedTuple):
    """`sign` is `+`, `-` or a space. A removed line has the `number` of the line that now follows it."""

    sign: str
    number: int
    text: str


def rows(patch: Sequence[str]) -> Iterator[Row]:
    number = None
    for line in patch:
        if header := _HEADER.match(line):
            # An empty side is numbered by the line before it.
            number = int(header[1]) + (header[2] == "0")
        elif line.startswith("diff --git "):
            number = None
        elif number is not None and line[:1] in ("+", "-", " "):
            yield Row(line[0], number, line[1:])
            number += line[0] != "-"


def new_side(patch: Sequence[str]) -> dict[int, str]:
    return {row.number: row.text for row in rows(patch) if row.sign != "-"}


def undone(patch: Sequence[Row], texts: Sequence[str]) -> list[str] | None:
    """The lines as they were before the change. None unless `texts` are those that it led to."""
    before: list[str] = []
    done = 0
    for sign, number, text in patch:
        if sign != "-" and texts[number - 1 : number] != [text]:
            return None
        before += texts[done : number - 1]
        done = number - (sign == "-")
        if sign != "+":
            before.append(text)
    return [*before, *texts[done:]]
