"""An expansion as the browser may see it. In `reference` mode that is never a file's content, a diff's included."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import TypeVar

from pydantic import BaseModel

from atref import Completion, Expansion, Source, UsageError
from atref._chat.turn import Turn
from atref._wording.reading import phrases_in, reworded
from atref.web import _contract as wire
from atref.web import _listing, _offers

Shown = TypeVar("Shown", bound=BaseModel)

_CHOSEN = {"focused", "rows_chosen", "files_not_chosen"}
_MESSAGES = ("message", "search_note", "warnings", "detail")


def preview(result: Expansion, enabled: bool) -> wire.Preview:
    fields = {name: getattr(result, name) for name in ("mode", "tokens", "budget", "mentions", "warnings")}
    sources = [_source(source) for source in result.sources]
    shown = wire.Preview(enabled=enabled, search_note=result.search_note, sources=sources, **fields)
    for index, source in enumerate(shown.sources):
        if source.tier == "derived":
            source.exclusion = _offers.exclusion(index, result)
    for mention, own in zip(shown.mentions, result.mentions, strict=True):
        mention.offers = list(_offers.offers(own, result))
    return shown


def in_language(shown: Shown, lang: str) -> Shown:
    """Rewords its messages in place. A reply and a tool's call stay as the model wrote them."""
    is_ours = isinstance(shown, wire.Line) and shown.kind in ("notice", "done", "error")
    for name, value in shown:
        values = value if isinstance(value, list) else [value]
        if name in _MESSAGES or (is_ours and name == "text"):
            worded = [reworded(text, lang) for text in values]
            setattr(shown, name, worded if isinstance(value, list) else worded[0])
        elif name != "rows":
            for inner in values:
                if isinstance(inner, BaseModel):
                    in_language(inner, lang)
    return shown


def expansion(result: Expansion, enabled: bool) -> wire.Expansion:
    context = result.context
    for source in result.sources:
        if _is_withheld(source, result):
            context = context.replace(source.content, source.marker, 1)
    return wire.Expansion(
        **vars(preview(result, enabled)), prompt=result.prompt, context=context, receipt=result.receipt()
    )


def content(result: Expansion, pointer: wire.Pointer, turns: Sequence[Turn]) -> wire.Content:
    indexes = result.mentions[pointer.mention].sources if pointer.mention < len(result.mentions) else ()
    if not indexes:
        raise UsageError(f"the text has no mention {pointer.mention} with a source")
    sources = [result.sources[index] for index in indexes]
    # Fetching a URL can move its end, and so change its target.
    source = max(sources, key=lambda one: (one.target == pointer.target, one.selector == pointer.selector))
    return _content(source, result, _is_withheld(source, result), () if result.mode == "reference" else turns)


def sent(turns: Sequence[Turn], index: int, mode_now: str) -> wire.Content:
    """A source of the last of these turns."""
    result = turns[-1].expansion
    source = result.sources[index]
    is_a_file = source.kind in ("file", "image", "document", "git")
    is_withheld = _is_withheld(source, result) or (mode_now == "reference" and is_a_file)
    return _content(source, result, is_withheld, turns[:-1])


def sent_line(turns: Sequence[Turn], path: str, line: int, mode_now: str) -> wire.Content | None:
    """The latest snapshot that has this line. A reply often gives only the end of a path."""
    found = [
        (source.target == path, count, index)
        for count, index, source in _snapshots(turns)
        if source.kind == "file" and _has_line(source, line) and f"/{source.target}".endswith(f"/{path}")
    ]
    if not found:
        return None
    _, count, index = max(found)
    return sent(turns[:count], index, mode_now)


def unsent(result: Expansion) -> wire.Content:
    source = result.sources[0]
    return _content(source, result, _is_withheld(source, result), ()).model_copy(update={"is_unsent": True})


def turn(held: Turn) -> wire.Turn:
    result = held.expansion
    fields = {name: getattr(held, name) for name in ("number", "state", "pasted", "lines")}
    return wire.Turn(**fields, prompt=result.prompt, receipt=preview(result, enabled=True))


def _source(source: Source) -> wire.Source:
    shown = wire.Source.model_validate(source)
    shown.definitions = _listing.matching_first(source)
    if source.status in ("cut", "dropped"):
        keys = {part.key for part in phrases_in(source.message)}
        shown.is_chosen = (source.reason == "low_match" or bool(keys & _CHOSEN)) and "weak_match" not in keys
    return shown


def _content(source: Source, result: Expansion, is_withheld: bool, earlier: Sequence[Turn]) -> wire.Content:
    if is_withheld:
        return wire.Content(source=_source(source), content=source.marker, image=None, rows=[])
    count, seen = _snapshot_for(source, earlier) if source.reason == "unchanged" else (None, source)
    image = f"data:{seen.image.media_type};base64,{b64encode(seen.image.data).decode()}" if seen.image else None
    rows = _listing.rows(seen, _listing.matched_words([source]) or _listing.matched_words(_beside(source, result)))
    return wire.Content(source=_source(source), content=source.content, image=image, rows=rows, snapshot_turn=count)


def _beside(source: Source, result: Expansion) -> list[Source]:
    """The others that its mention brought. A file that went whole does not say which words it has."""
    groups = ([result.sources[index] for index in mention.sources] for mention in result.mentions)
    return next((group for group in groups if source in group), [])


def _snapshot_for(unchanged: Source, turns: Sequence[Turn]) -> tuple[int | None, Source]:
    """The one with its hash, or else the latest of the same file."""
    same = [(count, source) for count, _, source in _snapshots(turns) if source.target == unchanged.target]
    return max(same, key=lambda one: (one[1].sha256 == unchanged.sha256, one[0])) if same else (None, unchanged)


def _snapshots(turns: Sequence[Turn]) -> Iterator[tuple[int, int, Source]]:
    """Each with its turn, counted from 1, and its index there."""
    for count, held in enumerate(turns, 1):
        for index, source in enumerate(held.expansion.sources):
            if source.status in ("whole", "cut", "outline"):
                yield count, index, source


def _has_line(source: Source, line: int) -> bool:
    return any(first <= line <= last for first, last in source.ranges)


def completion(found: Completion | None, caret: wire.Caret, mode: str) -> wire.Completion | None:
    if found is None:
        return None
    shown = wire.Completion.model_validate(found)
    if mode == "reference":
        shown.choices = [one for one in shown.choices if one.match.kind != "symbol" and one.match.path != "#"]
        if found.choices and not shown.choices:
            return None
    shown.at_end = caret.text[caret.cursor : found.span[1]] in ("", '"')
    return shown


def _is_withheld(source: Source, result: Expansion) -> bool:
    """A patch is derived. A file at a commit has a path after its revision, and may have turned out to be an image."""
    is_patch = source.kind == "git" and source.tier == "derived"
    has_a_path = source.target.startswith("git:") and ":" in source.target.removeprefix("git:")
    return result.mode == "reference" and bool(source.content) and (is_patch or has_a_path)
