"""Reads a turn with one bot's model, clause by clause where it is more than a single request."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from dialact.input.tokens import Words
from dialact.input.turn import Turn
from dialact.readings.answers import as_answer
from dialact.readings.assembly import Assembly
from dialact.readings.bot import Bot
from dialact.readings.evidence import ASKING, GIVING, ReadClause, mentions
from dialact.readings.excerpts import Excerpts
from dialact.readings.plain import is_plain
from dialact.readings.structure import structure_of
from dialact.result import Evidence, Problem, Skipped
from dialact.scorers import Scorer, Scores
from dialact.slots.listed import Lexicon
from dialact.speech import Speech
from dialact.speech.clauses import FUNCTIONS, REPLIES, Clause, Function, Listed, prompt_mark
from dialact.speech.polarity import Polarity

MOST_WORDS = 300  # two minutes of speech; a longer turn is read as a whole, and is never accepted

_SURE_REQUEST, _LIKELY_VALUE = 0.97, 0.5
_WANTED = (*ASKING, *GIVING)
_HOLDS_VALUE = -1.5  # the tagger's log odds
_RIVAL_NEGATION = 0.2  # the probability of rival hypotheses whose negation cannot be ignored


def listed_values(lexicon: Lexicon, words: Words) -> list[Listed]:
    found = lexicon.find(words)
    return [(start, end, next(iter(each.values))) for start, end, each in found if each.exact]


class Reader:
    """Without models of speech, every turn is read as a whole."""

    def __init__(self, scorer: Scorer, speech: Speech | None, polarity: Polarity | None) -> None:
        self._scorer, self._bot = scorer, Bot(scorer, speech, polarity) if speech else None
        self.acts = self._bot.acts if self._bot else scorer.acts

    def read(self, turn: Turn) -> Scores:
        if self._bot is None:
            return self._scorer.score(turn)
        return _read(self._bot.speech.fluency.apply(turn), self._bot)[0]

    def explain(self, turn: Turn) -> tuple[tuple[Evidence, ...], tuple[Skipped, ...]]:
        """The evidence for the turn's reading, and the words that the reading leaves out."""
        scorer, bot = self._scorer, self._bot
        fluent = bot.speech.fluency.apply(turn) if bot else turn
        scores, assembly = _read(fluent, bot) if bot else (scorer.score(turn), None)
        skipped = [*_fillers(turn, fluent), *(assembly.skipped() if assembly else ())]
        if assembly:
            evidence = [*assembly.evidence()]
        else:
            evidence = [*scorer.explain(fluent, int(scores.acts.argmax()))]
            evidence += scorer.explain_values(fluent, scorer.score_frames(fluent))
        return tuple(evidence), tuple(sorted(skipped, key=lambda each: each.start))


def _read(turn: Turn, bot: Bot) -> tuple[Scores, Assembly | None]:
    """The assembly is None if the turn was read as a whole."""
    asked = bot.slot_scorer.asked_slots(turn) if bot.slot_scorer else ()
    if asked and bot.slot_scorer:
        turn = as_answer(turn, asked, bot.slot_scorer.slot_lists, bot)
        asked = bot.slot_scorer.asked_slots(turn)
    scorer, words, whole = bot.scorer, turn.words, None
    if bot.speech.from_corpus or not (asked and 0 < len(words) <= MOST_WORDS):
        whole = scorer.score(turn)
        if len(words) > MOST_WORDS:
            return replace(whole, refusal=whole.refusal or "unsure"), None
        if not words or is_plain(turn, whole, bot):
            return _checked(whole, turn, bot), None
    excerpts, prompts = Excerpts(turn), turn.context.system_act
    listed = listed_values(bot.slot_scorer.slot_lists.lexicon, words) if bot.slot_scorer else ()
    tagged = bot.speech.tagger.clauses(excerpts.best, prompt_mark(prompts), listed)
    surely_one = len(tagged) == 1 and tagged[0].probs[Function.REQUEST] > _SURE_REQUEST
    if whole and surely_one and not (mentions(whole) or words[-1] in bot.speech.dangling):
        return _checked(whole, turn, bot), None
    clauses = [ReadClause(clause, excerpts, bot) for clause in _with_details(tagged, words, bot)]
    if whole and len(clauses) == 1 and not bot.slot_scorer:
        clauses[0].frames = whole  # the same words, which need not be scored again
    for clause in clauses:
        clause.revise(asked)
    _extend_exclusions(clauses, words, bot)
    if whole:
        _keep_values_whole(clauses, whole, excerpts)
    value_odds = [odds for clause in tagged for odds in clause.value_odds]
    assembly = Assembly(structure_of(clauses, prompted=bool(prompts)), excerpts, value_odds, bot)
    if scores := assembly.scores():
        return _checked(scores, turn, bot), assembly
    return replace(whole or scorer.score(turn), signs={"no request": 1.0}), None


