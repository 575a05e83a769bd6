"""An evaluation as a Markdown report with plots."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from dialact_training.evaluation import report
from dialact_training.evaluation.comparison import Comparison
from dialact_training.evaluation.figures import Evaluation
from dialact_training.evaluation.outcomes import Outcome
from dialact_training.evaluation.tables import printable, tables

_PLOTTED_ACTS = 20
_LABEL_CHARACTERS = 28


def _label(name: str) -> str:
    # Matplotlib reads text between dollar signs as a formula.
    return printable(name)[:_LABEL_CHARACTERS].replace("$", r"\$")


def _draw_reliability(axes: Axes, figures: Evaluation) -> None:
    curves = {"certainty": figures.certainty_calibration, "acts": figures.calibration}
    if figures.items:
        curves |= {"items": figures.items.calibration, "parses": figures.items.parse_calibration}
    axes.plot([0, 1], [0, 1], ":", color="grey", label="perfect")
    for name, calibration in curves.items():
        if calibration:
            probs, right, counts = np.transpose(calibration.bins)
            axes.plot(probs, right, label=f"{name}, error {calibration.error:.3f}")
            axes.scatter(probs, right, s=8 + 200 * np.sqrt(counts / counts.sum()))
    axes.set(title="Reliability", xlabel="Stated probability", ylabel="Share right")
    axes.legend()


def _draw_coverage(axes: Axes, runs: Mapping[str, Sequence[Outcome]]) -> None:
    lines = []
    for outcomes in runs.values():
        ranked = sorted(outcomes, key=lambda outcome: -outcome.certainty)
        kept = np.arange(1, len(ranked) + 1)
        lines += axes.plot(
            kept / len(ranked), np.cumsum([o.deserves_acceptance for o in ranked]) / kept
        )
    axes.set(
        title="Accuracy against coverage",
        xlabel="Share of turns kept, most certain first",
        ylabel="Share in scope and wholly right",
    )
    axes.legend(lines, map(_label, runs))


def _draw_confusions(axes: Axes, figures: Evaluation) -> None:
    involved = (act for each in figures.confusions for act in (each.true, each.predicted))
    acts = sorted(list(dict.fromkeys(involved))[:_PLOTTED_ACTS])
    mistakes = Counter({(each.true, each.predicted): each.turns for each in figures.confusions})
    counts = np.array([[mistakes[true, predicted] for predicted in acts] for true in acts])
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.6 * counts.max())
    for row, column in np.argwhere(counts):
        axes.text(column, row, counts[row, column], ha="center", va="center", size=8)
    axes.set_xticks(range(len(acts)), map(_label, acts), rotation=90)
    axes.set_yticks(range(len(acts)), map(_label, acts))
    axes.set(title="Mistakes among the most confused acts", xlabel="Taken for", ylabel="True act")


def write_report(
    folder: Path,
    figures: Evaluation,
    comparison: Comparison | None,
    runs: Mapping[str, Sequence[Outcome]],
) -> Path:
    """Write `evaluation.md` and its plots. `runs` has each model's outcomes, by its name."""
    plots = ["reliability", "coverage"]
    with warnings.catch_warnings():
        # The tables give any label whose script the plots' font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        with report.plot(folder / "reliability.png") as axes:
            _draw_reliability(axes, figures)
        with report.plot(folder / "coverage.png") as axes:
            _draw_coverage(axes, runs)
        if figures.confusions:
            plots.append("confusions")
            with report.plot(folder / "confusions.png", width=8, height=8) as axes:
                _draw_confusions(axes, figures)

    parts = [f"# Evaluation of {report.escape(figures.model.name)}"]
    if comparison:
        parts.append(report.escape(comparison.verdict))
    for table in reversed([*tables(figures, comparison)]):
        parts += [f"## {table.title}", report.table(table.header, table.rows)]
    parts += ["## Plots", *(f"![{name.title()}]({name}.png)" for name in plots)]
    path = folder / "evaluation.md"
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return path
