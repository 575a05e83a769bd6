"""The tables of one language, from `dialact_models/values`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

import dialact_models
from dialact.slots.kinds import split_language_tag

TABLES = Path(dialact_models.__file__).parent / "values"


class NumberWords(msgspec.Struct, frozen=True):
    """How numbers are spelled out, for a language that is not left to text2num."""

    cardinals: dict[str, int]
    ordinals: dict[str, int]
    articles: frozenset[str]
    joiners: frozenset[str]
    points: frozenset[str]
    no_point_after: frozenset[str]
    split_after: frozenset[str]
    split_before: frozenset[str]


class Spelling(msgspec.Struct, frozen=True):
    """How codes are spelled out."""

    zeros: frozenset[str] = frozenset()
    repeats: dict[str, int] = {}
    symbols: dict[str, str] = {}
    alphabet: frozenset[str] = frozenset()
    examples: tuple[tuple[str, ...], ...] = ()
    count_after: frozenset[str] = frozenset()
    pronoun_after: frozenset[str] = frozenset()
    counted: frozenset[str] = frozenset()
    links: frozenset[str] = frozenset()


class Bounds(msgspec.Struct, frozen=True):
    """The words that make a range of one value or two. Phrases are joined by commas."""

    through: str = ""
    openers: str = ""
    between: str = ""
    joiner: str = ""
    changes: frozenset[str] = frozenset()
    lower_before: dict[str, str] = {}
    lower_after: dict[str, str] = {}
    upper_before: dict[str, str] = {}
    upper_after: dict[str, str] = {}


class Language(msgspec.Struct, frozen=True, eq=False):
    """`common.toml` explains each table."""

    code: str
    ranges: dict[str, tuple[int, int]]
    words: dict[str, dict[str, str]]
    rules: dict[str, list[str]]
    decimal_mark: str = ""
    ordinal_marks: frozenset[str] = frozenset()
    fillers: frozenset[str] = frozenset()
    common_words: frozenset[str] = frozenset()
    classes: tuple[str, ...] = ()
    numbers: NumberWords | None = None
    spelling: Spelling = Spelling()
    text2num: bool = False
    month_first: bool | None = None
    clock_leads: frozenset[str] = frozenset()
    bounds: Bounds = Bounds()

    def number_parts(self) -> set[str]:
        """The words that are no numbers, but decide how numbers and digits are read."""
        spelling, numbers = self.spelling, self.numbers
        parts = {*spelling.zeros, *spelling.repeats, *spelling.symbols, *spelling.links}
        parts |= spelling.count_after | spelling.pronoun_after | spelling.counted
        if numbers:
            parts |= numbers.articles | numbers.joiners | numbers.points | numbers.no_point_after
            parts |= numbers.split_after | numbers.split_before
        return parts


@cache
def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((TABLES / f"{name}.toml").read_text(encoding="utf-8"))


def _merged(common: Any, own: Any) -> Any:
    if isinstance(common, dict):
        return common | {name: _merged(common.get(name), part) for name, part in own.items()}
    return common + own if isinstance(common, list) else own


def _localised(table: dict[str, str], region: str | None) -> dict[str, str]:
    """A word table, with each name that currencies share given to the region's currency."""
    shared = read_table("regions")["currencies"]
    localised: dict[str, str] = {}
    for value, phrases in table.items():
        code = shared[value].get(region, shared[value]["default"]) if value in shared else value
        localised[code] = f"{localised[code]}, {phrases}" if code in localised else phrases
    return localised


def _month_first(code: str, region: str | None) -> bool | None:
    regions = read_table("regions")
    if region is None:
        return False if code in read_table("others") else None
    in_english = code == "en" and region in regions["month_first_in_english"]
    return in_english or region in regions["month_first"]


@cache
def load_language(tag: str) -> Language:
    """A language without tables of its own gets the written forms that all share."""
    code, region = split_language_tag(tag)
    own = read_table("en") if code == "en" else read_table("others").get(code, {})
    tables = _merged(read_table("common"), own)
    words = {symbol: _localised(table, region) for symbol, table in tables["words"].items()}
    local = {"code": code, "words": words, "month_first": _month_first(code, region)}
    return msgspec.convert(tables | local, Language)
