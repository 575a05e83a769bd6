"""Callers' turns with their clauses labelled: the data behind the shipped models of speech.

A file has one turn to a line, as `kind | prompt | <role> words <role> words`. A role is an intent
of the bot, or one of the tags that models/bots/README.md lists. Wanted values are marked as
`[words](slot:value)`.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dialact.acts import INFORM, NULL
from dialact.errors import DataError
from dialact.result import Result

NOW = "2027-01-12T09:00"  # when every turn is said
REPLY_TAGS = ("affirm", "negate", "repeat", "thankyou", "bye", "hello", "restart")
REPLY_TAGS_WITHOUT_ACT = ("stall", "doubt", "indifference")
_STRUCTURE_TAGS = ("more", "story", "not", "if", "undone", "edit", "cut", "aside")
NO_REQUEST_TAGS = (*REPLY_TAGS, *REPLY_TAGS_WITHOUT_ACT, *_STRUCTURE_TAGS, INFORM, NULL)

_COURTESIES = {"hello", "thankyou"}
_CLAUSE = re.compile(r"<(\w+)>\s*([^<]*)")
_VALUE = re.compile(r"\[([^\]]+)\]\((\w+)(?::([^)]*))?\)")

Value = int | float | str


class MarkedValue(NamedTuple):
    slot: str
    value: str
    start: int  # in its clause's text
    end: int


class LabelledClause(NamedTuple):
    tag: str
    text: str
    values: tuple[MarkedValue, ...]


class CallerTurn(NamedTuple):
    """A turn, with what the bot should make of it."""

    kind: str
    text: str
    context: dict[str, str]
    act: str | None  # None if the bot should not act
    alternatives: tuple[str, ...]  # acts that are as right as `act`
    second_act: str | None
    values: tuple[tuple[str, Value], ...]  # (slot, value) of all that the caller wants
    clauses: tuple[LabelledClause, ...] = ()

    def is_right(self, result: Result) -> bool:
        """Whether the reading has the turn's requests, and exactly the values that are wanted."""
        asked = set(result.acts) - _COURTESIES or set(result.acts)
        first, second = {self.act, *self.alternatives}, {self.second_act} - {None}
        given = [
            (item.slot, item.resolved.value if item.resolved else item.value)
            for item in result.items
            if item.slot and item.value is not None and item.act != "deny"
        ]
        acts_agree = not first.isdisjoint(asked) and second <= asked <= first | second
        return bool(self.act) and acts_agree and _comparable(given) == _comparable(self.values)


def _comparable(values: Iterable[tuple[str, Value]]) -> list[str]:
    def spelled(value: Value) -> str:
        with suppress(ValueError):
            if not str(value).startswith("0"):  # leading zeros are a part of a code
                return str(float(value))
        return str(value).lower()

    return sorted({f"{slot}={spelled(value)}" for slot, value in values})


def read_clause(tag: str, marked: str) -> LabelledClause:
    text, values, done = "", [], 0
    for found in _VALUE.finditer(marked):
        text += marked[done : found.start()]
        values.append(
            MarkedValue(found[2], found[3] or found[1], len(text), len(text) + len(found[1]))
        )
        text, done = text + found[1], found.end()
    return LabelledClause(tag, (text + marked[done:]).rstrip(), tuple(values))


def _turn(kind: str, prompt: str, clauses: tuple[LabelledClause, ...]) -> CallerTurn:
    tags = list(dict.fromkeys(clause.tag for clause in clauses))
    replies = [tag for tag in tags if tag in REPLY_TAGS]
    requests = [tag for tag in tags if tag not in NO_REQUEST_TAGS]
    answers = [INFORM] if INFORM in tags else []
    # A request outranks an answer or a reply beside it. A yes with a new value is either.
    acts = requests or [*replies, *answers]
    if "cut" in tags and not requests:
        acts = []
    return CallerTurn(
        kind,
        " ".join(clause.text for clause in clauses),
        {"now": NOW} | ({"system_act": prompt} if prompt else {}),
        next(iter(acts), None),
        (*replies, *answers),
        requests[1] if len(requests) > 1 else None,
        tuple((value.slot, value.value) for clause in clauses for value in clause.values),
        clauses,
    )


def read_caller_turns(path: Path) -> Iterator[CallerTurn]:
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.strip():
            cells = [cell.strip() for cell in line.split("|", 2)]
            clauses = tuple(read_clause(*found) for found in _CLAUSE.findall(cells[-1]))
            if len(cells) < 3 or not clauses:
                raise DataError(f"{path}, line {number}: expected `kind | prompt | <role> words`")
            yield _turn(cells[0], cells[1], clauses)
