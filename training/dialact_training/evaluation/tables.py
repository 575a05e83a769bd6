"""An evaluation as tables, for a terminal or a report."""

from collections.abc import Iterator
from typing import NamedTuple

from dialact_training.evaluation.comparison import Comparison
from dialact_training.evaluation.figures import Calibration, Evaluation, Share
from dialact_training.evaluation.mistakes import Mistake

_SHOWN_CONFUSIONS = 10
_SHOWN_CHARACTERS = 60
_ABSENT = "-"


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def _cell(figure: Share | Calibration | float | None) -> str:
    match figure:
        case None:
            return _ABSENT
        case Share():
            return f"{figure.value:.2%} ({100 * figure.low:.1f} to {100 * figure.high:.1f})"
        case Calibration():
            return f"{figure.error:.4f}"
    return f"{figure:.2%}"


def _summary(figures: Evaluation) -> dict[str, str]:
    rows: dict[str, Share | Calibration | float | None] = {
        "Wrong and accepted, of all turns": figures.wrong_and_accepted,
        "Calibration error of certainty": figures.certainty_calibration,
        "Accuracy (95% interval)": figures.accuracy,
        "Macro F1": figures.macro_f1,
        "Calibration error of acts": figures.calibration,
        "Accepted": figures.accepted,
        "Accuracy of accepted turns": figures.accuracy_accepted,
    }
    if figures.null_refused:
        rows |= {
            "Not null: accuracy": figures.in_scope_accuracy,
            "Not null: accepted": figures.in_scope_accepted,
            "Not null: right and accepted": figures.in_scope_right_and_accepted,
            "Null: refused": figures.null_refused,
        }
    if items := figures.items:
        rows |= {
            "Item precision": items.precision,
            "Item recall": items.recall,
            "Item F1": items.f1,
            "Exact set": items.exact,
            "Exact set, turns with items": items.exact_with_items,
            "Exact set, accepted turns": items.exact_accepted,
            "Calibration error of items": items.calibration,
            "Calibration error of top parses": items.parse_calibration,
        }
    if spans := figures.spans:
        rows |= {"Slot F1": spans.f1, "Exact act and slots": spans.exact}
    if figures.rules_accuracy:
        rows |= {
            "Answered by rules": figures.rules_answered,
            "Accuracy of rules": figures.rules_accuracy,
        }
    return {name: _cell(figure) for name, figure in rows.items()}


def _mistake_row(mistake: Mistake) -> tuple[str, ...]:
    text = mistake.text
    if len(text) > _SHOWN_CHARACTERS:
        text = text[: _SHOWN_CHARACTERS - 3] + "..."
    faults = [
        f"{name} {items}"
        for name, items in (("missed", mistake.missed), ("added", mistake.extra))
        if items
    ]
    if mistake.true_act != mistake.given_act:
        faults = [f"{mistake.true_act} taken for {mistake.given_act}"]
    return f"{mistake.certainty:.3f}", "yes" if mistake.accepted else "no", text, "; ".join(faults)


def tables(figures: Evaluation, comparison: Comparison | None) -> Iterator[Table]:
    """The details come first, so that a terminal ends on the summary."""
    yield Table(
        "Acts",
        ("Act", "Turns", "Precision", "Recall", "F1"),
        [
            (act.act, f"{act.turns:,}", _cell(act.precision), _cell(act.recall), _cell(act.f1))
            for act in figures.acts
        ],
    )
    if figures.slots:
        yield Table(
            "Slots",
            ("Slot", "Values", "Precision", "Recall", "F1"),
            [
                (s.slot, f"{s.values:,}", _cell(s.precision), _cell(s.recall), _cell(s.f1))
                for s in figures.slots
            ],
        )
    if worst := figures.confusions[:_SHOWN_CONFUSIONS]:
        rows = [(each.true, each.predicted, f"{each.turns:,}") for each in worst]
        yield Table("Worst confusions", ("True act", "Taken for", "Turns"), [*rows])
    if wrong := figures.confident_mistakes:
        header = ("Certainty", "Accepted", "Text", "Mistake")
        yield Table("Most confident mistakes", header, list(map(_mistake_row, wrong)))
    yield Table(
        "Verdicts",
        ("Verdict", "Turns", "In scope and right"),
        [(each.verdict, f"{each.turns:,}", _cell(each.right)) for each in figures.verdicts],
    )

    models = [figures, comparison.other] if comparison else [figures]
    columns = [_summary(each) for each in models]
    names = dict.fromkeys(name for column in columns for name in column)
    yield Table(
        f"Summary of {figures.turns:,} turns",
        ("Measure", *(f"{each.model.name} {each.model.version}" for each in models)),
        [(name, *(column.get(name, _ABSENT) for column in columns)) for name in names],
    )
    if comparison:
        yield Table(
            "Turns that only one model has right (McNemar's exact test)",
            ("Measure", "First", "Second", "p"),
            [
                (each.measure, f"{each.wins:,}", f"{each.losses:,}", f"{each.p_value:.2g}")
                for each in (*comparison.differences, *comparison.acceptance)
            ],
        )


def printable(label: str) -> str:
    """A label in which no control character can move a terminal's cursor."""
    return label if label.isprintable() else repr(label)


def as_text(table: Table) -> str:
    lines = [[printable(cell) for cell in line] for line in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligned = ("  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    return "\n".join([table.title, *aligned])
