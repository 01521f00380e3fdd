"""Fits items into the budget, and proves it on the context as rendered, since no tokenizer's counts quite add up."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import NamedTuple

from atref._budget import Claim, Share, allot, upgrade
from atref._render import context
from atref._render.pieces import STUB_CHARS, Piece, Press, digest
from atref._settings.values import Settings
from atref._sources.item import Item
from atref._wording import joined, say

# Notes get room of their own up to this part of the budget. Past it, a count of them does.
_NOTES_PART = 4
_ATTEMPTS_FOR_NOTES = 4


class Fitted(NamedTuple):
    """An item that is missing from `pieces` is counted in its glob's row. `counts` has those rows' totals."""

    pieces: dict[Item, Piece]
    counts: dict[Item, int]
    context: str
    notes_size: int


def fit(items: Sequence[Item], press: Press, settings: Settings, seen: Collection[str]) -> Fitted:
    return _Fitter(items, press, settings, seen).fit()


class _Fitter:
    def __init__(self, items: Sequence[Item], press: Press, settings: Settings, seen: Collection[str]) -> None:
        self._items = items
        self._press = press
        self._limit = settings.budget
        self._auto = settings.mode == "auto"
        self._seen = seen
        full = {item: self._unless_seen(item, press.full(item)) for item in items}
        self._full = {item: piece for item, piece in full.items() if not piece.is_note}
        self._outlines = cache(lambda item: [self._unless_seen(item, piece) for piece in press.outlines(item)])
        self._stub = cache(lambda item: press.cutter(item)(STUB_CHARS))
        self._cut = cache(lambda item, room: press.cut(item, self._stub(item), room))

    def fit(self) -> Fitted:
        some_unread = any(item.kind == "glob" and item.fate == "dropped" and item.count for item in self._items)
        if not some_unread and (fitted := self._first_to_fit(self._renderings(self._full))):
            return fitted
        room = self._limit - self._press.count(context.envelope([""]))
        named = {item: piece for item, piece in self._full.items() if item.tier == "named"}
        dropped = {item: self._shared(item, piece, Share(None, 2)) for item, piece in self._full.items()}
        named_only = self._first_to_fit(self._renderings(dropped | named))
        needed = sum(piece.size for piece in named.values())
        room = max(room, needed) if named_only else room
        reserve = squeeze = 0
        attempts = _ATTEMPTS_FOR_NOTES
        while True:
            options = every_note, counted, bare = self._renderings(self._share(room, reserve))
            wanted = every_note if every_note.notes_size <= self._limit // _NOTES_PART else counted
            if attempts and (excess := self._excess(wanted)) > 0:
                attempts -= 1
                reserve = max(wanted.notes_size, reserve + excess)
            elif fitted := self._first_to_fit(options):
                return fitted
            else:
                squeeze = max(2 * squeeze, self._excess(bare))
                room -= squeeze
                if named_only and room < needed:
                    return named_only

    def _excess(self, fitted: Fitted) -> int:
        return self._press.used(fitted.context, fitted.pieces.values()) - self._limit

    def _first_to_fit(self, options: list[Fitted]) -> Fitted | None:
        return next((option for option in options if self._excess(option) <= 0), None)

    def _share(self, room: int, reserve: int) -> dict[Item, Piece]:
        forms = self._auto_forms(room - reserve) if self._auto else self._full
        claims = [Claim(piece.size, self._floor(item, piece), item.tier == "named") for item, piece in forms.items()]
        shares = allot(claims, room, self._limit // 2, reserve)
        return {
            item: self._shared(item, piece, share) for (item, piece), share in zip(forms.items(), shares, strict=True)
        }

    def _floor(self, item: Item, piece: Piece) -> int:
        can_be_cut = piece.status in ("whole", "cut") and item.body and not self._has_choice(item)
        return min(piece.size, self._stub(item).size) if can_be_cut else piece.size

    def _shared(self, item: Item, piece: Piece, share: Share) -> Piece:
        if share.size is None:
            return self._press.dropped(item, joined([say("dropped"), say(f"rule_{share.rule}")]))
        if share.size >= piece.size:
            return piece
        cut = self._cut(item, share.size)
        return self._unless_seen(item, cut._replace(message=joined([cut.message, say(f"rule_{share.rule}")])))

    def _has_choice(self, item: Item) -> bool:
        """Whether, in `auto`, it gives way to an outline or a marker. A search is cut instead: no agent can redo it."""
        is_search = item.always_cut and item.selector is not None
        return self._auto and item.on_disk and self._full[item].status in ("whole", "cut") and not is_search

    def _auto_forms(self, room: int) -> dict[Item, Piece]:
        """Starts from markers. Named sources get content first, smallest first, then outlines; then derived ones."""
        forms = dict(self._full)
        named = sorted((item for item in forms if item.tier == "named"), key=lambda item: forms[item].size)
        for tier in (named, [item for item in forms if item.tier == "derived"]):
            free = [item for item in tier if self._has_choice(item)]
            room -= sum(min(forms[item].size, self._limit // 2) for item in tier if not self._has_choice(item))
            pieces = [self._press.marker(item) for item in free]
            for step in (self._as_content, self._as_short_outline, self._as_outline):
                better = [partial(step, item, piece) for item, piece in zip(free, pieces, strict=True)]
                pieces = upgrade(pieces, better, lambda piece: piece.size, room)
            forms.update(zip(free, pieces, strict=True))
            room -= sum(piece.size for piece in pieces)
        return forms

    def _as_content(self, item: Item, _: Piece) -> list[Piece]:
        return [self._full[item]]

    def _as_short_outline(self, item: Item, now: Piece) -> list[Piece]:
        return [] if now is self._full[item] else self._outlines(item)[-1:]

    def _as_outline(self, item: Item, now: Piece) -> list[Piece]:
        return [] if now is self._full[item] else self._outlines(item)

    def _unless_seen(self, item: Item, piece: Piece) -> Piece:
        sha256 = digest(piece) if self._seen else None
        return self._press.unchanged(item, sha256) if sha256 and sha256 in self._seen else piece

    def _renderings(self, chosen: dict[Item, Piece]) -> list[Fitted]:
        """The context with every note, with a count in their place, and with neither."""
        pieces, counts = self._with_notes(chosen)
        sent = [piece.text for piece in pieces.values() if not piece.is_note]
        notes = {item: piece.text for item, piece in pieces.items() if piece.is_note and piece.text}
        missing = sum(counts.get(item, 1 if item.loaded else item.count) for item in notes)
        return [
            Fitted(pieces, counts, context.envelope(sent + ending), self._press.count("\n".join(ending)))
            for ending in (list(notes.values()), [context.counted_note(missing)] if notes else [], [])
        ]

    def _with_notes(self, chosen: dict[Item, Piece]) -> tuple[dict[Item, Piece], dict[Item, int]]:
        folded = {item for item, piece in chosen.items() if piece.status == "dropped" and item.group}
        by_glob = Counter(item.group for item in folded)
        pieces, counts = {}, {}
        for item in self._items:
            if item.kind == "glob" and item.fate == "dropped":
                if total := item.count + by_glob[item.key]:
                    counts[item] = total
                    message = joined([say("matches_dropped", count=total), say("rule_2")])
                    pieces[item] = self._press.dropped(item, message, total)
            elif item not in folded and (item in chosen or item not in self._full):
                pieces[item] = chosen.get(item) or self._press.full(item)
        return pieces, counts
