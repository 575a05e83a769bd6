"""Turns scores into an answer: its source (model or grammar), its certainty and its verdict."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from dialact.acceptance.certainty import CertaintyModel
from dialact.acceptance.fallback import ask_rules, takes_over
from dialact.acceptance.features import FeatureExtractor, Features
from dialact.acceptance.recogniser import doubted, heard_share, kept_shares
from dialact.acceptance.sentences import LABEL_CERTAINTY, Label, TrainingSentences, relabelled
from dialact.acceptance.thresholds import FULL_PARSE_CERTAINTY, Thresholds
from dialact.acts import NULL, Reading, spell
from dialact.input.turn import Turn
from dialact.result import Parse, Problem, RankedAct, ScoredItem, Source, Verdict
from dialact.rules import RuleMatch, Rules
from dialact.scorers import Scorer, Scores
from dialact.scorers.base import Floats
from dialact.speech.polarity import Polarity

RANKING_LENGTH = 5
_HARD_REFUSAL = 0.05  # multiplies the certainty of a reading that is refused outright
_WORTH_CONFIRMING = 0.2  # Below this certainty, asking again wastes less of the caller's time.
_OUTWEIGHED = 0.5  # A best hypothesis that is less likely than this may lose to its rivals.
_MOST_GAIN = 0.1  # by which the certainty of a text may exceed the probability of its values
_DOUBTFUL_VALUE = 0.9  # A value that is less likely than this may be why a reading is unsure.


class Answer(Struct, frozen=True, gc=False):
    verdict: Verdict
    certainty: float
    source: Source
    acts: tuple[str, ...]
    ranking: tuple[RankedAct, ...]
    items: tuple[ScoredItem, ...] = ()
    parses: tuple[Parse, ...] = ()
    problem: Problem | None = None
    features: Features | None = None  # set only if the certainty model decided the verdict
    rule_parse: str | None = None


@dataclass(frozen=True)
class Judge:
    """Decides whether to accept each of one model's readings."""

    acts: tuple[str, ...]
    thresholds: Thresholds
    model: CertaintyModel
    known_words: Set[str]
    scorer: Scorer | None
    rules: Rules | None
    sentences: TrainingSentences | None
    polarity: Polarity | None

    @cached_property
    def _extractor(self) -> FeatureExtractor:
        assert self.scorer
        return FeatureExtractor(self.model, self.scorer, self.known_words)

    def answer(self, turn: Turn, scores: Scores | None) -> Answer:
        """`scores` is None for a grammar alone."""
        if scores is None:
            answer = self._grammar_answer(turn)
        elif self.sentences and (label := self.sentences.label_of(turn)):
            answer = self._labelled_answer(turn, scores, label)
        elif self.rules and turn.words and scores.refusal not in ("negated", "unfinished"):
            answer = self._either_answer(self.rules, turn, scores)
        else:
            answer = self._model_answer(turn, scores)
        return answer if turn.final else replace(answer, verdict="unfinished")

    def _grammar_answer(self, turn: Turn) -> Answer:
        if self.rules and turn.words and (match := self.rules.interpret(turn)):
            return self._rules_answer(turn, match, measured=False)
        verdict: Verdict = "not_understood" if turn.words else "silence"
        return Answer(verdict, 0.0, "rules", (NULL,), (RankedAct(NULL, None),))

    def _labelled_answer(self, turn: Turn, scores: Scores, label: Label) -> Answer:
        """The answer for a turn whose best hypothesis is a training sentence.

        The label is only as certain as that hypothesis. If the other hypotheses mean the same, the
        model's own answer can be more certain, and is then used instead. So it is if they
        mean something else, and are likelier.
        """
        answer = self._model_answer(turn, relabelled(scores, self.acts, label), labelled=True)
        if len(turn.hypotheses) > 1:
            weighed = self._model_answer(turn, scores)
            if weighed.acts != answer.acts:
                return weighed if turn.hypotheses[0].prob < _OUTWEIGHED else answer
            return max(answer, weighed, key=lambda each: each.certainty)
        return answer

    def _either_answer(self, rules: Rules, turn: Turn, scores: Scores) -> Answer:
        informed = scores if self._extractor.knows_any(turn, scores) else None
        match = ask_rules(rules, turn, informed, self.thresholds)
        if match and takes_over(match, self.acts, informed, self.thresholds):
            return self._rules_answer(turn, match, measured=informed is not None)
        answer = self._model_answer(turn, scores)
        return replace(answer, rule_parse=match.trace) if match else answer

    def _model_answer(self, turn: Turn, scores: Scores, *, labelled: bool = False) -> Answer:
        shown = doubted(scores, turn)
        order = _likeliest(shown.acts)
        ranking = tuple([RankedAct(self.acts[act], shown.acts.item(act)) for act in order])
        act, items, parses = ranking[0].act, shown.items, shown.parses
        acts = (act, *scores.further_acts)
        refusal, problem = scores.refusal, scores.problem
        if act == NULL or not turn.words:
            verdict: Verdict = "not_understood" if turn.words else "silence"
            if refusal in ("negated", "unfinished"):
                verdict = refusal
            else:
                problem = None
            return Answer(verdict, 0.0, "model", acts, ranking, items, parses, problem)

        features: Features | None = None
        in_scope, right = 1.0, LABEL_CERTAINTY * turn.hypotheses[0].prob
        if not labelled:
            features = self._extractor.features(turn, scores, act, scores.acts.item(order[0]))
            in_scope, right = self.model.probabilities(features)
            # The prior knows nothing of rival hypotheses, or of words that only sound like a value.
            right = min(right, scores.values_prob + _MOST_GAIN * (turn.kind == "text"))
        certainty, least = in_scope * right * heard_share(turn), self.thresholds.least_for(acts)
        if refusal or (not labelled and self._lacks_yes_or_no(turn, act, items)):
            # An out-of-scope turn is reported as such, even if it also has an unreadable value.
            out_of_scope = refusal == "incomplete" and in_scope < _WORTH_CONFIRMING
            verdict = "not_understood" if out_of_scope else refusal or "unsure"
            problem = None if out_of_scope else problem
            certainty, features = certainty * _HARD_REFUSAL, None
        elif certainty >= least:
            verdict, problem = "accepted", None
        else:
            verdict = _why_not(turn, features or {}, in_scope, right, least)
            problem = _doubtful_value(scores) if verdict == "unsure" else None
        return Answer(verdict, certainty, "model", acts, ranking, items, parses, problem, features)

    def _rules_answer(self, turn: Turn, match: RuleMatch, *, measured: bool) -> Answer:
        """The answer from a grammar match.

        `measured` says whether the grammar's held-out accuracy applies. It was measured only on
        turns in which the model knows some word.
        """
        limits, kept, acts = self.thresholds, kept_shares(turn), (match.act,)
        act_prob, prob = limits.rules_confidence, limits.rules_certainty
        if not measured:
            act_prob = prob = None
        right = FULL_PARSE_CERTAINTY * match.coverage if prob is None else prob
        certainty, least = right * heard_share(turn), limits.least_for(acts)
        verdict: Verdict = "accepted"
        if match.act == NULL:
            verdict, certainty = "not_understood", 0.0
        elif self._lacks_yes_or_no(turn, match.act, match.scored_items):
            verdict, certainty = "unsure", certainty * _HARD_REFUSAL
        elif certainty < least:
            verdict = "misheard" if right >= least else "unsure"
        return Answer(
            verdict,
            certainty,
            "rules",
            acts,
            (RankedAct(match.act, act_prob and act_prob * kept.act),),
            match.scored_items,
            (
                Parse(
                    spell(Reading(match.act, match.items)),
                    prob and prob * kept.reading,
                    match.items,
                ),
            ),
            rule_parse=match.trace,
        )

    def _lacks_yes_or_no(self, turn: Turn, act: str, items: tuple[ScoredItem, ...]) -> bool:
        polarity = self.polarity
        return polarity is not None and polarity.refuses(turn, {act, *[i.act for i in items]})


