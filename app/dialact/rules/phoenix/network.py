"""Compiles nets and macros into a recursive transition network.

Each token of a pattern is one state (Glushkov's construction), so there are no empty arcs.
A macro is called like a net rather than expanded, so the network is as small as the text.
Look-up tables are built on first use: loading is quick, and their size is bounded by the
grammar. Threads that race to build one build the same table.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from dialact.rules.phoenix.grammar import END, START, Grammar, Pattern, Token

Normaliser = Callable[[str], Sequence[str]]


class State:
    """The place just after a token, which is a call to `callee` or else any one of `words`."""

    __slots__ = ("callee", "final", "moves", "next", "optional", "repeats", "words")

    def __init__(self, token: Token, following: "State | None") -> None:
        self.callee: Rule | None = None
        self.words: Iterable[str] = ()
        self.optional = token.optional
        self.repeats = token.repeats
        self.next = following
        self.final: bool = following is None or (following.optional and following.final)
        self.moves: Moves | None = None

    def run(self, *, through_empty_calls: bool = False) -> Iterator["State"]:
        """This state, and those reached by leaving out optional tokens."""
        state: State | None = self
        while state:
            yield state
            passable = state.optional or (through_empty_calls and state.calls_empty())
            state = state.next if passable else None

    def calls_empty(self) -> bool:
        return self.callee is not None and self.callee.matches_empty

    def build_moves(self) -> "Moves":
        onward = self.next.run() if self.next else ()
        self.moves = Moves([*onward, self] if self.repeats else list(onward))
        return self.moves


class Moves:
    """The states worth trying, by next word. They are listed last first, ready for a stack."""

    __slots__ = ("by_word", "otherwise")

    def __init__(self, states: Sequence[State]) -> None:
        self.by_word: dict[str, list[State]] = {}
        self.otherwise: list[State] = []
        for state in reversed(states):
            if state.calls_empty():
                for listed in (self.otherwise, *self.by_word.values()):
                    listed.append(state)
                continue
            for word in state.callee.first_words() if state.callee else state.words:
                if word not in self.by_word:
                    self.by_word[word] = self.otherwise.copy()
                self.by_word[word].append(state)


class Rule:
    """A net or, if `net` is None, a macro. `patterns` holds each pattern's first state."""

    __slots__ = ("_first_words", "matches_empty", "moves", "net", "patterns")

    def __init__(self, net: str | None) -> None:
        self.net = net
        self.patterns: list[State] = []
        self.matches_empty = False
        self.moves: Moves | None = None
        self._first_words: frozenset[str] | None = None

    def has_optional_pattern(self) -> bool:
        return any(first.optional and first.final for first in self.patterns)

    def build_moves(self) -> Moves:
        self.moves = Moves([state for first in self.patterns for state in first.run()])
        return self.moves

    def first_words(self) -> frozenset[str]:
        """The words that a match can start with."""
        if self._first_words is None:
            words: set[str] = set()
            seen, pending = {self}, [self]
            while pending:
                for first in pending.pop().patterns:
                    for state in first.run(through_empty_calls=True):
                        words.update(state.words)
                        if state.callee and state.callee not in seen:
                            seen.add(state.callee)
                            pending.append(state.callee)
            self._first_words = frozenset(words)
        return self._first_words


class Network:
    """A grammar's rules by name, and its words as `normalise` spells them."""

    def __init__(self, grammar: Grammar, normalise: Normaliser) -> None:
        self._normalise = normalise
        self._spellings: dict[str, Sequence[str]] = {}
        self.rules = {name: Rule(name) for name in grammar.nets}
        self.rules |= {key: Rule(None) for key in grammar.macros}
        # Most macros list synonyms. Testing those as one set of words saves a call.
        self._synonyms = {
            key: words
            for key, patterns in grammar.macros.items()
            if (words := self._single_words(patterns))
        }
        for name, patterns in {**grammar.nets, **grammar.macros}.items():
            if name not in self._synonyms:
                self.rules[name].patterns = list(filter(None, map(self._chain, patterns)))
        self.words = frozenset().union(*self._spellings.values()) - {START, END}
        self._mark_empty_matches()

    def _spell(self, word: str) -> Sequence[str]:
        if word not in self._spellings:
            anchor = word.lower() in (START, END)
            self._spellings[word] = [word.lower()] if anchor else self._normalise(word)
        return self._spellings[word]

    def _single_words(self, patterns: Iterable[Pattern]) -> set[str]:
        """The words of patterns that are each one plain word; otherwise nothing."""
        words: set[str] = set()
        for token, *rest in patterns:
            plain = token.kind == "word" and not (rest or token.optional or token.repeats)
            if not plain or len(self._spell(token.name)) != 1:
                return set()
            words.update(self._spell(token.name))
        return words

    def _chain(self, pattern: Pattern) -> State | None:
        """Link a pattern's states, and return the first."""
        first = None
        for token in reversed(pattern):
            state = State(token, first)
            if token.kind == "word":
                words = self._spell(token.name)
                if not words:
                    continue
                if len(words) == 1:
                    state.words = words
                else:
                    state.callee = self._phrase(words)
            elif token.name in self._synonyms:
                state.words = self._synonyms[token.name]
            else:
                state.callee = self.rules[token.name]
            first = state
        return first

    def _phrase(self, words: Sequence[str]) -> Rule:
        """A macro for a token that normalises to several words."""
        first = None
        for word in reversed(words):
            first = State(Token("word", word), first)
            first.words = [word]
        rule = Rule(None)
        rule.patterns = [first] if first else []
        return rule

    def _mark_empty_matches(self) -> None:
        pending = [rule for rule in self.rules.values() if rule.has_optional_pattern()]
        if not pending:
            return
        callers: dict[Rule | None, list[tuple[Rule, State]]] = {}
        for rule in self.rules.values():
            for first in rule.patterns:
                state: State | None = first
                while state:
                    callers.setdefault(state.callee, []).append((rule, first))
                    state = state.next
        while pending:
            rule = pending.pop()
            if not rule.matches_empty:
                rule.matches_empty = True
                pending += [caller for caller, first in callers.get(rule, ()) if _is_empty(first)]


def _is_empty(first: State) -> bool:
    """Whether a pattern can match no words, given the rules so far known to."""
    return all(s.optional or s.calls_empty() for s in first.run(through_empty_calls=True))
