"""The one list of the kinds that a mention can be of."""

from typing import TYPE_CHECKING

from atref._kinds.call import Call
from atref._kinds.git.kind import GitKind
from atref._kinds.glob import GlobKind
from atref._kinds.kind import Kind
from atref._kinds.symbol.kind import SymbolKind
from atref._kinds.title import TitleKind
from atref._kinds.trace.kind import TraceKind
from atref._kinds.url.kind import UrlKind

if TYPE_CHECKING:
    from atref._kinds.custom import CustomKind


def kinds_of(call: Call) -> list[Kind]:
    """Of two readings that are equally long, the earlier kind's wins. A host's prefix takes the place of ours."""
    prefixed: dict[str, Kind] = {"git": GitKind(call), "trace": TraceKind(call), **custom_kinds(call)}
    return [
        UrlKind(call),
        call.attachments,
        call.paths,
        TitleKind(call),
        *prefixed.values(),
        call.exclusions,
        GlobKind(call),
        SymbolKind(call),
    ]


def custom_kinds(call: Call) -> "dict[str, CustomKind]":
    """The host's own, by their prefixes."""
    loaders = call.shared.host.loaders
    if not loaders:
        return {}
    from atref._kinds.custom import CustomKind

    return {prefix: CustomKind(prefix, loader, call) for prefix, loader in loaders.items()}
