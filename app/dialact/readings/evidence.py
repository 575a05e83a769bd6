"""What one bot's model makes of a clause, and how that revises the tagger's view of it.

The tagger knows how clauses are built, but not what the bot is about. "It's Friday" may be an
answer or the start of a story, and only the bot knows whether it has just asked for a date.
"""

from collections.abc import Collection
from functools import cached_property
from math import exp, log, tanh

from dialact.acts import NULL
from dialact.readings.bot import Bot
from dialact.readings.excerpts import Excerpts, Stretch
from dialact.result import ScoredItem
from dialact.scorers import Scores
from dialact.speech.clauses import FUNCTIONS, Clause, Function

ASKING = (Function.REQUEST, Function.FURTHER_REQUEST, Function.WITHDRAWN)
GIVING = (Function.ANSWER, Function.DETAIL)
OWN_TOPIC = 1.0  # with no prompt, a clause that is this topical is more than a bare value

# How far the bot's own evidence moves the tagger's log probabilities.
_PER_TOPICALITY = 0.25  # towards a request
_ASKED_VALUE, _NO_VALUE, _ONLY_VALUES = 2.0, -3.0, 4.0  # towards an answer or a detail
_PAST_LIKE = 0.01  # an act with this `past_like` halves the odds that its clause is hypothetical
_OFTEN_REVISED = (*GIVING, Function.HYPOTHETICAL)
_SURE_VALUE = 0.5
_NEGLIGIBLE = 0.01  # a function that is less likely than this gets no second look
_MOST_TOPICALITY = 5.0


def chance(log_odds: float) -> float:
    return 0.5 + 0.5 * tanh(log_odds / 2)


def mentions(scores: Scores) -> list[ScoredItem]:
    """The items whose value the caller actually said, and which therefore have a `text`."""
    return [item for item in scores.items if item.text is not None]


class ReadClause:
    """A clause with the bot's evidence on it, which is worked out when it is first needed."""

    def __init__(self, clause: Clause, excerpts: Excerpts, bot: Bot) -> None:
        self.stretch: Stretch = clause.start, clause.end
        self.words = excerpts.words[clause.start : clause.end]
        self.probs, self.function = clause.probs, clause.function
        self._excerpts, self._bot = excerpts, bot

    def prob(self, *functions: Function) -> float:
        return sum([self.probs[function] for function in functions])

    @property
    def wanted(self) -> float:
        """The probability that it asks for something, or gives a value."""
        return self.prob(*ASKING, *GIVING)

    @cached_property
    def frames(self) -> Scores:
        return self._bot.scorer.score_frames(self._excerpts.of([self.stretch]))

    @cached_property
    def act(self) -> str:
        return self._bot.frame_act(self.frames)

    @cached_property
    def topicality(self) -> float:
        """The log odds that the words are in scope, and carry their likeliest act."""
        return self._topicality(self.frames)

    def _topicality(self, frames: Scores) -> float:
        if self._bot.frame_act(frames) == NULL:
            return -_MOST_TOPICALITY
        in_scope = 1.0 if frames.out_of_scope is None else chance(-frames.out_of_scope)
        sure = in_scope * frames.acts.item(frames.acts.argmax())
        odds = log(max(sure, 1e-9) / max(1 - sure, 1e-9))
        return max(-_MOST_TOPICALITY, min(odds, _MOST_TOPICALITY))

    @cached_property
    def _as_answer(self) -> Scores:
        turn, scorer = self._excerpts.of([self.stretch]), self._bot.slot_scorer
        if scorer is None:
            return self.frames
        return self._excerpts.read(scorer, turn, scorer.answer_frames(turn) or self.frames)

    @cached_property
    def values(self) -> list[ScoredItem]:
        """The clause's values, read as those of an answer."""
        return mentions(self._as_answer)

    @property
    def values_prob(self) -> float:
        return self._as_answer.values_prob

    @cached_property
    def _outside_values(self) -> list[int]:
        """The positions outside any likely value. A doubtful value may be just ordinary words."""
        sure = [item for item in self.values if (item.prob or 0) > _SURE_VALUE]
        inside = self._excerpts.positions(sure)
        return [position for position in range(*self.stretch) if position not in inside]

    @cached_property
    def only_values(self) -> bool:
        """Whether it says nothing but values, and words such as "it's" or "not" around them."""
        rest = [self._excerpts.words[position] for position in self._outside_values]
        return len(rest) < len(self.words) and self._bot.around_values.issuperset(rest)

    @cached_property
    def topicality_without_values(self) -> float:
        if not self.values:
            return self.topicality
        if self.only_values:
            return -_MOST_TOPICALITY
        rest = self._excerpts.of([(position, position + 1) for position in self._outside_values])
        return self._topicality(self._bot.scorer.score_frames(rest))

    @cached_property
    def is_taught(self) -> bool:
        """Whether its cues, such as "don't want", also occur in the bot's examples of its act."""
        cues, taught = self._bot.speech.cues, self._bot.speech.taught.get(self.act, ())
        return cues.weigh(self.words) >= 1 > cues.weigh_untaught(self.words, taught, ())

    def names_its_slot(self) -> bool:
        """Whether it gives a value together with its slot's name: "my name is Ana Ruiz".

        A greeting, such as "Ana Ruiz here", gives a name without saying so.
        """
        words = ("name",) if self.function is Function.HELLO else self.words
        named = {slot for word in words for slot in self._bot.slots_called.get(word, ())}
        return bool(named) and any(
            item.slot in named and (item.prob or 0) > _SURE_VALUE for item in self.values
        )

    def settle(self, function: Function) -> None:
        """Overrule the tagger."""
        self.function, self.probs = function, [float(each is function) for each in FUNCTIONS]

    def revise(self, asked: Collection[str]) -> None:
        """`asked` are the slots that the system has just asked for."""
        reply = self._bot.speech.replies.get(self.function.name.lower())
        overruled = self.function not in (*ASKING, *GIVING, Function.EDIT) and self.is_taught
        if overruled and self.act != reply:
            self.settle(Function.REQUEST)
        if self.probs[self.function] > 1 - _NEGLIGIBLE and self.function not in _OFTEN_REVISED:
            return
        giving, topicality = 0.0, self.topicality
        may_give = asked or (self.prob(*GIVING) > _NEGLIGIBLE and topicality < OWN_TOPIC)
        if self._bot.slot_scorer and may_give:
            answers = any(item.slot in asked for item in self.values)
            giving = _ASKED_VALUE * answers if self.values else _NO_VALUE
            if self.only_values and self.prob(Function.NEGATED, Function.UNFINISHED) < 0.5:
                giving += _ONLY_VALUES
            topicality = self.topicality_without_values
        odds = self.probs.copy()
        for functions, gain in (ASKING, _PER_TOPICALITY * topicality), (GIVING, giving):
            for function in functions:
                odds[function] *= exp(gain)
        past_like = self._bot.speech.past_like.get(self.act, 0.0)
        odds[Function.HYPOTHETICAL] /= 1 + (past_like / _PAST_LIKE) ** 2
        total = sum(odds)
        self.probs = [each / total for each in odds]
        self.function = FUNCTIONS[odds.index(max(odds))]
