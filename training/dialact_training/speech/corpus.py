"""The turns that the shipped models of speech are trained on: as written, and recombined."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from random import Random
from typing import NamedTuple

from dialact.acts import NULL, read_system_act
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.readings.reader import listed_values
from dialact.slots.listed import Lexicon
from dialact.speech.clauses import REPLIES, Function, Listed, Mark, prompt_mark, punctuation_of
from dialact.speech.fluency import Fluency
from dialact_training.data.phone_lines import CallerTurn, LabelledClause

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


class Word(NamedTuple):
    text: str
    punctuation: int = Mark.NONE
    listed: str | None = None  # the slot whose list has it
    wanted: str | None = None  # the kind of the wanted value that it is in


class TaggedClause(NamedTuple):
    function: Function
    words: tuple[Word, ...]
    values_known: bool = True  # False if its wanted values were not marked

    def opened(self, joint: str, function: Function | None = None) -> "TaggedClause":
        """With `joint` in place of any joining words of its own."""
        start = next((n for n, word in enumerate(self.words) if word.text not in _JOINTS), 0)
        words = (*map(Word, words_of(joint)), *self.words[start:])
        return self._replace(function=self.function if function is None else function, words=words)

    def unwanted(self, function: Function) -> "TaggedClause":
        return TaggedClause(function, tuple(word._replace(wanted=None) for word in self.words))


class TaggedTurn(NamedTuple):
    clauses: tuple[TaggedClause, ...]
    prompt: Mark = Mark.NO_PROMPT
    cut: bool = True  # False if all that is known of it is that it makes one request

    @property
    def words(self) -> Words:
        return tuple(word.text for clause in self.clauses for word in clause.words)


def runs(labels: Iterable[str | None]) -> Iterator[Listed]:
    """The start and end of each run of words that have one label, with the label."""
    start = 0
    for label, run in groupby(labels):
        end = start + len(list(run))
        if label:
            yield start, end, label
        start = end


class Annotator:
    """Turns one file's labels into words. `kinds` and `lexicon` are its bot's, if it has one."""

    def __init__(self, fluency: Fluency, kinds: Mapping[str, str], lexicon: Lexicon) -> None:
        self._fluency, self._kinds, self._lexicon = fluency, kinds, lexicon

    def clause(self, function: Function, labelled: LabelledClause) -> TaggedClause:
        said = Hypothesis(words_of(labelled.text), 1.0, labelled.text)
        (fluent,) = self._fluency.apply(Turn((said,))).hypotheses
        listed = {
            at: slot
            for start, end, slot in listed_values(self._lexicon, fluent.words)
            for at in range(start, end)
        }
        wanted = [
            next(
                (
                    self._kinds.get(v.slot, v.slot)
                    for v in labelled.values
                    if v.start < end and start < v.end
                ),
                None,
            )
            for start, end in fluent.locate()
        ]
        columns = fluent.words, punctuation_of(fluent), map(listed.get, range(len(wanted))), wanted
        return TaggedClause(function, tuple(map(Word, *columns)), labelled.tag != NULL)

    def turn(self, turn: CallerTurn) -> TaggedTurn:
        requests = [clause.tag for clause in turn.clauses if clause.tag not in _FUNCTION_OF_TAG]
        clauses = []
        for labelled in turn.clauses:
            further = labelled.tag in requests and labelled.tag != requests[0]
            asking = Function.FURTHER_REQUEST if further else Function.REQUEST
            function = _FUNCTION_OF_TAG.get(labelled.tag, asking)
            if function in REPLIES or not self._fluency.fillers.issuperset(words_of(labelled.text)):
                clauses.append(self.clause(function, labelled))
        prompt = prompt_mark(read_system_act(turn.context.get("system_act", "")))
        return TaggedTurn(tuple(clause for clause in clauses if clause.words), prompt)


class Recombiner:
    """Joins clauses of different turns, so that the tagger learns their form, not their topic."""

    def __init__(
        self, turns: Iterable[TaggedTurn], frames: Mapping[str, list[str]], chance: Random
    ) -> None:
        """`frames` are the words that may stand before a verb phrase, by the clause's function."""
        self._chance, self._frames = chance, frames
        self._pools: defaultdict[Function, list[TaggedClause]] = defaultdict(list)
        self._values: defaultdict[str | None, list[tuple[Word, ...]]] = defaultdict(list)
        for clause in (clause for turn in turns for clause in turn.clauses):
            self._pools[clause.function].append(clause)
            for start, end, kind in runs(word.wanted for word in clause.words):
                self._values[clause.words[start].listed or kind].append(clause.words[start:end])
        openings = [words_of(frame) for frame in frames["request"]]
        self._verb_phrases = [
            clause.words[len(opening) :]
            for clause in self._pools[Function.REQUEST]
            for opening in openings
            if tuple(word.text for word in clause.words[: len(opening)]) == opening
            and len(clause.words) > len(opening) + 1
        ]

    def turns(self, count: int) -> Iterator[TaggedTurn]:
        makers: Sequence[Callable[[], TaggedTurn]] = (
            *(self._two_requests, self._with_story, self._with_story, self._replaced),
            *(self._beside_negation, self._cut_off, self._after_reply, self._two_replies),
            *(self._with_courtesy, self._corrected, self._corrected, self._corrected),
            *(self._framed, self._framed, self._two_commands),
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
        withdrawn = self._draw(Function.REQUEST).unwanted(Function.WITHDRAWN)
        edit = self._chance.choice(self._pools[Function.EDIT])
        return TaggedTurn((withdrawn, edit, self._draw(Function.REQUEST)))

    def _corrected(self) -> TaggedTurn:
        """Another value of the same kind is said first, and taken back."""
        answers = self._chance.random() < 0.35
        clause = self._draw(Function.ANSWER if answers else Function.REQUEST)
        prompt, words = Mark.ASKED_FOR_VALUE if answers else Mark.NO_PROMPT, clause.words
        if not (values := list(runs(word.wanted for word in words))):
            return TaggedTurn((clause,), prompt)
        start, _, kind = self._chance.choice(values)
        slip = self._chance.choice(self._values[words[start].listed or kind])
        first = (*words[:start], *(word._replace(wanted=None) for word in slip))
        edit = self._chance.choice(self._pools[Function.EDIT])
        rest = TaggedClause(Function.DETAIL, words[start:])
        return TaggedTurn((TaggedClause(clause.function, first), edit, rest), prompt)

    def _framed(self) -> TaggedTurn:
        name = self._chance.choice(list(self._frames))
        person = " ".join(word.text for word in self._chance.choice(self._values["name"]))
        frame = words_of(self._chance.choice(self._frames[name]).format(name=person))
        words = (*map(Word, frame), *self._chance.choice(self._verb_phrases))
        clause = TaggedClause(Function[name.upper()], words, values_known=False)
        return TaggedTurn((clause,))

    def _two_commands(self) -> TaggedTurn:
        first, second = self._chance.sample(self._verb_phrases, 2)
        joint = self._chance.choice(_BETWEEN_REQUESTS)
        further = TaggedClause(Function.FURTHER_REQUEST, second, values_known=False).opened(joint)
        return TaggedTurn((TaggedClause(Function.REQUEST, first, values_known=False), further))

    def _beside_negation(self) -> TaggedTurn:
        unwanted = self._chance.choice((Function.NEGATED, Function.NEGATED, Function.HYPOTHETICAL))
        first, second = self._chance.sample((unwanted, Function.REQUEST), 2)
        return TaggedTurn((self._draw(first), self._draw(second, "", "", "but")))

    def _cut_off(self) -> TaggedTurn:
        clause = self._draw(Function.REQUEST)
        if ends := [end for end, word in enumerate(clause.words[:-1], 1) if word.text in _DANGLING]:
            words = clause.words[: self._chance.choice(ends)]
            clause = TaggedClause(Function.UNFINISHED, words, values_known=False)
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
