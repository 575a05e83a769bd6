"""From an agent's parameters, which belong to one intent each, to slots, which all acts share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from dialact.slots.kinds import PatternKind, SlotKind
from dialact_training.data.readers.dialogflow.export import Export
from dialact_training.data.readers.patterns import misfit
from dialact_training.data.readers.source import log

_TYPES: dict[str, SlotKind] = {
    **dict.fromkeys(("sys.number", "sys.number-integer", "sys.cardinal"), "number"),
    **dict.fromkeys(("sys.number-sequence", "sys.phone-number"), "digits"),
}
_ENGLISH_TYPES: dict[str, SlotKind] = {
    "sys.ordinal": "ordinal",
    "sys.unit-currency": "money",
    "sys.date": "date",
    "sys.time": "time",
    "sys.duration": "duration",
}
# The system entities whose values in Dialogflow are more than the caller's words.
_RESOLVED = re.compile(
    r"sys\.(date|time|duration|ordinal|unit-|percentage|temperature|age|currency-name|location)"
)


class Use(NamedTuple):
    """One annotation of a parameter, or an intent's demand for it."""

    intent: str
    parameter: str
    entity: str


def _system_kind(export: Export, name: str) -> SlotKind:
    english = export.language.partition("-")[0] == "en"
    return (_TYPES | _ENGLISH_TYPES if english else _TYPES).get(name, "text")


def kind_of(export: Export, name: str, phrases: set[str]) -> SlotKind:
    """The kind of a slot of the entity `name`, whose annotated values are `phrases`."""
    entity = export.entities.get(name)
    if name.startswith("sys.") or not entity or not entity.entries:
        kind = _system_kind(export, name)
        if kind == "text" and _RESOLVED.match(name):
            log.warning("values of @%s are given as the caller's words, and not resolved", name)
        return kind
    if entity.is_regexp:
        pattern = "|".join(entry.value for entry in entity.entries)
        if not (reason := misfit(pattern, phrases)):
            return PatternKind(pattern)
        log.warning("taking any words for the regexp entity %r: %s", name, reason)
    if entity.is_composite:
        log.warning("taking any words for the composite entity %r: its parts are not given", name)
    return (
        "text" if entity.is_regexp or entity.automated_expansion or entity.is_composite else "list"
    )


def slot_names(export: Export, uses: Iterable[Use]) -> dict[tuple[str, str], str]:
    """The slot of each intent's parameter: its own name, unless a commoner entity takes that.

    A slot has one kind and one list, so a town must not share one with an airport's code.
    """
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for use in uses:
        counts[use.intent, use.parameter][use.entity] += 1

    def family(entity: str) -> tuple[bool, str]:
        """System entities of one kind are read alike, so they can share a slot."""
        is_own = not entity.startswith("sys.")
        return is_own, entity if is_own else str(_system_kind(export, entity))

    entity_of = {key: entities.most_common(1)[0][0] for key, entities in counts.items()}
    weights: dict[str, Counter[tuple[bool, str]]] = defaultdict(Counter)
    for (intent, parameter), entity in entity_of.items():
        weights[parameter][family(entity)] += counts[intent, parameter].total()
    slots: dict[tuple[str, tuple[bool, str]], str] = {
        (parameter, min(each, key=lambda rival: (-each[rival], rival))): parameter
        for parameter, each in weights.items()
    }
    names = {}
    for (intent, parameter), entity in sorted(entity_of.items()):
        if (key := (parameter, family(entity))) not in slots:
            name = f"{parameter}_{entity.removeprefix('sys.').replace('.', '_')}"
            while name in slots.values():
                name += "_"
            slots[key] = name
        names[intent, parameter] = slot = slots[key]
        if slot != parameter:
            log.warning(
                "the parameter %r of the intent %r is the slot %r, because it takes @%s there "
                "and another entity in other intents",
                *(parameter, intent, slot, entity),
            )
    return names
