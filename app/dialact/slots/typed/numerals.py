"""Puts spoken numbers into writing, so that later steps see one form: "twenty first" is "21st"."""

import re
import unicodedata

from dialact.input.tokens import Words
from dialact.memo import Memo
from dialact.slots.typed.language import Language
from dialact.slots.typed.number_words import TableReader, Text2NumReader

# A text, and the words where it starts and ends. An edge inside a word, as in "7|pm", is INSIDE.
Token = tuple[str, int, int]
INSIDE = -1

DIGIT = re.compile(r"\d")
_PIECE = re.compile(r"\.?[0-9]++(?>(?:[.,:/-][0-9]++)*)|[^\W\d]+|.")
_DAY_AND_YEAR = re.compile(r"[0-9]{1,2},[0-9]{4}")  # "May 11,2018"
_FENCE = "^"  # stands before "$20", so that no rule reads "3 $20" as "3 $" and 20 cents


def in_ascii_digits(word: str) -> str:
    return word if word.isascii() else DIGIT.sub(lambda d: str(unicodedata.decimal(d[0])), word)


class Numerals:
    """Turns words into tokens: each number is one, and "$5" or "7pm" are two."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._pieces = Memo(self._split)
        self._reader: TableReader | Text2NumReader | None = None
        if language.numbers:
            self._reader = TableReader(language.numbers, language.spelling.zeros)
        elif language.text2num:
            self._reader = Text2NumReader(language.code)

    def is_numeric(self, word: str) -> bool:
        return bool(DIGIT.search(word) or (self._reader and self._reader.knows(word)))

    def tokens(self, words: Words) -> list[Token]:
        tokens: list[Token] = []
        for place, word in enumerate(words):
            if word.isalpha():
                tokens.append((word, place, place + 1))
                continue
            for piece, opens, closes in self._pieces[word]:
                tokens.append((piece, place if opens else INSIDE, place + 1 if closes else INSIDE))
        return self.joined(tokens)

    def joined(self, tokens: list[Token]) -> list[Token]:
        """`tokens`, with each spoken number as one, in writing."""
        if self._reader is None:
            return tokens
        joined: list[Token] = []
        done = 0
        for written, start, end in self._reader.numerals([token[0] for token in tokens]):
            joined += tokens[done:start]
            joined.append((written, tokens[start][1], tokens[end - 1][2]))
            done = end
        return joined + tokens[done:]

    def _split(self, word: str) -> list[tuple[str, bool, bool]]:
        """Each piece, and whether it opens and whether it closes the word."""
        if not DIGIT.search(word):
            return [(word, True, True)]
        pieces: list[str] = _PIECE.findall(in_ascii_digits(word))
        if len(pieces) == 2 and pieces[1] in self._language.ordinal_marks:
            pieces = [f"{pieces[0]}th"]
        elif self._language.decimal_mark == "." and _DAY_AND_YEAR.fullmatch(word):
            pieces = word.split(",")
        split = [(piece, at == 0, at == len(pieces) - 1) for at, piece in enumerate(pieces)]
        return [(_FENCE, True, False), *split] if unicodedata.category(word[0]) == "Sc" else split
