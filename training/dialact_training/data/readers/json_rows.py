"""JSON Lines, or a JSON array: each row is a `/classify` request with its labels."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from dialact.acts import read_semantics
from dialact.errors import TurnError
from dialact.input.intake import turn_of
from dialact.input.request import LabelledRequest, LabelledSpan, convert, decode
from dialact_training.data.dataset import Dataset
from dialact_training.data.readers.labels import (
    SOURCE,
    Labelled,
    Mark,
    check_offsets,
    dataset_of,
    given,
    is_model_written,
    note_cut_words,
)
from dialact_training.data.readers.source import (
    LABEL_NAMES,
    TEXT_NAMES,
    NoColumnError,
    Source,
    is_typo,
    log,
    name_key,
    tidy,
)

Row = tuple[int, str | msgspec.Raw]  # its line, and its JSON

_OUR_KEYS = LabelledRequest.__struct_fields__
_CONTEXT_KEYS = {"systemact": "system_act", "previoustext": "previous_text"}
_NO_TYPOS = {"content", "fact"}  # one letter from a key of ours, but words in their own right


def labelled_of(line: LabelledRequest) -> Labelled:
    turn = turn_of(line)
    reading = read_semantics(line.semantics) if line.semantics else None
    act = (line.act or "").strip() or (reading and reading.act)
    if not act:
        raise TurnError(
            "give the turn an `act` or `semantics`, or name its key with --label-column"
        )
    marks = None
    if line.spans is not None:
        if line.spans and line.text is None:
            raise TurnError("`spans` count the characters of `text`; without it, give `semantics`")
        marks = [
            Mark(tidy(s.slot), s.start, s.end, given(s.act), given(s.value)) for s in line.spans
        ]
        check_offsets(line.text or "", marks)
    group = None if line.group is None else str(line.group)
    return Labelled(turn, act, marks, reading.items if reading else None, group)


def _find(keys: Sequence[str], chosen: str | None, names: Sequence[str], option: str) -> list[str]:
    wanted = {name_key(chosen)} if chosen else names
    found = [key for key in keys if name_key(key) in wanted]
    if len(found) > 1:
        raise TurnError(f"the key could be {' or '.join(map(repr, found))}; choose with {option}")
    return found


@lru_cache(maxsize=64)
def _meanings(keys: tuple[str, ...], text_key: str | None, label_key: str | None) -> dict[str, str]:
    """Our name for each of a row's keys that we read."""
    key_of = {key: key for key in keys if key in _OUR_KEYS and key not in (text_key, label_key)}
    if text_key or key_of.keys().isdisjoint(("text", "nbest", "cnet")):
        key_of.update(("text", key) for key in _find(keys, text_key, TEXT_NAMES, "--text-column"))
    if label_key or "act" not in key_of:
        key_of.update(("act", key) for key in _find(keys, label_key, LABEL_NAMES, "--label-column"))
    key_of |= {_CONTEXT_KEYS[name_key(key)]: key for key in keys if name_key(key) in _CONTEXT_KEYS}
    if {"request", "result"} <= set(keys) or {"act", "accepted", "ranking"} <= set(keys):
        raise TurnError(
            "this is a model's answer, not a label; `dialact suggest` helps to check it"
        )
    for key in sorted(set(keys) - set(key_of.values()) - _NO_TYPOS):
        for name in (*_OUR_KEYS, *_CONTEXT_KEYS.values()):
            if name not in key_of and is_typo(key, name):
                raise TurnError(f"unknown key `{key}`; did you mean `{name}`?")
    return {key: name for name, key in key_of.items()}


def _request(row: dict[str, Any], meanings: dict[str, str]) -> LabelledRequest:
    fields = {name: row[key] for key, name in meanings.items()}
    if isinstance(fields.get("act"), int):  # classes are often numbered
        fields["act"] = given(fields["act"])
    with suppress(msgspec.ValidationError):  # data frames write the offset 8 as 8.0 or "8"
        fields["spans"] = msgspec.convert(fields.get("spans"), list[LabelledSpan], strict=False)
    context = {name: fields.pop(name) for name in _CONTEXT_KEYS.values() if name in fields}
    if context and isinstance(inner := fields.get("context") or {}, dict):
        fields["context"] = context | inner
    request = convert(fields, LabelledRequest)
    if request.text is None and request.nbest is None and request.cnet is None:
        raise TurnError("give the turn a `text`, or name its key with --text-column")
    return request


def _require(source: Source, row: dict[str, Any], chosen: Sequence[str]) -> None:
    for key in chosen:
        if name_key(key) not in map(name_key, row):
            found = ", ".join(map(repr, list(row)[:12]))
            raise NoColumnError(f"{source.path}: the first row has no key {key!r}; found {found}")


def read_rows(
    source: Source,
    rows: Iterable[Row],
    text_key: str | None = None,
    label_key: str | None = None,
) -> Dataset:
    unread: set[str] = set()

    def line_of(row: str | msgspec.Raw, *, started: bool) -> Labelled:
        if not (text_key or label_key or unread):
            try:
                request = decode(row, LabelledRequest)  # a row with our keys alone needs one pass
            except TurnError:
                pass
            else:
                return labelled_of(request)
        fields = decode(row, dict[str, Any])
        if not started:
            _require(source, fields, [key for key in (text_key, label_key) if key])
        meanings = _meanings(tuple(fields), text_key, label_key)
        others = fields.keys() - meanings
        unread.update(key for key in others if name_key(key) != SOURCE)
        written = any(name_key(key) == SOURCE and is_model_written(fields[key]) for key in others)
        return labelled_of(_request(fields, meanings))._replace(written=written)

    lines = []
    for position, (number, row) in enumerate(rows):
        try:
            lines.append((number, line_of(row, started=position > 0)))
        except TurnError as error:
            source.complain(number, error)
    source.check()
    if unread:
        log.warning("%s: keys not read: %s", source.path, ", ".join(map(repr, sorted(unread)[:12])))
    note_cut_words(source, lines)
    return dataset_of([line for _, line in lines])


def json_lines(source: Source, text: str) -> Iterator[Row]:
    # Not splitlines(), which also breaks at characters that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        if not (line.startswith("{") and line.endswith("}")):
            source.fail(number, "each line must be one whole JSON object, from `{` to `}`")
        yield number, line


def json_array(source: Source, text: str) -> Iterator[Row]:
    return with_lines(text, msgspec.json.decode(text, type=list[msgspec.Raw]))


def with_lines(text: str, entries: Iterable[msgspec.Raw]) -> Iterator[Row]:
    """The entries of one of the arrays in `text`, each with the line that it starts on."""
    cursor, number = 0, 1
    for entry in entries:
        start = text.index(bytes(entry).decode(), cursor)
        number += text.count("\n", cursor, start)
        yield number, entry
        cursor = start + 1
