"""The value of words that have a type's form but name nothing, such as "February 30th"."""

from enum import Enum


class Nothing(Enum):
    """It is never reported, but it hides its own fragments, as any value does."""

    NOTHING = "nothing"  # a value that cannot be read, so a reading that omits it is incomplete
    IDIOM = "idiom"  # words that only look like a value, as "may" does in "may I"


NOTHING = Nothing.NOTHING


def nothing(**_: object) -> Nothing:
    return NOTHING


def idiom(**_: object) -> Nothing:
    return Nothing.IDIOM


BUILDERS = (nothing, idiom)
