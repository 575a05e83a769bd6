"""`dialact suggest`: the turns of some traffic that are most worth labelling."""

from pathlib import Path
from typing import Annotated

import typer

from dialact.classifier import Classifier
from dialact.errors import DataError
from dialact.files import check_writable


def suggest(
    model: Annotated[str, typer.Argument(help="A bundled model's name, or a .dialact file.")],
    turns: Annotated[
        list[Path],
        typer.Argument(
            exists=True, help="The folder of `serve --record`, or files with a turn to a line."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The file to write.")
    ],
    count: Annotated[
        int, typer.Option("--count", "-n", metavar="N", min=1, help="How many turns to pick.")
    ] = 200,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="NAME|FOLDER|none", help="The encoder that finds similar turns."),
    ] = None,
) -> None:
    """Pick the turns most worth labelling, and write them with the model's readings."""
    from dialact_training.data.readers.review import holds_no_work, write_review
    from dialact_training.data.readers.unlabelled import read_requests
    from dialact_training.progress import progress
    from dialact_training.teaching.teacher import load_teacher
    from dialact_training.traffic import suggest

    if output.suffix.lower() != ".csv":
        raise DataError(f"the output is a CSV file, so end its name in .csv, unlike {output}")
    check_writable(output)
    if not holds_no_work(output):
        raise DataError(f"{output} exists and may hold labels; choose another name, or remove it")
    classifier, encoder = Classifier.load(model), load_teacher(teacher)
    traffic = progress((each for path in turns for each in read_requests(path)), "Reading turns")
    suggestions = suggest(classifier, traffic, count, encoder)
    if not suggestions:
        raise DataError(f"there is no turn with words in {', '.join(map(str, turns))}")
    written = write_review(output, suggestions)
    print(f"Wrote {written:,} turns to {output}.")
    print("Correct each row, put an x in its `checked` cell, and give the file to `dialact train`.")
