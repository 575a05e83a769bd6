"""The reading of a turn whose clauses have been sorted into requests, replies and the rest."""

from collections.abc import Iterator, Sequence
from math import tanh
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from dialact.acts import DENY, INFORM, NULL, Item, Reading, in_order, spell, with_act
from dialact.input.turn import Turn
from dialact.readings.evidence import ASKING, GIVING, UNWANTED, ReadClause, mentions
from dialact.readings.excerpts import Excerpts
from dialact.readings.requests import Request, Structure
from dialact.readings.values import Gathered, ValueGatherer
from dialact.result import Evidence, Parse, Problem, ScoredItem, Skipped, SkipReason, Verdict
from dialact.scorers import Scores
from dialact.scorers.base import evidence_for
from dialact.slots.readings import spoken_order
from dialact.speech.clauses import Function, Mark, prompt_mark

if TYPE_CHECKING:
    from dialact.readings.reader import Reader

_YES_OR_NO = (Function.AFFIRM, Function.NEGATE)
# Of several replies in one turn, the first kind here is its act: "no thanks, goodbye" is `bye`.
_REPLY_ORDER = (
    *(Function.DOUBT, Function.STALL, Function.REPEAT, Function.RESTART, Function.BYE),
    *(*_YES_OR_NO, Function.INDIFFERENCE, Function.THANKYOU, Function.HELLO),
)
_CARRIES_ACT = 0.0  # the topicality, in log odds, of a negated clause that negates a request


