"""The subcommands that make models: the one place where the runtime reaches for training."""

import logging
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import replace

from dialact.artifact import pack
from dialact.classifier import Classifier
from dialact.errors import DataError
from dialact.files import check_writable, write_file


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
        list[str],
        typer.Argument(help="Labelled files or folders, a corpus, a grammar's folder or a recipe."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .dialact file to write.")],
    teacher: Annotated[
        str | None, typer.Option(metavar="NAME|FOLDER|none", help="The sentence encoder.")
    ] = None,
    unlabelled: Annotated[
        str | None, typer.Option(metavar="FILE", help="Traffic, for the teacher to label.")
    ] = None,
    learner: Annotated[str | None, typer.Option(help="The kind of model of the act.")] = None,
    penalty: Annotated[str | None, typer.Option(help="The log-linear model's penalty.")] = None,
    grammar: Annotated[str | None, typer.Option(help="A grammar's folder, as fallback.")] = None,
    ontology: Annotated[str | None, typer.Option(help="A TOML file of values, synonyms.")] = None,
    language: Annotated[str | None, typer.Option(help="The data's language, such as de.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The column of the turns.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The column of the labels.")] = None,
) -> None:
    """Fit a model, and write it as one file."""
    if output.exists() and output.suffix != ".dialact":
        raise DataError(f"{output} exists and is no .dialact file; choose another output")
    check_writable(output)
    from dialact_training.advice import next_steps
    from dialact_training.recipe import recipe_for
    from dialact_training.teaching.synonyms import suggest_synonyms
    from dialact_training.train import train

    logging.basicConfig(format="dialact: %(message)s")
    logging.getLogger("dialact_training").setLevel(logging.INFO)
    options: dict[str, Any] = {
        "teacher": teacher,
        "unlabelled": unlabelled,
        "grammar": grammar,
        "ontology": ontology,
        "language": language,
        "text_column": text_column,
        "label_column": label_column,
    }
    recipe = recipe_for(data, name=output.stem)
    recipe = replace(recipe, **{name: value for name, value in options.items() if value})
    trained = train(recipe, learner=learner, penalty=penalty)
    packed = pack(trained.artifact)
    card = Classifier.from_bytes(packed).card
    write_file(output, packed)
    print(
        f"Wrote {output}: version {card.version}, {len(card.acts)} acts, "
        f"{card.nonzero_weights:,} weights, {len(packed) / 1000:,.0f} kB"
    )
    for slot, kind in card.slot_kinds.items():
        origin = "" if slot in trained.data.kinds else ", inferred from the data"
        count = f" of {len(card.slots[slot]):,} values" if kind == "list" else ""
        print(f"Slot {slot!r}: {kind}{count}{origin}")
    for slot, value, words in suggest_synonyms(trained.data.teacher, trained.artifact):
        print(f"Possible synonyms of {slot}={value!r}, for the ontology: {', '.join(words)}")
    for line in trained.describe():
        print(line)
    if trained.held_out and (steps := next_steps(trained.data, trained.held_out, card.slot_kinds)):
        print("Next steps:", *(f"  {n}. {step}" for n, step in enumerate(steps, 1)), sep="\n")


def study(
    name: Annotated[Study, typer.Argument(help="The paper whose experiments to repeat.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write in.")] = Path(
        "reports"
    ),
) -> None:
    """Repeat a paper's experiments, and write a report with plots."""
    report = import_module(f"dialact_training.studies.{name}").run(output / name)
    print(f"Wrote {report}")
