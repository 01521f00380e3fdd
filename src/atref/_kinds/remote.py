"""Loads URLs and hosts' own kinds side by side, under one deadline."""

from collections import deque
from collections.abc import Callable, Sequence

from atref._calls import background_thread
from atref._errors import Refusal
from atref._kinds.kind import Found, Ref
from atref._kinds.load import Loaded
from atref._limits import CANCEL_POLL_S, Cancelled, Deadline, Work
from atref._read.document import unreadable_for
from atref._wording import phrase

_WORKERS = 10


class Batch:
    def __init__(self, wanted: Sequence[Found], load: Callable[[Found], Loaded], deadline: Deadline) -> None:
        self._waiting = deque(wanted)
        self._load = load
        self._deadline = deadline
        self._done: dict[Ref, Loaded] = {}
        self._error: Exception | None = None
        self._workers = [background_thread("atref-fetch", self._work) for _ in wanted[:_WORKERS]]
        for worker in self._workers:
            worker.start()

    def result(self, found: Found, work: Work) -> Loaded:
        """Waits for it, until the deadline or until the call is cancelled."""
        for worker in self._workers:
            while worker.is_alive() and self._deadline.seconds_left():
                work.spend()
                worker.join(CANCEL_POLL_S)
        if self._error:
            raise self._error
        return self._done.get(found.ref) or Loaded(
            found.ref, unreadable_for(Refusal("fetch_failed", phrase("timed_out")))
        )

    def _work(self) -> None:
        while self._deadline.seconds_left():
            try:
                found = self._waiting.popleft()
            except IndexError:
                return
            try:
                self._done[found.ref] = self._load(found)
            except Cancelled:
                return
            except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
                self._error = error
