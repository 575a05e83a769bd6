"""Matches rules against one utterance, trying each rule at most once at each word."""

from collections.abc import Sequence

from dialact.errors import TooLargeError
from dialact.phoenix.network import Rule, State
from dialact.phoenix.tree import Node

MAX_STEPS = 2_000_000

Nodes = tuple[Node, ...]
# Try `State` at a position, for a `Search` that has collected these children so far.
Task = tuple["Search", State, int, Nodes]


class Search:
    """The matches of one rule from one position. Sets of positions are bit masks."""

    __slots__ = ("caller", "end_mask", "ends", "net", "reached", "start")

    def __init__(self, rule: Rule, start: int, caller: Task | None) -> None:
        self.net = rule.net
        self.start = start
        self.caller = caller  # The task that waits for this search; None once it has resumed.
        self.ends: dict[int, Nodes] = {}  # What a match adds to its caller's children.
        self.end_mask = 0
        self.reached: dict[State, int] = {}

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

    __slots__ = ("_searches", "_steps_left", "_words")

    def __init__(self, words: Sequence[str]) -> None:
        self._words = (*words, "")  # Nothing matches the last, which saves checking bounds.
        self._searches: dict[tuple[Rule, int], Search] = {}
        self._steps_left = MAX_STEPS

    def matches(self, rule: Rule, start: int) -> dict[int, Nodes]:
        """Every end position of a net from `start`, with its tree."""
        search = self._searches.get((rule, start))
        if search is None:
            stack: list[Task] = []
            search = self._open(rule, start, None, stack)
            self._run(stack)
        return search.ends

    def _open(self, rule: Rule, start: int, caller: Task | None, stack: list[Task]) -> Search:
        search = self._searches[rule, start] = Search(rule, start, caller)
        if rule.matches_empty and rule.has_optional_pattern():
            search.record(start, ())
        moves = rule.moves or rule.build_moves()
        for state in moves.by_word.get(self._words[start], moves.otherwise):
            stack.append((search, state, start, ()))
        return search

    def _run(self, stack: list[Task]) -> None:
        steps_left = self._steps_left
        while stack:
            steps_left -= 1
            if steps_left < 0:
                raise TooLargeError("the input is too ambiguous under this grammar; shorten it")
            task = search, state, position, children = stack.pop()
            if state.callee is None:
                ends, called = 2 << position, None
            else:
                called = self._searches.get((state.callee, position))
                if called is None:
                    stack.append(task)
                    self._open(state.callee, position, task, stack)
                    continue
                if called.caller is task:
                    called.caller = None
                ends = called.end_mask
            # Going on from each state and position once keeps ambiguity polynomial.
            reached = search.reached.get(state, 0)
            fresh = ends & ~reached
            if not fresh:
                continue
            search.reached[state] = reached | fresh
            if called and position == search.start and (called.caller or called is search):
                stack.append(task)  # Left recursion: come back for the matches that this adds.
            moves = state.moves or state.build_moves()
            while fresh:
                end = fresh.bit_length() - 1
                fresh ^= 1 << end
                steps_left -= 1
                so_far = children + called.ends[end] if called else children
                if state.final:
                    search.record(end, so_far)
                for following in moves.by_word.get(self._words[end], moves.otherwise):
                    stack.append((search, following, end, so_far))
        self._steps_left = steps_left
