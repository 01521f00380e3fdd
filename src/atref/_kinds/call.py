"""What lasts from call to call, and what belongs to one call. Kinds, tools and the planner are all built from these."""

import sys
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from atref._cache import Cache
from atref._files.deny import denied_member
from atref._files.gate import Gate
from atref._files.lookup import Lookup
from atref._files.walk import Ignored, Walker
from atref._kinds.attachment import AttachmentKind
from atref._kinds.exclusion import ExclusionKind
from atref._kinds.load import Loader, Policy, ReadAhead
from atref._kinds.path import FolderKind, PathKind
from atref._limits import BYTES_PER_TOKEN, TOO_LARGE, Deadline, Limits, Work
from atref._read.reader import Reader
from atref._read.text import TextOptions
from atref._settings.values import Settings
from atref._tokens import Counter, counter_for
from atref._types import Request

if TYPE_CHECKING:
    import httpx2

    from atref._index.store import Index
    from atref._index.watcher import Watched, Watcher

# A shorter text is quicker to count again than to look up.
_WORTH_REMEMBERING = 4_000


class Host(NamedTuple):
    """What the program that embeds atref has supplied. `cache` is the folder where an index may be saved."""

    loaders: Mapping[str, object]
    policy: Callable[[Request], object] | None
    transport: "httpx2.BaseTransport | None"
    on_index: Callable[[int, int], object] | None
    cache: str | None


class Shared:
    """What a workspace holds for all its calls, in any thread. Nothing here depends on a call's policy."""

    def __init__(self, host: Host, limits: Limits) -> None:
        self.host = host
        self.documents = Cache(limits.cache_bytes)
        self.progress: tuple[int, int] | None = None
        self._lock = threading.Lock()
        self._index: Index | None = None

    def index(self) -> "Index":
        from atref._index.store import Index

        with self._lock:
            self._index = self._index or Index(self.host.cache)
            return self._index

    @property
    def watcher(self) -> "Watcher | None":
        return self._index.watcher if self._index else None

    def close(self) -> None:
        if self._index:
            self._index.close()

    def report_progress(self, progress: tuple[int, int] | None) -> bool:
        """Takes how many files are indexed and of how many, or None at the end. Returns whether to go on."""
        self.progress = progress
        return not (progress and self.host.on_index and self.host.on_index(*progress) is False)


class Call:
    """One expansion, tool call or keystroke: its settings, its view of the files, and the work that it has spent.

    A call `from_model` cannot reach what a coding agent's ignore file hides. One that `is_typing` may use a storage's
    recent listings.
    """

    def __init__(
        self,
        shared: Shared,
        settings: Settings,
        gate: Gate,
        limits: Limits,
        *,
        attachments: Mapping[str, str | bytes] | None = None,
        buffers: Mapping[str, str] | None = None,
        cancelled: threading.Event | None = None,
        is_typing: bool = False,
        from_model: bool = False,
    ) -> None:
        self.shared = shared
        self.settings = settings
        self.limits = limits

        # Each allowance is apart from the others, so that one kind of work cannot decide the fate of another.
        self.work = Work(limits.reading_steps, cancelled)
        self.resolving = Work(limits.resolving_steps, cancelled)
        self.indexing = Work(sys.maxsize, cancelled)
        self.deadline = Deadline(limits.remote_seconds)

        gate = gate.through(gate.files.for_one_call(Work(0, cancelled), is_typing))
        self.watched: Watched | None = None
        if watcher := shared.watcher:
            from atref._index import watcher as watching

            self.watched = watching.Watched(gate.files, watcher)
            gate = gate.through(self.watched)
        if buffers:
            from atref._files.buffers import Buffers

            gate = gate.through(Buffers(gate, buffers, limits.attachment_bytes))
        self.ignored = Ignored(Walker(gate, settings))
        self.gate = gate.hiding(self.ignored.refusal_for_a_model) if from_model else gate
        self.walker = Walker(self.gate, settings)
        self.lookup = Lookup(self.walker, limits)
        self.policy = Policy(shared.host.policy, limits.remote_seconds, self.work)

        self._budget_bytes = BYTES_PER_TOKEN * settings.budget
        self._whole_bytes = settings.max_file_bytes or max(limits.file_bytes, self._budget_bytes)
        # The most that a selected part of a source may hold.
        self.selected_chars = max(self._whole_bytes, TOO_LARGE * self._budget_bytes)
        self.loader = self._loader(self.work)
        # Remote sources arrive in any order, which must not decide the fate of a local one.
        self.remote_loader = self._loader(Work(limits.reading_steps, cancelled))
        # Its work has no limit, since how much is indexed already must not decide how far a prompt gets.
        self.index_loader = self._loader(self.indexing)

        # The kinds that other kinds build on.
        folders = FolderKind(self.walker, limits.listed_entries, self.work)
        self.paths = PathKind(self.gate, self.lookup, folders, self.resolving)
        self.attachments = AttachmentKind(dict(attachments or {}), limits.attachment_bytes)
        self.exclusions = ExclusionKind(self.gate, self.paths, limits, Work(limits.reading_steps, cancelled))
        self.read_ahead = ReadAhead(self.gate, self.policy, self.paths)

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
            return self.shared.documents.get(key, lambda: count(text), sys.getsizeof, self.work)

        return remembering

    def _loader(self, work: Work) -> Loader:
        settings, limits = self.settings, self.limits
        options = TextOptions(
            settings.line_format,
            settings.encoding,
            self._whole_bytes,
            self.selected_chars,
            settings.focus,
            settings.redact,
        )
        reader = Reader(options, settings.images, denied_member, limits, self.shared.documents, work)
        return Loader(self.policy, reader, work, max(limits.held_chars, TOO_LARGE * self._budget_bytes))
