"""An expansion as the browser may see it. In `reference` mode that is never a file's content, a diff's included."""

import re
from base64 import b64encode

from atref import Completion, Expansion, Source, UsageError
from atref._chat.turn import Turn
from atref.web import _contract as wire


def preview(result: Expansion, enabled: bool) -> wire.Preview:
    fields = {name: getattr(result, name) for name in ("mode", "tokens", "budget", "mentions", "sources", "warnings")}
    shown = wire.Preview(enabled=enabled, search_note=result.search_note, **fields)
    for source in shown.sources:
        if source.tier == "derived":
            source.exclusion = _exclusion(source.target)
    return shown


def expansion(result: Expansion, enabled: bool) -> wire.Expansion:
    context = result.context
    for source in result.sources:
        if _is_withheld(source, result):
            context = context.replace(source.content, source.marker, 1)
    return wire.Expansion(
        **vars(preview(result, enabled)), prompt=result.prompt, context=context, receipt=result.receipt()
    )


def content(result: Expansion, pointer: wire.Pointer) -> wire.Content:
    indexes = result.mentions[pointer.mention].sources if pointer.mention < len(result.mentions) else ()
    if not indexes:
        raise UsageError(f"the text has no mention {pointer.mention} with a source")
    sources = [result.sources[index] for index in indexes]
    # Fetching a URL can move its end, and so change its target.
    source = max(sources, key=lambda one: (one.target == pointer.target, one.selector == pointer.selector))
    return _content(source, _is_withheld(source, result))


def sent(result: Expansion, index: int, mode_now: str) -> wire.Content:
    source = result.sources[index]
    is_a_file = source.kind in ("file", "image", "document", "git")
    return _content(source, _is_withheld(source, result) or (mode_now == "reference" and is_a_file))


def turn(held: Turn) -> wire.Turn:
    result = held.expansion
    fields = {name: getattr(held, name) for name in ("number", "state", "pasted", "lines")}
    return wire.Turn(**fields, prompt=result.prompt, receipt=preview(result, enabled=True))


def _content(source: Source, is_withheld: bool) -> wire.Content:
    if is_withheld:
        return wire.Content(source=wire.Source.model_validate(source), content=source.marker, image=None)
    image = f"data:{source.image.media_type};base64,{b64encode(source.image.data).decode()}" if source.image else None
    return wire.Content(source=wire.Source.model_validate(source), content=source.content, image=image)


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


def _exclusion(path: str) -> str:
    # A pattern has no way to write a brace or a backslash, so any character stands in for those.
    pattern = re.sub(r"[{\\]", "?", re.sub(r"[*?[]", r"[\g<0>]", path))
    pattern = pattern if re.match("/|[A-Za-z]:/", path) else f"./{pattern}"
    is_plain = re.fullmatch(r"[\w./-]*\w", pattern, re.ASCII)
    return f"@!{pattern}" if is_plain else '@!"' + pattern.replace('"', '""') + '"'


def _is_withheld(source: Source, result: Expansion) -> bool:
    """A patch is derived. A file at a commit has a path after its revision, and may have turned out to be an image."""
    is_patch = source.kind == "git" and source.tier == "derived"
    has_a_path = source.target.startswith("git:") and ":" in source.target.removeprefix("git:")
    return result.mode == "reference" and bool(source.content) and (is_patch or has_a_path)
