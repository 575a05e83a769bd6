"""The `dialact` command. Each subcommand imports what it needs when it runs, to start quickly."""

import io
import sys
from typing import Annotated

import typer

from dialact.cli.classify import classify
from dialact.cli.evaluate import evaluate
from dialact.cli.inspect import inspect
from dialact.cli.parse import parse
from dialact.cli.reload import reload
from dialact.cli.serve import serve
from dialact.cli.suggest import suggest
from dialact.cli.training import fetch, study, train
from dialact.cli.write import write
from dialact.errors import DialactError

app = typer.Typer(
    help="Dialogue acts, slots and values from speech recogniser output.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(serve)
app.command()(reload)
app.command()(classify)
app.command()(parse)
app.command()(inspect)
app.command()(fetch)
app.command()(write)
app.command()(train)
app.command()(evaluate)
app.command()(suggest)
app.command()(study)

_TRAINING_PACKAGES = (
    *("hassil", "huggingface_hub", "joblib", "matplotlib", "numba", "onnxruntime", "rich"),
    *("scipy", "sklearn", "threadpoolctl", "tokenizers", "yaml"),
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"dialact {version('dialact')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may be any text
    try:
        app(prog_name="dialact")
    except (DialactError, OSError) as error:
        sys.exit(f"dialact: {error}")
    except MemoryError:
        sys.exit("dialact: out of memory; allow the process more, or give it less data")
    except ModuleNotFoundError as error:
        if (package := (error.name or "").partition(".")[0]) not in _TRAINING_PACKAGES:
            raise
        sys.exit(f"dialact: this needs {package}; install dialact with the extra `train`")
