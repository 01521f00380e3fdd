"""Calls into a host's code, which may be slow, `async` or stuck. Each sees the caller's context variables."""

from __future__ import annotations

import threading
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from atref._faults import cause_of
from atref._limits import CANCEL_POLL_S, Work

if TYPE_CHECKING:
    import asyncio

Result = TypeVar("Result")

# The loop of an `aexpand` or `apreview`. A host's async clients belong to it, so its coroutines run there.
CALLERS_LOOP: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("atref_loop", default=None)
# How many calls are started before their answers are needed.
AHEAD = 16
# After this many stalls in a row, the rest of a prompt's calls are not made.
_MAX_STALLS = 3


class Stalled(Exception):
    """No answer came in time."""


def background_thread(name: str, work: Callable[..., object], *arguments: object) -> threading.Thread:
    """Not yet started. It is a daemon, since code that never returns must not keep the process alive."""
    return threading.Thread(target=copy_context().run, args=(work, *arguments), name=name, daemon=True)


def awaited(value: Any, seconds: float) -> Any:
    """What a host's function returned, once that is no coroutine any more."""
    if not isinstance(value, Awaitable):
        return value
    import asyncio

    async def in_time() -> Any:
        try:
            async with asyncio.timeout(seconds) as limit:
                return await value
        except TimeoutError:
            if limit.expired():
                raise Stalled from None
            raise

    loop = CALLERS_LOOP.get()
    if loop is None or not loop.is_running():
        return asyncio.run(in_time())
    return asyncio.run_coroutine_threadsafe(in_time(), loop).result()


async def in_a_thread(work: Callable[[], Result]) -> Result:
    """Not in the loop's own pool: enough callers would fill that, and then wait for coroutines that need it."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    loop, context = asyncio.get_running_loop(), copy_context()
    context.run(CALLERS_LOOP.set, loop)
    pool = ThreadPoolExecutor(1, "atref-expand")
    try:
        return await loop.run_in_executor(pool, context.run, work)
    finally:
        pool.shutdown(wait=False)


class HostCall(Generic[Result]):
    """Starts at once, in a thread of its own. Any number of threads may wait for it."""

    def __init__(self, function: Callable[[], Result], seconds: float) -> None:
        self.began_at = time.monotonic()
        self._ends_at = self.began_at + seconds
        self._is_done = threading.Event()
        self._value: Result
        self._error: BaseException | None = None
        background_thread("atref-fetch", self._run, function).start()

    def result(self, work: Work) -> Result:
        """Raises what the function did, or `Stalled`."""
        while not self._is_done.wait(CANCEL_POLL_S):
            work.spend()
            if time.monotonic() > self._ends_at:
                raise Stalled
        if isinstance(self._error, Exception):
            raise self._error.with_traceback(None)
        if self._error:
            raise RuntimeError(cause_of(self._error))
        return self._value

    def _run(self, function: Callable[[], Result]) -> None:
        try:
            self._value = function()
        except BaseException as error:  # noqa: BLE001 - raised again in whoever waits
            self._error = error
        self._is_done.set()


class Caller:
    """Makes one prompt's calls to one service, and gives up on a service that has stopped answering."""

    def __init__(self, seconds: float, work: Work) -> None:
        self.seconds = seconds
        self._work = work
        self._stalled: set[object] = set()
        self._answered_at = 0.0

    @property
    def has_given_up(self) -> bool:
        return len(self._stalled) >= _MAX_STALLS

    def start(self, function: Callable[[], Result]) -> HostCall[Result]:
        if self.has_given_up:
            raise Stalled
        return HostCall(function, self.seconds)

    def wait_for(self, call: HostCall[Result]) -> Result:
        try:
            result = call.result(self._work)
        except Stalled:
            self._stalled.add(call)
            raise
        if call.began_at > self._answered_at:
            # An answer that was remembered says nothing of how the service is now.
            self._answered_at = call.began_at
            self._stalled.clear()
        return result
