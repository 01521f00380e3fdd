"""The lines of each file that a prompt already sends, so that no other mention sends them again."""

from collections import defaultdict
from dataclasses import replace

from atref._errors import Refusal
from atref._kinds.kind import Ref
from atref._plan.rendering import Outcome
from atref._read.document import Document, unreadable_for
from atref._read.lines import Lines, Oversized, runs
from atref._wording import model_note, phrase


class SentLines:
    def __init__(self) -> None:
        self._numbers: dict[str, set[int]] = defaultdict(set)
        # A patch may be of another version, so its lines count only where the file still has them.
        self._in_patches: dict[str, dict[int, str]] = defaultdict(dict)

    def add(self, ref: Ref, document: Document | None, outcome: Outcome) -> None:
        is_had = outcome.reason == "unchanged"
        if ref.entry is None or not isinstance(document, Lines) or not (is_had or outcome.status in ("whole", "cut")):
            return
        if ref.kind.name != "git":
            ranges = runs(document.numbers) if is_had else outcome.ranges
            self._numbers[ref.entry.path].update(n for first, last in ranges for n in range(first, last + 1))
        elif document.shape == "patch":
            from atref._kinds.git.hunks import FilePatch

            patch = FilePatch.parsed(document.texts if is_had else outcome.text.split("\n"))
            self._in_patches[ref.entry.path] |= {row.number: row.text for row in patch.rows() if row.sign != "-"}

    def of(self, ref: Ref, lines: Lines) -> set[int]:
        """`lines` is all of the file."""
        if ref.entry is None:
            return set()
        patched = self._in_patches.get(ref.entry.path, {}).items()
        in_patches = {number for number, text in patched if list(lines.texts[number - 1 : number]) == [text]}
        return self._numbers.get(ref.entry.path, set()) | in_patches

    def rest_of(self, ref: Ref, document: Document) -> Document:
        """A whole file of text without them. A table keeps its rows, or its totals would be wrong."""
        is_a_file = ref.kind.name == "file" and ref.selector is None
        if not (is_a_file and ref.entry and (ref.entry.path in self._numbers or ref.entry.path in self._in_patches)):
            return document
        if isinstance(document, Oversized) and document.can_be_held:
            read = document.read
            return replace(document, read=lambda: self._without(ref, read()) or read())
        if isinstance(document, Lines):
            return self._without(ref, document) or unreadable_for(Refusal("unchanged", phrase("unchanged")))
        return document

    def _without(self, ref: Ref, lines: Lines) -> Lines | None:
        """None if only blank lines are left."""
        sent = self.of(ref, lines)
        if not sent or lines.shape != "text" or lines.kind:
            return lines
        kept = [(number, text) for number, text in zip(lines.numbers, lines.texts, strict=True) if number not in sent]
        if not any(text.strip() for _, text in kept):
            return None
        rest = replace(lines, numbers=[number for number, _ in kept], texts=[text for _, text in kept])
        return rest.remarking(model_note("sent_elsewhere"))
