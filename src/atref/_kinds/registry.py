"""The one list of the kinds that a mention can be of."""

import re
from typing import TYPE_CHECKING

from atref._kinds.call import Call
from atref._kinds.kind import Kind
from atref._lazy import cached_property
from atref._syntax.scan import MAX_READING, Token

if TYPE_CHECKING:
    from atref._kinds.custom import CustomKind

# What a prefix, a URL's scheme or a definition's name is written with.
_MARK = re.compile("[:：#＃]")


class Kinds:
    """Those of one call. A prompt that names only files imports no other."""

    def __init__(self, call: Call) -> None:
        self._call = call

    @cached_property
    def all(self) -> list[Kind]:
        """Of two readings that are equally long, the earlier kind's wins. A host's prefix takes the place of ours."""
        from atref._kinds.git.kind import GitKind
        from atref._kinds.glob import GlobKind
        from atref._kinds.installed.kind import PackageKind
        from atref._kinds.related import RelatedKind
        from atref._kinds.symbol.kind import SymbolKind
        from atref._kinds.title import TitleKind
        from atref._kinds.trace.kind import TraceKind
        from atref._kinds.url.kind import UrlKind
        from atref._kinds.uses import UsesKind

        call = self._call
        symbols = SymbolKind(call)
        prefixed: dict[str, Kind] = {
            "git": GitKind(call),
            "trace": TraceKind(call),
            "related": RelatedKind(call),
            "pkg": PackageKind(call),
            "uses": UsesKind(call, symbols),
            **custom_kinds(call),
        }
        return [
            UrlKind(call),
            call.attachments,
            call.paths,
            TitleKind(call),
            *prefixed.values(),
            call.exclusions,
            GlobKind(call),
            symbols,
        ]

    def that_may_be_sure_of(self, token: Token) -> list[Kind]:
        """With no mark in the rest of its line, a mention can certainly be only a name that the user has."""
        line = token.text[token.start : token.start + 2 * MAX_READING].partition("\n")[0]
        return self.all if _MARK.search(line) else [self._call.attachments, self._call.paths]


def custom_kinds(call: Call) -> "dict[str, CustomKind]":
    """The host's own, by their prefixes."""
    loaders = call.shared.host.loaders
    if not loaders:
        return {}
    from atref._kinds.custom import CustomKind

    return {prefix: CustomKind(prefix, loader, call) for prefix, loader in loaders.items()}
