"""Gathers each slot's listed values, from the ontology and from the labelled spans."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dialact.acts import DONTCARE
from dialact.input.tokens import Words, words_of
from dialact.slots.affixes import Affixes, spell_affix
from dialact.slots.kinds import VALUE_TYPES, SlotKind, TypeOptions, ValueType
from dialact.slots.listed import ListedValue
from dialact.slots.mentions import Slots
from dialact.slots.typed import parse_typed
from dialact_training.data.dataset import Example, Ontology
from dialact_training.learners.mentions.kinds import entity_of, said
from dialact_training.learners.mentions.usage import learn_usage, slot_options
from dialact_training.speech.carriers import Carriers
from dialact_training.teaching.mishearing import sound_alikes
from dialact_training.teaching.names import is_personal

_SOUND_ALIKES = 3  # for each phrase
_MOST_SOUNDED = 2_000  # phrases; in a longer list, one value mostly sounds like another
_LONGEST_CODE = 3
_ARTICLES = ("a", "the")
_SHOWN = 5

_log = logging.getLogger(__name__)

Votes = defaultdict[Words, Counter[str]]  # how often each phrase stood for each value


class SlotPlan(NamedTuple):
    """What is settled once, for every fold alike."""

    kinds: dict[str, SlotKind]
    types: tuple[ValueType, ...]
    language: str
    ontology: Ontology
    holding: bool = False  # whether frames say which roles they hold
    region: str | None = None
    options: Mapping[str, TypeOptions] = {}
    answer_acts: Mapping[str, str] = {}  # by slot; empty if the data has answers enough
    carriers: Carriers | None = None
    entity_of: Callable[[str], str] = entity_of


def _labelled(plan: SlotPlan, examples: Sequence[Example]) -> defaultdict[str, Votes]:
    votes: defaultdict[str, Votes] = defaultdict(lambda: defaultdict(Counter))
    for example in examples:
        text = example.turn.hypotheses[0].said()
        for span in example.spans or ():
            # A template's made-up words are nobody's value.
            if (words := said(example, span)) and (span.value or not example.made_up):
                value = span.value or " ".join(text[span.start : span.end].lower().split())
                if value not in example.stand_ins:  # nor are the privacy filter's numbers
                    votes[plan.entity_of(span.slot)][words][value] += 1
    return votes


def _ordinary_words(examples: Sequence[Example]) -> set[str]:
    """The words that the examples have outside of any value."""
    words: set[str] = set()
    for example in examples:
        text, done = example.turn.hypotheses[0].said(), 0
        for span in example.spans or ():
            words.update(words_of(text[done : span.start]))
            done = span.end
        words.update(words_of(text[done:]))
    return words


def _phrases_by_value(
    listed: dict[str, tuple[str, ...]], votes: Votes, ordinary: set[str]
) -> dict[str, list[Words]]:
    """The ontology decides what a phrase means, and after it the commonest label."""
    meaning = {words_of(each): value for value, synonyms in listed.items() for each in synonyms}
    spelled = {words_of(value): value for value in listed}
    for words, counts in votes.items():
        value = counts.most_common(1)[0][0]
        meaning.setdefault(words, spelled.setdefault(words_of(value), value))
    named = set(meaning.values())
    for words, value in spelled.items():
        # A code such as "OK" for Oakvale is no way to say it.
        code = (value.isupper() and len(value) <= _LONGEST_CODE) or (
            value != value.lower() and ordinary.issuperset(words)
        )
        if not (code and value in named):
            meaning.setdefault(words, value)
    phrases: dict[str, list[Words]] = defaultdict(list)
    for words, value in sorted(meaning.items()):
        if words and value != DONTCARE:
            phrases[value].append(words)
    return phrases


def _entries(plan: SlotPlan, examples: Sequence[Example]) -> Iterator[ListedValue]:
    votes, ordinary = _labelled(plan, examples), _ordinary_words(examples)
    for slot, kind in plan.kinds.items():
        phrases = _phrases_by_value(
            plan.ontology.get(slot, {}), votes[plan.entity_of(slot)], ordinary
        )
        sounded = kind == "list" and plan.language == "en" and len(phrases) <= _MOST_SOUNDED
        for value, ways in sorted(phrases.items()):
            if kind in VALUE_TYPES:
                yield from _typed_entry(slot, value, ways, kind, plan.language)
            elif kind in ("list", "text"):
                alike = [s for w in ways if sounded for s in sound_alikes(w, _SOUND_ALIKES)]
                yield ListedValue(
                    slot,
                    value,
                    None if ways == [words_of(value)] else tuple(map(" ".join, ways)),
                    tuple(" ".join(words) for words in alike if not ordinary.issuperset(words)),
                    public=value in plan.ontology.get(slot, ()),
                )


def _typed_entry(
    slot: str, value: str, ways: list[Words], kind: ValueType, language: str
) -> Iterator[ListedValue]:
    """A typed slot lists values in their resolved form, and synonyms that its type cannot read."""
    synonyms = [w for w in ways if w != words_of(value) and not parse_typed(w, kind, language)]
    match = parse_typed(words_of(value), kind, language)
    resolved = match.resolve(None) if match and kind not in ("date", "digits") else None
    if synonyms or (resolved and str(resolved.value) == value):
        yield ListedValue(slot, value, tuple(map(" ".join, synonyms)))


def _affixes(examples: Sequence[Example]) -> Affixes:
    prefixes, suffixes = set(), set()
    for example in examples:
        best = example.turn.hypotheses[0]
        for start, end in best.locate() if example.spans else ():
            for span in example.spans or ():
                if start < span.start < end:
                    prefixes.add(spell_affix(best.said()[start : span.start]))
                if start < span.end < end:
                    suffixes.add(spell_affix(best.said()[span.end : end]))

    def spoken(affixes: set[str]) -> tuple[str, ...]:
        return tuple(sorted(each for each in affixes if not any(map(str.isdigit, each))))

    return Affixes(spoken(prefixes), spoken(suffixes))


def _unmarked(plan: SlotPlan, examples: Sequence[Example]) -> dict[str, tuple[str, ...]]:
    """The articles that each typed slot's labels mostly leave outside."""
    outside: Counter[tuple[str, str]] = Counter()
    for example in examples:
        for span in () if example.made_up else example.spans or ():
            if plan.kinds[span.slot] in ("date", "time", "ordinal"):
                before = words_of(example.turn.hypotheses[0].said()[: span.start])
                outside.update((span.slot, word) for word in before[-1:])
                outside.subtract((span.slot, word) for word in said(example, span)[:1])
    articles = {s: tuple(word for word in _ARTICLES if outside[s, word] > 0) for s in plan.kinds}
    return {slot: words for slot, words in articles.items() if words}


