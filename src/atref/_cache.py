"""Keeps what was costly to convert or parse, since a preview asks for it again on every keystroke."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from atref._errors import Refusal, bare
from atref._limits import Work

Value = TypeVar("Value")

# An entry's key, lock and bookkeeping.
_ENTRY_BYTES = 600


class _Entry:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.is_made = False
        self.value: Any = None
        self.steps = self.size = 0


class Cache:
    """Holds about `max_bytes`, and forgets first what was used least lately. Safe to share between threads."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self.size = 0

    def get(self, key: Hashable, make: Callable[[], Value], weigh: Callable[[Value], int], work: Work) -> Value:
        """Callers that ask at once share one `make`, or its refusal. Each is charged the work that it took."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
        try:
            with work.holding(entry.lock):
                if entry.is_made:
                    work.spend(entry.steps)
                else:
                    _fill(entry, make, work)
                    self._keep(key, entry, 0 if isinstance(entry.value, Refusal) else weigh(entry.value))
        finally:
            if not entry.is_made and not entry.lock.locked():
                self._forget(key, entry)
        if isinstance(entry.value, Refusal):
            raise bare(entry.value)
        value: Value = entry.value
        return value

    def put(self, key: Hashable, value: object, size: int, steps: int) -> None:
        """For a value that was made along with another. Whoever gets it is charged the `steps`."""
        entry = _Entry()
        entry.value, entry.steps, entry.is_made = value, steps, True
        self._keep(key, entry, size)

    def _keep(self, key: Hashable, entry: _Entry, size: int) -> None:
        size += _ENTRY_BYTES
        # An extra may be installed at any moment, and one huge value must not push out all the others.
        if size > self._max_bytes or (isinstance(entry.value, Refusal) and entry.value.reason == "missing_extra"):
            self._forget(key, entry)
            return
        with self._lock:
            if self._entries.setdefault(key, entry) is entry:
                entry.size = size
                self.size += size
            while self.size > self._max_bytes:
                self.size -= self._entries.popitem(last=False)[1].size

    def _forget(self, key: Hashable, entry: _Entry) -> None:
        with self._lock:
            if self._entries.get(key) is entry:
                self.size -= self._entries.pop(key).size


def _fill(entry: _Entry, make: Callable[[], object], work: Work) -> None:
    before = work.spent
    try:
        entry.value = make()
    except Refusal as refusal:
        entry.value = bare(refusal)
    entry.steps, entry.is_made = work.spent - before, True
