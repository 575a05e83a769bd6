"""Reads a turn with one bot's model, clause by clause where it is more than a single request."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dialact.acts import DENY
from dialact.input.tokens import Words
from dialact.input.turn import Turn
from dialact.readings.evidence import GIVING, ReadClause, mentions
from dialact.readings.excerpts import Excerpts
from dialact.readings.requests import structure_of
from dialact.readings.structured import StructuredReading
from dialact.result import Evidence, Skipped
from dialact.scorers import Scorer, Scores
from dialact.scorers.mentions import MentionScorer
from dialact.slots.listed import Lexicon
from dialact.speech import Speech
from dialact.speech.clauses import FUNCTIONS, REPLIES, Clause, Function, Listed, prompt_mark

MOST_CLAUSES = 40  # a turn with more is no one's single turn, and is read as a whole


def listed_values(lexicon: Lexicon, words: Words) -> list[Listed]:
    found = lexicon.find(words)
    return [(start, end, next(iter(each.values))) for start, end, each in found if each.exact]


class Reader:
    def __init__(self, scorer: Scorer, speech: Speech | None) -> None:
        self.scorer, self.speech = scorer, speech
        self.slots = scorer if isinstance(scorer, MentionScorer) else None
        # The scorer's acts come first, so that they keep their positions.
        added = [*speech.replies.values(), *[DENY] * bool(self.slots)] if speech else []
        self.acts = tuple(dict.fromkeys((*scorer.acts, *added)))

    def act_of(self, frames: Scores) -> str:
        return self.scorer.frame_acts[frames.acts.argmax()]

    def read(self, turn: Turn) -> Scores:
        return self._read(turn)[0]

    def explain(self, turn: Turn) -> tuple[tuple[Evidence, ...], tuple[Skipped, ...]]:
        """The evidence for the turn's reading, and the words that the reading leaves out."""
        fluent = self.speech.fluency.apply(turn) if self.speech else turn
        scores, structured = self._read(turn)
        skipped = _fillers(turn, fluent)
        if structured is None:
            of_act = self.scorer.explain(fluent, int(scores.acts.argmax()))
            of_values = self.scorer.explain_values(fluent, self.scorer.score_frames(fluent))
            return (*of_act, *of_values), tuple(skipped)
        skipped = sorted([*skipped, *structured.skipped()], key=lambda each: each.start)
        return structured.evidence(), tuple(skipped)

    def _read(self, turn: Turn) -> tuple[Scores, StructuredReading | None]:
        scorer, speech = self.scorer, self.speech
        if speech is None or not turn.words:
            return scorer.score(turn), None
        turn = speech.fluency.apply(turn)
        whole, asked = None, self.slots.asked_slots(turn) if self.slots else []
        if not asked:
            whole = scorer.score(turn)
            if self._is_plain(turn, whole, speech):
                return whole, None
        excerpts = Excerpts(turn)
        listed = listed_values(self.slots.slot_lists.lexicon, turn.words) if self.slots else []
        tagged = speech.tagger.clauses(excerpts.best, prompt_mark(turn.context.system_act), listed)
        if len(tagged) > MOST_CLAUSES:
            return replace(whole or scorer.score(turn), refusal="unsure"), None
        clauses = [
            ReadClause(clause, excerpts, self) for clause in _with_details(_without_scraps(tagged))
        ]
        for clause in clauses:
            clause.revise(asked)
        structure = structure_of(clauses, prompted=bool(turn.context.system_act))
        value_odds = [odds for clause in tagged for odds in clause.value_odds]
        structured = StructuredReading(structure, excerpts, value_odds, self, whole)
        return structured.scores(), structured

    def _is_plain(self, turn: Turn, whole: Scores, speech: Speech) -> bool:
        """Whether the whole turn's reading stands: it has no cue that the bot cannot explain."""
        if (whole.out_of_scope or 0) > 0:
            return False  # it may be a reply, or a value that nobody asked for
        if whole.problem and sum(i.slot == whole.problem.slot for i in mentions(whole)) > 1:
            return False  # one value may correct another
        words = turn.words
        if speech.cues.weigh(words) < 1:
            return True
        taught = speech.taught.get(self.scorer.acts[whole.acts.argmax()], ())
        if speech.cues.weigh_untaught(words, taught, ()) < 1:
            return True
        inside = _inside_values(Excerpts(turn), whole)
        return bool(inside) and speech.cues.weigh_untaught(words, taught, inside) < 1


_SURE_VALUE = 0.8


def _inside_values(excerpts: Excerpts, whole: Scores) -> set[int]:
    """The words of sure values of several words, such as a song's title, which no cue can cut."""
    titles = [i for i in mentions(whole) if (i.prob or 0) >= _SURE_VALUE and " " in (i.text or "")]
    return set(excerpts.positions(titles)) if titles else set()


_SCRAP = 2


def _without_scraps(clauses: Sequence[Clause]) -> list[Clause]:
    """A word or two, such as "please", are too few to be a clause beside one that does the same."""
    kept = list(clauses[:1])
    for clause in clauses[1:]:
        before = kept[-1]
        small, large = sorted((before, clause), key=lambda each: each.end - each.start)
        if (
            before.function is clause.function
            and small.end - small.start <= _SCRAP
            and clause.function not in (*GIVING, *REPLIES)
        ):
            odds = before.value_odds + clause.value_odds
            kept[-1] = replace(large, start=before.start, end=clause.end, value_odds=odds)
        else:
            kept.append(clause)
    return kept


_HOLDS_VALUE = -1.5


def _with_details(clauses: Sequence[Clause]) -> Iterator[Clause]:
    """A value that ends a reply or the words of a correction is a clause of its own: "no, six"."""
    for clause in clauses:
        odds = clause.value_odds
        if (
            clause.function in (Function.EDIT, Function.ASIDE, *REPLIES)
            and max(odds) > _HOLDS_VALUE
        ):
            cut = next(place for place, each in enumerate(odds) if each > _HOLDS_VALUE)
            if cut:
                yield replace(clause, end=clause.start + cut)
            probs = [float(function is Function.DETAIL) for function in FUNCTIONS]
            yield Clause(clause.start + cut, clause.end, Function.DETAIL, probs, odds[cut:])
        else:
            yield clause


def _fillers(turn: Turn, fluent: Turn) -> list[Skipped]:
    if fluent is turn:
        return []
    best, kept = turn.hypotheses[0], set(fluent.hypotheses[0].locate())
    dropped = [extent for extent in best.locate() if extent not in kept]
    return [Skipped("filler", best.said()[start:end], start, end) for start, end in dropped]
