"""The values that fill a template's placeholders."""

import random
import re
from collections.abc import Collection
from typing import NamedTuple

from dialact.acts import DONTCARE
from dialact.errors import DataError
from dialact.input.tokens import words_of
from dialact_training.data.dataset import Dataset
from dialact_training.teaching.mishearing.sounds import rare_words
from dialact_training.teaching.templates.wordings import Dealer
from dialact_training.teaching.typed_values import draw_value, guess_language

RANGE = re.compile(r"(\d{1,9})\.\.(\d{1,9})(?:,([1-9]\d{0,8}))?")
_TRIES = 10  # to find a value that the sentence does not have yet
_KNOWN_SHARE = 0.25  # of a typed slot's values, which are taken from the data if it has any
_NAME_SHARE = 0.7
# Drawn as often as the data has them, so that its commonest values are seen in every pattern.
_USED_SHARE = 0.4
_ONSETS = (*"bcdfghjklmnprstvwz", "br", "ch", "dr", "gr", "sh", "st", "tr")
_VOWELS = (*"aaeeioou", "ai", "ee", "ou")
_CODAS = (*"lmnrs", "ck", "nd", "th", "tt", *[""] * 4)


class Value(NamedTuple):
    said: str
    listed: str | None = None  # None if the value is its words

    @property
    def meant(self) -> str:
        return self.listed or " ".join(words_of(self.said))


def made_up_word(chance: random.Random) -> str:
    """A name, or a word that can be pronounced and almost surely means nothing."""
    if chance.random() < _NAME_SHARE:
        return chance.choice(rare_words())
    syllables = [chance.choice(_ONSETS) + chance.choice(_VOWELS) for _ in range(3)]
    return "".join(syllables[: chance.choice((2, 2, 3))]) + chance.choice(_CODAS)


class Values:
    """Draws on each slot's list, on the values that the data labels, and on its kind.

    With `public`, nothing is drawn that a training sentence has.
    """

    def __init__(self, data: Dataset, dealer: Dealer, *, public: bool = False) -> None:
        self._kinds, self._dealer, self._public = data.kinds, dealer, public
        self._options = data.options
        self._language = data.language or guess_language(e.turn.words for e in data.train)
        known = {
            slot: {Value(said, value): None for value in values for said in (value, *values[value])}
            for slot, values in data.ontology.items()
        }
        labelled = _labelled(data)
        for slot, used in labelled.items():
            known.setdefault(slot, {}).update(dict.fromkeys(used))
        self._used = {} if public else labelled
        self._known: dict[str, list[Value]] = {}
        for slot, values in known.items():
            hidden = {value.meant.lower() for value in labelled.get(slot, ()) if public}
            self._known[slot] = [
                value
                for value in values
                if value.meant.lower() not in hidden
                and value.meant != DONTCARE
                and words_of(value.said)
            ]

    def slot_of(self, name: str) -> str:
        """A digit marks a second value of one slot, as in "not {food}, {food2}"."""
        slots = self._known.keys() | self._kinds.keys()
        return name[:-1] if name not in slots and name[-1:].isdigit() else name

    def check(self, source: str) -> None:
        if not self.has(source):
            slots = ", ".join(sorted(filter(self.has, self._known.keys() | self._kinds.keys())))
            raise DataError(
                f"{{{source}}} has no values; list some in the ontology, label some in the data, "
                f"or give the slot a kind in `slots`. These have values: {slots or 'none'}"
            )

    def has(self, source: str) -> bool:
        if numbers := RANGE.fullmatch(source):
            return int(numbers[1]) <= int(numbers[2])
        slot = self.slot_of(source)
        if self._known.get(slot):
            return True
        # Made-up words would puzzle whoever reads a public example.
        return self._kinds.get(slot, "list") not in ("list", "text" if self._public else "list")

    def draw(self, source: str, taken: Collection[Value]) -> Value:
        """A value that, if it can be, is none of those `taken`."""
        meanings = {value.meant for value in taken}
        for _ in range(_TRIES):
            if (value := self._draw(source)).meant not in meanings:
                break
        return value

    def _draw(self, source: str) -> Value:
        chance = self._dealer.chance
        if numbers := RANGE.fullmatch(source):
            first, last, step = map(int, numbers.groups("1"))
            return Value(str(chance.randrange(first, last + 1, step)))
        slot = self.slot_of(source)
        kind, known = self._kinds.get(slot, "list"), self._known.get(slot)
        if known and (kind in ("list", "text") or chance.random() < _KNOWN_SHARE):
            used = self._used.get(slot)
            if used and chance.random() < _USED_SHARE:
                return chance.choice(used)
            return self._dealer.deal(slot, known)
        if kind == "list" or kind == "text":
            count = chance.choice((1, 1, 2, 2, 3))
            return Value(" ".join(made_up_word(chance) for _ in range(count)))
        return Value(draw_value(kind, chance, self._language, self._options.get(slot)))


def _labelled(data: Dataset) -> dict[str, list[Value]]:
    """The values in the user's own examples, by slot, as often as they occur."""
    found: dict[str, list[Value]] = {}
    for example in data.train:
        if example.made_up:
            continue
        text = example.turn.hypotheses[0].text
        for span in example.spans or ():
            said = text[span.start : span.end]
            given = None if span.value in example.stand_ins else span.value
            found.setdefault(span.slot, []).append(_value(data, span.slot, said, given))
        for item in example.items if example.items and example.spans is None else ():
            if item.slot and item.value and item.value != DONTCARE:
                found.setdefault(item.slot, []).append(_value(data, item.slot, item.value, None))
    return found


def _value(data: Dataset, slot: str, said: str, given: str | None) -> Value:
    listed = data.ontology.get(slot, {})
    return Value(said, next((v for v in (given, said, said.lower()) if v in listed), given))
