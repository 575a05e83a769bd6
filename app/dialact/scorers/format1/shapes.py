"""The readings that a model can give, and the choice among them.

A shape is a reading with its values left open, such as `inform(food=?)|reqalts()`. It is made
of parts: open items, fixed items such as `request(phone)`, and one act.
"""

from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Annotated, cast

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from dialact.acts import Item, Reading, in_order, spell, with_act
from dialact.result import Parse, ScoredItem
from dialact.scorers.base import Floats, Scores

PARSES = 5
_WORTH_GIVING = 0.35  # an item less likely than this lowers the expected F1
_WORTH_OF_EXACT = 0.3  # of getting the whole shape right, against one item
_LEAST_PARSE = 0.005
_IMPOSSIBLE = -1e3

# For each open part, the values that were heard as (share of the part, item), likeliest first.
Fillers = dict[int, list[tuple[float, Item]]]
_Way = tuple[float, dict[int, Item]]
_Candidate = tuple[float, int, dict[int, Item]]  # probability, shape, item of each part
_first = itemgetter(0)


class Inventory(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """Parts are numbered through `open_items`, then `fixed_items`, then `acts`."""

    open_items: tuple[Item, ...]
    fixed_items: tuple[Item, ...]
    acts: tuple[str, ...]
    shapes: Annotated[tuple[tuple[int, ...], ...], Meta(min_length=1)]  # items, then the act

    def __post_init__(self) -> None:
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
    def _layout(self) -> list[tuple[list[int], dict[int, Item]]]:
        """Each shape's open parts, and its fixed items by part."""
        opened = len(self.open_items)
        return [
            ([p for p in parts if p < opened], {p: self.items[p] for p in parts if p >= opened})
            for *parts, _ in self.shapes
        ]

    @cached_property
    def members(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each (shape, part) pair, as two arrays. A dense matrix would flush the CPU's cache."""
        pairs = [(shape, part) for shape, parts in enumerate(self.shapes) for part in parts]
        shapes, parts = np.array(pairs).T.copy()
        return shapes, parts

    def by_shape(self, of_parts: Floats) -> Floats:
        """For each shape, the sum over its parts."""
        shapes, parts = self.members
        return cast(Floats, np.bincount(shapes, of_parts.take(parts)))

    def by_part(self, of_shapes: Floats) -> Floats:
        """For each part, the sum over the shapes that have it."""
        shapes, parts = self.members
        return cast(Floats, np.bincount(parts, of_shapes.take(shapes)))

    def _fill(self, shape: int, fillers: Fillers) -> list[_Way]:
        """The likeliest ways to fill a shape, as (share of the shape, item of each part)."""
        open_parts, fixed = self._layout[shape]
        ways: list[_Way] = [(1.0, fixed)]
        for part in open_parts:
            extended = [
                (share * part_share, {**items, part: item})
                for share, items in ways
                for part_share, item in fillers.get(part, ())
                if not items or not _repeats_value(item, items)
            ]
            extended.sort(key=_first, reverse=True)
            # With no value to give, the reading goes on without the part, and cannot be whole.
            ways = extended[:PARSES] or [(0.0, ways[0][1])]
        return ways

    def rank(self, probs: Floats, marginals: Floats, fillers: Fillers) -> list[_Candidate]:
        """The answer, then the likeliest readings, among which it may be again."""
        likely = []
        for shape in (probs >= _LEAST_PARSE).nonzero()[0].tolist():
            shape_prob = probs.item(shape)
            for share, parts in self._fill(shape, fillers):
                if share * shape_prob >= _LEAST_PARSE:
                    likely.append((share * shape_prob, shape, parts))
        likely.sort(key=_first, reverse=True)
        if likely and likely[0][0] > 1 - _WORTH_GIVING:
            return likely[:PARSES]  # its items, and no others, are worth giving
        shape = self._choose(probs, marginals, fillers)
        share, parts = self._fill(shape, fillers)[0]
        return [(share * probs.item(shape), shape, parts), *likely[:PARSES]]

    def _choose(self, probs: Floats, marginals: Floats, fillers: Fillers) -> int:
        """The shape, of the likeliest act, that best trades being exact against item F1."""
        gains = marginals - _WORTH_GIVING
        gains[: len(self.open_items)] = -1.0  # a value that was not heard is never guessed
        for part, options in fillers.items():
            gains[part] = marginals[part] * options[0][0] - _WORTH_GIVING
        gains[self.first_act :] = _IMPOSSIBLE
        gains[self.first_act + marginals[self.first_act :].argmax()] = 0
        return int((self.by_shape(gains) + _WORTH_OF_EXACT * probs).argmax())

    def decode(self, probs: Floats, fillers: Fillers) -> Scores:
        """From the probability of each shape to the answer and its rivals."""
        marginals = np.minimum(self.by_part(probs), 1.0)
        ranked = self.rank(probs, marginals, fillers)
        # An answer that comes again keeps its first place and its later probability, which is
        # the true one if the answer lost a part and so became a whole reading of another shape.
        parses = {}
        for prob, shape, parts in ranked:
            act = self.acts[self.shapes[shape][-1] - self.first_act]
            semantics, items = _spelled(act, *parts.values())
            parses[semantics] = Parse(semantics, prob, items)
        best, *rivals = parses.values()
        item_probs = {
            item: marginals.item(part) * _share_of(item, fillers.get(part))
            for part, item in ranked[0][2].items()
        }
        scored = [ScoredItem(i.act, i.slot, i.value, item_probs.get(i, 0.0)) for i in best.items]
        return Scores(marginals[self.first_act :], tuple(scored), (best, *rivals[: PARSES - 1]))


@lru_cache(maxsize=4096)
def _spelled(act: str, *items: Item) -> tuple[str, tuple[Item, ...]]:
    ordered = in_order(with_act(act, list(items)))
    return spell(Reading(act, ordered)), ordered


def _share_of(item: Item, options: list[tuple[float, Item]] | None) -> float:
    for share, each in options or ():
        if each is item:
            return share
    return 1.0


def _repeats_value(item: Item, others: dict[int, Item]) -> bool:
    # One mention cannot be both denied and informed.
    return any(other.value == item.value and other.slot == item.slot for other in others.values())
