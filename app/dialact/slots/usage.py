"""What a bot's labelled examples show about the way its values are said."""

from msgspec import Struct


class SlotUsage(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    needs_year: bool = False  # as a date of birth does
    unit: str | None = None  # of most of its durations, and so of a bare "five"
    evenings: bool = False  # whether its times are mostly in the evening, and never before noon
    suffixes: tuple[str, ...] = ()  # units that the grammar takes for scales: "k" of "2700 K"
    fewest_digits: int = 0  # that a whole code may have
    acts: tuple[str, ...] = ()  # the acts whose examples have this slot
    contexts: tuple[tuple[str, str], ...] = ()  # pairs of an act and words such as "in the _"
    closed_by: tuple[str, ...] = ()  # the slots that end a range which it starts


class Usage(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    slots: dict[str, SlotUsage] = {}
    month_first: bool | None = None  # in dates such as "3/25"
    words: tuple[str, ...] = ()  # of the examples, if a slot has `contexts`; any other is unknown
    # Checks on values that the bot's own examples would fail, and that are therefore switched off.
    waived: tuple[str, ...] = ()


NO_USAGE = SlotUsage()
