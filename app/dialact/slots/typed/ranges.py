"""Finds ranges and bounds among typed values: "between two and four", "up to $40"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from dialact.input.tokens import CURRENCY, Words
from dialact.slots.typed.finder import TypedFinder
from dialact.slots.typed.language import load_language
from dialact.slots.typed.match import TypedMatch
from dialact.slots.typed.meanings.ranges import Range
from dialact.slots.typed.phrases import Phrases

LOWER, UPPER = "lower bound", "upper bound"
_END = rf"{CURRENCY}?\d{{1,4}}(?:[:.,]\d+)?"
_HYPHENATED = re.compile(rf"({_END}[a-z]*)-({_END}[a-z]*)")


def family(kind: str) -> str:
    """The name of a type in the tables of words that dates share with times, and amounts too."""
    return "moment" if kind in ("date", "time") else "amount"


class RangeWords:
    """A language's words for ranges of one type."""

    def __init__(self, language: str, kind: str) -> None:
        bounds, own = load_language(language).bounds, family(kind)
        self.bounds_before, self.bounds_after = (
            {LOWER: lower.get(own, ""), UPPER: upper.get(own, "")}
            for lower, upper in (
                (bounds.lower_before, bounds.upper_before),
                (bounds.lower_after, bounds.upper_after),
            )
        )
        self.before, self.after = Phrases(self.bounds_before), Phrases(self.bounds_after)
        self.hyphen = bounds.through.partition(",")[0]  # the word that a hyphen stands for
        self._through = Phrases({"through": bounds.through, "joiner": bounds.joiner})
        self._openers = Phrases({"opener": bounds.openers, "between": bounds.between})
        self._changes = bounds.changes

    def around(self, words: Words, start: int, end: int) -> tuple[int, int] | None:
        """If the value at `start` to `end` opens a range: where that starts, and its second end."""
        if (link := self._through.after(words, end)) is None:
            return None
        opener, first = self._openers.before(words, start) or ("", start)
        if opener != "between" and (link[0] == "joiner" or self.is_change(words, start)):
            return None
        return first, link[1]

    def is_through(self, words: Words) -> bool:
        return self._through.after(words, 0) == ("through", len(words))

    def is_old_value(self, words: Words, start: int) -> bool:
        """Whether what starts there is being changed, as Friday is in "move it from Friday"."""
        opener = self._openers.before(words, start)
        return bool(opener and opener[0] == "opener") and self.is_change(words, start)

    def is_change(self, words: Words, start: int) -> bool:
        """Whether two values from `start` on are old and new: "move it from Friday to Monday"."""
        return not self._changes.isdisjoint(words[max(start - 10, 0) : start])


range_words = cache(RangeWords)


def find_ranges(
    words: Words, matches: list[TypedMatch], kind: str, finder: TypedFinder, language: str
) -> list[TypedMatch]:
    """Each value of `kind` among `matches` as a range, with any bound or second end that it has."""
    table = range_words(language, kind)
    halves = [_HYPHENATED.fullmatch(word) if "-" in word else None for word in words]
    if not table.hyphen or not any(halves):
        return _maximal(list(_ranges(words, matches, kind, table)))
    # "5-6pm" is read as "5 through 6pm".
    parts = [(h[1], table.hyphen, h[2]) if h else (w,) for w, h in zip(words, halves, strict=True)]
    origins = [place for place, each in enumerate(parts) for _ in each]
    spread = tuple(word for each in parts for word in each)
    return [
        TypedMatch(origins[match.start], origins[match.end - 1] + 1, kind, match.key, match.meaning)
        for match in _maximal(list(_ranges(spread, finder.find(spread), kind, table)))
    ]


def _ranges(
    words: Words, matches: list[TypedMatch], kind: str, table: RangeWords
) -> Iterator[tuple[int, int, str, Range]]:
    starting: defaultdict[int, list[TypedMatch]] = defaultdict(list)
    for match in matches:
        if match.type == kind:
            starting[match.start].append(match)
    for match in matches:
        start, end, meaning = match.start, match.end, match.meaning
        can_open = match.type == kind or (match.type, kind) == ("number", "duration")
        if can_open and (around := table.around(words, start, end)):
            for last in starting.get(around[1], ()):
                yield around[0], last.end, kind, Range(meaning, last.meaning)
        if match.type != kind:
            continue
        bound, start = table.before.before(words, start) or ("", start)
        if after := table.after.after(words, end):
            bound, end = after
        first, second = None if bound == UPPER else meaning, None if bound == LOWER else meaning
        yield start, end, kind, Range(first, second)


def _maximal(found: list[tuple[int, int, str, Range]]) -> list[TypedMatch]:
    """Of two readings of the same words, the one with two ends was found first, and stays."""
    matches, reach = [], 0
    for start, end, kind, meaning in sorted(found, key=lambda each: (each[0], -each[1])):
        if end > reach:
            reach = end
            matches.append(TypedMatch(start, end, kind, meaning.key, meaning))
    return matches
