"""Puts a line of Arabic or Hebrew in reading order, from where its letters stand.

pdfium reverses such letters one by one, which also reverses the two that a ligature stands for, and it leaves the
stretches of a mixed line in the order in which they were drawn.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from atref._convert.pdf.boxes import Row, TextBox, around

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# pdfium spells these out itself, and in the right order, where a font names them by one character.
_SPELLED_OUT = ("لا", "لأ", "لإ", "لآ", "الله")
# As parts of a line's height: the gaps that part two words, and two cells.
_WORD_GAP, _CELL_GAP = 0.15, 0.9
# Over the classes of a line's letters: a stretch that reads from left to right, and one that reads the other way.
_FORWARDS = re.compile(r"L(?:[LDS% N]*[LD])?%?|%?D(?:S?D)*%?")
_BACKWARDS = re.compile(r"R(?:[^L]*R)?")
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "%", "WS": " "}
_BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\w)[(\[](?![^\s.,،؛:])")


class Glyph(NamedTuple):
    """`box` has its letters, and `written` has them with any marks of ours."""

    box: TextBox
    written: str


def lines(letters: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    """pdfium starts a new line at a vowel sign, which stands above or below its letter."""
    line: list[Glyph] = []
    level: TextBox | None = None
    for letter in letters:
        is_off = level is not None and abs(level.middle - letter.box.middle) > level.height / 2
        if letter.box.text.isspace():
            if is_off:
                continue
        elif not unicodedata.combining(letter.box.text):
            if is_off:
                yield line
                line = []
            level = letter.box
        line.append(letter)
    yield line


def cells(letters: Sequence[Glyph], is_backwards: bool) -> Row:
    """`is_backwards` says that the page as a whole reads from the right."""
    glyphs = _with_vowels_on_their_letters(list(_with_ligatures_whole(letters)))
    parts: list[list[Glyph]] = []
    is_spaced = False
    for glyph in sorted(glyphs, key=lambda one: one.box.centre):
        box = glyph.box
        if box.text.isspace():
            is_spaced = True
            continue
        gap = box.left - parts[-1][-1].box.right if parts else 0
        if not parts or gap > _CELL_GAP * box.height:
            parts.append([])
        elif gap > _WORD_GAP * box.height or (is_spaced and gap > 0):
            parts[-1].append(Glyph(box._replace(text=" "), " "))
        parts[-1].append(glyph)
        is_spaced = False
    return [around((glyph.box for glyph in part), _in_reading_order(part, is_backwards)) for part in parts]


def _with_ligatures_whole(letters: Sequence[Glyph]) -> Iterator[Glyph]:
    """The letters of one glyph all have its place."""
    for _, group in groupby(letters, lambda one: one.box[1:]):
        same = list(group)
        text = "".join(one.box.text for one in same)
        if RIGHT_TO_LEFT.search(text) and text not in _SPELLED_OUT:
            same, text = same[::-1], text[::-1]
        yield Glyph(same[0].box._replace(text=text), "".join(one.written for one in same))


def _with_vowels_on_their_letters(glyphs: list[Glyph]) -> list[Glyph]:
    is_vowel = [all(unicodedata.combining(letter) for letter in glyph.box.text) for glyph in glyphs]
    letters = [glyph for glyph, vowel in zip(glyphs, is_vowel, strict=True) if not vowel]
    bases = sorted(
        (at for at, one in enumerate(letters) if not one.box.text.isspace()), key=lambda at: letters[at].box.left
    )
    if not bases:
        return glyphs
    borders = [(letters[one].box.right + letters[other].box.left) / 2 for one, other in pairwise(bases)]
    for vowel in (glyph for glyph, vowel in zip(glyphs, is_vowel, strict=True) if vowel):
        at = bases[bisect_left(borders, vowel.box.centre)]
        letters[at] = letters[at]._replace(written=letters[at].written + vowel.written)
    return letters


def _in_reading_order(glyphs: list[Glyph], is_backwards: bool) -> str:
    """The glyphs come from left to right."""
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(glyph.box.text[0]), "N") for glyph in glyphs)
    texts = [glyph.written for glyph in glyphs]
    is_backwards = "R" in classes and (is_backwards or classes.count("R") > classes.count("L"))
    for start, stop in [(0, len(texts))] if is_backwards else [run.span() for run in _BACKWARDS.finditer(classes)]:
        for run in _FORWARDS.finditer(classes, start, stop):
            texts[run.start() : run.end()] = texts[run.start() : run.end()][::-1]
        texts[start:stop] = texts[start:stop][::-1]
    # Fonts differ in whether a bracket is named by its shape or by its use, and the spaces around it tell the use.
    return _BRACKET.sub(lambda bracket: "()[]"[")(][".index(bracket[0])], "".join(texts))
