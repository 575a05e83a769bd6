"""Reads recipes, ontologies and packs."""

import re
import tomllib
from bisect import bisect_left
from pathlib import Path
from typing import TypeVar

import msgspec

from dialact.errors import DataError

T = TypeVar("T")

# A line that seems to start a table or a key, and not to go on with an array.
_STATEMENT = re.compile(r"""^[ \t]*(?:\[|(?:"[^"\n]*"|'[^'\n]*'|[\w. \t-])++=)""", re.MULTILINE)
_UNQUOTED_DOT = re.compile(r"[\w \t-]+\.[\w. \t-]+=")
_QUOTE_IT = 'put a key that has dots or spaces in quotes, as in "St. Louis" = []'


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        text = path.read_text(encoding="utf-8-sig")
        document = tomllib.loads(text)
    except (OSError, ValueError) as error:
        advice = f"; {_QUOTE_IT}" if "Expected '=' after a key" in str(error) else ""
        raise DataError(f"{path}: {error}{advice}") from None
    try:
        return msgspec.convert(document, shape)
    except msgspec.ValidationError as error:
        raise DataError(f"{path}{_explained(text, shape, str(error))}") from None


def _explained(text: str, shape: type, mistake: str) -> str:
    """msgspec writes `[...]` for a key of the user's own, so its line is found by bisection."""
    starts = [match.start() for match in _STATEMENT.finditer(text)]
    ends = [*starts[1:], len(text)]

    def fails_by(position: int) -> bool:
        for end in ends[position:]:
            try:
                msgspec.convert(tomllib.loads(text[:end]), shape)
            except tomllib.TOMLDecodeError:
                continue  # the cut is within a value
            except msgspec.ValidationError as error:
                return str(error) == mistake
            break
        return False

    if "[...]" not in mistake:
        return f": {mistake}"
    start = starts[bisect_left(range(len(starts) - 1), True, key=fails_by)]
    line, statement = text.count("\n", 0, start) + 1, text[start:].partition("\n")[0].strip()
    if statement.startswith("[") and not mistake.startswith("Expected"):
        return f": {mistake}"  # any table lacks its keys when it is cut off after its header
    advice = f"; {_QUOTE_IT}" if _UNQUOTED_DOT.match(statement) else ""
    return f", line {line}, `{statement[:80]}`: {mistake.partition(' - at `')[0]}{advice}"
