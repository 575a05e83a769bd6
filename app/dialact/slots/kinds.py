"""What a slot can take."""

from typing import Literal, get_args

from msgspec import Struct

ValueType = Literal["number", "ordinal", "money", "date", "time", "duration", "digits"]
VALUE_TYPES: tuple[ValueType, ...] = get_args(ValueType)


class PatternKind(Struct, frozen=True, forbid_unknown_fields=True):
    """Values that match a regular expression, such as order numbers."""

    pattern: str


# A "list" takes only its listed values and their synonyms, and a "text" any words.
SlotKind = Literal["list", "text"] | ValueType | PatternKind
