"""CSV and TSV: a header that names a column of text and a column of labels, then a turn a row."""

import csv
import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dialact.acts import NULL
from dialact.errors import DataError, TurnError
from dialact_training.data.dataset import Dataset, Example
from dialact_training.data.readers.source import Source, group_of, turn_of_text

TEXT_NAMES = ("text", "utterance", "sentence", "query", "question", "phrase", "message", "example")
LABEL_NAMES = ("intent", "label", "category", "act", "class", "tag")
_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 20  # lines

_log = logging.getLogger(__name__)


class _Wanted(NamedTuple):
    """A column to look for."""

    names: Sequence[str]
    option: str

    def positions(self, cells: Sequence[str]) -> list[int]:
        keys = {_key(name) for name in self.names}
        return [position for position, cell in enumerate(cells) if _key(cell) in keys]


class _Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _key(name: str) -> str:
    """What stays of a column's name however it is typed."""
    return re.sub(r"[\s_*:\ufeff-]+", "", _tidy(name).casefold())


def _find_header(path: Path, text: str, columns: Sequence[_Wanted]) -> _Header:
    """The first line that names every column. It also shows the separator."""
    candidates = []
    for number, line in enumerate(islice(io.StringIO(text), _HEADER_WITHIN), 1):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                candidates.append(_Header(number, separator, cells))
    if not text.strip() or not candidates:
        raise DataError(f"{path} has no header and no labelled turns")

    def found(header: _Header) -> int:
        return sum(bool(column.positions(header.cells)) for column in columns)

    header = max(candidates, key=lambda each: (found(each), sum(map(bool, each.cells)) > 1))
    if missing := [column for column in columns if not column.positions(header.cells)]:
        advice = " and ".join(f"{' or '.join(c.names[:3])} (or give {c.option})" for c in missing)
        seen = ", ".join(repr(cell[:40]) for cell in header.cells[:12])
        raise DataError(
            f"{path}, line {header.line}: the header must name a column {advice}; found {seen}"
        )
    return header


def _position(source: Source, header: _Header, column: _Wanted) -> int:
    first, *others = positions = column.positions(header.cells)
    if others:
        rivals = " or ".join(repr(header.cells[position]) for position in positions)
        source.fail(header.line, f"the column could be {rivals}; choose with {column.option}")
    return first


def _rows(source: Source, text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header that hold anything, each with its first line."""
    lines = io.StringIO(text).readlines()[header.line :]
    read = partial(csv.reader, lines, delimiter=header.separator, skipinitialspace=True)
    reader = read(strict=True)
    if header.separator == "\t":
        # Spreadsheets quote a TSV file's cells, but to most programs a quote there is just text.
        try:
            list(read(strict=True))
        except csv.Error:
            reader = read(quoting=csv.QUOTE_NONE)
    number = header.line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield number, cells
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        source.fail(number, f'{error}; close each quote, and write a quote within quotes as ""')


def _spellings(path: Path, labels: Sequence[str]) -> dict[str, str]:
    """Each label's commonest spelling, among those that differ only in case."""
    commonest, spellings = {NULL: NULL}, {}
    for label, _ in Counter(labels).most_common():
        spellings[label] = usual = commonest.setdefault(label.casefold(), label)
        if label != usual:
            _log.warning("%s: reading the label %r as %r", path, label, usual)
    return spellings


def read_table(path: Path, text_column: str | None, label_column: str | None) -> Dataset:
    source = Source(path)
    text = source.read()
    columns = (
        _Wanted([text_column] if text_column else TEXT_NAMES, "--text-column"),
        _Wanted([label_column] if label_column else LABEL_NAMES, "--label-column"),
    )
    header = _find_header(path, text, columns)
    text_at, label_at = (_position(source, header, column) for column in columns)
    if text_at == label_at:
        source.fail(header.line, "the text and the label must be different columns")
    width = max(position for position, name in enumerate(header.cells, 1) if name.strip())
    names = (_key(header.cells[text_at]), _key(header.cells[label_at]))

    turns, labels = [], []
    for number, cells in _rows(source, text, header):
        cells += [""] * (width - len(cells))
        sentence, label = cells[text_at], _tidy(cells[label_at])
        if _key(label) == names[1] and _key(sentence) == names[0]:
            continue  # the header again, where files were joined
        if any(cell.strip() for cell in cells[width:]):
            source.complain(
                number,
                f"the row has more than the header's {width} cells; "
                f"put text that holds {header.separator!r} in double quotes",
            )
        elif not label:
            source.complain(number, "the row has no label")
        elif not sentence.strip() and label.casefold() != NULL:
            source.complain(number, "the row has no text")
        else:
            try:
                turns.append(turn_of_text(sentence))
                labels.append(label)
            except TurnError as error:
                source.complain(number, error)
    source.check()
    acts = map(_spellings(path, labels).__getitem__, labels)
    return Dataset(
        [Example(turn, act, None, group_of(turn)) for turn, act in zip(turns, acts, strict=True)]
    )
