"""Splits a stream into JSON values, one to a line or pretty-printed, without parsing them."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

MAX_RECORD_CHARACTERS = 2**24

_STRING = re.compile(r'"(?>(?:[^"\\]|\\.)*)"?')
_ONLY_OPENERS = re.compile(r"[\[{\s]+")


class Record(NamedTuple):
    line: int  # where it starts, from 1
    text: str  # cut short once it is past the limit


def read_lines(stream: TextIO) -> Iterator[Record]:
    """Each line, in bounded memory."""
    number = 0
    while line := stream.readline(MAX_RECORD_CHARACTERS + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = stream.readline(MAX_RECORD_CHARACTERS)
        number += 1
        # Files that were joined have a byte-order mark at each seam.
        yield Record(number, line if len(line) > MAX_RECORD_CHARACTERS else line.lstrip("\ufeff"))


def read_records(stream: TextIO) -> Iterator[Record]:
    """Each value as soon as it ends. One that was cut off does not take the next with it."""
    held: list[str] = []
    start = depth = size = 0
    previous = ""
    for number, line in read_lines(stream):
        if held and _starts_anew(line, held[0], previous):
            yield Record(start, "".join(held))
            held = []
        if not (bare := line.strip()) and len(line) <= MAX_RECORD_CHARACTERS:
            continue
        if not held:
            if bare[:1] + bare[-1:] in ("{}", "[]"):  # JSON Lines, which needs no counting
                yield Record(number, line)
                continue
            start, depth, size = number, 0, 0
        if size <= MAX_RECORD_CHARACTERS:
            held.append(line)
            size += len(line)
        previous = bare
        depth += _opened(bare)
        if depth <= 0:
            yield Record(start, "".join(held))
            held = []
    if held:
        yield Record(start, "".join(held))


def _starts_anew(line: str, first: str, previous: str) -> bool:
    # Within a value only the entries of a list open a line, and most writers indent those.
    return line.startswith(("{", "[")) and not (
        previous.endswith((",", "[")) and _ONLY_OPENERS.fullmatch(first)
    )


def _opened(line: str) -> int:
    outside = _STRING.sub("", line)
    return sum(map(outside.count, "{[")) - sum(map(outside.count, "}]"))
