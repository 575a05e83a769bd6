"""A bottom-up chart parser. It runs from the right, so all that follows a token is known."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from dialact.slots.typed.grammar import Node
from dialact.slots.typed.meanings.nothing import NOTHING

# For each symbol that starts at a token, its values and their lengths in tokens.
Edges = dict[str, tuple[tuple[Any, int], ...]]
# A rule under way: its node, the value of each step, and the lengths before and after each.
_State = tuple[Node, tuple[Any, ...], tuple[int, ...]]
# A goal's symbol, start, end and value, and whether it was read in the light of its context.
Found = tuple[str, int, int, Any, bool]


class Entry(Struct, frozen=True):
    """All that one token is by itself. It is worked out once for each word, not in each turn."""

    edges: Edges
    found: list[Found]
    waiting: dict[str, list[_State]]  # by the step that would take a rule on, the state after it


class Chart:
    """Finds each stretch of tokens that is one of the `goals`."""

    def __init__(self, root: Node, goals: Iterable[str]) -> None:
        self._first_steps = root.steps
        self._goals = frozenset(goals)

    def entry(self, symbols: Iterable[tuple[str, Any]]) -> Entry:
        entry = Entry({}, [], {})
        states: list[_State] = []
        for symbol, value in symbols:
            entry.edges[symbol] = ((value, 1),)
            if node := self._first_steps.get(symbol):
                states.append((node, (value,), (0, 1)))
        self._advance(states, [entry.edges, {}], 0, entry.found)
        for node, values, lengths in states:
            for step, child in node.steps.items():
                entry.waiting.setdefault(step, []).append((child, values, lengths))
        return entry

    def parse(self, entries: Sequence[Entry]) -> list[Found]:
        chart = [entry.edges for entry in entries]
        chart.append({})
        found: list[Found] = []
        for start in range(len(entries) - 1, -1, -1):
            entry = entries[start]
            for symbol, _, _, value, in_context in entry.found:
                found.append((symbol, start, start + 1, value, in_context))
            states: list[_State] = []
            waiting, following = entry.waiting, chart[start + 1]
            for step in following if waiting else ():
                if step in waiting:
                    for value, length in following[step]:
                        for node, values, lengths in waiting[step]:
                            states.append((node, (*values, value), (*lengths, 1 + length)))
            if states:
                chart[start] = entry.edges.copy()
                self._advance(states, chart, start, found)
        return found

    def _advance(
        self, states: list[_State], chart: list[Edges], start: int, found: list[Found]
    ) -> None:
        """Takes each state as far as it goes. `states` grows as it is read."""
        edges = chart[start]
        for node, values, lengths in states:
            length = lengths[-1]
            for rule in node.rules:
                if NOTHING in values:
                    value: Any = NOTHING
                elif rule.build is None:
                    value = (
                        values[rule.arguments[0][1]] if rule.arguments else rule.constants["value"]
                    )
                else:
                    arguments: dict[str, Any] = rule.constants.copy()
                    for name, place in rule.arguments:
                        arguments[name] = values[place]
                    if (value := rule.build(**arguments)) is None:
                        continue
                symbol = rule.symbol
                if rule.focus:
                    first, last = (start + lengths[step] for step in rule.focus)
                    if symbol in self._goals:
                        found.append((symbol, first, last, value, True))
                    continue
                if symbol in self._goals:
                    found.append((symbol, start, start + length, value, False))
                edges[symbol] = (*edges.get(symbol, ()), (value, length))
                if first_node := self._first_steps.get(symbol):
                    states.append((first_node, (value,), (0, length)))
            if steps := node.steps:
                following = chart[start + length]
                for step in following:
                    if step in steps:
                        for value, more in following[step]:
                            states.append(
                                (steps[step], (*values, value), (*lengths, length + more))
                            )
