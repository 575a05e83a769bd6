"""Checks that a turn's own words say yes, or no, before either is accepted.

A weighted sum of words cannot be trusted with "not bad", "no idea" or "is that right". This reads
them by rule, from a list of phrases that the artifact holds.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from dialact.input.tokens import Words
from dialact.input.turn import Turn

Role = Literal[
    "yes",  # says so outright, whatever follows: "yeah"
    "no",
    "good",  # yes, unless it is negated: "right", "go ahead"
    "sure",  # yes, and unclear if it is negated
    "bad",  # no, and unclear if it is negated: "wrong"
    "stress",  # yes, if nothing else is said: "of course"
    "not",
    "doubt",  # makes the turn no answer: "maybe", "hold on"
    "asks",  # makes the turn a question if it comes first, and is otherwise neutral: "is"
    "filler",  # as if unsaid
    "neutral",
    "topic",  # neutral, except that it spoils a bare negation: "I can't say" is not "I can't"
]
Answer = Literal["yes", "no", "unclear"]

_JUDGEMENTS = frozenset({"yes", "no", "good", "sure", "bad"})
_WORDS_PER_STRANGER = 5  # without a plain "yes" or "no", one word in this many may be unlisted
_LEAST_SUPPORT = 0.5  # of the best hypothesis's probability
_LONGEST = 40  # words; a longer turn is read by its start


class Polarity(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    yes: str  # the model's acts
    no: str
    roles: dict[str, Role]  # by phrase, with a space between its words

    @cached_property
    def _longest(self) -> dict[str, int]:
        """For each word that starts a phrase, the length of the longest such phrase."""
        phrases = sorted((phrase.split(" ") for phrase in self.roles), key=len)
        return {words[0]: len(words) for words in phrases}

    def refuses(self, turn: Turn, acts: Collection[str]) -> bool:
        """Whether a reading's `acts` include a yes or a no that the words do not plainly say."""
        wanted: Answer
        for wanted, act in (("yes", self.yes), ("no", self.no)):
            if act in acts:
                alone = len(set(acts)) == 1
                heard = [h for h in turn.hypotheses if self.read(h.words, alone=alone) == wanted]
                if sum([each.prob for each in heard]) < _LEAST_SUPPORT * turn.hypotheses[0].prob:
                    return True
        return False

    def read(self, words: Words, *, alone: bool = True) -> Answer:
        """If the reading has other acts too (`alone` is false), only the first answer counts."""
        roles = [role for role in self._roles_of(words[:_LONGEST]) if role != "filler"]
        if not roles or roles[0] == "asks":
            return "unclear"
        answers = list(_answers(roles))
        if not answers or (alone and len(set(answers)) > 1):
            return "unclear"
        # "No entry" is no answer, and nor is "the bus is right outside".
        outright = roles[0] == "yes" or (roles[0] == "no" and roles[1:2] != [None])
        if outright or not alone:
            return answers[0]
        if _JUDGEMENTS.isdisjoint(roles):
            rest = roles[roles.index("not") :] if "not" in roles else roles
            plain = None not in roles and "topic" not in rest
        else:
            plain = roles.count(None) <= len(words) // _WORDS_PER_STRANGER
        return answers[0] if plain else "unclear"

    def _roles_of(self, words: Words) -> Iterator[Role | None]:
        """The longest phrase wins. An unlisted word has None."""
        start = 0
        while start < len(words):
            role, size = None, min(self._longest.get(words[start], 1), len(words) - start) + 1
            while role is None and size > 1:
                size -= 1
                role = self.roles.get(" ".join(words[start : start + size]))
            yield role
            start += size


def _answers(roles: Sequence[Role | None]) -> Iterator[Answer]:
    """A "not" reaches as far as the next outright yes or no."""
    negated = said = False
    for role in roles:
        if role == "doubt" or (negated and role in ("yes", "sure", "bad", "not")):
            yield "unclear"
        elif role in ("yes", "no"):
            yield "yes" if role == "yes" else "no"
            negated = False
        elif role in ("not", "bad"):
            negated = role == "not"
            yield "no"
        elif role in ("good", "sure") and not negated:
            yield "yes"
        else:
            continue
        said = True
    if not said and "stress" in roles:
        yield "yes"
