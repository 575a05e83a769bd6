"""`dialact classify`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, TextIO

import msgspec
import typer
from msgspec.structs import replace

from dialact.classifier import Classifier
from dialact.cli.records import MAX_RECORD_CHARACTERS, Record, read_lines, read_records
from dialact.errors import TooLargeError, TurnError
from dialact.input.intake import turn_of
from dialact.input.recognisers import ENGINES, likely_engine, read_recogniser
from dialact.input.request import LabelledRequest, Request, RequestContext, convert, decode
from dialact.input.turn import Turn
from dialact.result import Explanation, Problem, Resolved, ResolvedRange, Result

_STANDARD_INPUT = "-"
_SHOWN_TERMS = 8
_SHOWN_HYPOTHESES = 5


def classify(
    text: Annotated[
        str | None,
        typer.Argument(help="The words, or a request's JSON. - reads them, one turn to a line."),
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option(
            "--input", "-i", metavar="FILE", help="JSON Lines of requests. - is standard input."
        ),
    ] = None,
    model: Annotated[
        str, typer.Option("--model", "-m", metavar="M", help="A bundled model's name, or a file.")
    ] = "restaurant",
    asr: Annotated[
        str | None,
        typer.Option(metavar="ENGINE", help=f"Read this engine's output: {', '.join(ENGINES)}."),
    ] = None,
    system_act: Annotated[
        str | None, typer.Option(metavar="ACT", help="What the system said before every turn.")
    ] = None,
    now: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help='When every turn was spoken, in ISO 8601, for "tomorrow".'
        ),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="The least certainty that is accepted.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the evidence.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print each result as JSON.")] = False,
) -> None:
    """Find the dialogue act of one turn, or of each turn in a file."""
    if (text is None) == (source is None):
        raise typer.BadParameter("give either TEXT or --input FILE")
    # A bad option is reported once, and not for every line.
    if asr is not None and asr not in ENGINES:
        raise typer.BadParameter(f"choose from {', '.join(ENGINES)}", param_hint="--asr")
    options = {"system_act": system_act, "now": now}
    context = {key: value for key, value in options.items() if value is not None}
    turn_of(convert({"text": "", "context": context}, Request))
    classifier = Classifier.load(model, threshold=threshold)

    def answer(turn: str) -> None:
        read = _read_turn(turn, asr, context, may_be_words=source is None)
        result = classifier.classify_turn(read, explain=explain)
        _write([result] if json else _describe(result))

    if text is not None and text != _STANDARD_INPUT:
        answer(text)
        return
    name = str(source or _STANDARD_INPUT)
    failures = 0
    with _open(name) as stream:
        records = read_records(stream) if source or asr else read_lines(stream)
        for record in records:
            try:
                answer(record.text)
            except TurnError as error:
                failures += 1
                _report(error, name, record, json=json)
    if failures:
        raise typer.Exit(1)


def _open(name: str) -> TextIO:
    # Bytes that are not UTF-8 are kept as surrogates, to fail their own line and no other.
    file = sys.stdin.fileno() if name == _STANDARD_INPUT else name
    return open(file, encoding="utf-8", errors="surrogateescape", closefd=file is name)


def _read_turn(text: str, asr: str | None, context: dict[str, str], *, may_be_words: bool) -> Turn:
    if len(text) > MAX_RECORD_CHARACTERS:
        raise TooLargeError(f"a turn may have at most {MAX_RECORD_CHARACTERS} characters")
    try:
        data = text.encode()
    except UnicodeError:
        raise TurnError("this is not UTF-8; save the input in that encoding") from None
    if asr is not None:
        return read_recogniser(asr, data, **context)
    if may_be_words and not text.lstrip().startswith("{"):
        request = convert({"text": text}, LabelledRequest)
    else:
        request = _decode_request(data)
    if context:
        request.context = replace(request.context or RequestContext(), **context)
    return turn_of(request)


def _decode_request(data: bytes) -> LabelledRequest:
    try:
        return decode(data, LabelledRequest)
    except TurnError:
        if engine := likely_engine(data):
            raise TurnError(f"this is a recogniser's own output; add `--asr {engine}`") from None
        raise


def _report(error: TurnError, name: str, record: Record, *, json: bool) -> None:
    """Say what is wrong, and hold the turn's place so that outputs still pair with inputs."""
    origin = "standard input" if name == _STANDARD_INPUT else name
    print(_printable(f"dialact: {origin}, line {record.line}: {error}"), file=sys.stderr)
    details = {"line": record.line, "field": error.field, "message": error.message}
    _write([{"error": details} if json else f"(error in line {record.line})"])


def _write(lines: Iterable[object]) -> None:
    """Write strings as they are and the rest as JSON, at once: a program may be waiting."""
    for line in lines:
        data = _printable(line).encode() if isinstance(line, str) else msgspec.json.encode(line)
        sys.stdout.buffer.write(data + b"\n")
    sys.stdout.buffer.flush()


def _printable(line: str) -> str:
    """A label may be any text, but must not break a line or drive the terminal."""
    if line.isprintable():
        return line
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


def _describe(result: Result) -> Iterator[str]:
    fields = [
        " + ".join(result.acts),
        _probability(result.certainty),
        "accepted" if result.accepted else f"rejected ({result.verdict})",
        *(parse.semantics for parse in result.parses[:1]),
        f'"{result.text}"',
        *(f"{item.slot}: {_resolved(item.resolved)}" for item in result.items if item.resolved),
    ]
    if result.problem:
        fields.append(_problem(result.problem))
    yield "  ".join(fields)
    if result.explain:
        ranking = ", ".join(f"{each.act} {_probability(each.prob)}" for each in result.ranking)
        yield f"  answered by: the {result.source}"
        yield f"  ranking: {ranking}"
        yield from _describe_evidence(result.explain)


def _describe_evidence(explanation: Explanation) -> Iterator[str]:
    if len(explanation.hypotheses) > 1:
        for heard in explanation.hypotheses[:_SHOWN_HYPOTHESES]:
            yield f'  heard: {heard.prob:.3f} "{heard.text}"'
    for skipped in explanation.skipped:
        yield f'  skipped: "{skipped.text}" ({skipped.reason})'
    if explanation.unknown_words:
        yield f"  unknown words: {', '.join(explanation.unknown_words)}"
    if explanation.unknown_context:
        yield f"  unknown context: {', '.join(explanation.unknown_context)}"
    if explanation.rule_parse:
        yield f"  rules: {' '.join(explanation.rule_parse.split())}"
    for evidence in explanation.evidence:
        yield f"  evidence for {evidence.target}: {evidence.score:+.2f}"
        for term in evidence.terms[:_SHOWN_TERMS]:
            yield f"    {term.contribution:+6.2f}  {term.feature}"
        if rest := evidence.terms[_SHOWN_TERMS:]:
            yield f"    {sum(term.contribution for term in rest):+6.2f}  {len(rest)} more"


def _problem(problem: Problem) -> str:
    slot = f" ({problem.slot})" if problem.slot else ""
    return f'problem: "{problem.text}"{slot}'


def _resolved(resolved: Resolved) -> str:
    unit = f" {resolved.unit}" if resolved.unit else ""
    if isinstance(resolved, ResolvedRange) and resolved.from_ != resolved.to:
        ends = {"from": resolved.from_, "to": resolved.to}
        return " ".join(f"{word} {end}{unit}" for word, end in ends.items() if end is not None)
    return " or ".join(f"{value}{unit}" for value in (resolved.value, *resolved.others))


def _probability(prob: float | None) -> str:
    return "-" if prob is None else f"{prob:.3f}"
