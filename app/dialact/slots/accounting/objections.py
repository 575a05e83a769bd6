"""Finds the words that bear on a reading's values, and that it does not account for."""

from collections.abc import Iterator
from itertools import pairwise

from dialact.acts import DENY
from dialact.features.phrasing import is_function_word
from dialact.slots.accounting.leftovers import counts_things, left_over, taken_for_text
from dialact.slots.accounting.modifiers import HARMLESS, RECURRENCE, modifiers_of
from dialact.slots.accounting.reading import (
    UNITS,
    Objection,
    Reading,
    Value,
    is_a_value,
    two_values,
)
from dialact.slots.accounting.unlisted import unlisted
from dialact.slots.mentions import Slots
from dialact.slots.typed.ranges import LOWER, UPPER, range_words

_AMOUNTS = ("number", "money", "duration")
_MOST_VALUES = 50  # a reading with more is no one's single turn


def objections(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """The most telling come first."""
    sentence, values = reading.sentence, reading.values
    if len(values) > _MOST_VALUES:
        yield Objection("too many values", values[-1].slot, values[0].start, values[-1].end)
        return
    typed = [value for value in values if value.match and value.match.type != "pattern"]
    for check in _modifier_before, _modifier_after:
        for value in typed:
            yield from check(value, reading, slots)
    yield from _compared(reading, slots)
    if sentence.has_typed:
        yield from left_over(reading, slots)
        yield from taken_for_text(reading, slots)
        for value in typed:
            yield from _too_short(value, slots)
            if value.slot.lower() not in reading.prompted:
                yield from _misplaced(value, reading, slots)
    if typed:
        yield from _recurrence(reading, slots)
    if len(typed) > 1:
        yield from _split_apart(typed, reading, slots)
    if reading.act in slots.contexts:
        yield from unlisted(reading, slots)
    if len(values) > 1:
        yield from _doubled(reading, slots)


def _modifier_before(value: Value, reading: Reading, slots: Slots) -> Iterator[Objection]:
    """As in "every other Friday" and "half of $50"."""
    assert value.match
    words, slot, start, end = reading.sentence.words, value.slot, value.start, value.end
    table, kind = modifiers_of(slots.language), value.match.type
    found = table.before[kind].before(words, start)
    if not found and start and words[start - 1] in table.words.links:
        found = table.before[kind].before(words, start - 1)
    if found and found[0] != HARMLESS and not is_a_value(found[1], reading, slots):
        bounds_another = found[0] in (LOWER, UPPER, "range") and _has_partner(value, reading)
        ranges = range_words(slots.language, kind)
        # In "raise it up to $50", the bound's words only lead to the new value.
        is_new = ranges.is_through(words[found[1] : start]) and ranges.is_change(words, start)
        if not (bounds_another or is_new):
            yield Objection(f"{slot}: {found[0]}", slot, found[1], end)


def _modifier_after(value: Value, reading: Reading, slots: Slots) -> Iterator[Objection]:
    """As in "7 pm Eastern" and "$30 a month"."""
    assert value.match
    words, slot, start, end = reading.sentence.words, value.slot, value.start, value.end
    table, kind = modifiers_of(slots.language), value.match.type
    if end == len(words) or is_a_value(end, reading, slots):
        return
    following, found = words[end], table.after[kind].after(words, end)
    if not found and kind in _AMOUNTS and slots.typed.word_class(following) in UNITS:
        found = "unit", end + 1
    elif not found and kind == "time" and "time" in words[end + 1 : end + 3]:
        last = words.index("time", end + 1)  # "London time", "New York time"
        if not any(map(is_function_word, words[end:last])) and not reading.value_at(last - 1):
            found = "time zone", last + 1
    if found and found[0] != HARMLESS:
        unit = following.removesuffix("s") if found[0] == "unit" else found[0]
        if unit not in slot.lower():  # "two nights" is just what the slot `nights` takes
            yield Objection(f"{slot}: {unit}", slot, start, found[1])


def _compared(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """As in "something bigger than a compact"."""
    words, table = reading.sentence.words, modifiers_of(slots.language).words
    for value in () if table.comparing.isdisjoint(words) else reading.values:
        at = value.start - 1 - (words[value.start - 1] in table.determiners)
        if at > 0 and words[at] in table.comparing and not value.match and value.item.act != DENY:
            yield Objection(f"{value.slot}: comparison", value.slot, at - 1, value.end)


def _recurrence(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """A turn that ends in "monthly" or "every hour", however far its values are."""
    words, table = reading.sentence.words, modifiers_of(slots.language).before["date"]
    found = table.before(words, len(words))
    if not found and slots.typed.word_class(words[-1]) in UNITS:
        found = table.before(words, len(words) - 1)
    if found and found[0] == RECURRENCE and not reading.value_at(len(words) - 1):
        slot = next(value.slot for value in reversed(reading.values) if value.match)
        yield Objection(f"{slot}: {RECURRENCE}", slot, found[1], len(words))


def _has_partner(value: Value, reading: Reading) -> bool:
    """Whether another slot has a value of the same type, and so may be a range's other end."""
    assert value.match
    kind = value.match.type
    return any(v.match and v.match.type == kind and v.slot != value.slot for v in reading.values)


def _too_short(value: Value, slots: Slots) -> Iterator[Objection]:
    """A code with too few digits is a part of one, or some other number."""
    assert value.match
    if len(value.match.key) < slots.usage_of(value.slot).fewest_digits:
        yield Objection(f"{value.slot}: few digits", value.slot, value.start, value.end)


def _misplaced(value: Value, reading: Reading, slots: Slots) -> Iterator[Objection]:
    """A bare number that nobody asked for, in a slot that it does not resemble."""
    assert value.match
    slot, kind = value.slot, value.match.type
    mention = reading.sentence.mentions.get((value.start, value.end))
    if kind == "number" and mention and "time" in mention.typed and "time" in slots.kinds.values():
        before = reading.sentence.words[max(value.start - 1, 0) : value.start]
        if not modifiers_of(slots.language).words.clock_leads.isdisjoint(before):
            yield Objection(f"{slot}: time", slot, value.start - 1, value.end)  # "at 2"
    is_bare = kind == "money" and mention and "number" in mention.typed
    if is_bare and counts_things(value.end, reading, slots) and not reading.value_at(value.end):
        yield Objection(f"{slot}: count", slot, value.start, value.end + 1)


def _split_apart(typed: list[Value], reading: Reading, slots: Slots) -> Iterator[Objection]:
    """A bare number that belongs with the value beside it, but got a slot of another type."""
    words, mentions = reading.sentence.words, reading.sentence.mentions
    links = modifiers_of(slots.language).words.alternatives
    for first, last in pairwise(typed):
        is_linked = last.start == first.end + 1 and words[first.end] in links
        shares_unit = slots.kinds[first.slot] in _AMOUNTS and last.end - last.start > 1
        # "At 5 or 6", and "five or six hundred pounds".
        if is_linked and (slots.kinds[first.slot] != slots.kinds[last.slot] or shares_unit):
            for value in first, last:
                if "number" in mentions[value.start, value.end].typed:
                    yield Objection(
                        f"{value.slot}: half a range", value.slot, first.start, last.end
                    )


def _doubled(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """Two values of one slot that are not joined as the items of a list are."""
    by_role: dict[tuple[str, str], list[Value]] = {}
    for value in reading.values:
        by_role.setdefault((value.item.act, value.slot), []).append(value)
    if len(by_role) == len(reading.values):
        return
    words, joiners = reading.sentence.words, modifiers_of(slots.language).words.joiners
    for (act, slot), values in by_role.items():
        if len({value.resolved or value.item.value for value in values}) > 1 and act != DENY:
            # Only the last two need a word between them: "Ana, Lee and Mike".
            first, last = list(pairwise(values))[-1]
            between = words[first.end : last.start]
            is_sum = slots.kinds[slot] == "number" and len(between) > 1  # "2 adults and 3 children"
            if joiners and (is_sum or joiners.isdisjoint(between)):
                yield Objection(two_values(slot), slot, values[0].start, last.end)
