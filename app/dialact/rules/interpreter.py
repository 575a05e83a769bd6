"""Parses a turn's hypotheses and lets them vote."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from dialact.acts import NULL, Item, Reading
from dialact.errors import TooLargeError
from dialact.input.tokens import words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.result import ScoredItem
from dialact.rules.convention import Convention
from dialact.rules.phoenix import Budget, Parse, Parser, format_parse, read_grammar

MAX_HYPOTHESES = 10
STEPS_PER_TURN = 20_000  # Other callers wait while a turn is parsed.
NEGLIGIBLE = 0.05  # Of the best hypothesis's probability.
# The least that a hypothesis with words counts for, as a share of its probability. Words that
# the grammar cannot read are more often misheard than meaningless.
LEAST_WEIGHT = 0.1


class RuleMatch(Struct, frozen=True):
    """The rules' reading of a turn.

    `coverage` is the share of the words that are covered in the hypotheses that read this way,
    weighted by probability. `trace` is Phoenix's output for the likeliest of them.
    `scored_items` are `items` as a result gives them: with the caller's words for each value, in
    spoken order, and without probabilities.
    """

    act: str
    items: tuple[Item, ...]
    coverage: float
    best_coverage: float  # of the best hypothesis, however that reads
    trace: str
    scored_items: tuple[ScoredItem, ...]


class _Vote(NamedTuple):
    prob: float
    weight: float
    reading: Reading = Reading(NULL, ())
    coverage: float = 0.0
    parse: Parse = Parse((), ())


class Rules:
    """A grammar, given as the texts of its files, that reads turns. Threads can share it."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        grammar = read_grammar(sources)
        self._parser = Parser(grammar, words_of)
        self._convention = Convention(grammar)
        self.acts = self._convention.acts
        self.words = self._parser.words
        self.warnings = grammar.warnings

    def interpret(self, turn: Turn, least_coverage: float = 0.0) -> RuleMatch | None:
        """The reading with most weight behind it, or None if the turn matches no rule.

        A turn whose best hypothesis has less than `least_coverage` is given up early.
        """
        if sum([word in self.words for word in turn.words]) < least_coverage * len(turn.words):
            return None
        voting = self._votes(turn)
        votes = [next(voting)]
        if votes[0].coverage < least_coverage:
            return None
        votes += voting
        acts: dict[str, float] = {}
        readings: dict[Reading, float] = {}
        for vote in votes:
            acts[vote.reading.act] = acts.get(vote.reading.act, 0.0) + vote.weight
            readings[vote.reading] = readings.get(vote.reading, 0.0) + vote.weight
        # The act goes first, so that hypotheses that differ only in a value back each other.
        act = max(acts, key=acts.__getitem__)
        if act == NULL:
            return None
        winner = max((each for each in readings if each.act == act), key=readings.__getitem__)
        behind = [vote for vote in votes if vote.reading == winner]
        prob = sum(vote.prob for vote in behind)
        rank = votes.index(behind[0])
        return RuleMatch(
            act=act,
            items=winner.items,
            coverage=sum(vote.prob * vote.coverage for vote in behind) / prob,
            best_coverage=votes[0].coverage,
            trace=format_parse(behind[0].parse),
            scored_items=self._locate(behind[0], turn.hypotheses[rank], is_best=rank == 0),
        )

    def _locate(
        self, vote: _Vote, hypothesis: Hypothesis, *, is_best: bool
    ) -> tuple[ScoredItem, ...]:
        """A result's offsets index the best hypothesis, so a rival's values get only their text."""
        nodes = self._convention.value_nodes(vote.parse)
        items = vote.reading.items
        scored = [ScoredItem(i.act, i.slot, i.value, None) for i in items if i not in nodes]
        # A parse holds only the words that the grammar knows, between two anchors.
        placed = zip(hypothesis.words, hypothesis.locate(), strict=True)
        extents = [extent for word, extent in placed if word in self.words]
        for item, node in nodes.items():
            if item in items:
                covered = extents[max(node.start - 1, 0) : node.end - 1]
                start, end = covered[0][0], covered[-1][1]
                text = hypothesis.said()[start:end]
                offsets = (start, end) if is_best else (None, None)
                scored.append(ScoredItem(item.act, item.slot, item.value, None, text, *offsets))
        return tuple(scored)

    def _votes(self, turn: Turn) -> Iterator[_Vote]:
        ruled_out = self._convention.frames_ruled_out(turn.context.system_act)
        budget = Budget(STEPS_PER_TURN)
        for hypothesis in turn.hypotheses[:MAX_HYPOTHESES]:
            words, prob = hypothesis.words, hypothesis.prob
            if prob < NEGLIGIBLE * turn.hypotheses[0].prob:
                return
            if not words:
                yield _Vote(prob, prob)
                continue
            try:
                tied = self._parser.parse(words, without=ruled_out, budget=budget)
            except TooLargeError:  # Too long or ambiguous for the grammar, so no rule matches.
                yield _Vote(prob, prob)
                return
            if not tied:
                yield _Vote(prob, prob * LEAST_WEIGHT)
                continue
            parse = self._convention.choose(tied)
            coverage = self._convention.words_covered(parse) / len(words)
            weight = prob * max(coverage, LEAST_WEIGHT)
            yield _Vote(prob, weight, self._convention.reading(parse), coverage, parse)
