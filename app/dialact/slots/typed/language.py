"""The tables of one language, from `dialact_models/values`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

import dialact_models

TABLES = Path(dialact_models.__file__).parent / "values"


class NumberWords(msgspec.Struct, frozen=True):
    """How numbers are spelled out, for a language that is not left to text2num."""

    cardinals: dict[str, int]
    ordinals: dict[str, int]
    articles: frozenset[str]
    joiners: frozenset[str]
    points: frozenset[str]
    no_point_after: frozenset[str]


class Spelling(msgspec.Struct, frozen=True):
    """How codes are spelled out."""

    zeros: frozenset[str] = frozenset()
    repeats: dict[str, int] = {}
    symbols: dict[str, str] = {}
    alphabet: frozenset[str] = frozenset()
    examples: tuple[tuple[str, ...], ...] = ()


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


@cache
def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((TABLES / f"{name}.toml").read_text(encoding="utf-8"))


def _merged(common: Any, own: Any) -> Any:
    if isinstance(common, dict):
        return common | {name: _merged(common.get(name), part) for name, part in own.items()}
    return common + own if isinstance(common, list) else own


@cache
def load_language(tag: str) -> Language:
    """A language without tables of its own gets the written forms that all share."""
    code = tag.partition("-")[0].lower()  # "en-GB" is English
    own = read_table("en") if code == "en" else read_table("others").get(code, {})
    return msgspec.convert(_merged(read_table("common"), own) | {"code": code}, Language)
