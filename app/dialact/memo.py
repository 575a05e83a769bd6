"""Remembers a function of a string or a number, in bounded memory."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key", bound=str | int)
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A hit costs one dict lookup. Unlike `lru_cache`, it does not hold on to long strings."""

    def __init__(
        self, function: Callable[[Key], Value], longest: int = 48, most: int = 20_000
    ) -> None:
        self._function = function
        self._longest = longest
        self._most = most

    def __missing__(self, key: Key) -> Value:
        value = self._function(key)
        if not isinstance(key, str) or len(key) <= self._longest:
            if len(self) >= self._most:
                self.clear()
            self[key] = value
        return value
