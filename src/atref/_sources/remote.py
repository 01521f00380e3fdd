"""Runs URLs and hosts' loaders side by side, under one deadline."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from atref._errors import Refusal
from atref._sources.item import Item
from atref._sources.job import Cancelled, Job
from atref._wording import say

DEADLINE_S = 15.0
_WORKERS = 10
_CANCEL_POLL_S = 0.05


class Batch:
    """The workers are daemons: a loader that never returns must not keep the process alive."""

    def __init__(self, items: Sequence[Item], load: Callable[[Item, float], Item], job: Job) -> None:
        self._items = items
        self._waiting = deque(items)
        self._done: dict[Item, Item] = {}
        self._error: Exception | None = None
        self._job = job
        self._deadline = time.monotonic() + DEADLINE_S
        self._workers = [
            threading.Thread(target=self._work, args=(load,), name="atref-fetch", daemon=True) for _ in items[:_WORKERS]
        ]
        for worker in self._workers:
            worker.start()

    def results(self) -> dict[Item, Item]:
        try:
            return self._awaited()
        finally:
            for hang_up in self._job.hang_ups.copy().values():
                with suppress(OSError):
                    hang_up()

    def _awaited(self) -> dict[Item, Item]:
        for worker in self._workers:
            while worker.is_alive() and time.monotonic() < self._deadline:
                self._job.check()
                worker.join(_CANCEL_POLL_S)
        if self._error:
            raise self._error
        late = Refusal("fetch_failed", say("timed_out"))
        return {item: self._done.get(item) or item.without_content("refused", late) for item in self._items}

    def _work(self, load: Callable[[Item, float], Item]) -> None:
        while time.monotonic() < self._deadline:
            try:
                item = self._waiting.popleft()
            except IndexError:
                return
            try:
                self._job.check()
                self._done[item] = load(item, self._deadline)
            except Cancelled:
                return
            except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
                self._error = error
