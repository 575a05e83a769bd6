"""Makes up people's names and other words, which stand for all those that no example has."""

import calendar
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from random import Random

from dialact.features.phrasing import is_function_word
from dialact.features.word_kinds import WordClasses
from dialact.input.tokens import words_of
from dialact.slots.mentions import Slots

_ONSETS = "b br d f g h j k l m n p r s st t v w z"
_SYLLABLES = [onset + vowel for onset in _ONSETS.split() for vowel in "aeiou"]
_CALENDAR_NAMES = 0.1  # the share of names with a word that could be a date, as in "June Carter"
# A slot such as `first_name` takes one word of a name, and must not learn to take the whole.
_PART_OF_NAME = re.compile(
    r"(?:(?P<given>first|given|fore|middle)|last|family|sur)[\W_]?name", re.I
)
_GRAINS = (2, 3)  # the word classes, from broad to fine, in which a like word is looked for
_COMMON_WORDS = 8_000
_NAMELIKE = 0.05  # a class with this share of all names' words is a class of names
_LONGEST_NAME, _MOST_TITLES = 3, 0.2  # words, and the share of a slot's values
# Such a slot's values are callers' own, however often a few of them recur in the examples.
PERSONAL = re.compile(
    r"name|person|contact|caller|recipient|payee|customer|user|mail|address", re.I
)


def is_personal(slot: str) -> bool:
    return bool(PERSONAL.search(slot)) and not re.search("mail|address", slot, re.I)


def is_title(value: str) -> bool:
    """Whether free text is long or has a function word, as titles do and names seldom do."""
    words = words_of(value)
    return len(words) > _LONGEST_NAME or any(is_function_word(word) for word in words)


def look_like_names(values: Sequence[str]) -> bool:
    """Those of a slot such as `movie_name` do not."""
    return sum(map(is_title, values)) <= _MOST_TITLES * len(values)


class NameMaker:
    """`known` are people's names. With `classes`, a new name can resemble a labelled one."""

    def __init__(
        self, slots: Slots, chance: Random, known: Sequence[str], classes: WordClasses | None
    ) -> None:
        self._slots, self._chance, self._known, self._classes = slots, chance, known, classes

    def new_word(self) -> str:
        syllables = self._chance.choices(_SYLLABLES, k=self._chance.randint(2, 3))
        return "".join(syllables) + self._chance.choice(["", "n", "r", "s", "l"])

    def name(self, slot: str = "") -> str:
        chance = self._chance
        words = chance.choice(self._known).split()
        for place in range(len(words)):
            if (luck := chance.random()) < 0.45:
                others = chance.choice(self._known).split()
                words[place] = self.new_word() if luck < 0.2 else others[-(place > 0)]
        if len(words) > 1 and chance.random() < _CALENDAR_NAMES:
            words[chance.choice((0, 0, -1))] = chance.choice(calendar.month_name[1:])
        if part := _PART_OF_NAME.search(slot):
            words = [words[0 if part["given"] else -1]]
        return " ".join(words).title()

    def instead_of(self, labelled: str, slot: str) -> str:
        """Any person's name, or one like the labelled one, which may be a pet's or a firm's."""
        if self._known and self._chance.random() < 0.5:
            return self.name(slot)
        return " ".join(map(self._like, labelled.split())).title()

    def _like(self, word: str) -> str:
        """A word of the same class, such as another surname. Function words and numbers stay."""
        bare, chance = word.lower(), self._chance
        if not bare.isalpha() or is_function_word(bare) or self._slots.typed.is_trigger(bare):
            return word
        like = self._classes.like(bare, chance.choice(_GRAINS)) if self._classes else []
        like = [each for each in like if len(each) > 2]
        return chance.choice(like) if like and chance.random() < 0.8 else self.new_word()

    @cached_property
    def plain_words(self) -> list[str]:
        """Common words, less the broad classes that names fall in, and any that a slot takes."""
        if not self._classes:
            return []
        words, broad = self._classes.words, self._classes.clusters[:, 0].tolist()
        class_by_word, slots = dict(zip(words, broad, strict=True)), self._slots
        counts = Counter(class_by_word.get(word) for name in self._known for word in name.split())
        namelike = {kind for kind, count in counts.items() if count > _NAMELIKE * counts.total()}
        return [
            word
            for word in words[:_COMMON_WORDS]
            if class_by_word[word] not in namelike
            and not (word in slots.lexicon.words or slots.typed.is_trigger(word))
        ]
