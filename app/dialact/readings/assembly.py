"""The reading of a turn whose clauses have been sorted into requests, replies and the rest."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod

import numpy as np
from msgspec.structs import replace

from dialact.acts import DENY, INFORM, NULL, Item, Reading, in_order, spell, with_act
from dialact.input.tokens import Words
from dialact.input.turn import Turn
from dialact.readings.bot import Bot
from dialact.readings.corrections import Gathered, ValueGatherer
from dialact.readings.decoding.decoder import spoken_order
from dialact.readings.evidence import ReadClause
from dialact.readings.excerpts import Excerpts
from dialact.readings.refusals import CARRIES_ACT, refusals
from dialact.readings.signs import structure_signs, value_signs
from dialact.readings.structure import SpokenRequest, Structure
from dialact.result import Evidence, Parse, Problem, ScoredItem, Skipped, SkipReason
from dialact.scorers import Scores
from dialact.scorers.base import Floats, evidence_for
from dialact.speech.clauses import Function, Mark, prompt_mark

_YES_OR_NO = (Function.AFFIRM, Function.NEGATE)
# Of several replies in one turn, the first kind here is its act: "no thanks, goodbye" is `bye`.
_REPLY_ORDER = (
    *(Function.DOUBT, Function.STALL, Function.REPEAT, Function.RESTART, Function.BYE),
    *(*_YES_OR_NO, Function.INDIFFERENCE, Function.THANKYOU, Function.HELLO),
)
_DOUBT_LEFT, _SURE_REPLY = 0.05, 0.55


class Assembly:
    """Builds one reading. Call `scores` first: it records what `evidence` and `skipped` report."""

    def __init__(
        self, structure: Structure, excerpts: Excerpts, value_odds: Sequence[float], bot: Bot
    ) -> None:
        self._structure, self._excerpts, self._bot = structure, excerpts, bot
        self._value_odds, ends_in_edit = value_odds, structure.last_edit is not None
        self._gatherer = ValueGatherer(bot, excerpts, value_odds, ends_in_edit=ends_in_edit)
        self._asked: list[tuple[Turn, str]] = []  # the words that carry each request, and its act
        self._parts: list[tuple[Turn, Scores]] = []  # that gave values, each with its frames
        self._reply: ReadClause | None = None

    def scores(self) -> Scores | None:
        """None if no clause says anything of its own, so that the turn is best read as a whole."""
        structure, labels = self._structure, self._bot.speech.replies
        replies = [each for each in structure.replies if each.function.name.lower() in labels]
        yes_or_no = next((each for each in replies if each.function in _YES_OR_NO), None)
        if structure.requests:
            scores = self._of_requests()
            if (
                yes_or_no
                and prompt_mark(self._excerpts.turn.context.system_act) is Mark.ASKED_YES_OR_NO
            ):
                scores = self._after_reply(yes_or_no, scores)
            for verdict, problem in refusals(scores, structure, self._excerpts, self._bot):
                return replace(scores, refusal=verdict, problem=problem)
            return scores
        if yes_or_no or (replies and not structure.unwanted):
            return self._of_replies(replies)
        return self._of_unwanted() if structure.unwanted else None

    def _of_requests(self) -> Scores:
        structure, bot, found = self._structure, self._bot, []
        for request in structure.requests:
            frames = self._frames(request)
            found.append(self._gatherer.gather(request.parts, frames))
            self._parts += [(part, frames) for part in found[-1].parts]
        signs = structure_signs(structure, bot)
        if bot.slot_scorer:
            values = [item for each in found for item in each.values]
            signs |= value_signs(values, self._gatherer, self._excerpts, self._value_odds)
            if not structure.requests[0].asking:  # an answer vouches for a name that looks odd
                doubt = 1 - min(clause.wanted for clause in structure.requests[0].clauses)
                signs["doubtful value"] = min(signs["doubtful value"], doubt)
        first = replace(found[0].first, asked=self._asked[0][0].words if self._asked else None)
        ruled_out = self._ruled_out()
        if len(self._parts) == 1 and not ruled_out:
            return replace(first, signs=signs)
        refused = next((each for each in found if each.refusal), found[0])
        values_prob = prod([each.prob for each in found])
        return self._joined(
            replace(
                first, refusal=refused.refusal, problem=refused.problem, values_prob=values_prob
            ),
            [bot.act(each.first) for each in found],
            [*(item for each in found for item in _without_act(each)), *ruled_out],
            values_prob * prod([float(each.first.acts.max()) for each in found]),
            signs,
        )

    def _frames(self, request: SpokenRequest) -> Scores:
        """Score a request's frames, blending in the background clauses if it is the only request.

        In "my tyre is flat, so please come and help", only the background says what the topic is.
        """
        excerpts, bot = self._excerpts, self._bot
        clauses = request.asking or request.clauses
        turn = excerpts.of([clause.stretch for clause in clauses])
        answers = bot.slot_scorer and not request.asking and any(c.values for c in clauses)
        if answers and bot.slot_scorer and (answer := bot.slot_scorer.answer_frames(turn)):
            return answer
        frames = clauses[0].frames if len(clauses) == 1 else bot.scorer.score_frames(turn)
        around = [*request.clauses, *self._structure.background]
        if len(around) > len(clauses) and len(self._structure.requests) == 1:
            wider = excerpts.of(sorted(clause.stretch for clause in around))
            frames = _blended(frames, bot.scorer.score_frames(wider), bot.speech.background_share)
        self._asked.append((turn, bot.frame_act(frames)))
        return frames

    def _after_reply(self, reply: ReadClause, scores: Scores) -> Scores:
        """After a question that asks for one, a yes or a no comes before the rest of the turn."""
        self._reply, act, sure = reply, self._label(reply), self._sureness(reply, reply.words)
        acts, items = [act], [item for item in scores.items if item.slot]
        if self._structure.requests[0].asking:
            acts += (self._bot.act(scores), *scores.further_acts)
        else:
            items = [item if item.act == DENY else replace(item, act=INFORM) for item in items]
        first = replace(scores, acts=self._act_probs(act, sure), frame=None, asked=None)
        signs = {**scores.signs, "reply": 1.0}
        return self._joined(first, acts, items, sure * scores.certainty, signs)

    def _of_replies(self, replies: Sequence[ReadClause]) -> Scores:
        self._reply = reply = min(replies, key=lambda clause: _REPLY_ORDER.index(clause.function))
        act, sure = self._label(reply), self._sureness(reply, self._excerpts.words)
        labels = dict.fromkeys(map(self._label, replies))
        by_rule = self._bot.yes_or_no(self._excerpts.words)
        if by_rule and by_rule not in labels and reply.function in _YES_OR_NO:
            act, labels = by_rule, {by_rule: None}  # the rules know "I don't see why not"
        items = [ScoredItem(each, None, None, sure) for each in labels if NULL not in (each, act)]
        signs = {"reply": 1.0, "story": float(bool(self._structure.background))}
        first = Scores(self._act_probs(act, sure), refusal="unsure" if sure < _SURE_REPLY else None)
        return self._joined(first, [act], [*items, *self._ruled_out()], sure, signs)

    def _of_unwanted(self) -> Scores:
        """The turn only rules values out, or is about a request that the caller does not make."""
        unwanted, scorer = self._structure.unwanted, self._bot.scorer
        ruled_out = self._ruled_out()
        if ruled_out and not any(map(_negates_request, unwanted)):
            first = Scores(self._act_probs(DENY, min(c.prob(Function.NEGATED) for c in unwanted)))
            return self._joined(first, [DENY], ruled_out, first.certainty, {"answer": 1.0})
        turn = self._excerpts.turn
        frames = scorer.score_frames(turn)
        self._asked, self._parts = [(turn, self._bot.frame_act(frames))], [(turn, frames)]
        problem = Problem(None, *self._excerpts.quote(unwanted[0].stretch))
        scores = scorer.score_values(turn, frames)
        negates = not self._bot.speech.negation.negators.isdisjoint(turn.words)
        if (frames.out_of_scope or 0) > 0 and not negates:  # it is about something else
            return replace(scores, refusal="not_understood")
        return replace(scores, refusal="negated", problem=problem)

    def _ruled_out(self) -> list[ScoredItem]:
        """The values of negated clauses that negate no request: "anyone but Brennan"."""
        clauses = [c for c in self._structure.unwanted if c.values and not _negates_request(c)]
        return [
            replace(item, act=DENY, prob=clause.prob(Function.NEGATED) * clause.values_prob)
            for clause in clauses
            for item in clause.values
        ]

    def _sureness(self, reply: ReadClause, words: Words) -> float:
        """The rules for yes and no are a second witness, which may bear the tagger out or not."""
        if reply.function is Function.BYE:  # thanks or a "no" beside it leave it a goodbye
            return reply.prob(Function.BYE, Function.THANKYOU)
        sure, by_rule = reply.prob(reply.function), self._bot.yes_or_no(words)
        if by_rule == self._label(reply):
            return 1 - (1 - sure) * _DOUBT_LEFT
        return sure / 2 if by_rule and reply.words == words else sure

    def _label(self, reply: ReadClause) -> str:
        return self._bot.speech.replies[reply.function.name.lower()]

    def _act_probs(self, act: str, prob: float) -> Floats:
        """Give `act` the probability `prob`. The other acts share the rest, and each gets less."""
        acts = self._bot.acts
        probs = np.full(len(acts), min((1 - prob) / (len(acts) - 1), prob / 2))
        probs[acts.index(act)] = prob
        return probs

    def _joined(
        self, first: Scores, acts: Sequence[str], items: list[ScoredItem], prob: float,
        signs: Mapping[str, float],
    ) -> Scores:  # fmt: skip
        """Join several parts into one parse. Alternatives are dropped: they would be too many."""
        scores = replace(first, further_acts=tuple(acts[1:]), signs=signs)
        if not self._bot.slot_scorer:
            return scores
        plain = [Item(item.act, item.slot, item.value) for item in items]
        for act in acts:
            bare = with_act(act, plain)[len(plain) :]
            plain, items = plain + bare, items + [ScoredItem(act, None, None, prob) for _ in bare]
        meant = in_order(plain)
        # A whole reading cannot be likelier than any of its items.
        prob = min([prob, *(item.prob for item in items if item.prob is not None)])
        parse = Parse(spell(Reading(acts[0], meant)), prob, meant)
        return replace(scores, items=tuple(sorted(items, key=spoken_order)), parses=(parse,))

    def skipped(self) -> Iterator[Skipped]:
        structure = self._structure
        reasons: dict[SkipReason, list[ReadClause]] = {
            "corrected": structure.corrected,
            "negated": structure.unwanted,
            "background": structure.background,
        }
        for reason, clauses in reasons.items():
            yield from (Skipped(reason, *self._excerpts.quote(c.stretch)) for c in clauses)
        for item in self._gatherer.slips:
            if item.text and item.start is not None and item.end is not None:
                yield Skipped("corrected", item.text, item.start, item.end)

    def evidence(self) -> Iterator[Evidence]:
        """For any reply, then for each request's act, then for each value."""
        scorer = self._bot.scorer
        if reply := self._reply:
            factor = f"everyday reply: {' '.join(reply.words)}", 1.0, reply.prob(reply.function)
            yield evidence_for(self._label(reply), [factor])
        for turn, act in self._asked:
            yield from scorer.explain(turn, scorer.acts.index(act))
        for turn, frames in self._parts:
            yield from scorer.explain_values(turn, frames)


def _blended(frames: Scores, wider: Scores, share: float) -> Scores:
    """The weighted mean of two sets of logits."""
    odds = frames.acts ** (1 - share) * wider.acts**share + 1e-30
    out_of_scope = frames.out_of_scope
    if out_of_scope is not None and wider.out_of_scope is not None:
        out_of_scope += share * (wider.out_of_scope - out_of_scope)
    return replace(frames, acts=odds / odds.sum(), out_of_scope=out_of_scope)


def _negates_request(clause: ReadClause) -> bool:
    hypothetical = clause.function is Function.HYPOTHETICAL
    return hypothetical or clause.topicality_without_values > CARRIES_ACT


def _without_act(found: Gathered) -> list[ScoredItem]:
    """A request's items, less the bare one that only names its act."""
    unworded = [i for i in found.first.items if i.text is None and (i.slot or i.value)]
    return [*unworded, *found.values]
