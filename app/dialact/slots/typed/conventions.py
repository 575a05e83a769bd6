"""What a slot or a region settles that a value's words leave open."""

from msgspec import Struct


class Conventions(Struct, frozen=True, gc=False):
    past: bool = False  # whether "Friday" is the last one, and not the next
    month_first: bool | None = None  # in "3/4"; None if nothing settles the order
    unit: str | None = None  # of a duration that is said as a bare number
    evenings: bool = False  # whether "eight" is first of all in the evening


NO_CONVENTIONS = Conventions()
