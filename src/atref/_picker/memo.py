"""What earlier keystrokes worked out, shared by everyone who types."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

# In a small shard the room for each entry would not even cover what follows.
_LEAST_BYTES = 500_000
# What an item and each of its sets take even when they are empty, so that those too are bounded.
_ITEM_BYTES, _SET_BYTES = 500, 64


class Memo(Generic[Key, Value]):
    """Keeps the values that were put last, within `room` bytes. A value must never change once it is put.

    Reading does not keep a value: a keystroke reads the one before it, and so makes it the least likely to be needed.
    """

    def __init__(self, room: int) -> None:
        self._room = max(room, _LEAST_BYTES)
        self._used = 0
        self._items: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Key) -> Value | None:
        item = self._items.get(key)
        return item[0] if item else None

    def put(self, key: Key, value: Value, sets: Iterable[int], most: int = sys.maxsize) -> None:
        """`sets` are those that the value holds. At most `most` values stay."""
        lengths = list(map(int.bit_length, sets))
        size = _ITEM_BYTES + _SET_BYTES * len(lengths) + sum(lengths) // 8
        with self._lock:
            if key in self._items:
                self._used -= self._items.pop(key)[1]
            self._items[key] = value, size
            self._used += size
            while self._used > self._room or len(self._items) > most:
                _, (_, freed) = self._items.popitem(last=False)
                self._used -= freed
