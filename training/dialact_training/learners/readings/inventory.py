"""Finds in the training data which shapes of reading, and which values, a model needs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from dialact.acts import DONTCARE, Item, in_order, with_act
from dialact.features import FeatureSettings
from dialact.features.values import Lexicon, SlotValue
from dialact.input.tokens import Words
from dialact.scorers.shapes import Inventory
from dialact_training.data.dataset import Dataset, Example

OPEN = "?"
_MOST_UNSEEN_SHAPES = 250
_COMBINED_PER_ACT = 24
# A synonym nearly always means its value, and is a common way to say it.
_SYNONYM_PRECISION = 0.8
_SYNONYM_GROUPS = 2
_SYNONYM_SHARE = 0.2

Shape = tuple[str, frozenset[Item]]  # an act, and items with OPEN for their values


def is_open(item: Item) -> bool:
    return item.slot is not None and item.value not in (None, DONTCARE)


def opened(item: Item) -> Item:
    return Item(item.act, item.slot, OPEN) if is_open(item) else item


def shape_of(example: Example) -> Shape:
    """An example's shape, mended if its labels give an act that its items contradict."""
    items = [opened(item) for item in example.items or ()]
    return example.act, frozenset(with_act(example.act, items))


def _variations(counts: Counter[Shape]) -> Iterator[tuple[Shape, float]]:
    """Shapes that people may well say: one value fewer, or two shapes of an act at once."""
    by_act: defaultdict[str, list[tuple[frozenset[Item], int]]] = defaultdict(list)
    for (act, items), count in counts.most_common():
        by_act[act].append((items, count))
        for item in filter(is_open, in_order(items)):
            yield (act, frozenset(with_act(act, list(items - {item})))), float("inf")
    for act, shapes in by_act.items():
        for (first, m), (second, n) in combinations(shapes[:_COMBINED_PER_ACT], 2):
            both = first | second
            if len({(item.act, item.slot) for item in both}) == len(both):
                bare = {Item(act)} - (first & second)  # `book()` is implied by `book(day=?)`
                yield (act, frozenset(with_act(act, list(both - bare)))), m * n


def build_inventory(data: Dataset) -> tuple[Inventory, dict[Shape, int]]:
    """The inventory, and the position in it of each shape."""
    counts = Counter(shape_of(example) for example in data.train)
    variations = sorted(_variations(counts), key=lambda variation: -variation[1])
    unseen = dict.fromkeys(shape for shape, _ in variations if shape not in counts)
    # A set of items is one reading whichever act leads it, so it keeps its commonest act.
    position: dict[Shape, int] = {}
    kept: list[Shape] = []
    by_items: dict[frozenset[Item], int] = {}
    acts_seen: set[str] = set()
    for shape in [*dict(counts.most_common()), *list(unseen)[:_MOST_UNSEEN_SHAPES]]:
        act, items = shape
        if items and items in by_items and act in acts_seen:
            position[shape] = by_items[items]
            continue
        position[shape] = len(kept)
        by_items.setdefault(items, len(kept))
        acts_seen.add(act)
        kept.append(shape)

    used = in_order(item for _, items in kept for item in items)
    parts = sorted(used, key=lambda item: not is_open(item))
    number = {item: part for part, item in enumerate(parts)}
    inventory = Inventory(
        open_items=tuple(Item(item.act, item.slot) for item in parts if is_open(item)),
        fixed_items=tuple(item for item in parts if not is_open(item)),
        acts=data.acts,
        shapes=tuple(
            (*sorted(number[item] for item in items), len(parts) + data.acts.index(act))
            for act, items in kept
        ),
    )
    return inventory, position


def labelled_values(example: Example) -> Iterator[tuple[str, str]]:
    for item in example.items or ():
        if item.slot and item.value and is_open(item):
            yield item.slot, item.value


def collect_values(data: Dataset) -> tuple[SlotValue, ...]:
    """The values of the ontology and of the labels, with synonyms given and learned."""
    labelled = {pair for example in data.train for pair in labelled_values(example)}
    slots = {slot for slot, _ in labelled}
    synonyms = dict.fromkeys(sorted(labelled), ()) | {
        (slot, value): given
        for slot, values in data.ontology.items()
        for value, given in values.items()
        if slot in slots and value != DONTCARE
    }
    values = [SlotValue(slot, value, given) for (slot, value), given in sorted(synonyms.items())]
    learned = _learn_synonyms(data.train, values)
    return tuple(
        SlotValue(each.slot, each.value, (*each.synonyms, *learned[each.slot, each.value]))
        for each in values
    )


def _phrases(words: Words) -> set[Words]:
    return {words[i : i + size] for size in (1, 2) for i in range(len(words) - size + 1)}


def _learn_synonyms(
    examples: Sequence[Example], values: list[SlotValue]
) -> defaultdict[tuple[str, str], list[str]]:
    """Phrases that stand in for a value where none of its known ones is said.

    Only turns with one hypothesis are read, as a recogniser's errors are not synonyms.
    """
    lexicon = Lexicon(values, FeatureSettings(()))
    uses: defaultdict[Words, set[str]] = defaultdict(set)
    meant: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    unexplained: defaultdict[tuple[str, str], list[tuple[str, set[Words]]]] = defaultdict(list)
    for example in examples:
        if len(example.turn.hypotheses) > 1:
            continue
        heard = {(values[i].slot, values[i].value) for i in lexicon.scan(example.turn)[1]}
        phrases = _phrases(example.turn.words)
        for phrase in phrases:
            uses[phrase].add(example.group)
        for pair in labelled_values(example):
            meant[pair].add(example.group)
            if pair not in heard:
                unexplained[pair].append((example.group, phrases))

    learned: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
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
            learned[pair].append(" ".join(phrase))
            turns = [(group, phrases) for group, phrases in turns if phrase not in phrases]
    return learned
