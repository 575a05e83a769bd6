"""The `nlu` blocks of Rasa's YAML files, read as nodes so that each example keeps its line."""

import re
from collections.abc import Iterator

import yaml

from dialact.errors import DataError, TurnError
from dialact_training.data.readers.labels import Labelled, turn_of_text
from dialact_training.data.readers.markup import read_markup
from dialact_training.data.readers.rasa.nlu import Nlu
from dialact_training.data.readers.source import Source

_KINDS = ("intent", "synonym", "lookup", "regex")
_ESCAPES = re.compile(r"(?<!\\)(?:\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5})+")


def add_yaml(nlu: Nlu, source: Source) -> None:
    for block in _blocks(source, source.read()):
        _add_block(nlu, source, block)
    source.check()


def _add_block(nlu: Nlu, source: Source, block: yaml.Node) -> None:
    fields = _fields(source, block)
    kinds = [kind for kind in _KINDS if kind in fields]
    if len(kinds) != 1 or ("examples" not in fields and fields.keys() - {*kinds, "metadata"}):
        source.fail(_line(block), f"a block needs `examples` and one of {', '.join(_KINDS)}")
    kind = kinds[0]
    name = _unescaped(_string(source, fields[kind])).strip()
    if not name:
        source.fail(_line(block), f"the {kind} has no name")
    written = _entries(source, fields["examples"]) if "examples" in fields else ()
    entries = [(line, _unescaped(entry)) for line, entry in written]
    if not entries:
        source.note(_line(block), f"skipping the {kind} {name!r}: it has no examples")
    elif kind == "intent":
        for line, example in entries:
            _add_example(nlu, source, line, name, example)
    else:
        lists = {"synonym": nlu.synonyms, "lookup": nlu.lookups, "regex": nlu.regexes}
        lists[kind][name] += [entry for _, entry in entries]


def _add_example(nlu: Nlu, source: Source, line: int, intent: str, example: str) -> None:
    text, marks, mistake = read_markup(example)
    if mistake:
        source.note(line, f"skipping this example: {mistake}")
        return
    try:
        nlu.examples.append(Labelled(turn_of_text(text), intent, marks or None))
    except TurnError as error:
        source.complain(line, error)


def _unescaped(text: str) -> str:
    """Rasa reads Unicode escapes even where YAML would not, and joins surrogate pairs."""

    def characters(escapes: re.Match[str]) -> str:
        halves = escapes[0].encode().decode("unicode_escape")
        return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    return _ESCAPES.sub(characters, text)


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


def _blocks(source: Source, text: str) -> Iterator[yaml.Node]:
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
        keyed = isinstance(document, yaml.MappingNode)
        blocks = _fields(source, document).get("nlu") if keyed else None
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
            source.note(line, "skipping a comment among the examples")
        elif entry and not entry.startswith("-"):
            source.note(
                line, "skipping this line: an example starts with `-`, and stays on one line"
            )
        elif text := entry[1:].strip():
            yield line, text
