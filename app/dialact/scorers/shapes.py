"""The readings that a model can give, and the choice among them.

A shape is a reading with its values left open, such as `inform(food=?)|reqalts()`. It is made
of parts: open items, fixed items such as `request(phone)`, and one act.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from dialact.acts import Item, Reading, in_order, spell, user_items
from dialact.result import Parse, ScoredItem
from dialact.scorers.base import Floats, Scores
from dialact.scorers.weights import MAX_CELLS

PARSES = 5
_WORTH_GIVING = 0.35  # an item less likely than this lowers the expected F1
_WORTH_OF_EXACT = 0.3  # of getting the whole shape right, against one item
_LEAST_PARSE = 0.005
_IMPOSSIBLE = -1e3

# For each open part, the values that were heard as (share of the part, item), likeliest first.
Fillers = dict[int, list[tuple[float, Item]]]


class Inventory(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """Parts are numbered through `open_items`, then `fixed_items`, then `acts`."""

    open_items: tuple[Item, ...]
    fixed_items: tuple[Item, ...]
    acts: tuple[str, ...]
    shapes: Annotated[tuple[tuple[int, ...], ...], Meta(min_length=1)]  # items, then the act

    def __post_init__(self) -> None:
        if len(self.shapes) * self.size > MAX_CELLS // 2:
            raise ValueError("there are too many kinds of reading")
        for shape in self.shapes:
            if not (shape and all(0 <= part < self.first_act for part in shape[:-1])):
                raise ValueError("a shape has an unknown item")
        if {shape[-1] for shape in self.shapes} != set(range(self.first_act, self.size)):
            raise ValueError("the shapes do not match the acts")

    @cached_property
    def items(self) -> tuple[Item, ...]:
        return self.open_items + self.fixed_items

    @cached_property
    def first_act(self) -> int:
        return len(self.items)

    @property
    def size(self) -> int:
        return self.first_act + len(self.acts)

    @cached_property
    def membership(self) -> Floats:
        """(shapes, parts): 1 where a shape has a part."""
        matrix = np.zeros((len(self.shapes), self.size), order="F")
        for row, shape in zip(matrix, self.shapes, strict=True):
            row[list(shape)] = 1
        return matrix

    def choose(self, probs: Floats, marginals: Floats, fillers: Fillers) -> int:
        """The shape, of the likeliest act, that best trades being exact against item F1."""
        gains = marginals - _WORTH_GIVING
        gains[: len(self.open_items)] = -1.0  # a value that was not heard is never guessed
        for part, options in fillers.items():
            gains[part] = marginals[part] * options[0][0] - _WORTH_GIVING
        gains[self.first_act :] = _IMPOSSIBLE
        gains[self.first_act + marginals[self.first_act :].argmax()] = 0
        return int((self.membership.dot(gains) + _WORTH_OF_EXACT * probs).argmax())

    def fill(self, shape: int, fillers: Fillers) -> list[tuple[float, dict[int, Item]]]:
        """The likeliest ways to fill a shape, as (share of the shape, item of each part)."""
        ways: list[tuple[float, dict[int, Item]]] = [(1.0, {})]
        for part in self.shapes[shape][:-1]:
            if part >= len(self.open_items):
                for _, items in ways:
                    items[part] = self.items[part]
                continue
            extended = [
                (share * part_share, {**items, part: item})
                for share, items in ways
                for part_share, item in fillers.get(part, ())
                if not items or not _repeats_value(item, items)
            ]
            extended.sort(key=lambda way: -way[0])
            # With no value to give, the reading goes on without the part, and cannot be whole.
            ways = extended[:PARSES] or [(0.0, ways[0][1])]
        return ways

    def decode(self, probs: Floats, fillers: Fillers) -> Scores:
        """From the probability of each shape to the answer and its rivals."""
        marginals = probs.dot(self.membership)
        chosen = self.choose(probs, marginals, fillers)
        share, parts = self.fill(chosen, fillers)[0]
        best = self._parse(chosen, parts, share * probs.item(chosen))
        item_probs = {
            item: marginals.item(part) * _share_of(item, fillers.get(part))
            for part, item in parts.items()
        }
        items = [
            ScoredItem(item.act, item.slot, item.value, min(item_probs.get(item, 0.0), 1.0))
            for item in best.items
        ]
        likeliest = sorted(self._readings(probs, fillers), key=lambda reading: -reading[0])
        rivals = [self._parse(shape, rival, prob) for prob, shape, rival in likeliest[:PARSES]]
        # An answer that lost a part can be a whole reading of another shape.
        best = next((rival for rival in rivals if rival.semantics == best.semantics), best)
        parses = (best, *[rival for rival in rivals if rival is not best][: PARSES - 1])
        return Scores(np.minimum(marginals[self.first_act :], 1.0), tuple(items), parses)

    def _readings(
        self, probs: Floats, fillers: Fillers
    ) -> Iterator[tuple[float, int, dict[int, Item]]]:
        for shape in (probs >= _LEAST_PARSE).nonzero()[0].tolist():
            for share, parts in self.fill(shape, fillers):
                if (prob := share * probs.item(shape)) >= _LEAST_PARSE:
                    yield prob, shape, parts

    def _parse(self, shape: int, parts: dict[int, Item], prob: float) -> Parse:
        act = self.acts[self.shapes[shape][-1] - self.first_act]
        semantics, items = _spelled(act, *parts.values())
        return Parse(semantics, prob, items)


@lru_cache(maxsize=4096)
def _spelled(act: str, *items: Item) -> tuple[str, tuple[Item, ...]]:
    ordered = in_order(with_act(act, list(items)))
    return spell(Reading(act, ordered)), ordered


def with_act(act: str, items: list[Item]) -> list[Item]:
    """The items, and the bare act if none of them says it."""
    for item in items:
        if item.act == act:
            return items
    return [*items, *user_items(act, [])]


def _share_of(item: Item, options: list[tuple[float, Item]] | None) -> float:
    return next(share for share, each in options if each is item) if options else 1.0


def _repeats_value(item: Item, others: dict[int, Item]) -> bool:
    # One mention cannot be both denied and informed.
    return any(other.value == item.value and other.slot == item.slot for other in others.values())
