"""A Dialogflow ES export: intents are acts, parameters are slots, and entities give their kinds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import TypeVar

from msgspec import Struct

from dialact.acts import NULL
from dialact.errors import DataError, TurnError
from dialact.input.request import decode
from dialact.slots.kinds import PatternKind, SlotKind
from dialact_training.data.dataset import Dataset
from dialact_training.data.merging import common_kind
from dialact_training.data.readers.folders import Files
from dialact_training.data.readers.labels import (
    Labelled,
    Listed,
    Mark,
    dataset_of,
    fold,
    given,
    turn_of_text,
)
from dialact_training.data.readers.patterns import misfit
from dialact_training.data.readers.source import Source, log

T = TypeVar("T")

_TYPES: dict[str, SlotKind] = {
    **dict.fromkeys(("sys.number", "sys.number-integer", "sys.cardinal"), "number"),
    **dict.fromkeys(("sys.number-sequence", "sys.phone-number"), "digits"),
}
_ENGLISH_TYPES: dict[str, SlotKind] = {
    "sys.ordinal": "ordinal",
    "sys.unit-currency": "money",
    "sys.date": "date",
    "sys.time": "time",
    "sys.duration": "duration",
}
_IN_LANGUAGE = re.compile(r"(.+)_(?:usersays|entries)_([\w-]+)")
_REFERENCE = re.compile(r"(?<!\w)@([\w-]+(?:\.[\w-]+)*)(?::([\w-]+))?")  # @entity:parameter


class _Piece(Struct):
    text: str = ""
    alias: str | None = None
    meta: str | None = None

    @property
    def entity(self) -> str | None:
        name = (self.meta or "@sys.any").removeprefix("@")
        return name if self.alias and self.text.strip() and name != "sys.ignore" else None


class _Sentence(Struct, rename="camel"):
    data: list[_Piece] = []
    is_template: bool = False


class _Intent(Struct, rename="camel"):
    name: str
    user_says: list[_Sentence] = []
    fallback_intent: bool = False
    priority: int = 0  # negative if the intent is turned off
    contexts: list[object] = []


class _Entry(Struct):
    value: str
    synonyms: list[str] = []


class _Entity(Struct, rename="camel"):
    name: str
    entries: list[_Entry] = []
    is_regexp: bool = False
    automated_expansion: bool = False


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


class _Export:
    """An agent in one language. Newer exports keep each language's part in a file of its own."""

    def __init__(self, path: Path, files: Files, language: str | None) -> None:
        self.intents: dict[str, _Intent] = {}  # by the stems of their files
        entities: dict[str, _Entity] = {}
        parts: list[tuple[PurePosixPath, str, str]] = []  # a file, its owner and its language
        default = _Agent().language
        for name, source in files.items():
            if name.parent.name not in ("intents", "entities"):
                default = _decode(source, _Agent).language if name.stem == "agent" else default
            elif part := _IN_LANGUAGE.fullmatch(name.stem):
                parts.append((name, part[1], part[2].lower()))
            elif name.parent.name == "intents":
                self.intents[name.stem] = _decode(source, _Intent)
            else:
                entities[name.stem] = _decode(source, _Entity)
        spoken = {code for name, _, code in parts if name.parent.name == "intents"}
        self.language = _choose(path, spoken or {default.lower()}, language)
        for name, owner, code in parts:
            if code not in (self.language, self.language.partition("-")[0]):  # en-gb adds to en
                continue
            if name.parent.name == "intents":
                intent = self.intents.setdefault(owner, _Intent(owner))
                intent.user_says += _decode(files[name], list[_Sentence])
            else:
                entity = entities.setdefault(owner, _Entity(owner))
                entity.entries += _decode(files[name], list[_Entry])
        self.entities = {entity.name: entity for entity in entities.values()}

    def listed(self, name: str) -> dict[str, str]:
        """An entity's value for each of its phrases."""
        entity = self.entities.get(name)
        entries = entity.entries if entity and not entity.is_regexp else ()
        plain = [e for e in entries if e.value.strip() and not _REFERENCE.search(e.value)]
        synonyms = {fold(each): e.value.strip() for e in plain for each in e.synonyms if fold(each)}
        return {fold(entry.value): entry.value.strip() for entry in plain} | synonyms

    def kind(self, name: str, phrases: set[str]) -> SlotKind:
        entity = self.entities.get(name)
        if name.startswith("sys.") or not entity or not entity.entries:
            english = self.language.partition("-")[0] == "en"
            return (_TYPES | _ENGLISH_TYPES if english else _TYPES).get(name, "text")
        if entity.is_regexp:
            pattern = "|".join(entry.value for entry in entity.entries)
            if not (reason := misfit(pattern, phrases)):
                return PatternKind(pattern)
            log.warning("taking any words for the regexp entity %r: %s", name, reason)
        composite = any(_REFERENCE.search(entry.value) for entry in entity.entries)
        return "text" if entity.is_regexp or entity.automated_expansion or composite else "list"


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


