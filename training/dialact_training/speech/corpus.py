"""The turns that the shipped models of speech are trained on: as written, and recombined."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from dialact.acts import read_system_act
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.speech.clauses import REPLIES, Function, Mark, prompt_mark, punctuation_of
from dialact.speech.fluency import Fluency
from dialact_training.data.phone_lines import CallerTurn

_FUNCTION_OF_TAG = {
    "inform": Function.ANSWER,
    "more": Function.DETAIL,
    "story": Function.BACKGROUND,
    "not": Function.NEGATED,
    "if": Function.HYPOTHETICAL,
    "undone": Function.WITHDRAWN,
    "edit": Function.EDIT,
    "cut": Function.UNFINISHED,
    "aside": Function.ASIDE,
    **{function.name.lower(): function for function in REPLIES},
}
_JOINTS = ("and", "but", "so", "because", "or", "then", "plus", "also", "only", "as", "cos")
_BETWEEN_REQUESTS = ("and", "and", "and", "and also", "and then", "also", "plus", "oh and", "then")
# A sentence that stops after one of these cannot be whole.
_DANGLING = frozenset(words_of("a an the my our your to for of with and or but if because from at"))


class TaggedClause(NamedTuple):
    function: Function
    words: Words
    marks: tuple[int, ...]  # the punctuation after each word

    def opened(self, joint: str, function: Function | None = None) -> "TaggedClause":
        """With `joint` in place of any joining words of its own."""
        start = next((n for n, word in enumerate(self.words) if word not in _JOINTS), 0)
        added = words_of(joint)
        marks = (Mark.NONE,) * len(added) + self.marks[start:]
        function = self.function if function is None else function
        return TaggedClause(function, added + self.words[start:], marks)


class TaggedTurn(NamedTuple):
    clauses: tuple[TaggedClause, ...]
    prompt: Mark = Mark.NO_PROMPT

    @property
    def words(self) -> Words:
        return tuple(word for clause in self.clauses for word in clause.words)


def tagged_clause(function: Function, text: str, fluency: Fluency) -> TaggedClause:
    (fluent,) = fluency.apply(Turn((Hypothesis(words_of(text), 1.0, text),))).hypotheses
    return TaggedClause(function, fluent.words, tuple(punctuation_of(fluent)))


def tagged_turn(turn: CallerTurn, fluency: Fluency) -> TaggedTurn:
    requests = [clause.tag for clause in turn.clauses if clause.tag not in _FUNCTION_OF_TAG]
    clauses = []
    for tag, text, _ in turn.clauses:
        further = tag in requests and tag != requests[0]
        function = _FUNCTION_OF_TAG.get(
            tag, Function.FURTHER_REQUEST if further else Function.REQUEST
        )
        if not fluency.fillers.issuperset(words_of(text)) or function in REPLIES:
            clauses.append(tagged_clause(function, text, fluency))
    prompt = prompt_mark(read_system_act(turn.context.get("system_act", "")))
    return TaggedTurn(tuple(clause for clause in clauses if clause.words), prompt)


class Recombiner:
    """Joins clauses of different turns, so that the tagger learns their form, not their topic."""

    def __init__(self, turns: Iterable[TaggedTurn], chance: Random) -> None:
        self._chance = chance
        self._pools: defaultdict[Function, list[TaggedClause]] = defaultdict(list)
        for turn in turns:
            for clause in turn.clauses:
                self._pools[clause.function].append(clause)

    def turns(self, count: int) -> Iterator[TaggedTurn]:
        makers: Sequence[Callable[[], TaggedTurn]] = (
            *(self._two_requests, self._with_story, self._with_story, self._replaced),
            *(self._beside_negation, self._cut_off, self._after_reply, self._two_replies),
            self._with_courtesy,
        )
        for _ in range(count):
            yield self._chance.choice(makers)()

    def _draw(self, function: Function, *joints: str) -> TaggedClause:
        clause = self._chance.choice(self._pools[function])
        return clause.opened(self._chance.choice(joints or ("",)))

    def _two_requests(self) -> TaggedTurn:
        joint = self._chance.choice(_BETWEEN_REQUESTS)
        second = self._draw(Function.REQUEST).opened(joint, Function.FURTHER_REQUEST)
        return TaggedTurn((self._draw(Function.REQUEST), second))

    def _with_story(self) -> TaggedTurn:
        answers = self._chance.random() < 0.25
        wanted = Function.ANSWER if answers else Function.REQUEST
        story = self._draw(Function.BACKGROUND)
        if self._chance.random() < 0.5:
            clauses = story, self._draw(wanted, "so", "so", "but", "")
        else:
            clauses = self._draw(wanted), story.opened(self._chance.choice(("because", "", "")))
        return TaggedTurn(clauses, Mark.ASKED_FOR_VALUE if answers else Mark.NO_PROMPT)

    def _replaced(self) -> TaggedTurn:
        withdrawn = self._draw(Function.REQUEST)._replace(function=Function.WITHDRAWN)
        edit = self._chance.choice(self._pools[Function.EDIT])
        return TaggedTurn((withdrawn, edit, self._draw(Function.REQUEST)))

    def _beside_negation(self) -> TaggedTurn:
        unwanted = self._chance.choice((Function.NEGATED, Function.NEGATED, Function.HYPOTHETICAL))
        first, second = self._chance.sample((unwanted, Function.REQUEST), 2)
        return TaggedTurn((self._draw(first), self._draw(second, "", "", "but")))

    def _cut_off(self) -> TaggedTurn:
        _, words, marks = clause = self._draw(Function.REQUEST)
        ends = [end for end, word in enumerate(words[:-1], 1) if word in _DANGLING]
        if ends:
            end = self._chance.choice(ends)
            clause = TaggedClause(Function.UNFINISHED, words[:end], marks[:end])
        return TaggedTurn((clause,), self._any_prompt())

    def _after_reply(self) -> TaggedTurn:
        reply = self._draw(self._chance.choice((Function.AFFIRM, Function.NEGATE)))
        rest = self._chance.choice((Function.ANSWER, Function.REQUEST))
        return TaggedTurn((reply, self._draw(rest, "", "", "and", "but")), Mark.ASKED_YES_OR_NO)

    def _two_replies(self) -> TaggedTurn:
        first = self._chance.choice((Function.AFFIRM, Function.NEGATE, Function.THANKYOU))
        pair = self._draw(first), self._draw(Function.BYE)
        return TaggedTurn(pair[1:] if len(pair[0].words) > 4 else pair, self._any_prompt())

    def _with_courtesy(self) -> TaggedTurn:
        greeting, thanks = self._draw(Function.HELLO), self._draw(Function.THANKYOU)
        clauses = self._chance.choice(
            ((greeting, self._draw(Function.REQUEST)), (self._draw(Function.REQUEST), thanks))
        )
        return TaggedTurn(clauses, self._any_prompt())

    def _any_prompt(self) -> Mark:
        prompts = (Mark.NO_PROMPT, Mark.NO_PROMPT, Mark.ASKED_FOR_VALUE, Mark.ASKED_YES_OR_NO)
        return self._chance.choice(prompts)
