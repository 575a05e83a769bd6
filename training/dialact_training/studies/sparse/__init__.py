"""The experiments of Chen, Wang and Rudnicky (2013), repeated on DSTC2."""

from collections.abc import Sequence
from pathlib import Path

from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.data.dataset import Example
from dialact_training.studies.sparse import sections
from dialact_training.studies.sparse.experiment import Experiment

__all__ = ["run", "write_report"]

_INTRODUCTION = """\
# Sparse log-linear models for dialogue acts

The experiments of Chen, Wang and Rudnicky (2013), with {train:,} turns to train and {test:,} to
test. {credit}

Features are plain counts of 1- to 3-grams, kept if they occur in two training turns. Each strength
has the best accuracy in 3-fold cross-validation that keeps calls whole. Accuracies are in percent,
on the test turns unless marked CV. A p value is from a two-sided paired t-test over test turns."""


def run(output: Path) -> Path:
    """Write the report and its plots in the folder `output`. Gives the report's path."""
    train, test = DSTC2.load("train", "full"), DSTC2.load("test", "full")
    return write_report(output, train, test, DSTC2.credit)


def write_report(
    output: Path, train: Sequence[Example], test: Sequence[Example], credit: str = ""
) -> Path:
    """The same study on any turns."""
    output.mkdir(parents=True, exist_ok=True)
    experiment = Experiment(train, test)
    parts = [
        _INTRODUCTION.format(train=len(train), test=len(test), credit=credit),
        sections.feature_sets(experiment),
        sections.strengths(experiment, output),
        sections.structure(experiment),
        sections.other_models(experiment),
        sections.classes(experiment),
    ]
    report = output / "report.md"
    report.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return report
