"""A cursor over JSON of unknown shape, whose errors name the place."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from dialact.errors import TurnError

_MOST_CONFIDENCE = 1.01  # rounding allowed for
_QUOTED_CHARACTERS = 200


class ForeignError(TurnError):
    """The JSON does not have this engine's shape, so it may be another's."""


def _fold(key: object) -> str:
    return str(key).replace("_", "").lower()


class Node:
    """A value and its path. A missing key gives an absent node, as null does.

    Keys match in any case and with or without underscores, since one engine's clients write
    `isFinal`, `IsFinal` and `is_final`.
    """

    __slots__ = ("path", "value")

    def __init__(self, value: Any, path: str = "") -> None:
        self.value = value
        self.path = path

    def __bool__(self) -> bool:
        """Whether it is present, even if empty, false or zero."""
        return self.value is not None

    def __getitem__(self, key: str) -> "Node":
        fields = self._fields()
        if key not in fields:
            folded = _fold(key)
            key = next((each for each in fields if _fold(each) == folded), key)
        return Node(fields.get(key), f"{self.path}.{key}" if self.path else key)

    def __iter__(self) -> Iterator["Node"]:
        """The entries of a list. An absent list is empty."""
        if self and not self.is_list:
            raise self.expected("a list")
        for position, value in enumerate(self.value or ()):
            yield Node(value, f"{self.path}[{position}]")

    def _fields(self) -> Mapping[Any, Any]:
        if self and not isinstance(self.value, dict | Mapping):
            raise self.expected("an object")
        return self.value or {}

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list | tuple)

    def values(self) -> list["Node"]:
        """The values of an object whose keys are data."""
        return [Node(value, f"{self.path}.*") for value in self._fields().values()]

    def has(self, *keys: str) -> bool:
        """Whether any of the keys is present."""
        return any(self[key] for key in keys)

    def text(self, default: str | None = None) -> str:
        """The string. Without a default it is required."""
        value = self.value if self else default
        if not isinstance(value, str):
            raise self.expected("a string")
        return value

    def flag(self, default: bool | None = None) -> bool:
        """The boolean. Without a default it is required."""
        value = self.value if self else default
        if not isinstance(value, bool):
            raise self.expected("true or false")
        return value

    def number(self, default: float | None = None) -> float:
        """The number, which some engines write as a string. Without a default it is required."""
        try:
            number = float(self.value if self or default is None else default)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number) or isinstance(self.value, bool):
            raise self.expected("a finite number")
        return number

    def confidence(self) -> float | None:
        """A score from 0 to 1, or None if it is absent."""
        if not self:
            return None
        if not 0 <= (number := self.number()) <= _MOST_CONFIDENCE:
            raise self.expected("a confidence from 0 to 1")
        return min(number, 1.0)

    def channel(self) -> str:
        """The name of a numbered audio channel. Serialisers drop a 0, so it is the unnamed one."""
        return str(self.number(0) or "")

    def quoted(self) -> str:
        """The string, made safe to put in a message."""
        return repr(self.text("")[:_QUOTED_CHARACTERS])

    def expected(self, wanted: str) -> ForeignError:
        return ForeignError(f"expected {wanted}", field=self.path or None)

    def refusal(self, reason: str) -> TurnError:
        return TurnError(reason, field=self.path or None)

    def failure(self) -> TurnError:
        """The error for a node that holds the recogniser's own, as a string or an object."""
        cause = self if isinstance(self.value, str) else self["message"]
        return self.refusal(f"the recogniser reported an error: {cause.quoted()}")

    def unfinished(self) -> TurnError:
        """The error for a node that holds the status of a job without a result."""
        return self.refusal(
            f"the job's status is {self.quoted()}; send the transcript of a finished job"
        )
