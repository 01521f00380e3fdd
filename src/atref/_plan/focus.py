"""The question of one prompt. Nothing here is worked out until something must give way."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from atref._kinds.kind import Ref
from atref._lazy import cached_property
from atref._limits import Work
from atref._read.document import Document, Text

if TYPE_CHECKING:
    from atref._rank.question import Question


class Focus:
    """`texts` gives the question and then any earlier turns. `attached` has the mentioned attachments' text."""

    def __init__(self, texts: Callable[[], list[str]], attached: Callable[[], Mapping[Ref, str]], work: Work) -> None:
        self._work = work
        self._texts = texts
        self._attached = attached

    @cached_property
    def question(self) -> Question | None:
        return self._parsed(with_attachments=True)

    def passages_of(self, document: Document, ref: Ref) -> Text | None:
        """None if the question matches nothing in it. Raises `Refusal`."""
        # An attachment would match itself everywhere.
        question = self._parsed(with_attachments=False) if ref in self._attachments else self.question
        if question is None:
            return None
        from atref._rank.chosen import focused

        return focused(document, ref.target, question, self._work)

    @cached_property
    def _attachments(self) -> Mapping[Ref, str]:
        return self._attached()

    def _parsed(self, with_attachments: bool) -> Question | None:
        own, *earlier = self._texts()
        background = [*earlier, *(self._attachments.values() if with_attachments else ())]
        if not any(text.strip() for text in (own, *background)):
            return None
        from atref._rank.question import parse

        return parse(own, background)
