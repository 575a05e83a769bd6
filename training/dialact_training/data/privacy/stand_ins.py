"""Made-up numbers and addresses, and text with them in place of the real ones."""

import random
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from dialact.input.tokens import ADDRESS
from dialact_training.data.privacy.numbers import MASK, Run, digit_names, runs_in

_LEAST_FRAGMENT = 3  # digits


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Sequence[Edit]) -> str:
    pieces, cursor = [], 0
    for edit in edits:
        pieces += [text[cursor : edit.start], edit.text]
        cursor = edit.end
    return "".join([*pieces, text[cursor:]])


def moved(offset: int, edits: Sequence[Edit], *, is_end: bool) -> int:
    """Where an offset is after the edits. Only digits are replaced one for one."""
    shift = 0
    for start, end, text in edits:
        growth = len(text) - (end - start)
        if end <= offset:
            shift += growth
        elif start < offset and (growth or not text.isdigit()):
            return start + shift + len(text) * is_end
    return offset + shift


class StandIns:
    """One stand-in for each number or address, drawn in order of appearance from a fixed seed."""

    def __init__(self, public: set[str]) -> None:
        self.public = public
        self.given: dict[str, str] = {}
        self._random = random.Random(0)

    def draw(self, length: int) -> str:
        return "".join(self._random.choices(string.digits, k=length))

    def of(self, digits: str) -> str:
        if digits not in self.given:
            self.given[digits] = self.draw(len(digits))
        return self.given[digits]

    def fit(self, digits: str, allows: Callable[[str], bool]) -> None:
        """Give `digits` a stand-in that a slot's pattern allows, if it allows `digits`."""
        if digits in self.given or not allows(digits):
            return
        fitted = digits
        for place in range(len(digits)):
            shuffled = self._random.sample(string.digits, 10)
            fitted = next(
                filter(allows, (fitted[:place] + d + fitted[place + 1 :] for d in shuffled))
            )
        self.given[digits] = fitted

    def of_address(self, address: str) -> str:
        return self.given.setdefault(address.lower(), f"person{len(self.given)}@example.com")


class Rewriter:
    """Rewrites the texts of one turn, where even a fragment of one of its numbers is private."""

    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self.numbers: dict[str, str] = {}

    def notice(self, texts: Iterable[str]) -> bool:
        """Take in the texts' private numbers, and say whether they have one, or an address."""
        public, found = self._stand_ins.public, False
        for text in texts:
            found |= not public.issuperset(ADDRESS.findall(text.lower()))
            for run in runs_in(_without_addresses(text), public):
                if run.private:
                    self.numbers[run.digits], found = self._stand_in(run), True
        return found

    def edits(self, text: str) -> list[Edit]:
        edits = [
            Edit(*match.span(), self._stand_ins.of_address(match[0]))
            for match in ADDRESS.finditer(text)
            if match[0].lower() not in self._stand_ins.public
        ]
        for run in runs_in(_without_addresses(text), self._stand_ins.public):
            if whole := self._stand_in(run):
                edits += written_as(text, run, whole)
            else:
                for part in (Run([group], False) for group in run.groups):
                    edits += written_as(text, part, self._stand_in(part))
        return sorted(edits)

    def rewrite(self, text: str) -> str:
        return edited(text, self.edits(text))

    def scramble(self, word: str) -> str:
        """A word of a network, with other digits however few it has."""
        if (rewritten := self.rewrite(word)) != word and " " not in rewritten:
            return rewritten
        runs = runs_in(_without_addresses(word), self._stand_ins.public)
        edits = [e for r in runs for e in written_as(word, r, self._stand_ins.draw(len(r.digits)))]
        return edited(word, edits).partition(" ")[0]

    def _stand_in(self, run: Run) -> str:
        digits = run.digits
        if digits in self.numbers:
            return self.numbers[digits]
        for number, stand_in in self.numbers.items() if len(digits) >= _LEAST_FRAGMENT else ():
            if (start := number.find(digits)) >= 0:
                return stand_in[start : start + len(digits)]
        return self._stand_ins.of(digits) if run.private else ""


def written_as(text: str, run: Run, digits: str) -> Iterator[Edit]:
    """The edits that put `digits` in the run's place, in its grouping, and spoken where it is."""
    names = digit_names(text[run.groups[0].start : run.groups[-1].end]) if digits else []
    cursor = 0
    for group in run.groups if digits else ():
        share = digits[cursor : (cursor := cursor + len(group.digits))]
        words = " ".join([names[int(digit)] for digit in share]) if group.spoken else share
        yield Edit(group.start, group.end, words)


def _without_addresses(text: str) -> str:
    return ADDRESS.sub(lambda match: MASK * len(match[0]), text)
