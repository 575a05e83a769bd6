"""The value of words that have a type's form but name nothing, such as "February 30th"."""

from enum import Enum


class Nothing(Enum):
    """It is never reported, but it hides its own fragments, as any value does."""

    NOTHING = "nothing"


NOTHING = Nothing.NOTHING


def nothing(**_: object) -> Nothing:
    return NOTHING


BUILDERS = (nothing,)
