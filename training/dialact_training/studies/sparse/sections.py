"""The report's sections, numbered as in the paper."""

from collections import Counter
from pathlib import Path

import numpy as np

import dialact_models
from dialact.acts import NULL
from dialact.rules import Rules
from dialact.rules.phoenix import read_sources
from dialact_training.evaluation.report import plot, table
from dialact_training.studies.sparse.experiment import (
    COMBINED,
    PLOTTED,
    Experiment,
    Hits,
    Outcome,
    p_value,
)
from dialact_training.studies.sparse.search import search_strengths

FEATURE_SETS = ("W1", "WN", "P1", "PN", "WN + PN", "CNet", COMBINED)
ELEMENT_WISE = ("MLR", "Lasso", "Ridge", "Elastic net")
STRUCTURED = ("Group lasso", "Group lasso by feature", "L1,∞", "Sparse group lasso")
_SIGNIFICANCE = 0.05


def _percent(share: float | Hits) -> str:
    return f"{100 * np.mean(share):.2f}"


def _p(ours: Hits, theirs: Hits) -> str:
    return f"{p_value(ours, theirs):.2g}"


def _section(title: str, *paragraphs: str) -> str:
    return "\n\n".join([f"## {title}", *paragraphs])


def feature_sets(experiment: Experiment) -> str:
    results = {m: [experiment.outcome(m, f) for f in FEATURE_SETS] for m in ELEMENT_WISE}
    baselines, penalised = results["MLR"], ELEMENT_WISE[1:]

    def starred(outcome: Outcome, baseline: Outcome) -> str:
        better = outcome.hits.sum() > baseline.hits.sum()
        significant = p_value(outcome.hits, baseline.hits) < _SIGNIFICANCE
        return _percent(outcome.hits) + "*" * bool(better and significant)

    majority = experiment.test_labels == np.bincount(experiment.labels).argmax()
    accuracy = np.array([[o.hits.mean() for o in results[model]] for model in ELEMENT_WISE])
    rows = [
        ["Dimension", *(f"{experiment.dimension(features):,}" for features in FEATURE_SETS)],
        ["Majority", *[_percent(majority)] * len(FEATURE_SETS)],
        *([model, *map(starred, results[model], baselines)] for model in ELEMENT_WISE),
        ["Largest gain", *(f"{100 * g:+.2f}" for g in accuracy[1:].max(axis=0) - accuracy[0])],
    ]
    details = [
        [
            features,
            model,
            f"{results[model][column].chosen.alpha:g}",
            _percent(results[model][column].chosen.accuracy),
            f"{results[model][column].nonzeros:,}",
            _p(results[model][column].hits, baselines[column].hits),
            _p(results[model][column].hits, results["Ridge"][column].hits),
        ]
        for column, features in enumerate(FEATURE_SETS)
        for model in penalised
    ]
    header = ["Features", "Model", "alpha", "CV", "Nonzero weights"]
    return _section(
        "Table 4: feature sets",
        f"A star marks a model that beats MLR with p < {_SIGNIFICANCE}.",
        table(["", *FEATURE_SETS], rows),
        table([*header, "p against MLR", "p against ridge"], details),
    )


def strengths(experiment: Experiment, output: Path) -> str:
    images = []
    for field, label in (("alpha", "Strength (alpha)"), ("nonzeros", "Nonzero weights")):
        name = f"accuracy-by-{field}.png"
        with plot(output / name) as axes:
            for model in PLOTTED:
                curve = experiment.outcome(model).curve
                along = [getattr(point, field) for point in curve]
                axes.plot(along, [100 * point.accuracy for point in curve], "o-", label=model)
            axes.set(xscale="log", xlabel=label, ylabel="Cross-validated accuracy (%)")
            axes.grid(alpha=0.3)
            axes.legend()
        images.append(f"![Accuracy against {label.lower()}]({name})")
    rows = [
        [model, f"{point.alpha:g}", _percent(point.accuracy), f"{point.nonzeros:,.0f}"]
        for model in PLOTTED
        for point in experiment.outcome(model).curve
    ]
    return _section(
        "Figure 1: strength and sparsity",
        f"The features are {COMBINED}. Counts of weights are means over the folds.",
        *images,
        table(["Model", "alpha", "CV", "Nonzero weights"], rows),
    )


