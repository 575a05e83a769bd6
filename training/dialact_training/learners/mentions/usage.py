"""Learns from the labelled examples how a bot's values are said: their tense, units and company."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from math import ceil

from msgspec.structs import replace

from dialact.acts import NULL, Item
from dialact.input.tokens import Words, words_of
from dialact.slots.accounting.objections import objections
from dialact.slots.accounting.reading import Reading, Value
from dialact.slots.accounting.settling import range_ends, settle
from dialact.slots.accounting.unlisted import contexts_of, unknown_in
from dialact.slots.kinds import SlotKind, TypeOptions
from dialact.slots.mentions import Slots
from dialact.slots.sentence import Sentence
from dialact.slots.typed import parse_typed
from dialact.slots.typed.conventions import NO_CONVENTIONS
from dialact.slots.typed.meanings.days import Calendar, Day, Either
from dialact.slots.typed.meanings.durations import Duration
from dialact.slots.typed.meanings.times import Clock
from dialact.slots.usage import SlotUsage, Usage
from dialact_training.data.dataset import Example, Span
from dialact_training.learners.mentions.kinds import said

_BIRTH = re.compile(r"birth(?!day)|born|(?<![a-z])dob(?![a-z])", re.I)
_LONG_AGO = timedelta(10 * 365)  # a slot with dates this old cannot guess a year
_FIGURES = re.compile(r"(\d\d?)[/.-](\d\d?)(?:[/.-]\d{2,4})?")
_UNIT_NAME = re.compile(r"(?<![a-z])(year|month|week|day|night|hour|minute|second)s(?![a-z])")
_NOON, _EVENING = 12, 18
_MOSTLY = 2 / 3
_FIXED_FORMAT = 3  # different codes
_LONGEST_SUFFIX = 2  # letters

Labels = list[tuple[Example, Span]]


def _labels(examples: Sequence[Example]) -> defaultdict[str, Labels]:
    by_slot: defaultdict[str, Labels] = defaultdict(list)
    for example in examples:
        for span in example.spans or ():
            by_slot[span.slot].append((example, span))
    return by_slot


def _days(labels: Labels, locale: str) -> Iterator[tuple[Day, timedelta]]:
    """Each date that the user labelled, and how long before its turn it was."""
    for example, span in labels:
        words = words_of(span.value) if span.value else said(example, span)
        match = None if example.made_up else parse_typed(words, "date", locale)
        if match and isinstance(day := match.meaning, Day):
            now = example.turn.context.now or datetime.now()
            if found := match.resolve(now, NO_CONVENTIONS):
                yield day, now.date() - datetime.fromisoformat(str(found.value)).date()


def slot_options(
    kinds: Mapping[str, SlotKind],
    given: Mapping[str, TypeOptions],
    examples: Sequence[Example],
    locale: str,
) -> dict[str, TypeOptions]:
    """The recipe's options. A slot of births, or whose dates are all past, looks back."""
    options, labels = dict(given), _labels(examples)
    for slot, kind in kinds.items():
        own = options.get(slot, TypeOptions())
        if kind == "date" and own.tense is None:
            ages = [age for _, age in _days(labels[slot], locale)]
            if _BIRTH.search(slot) or (ages and min(ages).days >= 0 and max(ages).days > 0):
                options[slot] = replace(own, tense="past")
    return options


def _has_year(day: Day) -> bool:
    calendar = day.first if isinstance(day, Either) else day
    return isinstance(calendar, Calendar) and calendar.has_year


def _needs_year(slot: str, labels: Labels, locale: str) -> bool:
    days = list(_days(labels, locale))
    long_ago = _BIRTH.search(slot) or any(age > _LONG_AGO for _, age in days)
    return bool(long_ago) and all(_has_year(day) for day, _ in days)


def _month_first(labels: Labels) -> bool | None:
    """What dates such as "3/25" show, or those such as "3/4" that are labelled with their value."""
    orders = set()
    for example, span in labels:
        for word in () if example.made_up else said(example, span):
            if figures := _FIGURES.fullmatch(word):
                first, second = int(figures[1]), int(figures[2])
                if max(first, second) > 12:
                    orders.add(second > 12)
                elif first != second and (month := re.match(r"\d{4}-(\d\d)", span.value or "")):
                    orders.add(int(month[1]) == first)
    return orders.pop() if len(orders) == 1 else None


def _usual_unit(slot: str, labels: Labels, locale: str) -> str | None:
    if named := _UNIT_NAME.search(slot.lower()):
        return named[1].replace("night", "day")
    matches = (
        parse_typed(said(e, span), "duration", locale) for e, span in labels if not e.made_up
    )
    units = Counter(m.meaning.last_unit for m in matches if m and isinstance(m.meaning, Duration))
    return next((unit for unit, n in units.items() if n >= _MOSTLY * units.total()), None)


