"""`dialact parse`: Phoenix's stand-alone parser."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

_DROPPED = re.compile(r"[()\[\]:;?!]|#[^#]*#?")


def parse(
    grammar: Annotated[
        Path, typer.Option(metavar="DIR", help="A folder with a frames file and .gra files.")
    ],
    text: Annotated[
        str | None, typer.Argument(help="The words. Without it, each line of standard input.")
    ] = None,
    extract: Annotated[
        bool, typer.Option("--extract", help="Print only concepts and their values.")
    ] = False,
    function_words: Annotated[
        bool,
        typer.Option(
            "--function-words", help="Do not count the words in the folder's function_words."
        ),
    ] = False,
) -> None:
    """Parse text with a Phoenix grammar, and print Phoenix's output form."""
    from dialact.errors import GrammarError
    from dialact.rules import phoenix
    from dialact.rules.phoenix.sources import FUNCTION_WORDS

    sources = phoenix.read_sources(grammar)
    if not function_words:
        sources.pop(FUNCTION_WORDS, None)
    elif FUNCTION_WORDS not in sources:
        raise GrammarError(f"{grammar / FUNCTION_WORDS}: no such file")
    rules = phoenix.read_grammar(sources)
    for warning in rules.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    parser, leaves = phoenix.Parser(rules), rules.leaf_concepts()
    piped = _input_lines()
    for line in piped if text is None else [text]:
        if text is None and (line.startswith((";", "#")) or not line.strip()):
            if line.startswith(";"):
                print(line, flush=True)
            continue
        parses = parser.parse(_words_of(line))
        for number, found in enumerate(parses):
            body = phoenix.format_extract(found, leaves) if extract else phoenix.format_parse(found)
            print(f"PARSE_{number}:\n{body}\nEND_PARSE")
        print("" if parses else "No parse\n", flush=True)


def _input_lines() -> Iterator[str]:
    for line in sys.stdin.buffer:
        yield line.decode("utf-8-sig", errors="replace")


def _words_of(line: str) -> list[str]:
    """Split as the C program does: it keeps full stops, and drops noise and cut-off words."""
    words = re.split(r"[\s,\\]+", _DROPPED.sub("", line).lower())
    return [word for word in words if not word.startswith("+") and not word.endswith("-")]
