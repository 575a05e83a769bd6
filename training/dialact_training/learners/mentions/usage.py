"""Learns from the labelled examples how a bot's values are said: their tense, units and company."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from dialact.input.tokens import Words, words_of
from dialact.slots.kinds import SlotKind, TypeOptions
from dialact.slots.mentions import Slots
from dialact.slots.typed import parse_typed
from dialact.slots.typed.conventions import NO_CONVENTIONS
from dialact.slots.typed.meanings.days import Calendar, Day, Either
from dialact.slots.typed.meanings.durations import Duration
from dialact.slots.usage import SlotUsage, Usage
from dialact_training.data.dataset import Example, Span
from dialact_training.learners.mentions.kinds import said

_BIRTH = re.compile(r"birth(?!day)|born|(?<![a-z])dob(?![a-z])", re.I)
_LONG_AGO = timedelta(10 * 365)  # a slot with dates this old cannot guess a year
_FIGURES = re.compile(r"(\d\d?)[/.-](\d\d?)(?:[/.-]\d{2,4})?")
_UNIT_NAME = re.compile(r"(?<![a-z])(year|month|week|day|night|hour|minute|second)s(?![a-z])")
_MOSTLY = 2 / 3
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


def has_year(day: Day) -> bool:
    calendar = day.first if isinstance(day, Either) else day
    return isinstance(calendar, Calendar) and calendar.has_year


def _needs_year(slot: str, labels: Labels, locale: str) -> bool:
    days = list(_days(labels, locale))
    long_ago = _BIRTH.search(slot) or any(age > _LONG_AGO for _, age in days)
    return bool(long_ago) and all(has_year(day) for day, _ in days)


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


def _following(example: Example, span: Span) -> Words:
    return words_of(example.turn.hypotheses[0].said()[span.end :])[:1]


def _suffixes(labels: Labels, locale: str) -> tuple[str, ...]:
    """Units that stand after labelled numbers, and that the grammar would take for a scale."""
    following = {word for example, span in labels for word in _following(example, span)}
    short = (word for word in following if word.isalpha() and len(word) <= _LONGEST_SUFFIX)
    matches = ((word, parse_typed(("2", word), "number", locale)) for word in short)
    return tuple(sorted(word for word, match in matches if match and match.end == 2))


def _slot_usage(slot: str, kind: SlotKind, labels: Labels, locale: str) -> SlotUsage:
    usage = SlotUsage(acts=tuple(sorted({example.act for example, _ in labels})))
    if kind == "date":
        return replace(usage, needs_year=_needs_year(slot, labels, locale))
    if kind == "duration":
        return replace(usage, unit=_usual_unit(slot, labels, locale))
    if kind == "number":
        return replace(usage, suffixes=_suffixes(labels, locale))
    if kind == "digits":
        matches = (parse_typed(said(example, span), kind, locale) for example, span in labels)
        return replace(usage, fewest_digits=min((len(m.key) for m in matches if m), default=0))
    return usage


def learn_usage(slots: Slots, examples: Sequence[Example]) -> Usage:
    labels = _labels(examples)
    own = {s: _slot_usage(s, kind, labels[s], slots.locale) for s, kind in slots.kinds.items()}
    dates = [
        label for slot, kind in slots.kinds.items() if kind == "date" for label in labels[slot]
    ]
    return Usage(own, _month_first(dates))
