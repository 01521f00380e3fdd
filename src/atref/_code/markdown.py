"""The sections of a Markdown text."""

import re
from itertools import pairwise

from atref._code.definition import Definition, sections

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:.*\n)*?---[ \t]*$", re.MULTILINE)
# A link's address, a tag and an explicit anchor are not part of a title as its reader sees it.
_ANCHOR = r"\{ *#([\w-]+) *\}$"
_MARKUP = re.compile(rf"\[([^\[\]]*)\]\([^()]*\)|</?[a-z][^<>]*>|{_ANCHOR}")


def definitions(lines: list[str]) -> list[Definition]:
    from markdown_it import MarkdownIt

    text = "\n".join(lines)
    if matter := _FRONT_MATTER.match(text):
        text = "\n" * matter[0].count("\n") + text[matter.end() :]
    headings = [
        (int(opening.tag[1]), " ".join(_MARKUP.sub(r"\1", inline.content).split()), opening.map[0] + 1)
        for opening, inline in pairwise(MarkdownIt("commonmark").disable("inline").parse(text))
        if opening.type == "heading_open" and opening.map and not opening.level
    ]
    found = sections(headings, len(lines))
    anchors = ((one, re.search(_ANCHOR, lines[one.first - 1].rstrip())) for one in found)
    return found + [one._replace(names=(anchor[1],), minor=True) for one, anchor in anchors if anchor]
