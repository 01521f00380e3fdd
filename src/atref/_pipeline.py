"""Text → mentions → sources → fitted sources → the result."""

from collections.abc import Collection, Sequence

from atref._errors import UsageError
from atref._expansion import Budget, Expansion
from atref._render.fitting import Fitted, fit
from atref._render.pieces import Press, digest
from atref._sources.gather import Link, gather
from atref._sources.item import Item
from atref._sources.job import Job
from atref._sources.resolve import resolve
from atref._text import byte_size, decode
from atref._types import Mention, Source
from atref._wording import joined, localise, say

MAX_PROMPT_BYTES = 5 << 20


def expand(text: str | bytes, pasted: Sequence[tuple[int, int]], seen: Collection[str], job: Job) -> Expansion:
    settings = job.settings
    prompt = _checked(text, pasted, job)
    press = Press(settings, job.gate.roots[0])
    links = gather(
        resolve(prompt, () if settings.pasted_mentions else pasted, job) if settings.enabled else (), job, press.size
    )
    items = list(dict.fromkeys(item for link in links for item in link.items))
    fitted = fit(items, press, settings, seen)
    indexes = {item: index for index, item in enumerate(fitted.pieces)}
    sources = tuple(_source(item, fitted, press, settings.lang) for item in fitted.pieces)
    used = press.used(fitted.context, fitted.pieces.values())
    return Expansion(
        prompt=prompt,
        context=fitted.context,
        mode=settings.mode,
        tokens=press.tokens(used, fitted.context, *(source.image for source in sources if source.image)),
        budget=Budget(settings.budget, used, "custom" if callable(settings.counter) else settings.counter),
        mentions=tuple(_mention(link, prompt, indexes) for link in links),
        sources=sources,
        _prose=tuple(prompt[link.start : link.end] for link in links if link.prose),
        _lang=settings.lang,
    )


def _checked(text: str | bytes, pasted: Sequence[tuple[int, int]], job: Job) -> str:
    if not isinstance(text, str | bytes):
        raise UsageError(f"the prompt must be str or bytes, not {type(text).__name__}")
    if (
        len(text if isinstance(text, bytes) else text[: MAX_PROMPT_BYTES + 1].encode(errors="replace"))
        > MAX_PROMPT_BYTES
    ):
        raise UsageError(localise(say("prompt_too_large", limit=byte_size(MAX_PROMPT_BYTES)), job.settings.lang))
    prompt = decode(text).text if isinstance(text, bytes) else text
    for span in pasted:
        if not (len(span) == 2 and 0 <= span[0] <= span[1] <= len(prompt)):
            raise UsageError(f"pasted span {span!r} is not (start, end) within the prompt's {len(prompt)} code points")
    for name, given in job.attachments.items():
        if not isinstance(given, str | bytes):
            raise UsageError(f"attachment {name!r} must be str or bytes, not {type(given).__name__}")
    return prompt


def _mention(link: Link, prompt: str, indexes: dict[Item, int]) -> Mention:
    sources = tuple(indexes[item] for item in link.items if item in indexes)
    return Mention(prompt[link.start : link.end], (link.start, link.end), sources)


def _source(item: Item, fitted: Fitted, press: Press, lang: str) -> Source:
    piece = fitted.pieces[item]
    content = "" if piece.is_note else piece.text
    return Source(
        target=item.target,
        selector=item.selector_text,
        root=item.root,
        kind=item.kind,
        tier=item.tier,
        status=piece.status,
        reason=piece.reason,
        message=localise(joined([piece.message, *item.remarks]), lang),
        ranges=piece.ranges,
        count=fitted.counts.get(item, item.count),
        encoding=item.encoding,
        chars=len(content),
        tokens=press.tokens(piece.size, content, *filter(None, [piece.image])) if content else 0,
        sha256=digest(piece),
        content=content,
        marker=press.stand_in(item) if content else "",
        image=piece.image,
    )
