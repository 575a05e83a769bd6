"""Objects to numbers and words of time that no value of a reading takes up."""

from collections.abc import Iterator, Mapping

from dialact.acts import INFORM
from dialact.features.phrasing import class_of
from dialact.slots.accounting.modifiers import modifiers_of
from dialact.slots.accounting.reading import (
    Objection,
    Reading,
    two_values,
)
from dialact.slots.mentions import Slots
from dialact.slots.typed import TypedMatch
from dialact.slots.typed.meanings.times import FromNow

_UNCOUNTED = ("part", "now", "person")  # those that make no value by themselves
_MOMENTS = ("date", "time")
_LONGEST_AMOUNT = 10  # words


def left_over(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """Numbers and words of time that no value takes up, the longest stretches first."""
    sentence, values = reading.sentence, reading.values
    words, finder = sentence.words, slots.typed
    taken = {place for value in values for place in range(value.start, value.end)}
    loose = [
        place
        for place, word in enumerate(words)
        if place not in taken and finder.is_trigger(word) and _counts(reading, slots, place)
    ]
    if not loose:
        return
    money = next((v for v in values if v.match and v.match.type == "money"), None)
    for place in loose if money else ():
        if (
            money
            and finder.word_class(words[place]) == "currency"
            and not _is_typed(place, reading)
        ):
            edges = min(money.start, place), max(money.end, place + 1)
            yield Objection(f"{money.slot}: currency", money.slot, *edges)
    yield from _offsets(loose, reading, slots)
    stretches: list[tuple[int, int, Mapping[str, TypedMatch | None]]]
    stretches = [(start, end, {kind: None}) for start, end, kind in sentence.unreadable]
    stretches += [(*place, each.typed) for place, each in sentence.mentions.items() if each.typed]
    pending, given = set(loose), {value.match.key for value in values if value.match}
    for start, end, typed in sorted(stretches, key=lambda each: each[0] - each[1]):
        if pending.isdisjoint(range(start, end)):
            continue
        pending.difference_update(range(start, end))
        if any(match and match.key in given for match in typed.values()):
            yield from _counted_again(start, end, reading, slots)
            continue  # any other value may be said again
        kinds: list[str] = [kind for kind in typed if kind in slots.types]
        if "number" in kinds and counts_things(end, reading, slots):
            kinds = ["number"]  # "four tyres" is no time, amount or code
        if cut := next((v for v in values if v.match and v.start < end and start < v.end), None):
            name = f"{cut.slot}: part of {' or '.join(kinds)}"
            yield Objection(name, cut.slot, min(start, cut.start), max(end, cut.end))
        elif wanting := _slots_wanting(kinds, reading, slots):
            if set(wanting).isdisjoint(reading.elsewhere):
                yield Objection(f"{reading.act}: spare {wanting[0]}", wanting[0], start, end)
        elif "number" in typed and (beside := reading.value_at(start - 1)) and beside.match:
            if end == len(words):  # as in "at 2 pm 47"
                yield Objection(f"{beside.slot}: spare number", beside.slot, beside.start, end)
        elif values and (time := typed.get("time")) and len(kinds) <= 2:
            scheduling = modifiers_of(slots.language).words.scheduling
            soon = isinstance(time.meaning, FromNow) and time.meaning.seconds > 0
            if soon or (start and words[start - 1] in scheduling):
                yield Objection(f"{reading.act}: spare time", None, start, end)


def _offsets(loose: list[int], reading: Reading, slots: Slots) -> Iterator[Objection]:
    """A unit of time that moves a date or time from afar: "an hour before my taxi at nine"."""
    words, after = reading.sentence.words, modifiers_of(slots.language).after["duration"]
    for place in loose:
        found = slots.typed.word_class(words[place]) == "unit" and after.after(words, place + 1)
        later = [v for v in reading.values if v.start > place and slots.kinds[v.slot] in _MOMENTS]
        if found and found[0] == "offset" and later:
            yield Objection(f"{later[0].slot}: offset", later[0].slot, place, later[0].end)


def _counted_again(start: int, end: int, reading: Reading, slots: Slots) -> Iterator[Objection]:
    """The same number for something else is a second value: "two adults and two children"."""
    words, joiners = reading.sentence.words, modifiers_of(slots.language).words.joiners
    for value in reading.values if start and words[start - 1] in joiners else ():
        is_same = words[value.start : value.end] == words[start:end]
        if is_same and slots.kinds[value.slot] == "number":
            yield Objection(two_values(value.slot), value.slot, value.start, end)


def taken_for_text(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """A currency or an impossible date, such as "February 30th", that free text has taken."""
    money = next((v for v in reading.values if v.match and v.match.type == "money"), None)
    for each in reading.values if money else ():
        is_word = slots.kinds[each.slot] == "text" and each.end - each.start == 1
        word = reading.sentence.words[each.start]
        if (
            money
            and is_word
            and each.start > money.end
            and slots.typed.word_class(word) == "currency"
        ):
            yield Objection(f"{each.slot}: currency", money.slot, money.start, each.end)
    for start, end, kind in reading.sentence.unreadable:
        value = reading.value_at(end - 1)
        if value and slots.kinds[value.slot] == "text":
            for slot in _slots_wanting([kind], reading, slots)[:1]:
                yield Objection(f"{value.slot}: {kind}", slot, start, end)


def _is_typed(place: int, reading: Reading) -> bool:
    mentions = reading.sentence.mentions
    return any(
        (start, place + 1) in mentions and mentions[start, place + 1].typed
        for start in range(max(place - _LONGEST_AMOUNT, 0), place)
    )


def _counts(reading: Reading, slots: Slots, place: int) -> bool:
    """Whether a number or word of time means what it says: the "one" of "that one" does not."""
    words, table = reading.sentence.words, modifiers_of(slots.language).words
    word, before = words[place], words[place - 1] if place else ""
    if word in table.idle or slots.typed.word_class(word) in _UNCOUNTED:
        within = (start <= place < end for start, end, _ in reading.sentence.unreadable)
        return (word == "one" and before in table.counting) or any(within)
    return True


def counts_things(end: int, reading: Reading, slots: Slots) -> bool:
    """Whether a plural follows the number that ends at `end`."""
    words, table = reading.sentence.words, modifiers_of(slots.language).words
    if " ".join(words[end : end + 2]) in table.groups:
        return True
    return end < len(words) and class_of(words[end]) == "*s" and words[end] not in table.closers


def _slots_wanting(kinds: list[str], reading: Reading, slots: Slots) -> list[str]:
    """The slots of those types that the act has in the examples, or that the system asked for."""
    filled = {value.slot for value in reading.values}
    wanting = [
        slot
        for slot, kind in slots.kinds.items()
        if kind in kinds
        and (
            slot in filled
            or (reading.act == INFORM and slot.lower() in reading.prompted)
            or reading.act in slots.usage_of(slot).acts
        )
    ]
    return sorted(wanting, key=filled.__contains__)
