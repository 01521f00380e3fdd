"""`@uses:Cart.total`, `@uses:shop/tax.py#apply_tax` and `@uses:shop/tax.py` as a kind.

What follows the prefix is read as a mention of its own would be, so it is found, and missed, in the same way.
"""

import re
from dataclasses import replace

from atref._errors import Refusal
from atref._kinds.call import Call
from atref._kinds.kind import Content, Found, Kind, Recognised, Ref
from atref._syntax.readings import argument_reading
from atref._syntax.scan import MAX_READING, Token
from atref._syntax.selectors import Symbol, selector_at
from atref._wording import phrase

USES = "uses:"


class UsesKind(Kind):
    """`symbols` is the kind that finds a definition by its name."""

    name = "uses"

    def __init__(self, call: Call, symbols: Kind) -> None:
        self._call = call
        self._symbols = symbols
        # For each mention: what is used, and if that was found by a name, the name's last part.
        self._used: dict[Ref, tuple[Found, str]] = {}

    def resolve(self, token: Token) -> Recognised | None:
        # `@uses:12` is a line of the user's own file.
        if not token.written.startswith(USES) or selector_at(token.written, len(USES) - 1):
            return None
        inner = token.after(len(USES))
        used = self._by_path(inner) or self._by_name(inner)
        if used is None or (used.found.refusal and used.found.refusal.reason == "no_symbol"):
            used = self._call.paths.miss(inner) or used
        if used is None:
            return None
        found, selector = used.found, used.found.ref.selector
        if isinstance(selector, Symbol):
            # In `#total, and why`, the words that follow are the sentence's.
            found = found._replace(ref=replace(found.ref, selector=replace(selector, following=())))
        # A name that was searched for is all in `name`, and its selector is that of the definition that was found.
        is_a_path = "#" not in used.name or found.ref.target.endswith(used.name)
        ref = Ref(self, USES + used.name.removeprefix("#") + (selector.text if selector and is_a_path else ""))
        self._used[ref] = found, "" if is_a_path else re.split(r"[#.:]", re.sub(r":\d+$", "", used.name))[-1]
        # The summary says where it is defined.
        remarks = tuple(one for one in found.remarks if one != phrase("read_from", written=used.name))
        return Recognised(Found(ref, found.refusal, remarks), USES + used.name.removeprefix("#"), used.end)

    def guess(self, token: Token) -> Recognised | None:
        if not token.written.startswith(USES):
            return None
        reading = argument_reading(token)
        refusal = Refusal("unsupported", phrase("uses_of_what"))
        return Recognised(Found(Ref(self, reading.path), refusal), reading.path, reading.end)

    def load(self, ref: Ref) -> Content:
        from atref._follow.uses import uses

        return Content(extras=lambda _: uses(self._call, *self._used[ref], ref.target))

    def _by_path(self, inner: Token) -> Recognised | None:
        paths = self._call.paths
        path = (paths.resolve(inner) or paths.guess(inner)) if inner.written else None
        entry = path and path.found.ref.entry
        if not (path and entry and entry.is_folder):
            return path
        # A function is often named like its folder.
        return self._symbols.resolve(inner) or (path if "/" in path.name else None)

    def _by_name(self, inner: Token) -> Recognised | None:
        start = inner.start + 1
        written = inner.text[start : start + MAX_READING] if inner.quoted is None else inner.quoted
        sigil = "" if written.startswith("#") else "#"
        found = self._symbols.guess(Token(f"@{sigil}{written}", 0))
        if found is None:
            return None
        return found._replace(end=inner.quote_end or start + found.end - len(f"@{sigil}"))
