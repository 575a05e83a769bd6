"""Whether a reading's items are those of its label. `train` and `evaluate` both judge so."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dialact.acts import Item
from dialact.input.tokens import Words, words_of
from dialact.result import Resolved, ScoredItem
from dialact_training.data.dataset import Example, Span


class Agreement(NamedTuple):
    """How a turn's items, or those of many turns, compare with their labels."""

    right: list[Item]  # labelled and found
    missed: list[Item]  # labelled only
    extra: list[Item]  # found only

    @property
    def exact(self) -> bool:
        return not self.missed and not self.extra

    @property
    def precision(self) -> float:
        return len(self.right) / max(len(self.right) + len(self.extra), 1)

    @property
    def recall(self) -> float:
        return len(self.right) / max(len(self.right) + len(self.missed), 1)

    @property
    def f1(self) -> float:
        twice = 2 * len(self.right)
        return twice / max(twice + len(self.missed) + len(self.extra), 1)


def pooled(agreements: Iterable[Agreement]) -> Agreement:
    """Several turns as one, for micro-averaged figures."""
    total = Agreement([], [], [])
    for agreement in agreements:
        for whole, part in zip(total, agreement, strict=True):
            whole += part
    return total


def judge_items(example: Example, found: Sequence[ScoredItem]) -> Agreement:
    """An item is right with the label's act and slot, and a value that says the same."""
    labels = example.items or ()
    pairs = [(label, item) for label in labels for item in found if _same(example, label, item)]
    right, matched = {label for label, _ in pairs}, [item for _, item in pairs]
    extra = (Item(item.act, item.slot, item.value) for item in found if item not in matched)
    return Agreement(
        [label for label in labels if label in right],
        [label for label in labels if label not in right],
        list(dict.fromkeys(extra)),
    )


def is_right(example: Example, act: str, found: Sequence[ScoredItem] | None) -> bool:
    """Whether a whole reading is right. `found` is None from a model that gives only acts."""
    if act != example.act:
        return False
    return found is None or example.items is None or judge_items(example, found).exact


def judge_spans(example: Example, found: Sequence[ScoredItem]) -> Agreement:
    """As slot fillers are scored: by each slot and its words, whatever its act and value."""
    labelled = {(span.slot, _said(example, span)) for span in example.spans or ()}
    given = {(i.slot, _normal(i.text or i.value)) for i in found if i.slot and i.value is not None}

    def items(pairs: set[tuple[str, Words]]) -> list[Item]:
        return [Item(example.act, slot, " ".join(words)) for slot, words in sorted(pairs)]

    return Agreement(items(labelled & given), items(labelled - given), items(given - labelled))


def _normal(value: str) -> Words:
    return words_of(value) or (value.strip(),)  # "+" and "?" have no words, and still differ


def _said(example: Example, span: Span) -> Words:
    return _normal(example.turn.hypotheses[0].text[span.start : span.end])


def _same(example: Example, label: Item, item: ScoredItem) -> bool:
    if (label.act, label.slot) != (item.act, item.slot):
        return False
    if label.value is None or item.value is None:
        return label.value == item.value
    wanted = _normal(label.value)
    if wanted == _normal(item.value) or (item.resolved and _resolves(item.resolved, label.value)):
        return True
    # A label that only marks words does not say which listed value they stand for.
    return (
        item.text is not None
        and _normal(item.text) == wanted
        and any(
            span.value is None and span.slot == label.slot and _said(example, span) == wanted
            for span in example.spans or ()
        )
    )


def _resolves(resolved: Resolved, label: str) -> bool:
    if isinstance(resolved.value, str):
        return _normal(resolved.value) == _normal(label)
    try:
        return float(label) == resolved.value
    except ValueError:
        return False
