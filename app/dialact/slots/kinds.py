"""What a slot can take."""

from typing import Literal, get_args

from msgspec import Struct

ValueType = Literal["number", "ordinal", "money", "date", "time", "duration", "digits"]
VALUE_TYPES: tuple[ValueType, ...] = get_args(ValueType)


class PatternKind(Struct, frozen=True, forbid_unknown_fields=True):
    """Values that match a regular expression, such as order numbers."""

    pattern: str


class TypeOptions(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a typed slot's words are resolved."""

    tense: Literal["past", "future"] | None = None  # None if training is to infer it
    ranges: bool = False


# A "list" takes only its listed values and their synonyms, and a "text" any words.
SlotKind = Literal["list", "text"] | ValueType | PatternKind


def split_language_tag(tag: str) -> tuple[str, str | None]:
    """The language and region of a BCP 47 tag: ("en", "US") of "en-US"."""
    language, *subtags = tag.replace("_", "-").split("-")
    return language.lower(), next((each.upper() for each in subtags if len(each) == 2), None)
