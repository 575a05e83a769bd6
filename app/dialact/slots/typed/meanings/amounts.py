"""Numbers, ordinals and money."""

from datetime import datetime

from msgspec import Struct

from dialact.result import Resolved
from dialact.slots.typed.conventions import Conventions
from dialact.slots.typed.meanings.nothing import NOTHING, Nothing

_TOO_LARGE = 10**15  # for a JSON number to hold exactly
_TENS = range(20, 100, 10)
_PRECISION = ".15g"  # drops the binary noise of a product such as 1.1 * 1000


def tidy(value: float) -> int | float:
    if isinstance(value, int):
        return value
    value = float(format(value, _PRECISION))
    return int(value) if value.is_integer() else value


class Amount(Struct, frozen=True, gc=False):
    value: int | float
    unit: str | None = None
    others: tuple[int | float, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.value} {self.unit}" if self.unit else str(self.value)

    def resolve(self, kind: str, now: datetime | None, conventions: Conventions) -> Resolved:
        return Resolved(kind, self.value, self.unit, self.others)


ONE = Amount(1)


def amount(value: int, over: int = 1) -> Amount:
    return Amount(value if over == 1 else tidy(value / over))


def scaled(
    number: Amount = ONE, scale: int = 1, over: int = 1, currency: str = ""
) -> Amount | Nothing:
    """`number` times `scale`, divided by `over`, and in `currency` if there is one."""
    value, others = number.value, number.others
    if scale != over:
        value, *rest = (tidy(reading * scale / over) for reading in (value, *others))
        others = tuple(rest)
    return Amount(value, currency or number.unit, others) if value < _TOO_LARGE else NOTHING


def plus(number: Amount, fraction: Amount) -> Amount | None:
    """As in "two and a half", or "a million and a half", where it is half a million."""
    if not isinstance(number.value, int):
        return None
    scale = next(
        s for s in (10**9, 10**6, 10**3, 1) if s == 1 or 0 == number.value % s < number.value
    )
    return Amount(tidy(number.value + fraction.value * scale))


def grouped(first: int, last: float, middle: int | None = None) -> Amount:
    """Thousands that are set apart by spaces."""
    return Amount(tidy((first if middle is None else first * 1000 + middle) * 1000 + last))


def with_cents(price: Amount, cents: int) -> Amount | None:
    if not isinstance(price.value, int):
        return None
    return Amount(tidy(price.value + cents / 100), price.unit)


def hundreds(first: int, last: int) -> Amount:
    """As in "room two twenty"."""
    return Amount(first * 100 + last)


def price_or_hundreds(first: int, last: int, currency: str | None = None) -> Amount | Nothing:
    """A bare "two fifty" is more often 2.50, and "two fifty dollars" 250."""
    whole = first * 100 + last
    if currency and first in _TENS and last - last % 10 == first:
        return Amount(last, currency, (whole,))  # a fresh start: "seventy, seventy two dollars"
    if currency and first in _TENS and last in _TENS:
        return NOTHING  # an estimate: "forty, fifty dollars"
    price = whole / 100 if last else first
    return Amount(whole, currency, (price,)) if currency else Amount(price, None, (whole,))


BUILDERS = (amount, scaled, plus, grouped, with_cents, hundreds, price_or_hundreds)
