"""Finds the words that bear on a reading's values, and that it does not account for."""

from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise

from dialact.acts import DENY, INFORM
from dialact.features.phrasing import class_of
from dialact.input.tokens import Words
from dialact.slots.accounting.modifiers import HARMLESS, RECURRENCE, modifiers_of
from dialact.slots.accounting.reading import Objection, Reading, Value
from dialact.slots.mentions import Slots
from dialact.slots.typed import TypedMatch
from dialact.slots.typed.meanings.times import FromNow
from dialact.slots.typed.ranges import LOWER, UPPER, range_words

_UNITS = ("unit", "stretch", "currency", "cent")  # classes of the grammar's words
_UNCOUNTED = ("part", "now", "person")  # those that make no value by themselves
_AMOUNTS = ("number", "money", "duration")
_LONGEST_UNLISTED = 3  # words
_LONGEST_AMOUNT = 10  # words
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
    if sentence.has_typed:
        yield from _left_over(reading, slots)
        yield from _taken_for_text(reading, slots)
        for value in typed:
            yield from _too_short(value, slots)
            if value.slot.lower() not in reading.prompted:
                yield from _misplaced(value, reading, slots)
    if typed:
        yield from _recurrence(reading, slots)
    if len(typed) > 1:
        yield from _split_apart(typed, reading, slots)
    if reading.act in slots.contexts:
        yield from _unlisted(reading, slots)
    if len(values) > 1:
        yield from _doubled(reading, slots)


def _is_function_word(word: str) -> bool:
    return class_of(word).isupper()


def _modifier_before(value: Value, reading: Reading, slots: Slots) -> Iterator[Objection]:
    """As in "every other Friday" and "half of $50"."""
    assert value.match
    words, slot, start, end = reading.sentence.words, value.slot, value.start, value.end
    table, kind = modifiers_of(slots.language), value.match.type
    found = table.before[kind].before(words, start)
    if not found and start and words[start - 1] in table.words.links:
        found = table.before[kind].before(words, start - 1)
    if found and found[0] != HARMLESS and not _is_a_value(found[1], reading, slots):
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
    if end == len(words) or _is_a_value(end, reading, slots):
        return
    following, found = words[end], table.after[kind].after(words, end)
    if not found and kind in _AMOUNTS and slots.typed.word_class(following) in _UNITS:
        found = "unit", end + 1
    elif not found and kind == "time" and "time" in words[end + 1 : end + 3]:
        last = words.index("time", end + 1)  # "London time", "New York time"
        if not any(map(_is_function_word, words[end:last])) and not reading.value_at(last - 1):
            found = "time zone", last + 1
    if found and found[0] != HARMLESS:
        unit = following.removesuffix("s") if found[0] == "unit" else found[0]
        if unit not in slot.lower():  # "two nights" is just what the slot `nights` takes
            yield Objection(f"{slot}: {unit}", slot, start, found[1])


