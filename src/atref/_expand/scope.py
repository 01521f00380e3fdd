"""Wires up the kinds and the loader for one call. Each is given only what it uses."""

import sys
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from atref._cache import Cache
from atref._files.gate import Gate
from atref._files.globs import Globs
from atref._files.ignored import Ignored
from atref._files.lookup import Lookup
from atref._files.walk import Walker
from atref._kinds.access import Access
from atref._kinds.attachment import AttachmentKind
from atref._kinds.exclusion import ExclusionKind
from atref._kinds.folder import FolderKind
from atref._kinds.git.kind import GitKind
from atref._kinds.glob import GlobKind
from atref._kinds.kind import Kind
from atref._kinds.load import Loader
from atref._kinds.path import PathKind
from atref._kinds.policy import Policy
from atref._kinds.read_ahead import ReadAhead
from atref._kinds.symbol.kind import SymbolKind
from atref._kinds.title import TitleKind
from atref._kinds.trace.kind import TraceKind
from atref._kinds.url.kind import UrlKind
from atref._limits import BYTES_PER_TOKEN, TOO_LARGE, Deadline, Limits, Work
from atref._read.reader import Reader
from atref._read.text import TextOptions
from atref._settings.values import Settings
from atref._tokens import Counter, counter_for
from atref._types import Request

if TYPE_CHECKING:
    import httpx2

    from atref._index.symbols import Store
    from atref._index.word_index import WordIndex
    from atref._kinds.custom import CustomKind
    from atref._kinds.symbol.catalog import Catalog
    from atref._plan.shortlist import Ranker

_WORTH_REMEMBERING = 4_000


class Host(NamedTuple):
    """What the program that embeds atref has supplied."""

    loaders: Mapping[str, object]
    policy: Callable[[Request], object] | None
    transport: "httpx2.BaseTransport | None"
    on_index: Callable[[int, int], object] | None


class Kept:
    """What a workspace keeps from call to call. `folder` is where it may save an index."""

    def __init__(self, limits: Limits, folder: str | None) -> None:
        self.documents = Cache(limits.cache_bytes)
        self.progress: tuple[int, int] | None = None
        self._folder = folder
        self._lock = threading.Lock()
        self._indexes: dict[tuple[str, bool], WordIndex] = {}
        self._stores: dict[str, Store] = {}

    def index(self, identity: str, is_worth_saving: bool) -> "WordIndex":
        from atref._index.word_index import WordIndex

        folder = self._folder if is_worth_saving else None
        with self._lock:
            return self._indexes.setdefault((identity, folder is None), WordIndex(folder, identity))

    def symbols(self, identity: str) -> "Store":
        from atref._index.symbols import Store

        with self._lock:
            return self._stores.setdefault(identity, Store(self._folder, identity))


