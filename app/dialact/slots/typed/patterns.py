"""Finds the values of a user's pattern, written or spelled out."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dialact.features.phones import PHONES
from dialact.input.tokens import Extent, Words
from dialact.memo import Memo
from dialact.slots.typed.expression import ATOM, SEPARATORS, Expression
from dialact.slots.typed.language import load_language
from dialact.slots.typed.match import Code, TypedMatch
from dialact.slots.typed.numerals import INSIDE, Numerals, Token, in_ascii_digits
from dialact.slots.typed.spelling import with_repeats

_LONGEST_VALUE = 80  # characters
_MOST_PHRASE_WORDS = 6  # ordinary words in one value
_BUDGET = 4_000_000  # the work allowed for one hypothesis, as `Expression` counts it
_ZERO = "\0"  # stands for "oh" or "o" until the pattern shows whether it is a letter
_BARE = str.maketrans("", "", SEPARATORS)
_HYPHENS = str.maketrans("", "", "-,")
_TOKEN = re.compile(r"\S+")
_OPENING, _CLOSING = "\"'(\u2018\u201c", "\"').,;:!?\u2019\u201d"  # a sentence's own punctuation
_MARK = re.compile(
    r"\\[^\w\s]|[^\w\s\\^$|()-]|\\[SW]|\[.*[^\w\s\\-].*\]"
)  # an atom that can match one


class _Piece(NamedTuple):
    text: str
    start: int
    end: int
    kind: str  # digits, letter, symbol, mixed, word, or common for a word that is in no code


class PatternFinder:
    """Proposes each stretch of words that matches `pattern`, and is no part of a longer code."""

    def __init__(self, pattern: str, language: str = "en") -> None:
        self._expression = Expression(pattern)
        self._conformed = Memo(self._expression.conformed)
        tables = load_language(language)
        self._numerals, self._spelling = Numerals(tables), tables.spelling
        self._common = tables.common_words - set(re.findall(r"\w{2,}", pattern.lower()))
        self._takes_addresses = "@" in pattern
        self._takes_spaces = " " in pattern or r"\s" in pattern
        implied = "-@._/+" if self._takes_addresses else "-#" if "#" in pattern else "-"
        self._symbols = {
            word: symbol
            for word, symbol in tables.spelling.symbols.items()
            if symbol in implied or re.escape(symbol) in pattern
        }
        self._is_plain = Memo(self._plain)
        self._knows_words = tables.code == "en"
        # Whether values can hold marks such as "%" or ".", which the words of a turn lack.
        self.has_marks = any(_MARK.fullmatch(atom) for atom, _ in ATOM.findall(pattern))

    def find(self, words: Words) -> list[TypedMatch]:
        """The matches in order. The search stops when the hypothesis's budget is spent."""
        if not self._takes_spaces and all(map(self._is_plain.__getitem__, words)):
            return []
        pieces = self._pieces(words)
        cuts = [True, *(self._can_cut(*pair, words) for pair in pairwise(pieces)), True]
        matches: list[TypedMatch] = []
        reach, budget = 0, _BUDGET
        for first, piece in enumerate(pieces):
            if not cuts[first] or (self._takes_spaces and piece.kind == "common"):
                continue
            # An address may or may not take in the word before it: "john smith at ...".
            rival = self._takes_addresses and piece.kind == pieces[first - 1].kind == "word"
            # Nor need a code with spaces take in the words around it: "track AB 123 today".
            rival = rival or self._is_ordinary(pieces[first - 1])
            for last, text in reversed(list(self._texts(pieces, first))):
                if (
                    not cuts[last]
                    or (last <= reach and not rival)
                    or (last < reach and not self._takes_spaces)
                ):
                    continue
                if self._takes_spaces and pieces[last - 1].kind == "common":
                    continue
                value, work = self._value(text, pieces[first:last])
                if (budget := budget - work) < 0:
                    return matches
                if value:
                    end = pieces[last - 1].end
                    matches.append(
                        TypedMatch(piece.start, end, "pattern", _key(value), Code(value))
                    )
                    reach = max(reach, last)
                    if not self._is_ordinary(pieces[last - 1]):
                        break
                    rival = True
        return matches

    def _is_ordinary(self, piece: _Piece) -> bool:
        """Whether a piece is an everyday word that a pattern with spaces could swallow."""
        if not self._takes_spaces or piece.kind not in ("word", "common"):
            return False
        if piece.kind == "common" or len(piece.text) > 3:
            return True
        # The table spells out "abc", with more phones than letters.
        return self._knows_words and 1 < len(PHONES[piece.text]) <= len(piece.text) == 3

    def with_written(
        self, matches: list[TypedMatch], text: str, extents: Sequence[Extent]
    ) -> list[TypedMatch]:
        """`matches`, overruled by any value that `text` has with its marks: "v1.2", "@ann"."""
        written = []
        for token in _TOKEN.finditer(text):
            if token[0].isalnum() or len(token[0]) > _LONGEST_VALUE:
                continue
            forms = (token[0].lstrip(_OPENING).rstrip(_CLOSING), token[0])
            form = next((each for each in forms if self._expression.matches(each)), "").lower()
            start, end = (bisect_left(extents, (edge, 0)) for edge in token.span())
            if start < end and not form.isalnum() and form and (value := self._conformed[form][0]):
                written.append(TypedMatch(start, end, "pattern", _key(value), Code(value), form))
        taken = {place for match in written for place in range(match.start, match.end)}
        return written + [m for m in matches if taken.isdisjoint(range(m.start, m.end))]

    def _plain(self, word: str) -> bool:
        """Whether `word` is no value, and no sign that one is being spelled out."""
        if word in self._spelling.alphabet or self._numerals.is_numeric(word):
            return False
        ordinary = word in self._common or self._piece(word, 0, 1).kind == "word"
        return (
            ordinary and word not in self._symbols and not self._conformed[word[:_LONGEST_VALUE]][0]
        )

    def _value(self, text: str, pieces: list[_Piece]) -> tuple[str | None, int]:
        readings = _zero_readings(text, pieces) if _ZERO in text else [text]
        value, total = None, 0
        for reading in dict.fromkeys(readings + [r.translate(_HYPHENS) for r in readings]):
            value, work = self._conformed[reading]
            total += work
            if value:
                break
        return value, total

    def _pieces(self, words: Words) -> list[_Piece]:
        tokens = [(in_ascii_digits(word), at, at + 1) for at, word in enumerate(words)]
        tokens = self._without_examples(self._numerals.joined(tokens))
        tokens = with_repeats(tokens, self._spelling)
        pieces = [self._piece(*token) for token in tokens]
        # "hotel" or "mike" is a letter only beside another part of a code.
        alphabet = self._spelling.alphabet
        for place, piece in enumerate(pieces):
            if piece.text in alphabet and not self._takes_addresses:
                beside = pieces[max(place - 1, 0) : place] + pieces[place + 1 : place + 2]
                if any(p.text in alphabet or p.kind in ("digits", "letter") for p in beside):
                    pieces[place] = piece._replace(text=piece.text[0], kind="letter")
        return pieces

    def _without_examples(self, tokens: list[Token]) -> list[Token]:
        """`tokens`, with "b as in bravo" or "b for bravo" as "b"."""
        result: list[Token] = []
        for token in tokens:
            result.append(token)
            for example in self._spelling.examples:
                if len(result) < 3 or result[-2][0] != example[-1]:
                    continue
                said = result[-len(example) - 2 :]
                if said[0][0] == token[0][0] and tuple(t[0] for t in said[1:-1]) == example:
                    result[-len(said) :] = [(said[0][0], said[0][1], token[2])]
                    break
        return result

    def _piece(self, text: str, start: int, end: int) -> _Piece:
        if text in self._symbols:
            return _Piece(self._symbols[text], start, end, "symbol")
        if text in self._spelling.zeros:
            return _Piece(_ZERO, start, end, "letter" if len(text) == 1 else "digits")
        if not text.isalpha():
            kind = "digits" if text.translate(_HYPHENS).isdecimal() else "mixed"
        else:
            kind = "letter" if len(text) == 1 else "common" if text in self._common else "word"
        return _Piece(text, start, end, kind)

    def _can_cut(self, left: _Piece, right: _Piece, words: Words) -> bool:
        """Whether a value may start or end between two pieces."""
        if left.end == INSIDE or (left.kind == "symbol" and left.text not in "@%#"):
            return False
        if right.kind == "symbol":
            return right.text in "@#"
        if left.kind == right.kind:
            return left.kind not in ("digits", "letter")
        kinds = {left.kind, right.kind}
        other = right if left.kind == "letter" else left
        if "letter" in kinds and (other.kind in ("digits", "mixed") or len(other.text) <= 2):
            return left.text in self._common or right.text in self._common  # "a" and "i" are words
        touching = kinds == {"digits", "mixed"} and (left.text[-1] + right.text[0]).isdecimal()
        return not touching or words[left.start].isalpha() or words[right.start].isalpha()

    def _texts(self, pieces: list[_Piece], first: int) -> Iterator[tuple[int, str]]:
        """Each end that a value from `first` can have, with its text. Ordinary words stay apart."""
        text, phrase_words = pieces[first].text, 1
        for last in range(first + 1, len(pieces) + 1):
            if len(text) > _LONGEST_VALUE or phrase_words > _MOST_PHRASE_WORDS:
                return
            yield last, text
            if last == len(pieces):
                return
            left, right = pieces[last - 1], pieces[last]
            apart = self._are_apart(left, right, text)
            if apart and not self._takes_spaces:
                return
            phrase_words += apart or left.kind == right.kind == "word"
            text += " " * apart + right.text

    def _are_apart(self, left: _Piece, right: _Piece, text: str) -> bool:
        """Whether a space stays between `text`, which ends in `left`, and `right`."""
        kinds = {left.kind, right.kind}
        if "symbol" in kinds or kinds == {"letter"}:
            return False
        is_whole_address = "@" in right.text or "." in text.partition("@")[2]
        is_phrase = kinds == {"word"} and not self._takes_addresses
        return "common" in kinds or is_whole_address or is_phrase


def _key(value: str) -> str:
    return value.lower() if "@" in value else value.lower().translate(_BARE)


def _zero_readings(text: str, pieces: list[_Piece]) -> list[str]:
    """With "oh" as a digit and "o" as a letter, then with all of them as one or the other."""
    as_said = text
    for piece in pieces:
        if piece.text == _ZERO:
            as_said = as_said.replace(_ZERO, "o" if piece.kind == "letter" else "0", 1)
    return [as_said, text.replace(_ZERO, "0"), text.replace(_ZERO, "o")]
