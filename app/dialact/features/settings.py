"""What a model says about how its features are counted."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class FeatureSettings(Struct, frozen=True, forbid_unknown_fields=True):
    sets: tuple[str, ...]
    order: Annotated[int, Meta(ge=1, le=6)] = 3
    network_order: Annotated[int, Meta(ge=1, le=6)] | None = None  # `order` if absent
    # An occurrence of a network n-gram that is less likely than this is not counted.
    floor: Annotated[float, Meta(ge=0, le=1)] = 1e-3
    # How many hypotheses are read, and whether each counts by its posterior or as one.
    depth: Annotated[int, Meta(ge=1)] = 10
    weighting: Literal["posterior", "equal"] = "posterior"
    # What is done to a count. "presence" caps it at 1.
    scaling: Literal["sqrt", "cbrt", "count", "presence"] = "sqrt"
    # Whether values shrink with the square root of the best hypothesis's length in letters.
    per_length: bool = False
