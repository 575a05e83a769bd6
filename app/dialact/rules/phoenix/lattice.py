"""Chooses among sequences of slots: most words, then fewest slots, then fewest frames."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from dialact.rules.phoenix.budget import Budget
from dialact.rules.phoenix.tree import Node, Slot

RECENT_SLOTS = 5  # A frame that labels none of this many slots before it counts as new.
MAX_TIES = 50  # For each position and frame. The C parser's buffers overflow sooner.
_STEPS_PER_PATH = 3


class _Path(NamedTuple):
    """A sequence of slots with their frames, as a list linked from its end."""

    cost: tuple[int, int]  # Runs of one frame, and new frames.
    recent: tuple[str, ...]
    node: Node | None
    before: "_Path | None"

    def then(self, frame: str, node: Node) -> "_Path":
        runs, new = self.cost
        cost = runs + (self.recent[-1] != frame), new + (frame not in self.recent)
        return _Path(cost, (*self.recent[1:], frame), node, self)

    def slots(self) -> tuple[Slot, ...]:
        slots = []
        path = self
        while path.node and path.before:
            slots.append(Slot(path.recent[-1], path.node))
            path = path.before
        return tuple(reversed(slots))


_EMPTY = _Path((0, 0), ("",) * RECENT_SLOTS, None, None)


class Lattice:
    """The best sequences of slots that end at each position. Add slots in order of start."""

    __slots__ = ("_last_slots", "_merits")

    def __init__(self) -> None:
        self._merits = {0: (0, 0)}  # Words covered, and minus the number of slots.
        self._last_slots: dict[int, list[tuple[int, Node]]] = {}

    def add(self, node: Node, words_covered: int) -> None:
        # As in the C parser, a slot continues the sequences that end nearest before it,
        # even if one that ends earlier covers more.
        previous = node.start
        while previous not in self._merits:
            previous -= 1
        words, slots = self._merits[previous]
        merit = words + words_covered, slots - 1
        rival = self._merits.get(node.end)
        if rival is None or merit > rival:
            self._merits[node.end] = merit
            self._last_slots[node.end] = [(previous, node)]
        elif merit == rival:
            self._last_slots[node.end].append((previous, node))

    def best(
        self, frames_of: Mapping[str, Sequence[str]], budget: Budget
    ) -> Iterator[tuple[Slot, ...]]:
        """The winners, labelled with frames. Of ties that end apart, the earliest win."""
        top = max(self._merits.values())
        if top[0] == 0:
            return
        ends = sorted([end for end, merit in self._merits.items() if merit == top])
        paths = {0: [_EMPTY]}
        for end in self._positions_before(ends):
            found = [
                path.then(frame, node)
                for previous, node in reversed(self._last_slots[end])
                for path in reversed(paths[previous])
                for frame in frames_of[node.net]
            ]
            budget.spend(_STEPS_PER_PATH * len(found))
            paths[end] = _prune(found) if len(found) > 2 else found
        costs = [min([path.cost for path in paths[end]]) for end in ends]
        cost, end = min(zip(costs, ends, strict=True), key=lambda pair: pair[0][0])
        yield from (path.slots() for path in paths[end] if path.cost == cost)

    def _positions_before(self, ends: list[int]) -> list[int]:
        """The end of every slot on a way to `ends`, in order."""
        positions, pending = {0, *ends}, ends.copy()
        while pending:
            for previous, _ in self._last_slots[pending.pop()]:
                if previous not in positions:
                    positions.add(previous)
                    pending.append(previous)
        return sorted(positions)[1:]


def _prune(paths: list[_Path]) -> list[_Path]:
    """Keep those that can still win, in their order: the cheapest few that end in each frame."""
    ranked = sorted(range(len(paths)), key=lambda index: paths[index].cost)
    most_runs = paths[ranked[0]].cost[0] + 1
    kept: dict[str, list[int]] = {}
    for index in ranked:
        runs = paths[index].cost[0]
        rivals = kept.setdefault(paths[index].recent[-1], [])
        if runs <= (paths[rivals[0]].cost[0] if rivals else most_runs) and len(rivals) < MAX_TIES:
            rivals.append(index)
    return [paths[index] for index in sorted(chain.from_iterable(kept.values()))]
