"""The subcommands that make models: the one place where the runtime reaches for training."""

from collections import Counter
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import replace

from dialact.artifact import pack, write_file
from dialact.classifier import Classifier
from dialact.errors import DataError

_SHOWN_CONFUSIONS = 5


class Study(StrEnum):
    SPARSE = "sparse"
    MEETINGS = "meetings"


def fetch(
    corpus: Annotated[str, typer.Argument(help="dstc2 or mrda.")],
    source: Annotated[
        Path | None,
        typer.Option("--from", help="A folder with the corpus's archives, or their contents."),
    ] = None,
) -> None:
    """Download a public corpus, and keep it in DIALACT_DATA_DIR or the user's cache."""
    from dialact_training.data.corpora import CORPORA
    from dialact_training.data.corpora.fetch import fetch

    if (found := CORPORA.get(corpus.lower())) is None:
        raise DataError(f"unknown corpus {corpus!r}; choose from {', '.join(CORPORA)}")
    counts = ", ".join(f"{count:,} {split}" for split, count in found.counts.items())
    print(f"{found.name}: {counts} turns in {fetch(found, source)}")


def train(
    data: Annotated[
        str,
        typer.Argument(
            help="A CSV, TSV, JSON Lines or Rasa file, a corpus, a grammar's folder or a recipe."
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .dialact file to write.")],
    learner: Annotated[str | None, typer.Option(help="The kind of model.")] = None,
    penalty: Annotated[str | None, typer.Option(help="The log-linear model's penalty.")] = None,
    grammar: Annotated[str | None, typer.Option(help="A grammar's folder, as fallback.")] = None,
    ontology: Annotated[str | None, typer.Option(help="A TOML file of values, synonyms.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The column of the turns.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The column of the labels.")] = None,
) -> None:
    """Fit a model, and write it as one file."""
    from dialact_training.recipe import recipe_for, with_learner
    from dialact_training.train import train

    if output.exists() and output.suffix != ".dialact":
        raise DataError(f"{output} exists and is no .dialact file; choose another output")
    options: dict[str, Any] = {
        "grammar": grammar,
        "ontology": ontology,
        "text_column": text_column,
        "label_column": label_column,
    }
    recipe = recipe_for(data, name=output.stem)
    recipe = replace(recipe, **{name: value for name, value in options.items() if value})
    trained = train(with_learner(recipe, learner, penalty))
    for warning in trained.warnings:
        typer.echo(f"dialact: {warning}", err=True)
    packed = pack(trained.artifact)
    card = Classifier.from_bytes(packed).card
    write_file(output, packed)
    print(
        f"Wrote {output}: version {card.version}, {len(card.acts)} acts, "
        f"{card.nonzero_weights:,} weights, {len(packed) / 1000:,.0f} kB"
    )
    if trained.held_out:
        accuracy = card.provenance["held_out_accuracy"]
        print(f"Held-out accuracy: {accuracy:.1%} of {len(trained.held_out):,} turns")
    confusions = Counter(pair for pair in trained.held_out if pair[0] != pair[1])
    if confusions:
        print("Worst confusions:")
    for (true, predicted), count in confusions.most_common(_SHOWN_CONFUSIONS):
        print(f"{count:>7}  {true!r} taken for {predicted!r}")


def study(
    name: Annotated[Study, typer.Argument(help="The paper whose experiments to repeat.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write in.")] = Path(
        "reports"
    ),
) -> None:
    """Repeat a paper's experiments, and write a report with plots."""
    report = import_module(f"dialact_training.studies.{name}").run(output / name)
    print(f"Wrote {report}")