def gather_slots(plan: SlotPlan, examples: Sequence[Example]) -> Slots:
    values = tuple(_entries(plan, examples))
    slots = Slots(plan.kinds, values, plan.types, _affixes(examples), plan.language)
    slots.region = plan.region
    slots.reads_capitals = any(kind == "text" and is_personal(s) for s, kind in plan.kinds.items())
    slots.options = slot_options(plan.kinds, plan.options, examples, slots.locale)
    slots.usage = learn_usage(slots, examples)
    return replace(slots, unmarked=_unmarked(plan, examples))


def report_collisions(plan: SlotPlan, examples: Sequence[Example]) -> None:
    """Name the phrases that stand for two values of one slot: only one can be given."""
    votes = _labelled(plan, examples)
    for slot, values in plan.ontology.items():
        for value, synonyms in values.items():
            for words in map(words_of, synonyms or (value,)):
                votes[plan.entity_of(slot)][words][value] += 1
    collisions = [
        f"\n  {' '.join(words)!r} is {entity}={' or '.join(map(repr, counts))}"
        for entity, phrases in votes.items()
        for words, counts in phrases.items()
        if len(set(map(words_of, counts))) > 1
    ]
    if collisions:
        _log.warning(
            "%d phrases are labelled with several values, and each keeps one:%s",
            len(collisions),
            "".join(collisions[:_SHOWN]),
        )