def _recurrence(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """A turn that ends in "monthly" or "every hour", however far its values are."""
    words, table = reading.sentence.words, modifiers_of(slots.language).before["date"]
    found = table.before(words, len(words))
    if not found and slots.typed.word_class(words[-1]) in _UNITS:
        found = table.before(words, len(words) - 1)
    if found and found[0] == RECURRENCE and not reading.value_at(len(words) - 1):
        slot = next(value.slot for value in reversed(reading.values) if value.match)
        yield Objection(f"{slot}: {RECURRENCE}", slot, found[1], len(words))


def _is_a_value(place: int, reading: Reading, slots: Slots) -> bool:
    """Whether a word that could be something else is a value, as "Max" is in "pay Max $20".

    Any words can pass for free text, so those of a longer or a second text are not taken on trust.
    """
    value = reading.value_at(place)
    if value is None or slots.kinds[value.slot] != "text":
        return value is not None
    return value.end - value.start == sum(v.slot == value.slot for v in reading.values) == 1


def _has_partner(value: Value, reading: Reading) -> bool:
    """Whether another slot has a value of the same type, and so may be a range's other end."""
    assert value.match
    kind = value.match.type
    return any(v.match and v.match.type == kind and v.slot != value.slot for v in reading.values)


def _left_over(reading: Reading, slots: Slots) -> Iterator[Objection]:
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
    stretches: list[tuple[int, int, Mapping[str, TypedMatch | None]]]
    stretches = [(start, end, {kind: None}) for start, end, kind in sentence.unreadable]
    stretches += [(*place, each.typed) for place, each in sentence.mentions.items() if each.typed]
    pending, given = set(loose), {value.match.key for value in values if value.match}
    for start, end, typed in sorted(stretches, key=lambda each: each[0] - each[1]):
        if pending.isdisjoint(range(start, end)):
            continue
        pending.difference_update(range(start, end))
        if any(match and match.key in given for match in typed.values()):
            continue  # a value that is said again
        kinds: list[str] = [kind for kind in typed if kind in slots.types]
        if "number" in kinds and _counts_things(end, reading, slots):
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


def _taken_for_text(reading: Reading, slots: Slots) -> Iterator[Objection]:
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


def _counts_things(end: int, reading: Reading, slots: Slots) -> bool:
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
    if is_bare and _counts_things(value.end, reading, slots) and not reading.value_at(value.end):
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
                yield Objection(f"{slot}: two values", slot, values[0].start, last.end)


def _unlisted(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """Unknown words where the act's examples have a value: "on payday", "the bathroom lights"."""
    words, contexts = reading.sentence.words, slots.contexts[reading.act]
    filled = {value.slot for value in reading.values}.union(reading.elsewhere)
    table = modifiers_of(slots.language).words
    ending = table.closers | table.prepositions
    runs = groupby(range(len(words)), lambda place: _is_unknown(place, reading, slots))
    for places in [list(run) for is_unknown, run in runs if is_unknown]:
        start, end = places[0], places[-1] + 1
        lead, frame = contexts_of(words, start, end, slots.language)
        if end < len(words) and slots.typed.word_class(words[end]) in _UNITS:
            end += not reading.value_at(end)  # "on Founders Day"
        is_whole = end == len(words) or words[end] in ending or reading.value_at(end)
        for context in (
            (lead if is_whole else "", frame) if len(places) <= _LONGEST_UNLISTED else ()
        ):
            if (wanting := contexts.get(context)) and filled.isdisjoint(wanting):
                yield Objection(unknown_in(reading.act, context), wanting[0], start, end)


def contexts_of(words: Words, start: int, end: int, language: str) -> tuple[str, str]:
    """A value's place as "in the _" and as "the _ lights". Either is empty if it does not apply."""
    table, before = modifiers_of(language).words, words[max(start - 2, 0) : start]
    has_determiner = bool(before) and before[-1] in table.determiners
    lead = before if has_determiner else before[-1:]
    is_lead = lead and lead[0] in table.prepositions and lead[-1] not in table.vague_prepositions
    is_framed = has_determiner and end < len(words) and words[end].isalpha()
    is_framed = is_framed and not (_is_function_word(words[end]) or words[end] in table.closers)
    return (
        f"{' '.join(lead)} _" if is_lead else "",
        f"{before[-1]} _ {words[end]}" if is_framed else "",
    )


def unknown_in(act: str, context: str) -> str:
    """The kind of an objection to unknown words."""
    return f"{act}: unknown in {context}"


def _is_unknown(place: int, reading: Reading, slots: Slots) -> bool:
    word = reading.sentence.words[place]
    if word in reading.known_words or _is_function_word(word) or _is_a_value(place, reading, slots):
        return False
    closers = modifiers_of(slots.language).words.closers
    return not (slots.typed.is_trigger(word) or word in slots.lexicon.words or word in closers)
