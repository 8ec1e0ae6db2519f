"""A small cache whose key is not simply a function's arguments."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """Keeps the values that were used last."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, build: Callable[[], Value]) -> Value:
        value = self._values.pop(key, None)
        self._values[key] = value = build() if value is None else value
        if len(self._values) > self._size:
            self._values.pop(next(iter(self._values)), None)
        return value

    def clear(self) -> None:
        self._values.clear()
