"""The CSV file of `dialact suggest`: a model's readings go out, and checked labels come back."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from dialact.acts import Item, Reading, in_order, read_semantics, spell, with_act
from dialact.errors import DataError, TurnError
from dialact.input.intake import turn_of
from dialact.input.request import Request, RequestContext, ScoredText, convert, decode
from dialact.input.tokens import words_of
from dialact.input.turn import Turn
from dialact.result import Result
from dialact_training.data.dataset import Dataset, Span
from dialact_training.data.readers.labels import Labelled, Mark, fold
from dialact_training.data.readers.markup import read_markup, write_markup
from dialact_training.data.readers.source import Source, log, tidy
from dialact_training.data.readers.table import Row, Table
from dialact_training.spreadsheet import fits_a_cell, from_cell, write_sheet

_COLUMNS = ("checked", "text", "act", "values", "other_items", "system_act", "why", "count")
_OF_ITEMS = ("values", "other_items")
_CHECKED = {"x", "y", "yes", "ok", "1", "true", "done", "checked", "\u2713", "\u2714", "\u2705"}
_UNCHECKED = {"", "n", "no", "0", "false", "-", "?", "skip"}


class Suggestion(NamedTuple):
    request: Request
    result: Result
    why: str
    times: int  # how often it came, with its near-duplicates


def write_review(path: Path, suggestions: Sequence[Suggestion]) -> int:
    """Write those that a spreadsheet can hold, and return how many they are."""
    itemised = any(suggestion.result.parses for suggestion in suggestions)
    header = [*(name for name in _COLUMNS if itemised or name not in _OF_ITEMS), "request"]
    rows = [[cells[name] for name in header] for cells in map(_cells, suggestions)]
    fitting = [row for row in rows if all(fits_a_cell(str(cell)) for cell in row)]
    if len(fitting) < len(rows):
        log.warning("leaving out %d turns too long for a spreadsheet", len(rows) - len(fitting))
    write_sheet(path, header, fitting)
    return len(fitting)


def _cells(suggestion: Suggestion) -> dict[str, str | int]:
    request, result = suggestion.request, suggestion.result
    turn = turn_of(request)
    text = turn.hypotheses[0].text or " ".join(turn.words)
    spans, others = _placed(result, turn.hypotheses[0].text)
    return {
        "checked": "",
        "text": text,
        "act": result.act,
        "values": write_markup(text, spans, result.act),
        "other_items": spell(Reading(result.act, tuple(others))) if others else "",
        "system_act": (request.context and request.context.system_act) or "",
        "why": suggestion.why,
        "count": suggestion.times,
        "request": _rest_of(request, turn),
    }


def _placed(result: Result, text: str) -> tuple[list[Span], list[Item]]:
    """The values that stand in `text`, and the other items, less the act that has its column."""
    spans: list[Span] = []
    others = []
    for item in result.items:
        start, end = item.start or 0, item.end or 0
        apart = all(end <= span.start or span.end <= start for span in spans)
        if item.slot and item.value and (words := text[start:end]) and apart:
            as_said = item.value in (fold(words), " ".join(words_of(words)))
            spans.append(Span(item.slot, start, end, item.act, None if as_said else item.value))
        elif item.slot or item.value or item.act != result.act:
            others.append(Item(item.act, item.slot, item.value))
    return spans, others


def _rest_of(request: Request, turn: Turn) -> str:
    """What the other columns leave out, as JSON. The network, then rivals, go if it is too long."""
    context = request.context and replace(request.context, system_act=None)
    rest = replace(request, text=None, context=None if context == RequestContext() else context)
    if request.text is not None and request.cnet:
        rest.nbest = [request.text]  # or the network's best path would stand in for it
    kept = len(turn.hypotheses)
    while not fits_a_cell(cell := msgspec.json.encode(rest).decode()) and kept:
        best = [ScoredText(h.text or " ".join(h.words), h.prob) for h in turn.hypotheses[:kept]]
        rest, kept = replace(rest, nbest=[*best], cnet=None), kept // 2
    return "" if cell == "{}" else cell


def is_review(table: Table) -> bool:
    """Two of its own columns tell, so that deleting `checked` does not make labels of guesses."""
    return sum(map(table.has, ("checked", "why", "request"))) >= 2


def holds_no_work(path: Path) -> bool:
    """Whether nothing is lost with the file: it is absent, empty, or has no row checked."""
    if not path.is_file() or not path.stat().st_size:
        return True
    try:
        table = Table(Source(path))
        unmarked = not any(row.cell("checked").strip() for row in table.rows())
        table.source.check()  # a row that cannot be read may be checked
    except DataError:
        return False
    return is_review(table) and table.has("checked") and unmarked


def read_review(table: Table) -> Dataset:
    """The rows that are marked as checked, which may be none."""
    source, lines, unchecked = table.source, [], 0
    if not table.has("checked"):
        raise DataError(f"{source.path} needs its column `checked`, with an x in each row to learn")
    for row in table.rows():
        try:
            if _is_checked(row):
                lines.append(_labelled(row, itemised=any(map(table.has, _OF_ITEMS))))
            else:
                unchecked += 1
        except TurnError as error:
            source.complain(row.line, error)
    if unchecked:
        rows = unchecked + len(lines)
        log.warning(
            "%s: skipping %d of %d rows, with no x in `checked`", source.path, unchecked, rows
        )
    return table.dataset(lines)


def _is_checked(row: Row) -> bool:
    mark = from_cell(row.cell("checked")).strip().casefold().removesuffix("\ufe0f")
    if mark not in _CHECKED | _UNCHECKED:
        raise TurnError(f"`checked` holds {mark[:40]!r}; write x, or leave it empty")
    return mark in _CHECKED


def _labelled(row: Row, *, itemised: bool) -> Labelled:
    text, act = from_cell(row.text), tidy(from_cell(row.label))
    if not act or not text.strip():
        raise TurnError(f"the row is checked, but has no {'text' if act else 'act'}")
    if not itemised:
        return Labelled(_turn(row, text), act)
    marks: list[Mark] = []
    if (values := from_cell(row.cell("values"))).strip():
        plain, marks, mistake = read_markup(values)
        if mistake:
            raise TurnError(mistake, field="values")
        if words_of(plain) != words_of(text):
            advice = "give the words of `text` here, marked as in `to [Ely](town)`, or nothing"
            raise TurnError(advice, field="values")
        text = plain
    items: list[Item] = []
    if (others := from_cell(row.cell("other_items"))).strip():
        try:
            items += read_semantics(others).items
        except TurnError as error:
            raise TurnError(error.message, field="other_items") from None
    if not marks and any(item.value for item in items):  # these are looked for in the words
        return Labelled(_turn(row, text), act, None, in_order(with_act(act, items)))
    return Labelled(_turn(row, text), act, marks, tuple(items))


def _turn(row: Row, text: str) -> Turn:
    """The turn as it was heard or, if a person has changed its words, as it is written."""
    try:
        request = decode(from_cell(row.cell("request")).strip() or "{}", Request)
    except TurnError as error:
        raise TurnError(f"{error}; restore the cell, or empty it", field="request") from None
    prompt = convert({"system_act": from_cell(row.cell("system_act"))}, RequestContext)
    context = replace(request.context or prompt, system_act=prompt.system_act)
    if request.nbest or request.cnet:
        heard = turn_of(replace(request, context=context))
        if heard.words == words_of(text):
            best, *rivals = heard.hypotheses
            return replace(heard, hypotheses=(replace(best, text=text), *rivals))
    return turn_of(
        replace(convert({"text": text}, Request), context=context, confidence=request.confidence)
    )
