"""Copies of examples with other values, and other words around them.

A few examples show few values. The copies teach that a value may be new, longer than any seen,
or one of several, and that a stray word beside it is not a part of it.
"""

import calendar
import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

import dialact_models
from dialact.features.phrasing import class_of
from dialact.features.word_kinds import WordClasses
from dialact.input.tokens import words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.slots.mentions import Slots
from dialact_training.data.dataset import Example, Span
from dialact_training.learners.mentions.kinds import is_personal
from dialact_training.teaching.typed_values import draw_value

_ASIDES = Path(dialact_models.__file__).parent / "languages" / "asides.toml"
# Even a few examples get enough copies to hold their own beside the carrier phrases.
_SWAPS_PER_EXAMPLE, _LEAST_SWAPS, _MOST_SWAPS = 8, 400, 4_000
# A few examples need such copies most, and more examples know better than they do.
_MOST_ODDITIES, _LEAST_ODDITIES, _ODDITIES_TIMES_EXAMPLES = 250, 40, 40_000
_POSSESSIVE = "'s"
_MOST_HIDDEN = 600
_ONSETS = "b br d f g h j k l m n p r s st t v w z"
_SYLLABLES = [onset + vowel for onset in _ONSETS.split() for vowel in "aeiou"]
_CALENDAR_NAMES = 0.1  # the share of names with a word that could be a date, as in "June Carter"
# A slot such as `first_name` takes one word of a name, and must not learn to take the whole.
_PART_OF_NAME = re.compile(
    r"(?:(?P<given>first|given|fore|middle)|last|family|sur)[\W_]?name", re.I
)
_UNSEEN_NAMES = 0.6  # the share of a name slot's values that no example has
_GRAINS = (2, 3)  # the word classes, from broad to fine, in which a like word is looked for
_REWORDED, _COMMON_WORDS = 400, 8_000  # copies, and the words that may be put into them
_NAMELIKE = 0.05  # a class with this share of all names' words is a class of names
_LOWER_CASE = 0.65  # the share of copies with no capitals, since many recognisers write none

Piece = str | tuple[str, Span]  # plain text, or a value's words with its label


def asides(language: str) -> dict[str, list[str]]:
    """The words that go around values, by kind. A language without a table has none."""
    tables: dict[str, dict[str, list[str]]] = tomllib.loads(_ASIDES.read_text(encoding="utf-8"))
    return tables.get(language, {})


def aside_words(language: str) -> set[str]:
    table = asides(language)
    phrases = (phrase for key in ("joints", "openers", "closers") for phrase in table.get(key, ()))
    return {*words_of(" ".join(phrases)), _POSSESSIVE}


def pieces_of(example: Example) -> list[Piece]:
    text, done = example.turn.hypotheses[0].said(), 0
    pieces: list[Piece] = []
    for span in example.spans or ():
        pieces += text[done : span.start], (text[span.start : span.end], span)
        done = span.end
    return [*pieces, text[done:]]


def copy_with(source: Example, pieces: Sequence[Piece]) -> Example:
    """Only the spans are kept true; its items serve to tell its frame."""
    text, spans = "", []
    for piece in pieces:
        if not isinstance(piece, str):
            piece, span = piece
            spans.append(Span(span.slot, len(text), len(text) + len(piece), span.act))
        text += piece
    if random.Random(text).random() < _LOWER_CASE and len(text.lower()) == len(text):
        text = text.lower()
    turn = Turn((Hypothesis(words_of(text), 1.0, text),), None, source.turn.context)
    return replace(source, turn=turn, spans=tuple(spans), made_up=True)


