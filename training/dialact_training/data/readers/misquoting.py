"""Finds rows that are valid CSV, but were not meant as they read: a quote is missing or stray."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dialact_training.data.readers.source import tidy


class RawRow(NamedTuple):
    line: int
    cells: list[str]
    written: Sequence[str]  # its lines in the file


class Layout(NamedTuple):
    separator: str
    width: int
    text_at: int
    label_at: int


class Slip(NamedTuple):
    line: int
    message: str
    sure: bool = True  # False if the row may well be meant, and so only deserves a note


def _key(cell: str) -> str:
    return tidy(cell).strip('"').casefold()


def misquoted(rows: Sequence[RawRow], layout: Layout) -> list[Slip]:
    """`rows` have at least the header's cells."""
    labels = Counter(_key(row.cells[layout.label_at]) for row in rows)
    del labels[""]
    return [*_merged_rows(rows, layout, labels), *_split_texts(rows, layout, labels)]


def _merged_rows(rows: Sequence[RawRow], layout: Layout, labels: Counter[str]) -> Iterator[Slip]:
    """A cell may span lines, but then only one of those lines has a label in its column."""
    for row in rows:
        if len(row.written) == 1:
            continue
        lines = [line.split(layout.separator) for line in row.written if line.strip()]
        whole = [cells for cells in lines if len(cells) > max(layout.label_at, layout.text_at)]
        found = [_key(cells[layout.label_at]) for cells in whole]
        sure = sum(label in labels for label in found) > 1
        if sure or (len(whole) == len(lines) and all(found)):
            message = (
                f"a quote joins this line and those up to line {row.line + len(row.written) - 1} "
                'into one row; close each quote, and write a quote within quotes as ""'
            )
            yield Slip(row.line, message, sure)


def _split_texts(rows: Sequence[RawRow], layout: Layout, labels: Counter[str]) -> Iterator[Slip]:
    """Under `text,intent,notes`, the row `yes, please,affirm` has just the right width."""
    separator, width, text_at, label_at = layout
    if width < 3 or text_at == width - 1:
        return
    spaced, shifted = [], defaultdict(list)
    for row in rows:
        pieces = "".join(row.written).split(separator)
        if len(pieces) < 3 or any('"' in piece for piece in pieces[: text_at + 2]):
            continue
        if _only_text_is_spaced(pieces, text_at):
            spaced.append(row)
        elif text_at < label_at < width - 1 and _key(row.cells[label_at + 1]) in labels:
            shifted[_key(row.cells[label_at])].append(row)
    # A space after every text is how the file is laid out.
    suspects = spaced if len(spaced) <= max(len(rows) // 2, 2) else []
    if text_at < label_at:
        doubted = Counter(_key(row.cells[label_at]) for row in suspects)
        suspects = [r for r in suspects if doubted[k := _key(r.cells[label_at])] == labels[k]]
    # The next column may hold labels by design, as a parent intent or a model's answer does.
    if 2 * sum(map(len, shifted.values())) < len(rows):
        for label, group in shifted.items():
            following = {_key(row.cells[label_at + 1]) for row in group}
            if len(group) == labels[label] == len(following) and label not in following:
                suspects += group
    for row in suspects:
        text, rest = (cell.strip()[:40] for cell in row.cells[text_at : text_at + 2])
        yield Slip(
            row.line,
            f"the text seems to go on past {text!r} into the next column, with {rest!r}; "
            "put the text in double quotes",
        )


def _only_text_is_spaced(pieces: Sequence[str], text_at: int) -> bool:
    """Whether a space follows the separator after the text, as in prose, but not every other."""
    filled = [piece for piece in pieces[1:] if piece.strip()]
    after = pieces[text_at + 1]
    return bool(after.strip()) and after[0] == " " and any(piece[0] != " " for piece in filled)
