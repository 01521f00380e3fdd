"""Reads a selector that lists several ranges, pages or names, and joins the parts into one document."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from atref._errors import Refusal
from atref._read.document import Document, Unreadable
from atref._read.lines import Lines
from atref._syntax.selectors import PageRange, Selector, Several, Symbol
from atref._wording import model_note, phrase


def with_following_names(symbol: Symbol, read: Callable[[Selector, bool], Document]) -> Document:
    """The name, and the words after it for as long as the file defines them. `read` is told when a miss is likely."""
    last = replace(symbol, following=())
    documents: dict[Selector, Document] = {}
    try:
        documents[last] = read(last, False)
    except Refusal as refusal:
        if refusal.reason != "no_symbol":
            raise
        documents[last] = Unreadable(refusal=refusal)
    remark = ""
    for word, starts_a_clause in symbol.following:
        # Where the file has only the start of a name, the rest is prose, and so is all that follows.
        if _name_in(documents[last], last) != last.name or word in documents:
            break
        try:
            document = read(word, True)
        except Refusal:
            break
        if not isinstance(document, Lines):
            break
        name = _name_in(document, word)
        if name not in (word.name, word.name.rstrip("?!")):
            break
        if starts_a_clause:
            remark = phrase("read_as_a_word", name=name)
            break
        documents[word], last = document, word
    first, *others = documents.values()
    if others:
        return several(Several("", tuple(documents)), documents.__getitem__).remarking(remark)
    if isinstance(first, Unreadable) and first.refusal.reason == "no_symbol":
        raise first.refusal
    return first.remarking(remark)


def _name_in(document: Document, asked: Symbol) -> str:
    return document.selector.name if isinstance(document.selector, Symbol) else asked.likely


def several(selector: Several, read: Callable[[Selector], Document]) -> Document:
    """A part that finds nothing is told of, and costs only itself."""
    if isinstance(selector.parts[0], PageRange) and selector.parts[0].as_images:
        return _images(selector, read)
    found: list[Lines] = []
    missing: list[tuple[Selector, Refusal]] = []
    written = ""
    for part in selector.parts:
        try:
            document = read(part)
        except Refusal as refusal:
            document = Unreadable(refusal=refusal)
        written += (document.selector or part).text
        if isinstance(document, Lines):
            found.append(document)
        elif isinstance(document, Unreadable):
            missing.append((part, document.refusal))
        else:
            missing.append((part, Refusal("unsupported", phrase("only_alone"))))
    if not found:
        raise missing[0][1]
    # With no mention to ask for lines by, each part was converted by itself and is numbered from 1.
    rows = _one_after_another(found) if found[0].mention is None else _merged(found)
    remarks = [remark for lines in found for remark in lines.remarks]
    remarks += [
        model_note("part_not_sent", part=part.text.lstrip(",，、;；和及与行页第 "), cause=why.message)
        for part, why in missing
    ]
    return replace(
        found[0],
        numbers=[number for number, _ in rows],
        texts=[text for _, text in rows],
        total=next((lines.total for lines in found if lines.total), None),
        parse=lambda: sorted(
            {one for lines in found for one in lines.definitions()}, key=lambda one: (one.first, one.depth)
        ),
        selector=replace(selector, text=written),
        remarks=tuple(dict.fromkeys(remarks)),
        page_images=sorted({number: read for lines in found for number, read in lines.page_images}.items()),
    )


def _images(selector: Several, read: Callable[[Selector], Document]) -> Document:
    """The first page brings all the others as its children."""
    first, *others = (part for part in selector.parts if isinstance(part, PageRange))
    document = read(first)
    pages = dict(document.page_images)
    for part in others:
        further = read(part)
        pages |= dict([(part.first, partial(replace, further, page_images=())), *further.page_images])
    pages.pop(first.first, None)
    return replace(document, page_images=list(pages.items()))


def _merged(parts: list[Lines]) -> list[tuple[int, str]]:
    return sorted({row for lines in parts for row in zip(lines.numbers, lines.texts, strict=True)})


def _one_after_another(parts: list[Lines]) -> list[tuple[int, str]]:
    texts = dict.fromkeys("\n".join(lines.texts) for lines in parts)
    return list(enumerate("\n\n".join(texts).split("\n"), 1))
