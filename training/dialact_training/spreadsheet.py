"""CSV files in which a spreadsheet leaves every cell as the text that it is."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from dialact.files import write_file

_LONGEST_CELL = 32_767  # Excel's limit, in UTF-16 code units
_MARK = "'"
_LETTERS = re.compile(r"[^\W\d_]+")
_DIGIT = re.compile(r"\d")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")  # no spreadsheet keeps these
_HALVES_OF_THE_DAY = {"am", "pm", "a", "p"}
_TRUTH_VALUES = {
    *("true", "false", "wahr", "falsch", "vrai", "faux", "waar", "onwaar"),
    *("verdadero", "verdadeiro", "vero", "falso"),
}


def to_cell(text: str) -> str:
    """Put an apostrophe before whatever could be taken for a formula, number, date or truth."""
    text = _CONTROLS.sub(" ", text)
    words = [word for word in _LETTERS.findall(text.lower()) if word not in _HALVES_OF_THE_DAY]
    like_a_date = text[:1].isalpha() and len(words) <= 1 and _DIGIT.search(text)  # "May 5", "kr 5"
    opens_safely = text[:1].isalpha() or text.startswith(("[", '{"'))  # as markup and JSON do
    plain = opens_safely and not like_a_date and text.strip().lower() not in _TRUTH_VALUES
    return text if plain or not text else _MARK + text


def from_cell(cell: str) -> str:
    """The text that `to_cell` was given. Some spreadsheets have already dropped the mark."""
    return cell.removeprefix(_MARK)


def fits_a_cell(text: str) -> bool:
    return len(to_cell(text).encode("utf-16-le")) <= 2 * _LONGEST_CELL


def write_sheet(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float | None]]
) -> None:
    """A sheet holds callers' words, so only its owner may read it."""
    sheet = io.StringIO(newline="")
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    for row in rows:
        writer.writerow([to_cell(cell) if isinstance(cell, str) else cell for cell in row])
    # Without a byte-order mark, Excel does not take the file for UTF-8.
    write_file(path, sheet.getvalue().encode("utf-8-sig"), private=True)
