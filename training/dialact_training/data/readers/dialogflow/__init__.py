"""A Dialogflow ES export: intents are acts, parameters are slots, and entities give their kinds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dialact.acts import NULL
from dialact.errors import TurnError
from dialact.input.turn import Turn
from dialact.slots.kinds import split_language_tag
from dialact_training.data.dataset import Dataset
from dialact_training.data.merging import common_kind
from dialact_training.data.readers.dialogflow.export import (
    REFERENCE,
    Export,
    Intent,
    Parameter,
    Piece,
    export_in,
)
from dialact_training.data.readers.dialogflow.fuzzy import fuzzy_synonyms
from dialact_training.data.readers.dialogflow.parameters import Use, kind_of, slot_names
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
from dialact_training.data.readers.source import log

__all__ = ["export_in", "read_dialogflow"]


class _Sentence(NamedTuple):
    intent: Intent
    turn: Turn
    pieces: Sequence[Piece]

    def use(self, piece: Piece) -> Use | None:
        name = given(piece.alias)
        return Use(self.intent.name, name, piece.entity) if name and piece.entity else None


def _filled_in(template: str, samples: Mapping[str, str]) -> Iterator[Piece]:
    """An old agent's template names entities where a sentence has their values."""
    cursor = 0
    for reference in REFERENCE.finditer(template):
        if reference[1] not in samples:
            raise TurnError(f"no sentence or entry gives a value of @{reference[1]}")
        yield Piece(template[cursor : reference.start()])
        yield Piece(samples[reference[1]], reference[2], reference[1])
        cursor = reference.end()
    yield Piece(template[cursor:])


def _is_preset(parameter: Parameter) -> bool:
    return bool(parameter.default_value) or not (parameter.value or "$").startswith("$")


def _intents_in_use(path: Path, export: Export) -> list[Intent]:
    intents = export.intents.values()
    notes = {
        "skipping intents that are turned off": [i for i in intents if i.priority < 0],
        "skipping intents without sentences": [
            i for i in intents if not i.user_says and not i.fallback_intent
        ],
        "input contexts are not read, so these intents can match in any turn": [
            i for i in intents if i.contexts and i.user_says and i.priority >= 0
        ],
        "parameters' default and fixed values are not read, so your bot must set them in": [
            i for i in intents if i.priority >= 0 and any(map(_is_preset, i.parameters))
        ],
    }
    for note, concerned in notes.items():
        if concerned:
            log.warning("%s: %s: %s", path, note, ", ".join(repr(i.name) for i in concerned))
    return [intent for intent in intents if intent.priority >= 0]


def _sentences(path: Path, export: Export, intents: Sequence[Intent]) -> Iterator[_Sentence]:
    written = [(intent, each) for intent in intents for each in intent.user_says]
    samples = {name: phrase for name in export.entities for phrase in [*export.listed(name)][:1]}
    samples |= {p.entity: p.text for _, each in written for p in each.data if p.entity}
    for intent, each in written:
        text = "".join(piece.text for piece in each.data)
        try:
            pieces = list(_filled_in(text, samples)) if each.is_template else each.data
            if (filled := "".join(piece.text for piece in pieces)).strip():
                yield _Sentence(intent, turn_of_text(filled), pieces)
        except TurnError as error:
            log.warning("%s: skipping %r in %r: %s", path, text[:60], intent.name, error)


def _values(export: Export, name: str, ordinary: set[str]) -> dict[str, str]:
    """An entity's value for each phrase that it matches."""
    listed, entity = export.listed(name), export.entities.get(name)
    if not (entity and entity.allow_fuzzy_extraction):
        return listed
    if (synonyms := fuzzy_synonyms(listed, ordinary)) is None:
        log.warning("the fuzzy entity %r is too large, so it matches only as it is listed", name)
        return listed
    log.warning(
        "the fuzzy entity %r matches its entries reordered or shortened, but not misspelled "
        "or by one word of several; list those as synonyms",
        name,
    )
    return listed | synonyms


def read_dialogflow(path: Path, files: Files, language: str | None) -> Dataset:
    export = Export(path, files, language)
    intents = _intents_in_use(path, export)
    sentences = list(_sentences(path, export, intents))
    # Dialogflow prompts for a required parameter, so it needs a slot even if no sentence has it.
    required = [
        Use(intent.name, name, parameter.entity)
        for intent in intents
        for parameter in intent.parameters
        if parameter.required and (name := given(parameter.name))
    ]
    uses = [*required, *(use for s in sentences for use in map(s.use, s.pieces) if use)]
    slots = slot_names(export, uses)
    ordinary = {
        w for s in sentences for p in s.pieces if not p.entity for w in fold(p.text).split()
    }
    values = {name: _values(export, name, ordinary) for name in sorted({u.entity for u in uses})}

    lines, phrases = [], defaultdict(set)  # by entity
    for sentence in sentences:
        start, marks = 0, []
        for piece in sentence.pieces:
            end = start + len(piece.text)
            if use := sentence.use(piece):
                value = values[use.entity].get(fold(piece.text))
                marks.append(Mark(slots[use.intent, use.parameter], start, end, value=value))
                phrases[use.entity].add(piece.text.strip())
            start = end
        # A fallback intent's sentences are those that no intent should match.
        act = NULL if sentence.intent.fallback_intent else sentence.intent.name.strip()
        lines.append(Labelled(sentence.turn, act, marks if uses else None))

    entities: dict[str, dict[str, None]] = defaultdict(dict)  # of each slot, in order
    for use in uses:
        entities[slots[use.intent, use.parameter]][use.entity] = None
    kinds = {name: kind_of(export, name, phrases[name]) for name in values}
    data = dataset_of(
        lines,
        (
            Listed(slot, value, phrase)
            for slot, names in entities.items()
            for name in names
            for phrase, value in values[name].items()
        ),
        {slot: common_kind(slot, [kinds[n] for n in names]) for slot, names in entities.items()},
        unmarked=entities,
    )
    spoken, region = split_language_tag(export.language)
    return replace(data, language=spoken, region=region)
