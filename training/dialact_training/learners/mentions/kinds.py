"""Decides what each slot takes, where neither the recipe nor the files say."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from dialact.errors import DataError
from dialact.input.tokens import Words, words_of
from dialact.slots.kinds import VALUE_TYPES, SlotKind, ValueType
from dialact.slots.typed import TypedFinder, parse_typed
from dialact.slots.typed.ranges import find_ranges
from dialact_training.data.dataset import Dataset, Example, Span
from dialact_training.teaching.names import PERSONAL

_MOSTLY = 0.8
# Values keep recurring if there are this many mentions, and hardly any is of a new value.
_ENOUGH_MENTIONS, _MOST_NEW, _LEAST_REPEATS = 30, 0.02, 6
_LEAST_EVIDENCE = 0.25  # the share of a text slot's values that hold a type worth looking for
_MOST_UNREAD, _SHOWN = 0.5, 3  # the share of a typed slot's labels, and how many an error shows
_SAMPLE = 200
_CODE_DIGITS = 5
_PLAINEST_FIRST: tuple[ValueType, ...] = (
    "number",
    "ordinal",
    "money",
    "time",
    "date",
    "duration",
    "digits",
)


def said(example: Example, span: Span) -> Words:
    return words_of(example.turn.hypotheses[0].said()[span.start : span.end])


def entity_of(slot: str) -> str:
    """The roles of one entity, such as `town.from` and `town.to`, share its values."""
    return slot.partition(".")[0]


def _type_of(phrases: set[Words], language: str) -> ValueType | None:
    def all_are(kind: ValueType) -> bool:
        return all(parse_typed(words, kind, language) for words in phrases)

    if all_are("digits"):
        keys = [match.key for words in phrases if (match := parse_typed(words, "digits", language))]
        long = min(map(len, keys)) >= _CODE_DIGITS and any(key[-2:] != "00" for key in keys)
        if long or any(len(key) > 1 and key[0] == "0" for key in keys):
            return "digits"
    return next((kind for kind in _PLAINEST_FIRST if len(phrases) > 1 and all_are(kind)), None)


def infer_kinds(data: Dataset, placed: Sequence[Example], language: str) -> dict[str, SlotKind]:
    """The kind of every slot that a turn of `placed` is labelled with."""
    slots = {span.slot for example in placed for span in example.spans or ()}
    slots |= {i.slot for e in placed for i in e.items or () if i.slot and i.value is not None}
    entity_of = data.rasa.entity_of  # which knows `address.city` from an entity with a role
    marked = {entity_of(s.slot) for e in data.train if not e.made_up for s in e.spans or ()}
    found: defaultdict[tuple[str, bool], set[tuple[str, Words, Words]]] = defaultdict(set)
    for example in placed:
        for span in example.spans or ():
            words = said(example, span)
            value = words if span.value is None else words_of(span.value)
            outranked = example.made_up or example.written
            found[entity_of(span.slot), outranked].add((example.group, words, value))

    def infer(slot: str) -> SlotKind:
        entity = entity_of(slot)
        mentions = found[entity, False] or found[entity, True]
        listed = {words_of(value) for value in data.ontology.get(slot, ())}
        values = Counter(value for _, _, value in mentions)
        if mentions and (kind := _type_of({words for _, words, _ in mentions} | listed, language)):
            return kind
        if PERSONAL.search(slot) and (entity in marked or not listed):
            return "text"
        renamed = {value for _, words, value in mentions if words != value}
        if len(values.keys() & (listed | renamed)) >= _MOSTLY * len(values):
            return "list"
        new = sum(count == 1 for count in values.values())
        enough = listed or values.total() >= max(_ENOUGH_MENTIONS, _LEAST_REPEATS * len(values))
        return "list" if enough and new <= _MOST_NEW * values.total() else "text"

    kinds = {slot: data.kinds.get(slot) or infer(slot) for slot in sorted(slots)}
    for slot, kind in kinds.items():
        if kind in VALUE_TYPES and slot in data.kinds:
            _check_labels(slot, kind, placed, language)
    return kinds


def _check_labels(slot: str, kind: ValueType, placed: Sequence[Example], language: str) -> None:
    """Stop if the type cannot read a slot's labels, since the model would then find no value."""
    labels = {
        (said(example, span), span.value or "")
        for example in placed
        for span in example.spans or ()
        if span.slot == slot and not example.made_up
    }
    finder, asked = _finder(language), frozenset([kind])

    def is_read(words: Words) -> bool:
        found = finder.find(words, asked)
        found += find_ranges(words, found, kind, finder, language)
        return any(match.type == kind for match in found)

    unread = sorted(
        " ".join(w) for w, value in labels if not (is_read(w) or is_read(words_of(value)))
    )
    if len(unread) > _MOST_UNREAD * len(labels):
        cause = f"they are no values of the type {kind}"
        if language != "en" and kind in ("date", "time", "duration"):
            cause = f"a {kind} in words is read only in English, and the language is {language!r}"
        raise DataError(
            f"{len(unread)} of the {len(labels)} labelled values of the slot {slot!r} cannot be "
            f"read, such as {', '.join(map(repr, unread[:_SHOWN]))}: {cause}. Make the slot "
            f'"text" or "list", or label each with its value, as in [words]({slot}:VALUE)'
        )


@cache
def _finder(language: str) -> TypedFinder:
    return TypedFinder(VALUE_TYPES, language)


def types_to_find(
    data: Dataset, placed: Sequence[Example], kinds: dict[str, SlotKind], language: str
) -> tuple[ValueType, ...]:
    """A typed slot needs every type, to tell "seven" from the start of "seven thirty"."""
    if any(kind in VALUE_TYPES for kind in kinds.values()):
        return VALUE_TYPES
    phrases: defaultdict[str, list[Words]] = defaultdict(list)
    for example in placed:
        for span in example.spans or ():
            phrases[span.slot].append(said(example, span))
    finder, wanted = _finder(language), set[str]()
    for slot, kind in kinds.items():
        if kind == "text":
            sample = phrases[slot][:_SAMPLE]
            held = Counter(t for words in sample for t in {m.type for m in finder.find(words)})
            wanted |= {t for t, count in held.items() if count >= _LEAST_EVIDENCE * len(sample)}
        elif kind == "list":
            listed = (*map(words_of, data.ontology.get(slot, ())), *phrases[slot])
            if any(word.isdigit() for words in listed for word in words):
                wanted.add("number")
    return tuple(kind for kind in VALUE_TYPES if kind in wanted)
