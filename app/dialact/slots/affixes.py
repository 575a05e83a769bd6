"""Finds a value inside a word: before a possessive or a particle, or after an elision."""

import tomllib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

import dialact_models
from dialact.input.tokens import (
    APOSTROPHES,
    Extent,
    Words,
    located_words,
    without_accents,
    words_of,
)
from dialact.input.turn import Hypothesis
from dialact.memo import Memo

_TABLE = Path(dialact_models.__file__).parent / "languages" / "affixes.toml"
_LONGEST_ELISION = 6  # "lorsqu'"
_SHORTEST_ELIDED = 3  # or "I'm" would hold the size M
_LONGEST_WORD = 60


class Affixes(Struct, frozen=True, forbid_unknown_fields=True):
    """Prefixes and suffixes that were attached to labelled values, as `spell_affix` spells them."""

    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()


def spell_affix(letters: str) -> str:
    return APOSTROPHES.sub("'", letters.casefold())


class Splitter:
    """Respells words as the lists have them, and cuts affixes off as words of their own."""

    def __init__(self, listed_words: Collection[str], affixes: Affixes) -> None:
        self._listed = frozenset(listed_words)
        self._accented = {
            bare: word
            for word in sorted(self._listed, reverse=True)
            if (bare := without_accents(word)) not in self._listed
        }
        self._prefixes = frozenset(affixes.prefixes)
        self._learned_suffixes = frozenset(affixes.suffixes)
        table = tomllib.loads(_TABLE.read_text(encoding="utf-8"))
        self._suffixes = self._learned_suffixes.union(table["particles"].split())
        self._contractions = frozenset(table["contractions"].split())
        self._cuts_plain_words = any(
            affix.isascii() and affix.isalpha() for affix in self._prefixes | self._suffixes
        )
        self._changes = Memo(self._would_change)

    def _would_change(self, token: str) -> bool:
        return any(
            [piece for piece, _ in self._pieces(word, token[start:end], start, end)] != [word]
            for word, start, end in located_words(token)
        )

    def split(self, hypothesis: Hypothesis) -> tuple[Words, tuple[Extent, ...] | None]:
        """The words, with their extents if they are not those of the hypothesis."""
        words, text = hypothesis.words, hypothesis.said()
        plain = not self._cuts_plain_words and text.isascii() and "'" not in text
        if plain and self._accented.keys().isdisjoint(words):
            return words, None
        if not any(map(self._changes.__getitem__, text.split())):
            return words, None
        pieces = [
            piece
            for word, (start, end) in zip(words, hypothesis.locate(), strict=True)
            for piece in self._pieces(word, text[start:end], start, end)
        ]
        return tuple([word for word, _ in pieces]), tuple([extent for _, extent in pieces])

    def _as_listed(self, word: str) -> str | None:
        if word in self._listed:
            return word
        bare = without_accents(word)
        return bare if bare in self._listed else self._accented.get(bare)

    def _pieces(self, word: str, said: str, start: int, end: int) -> Iterable[tuple[str, Extent]]:
        listed = self._as_listed(word)
        plain = said.isascii() and said.isalnum() and not self._cuts_plain_words
        if not listed and not plain and len(said) <= _LONGEST_WORD:
            for cut, first, second in self._cuts(said):
                return (first, (start, start + cut)), (second, (start + cut, end))
        return ((listed or word, (start, end)),)

    def _cuts(self, said: str) -> Iterator[tuple[int, str, str]]:
        """Each place where an affix meets a stem, with the two words that it gives."""
        for cut in range(len(said) - 1, 0, -1):
            left, right = spell_affix(said[:cut]), spell_affix(said[cut:])
            possessive = right[0] == "'" and right not in self._contractions
            if (possessive or right in self._suffixes) and (
                stem := self._stem(left, right, right in self._learned_suffixes)
            ):
                yield cut, stem, right
            elided = left[-1] == "'" and cut <= _LONGEST_ELISION + 1
            if ((elided and len(right) >= _SHORTEST_ELIDED) or left in self._prefixes) and (
                stem := self._stem(right, left, left in self._prefixes)
            ):
                yield cut, left, stem

    def _stem(self, letters: str, affix: str, learned: bool) -> str | None:
        """The stem, if it is listed, or if the affix is learned and not just Latin letters."""
        stem = "".join(words_of(letters))
        distinctive = learned and not (affix.isascii() and affix.isalpha())
        return self._as_listed(stem) or (stem if distinctive else None)
