"""The files of a Dialogflow ES export, as one agent in one language."""

import re
from pathlib import Path, PurePosixPath
from typing import TypeVar

from msgspec import Struct

from dialact.errors import DataError, TurnError
from dialact.input.request import decode
from dialact_training.data.readers.folders import Files
from dialact_training.data.readers.labels import fold
from dialact_training.data.readers.source import Source

T = TypeVar("T")

REFERENCE = re.compile(r"(?<!\w)@([\w-]+(?:\.[\w-]+)*)(?::([\w-]+))?")  # @entity:parameter
_IN_LANGUAGE = re.compile(r"(.+)_(?:usersays|entries)_([\w-]+)")


class Piece(Struct):
    text: str = ""
    alias: str | None = None
    meta: str | None = None

    @property
    def entity(self) -> str | None:
        name = (self.meta or "@sys.any").removeprefix("@")
        return name if self.alias and self.text.strip() and name != "sys.ignore" else None


class Sentence(Struct, rename="camel"):
    data: list[Piece] = []
    is_template: bool = False


class Parameter(Struct, rename="camel"):
    name: str = ""
    data_type: str | None = None
    required: bool = False
    value: str | None = None  # "$name" for what the caller said
    default_value: str | None = None

    @property
    def entity(self) -> str:
        return (self.data_type or "@sys.any").removeprefix("@")


class _Response(Struct):
    parameters: list[Parameter] = []


class Intent(Struct, rename="camel"):
    name: str
    user_says: list[Sentence] = []
    fallback_intent: bool = False
    priority: int = 0  # negative if the intent is turned off
    contexts: list[object] = []
    responses: list[_Response] = []

    @property
    def parameters(self) -> list[Parameter]:
        return [each for response in self.responses for each in response.parameters]


class _Entry(Struct):
    value: str
    synonyms: list[str] = []


class Entity(Struct, rename="camel"):
    name: str
    entries: list[_Entry] = []
    is_regexp: bool = False
    automated_expansion: bool = False
    allow_fuzzy_extraction: bool = False

    @property
    def is_composite(self) -> bool:
        return not self.is_regexp and any(REFERENCE.search(entry.value) for entry in self.entries)


class _Agent(Struct):
    language: str = "en"


def export_in(files: Files) -> Files:
    """The files of the export that a folder holds, if any, by their paths in the folder."""
    roots = {name.parent.parent for name in files if name.match("intents/*.json")}
    agents = {root for root in roots if root / "agent.json" in files}
    roots = agents or {n.parent.parent for n in files if n.match("intents/*_usersays_*.json")}
    if len(roots) > 1:
        raise DataError(f"{' and '.join(sorted(map(str, roots)))} are exports; give one of them")
    if any(name.match("trainingPhrases/*.json") for name in files):
        raise DataError(
            "this is a Dialogflow CX export, and dialact reads those of ES. Write its sentences to "
            "a CSV file with the columns text and intent, and mark each value as [words](slot)"
        )
    return {
        name: source
        for root in roots
        for name, source in files.items()
        if name in (root / "agent.json", root / "package.json")
        or (name.parent in (root / "intents", root / "entities") and name.suffix == ".json")
    }


def _decode(source: Source, shape: type[T]) -> T:
    try:
        return decode(source.read(), shape)
    except TurnError as error:
        raise DataError(f"{source.path}: {error}") from None


def _is_object(source: Source) -> bool:
    """A language's part is an array. An intent may have such a name too: `list_entries_today`."""
    return source.read().lstrip().startswith("{")


class Export:
    """An agent in one language. Newer exports keep each language's part in a file of its own."""

    def __init__(self, path: Path, files: Files, language: str | None) -> None:
        self.intents: dict[str, Intent] = {}  # by the stems of their files
        entities: dict[str, Entity] = {}
        parts: list[tuple[PurePosixPath, str, str]] = []  # a file, its owner and its language
        default = _Agent().language
        for name, source in files.items():
            if name.parent.name not in ("intents", "entities"):
                default = _decode(source, _Agent).language if name.stem == "agent" else default
            elif (part := _IN_LANGUAGE.fullmatch(name.stem)) and not _is_object(source):
                parts.append((name, part[1], part[2].lower()))
            elif name.parent.name == "intents":
                self.intents[name.stem] = intent = _decode(source, Intent)
                if not intent.name.strip():
                    raise DataError(f"{source.path}: the intent has no name")
            else:
                entities[name.stem] = _decode(source, Entity)
        spoken = {code for name, _, code in parts if name.parent.name == "intents"}
        self.language = _choose(path, spoken or {default.lower()}, language)
        for name, owner, code in parts:
            if code not in (self.language, self.language.partition("-")[0]):  # en-gb adds to en
                continue
            if name.parent.name == "intents":
                intent = self.intents.setdefault(owner, Intent(owner))
                intent.user_says += _decode(files[name], list[Sentence])
            else:
                entity = entities.setdefault(owner, Entity(owner))
                entity.entries += _decode(files[name], list[_Entry])
        self.entities = {entity.name: entity for entity in entities.values()}

    def listed(self, name: str) -> dict[str, str]:
        """An entity's value for each of its phrases."""
        entity = self.entities.get(name)
        entries = entity.entries if entity and not entity.is_regexp else ()
        plain = [e for e in entries if e.value.strip() and not REFERENCE.search(e.value)]
        synonyms = {fold(each): e.value.strip() for e in plain for each in e.synonyms if fold(each)}
        return {fold(entry.value): entry.value.strip() for entry in plain} | synonyms


def _choose(path: Path, spoken: set[str], wanted: str | None) -> str:
    code = (wanted or "").lower().replace("_", "-")
    root = code.partition("-")[0]
    near = {each for each in spoken if not code or each.partition("-")[0] == root}
    if code in spoken or len(near) == 1:
        return code if code in spoken else near.pop()
    raise DataError(
        f"{path} has sentences in {', '.join(sorted(spoken))}, and a model has one language; "
        f"choose with --language, as in `--language {min(spoken)}`"
    )