def _in_evenings(labels: Labels, locale: str) -> bool:
    own = [words_of(span.value or "") or said(e, span) for e, span in labels if not e.made_up]
    matches = (parse_typed(words, "time", locale) for words in own)
    times = [m.meaning.readings() for m in matches if m and isinstance(m.meaning, Clock)]
    hours = [readings[0] // 60 for readings in times if len(readings) == 1]
    late = sum(hour >= _EVENING for hour in hours)
    return late >= max(2, len(hours) / 2) and min(hours) >= _NOON


def _following(example: Example, span: Span) -> Words:
    return words_of(example.turn.hypotheses[0].said()[span.end :])[:1]


def _suffixes(labels: Labels, locale: str) -> tuple[str, ...]:
    """Units that stand after labelled numbers, and that the grammar would take for a scale."""
    following = {word for example, span in labels for word in _following(example, span)}
    short = (word for word in following if word.isalpha() and len(word) <= _LONGEST_SUFFIX)
    matches = ((word, parse_typed(("2", word), "number", locale)) for word in short)
    return tuple(sorted(word for word, match in matches if match and match.end == 2))


def _fewest_digits(codes: Collection[str]) -> int:
    """Several codes of one length show a fixed format. Otherwise half the shortest may do."""
    lengths = {len(code) for code in codes}
    shortest = min(lengths, default=0)
    return shortest if len(lengths) == 1 and len(codes) >= _FIXED_FORMAT else ceil(shortest / 2)


def _slot_usage(slot: str, kind: SlotKind, labels: Labels, locale: str) -> SlotUsage:
    usage = SlotUsage(acts=tuple(sorted({example.act for example, _ in labels})))
    if kind == "date":
        return replace(usage, needs_year=_needs_year(slot, labels, locale))
    if kind == "duration":
        return replace(usage, unit=_usual_unit(slot, labels, locale))
    if kind == "time":
        return replace(usage, evenings=_in_evenings(labels, locale))
    if kind == "number":
        return replace(usage, suffixes=_suffixes(labels, locale))
    if kind == "digits":
        matches = (parse_typed(said(example, span), kind, locale) for example, span in labels)
        return replace(usage, fewest_digits=_fewest_digits({m.key for m in matches if m}))
    return usage


def learn_usage(slots: Slots, examples: Sequence[Example]) -> Usage:
    labels = _labels(examples)
    own = {s: _slot_usage(s, kind, labels[s], slots.locale) for s, kind in slots.kinds.items()}
    dates = [
        label for slot, kind in slots.kinds.items() if kind == "date" for label in labels[slot]
    ]
    usage = Usage(own, _month_first(dates))
    readings = list(_labelled_readings(replace(slots, usage=usage), examples))
    contexts, ranges = _contexts(readings, slots), _ranges(readings, replace(slots, usage=usage))
    own = {s: replace(each, contexts=contexts[s], closed_by=ranges[s]) for s, each in own.items()}
    taught = replace(slots, usage=replace(usage, slots=own))
    met = {
        objection.kind
        for reading in readings
        for objection in (*settle(reading, taught, None), *objections(reading, taught))
    }
    # A context in which the examples have all kinds of words need not be looked for at all.
    for slot, each in own.items():
        kept = tuple(pair for pair in each.contexts if unknown_in(*pair) not in met)
        own[slot] = replace(each, contexts=kept)
    words = {word for each in examples for word in each.turn.words if word.isalpha()}
    needed = words if any(each.contexts for each in own.values()) else ()
    return Usage(own, usage.month_first, tuple(sorted(needed)), tuple(sorted(met)))


def _labelled_readings(slots: Slots, examples: Sequence[Example]) -> Iterator[Reading]:
    """Each example as a reading. A word that no other example has stands for an unknown one."""
    counts = Counter(word for example in examples for word in set(example.turn.words))
    known = {word for word, count in counts.items() if count > 1}
    for example in examples:
        if example.spans is None or example.act == NULL:
            continue
        context = example.turn.context
        sentence, values = slots.read(example.turn.hypotheses[0], context), list[Value]()
        for span in example.spans:
            if place := words_of_span(span, sentence, slots, values[-1].end if values else 0):
                value, resolved = slots.value_of(sentence, *place, span.slot, context.now)
                match = slots.match_of(sentence, *place, span.slot)
                item = Item(span.act, span.slot, value)
                values.append(Value(item, span.slot, *place, match, resolved))
        prompted = [item.slot for item in context.system_act]
        own = counts if example.made_up else known
        yield Reading(example.act, values, sentence, prompted, own)


def words_of_span(
    span: Span, sentence: Sentence, slots: Slots, first: int
) -> tuple[int, int] | None:
    """The words from `first` on that a span touches, moved to the edges of a typed value."""
    extents = (
        (word, *sentence.extent(word, word + 1)) for word in range(first, len(sentence.words))
    )
    inside = [word for word, start, end in extents if start < span.end and span.start < end]
    if not inside:
        return None
    start, end = inside[0], inside[-1] + 1
    typed = [
        (abs(begins - start) + abs(ends - end), begins, ends)
        for (begins, ends), mention in sentence.mentions.items()
        if slots.type_of.get(span.slot) in mention.typed and first <= begins < end and start < ends
    ]
    return min(typed)[1:] if typed else (start, end)


def _contexts(readings: Sequence[Reading], slots: Slots) -> dict[str, tuple[tuple[str, str], ...]]:
    """Each act's words around the values of a slot that takes only words that it knows."""
    contexts: dict[str, set[tuple[str, str]]] = {slot: set() for slot in slots.kinds}
    for reading in readings:
        for value in reading.values:
            kind, words = slots.kinds[value.slot], reading.sentence.words
            lead, frame = contexts_of(words, value.start, value.end, slots.language)
            own = (lead, frame) if kind == "list" else (lead,) if kind in ("date", "time") else ()
            contexts[value.slot].update((reading.act, context) for context in own if context)
    return {slot: tuple(sorted(found)) for slot, found in contexts.items()}


def _ranges(readings: Sequence[Reading], slots: Slots) -> dict[str, tuple[str, ...]]:
    pairs = {(a.slot, b.slot) for reading in readings for a, b in range_ends(reading, slots)}
    pairs = {pair for pair in pairs if pair[::-1] not in pairs}
    return {slot: tuple(sorted(b for a, b in pairs if a == slot)) for slot in slots.kinds}