def _checked(scores: Scores, turn: Turn, bot: Bot) -> Scores:
    """Refuse a request whose verb is reversed, or that a likely rival hypothesis negates."""
    best, negators = turn.hypotheses[0], bot.speech.negation.negators
    if not bot.speech.reversals.keys().isdisjoint(scores.asked or best.words):
        for position, word in enumerate(best.words):
            if bot.act(scores) in bot.speech.reversals.get(word, ()):
                problem = Problem(None, *Excerpts(turn).quote((position, position + 1)))
                return replace(scores, refusal="negated", problem=problem)
    for rival in turn.hypotheses[1:]:  # a recogniser easily drops a "don't"
        if rival.prob < _RIVAL_NEGATION or scores.refusal:
            break
        if negators.intersection(rival.words).difference(best.words):
            alone = replace(turn, hypotheses=(replace(rival, prob=1.0),), network=None)
            if _read(alone, bot)[0].refusal == "negated":
                return replace(scores, refusal="unsure")
    return scores


def _with_details(clauses: Sequence[Clause], words: Words, bot: Bot) -> Iterator[Clause]:
    """A value that ends a reply or the words of a correction is a clause of its own: "no, six"."""
    for clause in clauses:
        odds, cut = clause.value_odds, None
        if clause.function in (Function.EDIT, Function.ASIDE, *REPLIES):
            places = (place for place, each in enumerate(odds) if each > _HOLDS_VALUE)
            cut = next(
                (at for at in places if words[clause.start + at] not in bot.empty_words), None
            )
        if cut is not None:
            if cut:
                yield replace(clause, end=clause.start + cut)
            probs = [float(function is Function.DETAIL) for function in FUNCTIONS]
            yield Clause(clause.start + cut, clause.end, Function.DETAIL, probs, odds[cut:])
        else:
            yield clause


def _extend_exclusions(clauses: Sequence[ReadClause], words: Words, bot: Bot) -> None:
    """A "not" or "except" rules out the next value, wherever the tagger has cut the two."""
    negation = bot.speech.negation
    for before, clause in pairwise(clauses):
        start = clause.stretch[0]
        cut_off = before.function in (Function.EDIT, Function.NEGATED) and (
            negation.excludes(words, start - 1) or " ".join(before.words[-2:]) in negation.excluders
        )
        if negation.excludes(words, start) and (clause.function in GIVING or clause.only_values):
            clause.settle(Function.NEGATED)
        elif clause.function in GIVING and cut_off and not before.values:
            before.function = Function.ASIDE
            clause.settle(Function.NEGATED)


def _keep_values_whole(clauses: Sequence[ReadClause], whole: Scores, excerpts: Excerpts) -> None:
    """No part of a wanted value is background: "2 adults and a kid", "me, my wife and our son"."""
    for item in mentions(whole) if len(clauses) > 1 else ():
        start, end = excerpts.stretch(item)
        cut = [c for c in clauses if c.stretch[0] < end and start < c.stretch[1]]
        if (item.prob or 0) >= _LIKELY_VALUE and any(c.function in _WANTED for c in cut):
            for clause in cut:
                if clause.function is Function.BACKGROUND:
                    clause.settle(Function.DETAIL)


def _fillers(turn: Turn, fluent: Turn) -> list[Skipped]:
    best, kept = turn.hypotheses[0], set(fluent.hypotheses[0].locate())
    dropped = [extent for extent in best.locate() if extent not in kept]
    return [Skipped("filler", best.said()[start:end], start, end) for start, end in dropped]