def _likeliest(probs: Floats) -> list[int]:
    """The acts of the ranking. A stable sort is slow, so it is used only to break a tie."""
    order: list[int] = probs.argsort()[: -RANKING_LENGTH - 2 : -1].tolist()
    if len({*map(probs.item, order)}) < len(order):
        order = (-probs).argsort(kind="stable").tolist()
    return order[:RANKING_LENGTH]


def _why_not(
    turn: Turn, features: Features, in_scope: float, right: float, least: float
) -> Verdict:
    """The verdict on a reading whose certainty falls short of `least`."""
    if in_scope * right >= least or heard_share(turn) < _WORTH_CONFIRMING:
        return "misheard"
    if "unsupported" in features:
        return "unsupported"
    if in_scope >= 0.5 and in_scope * right >= _WORTH_CONFIRMING:
        return "unsure"
    return "unknown_words" if features.get("known") == 0 else "not_understood"


def _doubtful_value(scores: Scores) -> Problem | None:
    """The least likely value, if the values are more in doubt than the act is."""
    values = [item for item in scores.items if item.text]
    if not values or scores.values_prob >= min(_DOUBTFUL_VALUE, scores.acts.max()):
        return None
    item = min(values, key=lambda each: each.prob or 0.0)
    return Problem(item.slot, item.text or "", item.start, item.end)
