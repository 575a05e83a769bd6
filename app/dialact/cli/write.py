"""`dialact write`: more training examples, from a language model."""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace


def write(
    data: Annotated[list[str], typer.Argument(help="A recipe, or labelled files or folders.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The file to write.")
    ],
    url: Annotated[
        str,
        typer.Option(
            "--url", metavar="URL", help="An OpenAI-compatible API, as http://localhost:8080/v1."
        ),
    ],
    model: Annotated[str, typer.Option(metavar="NAME", help="The language model to ask there.")],
    count: Annotated[
        int,
        typer.Option("--count", "-n", metavar="N", min=1, max=200, help="Sentences an intent."),
    ] = 50,
    language: Annotated[str | None, typer.Option(help="The data's language, such as de.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The column of the turns.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The column of the labels.")] = None,
) -> None:
    """Have a language model write more examples. Its key is read from OPENAI_API_KEY."""
    from dialact_training.recipe import recipe_for
    from dialact_training.writing import Endpoint, write_examples
    from dialact_training.writing.endpoint import KEY_VARIABLE
    from dialact_training.writing.report import describe

    logging.basicConfig(format="dialact: %(message)s")
    logging.getLogger("dialact_training").setLevel(logging.INFO)
    endpoint = Endpoint(url, model, os.environ.get(KEY_VARIABLE, ""))
    recipe = recipe_for(data, name=output.stem)
    recipe = replace(
        recipe,
        language=language or recipe.language,
        text_column=text_column or recipe.text_column,
        label_column=label_column or recipe.label_column,
    )
    for line in describe(write_examples(recipe, output, endpoint, count), output):
        print(line)