class StructuredReading:
    def __init__(
        self,
        structure: Structure,
        excerpts: Excerpts,
        value_odds: Sequence[float],
        reader: "Reader",
        whole: Scores | None,
    ) -> None:
        """`whole` is the reading of all the words together, if that has been made."""
        assert reader.speech
        self._structure, self._excerpts, self._whole = structure, excerpts, whole
        self._reader, self._scorer, self._speech = reader, reader.scorer, reader.speech
        self._slots, self._value_odds = reader.slots, value_odds
        self._gatherer = ValueGatherer(reader.scorer, excerpts, value_odds)
        self._asked: list[tuple[Turn, int]] = []  # each request's words, with its act
        self._read: list[tuple[Turn, Scores]] = []
        self._reply: ReadClause | None = None

    def scores(self) -> Scores:
        structure = self._structure
        replies = [c for c in structure.replies if c.function.name.lower() in self._speech.replies]
        if structure.requests:
            return self._checked(self._with_reply(self._of_requests(), replies))
        ruled_out = self._ruled_out()
        if any(clause.function in _YES_OR_NO for clause in replies) or (
            replies and not structure.unwanted
        ):
            return self._of_replies(replies, ruled_out)
        if ruled_out and not any(map(self._negates_request, structure.unwanted)):
            sure = min(clause.prob(Function.NEGATED) for clause in structure.unwanted)
            return self._joined(self._certain(DENY, sure), [DENY], ruled_out, sure, {"denial": 1.0})
        return self._of_whole_turn()

    def _of_whole_turn(self) -> Scores:
        """No clause asks for anything, so the act is what the turn is about."""
        structure, turn = self._structure, self._excerpts.turn
        scores = self._whole or self._scorer.score(turn)
        self._asked, self._read = (
            [(turn, int(scores.acts.argmax()))],
            [(turn, self._scorer.score_frames(turn))],
        )
        structure.background = []
        if structure.unwanted:
            return self._refused(scores, "negated", structure.unwanted[0])
        return replace(scores, signs={"no request": 1.0})

    def _frames(self, request: Request) -> Scores:
        """The background counts a little: "it's flat, so come and help" is about the tyre."""
        excerpts, scorer = self._excerpts, self._scorer
        clauses = request.asking or request.clauses
        turn = excerpts.of([clause.stretch for clause in clauses])
        if not request.asking and self._slots and (answer := self._slots.answer_frames(turn)):
            return answer
        frames = clauses[0].frames if len(clauses) == 1 else scorer.score_frames(turn)
        around = [*request.clauses, *self._structure.background]
        if len(around) > len(clauses) and len(self._structure.requests) == 1:
            wider = scorer.score_frames(excerpts.of(sorted(clause.stretch for clause in around)))
            share = self._speech.background_share
            odds = frames.acts ** (1 - share) * wider.acts**share + 1e-30
            frames = replace(frames, acts=odds / odds.sum())
            if frames.out_of_scope is not None and wider.out_of_scope is not None:
                mixed = (1 - share) * frames.out_of_scope + share * wider.out_of_scope
                frames = replace(frames, out_of_scope=mixed)
        self._asked.append((turn, self._scorer.acts.index(self._reader.act_of(frames))))
        return frames

    def _of_requests(self) -> Scores:
        structure = self._structure
        found = [self._gatherer.gather(r.parts, self._frames(r)) for r in structure.requests]
        self._read = [read for each in found for read in each.read]
        first, clauses = found[0].first, [c for r in structure.requests for c in r.clauses]
        given = [item for each in found for item in each.values]
        signs = {
            "doubtful value": max(
                (_chance(-self._gatherer.wantedness(i)) for i in given), default=0
            ),
            "missed value": self._missed_value(given),
            "weak request": max(
                (_chance(-r.lead.topicality) for r in structure.requests[1:]), default=0
            ),
            "wanted": min(clause.prob(*ASKING, *GIVING) for clause in clauses),
            "maybe unwanted": max(
                clause.prob(*UNWANTED, Function.EDIT) for clause in (*clauses, *structure.doubtful)
            ),
            "maybe wanted": max(
                (c.prob(*ASKING, *GIVING) for c in structure.background), default=0
            ),
            "answer": float(not structure.requests[0].asking),
            "story": float(bool(structure.background)),
            "correction": float(bool(structure.corrected)),
            "negation": float(bool(structure.unwanted)),
            "second request": float(len(found) > 1),
            "unclear request": self._unclear_request(),
        }
        ruled_out = self._ruled_out()
        asked = self._asked[0][0].words if self._asked else None
        if len(found) == len(found[0].read) == 1 and not ruled_out:
            return replace(first, asked=asked, signs=signs)
        acts = [self._scorer.acts[each.first.acts.argmax()] for each in found]
        items = [item for each in found for item in _without_act(each)]
        prob = float(np.prod([each.prob * each.first.acts.max() for each in found]))
        refused = next((each for each in found if each.refusal), found[0])
        first = replace(first, refusal=refused.refusal, problem=refused.problem, asked=asked)
        first = replace(first, values_prob=float(np.prod([each.prob for each in found])))
        return self._joined(first, acts, [*items, *ruled_out], prob, signs)

    def _missed_value(self, given: Sequence[ScoredItem]) -> float:
        """The chance that a wanted value is among the words that the reading leaves out."""
        taken = self._excerpts.positions(given)
        left = [odds for at, odds in enumerate(self._value_odds) if at not in taken]
        return _chance(max(left)) if left and self._slots else 0.0

    def _unclear_request(self) -> float:
        """The chance that a request's other clauses ask for something else after all."""
        return max(
            (
                clause.prob(Function.FURTHER_REQUEST)
                for request in self._structure.requests
                for clause in request.asking[1:]
            ),
            default=0.0,
        )

    def _with_reply(self, scores: Scores, replies: Sequence[ReadClause]) -> Scores:
        """After a question that asks for one, a yes or a no comes before the rest of the turn."""
        if prompt_mark(self._excerpts.turn.context.system_act) is not Mark.ASKED_YES_OR_NO:
            return scores
        reply = next((clause for clause in replies if clause.function in _YES_OR_NO), None)
        if reply is None:
            return scores
        self._reply, act, sure = reply, self._label(reply), reply.prob(reply.function)
        acts = [act]
        if self._structure.requests[0].asking:
            acts += (self._scorer.acts[scores.acts.argmax()], *scores.further_acts)
        items = [item for item in scores.items if item.slot]
        if len(acts) == 1:
            items = [replace(i, act=INFORM) if i.act != DENY else i for i in items]
        first = replace(scores, acts=self._certain(act, sure).acts, frame=None)
        signs = {**scores.signs, "reply": 1.0}
        return self._joined(first, acts, items, sure * scores.certainty, signs)

    def _of_replies(self, replies: Sequence[ReadClause], ruled_out: list[ScoredItem]) -> Scores:
        self._reply = reply = min(replies, key=lambda clause: _REPLY_ORDER.index(clause.function))
        act, sure = self._label(reply), reply.prob(reply.function)
        others = dict.fromkeys(self._label(clause) for clause in replies)
        items = [ScoredItem(each, None, None, sure) for each in others if NULL not in (each, act)]
        signs = {"reply": 1.0, "story": float(bool(self._structure.background))}
        return self._joined(self._certain(act, sure), [act], [*items, *ruled_out], sure, signs)

    def _label(self, reply: ReadClause) -> str:
        return self._speech.replies[reply.function.name.lower()]

    def _certain(self, act: str, prob: float) -> Scores:
        """Scores for an act that the structure alone gives, with the rest spread evenly."""
        acts = self._reader.acts
        probs = np.full(len(acts), min(1 - prob, 0.99 * prob * (len(acts) - 1)) / (len(acts) - 1))
        probs[acts.index(act)] = prob
        return Scores(probs)

    def _joined(
        self, first: Scores, acts: Sequence[str], items: list[ScoredItem], prob: float,
        signs: dict[str, float],
    ) -> Scores:  # fmt: skip
        """One reading of several parts. It has no rivals, as they would multiply."""
        scores = replace(first, further_acts=tuple(acts[1:]), signs=signs)
        if not self._slots:
            return scores
        plain = [Item(item.act, item.slot, item.value) for item in items]
        for act in acts:
            bare = with_act(act, plain)[len(plain) :]
            plain, items = plain + bare, items + [ScoredItem(act, None, None, prob) for _ in bare]
        meant = in_order(plain)
        items.sort(key=spoken_order)
        parse = Parse(spell(Reading(acts[0], meant)), prob, meant)
        return replace(scores, items=tuple(items), parses=(parse,))

    def _negates_request(self, clause: ReadClause) -> bool:
        return clause.function is Function.HYPOTHETICAL or (
            clause.topicality_without_values > _CARRIES_ACT
        )

    def _ruled_out(self) -> list[ScoredItem]:
        """The values of negated clauses that negate no request: "anyone but Brennan"."""
        if not self._slots:
            return []
        clauses = [c for c in self._structure.unwanted if not self._negates_request(c)]
        return [replace(item, act=DENY) for c in clauses for item in mentions(c.as_answer)]

    def _checked(self, scores: Scores) -> Scores:
        """Refuse a request that broke off, or that the turn also takes back."""
        structure = self._structure
        if structure.unfinished:
            return self._refused(scores, "unfinished", structure.unfinished)
        last = len(self._excerpts.words) - 1
        if self._excerpts.words[
            last
        ] in self._speech.dangling and last not in self._excerpts.positions(scores.items):
            problem = Problem(None, *self._excerpts.quote((last, last + 1)))
            return replace(scores, refusal="unfinished", problem=problem)
        if structure.withdrawal:
            return self._refused(scores, "negated", structure.withdrawal)
        acts = {self._reader.acts[scores.acts.argmax()], *scores.further_acts}
        for clause in structure.unwanted:
            if clause.function is Function.NEGATED and self._takes_back(clause, acts):
                return self._refused(scores, "negated", clause)
        return self._checked_for_negators(scores)

    def _takes_back(self, clause: ReadClause, acts: set[str]) -> bool:
        """Whether a negated clause names one of `acts`, or nothing at all: "no, don't"."""
        if self._slots and mentions(clause.as_answer):
            return False
        empty = self._speech.fluency.function_words | self._speech.negation.negators
        if empty.issuperset(clause.words):
            return clause.stretch > self._structure.requests[-1].parts[-1].stretch
        return clause.act in acts and clause.topicality > _CARRIES_ACT

    def _checked_for_negators(self, scores: Scores) -> Scores:
        """The tagger can miss a negation, so no value is accepted close to a negating word."""
        excerpts, negation, words = self._excerpts, self._speech.negation, self._excerpts.words
        wanted = [item for item in mentions(scores) if item.act != DENY]
        inside, negated = excerpts.positions(mentions(scores)), False
        for clause in (c for request in self._structure.requests for c in request.clauses):
            first, last = clause.stretch
            negators = [
                at
                for at in range(first, last)
                if words[at] in negation.negators and at not in inside
            ]
            negated = negated or bool(negators)
            for item in wanted:
                start, end = excerpts.stretch(item) or (-1, -1)
                at = negation.before(words, first, start) if first <= start < last else None
                if at is not None and at not in inside:
                    problem = Problem(item.slot, *excerpts.quote((at, end)))
                    return replace(scores, refusal="negated", problem=problem)
                if (
                    first <= start < last
                    and clause.function in GIVING
                    and negators
                    and negators[-1] >= end
                ):
                    problem = Problem(item.slot, *excerpts.quote((start, last)))
                    return replace(scores, refusal="negated", problem=problem)
        return replace(scores, signs={**scores.signs, "negator": 1.0}) if negated else scores

    def _refused(self, scores: Scores, verdict: Verdict, clause: ReadClause) -> Scores:
        problem = Problem(None, *self._excerpts.quote(clause.stretch))
        return replace(scores, refusal=verdict, problem=problem)

    def skipped(self) -> Iterator[Skipped]:
        structure = self._structure
        reasons: dict[SkipReason, list[ReadClause]] = {
            "corrected": structure.corrected,
            "negated": structure.unwanted,
            "background": structure.background,
        }
        for reason, clauses in reasons.items():
            yield from (Skipped(reason, *self._excerpts.quote(c.stretch)) for c in clauses)

    def evidence(self) -> tuple[Evidence, ...]:
        """For any reply, then for each request's act, then for each value."""
        found = []
        if reply := self._reply:
            factor = (f"everyday reply: {' '.join(reply.words)}", 1.0, reply.prob(reply.function))
            found.append(evidence_for(self._label(reply), [factor]))
        for turn, act in self._asked:
            found += self._scorer.explain(turn, act)
        for turn, frames in self._read:
            found += self._scorer.explain_values(turn, frames)
        return tuple(found)


def _chance(log_odds: float) -> float:
    return 0.5 + 0.5 * tanh(log_odds / 2)


def _without_act(found: Gathered) -> list[ScoredItem]:
    """A request's items, less the bare one that only names its act."""
    unworded = [
        item for item in found.first.items if item.text is None and (item.slot or item.value)
    ]
    return [*unworded, *found.values]
