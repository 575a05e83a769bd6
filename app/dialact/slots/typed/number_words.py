"""Reads spelled-out numbers: English by its tables, and other languages by text2num."""

from collections.abc import Iterator
from typing import Any

from dialact.slots.typed.language import NumberWords

_LONGEST_MULTIPLE = 3  # digits before a scale word, as in "250 thousand"

_Numeral = tuple[str, int, int]  # its written form, and its start and end among the texts
_Part = tuple[int, int, bool]  # a value, where it ends, and whether it is an ordinal


class TableReader:
    """Reads the longest number at each place. Texts end in blanks, so that it can look ahead."""

    def __init__(self, table: NumberWords, zeros: frozenset[str]) -> None:
        self._table = table
        self._values = table.cardinals | table.ordinals
        self._scales = {word: value for word, value in self._values.items() if value >= 100}
        self._digits = {word: str(value) for word, value in table.cardinals.items() if value < 10}
        self._digits |= dict.fromkeys(zeros, "0")
        self._continuers = {*self._values, *table.joiners, *table.points}
        self._openers = {*self._values, *table.articles, *table.points, *zeros}

    def knows(self, word: str) -> bool:
        return word in self._values

    def numerals(self, texts: list[str]) -> Iterator[_Numeral]:
        padded, end = [*texts, "", "", ""], 0
        for start, text in enumerate(texts):
            opens = start >= end and (text in self._openers or text.isdecimal())
            if opens and (numeral := self._numeral(padded, start)):
                end = numeral[2]
                yield numeral

    def _numeral(self, texts: list[str], start: int) -> _Numeral | None:
        word, table = texts[start], self._table
        if word in table.points:
            is_noun = texts[start - 1] in table.no_point_after
            return None if is_noun else self._decimal(texts, "0", start, start)
        # Most numbers are one word. So is the day of "May twenty three pm".
        is_day = texts[start - 1] in table.split_after and texts[start + 2] in table.split_before
        if (is_day or texts[start + 1] not in self._continuers) and word not in self._scales:
            value = table.cardinals.get(word, 100)
            return (str(value), start, start + 1) if value < 100 else None
        whole = self._whole(texts, start)
        if whole is None:
            return self._decimal(texts, "0", start, start + 1) if word in self._digits else None
        value, end, ordinal = whole
        if not ordinal and (decimal := self._decimal(texts, str(value), start, end)):
            return decimal
        if end == start + 1 and (ordinal or word in self._scales or word.isdecimal()):
            return None  # the grammar needs the word: "one second", "half a million", "05"
        return f"{value}th" if ordinal else str(value), start, end

    def _decimal(self, texts: list[str], whole: str, start: int, point: int) -> _Numeral | None:
        if texts[point] not in self._table.points:
            return None
        end, places = point + 1, ""
        while digit := self._digits.get(texts[end]):
            end, places = end + 1, places + digit
        if not places and (small := self._small(texts, end)) and not small[2]:
            end, places = small[1], texts[end] if texts[end].isdecimal() else str(small[0])
        return (f"{whole}.{places}", start, end) if places else None

    def _small(self, texts: list[str], at: int) -> _Part | None:
        word, ordinals = texts[at], self._table.ordinals
        if word.isdecimal() and len(word) <= _LONGEST_MULTIPLE:
            return int(word), at + 1, False
        value = self._values.get(word, 100)
        if value >= 100:
            return None
        if value >= 20 and word not in ordinals and 0 < self._values.get(texts[at + 1], 0) < 10:
            return value + self._values[texts[at + 1]], at + 2, texts[at + 1] in ordinals
        return value, at + 1, word in ordinals

    def _hundreds(self, texts: list[str], head: _Part | None) -> _Part | None:
        if head is None or head[2] or self._scales.get(texts[head[1]]) != 100 or not head[0]:
            return head
        value, end = head[0] * 100, head[1] + 1
        if texts[head[1]] in self._table.ordinals:
            return value, end, True
        tail = self._small(texts, end + (texts[end] in self._table.joiners))
        # In "one hundred and two hundred" and "eight hundred five five five", a new number starts.
        if (
            tail is None
            or not 0 < tail[0] < 100
            or self._scales.get(texts[tail[1]]) == 100
            or (texts[end] in self._digits and texts[end + 1] in self._digits)
        ):
            return value, end, False
        return value + tail[0], tail[1], tail[2]

    def _whole(self, texts: list[str], start: int) -> _Part | None:
        if texts[start] in self._scales:
            head: _Part | None = (1, start, False)
        elif texts[start] in self._table.articles and texts[start + 1] in self._scales:
            head = (1, start + 1, False)
        else:
            head = self._small(texts, start)
        so_far: _Part | None = None
        total, limit = 0, float("inf")
        while group := self._hundreds(texts, head):
            value, end, ordinal = group
            scale = 1 if ordinal else self._scales.get(texts[end], 1)
            if so_far and not 0 < value * scale < limit:
                break
            if scale < 1000:
                return total + value, end, ordinal
            total, limit = total + value * scale, scale
            so_far = (total, end + 1, texts[end] in self._table.ordinals)
            after = end + 1 + (texts[end + 1] in self._table.joiners)
            head = None if so_far[2] else self._small(texts, after)
        return so_far


class _Text2NumToken:
    """The protocol that `text_to_num.find_numbers` reads."""

    def __init__(self, text: str) -> None:
        self._text = text

    def text(self) -> str:
        return self._text

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


class Text2NumReader:
    """Reads the languages that text2num covers."""

    def __init__(self, code: str) -> None:
        import text_to_num  # type: ignore[import-untyped]

        self._find: Any = text_to_num.find_numbers
        self._code = code

    def knows(self, word: str) -> bool:
        return any(self.numerals([word]))

    def numerals(self, texts: list[str]) -> Iterator[_Numeral]:
        for found in self._find([_Text2NumToken(text) for text in texts], self._code, 0):
            written = f"{found.value:.0f}th" if found.is_ordinal else found.text
            # A fourth place keeps "1,125" from being read as thousands.
            yield written + "0" * (written[-4:-3] == ","), found.start, found.end
