"""Lengths of time."""

from datetime import datetime

from msgspec import Struct

from dialact.result import Resolved
from dialact.slots.typed.conventions import Conventions
from dialact.slots.typed.meanings.amounts import ONE, Amount
from dialact.slots.typed.meanings.nothing import NOTHING, Nothing

DAY = 86_400
# Each unit in months, days and seconds, from the largest. Months and days differ in length.
_UNITS = {
    "year": (12, 0, 0),
    "month": (1, 0, 0),
    "fortnight": (0, 14, 0),
    "week": (0, 7, 0),
    "day": (0, 1, 0),
    "hour": (0, 0, 3600),
    "minute": (0, 0, 60),
    "second": (0, 0, 1),
}
_RANKS = {unit: rank for rank, unit in enumerate(_UNITS)}
_DAYS_IN_A_MONTH = 30  # for "half a month"


class Duration(Struct, frozen=True, gc=False):
    months: int
    days: int
    seconds: int
    last_unit: str

    @property
    def key(self) -> str:
        """ISO 8601, with each part in the largest unit that it fills exactly."""
        months, seconds = self.months, self.seconds
        text = "P"
        if months:
            text += f"{months}M" if months % 12 else f"{months // 12}Y"
        if self.days or (text == "P" and not seconds):
            text += f"{self.days}D"
        if seconds % 60:
            return f"{text}T{seconds}S"
        if seconds % 3600:
            return f"{text}T{seconds // 60}M"
        return f"{text}T{seconds // 3600}H" if seconds else text

    def resolve(self, kind: str, now: datetime | None, conventions: Conventions) -> Resolved:
        return Resolved(kind, self.key)


class Count(Struct, frozen=True, gc=False):
    """A bare number that answers "for how long?". It counts the unit that its slot usually has."""

    number: Amount

    @property
    def key(self) -> str:
        return self.number.key

    def resolve(self, kind: str, now: datetime | None, conventions: Conventions) -> Resolved | None:
        duration = length(conventions.unit, self.number) if conventions.unit else None
        return Resolved(kind, duration.key) if isinstance(duration, Duration) else None


def length(unit: str, number: Amount = ONE, fraction: Amount | None = None) -> Duration | Nothing:
    count = number.value + (fraction.value if fraction else 0)
    months, days, seconds = _UNITS[unit]
    whole_months, part = divmod(months * count, 1)
    whole_days, part = divmod(days * count + round(part * _DAYS_IN_A_MONTH), 1)
    total = round(seconds * count + part * DAY)
    if count and not (whole_months or whole_days or total):
        return NOTHING
    return Duration(int(whole_months), int(whole_days), total, unit)


def longer(first: Duration, last: Duration) -> Duration | None:
    """As in "two hours and ten minutes". Units must fall, which also bounds the rule's depth."""
    if _RANKS[last.last_unit] <= _RANKS[first.last_unit]:
        return None
    months, days = first.months + last.months, first.days + last.days
    return Duration(months, days, first.seconds + last.seconds, last.last_unit)


def with_sixtieths(first: Duration, count: int) -> Duration | None:
    """As in "two hours thirty" and "two minutes thirty"."""
    unit = {"hour": "minute", "minute": "second"}.get(first.last_unit)
    return longer(first, Duration(0, 0, count * _UNITS[unit][2], unit)) if unit else None


def whole_weeks(duration: Duration) -> Duration | None:
    return duration if duration.last_unit in ("week", "fortnight") else None


BUILDERS = (length, longer, with_sixtieths, whole_weeks)
