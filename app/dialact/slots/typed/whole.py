"""Reads words that are one value as a whole, such as a label or the argument of `resolve`."""

from datetime import datetime
from functools import cache
from typing import Literal

from dialact.errors import DialactError
from dialact.input.tokens import Words, words_of
from dialact.result import Resolved
from dialact.slots.kinds import VALUE_TYPES, ValueType
from dialact.slots.typed.conventions import Conventions
from dialact.slots.typed.finder import PAST_DATE, UNASKED, Asked, TypedFinder, whole_match
from dialact.slots.typed.language import load_language
from dialact.slots.typed.match import TypedMatch
from dialact.slots.typed.ranges import find_ranges


@cache
def _finder(kind: ValueType, language: str) -> TypedFinder:
    # A range of durations may start with a number, and a date may be said digit by digit.
    helpers: dict[str, list[ValueType]] = {"duration": ["number"], "date": ["digits"]}
    return TypedFinder([kind, *helpers.get(kind, ())], language)


def parse_typed(
    words: Words,
    type: ValueType,
    language: str = "en",
    *,
    asked: Asked = UNASKED,
    ranges: bool = False,
) -> TypedMatch | None:
    """The value that `words` are as a whole, but for words such as "at" or "about" at the edges."""
    finder = _finder(type, language)
    matches = finder.find(words, asked)
    if ranges:
        matches = find_ranges(words, matches, type, finder, language)
    return whole_match(words, [m for m in matches if m.type == type], load_language(language))


def resolve(
    text: str,
    type: ValueType,
    now: datetime | str | None = None,
    *,
    language: str = "en",
    tense: Literal["past", "future"] = "future",
    ranges: bool = False,
) -> Resolved | None:
    """What `text` stands for as a value of `type`, or None if it is not one.

    `now`, a datetime or ISO 8601, anchors words such as "tomorrow". It defaults to the clock.
    `language`, `tense` and `ranges` mean what they do in a recipe.
    """
    if type not in VALUE_TYPES:
        raise DialactError(f"{type!r} is not a type of value; use one of {', '.join(VALUE_TYPES)}")
    if not isinstance(text, str):
        raise DialactError(f"text must be a string, not {text!r}")
    if tense not in ("past", "future"):
        raise DialactError(f'tense must be "past" or "future", not {tense!r}')
    if now is not None and not isinstance(now, datetime):
        try:
            now = datetime.fromisoformat(now)
        except (TypeError, ValueError):
            example = "2027-01-14T09:30:00+01:00"
            raise DialactError(
                f"now must be a datetime or ISO 8601, as {example}, not {now!r}"
            ) from None
    past = tense == "past"
    asked = frozenset([type, PAST_DATE] if past else [type])
    match = parse_typed(words_of(text), type, language, asked=asked, ranges=ranges)
    conventions = Conventions(past, load_language(language).month_first)
    return match.resolve(now, conventions) if match else None
