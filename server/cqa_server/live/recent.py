"""A short memory for work that a reload or a second tab would repeat."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")

# Forecasts drift as a question ages, so nothing is kept for long.
KEEP_SECONDS = 300


class Recent(Generic[Value]):
    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, tuple[float, Value]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            expiry, value = self._entries.get(key, (0.0, None))
        return value if time.time() < expiry else None

    def put(self, key: Hashable, value: Value) -> None:
        with self._lock:
            self._entries.pop(key, None)
            self._entries[key] = (time.time() + KEEP_SECONDS, value)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
