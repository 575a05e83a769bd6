"""Finds the words of each value that a turn is labelled with, where the label does not say."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from msgspec.structs import replace

from dialact.acts import DONTCARE, Item
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Hypothesis
from dialact.result import Resolved
from dialact.slots.kinds import VALUE_TYPES
from dialact.slots.listed import ListedValue
from dialact.slots.mentions import Slots
from dialact.slots.sentence import Sentence
from dialact.slots.typed import TypedFinder
from dialact_training.data.dataset import Dataset, Example, Span

# A learned synonym nearly always means its value, and is a common way to say it.
_SYNONYM_PRECISION = 0.8
_SYNONYM_GROUPS = 2
_SYNONYM_SHARE = 0.2
_SHOWN = 5

_log = logging.getLogger(__name__)

Pair = tuple[str, str]  # a slot and a value


def has_value(item: Item) -> bool:
    """Whether the item is said by a mention, unlike `request(phone)` or `inform(=dontcare)`."""
    return item.slot is not None and item.value not in (None, DONTCARE)


def values_of(example: Example) -> list[Item]:
    return [item for item in example.items or () if has_value(item)]


def unplaced(example: Example) -> list[Item]:
    """The labelled values for which an example has no span."""
    spans = Counter((span.act, span.slot) for span in example.spans or ())
    explicit = {(span.act, span.slot, span.value) for span in example.spans or ()}
    missing = []
    for item in sorted(values_of(example), key=lambda i: (i.act, i.slot, i.value) not in explicit):
        spans[item.act, item.slot or ""] -= 1
        if spans[item.act, item.slot or ""] < 0:
            missing.append(item)
    return missing


class _Placer:
    def __init__(self, synonyms: dict[Pair, list[str]], language: str) -> None:
        values = tuple(
            ListedValue(slot, value, tuple(" ".join(words_of(each)) for each in (value, *others)))
            for (slot, value), others in synonyms.items()
        )
        slots = Slots({slot: "list" for slot, _ in synonyms}, values)
        self._read = cache(slots.read)
        self._typed = TypedFinder(VALUE_TYPES, language)

    def _occurrences(self, sentence: Sentence, item: Item) -> list[tuple[int, int]]:
        wanted = words_of(item.value or "")
        found = [
            place
            for place, mention in sentence.mentions.items()
            if mention.listed.get(item.slot or "") == item.value
            or (item.slot in mention.listed and sentence.words[slice(*place)] == wanted)
        ]
        if found or not any(map(str.isdigit, item.value or "")):
            return found
        # The label may be what the words resolve to, as 50 for "fifty dollars".
        matches = [
            (match.start, match.end)
            for match in self._typed.find(sentence.words)
            if _means(match.resolve(None), item.value or "")
        ]
        return sorted(matches, key=lambda place: place[0] - place[1])[:1]

    def place(self, example: Example) -> Example:
        missing = unplaced(example)
        if not missing:
            return example if example.items is None else replace(example, spans=example.spans or ())
        best = example.turn.hypotheses[0]
        sentence = self._read(Hypothesis(best.words, 1.0, best.text, best.extents))
        spans = list(example.spans or ())
        found = [(item, self._occurrences(sentence, item)) for item in missing]
        # Longer values first, and then one place each before any takes a second.
        found.sort(key=lambda each: -max((end - start for start, end in each[1]), default=0))
        for most in (1, None):
            for item, places in found:
                free = [
                    extent
                    for extent in (sentence.extent(*place) for place in places)
                    if _is_free(*extent, spans)
                ]
                spans += [Span(item.slot or "", *e, item.act, item.value) for e in free[:most]]
        return replace(example, spans=tuple(sorted(spans, key=lambda span: span.start)))


def _means(resolved: Resolved | None, value: str) -> bool:
    readings = (resolved.value, *resolved.others) if resolved else ()
    try:
        return value in readings or float(value) in readings
    except ValueError:
        return False


def _without_overlaps(example: Example) -> Example:
    """Words can be one value only, so of two spans that collide the longer stays."""
    spans = example.spans or ()
    if all(first.end <= second.start for first, second in pairwise(spans)):
        return example
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if _is_free(span.start, span.end, kept):
            kept.append(span)
    return replace(example, spans=tuple(sorted(kept, key=lambda span: span.start)))


def _is_free(start: int, end: int, spans: Sequence[Span]) -> bool:
    return not any(span.start < end and start < span.end for span in spans)


def place_values(data: Dataset, language: str) -> list[Example]:
    """`[*data.train, *data.dev]`, each with the spans that could be found for its values."""
    examples = [_without_overlaps(example) for example in (*data.train, *data.dev)]
    synonyms: dict[Pair, list[str]] = defaultdict(list)
    for item in (item for example in examples for item in unplaced(example)):
        synonyms[item.slot or "", item.value or ""] += ()
    for slot, values in data.ontology.items() if synonyms else ():
        for value, given in values.items():
            synonyms[slot, value] += given
    placed = list(map(_Placer(synonyms, language).place, examples))
    if learned := list(_learn_synonyms(placed[: len(data.train)])):
        for pair, phrase in learned:
            synonyms[pair].append(phrase)
        placed = list(map(_Placer(synonyms, language).place, placed))
    return placed


def _phrases(example: Example) -> set[Words]:
    words = example.turn.words
    return {words[i : i + size] for size in (1, 2) for i in range(len(words) - size + 1)}


def _learn_synonyms(examples: Sequence[Example]) -> Iterator[tuple[Pair, str]]:
    """Phrases that stand in for a value where none of its known ones is said.

    Only turns with one hypothesis are read, as a recogniser's errors are not synonyms.
    """
    examples = [example for example in examples if example.turn.kind == "text"]
    unexplained: defaultdict[Pair, list[tuple[str, set[Words]]]] = defaultdict(list)
    for example in examples:
        for item in unplaced(example):
            unexplained[item.slot or "", item.value or ""].append(
                (example.group, _phrases(example))
            )
    uses: defaultdict[Words, set[str]] = defaultdict(set)
    meant: defaultdict[Pair, set[str]] = defaultdict(set)
    for example in examples if unexplained else ():
        for phrase in _phrases(example):
            uses[phrase].add(example.group)
        for item in values_of(example):
            meant[item.slot or "", item.value or ""].add(example.group)

    for pair, turns in unexplained.items():
        least = max(_SYNONYM_GROUPS, _SYNONYM_SHARE * len(meant[pair]))
        while turns:
            groups = Counter(p for _, p in {(g, p) for g, phrases in turns for p in phrases})
            reliable = [
                (-count, len(phrase), phrase)
                for phrase, count in groups.items()
                if count >= max(least, _SYNONYM_PRECISION * len(uses[phrase]))
            ]
            if not reliable:
                break
            phrase = min(reliable)[2]
            yield pair, " ".join(phrase)
            turns = [(group, phrases) for group, phrases in turns if phrase not in phrases]


def report_unplaced(examples: Sequence[Example]) -> None:
    """In a recogniser's output a missing value is its error, and not the label's."""
    if 4 * sum(example.turn.kind != "text" for example in examples) > len(examples):
        return
    typed = (e for e in examples if e.turn.kind == "text" and not e.made_up)
    lost = [(item, example) for example in typed for item in unplaced(example)]
    if lost:
        shown = "".join(
            f"\n  {item} in {e.turn.hypotheses[0].said()!r}" for item, e in lost[:_SHOWN]
        )
        _log.warning(
            "cannot place %d labelled values, as their turns do not say them, or their words "
            "collide with another value's; give `spans`, or a synonym in the ontology:%s",
            len(lost),
            shown,
        )
