"""Finds the typed values in a hypothesis."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any, NamedTuple

from dialact.input.tokens import Words
from dialact.memo import Memo
from dialact.slots.kinds import ValueType
from dialact.slots.typed.chart import Chart, Entry, Found
from dialact.slots.typed.grammar import compile_rules, needed_symbols, phrases, steps_of
from dialact.slots.typed.language import Language, load_language
from dialact.slots.typed.match import TypedMatch
from dialact.slots.typed.meanings.amounts import Amount
from dialact.slots.typed.meanings.dates import date_of_digits
from dialact.slots.typed.meanings.days import Calendar
from dialact.slots.typed.meanings.durations import Count
from dialact.slots.typed.meanings.nothing import NOTHING, Nothing
from dialact.slots.typed.numerals import DIGIT, INSIDE, Numerals, Token
from dialact.slots.typed.spelling import digit_runs
from dialact.slots.typed.written import written_symbols

_LOOSE = "_loose"  # ends the symbol of a reading that leaves its parts standing
_ASKED = "_asked"  # ends the symbol of a reading that needs a prompt
PAST_DATE = "past_date"  # what a prompt asks for, besides a date, if its slot looks back
_LONGEST_KEPT, _MOST_KEPT = 80, 4_000  # characters of a passage, and passages

Asked = frozenset[str]  # the types that the system's prompt asks for
UNASKED: Asked = frozenset()
Unreadable = tuple[int, int, str]  # the start, end and type of words such as "February 30th"
_Parsed = tuple[list[TypedMatch], list[Unreadable]]
# What a word is to the grammar: no part of any rule, a part of some, or the sign of a value.
_OTHER, _JOINING, _TRIGGER = range(3)


class _Goal(NamedTuple):
    type: ValueType
    loose: bool = False
    prompt: str | None = None


class TypedFinder:
    """Proposes each value of `types` in a hypothesis. The slot model chooses among them."""

    def __init__(self, types: Collection[ValueType], language: str = "en") -> None:
        self._language = tables = load_language(language)
        self._types = frozenset(types)
        goals: dict[str, _Goal] = {kind: _Goal(kind) for kind in types}
        goals |= {kind + _LOOSE: _Goal(kind, loose=True) for kind in types}
        if "date" in types:
            goals |= {name + _ASKED: _Goal("date", prompt=name) for name in ("date", PAST_DATE)}
        self._goals = {f"<{symbol}>": goal for symbol, goal in goals.items()}
        self._symbols = needed_symbols(tables, goals)
        root = compile_rules(tables, self._symbols)
        self._chart = Chart(root, self._goals)
        self._numerals = Numerals(tables)
        self._entries = Memo(self._entry)
        self._classes = {
            phrase.strip(): symbol for symbol, phrase, _ in phrases(tables, tables.classes)
        }
        # Every value holds a number or a word of these tables, so most turns need no parsing.
        anchors = phrases(tables, self._symbols.intersection(tables.classes))
        self._triggers = {word for _, phrase, _ in anchors for word in phrase.split()}
        self._triggers -= tables.common_words
        self._joining = steps_of(root) | tables.number_parts()
        self._word_classes = Memo(self._word_class)
        self._roles = Memo(self._role)
        self._passages: dict[Asked, Memo[str, _Parsed]] = {}

    def _role(self, word: str) -> int:
        if word in self._triggers or self._numerals.is_numeric(word):
            return _TRIGGER
        # text2num does not tell which words can join its numbers.
        return _JOINING if word in self._joining or self._language.text2num else _OTHER

    def is_trigger(self, word: str) -> bool:
        """Whether a word is a number, or another word that can be the heart of a value."""
        return self._roles[word] == _TRIGGER

    def find(self, words: Words, asked: Asked = UNASKED) -> list[TypedMatch]:
        """The matches in order, none of them a fragment of a longer value of its type."""
        return self.parse(words, asked)[0]

    def parse(self, words: Words, asked: Asked = UNASKED) -> _Parsed:
        """The matches, and the stretches that have a type's form but cannot be read."""
        matches: list[TypedMatch] = []
        unreadable: list[Unreadable] = []
        roles = bytes(map(self._roles.__getitem__, words))
        if (trigger := roles.find(_TRIGGER)) < 0:
            return matches, unreadable
        if (passages := self._passages.get(asked)) is None:
            parse = partial(self._parse_passage, asked)
            passages = self._passages[asked] = Memo(parse, _LONGEST_KEPT, _MOST_KEPT)
        # No rule reaches over a word that the grammar lacks, so each passage between two such
        # words is parsed alone. Passages such as "at seven pm" recur even where turns do not.
        while trigger >= 0:
            start, end = roles.rfind(_OTHER, 0, trigger) + 1, roles.find(_OTHER, trigger)
            end = len(words) if end < 0 else end
            found, unread = passages[" ".join(words[start:end])]
            for m in found:
                matches.append(TypedMatch(m.start + start, m.end + start, m.type, m.key, m.meaning))
            for first, last, kind in unread:
                unreadable.append((first + start, last + start, kind))
            trigger = roles.find(_TRIGGER, end)
        if asked and (answers := list(self._bare_answers(words, matches, asked))):
            matches = answers  # so that no other slot takes the number
        return matches, unreadable

    def _parse_passage(self, asked: Asked, passage: str) -> _Parsed:
        tokens, entries = self._numerals.tokens(tuple(passage.split(" "))), self._entries
        found = self._chart.parse([entries[token[0]] for token in tokens])
        matches, unreadable = self._maximal(found, tokens, asked)
        if "digits" in self._types:
            runs = digit_runs(tokens, self._language.spelling, asked="digits" in asked)
            matches += runs
            for run in runs if "date" in asked else ():
                taken = any(
                    m.type == "date" and m.end - m.start >= run.end - run.start for m in matches
                )
                if not taken and (day := date_of_digits(run.key)):
                    matches.append(TypedMatch(run.start, run.end, "date", day.key, day))
            matches.sort(key=lambda match: match.start)
        return matches, unreadable

    def _bare_answers(
        self, words: Words, matches: list[TypedMatch], asked: Asked
    ) -> Iterator[TypedMatch]:
        """A turn that is only a number gives the duration or the day that was asked for."""
        match = whole_match(words, [m for m in matches if m.type == "number"], self._language)
        if match is None or not isinstance(number := match.meaning, Amount):
            return
        taken = {m.type for m in matches}
        if "duration" in asked - taken and number.value > 0:
            yield TypedMatch(match.start, match.end, "duration", number.key, Count(number))
        is_time = not self._language.clock_leads.isdisjoint(words)  # "at five" is no day
        if "date" in asked - taken and number.value in range(1, 32) and not is_time:
            day = Calendar(int(number.value))
            yield TypedMatch(match.start, match.end, "date", day.key, day)

    def word_class(self, word: str) -> str | None:
        """A coarse class, such as "number", "ordinal", "month" or "currency"."""
        return self._word_classes[word] if self.is_trigger(word) else self._classes.get(word)

    def _word_class(self, word: str) -> str | None:
        if word in self._classes:
            return self._classes[word]
        if not self._numerals.is_numeric(word):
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

    def _maximal(self, found: list[Found], tokens: list[Token], asked: Asked) -> _Parsed:
        # A stretch has one reading of each type: in context if there is one, else the firmest.
        # Nothing yields to any other reading, unless the context says so.
        best: dict[tuple[int, int, ValueType], tuple[int, bool, Any]] = {}
        for symbol, start, end, meaning, in_context in found:
            kind, loose, prompt = self._goals[symbol]
            if prompt and prompt not in asked:
                continue
            rank = (5 * in_context) if type(meaning) is Nothing else 2 + 2 * in_context - loose
            stretch = (start, -end, kind)
            if stretch not in best or rank > best[stretch][0]:
                best[stretch] = (rank, loose, meaning)
        matches = []
        unreadable: list[Unreadable] = []
        firm_reach: dict[str, int] = {}
        loose_reach: dict[str, int] = {}
        for stretch in sorted(best):
            start, end, kind = stretch[0], -stretch[1], stretch[2]
            _, loose, meaning = best[stretch]
            if end <= firm_reach.get(kind, 0) or (loose and end <= loose_reach.get(kind, 0)):
                continue
            (loose_reach if loose else firm_reach)[kind] = end
            first, last = tokens[start][1], tokens[end - 1][2]
            if first == INSIDE or last == INSIDE:
                continue
            if type(meaning) is not Nothing:
                matches.append(TypedMatch(first, last, kind, meaning.key, meaning))
            elif meaning is NOTHING and not loose:
                unreadable.append((first, last, kind))
        return matches, unreadable


def whole_match(words: Words, matches: list[TypedMatch], tables: Language) -> TypedMatch | None:
    """The match that is all of `words`, but for words such as "at" or "about" at the edges."""
    fillers = tables.fillers or tables.common_words
    content = [place for place, word in enumerate(words) if word not in fillers]
    whole = [m for m in matches if not content or (m.start <= content[0] and content[-1] < m.end)]
    return max(whole, key=lambda match: match.end - match.start, default=None)
