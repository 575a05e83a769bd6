"""The poster's comparison of four classifiers and three combiners, on MRDA and on DSTC2."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact.scorers import Scorer
from dialact_training.data.corpora import Corpus
from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.data.corpora.mrda import MRDA
from dialact_training.data.dataset import Dataset, Example
from dialact_training.evaluation.metrics import calibration_error, wilson_interval
from dialact_training.evaluation.report import plot, table
from dialact_training.learners import Fitted, Learner
from dialact_training.learners.classic.boostexter import BoosTexter
from dialact_training.learners.classic.combiners import (
    Combiner,
    LinearCombination,
    Perceptron,
    Voting,
)
from dialact_training.learners.classic.cue_phrases import CuePhrases
from dialact_training.learners.classic.maxent import EDGES, MaxEnt
from dialact_training.learners.classic.mini_lm import MiniLm
from dialact_training.progress import progress

# Members come before the combiners that share them.
SYSTEMS: dict[str, Learner] = {
    "Mini LM": MiniLm(),
    "Cue phrases": CuePhrases(),
    "MaxEnt": MaxEnt(),
    "BoosTexter": BoosTexter(),
    "Voting": Voting(),
    "Linear combination": LinearCombination(),
    "MLP": Perceptron(),
}
# Percent error on true words, then on recognised words with manual and automatic segments.
_POSTER = {
    "Chance": (45.0, 42.0, 35.5),
    "Mini LM": (26.7, 29.8, 27.3),
    "Cue phrases": (26.6, 29.6, 28.5),
    "MaxEnt": (22.5, 26.5, 23.8),
    "BoosTexter": (21.7, 26.9, 24.2),
    "Voting": (23.8, 27.3, 24.4),
    "Linear combination": (21.7, 26.3, 23.6),
    "MLP": (21.3, 26.2, 23.3),
}

_REPORT = """\
# Dialogue acts in meetings

Four classifiers and three combiners, from words alone. Each is fitted on the train split, and
tuned or combined on dev. Figures are percent error on test, with 95% Wilson intervals. These take
utterances as independent, so they understate how much another set of meetings would differ.

## The poster's table

{credit} The test split has {test:,} utterances.
The poster's class map is not available, so the two tasks are close but not the same.

{poster}

