"""Finds the typed values in a hypothesis."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cache
from typing import Any

from dialact.errors import DialactError
from dialact.input.tokens import Words, words_of
from dialact.memo import Memo
from dialact.result import Resolved
from dialact.slots.kinds import VALUE_TYPES, ValueType
from dialact.slots.typed.chart import Chart, Entry, Found
from dialact.slots.typed.grammar import compile_rules, needed_symbols, phrases
from dialact.slots.typed.language import load_language
from dialact.slots.typed.match import TypedMatch
from dialact.slots.typed.meanings.nothing import NOTHING
from dialact.slots.typed.numerals import DIGIT, INSIDE, Numerals, Token
from dialact.slots.typed.spelling import digit_runs
from dialact.slots.typed.written import written_symbols

_LOOSE = "_loose"  # ends the symbol of a reading that leaves its parts standing


class TypedFinder:
    """Proposes each value of `types` in a hypothesis. The slot model chooses among them."""

    def __init__(self, types: Collection[ValueType], language: str = "en") -> None:
        self._language = tables = load_language(language)
        self._finds_digits = "digits" in types
        goals = {kind + end: (kind, bool(end)) for kind in types for end in ("", _LOOSE)}
        self._goals = {f"<{symbol}>": goal for symbol, goal in goals.items()}
        self._symbols = needed_symbols(tables, goals)
        self._chart = Chart(compile_rules(tables, self._symbols), self._goals)
        self._numerals = Numerals(tables)
        self._entries = Memo(self._entry)
        self._classes = {
            phrase.strip(): symbol for symbol, phrase, _ in phrases(tables, tables.classes)
        }
        # Every value holds a number or a word of these tables, so most turns need no parsing.
        anchors = phrases(tables, self._symbols.intersection(tables.classes))
        listed = {word for _, phrase, _ in anchors for word in phrase.split()}
        listed -= tables.common_words
        self._is_trigger = Memo[str, bool](
            lambda word: word in listed or self._numerals.is_numeric(word)
        )

    def find(self, words: Words) -> list[TypedMatch]:
        """The matches in order, none of them a fragment of a longer value of its type."""
        if not any(map(self._is_trigger.__getitem__, words)):
            return []
        tokens = self._numerals.tokens(words)
        entries = self._entries
        matches = self._maximal(self._chart.parse([entries[token[0]] for token in tokens]), tokens)
        if self._finds_digits and (runs := digit_runs(tokens, self._language.spelling)):
            matches += runs
            matches.sort(key=lambda match: match.start)
        return matches

    def word_class(self, word: str) -> str | None:
        """A coarse class, such as "number", "ordinal", "month" or "currency"."""
        if word in self._classes:
            return self._classes[word]
        if not self._is_trigger[word] or not self._numerals.is_numeric(word):
            return None
        text, _, end = self._numerals.tokens((word,))[0]
        if any(symbol == "nth" for symbol, _ in self._token_symbols(text)):
            return "ordinal"
        return (
            "figures"
            if end == INSIDE or (DIGIT.search(word) and not word.isdecimal())
            else "number"
        )

    def _token_symbols(self, text: str) -> Iterator[tuple[str, Any]]:
        if (numbers := self._language.numbers) and text in numbers.ordinals:
            yield "nth", numbers.ordinals[text]
        elif not text.isalpha():
            yield from written_symbols(text, self._language)

    def _entry(self, text: str) -> Entry:
        symbols = self._token_symbols(text)
        needed = [(f"<{symbol}>", value) for symbol, value in symbols if symbol in self._symbols]
        return self._chart.entry([(text, text), *needed])

    def _maximal(self, found: list[Found], tokens: list[Token]) -> list[TypedMatch]:
        # A stretch has one reading of each type: in context if there is one, else the firmest.
        # NOTHING yields to any other reading, unless the context says so.
        best: dict[tuple[int, int, ValueType], tuple[int, bool, Any]] = {}
        for symbol, start, end, meaning, in_context in found:
            kind, loose = self._goals[symbol]
            rank = (5 * in_context) if meaning is NOTHING else 2 + 2 * in_context - loose
            stretch = (start, -end, kind)
            if stretch not in best or rank > best[stretch][0]:
                best[stretch] = (rank, loose, meaning)
        matches = []
        firm_reach: dict[str, int] = {}
        loose_reach: dict[str, int] = {}
        for stretch in sorted(best):
            start, end, kind = stretch[0], -stretch[1], stretch[2]
            _, loose, meaning = best[stretch]
            if end <= firm_reach.get(kind, 0) or (loose and end <= loose_reach.get(kind, 0)):
                continue
            (loose_reach if loose else firm_reach)[kind] = end
            first, last = tokens[start][1], tokens[end - 1][2]
            if meaning is not NOTHING and first != INSIDE and last != INSIDE:
                matches.append(TypedMatch(first, last, kind, meaning.key, meaning))
        return matches


@cache
def _finder(kind: ValueType, language: str) -> TypedFinder:
    return TypedFinder([kind], language)


def parse_typed(words: Words, type: ValueType, language: str = "en") -> TypedMatch | None:
    """The value that `words` are as a whole, but for words such as "at" or "about" at the edges."""
    tables = load_language(language)
    fillers = tables.fillers or tables.common_words
    content = [place for place, word in enumerate(words) if word not in fillers]
    whole = [
        match
        for match in _finder(type, language).find(words)
        if not content or (match.start <= content[0] and content[-1] < match.end)
    ]
    return max(whole, key=lambda match: match.end - match.start, default=None)


def resolve(
    text: str, type: ValueType, now: datetime | str | None = None, *, language: str = "en"
) -> Resolved | None:
    """What `text` stands for as a value of `type`, or None if it is not one.

    `now`, a datetime or ISO 8601, anchors words such as "tomorrow". It defaults to the clock.
    """
    if type not in VALUE_TYPES:
        raise DialactError(f"{type!r} is not a type of value; use one of {', '.join(VALUE_TYPES)}")
    if not isinstance(text, str):
        raise DialactError(f"text must be a string, not {text!r}")
    if now is not None and not isinstance(now, datetime):
        try:
            now = datetime.fromisoformat(now)
        except (TypeError, ValueError):
            example = "2027-01-14T09:30:00+01:00"
            raise DialactError(
                f"now must be a datetime or ISO 8601, as {example}, not {now!r}"
            ) from None
    match = parse_typed(words_of(text), type, language)
    return match.resolve(now) if match else None
