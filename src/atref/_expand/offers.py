"""What the menu offers besides paths. It reads as a mention does, through the same gate, policy and load."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from atref._errors import Refusal
from atref._files.gate import Entry
from atref._kinds import kind
from atref._kinds.call import Call
from atref._kinds.registry import custom_kinds
from atref._lazy import cached_property
from atref._picker.forms import Branches, form_rows
from atref._picker.index import identity
from atref._picker.results import Found, Match, Menu, Row
from atref._picker.symbols import MentionedFile, query_for, rows, rows_in_file
from atref._syntax.characters import has_extension
from atref._syntax.scan import spell
from atref._text import fold
from atref._wording import phrase

if TYPE_CHECKING:
    from atref._picker.symbol_index import SymbolIndex
    from atref._picker.symbol_table import Defined

# Starts a call, whose work stops when the event is set.
CallMaker = Callable[[threading.Event | None], Call]


class MenuState:
    """What a workspace keeps from one keystroke to the next."""

    def __init__(self) -> None:
        self.branches = Branches()
        self.symbols: SymbolIndex | None = None
        self._identity = ""
        self._lock = threading.Lock()

    def symbols_for(self, call: Call, make_call: CallMaker) -> SymbolIndex:
        from atref._kinds.symbol.catalog import Catalog
        from atref._picker.symbol_index import SymbolIndex

        wanted = identity(call.gate, call.settings) + repr(call.settings.encoding)
        with self._lock:
            if self.symbols is None or wanted != self._identity:
                self.close()
                self.symbols = SymbolIndex(lambda closed: Catalog(make_call(closed)), call.limits)
                self._identity = wanted
            return self.symbols

    def close(self) -> None:
        if self.symbols:
            self.symbols.close()
        self.symbols = None


class Offers:
    """For one keystroke."""

    def __init__(
        self,
        find: Callable[[str], Found],
        make_call: CallMaker,
        state: MenuState,
        limit: int,
        attachments: Collection[str],
    ) -> None:
        self._attachments = attachments
        self._find = find
        self._make_call = make_call
        self._state = state
        self._limit = limit
        self._found: dict[str, Found] = {}

    def note_typing(self, query: str) -> None:
        if symbols := self._state.symbols:
            symbols.note_typing(query)

    def paths(self, query: str) -> Found:
        if query not in self._found:
            self._found[query] = self._find(query)
        return self._found[query]

    def exists(self, path: str) -> bool:
        try:
            return path in self._attachments or self._entry(path) is not None
        except Refusal:
            return True

    def attached(self, query: str) -> list[Row]:
        found = []
        for name in self._attachments:
            if (start := name.lower().find(query.lower())) >= 0:
                match = Match(name, "file", tuple(range(start, start + len(query))), self._call.gate.roots[0])
                found.append(Row(match, spell(name), phrase("an_attachment")))
        return found

    def forms(self, query: str) -> list[Row]:
        gate, limits = self._call.gate, self._call.limits
        custom = {prefix: kind.can_complete for prefix, kind in custom_kinds(self._call).items()}
        return form_rows(query, gate, custom, lambda: self._state.branches.of(gate, limits))

    def of_a_custom_kind(self, query: str) -> Menu | None:
        prefix, colon, typed = query.partition(":")
        kind = custom_kinds(self._call).get(prefix) if colon else None
        if not (kind and kind.can_complete):
            return None
        try:
            choices = kind.choices(typed, self._limit)
        except Refusal as refusal:
            # The one row leaves the text as it is, and says why there are no others.
            choices = {query: refusal.message}
        found = []
        for target, detail in choices.items():
            start = target.lower().find(typed.lower(), len(prefix) + 1)
            positions = tuple(range(start, start + len(typed))) if start > 0 else ()
            match = Match(target, "form", positions, self._call.gate.roots[0])
            found.append(Row(match, kind.mention(target), detail))
        return Menu(found)

    def symbols_in(self, path: str, sigil: str, typed: str) -> Menu | None:
        if not path:
            return self._anywhere(typed, "", is_wanted=True)
        try:
            entry = self._entry(path)
        except Refusal:
            return None
        if entry is None:
            return None
        if entry.is_folder:
            return self._anywhere(typed, os.path.join(entry.path, ""), is_wanted=True)
        call = self._call
        document = call.loader.load(kind.Found(call.paths.ref(entry)), "named").document
        with suppress(Refusal), call.loader.working():
            definitions = document.definitions() if document else ()
            return Menu(rows_in_file(MentionedFile(path, entry.root or ""), sigil, typed, definitions, self._limit))
        return Menu([])

    def symbols_like(self, typed: str) -> Menu:
        """Only those that have the last name just as it is typed: a loose match is more likely meant for a path."""
        menu = self._anywhere(typed, "", is_wanted=False)
        last = fold(typed.replace("::", ".").rpartition(".")[2])
        return menu._replace(rows=[row for row in menu.rows if last in fold(row.match.path.partition("#")[2])])

    @cached_property
    def _call(self) -> Call:
        return self._make_call(None)

    def _entry(self, path: str) -> Entry | None:
        """A bare file name is looked up in the picker's index, since a walk would be too slow for a keystroke."""
        if entry := self._call.lookup.find(path):
            return entry
        matches = self.paths(path).matches if has_extension(path) else ()
        files = [one for one in matches if one.kind == "file" and f"/{one.path}".endswith(f"/{path}")]
        return self._call.gate.admit(os.path.join(files[0].root, files[0].path)) if len(files) == 1 else None

    def _anywhere(self, typed: str, prefix: str, is_wanted: bool) -> Menu:
        from atref._kinds.symbol.catalog import Catalog

        query = query_for(typed)
        if query is None:
            return Menu([])
        index = self._state.symbols_for(self._call, self._make_call)
        table, building, truncated = index.symbols(is_wanted)
        found: Iterable[Defined]
        if query.segments:
            found = table.best(query, prefix, self._limit)
        else:
            found = table.first(prefix, (os.path.join(one.root, one.path) for one in self._find("").matches))
        if self._call.policy.is_set:
            catalog = Catalog(self._call)
            found = (one for one in found if catalog.permits(one[0]))
        first_root = self._call.gate.roots[0]
        placed = (
            (MentionedFile(file.target if file.root == first_root else file.path.replace(os.sep, "/"), file.root), one)
            for file, one in found
        )
        return Menu(list(islice(rows(placed, "#", query), self._limit)), building, truncated)
