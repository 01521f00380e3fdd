"""`Workspace` joins the stages and holds no rule of its own. It imports each one when it is first needed."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from atref._disk.gate import Gate
from atref._errors import UsageError
from atref._settings.values import Mode, Settings, StrPath

if TYPE_CHECKING:
    import httpx2

    from atref._expansion import Expansion
    from atref._picker.completion import Completion
    from atref._picker.finder import Finder
    from atref._picker.results import Found
    from atref._sources.job import Job
    from atref._types import Request

_RECENT_FILES = 20

Spans = Sequence[tuple[int, int]]
Attachments = Mapping[str, str | bytes]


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
    ) -> None:
        self._roots = _real_roots(roots)
        self._loaders = dict(loaders or {})
        for prefix in self._loaders:
            # One letter would be a Windows drive.
            if not re.fullmatch(r"(?!https?\Z)\w[\w-]+", prefix):
                raise UsageError(f"loader prefix {prefix!r} must be two or more letters or digits, and not http(s)")
        self._policy = policy
        self._transport = transport
        self._cache = os.fspath(cache) if cache else None
        self._lock = threading.Lock()
        self._finder: Finder | None = None
        self._recent: tuple[tuple[str, str], ...] = ()
        self.configure(settings or Settings())

    @property
    def roots(self) -> tuple[str, ...]:
        """Absolute and real, in the order that they are tried."""
        return self._roots

    @property
    def settings(self) -> Settings:
        return self._state[0]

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
    ) -> Expansion:
        """Resolves the mentions in `text`. A bad mention never raises: it is a source with a reason.

        `settings` stand in for the workspace's own in this call, and `mode` and `budget` override both.
        """
        from atref._pipeline import expand

        return self._remember(expand(text, pasted, seen, self._job(mode, budget, settings, attachments)))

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
    ) -> Expansion:
        """`expand` in a worker thread, which stops soon after the task is cancelled."""
        import asyncio

        cancelled = threading.Event()

        def work() -> Expansion:
            from atref._pipeline import expand

            return expand(text, pasted, seen, self._job(mode, budget, settings, attachments, cancelled=cancelled))

        try:
            return self._remember(await asyncio.to_thread(work))
        finally:
            cancelled.set()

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
    ) -> Expansion:
        """`expand` for use while typing: URLs and custom kinds are `pending`, and nothing is fetched."""
        from atref._pipeline import expand

        return expand(text, pasted, seen, self._job(mode, budget, settings, attachments, preview=True))

    def find(self, query: str = "", *, limit: int = 50, wait: bool = True) -> Found:
        """The best paths for a query. Without `wait` it answers from what is indexed so far."""
        from atref._picker.finder import Finder

        with self._lock:
            finder = self._finder = self._finder or Finder(self._cache)
        return finder.find(query, limit, wait, *self._state, self._recent)

    def complete(self, text: str, cursor: int, *, limit: int = 50, pasted: Spans = ()) -> Completion | None:
        """The choices for the mention under the cursor, or None if there is none. It never waits for the index."""
        from atref._picker.completion import complete
        from atref._tools import symbols

        if not self.settings.enabled:
            return None
        find = partial(self.find, limit=limit, wait=False)
        pasted = () if self.settings.pasted_mentions else pasted
        return complete(text, cursor, pasted, limit, find, lambda path: symbols(path, self._job()))

    def read(self, path: str, offset: int = 1, limit: int = 200) -> str:
        """Up to `limit` lines from line `offset`, within the budget, or a folder's listing. Raises `Refusal`."""
        from atref._tools import read

        return read(path, offset, limit, self._job("inject"))

    def glob(self, pattern: str) -> list[str]:
        """The matching files in path order, each as `read` takes it. Raises `Refusal`."""
        from atref._tools import glob

        return glob(pattern, self._job())

    def grep(self, text: str, pattern: str = "**/*", limit: int = 100) -> str:
        """`path:number:line` for up to `limit` lines that hold `text`, literally and in any case. Raises `Refusal`."""
        from atref._tools import grep

        return grep(text, pattern, limit, self._job("inject"))

    def close(self) -> None:
        """Stops the picker's thread and frees its index. A later search starts it again."""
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
        return settings, Gate(self._roots, allowed)

    def _remember(self, result: Expansion) -> Expansion:
        named = [(one.root, one.target) for one in result.sources if one.root and one.content and one.tier == "named"]
        with self._lock:
            self._recent = tuple(dict.fromkeys([*named, *self._recent]))[:_RECENT_FILES]
        return result

    def _job(
        self,
        mode: Mode | None = None,
        budget: int | None = None,
        settings: Settings | None = None,
        attachments: Attachments | None = None,
        **how: Any,
    ) -> Job:
        from atref._sources.job import Job

        settings, gate = self._state if settings is None else self._state_for(settings)
        overrides: dict[str, Any] = {"mode": mode, "budget": budget}
        settings = replace(settings, **{key: value for key, value in overrides.items() if value is not None})
        return Job(settings, gate, self._loaders, self._policy, self._transport, dict(attachments or {}), **how)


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
) -> Expansion:
    """One expansion, with no set-up. See `Workspace.expand`."""
    with Workspace(roots, settings=settings) as workspace:
        return workspace.expand(text, mode=mode, budget=budget, pasted=pasted, attachments=attachments, seen=seen)


def _real_roots(roots: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    given = [roots] if isinstance(roots, str | os.PathLike) else list(roots)
    if not given:
        raise UsageError("a workspace needs at least one root")
    expanded = [os.path.expanduser(root) for root in given]
    for root in expanded:
        if not os.path.isdir(root):
            raise UsageError(f"root {root!r} is not a folder")
    return tuple(dict.fromkeys(map(os.path.realpath, expanded)))
