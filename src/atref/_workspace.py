"""`Workspace` joins the stages and holds no rule of its own. It imports each one when it is first needed."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from atref._errors import UsageError
from atref._files.gate import Gate
from atref._files.local import LocalFiles
from atref._limits import Limits
from atref._settings.store import StrPath
from atref._settings.values import Mode, Settings

if TYPE_CHECKING:
    import httpx2

    from atref._expand.expansion import Expansion
    from atref._expand.offers import MenuState
    from atref._expand.scope import Kept, Scope
    from atref._picker.completion import Completion
    from atref._picker.finder import Finder
    from atref._picker.results import Found
    from atref._types import Request

_RECENT_FILES = 20

Spans = Sequence[tuple[int, int]]
Question = str | Sequence[str]
Attachments = Mapping[str, str | bytes]


class _Call(NamedTuple):
    text: str | bytes
    mode: Mode | None
    budget: int | None
    settings: Settings | None
    pasted: Spans
    attachments: Attachments | None
    seen: Collection[str]
    question: Question | None
    is_preview: bool = False


class Workspace:
    """The folders that mentions may reach, with the settings and the host's hooks. Safe to share between threads."""

    def __init__(
        self,
        roots: StrPath | Iterable[StrPath] = ".",
        *,
        settings: Settings | None = None,
        loaders: Mapping[str, Callable[[str], str]] | None = None,
        policy: Callable[[Request], object] | None = None,
        transport: httpx2.BaseTransport | None = None,
        cache: StrPath | None = None,
        on_index: Callable[[int, int], object] | None = None,
    ) -> None:
        self._roots = _real_roots(roots)
        self._loaders = dict(loaders or {})
        for prefix in self._loaders:
            # One letter would be a Windows drive.
            if not re.fullmatch(r"(?!https?\Z)\w[\w-]+", prefix):
                raise UsageError(f"loader prefix {prefix!r} must be two or more letters or digits, and not http(s)")
        self._policy = policy
        self._transport = transport
        self._on_index = on_index
        self._cache = os.fspath(cache) if cache else None
        self._files = LocalFiles(self._roots)
        self._limits = Limits()
        self._kept: Kept | None = None
        self._lock = threading.Lock()
        self._finder: Finder | None = None
        self._menu: MenuState | None = None
        self._recent: tuple[tuple[str, str], ...] = ()
        self.configure(settings or Settings())

    @property
    def roots(self) -> tuple[str, ...]:
        """Absolute and real, in the order that they are tried."""
        return self._roots

    @property
    def settings(self) -> Settings:
        return self._state[0]

    @property
    def indexing(self) -> tuple[int, int] | None:
        """While a question waits for files to be indexed: how many are done, and of how many."""
        return self._kept.progress if self._kept else None

    def configure(self, settings: Settings) -> None:
        """Applies to the next call. Those under way finish with the settings that they began with."""
        self._state = self._state_for(settings)

    def expand(
        self,
        text: str | bytes,
        *,
        mode: Mode | None = None,
        budget: int | None = None,
        settings: Settings | None = None,
        pasted: Spans = (),
        attachments: Attachments | None = None,
        seen: Collection[str] = (),
        question: Question | None = None,
    ) -> Expansion:
        """Resolves the mentions in `text`. A bad mention never raises: it is a source with a reason.

        `settings` stand in for the workspace's own in this call, and `mode` and `budget` override both. Where
        something does not fit, `question` chooses what stays in place of the prompt's own words. Of several texts, the
        first is the question, and the rest are background such as earlier turns.
        """
        return self._remember(self._expand(_Call(text, mode, budget, settings, pasted, attachments, seen, question)))

    async def aexpand(
        self,
        text: str | bytes,
        *,
        mode: Mode | None = None,
        budget: int | None = None,
        settings: Settings | None = None,
        pasted: Spans = (),
        attachments: Attachments | None = None,
        seen: Collection[str] = (),
        question: Question | None = None,
    ) -> Expansion:
        """`expand` in a worker thread, which stops soon after the task is cancelled."""
        return self._remember(
            await self._in_a_thread(_Call(text, mode, budget, settings, pasted, attachments, seen, question))
        )

    def preview(
        self,
        text: str | bytes,
        *,
        mode: Mode | None = None,
        budget: int | None = None,
        settings: Settings | None = None,
        pasted: Spans = (),
        attachments: Attachments | None = None,
        seen: Collection[str] = (),
        question: Question | None = None,
    ) -> Expansion:
        """`expand` for use while typing: URLs and custom kinds are `pending`, and nothing is fetched."""
        return self._expand(_Call(text, mode, budget, settings, pasted, attachments, seen, question, is_preview=True))

    async def apreview(
        self,
        text: str | bytes,
        *,
        mode: Mode | None = None,
        budget: int | None = None,
        settings: Settings | None = None,
        pasted: Spans = (),
        attachments: Attachments | None = None,
        seen: Collection[str] = (),
        question: Question | None = None,
    ) -> Expansion:
        """`preview` in a worker thread. Cancel the task when the next key is typed, and the work stops."""
        return await self._in_a_thread(
            _Call(text, mode, budget, settings, pasted, attachments, seen, question, is_preview=True)
        )

    def find(self, query: str = "", *, limit: int = 50, wait: bool = True, active_first: bool = False) -> Found:
        """The best paths for a query. Without `wait` it answers from what is indexed so far.

        With `active_first`, files that are changed in git or were edited lately win ties, as they do in `complete`.
        """
        from atref._picker.finder import Finder

        with self._lock:
            finder = self._finder = self._finder or Finder(self._cache)
        return finder.find(query, limit, wait, *self._state, self._recent, active_first)

    def complete(self, text: str, cursor: int, *, limit: int = 50, pasted: Spans = ()) -> Completion | None:
        """The choices for the mention under the cursor, or None if there is none. It never waits for the index."""
        from atref._expand.offers import MenuState, Offers
        from atref._picker.completion import complete

        if not self.settings.enabled:
            return None
        find = partial(self.find, limit=limit, wait=False, active_first=True)
        pasted = () if self.settings.pasted_mentions else pasted
        with self._lock:
            menu = self._menu = self._menu or MenuState()
        offers = Offers(find, partial(self._scope, None, None), menu, self._loaders, limit)
        return complete(text, cursor, pasted, limit, self.settings.lang, offers)

    def read(self, path: str, offset: int = 1, limit: int = 200) -> str:
        """Up to `limit` lines from line `offset`, within the budget, or a folder's listing. Raises `Refusal`."""
        from atref._expand.tools import read

        return read(path, offset, limit, self._scope())

    def glob(self, pattern: str) -> list[str]:
        """The matching files in path order, each as `read` takes it. Raises `Refusal`."""
        from atref._expand.tools import glob

        return glob(pattern, self._scope())

    def grep(self, text: str, pattern: str = "**/*", limit: int = 100) -> str:
        """`path:number:line` for up to `limit` lines that hold `text`, literally and in any case. Raises `Refusal`."""
        from atref._expand.tools import grep

        settings, gate = self._state
        return grep(text, pattern, limit, self._scope((replace(settings, focus=False), gate)))

    def close(self) -> None:
        """Stops the picker's threads, and frees its index and the cached documents. The workspace can still be used."""
        if self._menu:
            self._menu.close()
        self._kept = None
        if self._finder:
            self._finder.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _state_for(self, settings: Settings) -> tuple[Settings, Gate]:
        if not isinstance(settings, Settings):
            raise UsageError(f"settings must be atref.Settings, not {type(settings).__name__}")
        allowed = [os.path.abspath(os.path.expanduser(glob)) for glob in settings.allow_files]
        return settings, Gate(self._files, self._roots, allowed)

    def _remember(self, result: Expansion) -> Expansion:
        named = [(one.root, one.target) for one in result.sources if one.root and one.content and one.tier == "named"]
        with self._lock:
            self._recent = tuple(dict.fromkeys([*named, *self._recent]))[:_RECENT_FILES]
        return result

    def _expand(self, call: _Call, cancelled: threading.Event | None = None) -> Expansion:
        from atref._expand.pipeline import expand

        settings, gate = self._state if call.settings is None else self._state_for(call.settings)
        overrides: dict[str, Any] = {"mode": call.mode, "budget": call.budget}
        settings = replace(settings, **{key: value for key, value in overrides.items() if value is not None})
        scope = self._scope((settings, gate), call.attachments, cancelled)
        return expand(call.text, call.pasted, call.seen, call.question, scope, call.is_preview)

    async def _in_a_thread(self, call: _Call) -> Expansion:
        import asyncio

        cancelled = threading.Event()
        try:
            return await asyncio.to_thread(self._expand, call, cancelled)
        finally:
            cancelled.set()

    def _scope(
        self,
        state: tuple[Settings, Gate] | None = None,
        attachments: Attachments | None = None,
        cancelled: threading.Event | None = None,
    ) -> Scope:
        from atref._expand.scope import Host, Kept, Scope

        with self._lock:
            kept = self._kept = self._kept or Kept(self._limits, self._cache)
        settings, gate = state or self._state
        host = Host(self._loaders, self._policy, self._transport, self._on_index)
        return Scope(settings, gate, host, self._limits, kept, dict(attachments or {}), cancelled)


def expand(
    text: str | bytes,
    roots: StrPath | Iterable[StrPath] = ".",
    *,
    settings: Settings | None = None,
    mode: Mode | None = None,
    budget: int | None = None,
    pasted: Spans = (),
    attachments: Attachments | None = None,
    seen: Collection[str] = (),
    question: Question | None = None,
) -> Expansion:
    """One expansion, with no set-up. See `Workspace.expand`."""
    with Workspace(roots, settings=settings) as workspace:
        return workspace.expand(
            text, mode=mode, budget=budget, pasted=pasted, attachments=attachments, seen=seen, question=question
        )


def _real_roots(roots: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    given = [roots] if isinstance(roots, str | os.PathLike) else list(roots)
    if not given:
        raise UsageError("a workspace needs at least one root")
    expanded = [os.path.expanduser(root) for root in given]
    for root in expanded:
        if not os.path.isdir(root):
            raise UsageError(f"root {root!r} is not a folder")
    return tuple(dict.fromkeys(map(os.path.realpath, expanded)))
