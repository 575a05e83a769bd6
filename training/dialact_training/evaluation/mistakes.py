"""The turns that a model has wrong, the most harmful first."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from dialact.acts import Item, Reading, spell
from dialact_training.evaluation.outcomes import Outcome
from dialact_training.spreadsheet import write_sheet


class Mistake(Struct, frozen=True):
    """`missed` and `extra` are items, in the notation of `semantics`."""

    text: str
    true_act: str
    given_act: str
    missed: str
    extra: str
    certainty: float
    accepted: bool
    system_act: str


def _spelled(items: Sequence[Item]) -> str:
    return spell(Reading("", tuple(items))) if items else ""


def _mistake(outcome: Outcome) -> Mistake:
    turn, result, judged = outcome.true.turn, outcome.result, outcome.judges_items
    return Mistake(
        text=turn.hypotheses[0].text or " ".join(turn.words),
        true_act=outcome.true.act,
        given_act=result.act,
        missed=_spelled(outcome.agreement.missed if judged else ()),
        extra=_spelled(outcome.agreement.extra if judged else ()),
        certainty=round(outcome.certainty, 4),
        accepted=result.accepted,
        system_act=_spelled(turn.context.system_act),
    )


def mistakes(outcomes: Sequence[Outcome]) -> list[Mistake]:
    """Those that were accepted, then the rest, each from the most confident down."""
    wrong = [outcome for outcome in outcomes if not outcome.all_right]
    wrong.sort(key=lambda outcome: (not outcome.result.accepted, -outcome.certainty))
    return list(map(_mistake, wrong))


def holds_only_mistakes(path: Path) -> bool:
    """Whether nothing is lost with the file: it is absent, empty, or an earlier run's mistakes."""
    if not path.is_file():
        return True
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header = file.readline(1_000)
    return not header or tuple(re.findall(r"\w+", header)) == Mistake.__struct_fields__


def write_mistakes(path: Path, wrong: Sequence[Mistake]) -> None:
    header = Mistake.__struct_fields__
    rows = ([getattr(mistake, name) for name in header] for mistake in wrong)
    write_sheet(path, header, rows)
