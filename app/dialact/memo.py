"""Remembers a function of a string, in bounded memory."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Memo(dict[str, T]):
    """A hit costs one dict lookup. Unlike `lru_cache`, it does not hold on to long strings."""

    def __init__(self, function: Callable[[str], T], longest: int = 48, most: int = 20_000) -> None:
        self._function = function
        self._longest = longest
        self._most = most

    def __missing__(self, text: str) -> T:
        value = self._function(text)
        if len(text) <= self._longest:
            if len(self) >= self._most:
                self.clear()
            self[text] = value
        return value
