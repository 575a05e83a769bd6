"""A stretch of words that is a typed value."""

from datetime import datetime
from typing import Protocol

from msgspec import Struct

from dialact.result import Resolved
from dialact.slots.typed.conventions import NO_CONVENTIONS, Conventions


class Meaning(Protocol):
    """What words stand for, before the clock is known."""

    @property
    def key(self) -> str: ...

    def resolve(
        self, kind: str, now: datetime | None, conventions: Conventions
    ) -> Resolved | None: ...


class TypedMatch(Struct, frozen=True, gc=False):
    """`start` and `end` index words. Matches that differ only in form have the same `key`."""

    start: int
    end: int
    type: str  # a `ValueType`, or "pattern"
    key: str
    meaning: Meaning
    written: str | None = None  # its text, if that has marks which the words lack: "50%"

    def resolve(
        self, now: datetime | None = None, conventions: Conventions = NO_CONVENTIONS
    ) -> Resolved | None:
        """The value at `now`, by default the machine's clock.

        None if there is then no such day, as for "the 30th of next month" in January.
        """
        try:
            return self.meaning.resolve(self.type, now, conventions)
        except OverflowError:  # past the year 9999
            return None


class Code(Struct, frozen=True, gc=False):
    """Digits, or the text that a pattern matched."""

    key: str

    def resolve(self, kind: str, now: datetime | None, conventions: Conventions) -> Resolved:
        return Resolved(kind, self.key)
