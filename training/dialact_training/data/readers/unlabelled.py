"""Turns without labels: lines of plain text, or JSON Lines of requests or of recorded turns."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from dialact.errors import DataError, TurnError
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert, decode
from dialact.input.turn import Turn
from dialact_training.data.readers.source import TEXT_NAMES, Source, log, name_key

_LONGEST_LINE = 2**24  # characters
_MOST_NOTES = 10
_NOT_LINES = (".csv", ".tsv", ".tab", ".yml", ".yaml", ".xlsx", ".zip", ".gz")


class _Record(Struct, gc=False):
    """A line that the service recorded. Its result is passed over unread."""

    request: Request | None = None


def _request(line: str, *, may_be_words: bool) -> Request:
    try:
        content = line.encode()
    except UnicodeError:
        raise TurnError("this is not UTF-8; save the file as UTF-8") from None
    if "\0" in line:
        raise TurnError("there is a zero byte, as in UTF-16; save the file as UTF-8")
    if may_be_words and not (line.startswith("{") and line[1:].lstrip().startswith('"')):
        return convert({"text": line}, Request)
    if recorded := decode(content, _Record).request:
        return recorded
    row = decode(content, dict[str, Any])
    fields = {key: row[key] for key in Request.__struct_fields__ if key in row}
    if "accepted" in row:  # a result, whose confidence is the model's and not the recogniser's
        fields.pop("confidence", None)
    if fields.keys().isdisjoint(("text", "nbest", "cnet")):
        fields["text"] = next((row[key] for key in row if name_key(key) in TEXT_NAMES), None)
    return convert(fields, Request)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    # Bytes that are not UTF-8 are kept as surrogates, to fail their own line and no other.
    with path.open(encoding="utf-8", errors="surrogateescape") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), 1):
            if len(line) == _LONGEST_LINE:
                Source(path).fail(number, f"a line may have at most {_LONGEST_LINE:,} characters")
            if line := line.lstrip("\ufeff").strip():
                yield number, line


def read_requests(path: Path) -> Iterator[tuple[Request, Turn]]:
    """Each request of a file, or of a folder's files, with its turn.

    Traffic has lines that were cut short, so a bad one is skipped with a note.
    """
    if path.is_dir():
        for file in sorted(path.iterdir()):
            if file.name.startswith(".") or not file.is_file():
                log.warning("skipping %s", file)
            else:
                yield from read_requests(file)
        return
    if not path.exists():
        raise DataError(f"there is no file {path}")
    if path.suffix.lower() in _NOT_LINES:
        raise DataError(f"{path}: give unlabelled turns one to a line, as plain text or as JSON")
    may_be_words = path.suffix.lower() not in (".json", ".jsonl", ".ndjson")
    mistakes: list[str] = []
    good = bad = 0
    for number, line in _lines(path):
        try:
            request = _request(line, may_be_words=may_be_words)
            turn = turn_of(request)
        except TurnError as error:
            bad += 1
            if bad <= _MOST_NOTES:
                mistakes.append(f"{Source(path).at(number)}: {error}")
        else:
            good += 1
            yield request, turn
    if bad > good:
        raise DataError("\n".join([*mistakes, f"Most lines of {path} cannot be read as turns."]))
    for mistake in mistakes:
        log.warning("skipping %s", mistake)
    if bad > _MOST_NOTES:
        log.warning("%s: skipped %d lines in all", path, bad)


def read_unlabelled(path: Path) -> Iterator[Turn]:
    """The turns of `read_requests`, one at a time."""
    return (turn for _, turn in read_requests(path))