class Scope:
    def __init__(
        self,
        settings: Settings,
        gate: Gate,
        host: Host,
        limits: Limits,
        kept: Kept,
        attachments: Mapping[str, str | bytes],
        cancelled: threading.Event | None = None,
        from_model: bool = False,
    ) -> None:
        self.ignored = Ignored(Walker(gate, settings))
        if from_model:
            gate = gate.hiding(self.ignored.refusal_for_a_model)
        self.settings = settings
        self.gate = gate
        self.limits = limits
        self._kept = kept
        self._on_index = host.on_index
        self.deadline = Deadline(limits.remote_seconds)
        self.resolving = Work(limits.resolving_steps, cancelled)
        self.work = Work(limits.reading_steps, cancelled)
        self.policy = Policy(host.policy, limits.remote_seconds, self.work)

        budget_bytes = BYTES_PER_TOKEN * settings.budget
        whole_bytes = settings.max_file_bytes or max(limits.file_bytes, budget_bytes)
        selected_chars = max(whole_bytes, TOO_LARGE * budget_bytes)
        options = TextOptions(
            settings.line_format, settings.encoding, whole_bytes, selected_chars, settings.focus, settings.redact
        )

        def loader(work: Work) -> Loader:
            reader = Reader(options, settings.images, limits, kept.documents, work)
            return Loader(self.policy, reader, work, max(limits.held_chars, TOO_LARGE * budget_bytes))

        self.loader = loader(self.work)
        # Remote sources arrive in any order, which must not decide the fate of a local one.
        self.remote_loader = loader(Work(limits.reading_steps, cancelled))
        self._indexing = Work(sys.maxsize, cancelled)
        self._index_loader = loader(self._indexing)

        walker = Walker(gate, settings)
        self.lookup = Lookup(walker, limits)
        folders = FolderKind(walker, limits.listed_entries, self.work)
        self.paths = PathKind(gate, self.lookup, folders, self.resolving)
        exclusions = ExclusionKind(gate, self.paths, limits, Work(limits.reading_steps, cancelled))
        self.read_ahead = ReadAhead(gate, self.policy, self.paths)
        globs = Globs(walker, self.lookup, limits, self.work)
        self.globs = GlobKind(gate, globs, self.paths, exclusions, self.read_ahead)
        self.access = Access(
            gate,
            walker,
            self.policy,
            self.paths,
            exclusions,
            self.loader.look_at,
            limits,
            selected_chars,
            settings.encoding,
            self.read_ahead,
        )
        attached = AttachmentKind(attachments, limits.attachment_bytes)
        trace = TraceKind(self.lookup, attached, self.access, settings.budget, self.work)
        prefixed: dict[str, Kind] = {"git": GitKind(self.access, self.work), "trace": trace}
        self.custom = self._custom_kinds(host.loaders)
        prefixed |= self.custom
        # Of two readings that are equally long, the earlier kind's wins.
        self.kinds: list[Kind] = [
            UrlKind(settings.offline, settings.allow_hosts, host.transport, limits, self.deadline),
            attached,
            self.paths,
            # In `reference` a named file is not read.
            *([] if settings.mode == "reference" else [TitleKind(self.access)]),
            *prefixed.values(),
            exclusions,
            self.globs,
            SymbolKind(self.access, self.catalog, suggests=settings.mode != "reference"),
        ]

    def _custom_kinds(self, loaders: Mapping[str, object]) -> "dict[str, CustomKind]":
        if not loaders:
            return {}
        from atref._kinds.custom import CustomKind

        return {prefix: CustomKind(prefix, one, self.policy, self.limits, self.work) for prefix, one in loaders.items()}

    def ranker(self) -> "Ranker":
        from atref._plan.shortlist import Ranker

        index = partial(self._kept.index, self.identity)
        loaders = self.loader, self._index_loader
        return Ranker(self.gate, self.policy, *loaders, self.limits, self.work, index, self._report, self.read_ahead)

    def catalog(self) -> "Catalog":
        from atref._kinds.symbol.catalog import Catalog, Reading

        store, loader = partial(self._kept.symbols, self.identity), self._index_loader
        return Catalog(self.access, Reading(loader.words_of, loader.look_at, store, self._report, self._indexing))

    @property
    def identity(self) -> str:
        """What decides the text of a file that is indexed."""
        return repr((self.gate.roots, self.settings.encoding))

    def _report(self, progress: tuple[int, int] | None) -> bool:
        """Returns whether the indexing may go on."""
        self._kept.progress = progress
        return not (progress and self._on_index and self._on_index(*progress) is False)

    def counter(self) -> Counter:
        """A preview measures the same long texts on every keystroke, so our own counters remember those."""
        name, budget = self.settings.counter, self.settings.budget
        count = counter_for(name, budget)
        if callable(name) or name == "chars":
            return count

        def remembering(text: str) -> int:
            if len(text) < _WORTH_REMEMBERING:
                return count(text)
            key = "count", name, budget, len(text), hash(text)
            return self._kept.documents.get(key, lambda: count(text), sys.getsizeof, self.work)

        return remembering
