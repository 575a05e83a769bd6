"""The `nlu` blocks of Rasa's YAML files, read as nodes so that each example keeps its line."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from dialact.errors import DataError, TurnError
from dialact.input.turn import Turn
from dialact_training.data.readers.rasa_markup import Mention, fold, read_markup
from dialact_training.data.readers.source import Source, turn_of_text

_KINDS = ("intent", "synonym", "lookup", "regex")

_log = logging.getLogger(__name__)


class Annotated(NamedTuple):
    turn: Turn
    intent: str
    mentions: list[Mention]


class NluData:
    """What any number of files hold."""

    def __init__(self) -> None:
        self.examples: list[Annotated] = []
        self.synonyms: dict[str, str] = {}  # phrase -> value
        self.lookups: dict[str, list[str]] = defaultdict(list)

    def add_file(self, path: Path) -> None:
        source = Source(path)
        for block in _blocks(source):
            self._add_block(source, block)
        source.check()

    def _add_block(self, source: Source, block: yaml.Node) -> None:
        fields = _fields(source, block)
        kinds = [kind for kind in _KINDS if kind in fields]
        if len(kinds) != 1 or "examples" not in fields:
            source.fail(_line(block), f"a block needs `examples` and one of {', '.join(_KINDS)}")
        kind = kinds[0]
        name = _string(source, fields[kind]).strip()
        if not name:
            source.fail(_line(block), f"the {kind} has no name")
        entries = list(_entries(source, fields["examples"]))
        if kind == "regex" or not entries:
            reason = "patterns are not used" if entries else "it has no examples"
            _log.warning("%s: skipping the %s %r: %s", source.at(_line(block)), kind, name, reason)
        elif kind == "synonym":
            self.synonyms.update((fold(phrase), fold(name)) for _, phrase in entries)
        elif kind == "lookup":
            self.lookups[name] += (fold(phrase) for _, phrase in entries)
        else:
            for line, example in entries:
                try:
                    text, mentions = read_markup(example)
                    self.examples.append(Annotated(turn_of_text(text), name, mentions))
                except TurnError as error:
                    source.complain(line, error)


def _line(node: yaml.Node) -> int:
    return node.start_mark.line + 1


def _string(source: Source, node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        source.fail(_line(node), "expected text here")
    return str(node.value)


def _fields(source: Source, node: yaml.Node) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        source.fail(_line(node), "expected keys here, such as `nlu:` or `- intent:`")
    fields: dict[str, yaml.Node] = {}
    for key, value in node.value:
        name = _string(source, key).strip().lower()
        if name in fields:
            source.fail(_line(key), f"`{name}` is given twice; a new block starts with `-`")
        fields[name] = value
    return fields


def _blocks(source: Source) -> Iterator[yaml.Node]:
    text = source.read()
    try:
        # This loader leaves every scalar a string, so the intents `yes` and `no` keep their names.
        documents = list(yaml.compose_all(text, yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        source.fail(line, f"this is not valid YAML: {error.problem}")
    except yaml.reader.ReaderError as error:
        source.fail(text.count("\n", 0, error.position) + 1, f"YAML's {error.reason}")
    except RecursionError:
        raise DataError(f"{source.path} is nested too deeply") from None
    for document in documents:
        blocks = _fields(source, document).get("nlu") if document.value else None
        if isinstance(blocks, yaml.SequenceNode):
            yield from blocks.value
        elif blocks and blocks.value:
            source.fail(_line(blocks), "`nlu` must be a list of blocks, each starting with `-`")


def _entries(source: Source, node: yaml.Node) -> Iterator[tuple[int, str]]:
    """The lines of `examples: |`, or the entries of a list, each with its line."""
    if isinstance(node, yaml.SequenceNode):
        for entry in node.value:
            if isinstance(entry, yaml.MappingNode):
                entry = _fields(source, entry).get("text", entry)
            if text := _string(source, entry).strip():
                yield _line(entry), text
        return
    block = _string(source, node)
    style = getattr(node, "style", None)
    if style == ">":
        source.fail(_line(node), "write `examples: |`, since `>` joins the examples into one")
    for offset, entry in enumerate(map(str.strip, block.split("\n")), 1):
        line = _line(node) + (offset if style == "|" else 0)
        if entry.startswith("#"):
            _log.warning("%s: skipping a comment among the examples", source.at(line))
        elif entry and not entry.startswith("-"):
            source.complain(line, "an example starts with `-`, and stays on one line")
        elif text := entry[1:].strip():
            yield line, text
