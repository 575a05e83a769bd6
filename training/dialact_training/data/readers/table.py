"""CSV and TSV: a header that names a column of text and a column of labels, then a turn a row."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dialact.acts import NULL, read_system_act
from dialact.errors import DataError, TurnError
from dialact_training.data.dataset import Dataset
from dialact_training.data.readers.labels import (
    SOURCE,
    Labelled,
    dataset_of,
    is_model_written,
    turn_of_text,
)
from dialact_training.data.readers.markup import read_markup
from dialact_training.data.readers.misquoting import Layout, RawRow, misquoted
from dialact_training.data.readers.source import (
    LABEL_NAMES,
    TEXT_NAMES,
    NoColumnError,
    Source,
    log,
    name_key,
    tidy,
)
from dialact_training.spreadsheet import from_cell

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 20  # lines
_PROMPT = "system_act"


class Row(NamedTuple):
    line: int
    text: str
    label: str
    cells: dict[str, str]  # by the `name_key` of their columns

    def cell(self, column: str) -> str:
        return self.cells.get(name_key(column), "")


class _Wanted(NamedTuple):
    """A column to look for."""

    names: Sequence[str]
    option: str

    def positions(self, cells: Sequence[str]) -> list[int]:
        keys = {name_key(name) for name in self.names}
        return [position for position, cell in enumerate(cells) if name_key(cell) in keys]


class _Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]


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
        if len(missing) == len(columns) and all(len(each.names) > 1 for each in columns):
            raise NoColumnError(
                f"{path}, line {header.line}: found no header, only {_shown(header)}. Add a first "
                f"line that names the columns, such as text and intent"
                "; or, if that is the header, give --text-column and --label-column"
            )
        advice = " and ".join(f"{' or '.join(c.names[:3])} (or give {c.option})" for c in missing)
        raise NoColumnError(
            f"{path}, line {header.line}: the header must name a column {advice}; "
            f"found {_shown(header)}"
        )
    return header


def _shown(header: _Header) -> str:
    return ", ".join(repr(cell[:40]) for cell in header.cells[:12])


def _position(source: Source, header: _Header, column: _Wanted) -> int:
    first, *others = positions = column.positions(header.cells)
    if others:
        rivals = " or ".join(repr(header.cells[position]) for position in positions)
        source.fail(header.line, f"the column could be {rivals}; choose with {column.option}")
    return first


def _rows(source: Source, text: str, header: _Header) -> Iterator[RawRow]:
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
                yield RawRow(number, cells, lines[number - header.line - 1 : reader.line_num])
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        source.fail(number, f'{error}; close each quote, and write a quote within quotes as ""')


def _spellings(path: Path, what: str, names: Sequence[str]) -> dict[str, str]:
    """Each name's commonest spelling, among those that differ only in case."""
    commonest, spellings = {NULL: NULL}, {}
    for name, _ in Counter(names).most_common():
        spellings[name] = usual = commonest.setdefault(tidy(name).casefold(), name)
        if name != usual:
            log.warning("%s: reading the %s %r as %r", path, what, name, usual)
    return spellings


class Table:
    """A file's header, and the rows below it."""

    def __init__(
        self, source: Source, text_column: str | None = None, label_column: str | None = None
    ) -> None:
        self.source = source
        self._text = source.read()
        columns = (
            _Wanted([text_column] if text_column else TEXT_NAMES, "--text-column"),
            _Wanted([label_column] if label_column else LABEL_NAMES, "--label-column"),
        )
        self._header = header = _find_header(source.path, self._text, columns)
        self._text_at, self._label_at = (_position(source, header, column) for column in columns)
        if self._text_at == self._label_at:
            source.fail(header.line, "the text and the label must be different columns")
        self._names = [name_key(name) for name in header.cells]
        self._width = max(at for at, name in enumerate(header.cells, 1) if name.strip())

    def has(self, column: str) -> bool:
        return name_key(column) in self._names

    @cached_property
    def _raw_rows(self) -> list[RawRow]:
        """Without the header's repeats, which stand where files were joined."""
        names, rows = self._names, list(_rows(self.source, self._text, self._header))
        for row in rows:
            row.cells.extend([""] * (self._width - len(row.cells)))
        wanted = (self._label_at, self._text_at)
        return [r for r in rows if any(name_key(r.cells[at]) != names[at] for at in wanted)]

    @cached_property
    def _faults(self) -> dict[int, str]:
        """What is wrong with a row's cells, by its line."""
        separator, width, faults = self._header.separator, self._width, {}
        layout = Layout(separator, width, self._text_at, self._label_at)
        for line, message, sure in misquoted(self._raw_rows, layout):
            if sure:
                faults[line] = message
            else:
                self.source.note(line, message)
        for row in self._raw_rows:
            if any(cell.strip() for cell in row.cells[width:]):
                faults[row.line] = (
                    f"the row has more than the header's {width} cells; "
                    f"put text that holds {separator!r} in double quotes"
                )
        return faults

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything. One whose cells cannot be trusted becomes a complaint."""
        for number, cells, _ in self._raw_rows:
            if fault := self._faults.get(number):
                self.source.complain(number, fault)
            else:
                text, label = cells[self._text_at], tidy(cells[self._label_at])
                yield Row(number, text, label, dict(zip(self._names, cells, strict=False)))

    def dataset(self, lines: Sequence[Labelled]) -> Dataset:
        """Report the bad rows, or else make the data, with one spelling for each label and slot."""
        self.source.check()
        path, marks = self.source.path, [mark for line in lines for mark in line.marks or ()]
        acts = _spellings(path, "label", [line.act for line in lines])
        slots = _spellings(path, "slot", [mark.entity for mark in marks])
        roles = _spellings(path, "role", [mark.role for mark in marks if mark.role])

        def respelled(line: Labelled) -> Labelled:
            marks = line.marks and [
                mark._replace(entity=slots[mark.entity], role=mark.role and roles[mark.role])
                for mark in line.marks
            ]
            return line._replace(act=acts[line.act], marks=marks)

        return dataset_of(list(map(respelled, lines)))


def labelled_of(source: Source, row: Row, system_act: str | None = None) -> Labelled:
    """The row's turn and labels. Brackets that are no markup stay text."""
    if not row.label:
        raise TurnError("the row has no label")
    if not row.text.strip() and row.label.casefold() != NULL:
        raise TurnError("the row has no text")
    text, marks, mistake = read_markup(row.text)
    if mistake:
        source.note(row.line, f"reading brackets as plain text: {mistake}")
    written = is_model_written(row.cell(SOURCE))
    return Labelled(turn_of_text(text, system_act), row.label, marks or None, written=written)


def _is_system_act(cell: str) -> bool:
    with suppress(TurnError):
        return bool(read_system_act(cell))
    return False


def read_table(table: Table) -> Dataset:
    source, lines = table.source, []
    prompts = {row.cell(_PROMPT).strip() for row in table.rows()} if table.has(_PROMPT) else set()
    prompted = any(map(_is_system_act, prompts - {""}))
    if any(prompts) and not prompted:
        log.warning("%s: skipping `%s`: it has no act such as request(day)", source.path, _PROMPT)
    for row in table.rows():
        if table.has(SOURCE):  # as in the file of `dialact write`, whose cells are kept as text
            row = row._replace(text=from_cell(row.text), label=from_cell(row.label))
        try:
            lines.append(labelled_of(source, row, row.cell(_PROMPT) if prompted else None))
        except TurnError as error:
            source.complain(row.line, error)
    return table.dataset(lines)