def _filled_in(template: str, samples: Mapping[str, str]) -> Iterator[_Piece]:
    """An old agent's template names entities where a sentence has their values."""
    cursor = 0
    for reference in _REFERENCE.finditer(template):
        if reference[1] not in samples:
            raise TurnError(f"no sentence or entry gives a value of @{reference[1]}")
        yield _Piece(template[cursor : reference.start()])
        yield _Piece(samples[reference[1]], reference[2], reference[1])
        cursor = reference.end()
    yield _Piece(template[cursor:])


def _intents_in_use(path: Path, export: _Export) -> list[_Intent]:
    intents = export.intents.values()
    notes = {
        "skipping intents that are turned off": [i for i in intents if i.priority < 0],
        "skipping intents without sentences": [
            i for i in intents if not i.user_says and not i.fallback_intent
        ],
        "input contexts are not read, so these intents can match in any turn": [
            i for i in intents if i.contexts and i.user_says and i.priority >= 0
        ],
    }
    for note, concerned in notes.items():
        if concerned:
            log.warning("%s: %s: %s", path, note, ", ".join(repr(i.name) for i in concerned))
    return [intent for intent in intents if intent.priority >= 0]


def read_dialogflow(path: Path, files: Files, language: str | None) -> Dataset:
    export = _Export(path, files, language)
    sentences = [(i, each) for i in _intents_in_use(path, export) for each in i.user_says]
    values = defaultdict(dict, {name: export.listed(name) for name in export.entities})
    samples = {name: next(iter(listed)) for name, listed in values.items() if listed}
    samples |= {p.entity: p.text for _, each in sentences for p in each.data if p.entity}
    phrases: dict[tuple[str, str], set[str]] = defaultdict(set)  # by slot and entity
    lines = []
    for intent, sentence in sentences:
        text, marks = "", []
        written = "".join(piece.text for piece in sentence.data)
        try:
            for piece in _filled_in(written, samples) if sentence.is_template else sentence.data:
                start, text = len(text), text + piece.text
                if piece.entity and (slot := given(piece.alias)):
                    value = values[piece.entity].get(fold(piece.text))
                    marks.append(Mark(slot, start, len(text), value=value))
                    phrases[slot, piece.entity].add(piece.text.strip())
            # A fallback intent's sentences are those that no intent should match.
            act = NULL if intent.fallback_intent else intent.name.strip()
            if text.strip():
                lines.append(Labelled(turn_of_text(text), act, marks or None))
        except TurnError as error:
            log.warning("%s: skipping %r in %r: %s", path, written[:60], intent.name, error)
    kinds = defaultdict(list)
    for (slot, entity), annotated in phrases.items():
        kinds[slot].append(export.kind(entity, annotated))
    listed = (Listed(s, value, phrase) for s, e in phrases for phrase, value in values[e].items())
    return dataset_of(
        lines, listed, {slot: common_kind(slot, each) for slot, each in kinds.items()}
    )
