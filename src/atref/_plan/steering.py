"""How a named definition, a diff or a trace steers what a glob in the same prompt sends."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from atref._errors import Refusal
from atref._kinds.load import Loaded
from atref._plan.candidate import PlanState
from atref._rank.question import Question
from atref._read.lines import Lines
from atref._read.marked import Marked
from atref._read.selection import OUTLINE
from atref._syntax.selectors import Several, Symbol

# A file's path, and the first line of a passage in it.
FileLine = tuple[str, int]


def steering(state: PlanState, follows: bool) -> tuple[Question | None, Sequence[FileLine]]:
    """The question, and if it `follows` references, the places that they lead to, the best first."""
    assert state.focus
    names = {source.ref: list(_names(source)) for source in state.steering}
    texts = {source.ref: _pointed_at(source) for source in state.steering}
    sources = [source for source in state.steering if names[source.ref] or texts[source.ref]]
    question = state.focus.steered([name for some in names.values() for name in some], [*filter(None, texts.values())])
    # `@related` and a failing test have followed them already.
    if sources and follows and not any(state.extras.values()):
        from atref._follow.related import best_places

        with suppress(Refusal):
            return question, best_places(state.call, sources, state.focus.question)
    return question, ()


def _names(source: Loaded) -> Iterator[str]:
    selector = source.ref.selector
    for part in selector.parts if isinstance(selector, Several) else [selector]:
        if isinstance(part, Symbol) and part.likely != OUTLINE:
            yield part.likely


def _pointed_at(source: Loaded) -> str:
    """The lines that a patch changes, or that a trace's frames are at."""
    lines, selector = source.document, source.ref.selector
    if not isinstance(lines, Lines):
        return ""
    if isinstance(selector, Marked):
        return "\n".join(text for n, text in zip(lines.numbers, lines.texts, strict=True) if n in selector.marks)
    if lines.shape != "patch":
        return ""
    return "\n".join(text[1:] for text in lines.texts if text[:1] in ("+", "-") and text[:3] not in ("+++", "---"))
