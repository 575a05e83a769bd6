"""Copies of examples with other values, and other words around them.

A few examples show few values. The copies teach that a value may be new, longer than any seen,
or one of several, and that a stray word beside it is not a part of it.
"""

import random
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

import dialact_models
from dialact.features.word_kinds import WordClasses
from dialact.input.tokens import words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.slots.mentions import Slots
from dialact_training.data.dataset import Example, Span
from dialact_training.teaching.names import NameMaker, is_personal, look_like_names
from dialact_training.teaching.typed_values import draw_value

_ASIDES = Path(dialact_models.__file__).parent / "languages" / "asides.toml"
# Even a few examples get enough copies to hold their own beside the carrier phrases.
_SWAPS_PER_EXAMPLE, _LEAST_SWAPS, _MOST_SWAPS = 8, 400, 4_000
# A few examples need such copies most, and more examples know better than they do.
_MOST_ODDITIES, _LEAST_ODDITIES, _ODDITIES_TIMES_EXAMPLES = 250, 40, 40_000
_RANGES = 60  # copies
_POSSESSIVE = "'s"
_MOST_HIDDEN = 600
_UNSEEN_NAMES = 0.6  # the share of a name slot's values that no example has
_REWORDED = 400  # copies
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
    # A recogniser that writes capitals also opens each turn with one, whatever the word.
    is_lower = random.Random(text).random() < _LOWER_CASE
    cased = text.lower() if is_lower else text[:1].upper() + text[1:]
    text = cased if len(cased) == len(text) else text
    turn = Turn((Hypothesis(words_of(text), 1.0, text),), None, source.turn.context)
    return replace(source, turn=turn, spans=tuple(spans), made_up=True)


class ValueMaker:
    def __init__(
        self,
        examples: Sequence[Example],
        slots: Slots,
        names: Sequence[str] = (),
        classes: WordClasses | None = None,
    ) -> None:
        self._slots, self.chance = slots, random.Random(0)
        self.names = NameMaker(slots, self.chance, names, classes)
        self._values: defaultdict[str, list[str]] = defaultdict(list)
        for piece in (piece for example in examples for piece in pieces_of(example)):
            if not isinstance(piece, str):
                self._values[piece[1].slot].append(piece[0])
        self._listed: defaultdict[str, list[str]] = defaultdict(list)
        for entry in slots.values:
            self._listed[entry.slot] += map(" ".join, entry.said_as())
        self._asides = asides(slots.language)
        self._name_slots = {
            slot
            for slot, kind in slots.kinds.items()
            if kind == "text" and is_personal(slot) and look_like_names(self._values[slot])
        }

    def value(self, slot: str) -> str:
        kind, chance, labelled = self._slots.kinds[slot], self.chance, self._values[slot]
        if kind not in ("list", "text") and (chance.random() < 0.7 or not labelled):
            return draw_value(kind, chance, self._slots.language, self._slots.options.get(slot))
        listed = self._listed[slot] if chance.random() < 0.5 or not labelled else None
        value = chance.choice(listed or labelled or [self.names.new_word()])
        if not self.is_name(slot) or chance.random() > _UNSEEN_NAMES:
            return value
        return self.names.instead_of(value, slot)

    def is_name(self, slot: str) -> bool:
        return slot in self._name_slots

    def reworded(self, example: Example) -> Example:
        """With other values, and with a word beside a name replaced by any common word."""
        pieces, chance = pieces_of(self.swapped(example)), self.chance
        named = [n for n, span in enumerate(example.spans or ()) if self.is_name(span.slot)]
        is_after = chance.random() < 0.3
        at = 2 * (chance.choice(named) + is_after)
        words = str(pieces[at]).split(" ")
        places = [place for place, word in enumerate(words) if word.isalpha()]
        if places and self.names.plain_words:
            word, place = chance.choice(self.names.plain_words), places[0 if is_after else -1]
            words[place] = word.title() if chance.random() < 0.2 else word
            pieces[at] = " ".join(words)
        return copy_with(example, pieces)

    def swapped(self, example: Example) -> Example:
        pieces = [
            p if isinstance(p, str) else (self.value(p[1].slot), p[1]) for p in pieces_of(example)
        ]
        return copy_with(example, pieces)

    def as_range(self, example: Example) -> Example | None:
        """With other words between a range's ends: "May 2 through May 9". None if it has none."""
        pieces, links = pieces_of(self.swapped(example)), self._asides.get("range_links")
        spans = example.spans or ()
        for place, (first, last) in enumerate(pairwise(spans)):
            if links and last.slot in self._slots.usage_of(first.slot).closed_by:
                lead = str(pieces[2 * place]).rstrip().rpartition(" ")[0]
                pieces[2 * place] = f"{lead} {self.chance.choice(self._asides['range_leads'])} "
                pieces[2 * place + 2] = f" {self.chance.choice(links)} "
                return copy_with(example, pieces)
        return None

    def hidden(self, example: Example) -> Example:
        """With values that no example has, so that it tells nothing of a held-out one."""

        def fresh(slot: str) -> str:
            kind = self._slots.kinds[slot]
            if kind in ("list", "text"):
                return " ".join(self.names.new_word() for _ in range(self.chance.choice((1, 1, 2))))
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
                parts = [words, *(self.names.new_word() for _ in range(chance.choice((1, 1, 2))))]
                pieces[at] = " ".join(parts[:: chance.choice((1, 1, -1))]), span
                return copy_with(example, pieces)
            if change == "owner" and self._asides and kind in ("list", "text") and not beside:
                pieces.insert(at + 1, f"{_POSSESSIVE} {self.names.new_word()}")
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
    ranged = [example for example in valued[:_MOST_HIDDEN] if maker.as_range(example)]
    for _ in range(_RANGES // thinning if ranged else 0):
        yield from filter(None, [maker.as_range(maker.chance.choice(ranged))])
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
