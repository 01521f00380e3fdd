"""The passages that the question chose from one text, written out with an account of the choice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from atref._limits import Steps, Work
from atref._rank.passages import Scored, Subject, rank
from atref._rank.question import Question
from atref._rank.selection import Room, matched_words, select
from atref._rank.texts import Divided, divided, has_a_match, worth_sending
from atref._read.digest import row
from atref._read.document import Document, Excerpt, Text
from atref._read.lines import GAP
from atref._read.passages import ROW_CHARS, excerpt
from atref._wording import joined, phrase

# The share of the room that tells what else the text has. In a log that is its errors, which matter more.
_OUTLINE_SHARE, _ERRORS_SHARE = 0.06, 0.35
# More than a passage's headers and its gap take.
_OVERHEAD_CHARS = 300
_OUTLINE_HEADING = "[also in it, by line:]"


def written(question: Question, text: Divided, chosen: Sequence[Scored], ranked: Iterable[Scored]) -> Excerpt:
    """`ranked` are all that it was chosen from."""
    passages = [scored.passage for scored in chosen]
    found = excerpt(text.lines, passages, text.is_all)
    if not found.partial:
        return found
    percent = 100 * sum(len(passage.text) + 1 for passage in passages) / text.chars
    share = phrase("share", percent=min(99, round(percent))) if percent >= 1 else phrase("tiny_share")
    count = phrase("one_passage") if len(passages) == 1 else phrase("passages", count=len(passages))
    words = matched_words(question, chosen)
    if not words:
        return found._replace(message=phrase("unfocused", passages=count, share=share))
    message = phrase("focused", passages=count, words=words, share=share)
    # Or a list of rows would pass for complete.
    if text.lines.shape in ("table", "log"):
        as_good = sum(scored.terms >= chosen[0].terms for scored in ranked)
        more = as_good - sum(scored.terms >= chosen[0].terms for scored in chosen)
        if note := _on_other_matches(more, text.is_all):
            found = found._replace(text=f"{found.text}\n[{GAP} {note}]")
        if more:
            message = joined([message, phrase("more_match" if text.is_all else "more_may_match", count=more)])
    return found._replace(attributes=(*found.attributes, ("chosen", "by the question")), message=message)


def _on_other_matches(count: int, is_exact: bool) -> str:
    if not count:
        return "" if is_exact else "others may match too"
    note = f"{count:,} more match as well as the best"
    return note if is_exact else f"at least {note}"


@dataclass(frozen=True)
class Focused(Text):
    """A named source as its best passages. `errors` is the digest of a log."""

    question: Question
    text: Divided
    ranked: list[Scored]
    errors: Text | None

    @property
    def size(self) -> int:
        """Past this many characters, there is nothing more to give."""
        passages = (one.passage for one in self.ranked)
        rows = sum(len(one.text) + _OVERHEAD_CHARS + ROW_CHARS * (one.stop - one.start) for one in passages)
        return 2 * (rows + (self.errors.size if self.errors else 0))

    def cut(self, keep: int) -> Excerpt:
        aside = int(keep * (_ERRORS_SHARE if self.errors else _OUTLINE_SHARE))
        room = Room(self.text.lines, 0, self.text.most)
        (chosen,) = select(self.question, self.ranked, [room], keep - aside).values()
        found = written(self.question, self.text, chosen, self.ranked)
        if self.errors:
            rest = self.errors.cut(max(aside, keep - len(found.text)))
            lines = [f"[{rest.attributes[0][1]}:]", rest.text] if rest.ranges else []
        else:
            lines = self._outline(chosen, aside)
        return found._replace(text="\n".join([found.text, *lines]))

    def _outline(self, chosen: list[Scored], chars: int) -> list[str]:
        """The definitions that came next, as many as fit."""
        sent = {scored.passage.definition for scored in chosen}
        listed = []
        chars -= len(_OUTLINE_HEADING)
        for definition in dict.fromkeys(scored.passage.definition for scored in self.ranked):
            if definition and definition not in sent:
                chars -= len(row(definition)) + ROW_CHARS // 2
                if chars < 0:
                    break
                listed.append(definition)
        return [_OUTLINE_HEADING, *map(row, sorted(listed, key=lambda one: one.first))] if listed else []


def focused(document: Document, name: str, question: Question, work: Work) -> Focused | None:
    """None if the question matches nothing in it. Raises `Refusal`."""
    text = divided(document, question)
    if text is None:
        return None
    lines = text.lines
    work.spend(Steps.RANKED_BYTE * lines.size + Steps.RANKED_PASSAGE * len(text.passages))
    # Of records that are otherwise equal, the newest is the one to see.
    passages = text.passages[::-1] if lines.shape == "log" else text.passages
    ranked = worth_sending(question, rank(question, [Subject(name, passages)]), [text])
    if not has_a_match(question, ranked):
        return None
    errors = document.digest() if lines.shape == "log" else None
    return Focused(question, text, ranked, errors, encoding=lines.encoding, remarks=lines.remarks)