def structure(experiment: Experiment) -> str:
    outcomes = {model: experiment.outcome(model) for model in ("Lasso", *STRUCTURED)}
    tried, outcomes["Group lasso, strengths searched"] = search_strengths(experiment)
    rows = [
        [
            model,
            f"{outcome.chosen.alpha:g}",
            _percent(outcome.chosen.accuracy),
            _percent(outcome.hits),
            _p(outcome.hits, outcomes["Lasso"].hits),
            f"{outcome.nonzeros:,}",
            f"{outcome.features_used:,}",
        ]
        for model, outcome in outcomes.items()
    ]
    steps = [
        [*(f"{factor:.2g}" for factor in setting.factors), f"{setting.exponent:g}", _percent(share)]
        for setting, share in tried.items()
    ]
    header = ["Model", "alpha", "CV", "Test", "p against lasso", "Nonzero weights", "Features used"]
    return _section(
        "Table 5: structured and hierarchical models",
        f"The features are {COMBINED}. A group is one of these three for one class or, "
        "by feature, one feature for all classes.",
        table(header, rows),
        "The search gives a group the strength alpha x factor x (class size / mean class size) to "
        "the power of an exponent. It tried these in turn:",
        table([*(f"{name} factor" for name in COMBINED.split(" + ")), "Exponent", "CV"], steps),
    )


def _phoenix(experiment: Experiment) -> Hits:
    rules = Rules(read_sources(Path(dialact_models.__file__).parent / "grammars" / "restaurant"))
    matches = [(rules.interpret(example.turn), example.act) for example in experiment.test]
    return np.array([(match.act if match else NULL) == act for match, act in matches])


def other_models(experiment: Experiment) -> str:
    def interval(hits: Hits) -> str:
        return f"{_percent(hits)} ± {196 * hits.std() / np.sqrt(len(hits)):.2f}"

    phoenix = _phoenix(experiment)
    rows = []
    for features, rivals in (("CNet", ()), (COMBINED, STRUCTURED)):
        sparse = {m: experiment.outcome(m, features) for m in ("Lasso", "Elastic net", *rivals)}
        name = max(sparse, key=lambda model: sparse[model].chosen.accuracy)
        best = sparse[name]
        for model in ("SVM", "MLR"):
            other = experiment.outcome(model, features)
            alpha, p = f"{other.chosen.alpha:g}", _p(other.hits, best.hits)
            rows.append([model, features, alpha, interval(other.hits), p])
        alpha = f"{best.chosen.alpha:g}"
        rows.append([f"Best sparse: {name}", features, alpha, interval(best.hits), ""])
    rows.insert(0, ["Phoenix", "restaurant grammar", "", interval(phoenix), _p(phoenix, best.hits)])
    return _section(
        "Table 6: rules and a linear SVM",
        "Accuracy ± 1.96 standard errors. Cross-validation chose the best sparse model, among "
        "those with one strength. The SVM has Platt scaling. A turn that matches no rule counts "
        "as `null`.",
        table(["Model", "Features", "alpha", "Accuracy", "p against the best sparse"], rows),
    )


def classes(experiment: Experiment) -> str:
    hits = {model: experiment.outcome(model).hits for model in ELEMENT_WISE}
    additions = ("length", "first word", "length + first word")
    for addition in additions:
        hits[f"+ {addition}"] = experiment.outcome("Elastic net", f"{COMBINED} + {addition}").hits
    acts = np.array([example.act for example in experiment.test])
    rows = [
        [act, f"{count:,}", *(_percent(column[acts == act]) for column in hits.values())]
        for act, count in Counter(acts.tolist()).most_common()
    ]
    rows.append(["all", f"{len(acts):,}", *map(_percent, hits.values())])
    tests = [
        [act, *(_p(hits[f"+ {a}"][chosen], hits["Elastic net"][chosen]) for a in additions)]
        for act, chosen in ((NULL, acts == NULL), ("hello", acts == "hello"), ("all", acts != ""))
        if chosen.any()
    ]
    return _section(
        "Table 7: accuracy for each class",
        f"The features are {COMBINED}. The last three columns add features to the elastic net.",
        table(["Class", "Turns", *hits], rows),
        "The p value of each addition, against the elastic net without it:",
        table(["Class", *additions], tests),
    )