class ValueMaker:
    """`names` are people's names. With `classes`, a new value can resemble a labelled one."""

    def __init__(
        self,
        examples: Sequence[Example],
        slots: Slots,
        names: Sequence[str] = (),
        classes: WordClasses | None = None,
    ) -> None:
        self._slots, self.chance = slots, random.Random(0)
        self._names, self._classes = names, classes
        self._values: defaultdict[str, list[str]] = defaultdict(list)
        for piece in (piece for example in examples for piece in pieces_of(example)):
            if not isinstance(piece, str):
                self._values[piece[1].slot].append(piece[0])
        self._listed: defaultdict[str, list[str]] = defaultdict(list)
        for entry in slots.values:
            self._listed[entry.slot] += map(" ".join, entry.said_as())
        self._asides = asides(slots.language)

    def new_word(self) -> str:
        chance = self.chance
        return "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 3))) + chance.choice(
            ["", "n", "r", "s", "l"]
        )

    def value(self, slot: str) -> str:
        kind, chance, labelled = self._slots.kinds[slot], self.chance, self._values[slot]
        if kind not in ("list", "text") and (chance.random() < 0.7 or not labelled):
            return draw_value(kind, chance, self._slots.language, self._slots.options.get(slot))
        listed = self._listed[slot] if chance.random() < 0.5 or not labelled else None
        value = chance.choice(listed or labelled or [self.new_word()])
        if not self.is_name(slot) or chance.random() > _UNSEEN_NAMES:
            return value
        if self._names and chance.random() < 0.5:
            return self.name(slot)
        return " ".join(map(self._like, value.split())).title()

    def is_name(self, slot: str) -> bool:
        return self._slots.kinds[slot] == "text" and is_personal(slot)

    def name(self, slot: str) -> str:
        chance = self.chance
        words = chance.choice(self._names).split()
        # Parts of other names, and made-up words, stand for all the names that no list has.
        for place in range(len(words)):
            if (luck := chance.random()) < 0.45:
                others = chance.choice(self._names).split()
                words[place] = self.new_word() if luck < 0.2 else others[-(place > 0)]
        if len(words) > 1 and chance.random() < _CALENDAR_NAMES:
            words[chance.choice((0, 0, -1))] = chance.choice(calendar.month_name[1:])
        if part := _PART_OF_NAME.search(slot):
            words = [words[0 if part["given"] else -1]]
        return " ".join(words).title()

    def _like(self, word: str) -> str:
        """A word of the same class, such as another surname. Function words and numbers stay."""
        bare = word.lower()
        if not bare.isalpha() or class_of(bare).isupper() or self._slots.typed.is_trigger(bare):
            return word
        like = self._classes.like(bare, self.chance.choice(_GRAINS)) if self._classes else ()
        return self.chance.choice(like) if like and self.chance.random() < 0.8 else self.new_word()

    def reworded(self, example: Example) -> Example:
        """With other values, and with one word outside them replaced by any common word."""
        pieces, chance = pieces_of(self.swapped(example)), self.chance
        at = 2 * chance.randrange(len(pieces) // 2 + 1)
        words = str(pieces[at]).split(" ")
        if self._plain_words and (places := [n for n, word in enumerate(words) if word.isalpha()]):
            word, place = chance.choice(self._plain_words), chance.choice(places)
            words[place] = word.title() if at == place == 0 or chance.random() < 0.2 else word
            pieces[at] = " ".join(words)
        return copy_with(example, pieces)

    @cached_property
    def _plain_words(self) -> list[str]:
        """Common words, less the broad classes that names fall in, and any that a slot takes."""
        if not self._classes:
            return []
        words, broad = self._classes.words, self._classes.clusters[:, 0].tolist()
        class_by_word = dict(zip(words, broad, strict=True))
        of_names = Counter(class_by_word.get(word) for n in self._names for word in n.split())
        namelike = {
            kind for kind, count in of_names.items() if count > _NAMELIKE * of_names.total()
        }
        slots = self._slots
        return [
            word
            for word in words[:_COMMON_WORDS]
            if class_by_word[word] not in namelike
            and not (word in slots.lexicon.words or slots.typed.is_trigger(word))
        ]

    def swapped(self, example: Example) -> Example:
        pieces = [
            p if isinstance(p, str) else (self.value(p[1].slot), p[1]) for p in pieces_of(example)
        ]
        return copy_with(example, pieces)

    def hidden(self, example: Example) -> Example:
        """With values that no example has, so that it tells nothing of a held-out one."""

        def fresh(slot: str) -> str:
            kind = self._slots.kinds[slot]
            if kind in ("list", "text"):
                return " ".join(self.new_word() for _ in range(self.chance.choice((1, 1, 2))))
            return draw_value(kind, self.chance, self._slots.language)

        return copy_with(
            example,
            [p if isinstance(p, str) else (fresh(p[1].slot), p[1]) for p in pieces_of(example)],
        )

    def odd(self, example: Example) -> Example:
        chance, pieces = self.chance, pieces_of(self.swapped(example))
        at = 2 * chance.randrange(len(example.spans)) + 1 if example.spans else None
        change = chance.choice(("longer", "longer", "several", "aside", "aside", "owner"))
        piece = pieces[at] if at else ""
        if at and not isinstance(piece, str):
            words, span = piece
            kind = self._slots.kinds[span.slot]
            beside = any(p == " " for p in (pieces[at - 1], pieces[at + 1]))  # another value
            if change == "longer" and kind in ("list", "text") and not beside:
                parts = [words, *(self.new_word() for _ in range(chance.choice((1, 1, 2))))]
                pieces[at] = " ".join(parts[:: chance.choice((1, 1, -1))]), span
                return copy_with(example, pieces)
            if change == "owner" and self._asides and kind in ("list", "text") and not beside:
                pieces.insert(at + 1, f"{_POSSESSIVE} {self.new_word()}")
                return copy_with(example, pieces)
            if change == "several" and self._asides and kind in ("list", "text"):
                joint = f" {chance.choice(self._asides['joints'])} "
                pieces[at + 1 : at + 1] = joint, (self.value(span.slot), span)
                return copy_with(example, pieces)
        if self._asides:
            opener, closer = (chance.choice(self._asides[key]) for key in ("openers", "closers"))
            pieces = [f"{opener} " * chance.randrange(2), *pieces, f" {closer}"]
        return copy_with(example, pieces)


def vary_values(
    examples: Sequence[Example], maker: ValueMaker, thinning: int = 1
) -> Iterator[Example]:
    """Copies for the span model, of examples whose values are all placed."""
    if not (valued := [example for example in examples if example.spans]):
        return
    swaps = min(max(_SWAPS_PER_EXAMPLE * len(valued), _LEAST_SWAPS), _MOST_SWAPS)
    for number in range(swaps // thinning):
        yield maker.swapped(maker.chance.choice(valued))
        if number % 3 == 0:  # or the copies would teach that every turn has a value
            yield maker.swapped(maker.chance.choice(examples))
    named = [e for e in valued if any(maker.is_name(span.slot) for span in e.spans or ())]
    for _ in range(_REWORDED // thinning if named else 0):
        yield maker.reworded(maker.chance.choice(named))
    wanted = max(_ODDITIES_TIMES_EXAMPLES // len(examples), _LEAST_ODDITIES)
    for _ in range(min(wanted, _MOST_ODDITIES, 10 * len(examples)) // thinning):
        yield maker.odd(maker.chance.choice(valued))


def hide_values(examples: Sequence[Example], slots: Slots) -> list[Example]:
    """Copies for the learner of the act."""
    maker = ValueMaker((), slots)
    valued = [
        example
        for example in examples
        if example.turn.kind == "text"
        and any(slots.kinds[s.slot] != "list" for s in example.spans or ())
    ]
    return [
        maker.hidden(each) for each in maker.chance.sample(valued, min(len(valued), _MOST_HIDDEN))
    ]
