"""CSV files in which a spreadsheet leaves every cell as the text that it is."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

MAX_CELL_CHARACTERS = 32_767  # Excel's limit

_MARK = "'"
_LETTERS = re.compile(r"[^\W\d_]+")
_DIGIT = re.compile(r"\d")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")  # no spreadsheet keeps these
_HALVES_OF_THE_DAY = {"am", "pm", "a", "p"}
_TRUTH_VALUES = {
    *("true", "false", "wahr", "falsch", "vrai", "faux", "waar", "onwaar"),
    *("verdadero", "verdadeiro", "vero", "falso"),
}


def storable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def to_cell(text: str) -> str:
    """Put an apostrophe before whatever could be taken for a formula, number, date or truth."""
    text = storable(text)
    words = [word for word in _LETTERS.findall(text.lower()) if word not in _HALVES_OF_THE_DAY]
    like_a_date = len(words) <= 1 and _DIGIT.search(text)  # "May 5", and amounts such as "kr 5"
    plain = text[:1].isalpha() and not like_a_date and text.strip().lower() not in _TRUTH_VALUES
    return text if plain or not text else _MARK + text


def from_cell(cell: str) -> str:
    """The text that `to_cell` was given. Some spreadsheets have already dropped the mark."""
    return cell.removeprefix(_MARK)


def write_sheet(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float | None]]
) -> None:
    # Without a byte-order mark, Excel does not take the file for UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        for row in rows:
            writer.writerow([to_cell(cell) if isinstance(cell, str) else cell for cell in row])
