"""JSON Lines: each line is a `/classify` request with its `act`, its `semantics` or both."""

from pathlib import Path

from dialact.acts import read_semantics
from dialact.errors import DataError, TurnError
from dialact.intake import turn_of
from dialact.request import Request, decode
from dialact_training.dataset import Dataset, Example


class LabelledRequest(Request, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    act: str | None = None
    semantics: str | None = None
    group: str | None = None


def example_of(line: LabelledRequest) -> Example:
    turn = turn_of(line)
    reading = None if line.semantics is None else read_semantics(line.semantics)
    act = line.act or (reading and reading.act)
    if not act:
        raise TurnError("give the turn an `act` or `semantics`")
    # Without a group, equal sentences still share a fold, or held-out figures would flatter.
    return Example(
        turn, act, reading.items if reading else None, line.group or " ".join(turn.words)
    )


def read_jsonl(path: Path) -> Dataset:
    examples = []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    examples.append(example_of(decode(line, LabelledRequest)))
            except TurnError as error:
                raise DataError(f"{path}, line {number}: {error}") from None
    return Dataset(examples)
