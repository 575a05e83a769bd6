"""Finds the values that a request sends for one turn, such as this caller's payees.

There is no time to build a trie or to look up pronunciations for each request. So all phrases are
reduced to their consonants at once, as in Soundex, and only those whose consonants occur in the
turn get a closer look.
"""

import re
import string
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from weakref import WeakKeyDictionary

from dialact.errors import TurnError
from dialact.features.phones import PHONES
from dialact.features.phrasing import class_of
from dialact.input.tokens import Words, without_accents, words_of
from dialact.input.turn import CallerValues
from dialact.memo import Memo
from dialact.slots.listed import Listing

_LONGEST = 8  # words of a value that can be found
_LEAST_LIKENESS = 0.75  # of two spellings, by `SequenceMatcher.ratio`
_MOST_COMPARISONS = 200  # by sound, in one turn
_BREAK = "\n"
_ALIKE = bytes.maketrans(b"fpvcgjqxzstn", b"bbbkkkkkkkdm")
_SILENT = (string.punctuation + " \t\raeiouhwy").encode()
_NO_LETTER = re.compile(r"[^\w\n]")


def _consonants(text: str) -> bytes:
    if not text.isascii():
        text = _NO_LETTER.sub("", without_accents(text))
    letters = text.lower().encode(errors="replace").replace(b"gh", b"").translate(_ALIKE, _SILENT)
    for doubled in (b"bb", b"kk", b"kk", b"dd", b"mm", b"ll", b"rr"):
        letters = letters.replace(doubled, doubled[:1])
    return letters


_CONSONANTS = Memo(_consonants)


def _sounds_like(heard: Words, phrase: Words) -> bool:
    if all(class_of(word).isupper() for word in heard):
        return False  # "and a" is not Ana
    if SequenceMatcher(None, "".join(heard), "".join(phrase)).ratio() >= _LEAST_LIKENESS:
        return True
    one, other = ([phone for word in words for phone in PHONES[word]] for words in (heard, phrase))
    return one == other


class _Index:
    def __init__(self, given: CallerValues) -> None:
        self._slots, self._values, self._phrases = given.slots, given.values, given.phrases
        text = _BREAK.join(given.phrases)
        if text.count(_BREAK) >= len(given.phrases):
            text = _BREAK.join(phrase.replace(_BREAK, " ") for phrase in given.phrases)
        self._places: dict[bytes, list[int]] = {}
        for place, key in enumerate(_consonants(text).split(_BREAK.encode())):
            self._places.setdefault(key, []).append(place)
        self._worded: dict[bytes, dict[Words, dict[str, str]]] = {}
        self._comparisons = 0

    def find(self, words: Words) -> Iterator[tuple[int, int, Listing]]:
        keys, places = [_CONSONANTS[word] for word in words], self._places
        for start in range(len(words)):
            key = b""
            for end, more in enumerate(keys[start : start + _LONGEST], start + 1):
                key += more[1:] if more[:1] == key[-1:] and more[:1].isalpha() else more
                if key in places and (listing := self._listing(key, words[start:end])):
                    yield start, end, listing

    def _listing(self, key: bytes, heard: Words) -> Listing | None:
        if (worded := self._worded.get(key)) is None:
            worded = self._worded[key] = {}
            for place in self._places[key]:
                phrase = tuple(map(without_accents, words_of(self._phrases[place])))
                worded.setdefault(phrase, {}).setdefault(self._slots[place], self._values[place])
        heard = tuple(map(without_accents, heard))
        if heard in worded:
            return Listing(worded[heard], True)
        for phrase, values in worded.items():
            self._comparisons += 1
            if self._comparisons > _MOST_COMPARISONS:
                break
            if _sounds_like(heard, phrase):
                return Listing(values, False)
        return None


# A turn's hypotheses and clauses share one index, which is freed with the turn.
_INDEXES: WeakKeyDictionary[CallerValues, _Index] = WeakKeyDictionary()


def find_caller_values(words: Words, given: CallerValues) -> list[tuple[int, int, Listing]]:
    """The start and end of each value. Words that match exactly are not also matched by sound."""
    if (index := _INDEXES.get(given)) is None:
        index = _INDEXES[given] = _Index(given)
    found = list(index.find(words))
    exact = {place for start, end, each in found if each.exact for place in range(start, end)}
    return [each for each in found if each[2].exact or exact.isdisjoint(range(each[0], each[1]))]


def check_slots(given: CallerValues, slots: Collection[str]) -> None:
    """Refuse values for a slot that the model lacks."""
    for slot in given.named:
        if slot not in slots:
            known = f"its slots are {', '.join(sorted(slots))}" if slots else "it has none"
            message = f"the model has no slot {slot[:60]!r}; {known}"
            raise TurnError(message, field=f"context.values.{slot[:60]}")
