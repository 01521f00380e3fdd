"""What earlier keystrokes worked out, shared by everyone who types."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """Keeps the values that were put last, up to `room` sets of a shard in all. A value must never change.

    Reading does not keep a value: a keystroke reads the one before it, and so makes it the least likely to be needed.
    """

    def __init__(self, room: int) -> None:
        self._room = room
        self._used = 0
        self._items: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Key) -> Value | None:
        item = self._items.get(key)
        return item[0] if item else None

    def put(self, key: Key, value: Value, sets: int, max_values: int = sys.maxsize) -> None:
        """`sets` is how many the value holds: each takes a bit for every entry, however few are in it."""
        size = max(sets, 1)
        with self._lock:
            if key in self._items:
                self._used -= self._items.pop(key)[1]
            self._items[key] = value, size
            self._used += size
            while self._used > self._room or len(self._items) > max_values:
                _, (_, freed) = self._items.popitem(last=False)
                self._used -= freed
