"""Completes a correction that gives only a part of a value: "March 5th, sorry, the 6th"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from dialact.acts import asking_for
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Context, Hypothesis, Turn
from dialact.readings.bot import Bot
from dialact.readings.evidence import mentions
from dialact.result import ScoredItem
from dialact.scorers import Scores
from dialact.slots.typed import parse_typed

CODES = ("digits", "pattern")  # a part of one of these could belong anywhere in it
_DAYS = frozenset(map(str, range(1, 32)))
_YEAR = re.compile(r"\d{4}")

Run = tuple[bool, Words]  # whether the words are a number, and the words


def completed(
    old: ScoredItem, said: Words, bot: Bot, context: Context, frames: Scores
) -> ScoredItem | None:
    """`old` with one of its numbers replaced. None unless `said` is a bare number that fits."""
    if not (old.resolved and bot.slot_scorer) or old.resolved.type in CODES:
        return None
    is_date, own = old.resolved.type == "date", words_of(old.text or "")
    runs = _runs(said, bot, is_date=is_date)
    runs = [run for run in runs if run[0] or not bot.empty_words.issuperset(run[1])]
    if [is_number for is_number, _ in runs] != [True]:
        return None
    number, context = runs[0][1], replace(context, system_act=asking_for(old.slot))
    is_year = is_date and _may_be_year(number)
    for words in _with_year(own, number) if is_year else _with_number(own, number, bot, is_date):
        scores = bot.scorer.score_values(Turn((Hypothesis(words, 1.0),), None, context), frames)
        values = mentions(scores)
        if [value.slot for value in values] == [old.slot] and not scores.refusal:
            new = values[0]
            if not is_year or _day_of_year(new) == _day_of_year(old):
                return replace(old, value=new.value, resolved=new.resolved)
    return None


def _may_be_year(number: Words) -> bool:
    day = parse_typed(number, "ordinal") or parse_typed(number, "number")
    return not (day and day.key in _DAYS)


def _day_of_year(item: ScoredItem) -> str:
    return str(item.resolved and item.resolved.value).partition("-")[2]


def _with_year(date: Words, year: Words) -> Iterator[Words]:
    """The year takes the place of the date's last words, or else is added to them."""
    yield *date[: -len(year)], *year
    yield *date, *year


def _with_number(value: Words, number: Words, bot: Bot, is_date: bool) -> Iterator[Words]:
    """The number takes the place of the value's first, unless that is all of the value."""
    runs = _runs(value, bot, is_date=is_date)
    place = next((place for place, (is_number, _) in enumerate(runs) if is_number), None)
    if place is not None and len(runs) > 1:
        runs[place] = True, number
        yield tuple([word for _, run in runs for word in run])


def _runs(words: Words, bot: Bot, *, is_date: bool) -> list[Run]:
    """The words in runs, each of numbers or of other words. A year is a run of its own."""
    assert bot.slot_scorer
    class_of = bot.slot_scorer.slot_lists.typed.word_class

    def is_ordinal(word: str) -> bool:  # the class of "second" is that of a unit
        return class_of(word) == "ordinal" or (is_date and word == "second")

    runs: list[Run] = []
    for before, word in pairwise(("", *words)):
        is_number = class_of(word) == "number" or is_ordinal(word)
        starts_year = is_number and is_date and (is_ordinal(before) or _YEAR.fullmatch(word))
        if runs and runs[-1][0] == is_number and not starts_year:
            runs[-1] = is_number, (*runs[-1][1], word)
        else:
            runs.append((is_number, (word,)))
    return runs
