"""`dialact evaluate`: how good a model is, and whether it beats another."""

import json
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from dialact.acts import NULL
from dialact.classifier import Classifier
from dialact.files import check_writable


def evaluate(
    model: Annotated[str, typer.Argument(help="A bundled model's name, or a .dialact file.")],
    data: Annotated[list[str], typer.Argument(help="Labelled files, or CORPUS[:SPLIT[:VIEW]].")],
    against: Annotated[str | None, typer.Option(help="A model to compare it with.")] = None,
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit with 1 if it is clearly the worse model.")
    ] = False,
    errors: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write every mistake to this file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    report: Annotated[Path | None, typer.Option(help="A folder for a report with plots.")] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Replaces the first model's own threshold.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="The column of the turns.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The column of the labels.")] = None,
    language: Annotated[
        str | None, typer.Option(help="Which language of a Dialogflow export to read.")
    ] = None,
) -> None:
    """Score a model on labelled turns, just as the service would answer them."""
    from dialact_training.data.corpora import load_sources
    from dialact_training.evaluation import answer, compare, measure
    from dialact_training.evaluation.mistakes import holds_only_mistakes, mistakes, write_mistakes
    from dialact_training.evaluation.tables import as_text, tables

    if fail_if_worse and not against:
        raise typer.BadParameter("needs --against MODEL", param_hint="--fail-if-worse")
    inputs = [Path(name) for name in (model, *data, against or model)]
    if errors and errors.exists() and any(p.exists() and p.samefile(errors) for p in inputs):
        raise typer.BadParameter(f"{errors} is an input, and would be lost", param_hint="--errors")
    if errors:
        check_writable(errors)
        if not holds_only_mistakes(errors):
            raise typer.BadParameter(
                f"{errors} exists and is no file of mistakes, so it may hold labels; "
                "choose another name, or remove it",
                param_hint="--errors",
            )
    classifier = Classifier.load(model, threshold=threshold)
    rival = Classifier.load(against) if against else None
    examples = load_sources(
        data, "test", text_column=text_column, label_column=label_column, language=language
    ).train
    outcomes = answer(classifier, examples)
    figures, comparison, runs = measure(outcomes), None, {model: outcomes}
    if against and rival:
        runs[against] = answer(rival, examples)
        comparison = compare(outcomes, runs[against], (model, against))

    if as_json:
        document = msgspec.structs.asdict(figures) | {"against": comparison}
        print(json.dumps(msgspec.to_builtins(document), indent=2))
    else:
        print(*map(as_text, tables(figures, comparison)), sep="\n\n")
        if comparison:
            print(f"\n{comparison.verdict}")
    if unknown := sorted({example.act for example in examples} - {*classifier.acts, NULL}):
        shown = ", ".join(map(repr, unknown[:10]))
        print(f"{model} lacks {len(unknown)} of the data's labels: {shown}", file=sys.stderr)
    if report:
        from dialact_training.evaluation.plots import write_report

        print(f"Wrote {write_report(report, figures, comparison, runs)}", file=sys.stderr)
    if errors:
        wrong = mistakes(outcomes)
        write_mistakes(errors, wrong)
        print(f"Wrote {len(wrong):,} mistakes to {errors}", file=sys.stderr)
    if fail_if_worse and comparison and comparison.worse:
        raise typer.Exit(1)
