"""JSON Lines: each line is a `/classify` request with its `act`, its `semantics` or both."""

from pathlib import Path

from dialact.acts import read_semantics
from dialact.errors import TurnError
from dialact.input.intake import turn_of
from dialact.input.request import LabelledRequest, decode
from dialact_training.data.dataset import Dataset, Example
from dialact_training.data.readers.source import Source, group_of


def example_of(line: LabelledRequest) -> Example:
    turn = turn_of(line)
    reading = read_semantics(line.semantics) if line.semantics else None
    act = (line.act or "").strip() or (reading and reading.act)
    if not act:
        raise TurnError("give the turn an `act` or `semantics`")
    group = group_of(turn) if line.group in (None, "") else str(line.group)
    return Example(turn, act, reading.items if reading else None, group)


def read_jsonl(path: Path) -> Dataset:
    source, examples = Source(path), []
    # Not splitlines(), which also breaks at characters that a JSON string may hold.
    for number, line in enumerate(source.read().split("\n"), 1):
        if not (line := line.strip()):
            continue
        if not (line.startswith("{") and line.endswith("}")):
            source.fail(number, "each line must be one whole JSON object, from `{` to `}`")
        try:
            examples.append(example_of(decode(line, LabelledRequest)))
        except TurnError as error:
            source.complain(number, error)
    source.check()
    return Dataset(examples)