![Our errors beside the poster's](errors.png)

## BoosTexter on MaxEnt's features

The poster finds that the first and last two words and the length cost BoosTexter only 0.2 points
against all n-grams. Here its error on them is {on_edges}, a change of {change:+.1f} ± {margin:.1f}
points (95%, paired).

## Recognition errors

The poster's two recogniser conditions cannot be repeated, since that output is not available. In
their place, the same systems read DSTC2's transcripts and its recogniser's real 1-best. The
poster's figures are for other data, and show only its trend. {calls_credit}

{recognition}

## Confusions on MRDA

A row is the true act, and a column the predicted one.

{confusions}
"""


class Task(NamedTuple):
    data: Dataset
    test: Sequence[Example]


class _Outcome(NamedTuple):
    true: list[str]
    predicted: list[str]
    confidence: list[float]

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return np.asarray(np.array(self.true) != np.array(self.predicted))

    @property
    def interval(self) -> NDArray[np.float64]:
        return np.multiply(100, wilson_interval(int(self.wrong.sum()), len(self.true)))

    def __str__(self) -> str:
        low, high = self.interval
        return f"{100 * self.wrong.mean():.1f} ({low:.1f} to {high:.1f})"


def load_task(corpus: Corpus, view: str) -> Task:
    train, dev, test = (corpus.load(split, view) for split in ("train", "dev", "test"))
    return Task(Dataset(train, dev, credit=corpus.credit), test)


def fit_system(learner: Learner, data: Dataset, fitted: dict[type[Learner], Fitted]) -> Scorer:
    """Fit one of `SYSTEMS`. `fitted` keeps the classifiers, for the combiners to share."""
    if isinstance(learner, Combiner):
        return learner.combine(data, [fitted[type(member)] for member in learner.members]).scorer
    fitted[type(learner)] = learner.fit(data)
    return fitted[type(learner)].scorer


def _fit_systems(data: Dataset) -> dict[str, Scorer]:
    fitted: dict[type[Learner], Fitted] = {}
    return {name: fit_system(learner, data, fitted) for name, learner in SYSTEMS.items()}


def _test(scorer: Scorer, test: Sequence[Example]) -> _Outcome:
    probs = np.array([scorer.score(example.turn).acts for example in progress(test, "Testing")])
    predicted = [scorer.acts[act] for act in probs.argmax(axis=1)]
    return _Outcome([example.act for example in test], predicted, probs.max(axis=1).tolist())


def _test_systems(scorers: dict[str, Scorer], task: Task) -> dict[str, _Outcome]:
    ((commonest, count),) = Counter(example.act for example in task.data.train).most_common(1)
    true = [example.act for example in task.test]
    chance = _Outcome(true, [commonest] * len(true), [count / len(task.data.train)] * len(true))
    return {"Chance": chance} | {name: _test(each, task.test) for name, each in scorers.items()}


def _poster_table(outcomes: dict[str, _Outcome]) -> str:
    rows = [
        (name, _POSTER[name][0], each, f"{calibration_error(each.confidence, ~each.wrong):.3f}")
        for name, each in outcomes.items()
    ]
    return table(["System", "Poster", "Ours", "Our expected calibration error"], rows)


def _draw_errors(path: Path, outcomes: dict[str, _Outcome]) -> None:
    names = list(SYSTEMS)
    errors = np.array([100 * outcomes[name].wrong.mean() for name in names])
    intervals = np.array([outcomes[name].interval for name in names])
    with plot(path) as axes:
        axes.errorbar(errors, names, xerr=abs(intervals.T - errors), fmt="o", label="Ours")
        axes.plot([_POSTER[name][0] for name in names], names, "x", label="Poster")
        axes.invert_yaxis()
        axes.set_xlabel("Test error, %")
        axes.legend()


def _recognition_table(transcripts: Task, recognised: Task) -> str:
    on_transcripts = _fit_systems(transcripts.data)
    columns = {
        "Transcripts": _test_systems(on_transcripts, transcripts),
        "1-best, trained on transcripts": _test_systems(on_transcripts, recognised),
        "1-best, trained on 1-best": _test_systems(_fit_systems(recognised.data), recognised),
    }
    rows = [
        (name, *(column[name] for column in columns.values()), *poster[1:])
        for name, poster in _POSTER.items()
    ]
    return table(["System", *columns, "Poster, manual segments", "Poster, automatic"], rows)


def _confusions(outcome: _Outcome) -> str:
    counts = Counter(zip(outcome.true, outcome.predicted, strict=True))
    acts = sorted({*outcome.true, *outcome.predicted})
    return table(["", *acts], [(true, *(counts[true, act] for act in acts)) for true in acts])


def write_report(output: Path, meetings: Task, transcripts: Task, recognised: Task) -> Path:
    """The study on any turns. `transcripts` and `recognised` are two readings of the same."""
    outcomes = _test_systems(_fit_systems(meetings.data), meetings)
    on_edges = _test(BoosTexter(features=EDGES).fit(meetings.data).scorer, meetings.test)
    changes = 100 * (on_edges.wrong.astype(float) - outcomes["BoosTexter"].wrong)
    _draw_errors(output / "errors.png", outcomes)
    text = _REPORT.format(
        credit=meetings.data.credit,
        test=len(meetings.test),
        poster=_poster_table(outcomes),
        on_edges=on_edges,
        change=changes.mean(),
        margin=1.96 * changes.std() / np.sqrt(len(changes)),
        calls_credit=transcripts.data.credit,
        recognition=_recognition_table(transcripts, recognised),
        confusions="\n\n".join(f"### {name}\n\n{_confusions(outcomes[name])}" for name in SYSTEMS),
    )
    report = output / "report.md"
    report.write_text(text, encoding="utf-8")
    return report


def run(output: Path) -> Path:
    """Write the report and its plot in the folder `output`. Gives the report's path."""
    tasks = load_task(MRDA, "words"), load_task(DSTC2, "transcript"), load_task(DSTC2, "best")
    return write_report(output, *tasks)
