"""Times of day."""

from datetime import datetime, timedelta
from functools import cache

from msgspec import Struct

from dialact.result import Resolved
from dialact.slots.typed.conventions import Conventions
from dialact.slots.typed.meanings.durations import Duration
from dialact.slots.typed.meanings.nothing import NOTHING, Nothing

_HALF_DAY, _WHOLE_DAY = 720, 1440  # in minutes
# The hour at which each part of the day starts. A time is placed in the twelve hours from there.
# With no part said, the twelve hours in which most things are booked come first.
_STARTS = {"": 8, "am": 0, "pm": 12, "morning": 0, "afternoon": 11, "evening": 13, "night": 18}
EXACT = "exact"  # the part of a time on the 24-hour clock


@cache
def _written(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


class Clock(Struct, frozen=True, gc=False):
    """`minutes` count from the `hour` that was named, so "quarter to four" has -15."""

    hour: int
    minutes: int
    part: str

    def readings(self) -> tuple[int, ...]:
        """In minutes since midnight, the likeliest first."""
        said = self.hour * 60 + self.minutes
        if self.part == EXACT:
            return (said % _WHOLE_DAY,)
        # "am" and "pm" go with the hour that is named, and "in the morning" with the whole time.
        shift = self.minutes if self.part in ("am", "pm", "") else 0
        start = _STARTS[self.part] * 60
        placed = (start + (said - shift - start) % _HALF_DAY + shift) % _WHOLE_DAY
        doubtful = not self.part or (self.hour == 12 and shift < 0)
        return (placed, (placed + _HALF_DAY) % _WHOLE_DAY) if doubtful else (placed,)

    def likeliest_first(self, conventions: Conventions) -> tuple[int, ...]:
        readings = self.readings()
        return tuple(sorted(readings, reverse=True)) if conventions.evenings else readings

    @property
    def key(self) -> str:
        readings = self.readings()
        if len(readings) == 1:
            return _written(readings[0])
        morning = readings[0] % _HALF_DAY
        return f"{_written(morning)}|{_written(morning + _HALF_DAY)}"

    def resolve(self, kind: str, now: datetime | None, conventions: Conventions) -> Resolved:
        value, *others = map(_written, self.likeliest_first(conventions))
        return Resolved(kind, value, None, tuple(others))


class FromNow(Struct, frozen=True, gc=False):
    seconds: int

    @property
    def key(self) -> str:
        return f"now{self.seconds:+}s"

    def resolve(self, kind: str, now: datetime | None, conventions: Conventions) -> Resolved:
        then = (now or datetime.now()) + timedelta(seconds=self.seconds)
        return Resolved(kind, f"{then:%H:%M}")


def clock(hour: int, minutes: int = 0, sign: int = 1, part: str = "") -> Clock | Nothing:
    if hour > 24 or minutes > 59 or (hour == 24 and minutes * sign > 0 and part != EXACT):
        return NOTHING
    return Clock(hour, minutes * sign, part if 0 < hour <= 12 else EXACT)


def clock_of_digits(digits: str) -> Clock | Nothing:
    """From "730", or "0730", whose zero shows the 24-hour clock."""
    return clock(int(digits[:-2]), int(digits[-2:]), part=EXACT if digits[0] == "0" else "")


def likely_clock(digits: str) -> Clock | None:
    """Digits with nothing to mark them as a time: "730" or "1900", but not "500" or "1234"."""
    time = clock_of_digits(digits)
    if isinstance(time, Nothing) or time.minutes % 5 or not (time.minutes or time.part == EXACT):
        return None
    return time


def in_part(time: Clock, part: str) -> Clock | Nothing:
    """`time` in a part of the day. There is no "15:00 in the morning"."""
    placed = Clock(time.hour, time.minutes, part)
    if time.hour <= 12 and part != EXACT:
        return placed
    exact = Clock(time.hour, time.minutes, EXACT)
    return exact if part in (EXACT, "night") or exact.readings() == placed.readings() else NOTHING


def hinted(time: Clock, part: str) -> Clock | None:
    """`time` in a part of the day that nearby words name, unless it has its own."""
    return None if time.part else Clock(time.hour, time.minutes, part)


def before(time: Clock, end: Clock) -> Clock | None:
    """The start of a range, from its end: "from 7 to 9 pm"."""
    ends = end.readings()
    if time.part or len(ends) > 1:
        return None
    start = min(time.readings(), key=lambda reading: (ends[0] - reading - 1) % _WHOLE_DAY)
    return Clock(*divmod(start, 60), EXACT)


def offset(time: Clock, duration: Duration, sign: int) -> Clock | None:
    """As in "an hour before noon"."""
    minutes, seconds = divmod(duration.seconds, 60)
    if duration.months or duration.days or seconds or minutes >= _HALF_DAY:
        return None
    return Clock(time.hour, time.minutes + sign * minutes, time.part)


def from_now(duration: Duration | None = None, sign: int = 1) -> FromNow | None:
    if duration is None:
        return FromNow(0)
    return None if duration.months or duration.days else FromNow(sign * duration.seconds)


BUILDERS = (clock, clock_of_digits, likely_clock, in_part, hinted, before, offset, from_now)
