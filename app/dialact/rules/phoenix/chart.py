"""Matches rules against one utterance, trying each rule at most once at each word."""

from collections.abc import Sequence

from msgspec import Struct

from dialact.rules.phoenix.budget import Budget
from dialact.rules.phoenix.network import Rule, State
from dialact.rules.phoenix.tree import Node

Nodes = tuple[Node, ...]
# Try `State` at a position, for a `Search` that has collected these children so far.
Task = tuple["Search", State, int, Nodes]


class Search(Struct, eq=False):
    """The matches of one rule from one position. Sets of positions are bit masks."""

    net: str | None
    start: int
    caller: Task | None  # The task that waits for this search; None once it has resumed.
    ends: dict[int, Nodes]  # What each match adds to its caller's children.
    reached: dict[State, int]
    end_mask: int = 0

    def record(self, end: int, children: Nodes) -> None:
        """Keep one tree for each span."""
        if self.net is None:
            earlier = self.ends.get(end)
            if earlier is None or len(earlier) != len(children):
                self.ends[end] = children
        elif end not in self.ends or _replaces(children, self.ends[end][0].children):
            self.ends[end] = (Node(self.net, self.start, end, children),)
        self.end_mask |= 1 << end


def _replaces(later: Nodes, earlier: Nodes) -> bool:
    """The C parser prefers the later tree, unless only its first child differs."""
    return len(later) != len(earlier) or any(
        new is not old for new, old in zip(later[1:], earlier[1:], strict=True)
    )


class Chart:
    """Depth-first search on a stack of its own, so that no nesting overflows Python's."""

    __slots__ = ("_budget", "_searches", "_stack", "_words")

    def __init__(self, words: Sequence[str], budget: Budget) -> None:
        self._words = (*words, "")  # Nothing matches the last, which saves checking bounds.
        self._searches: list[dict[Rule, Search]] = [{} for _ in self._words]
        self._stack: list[Task] = []
        self._budget = budget

    def matches(self, nets: Sequence[Rule], start: int) -> list[Node]:
        """A tree for each of the nets and each span of words from `start` that it matches."""
        found = []
        searches = self._searches[start]
        for net in nets:
            search = searches.get(net)
            if search is None:
                search = self._open(net, start, None)
                self._run()
            if search.end_mask:
                found += [node for (node,) in search.ends.values() if node.end > start]
        return found

    def _open(self, rule: Rule, start: int, caller: Task | None) -> Search:
        search = self._searches[start][rule] = Search(rule.net, start, caller, {}, {})
        if rule.matches_empty and rule.has_optional_pattern():
            search.record(start, ())
        moves = rule.moves or rule.build_moves()
        for state in moves.by_word.get(self._words[start], moves.otherwise):
            self._stack.append((search, state, start, ()))
        return search

    def _run(self) -> None:
        stack, words = self._stack, self._words
        steps, most_steps = 0, self._budget.steps_left
        while stack and steps <= most_steps:
            task = search, state, position, children = stack.pop()
            if state.callee is None:
                ends, called = 2 << position, None
            else:
                called = self._searches[position].get(state.callee)
                if called is None:
                    stack.append(task)
                    self._open(state.callee, position, task)
                    continue
                if called.caller is task:
                    called.caller = None
                ends = called.end_mask
            steps += 1
            if not ends:
                continue
            # Going on from each state and position once keeps ambiguity polynomial.
            reached = search.reached.get(state, 0)
            fresh = ends & ~reached
            search.reached[state] = reached | fresh
            if called and (called.caller or called is search) and fresh:
                stack.append(task)  # Left recursion: come back for the matches that this adds.
            moves = state.moves or state.build_moves()
            while fresh:
                end = fresh.bit_length() - 1
                fresh ^= 1 << end
                so_far = children + called.ends[end] if called else children
                steps += 1 + len(so_far) // 8  # Wide trees cost memory.
                if state.final:
                    search.record(end, so_far)
                for following in moves.by_word.get(words[end], moves.otherwise):
                    stack.append((search, following, end, so_far))
        self._budget.spend(steps)
