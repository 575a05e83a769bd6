"""Rasa's JSON, in which entities are given by their offsets."""

import msgspec
from msgspec import Struct

from dialact.errors import DataError, TurnError
from dialact.input.request import decode
from dialact_training.data.readers.json_rows import with_lines
from dialact_training.data.readers.labels import (
    Labelled,
    Mark,
    check_offsets,
    given,
    note_cut_words,
    turn_of_text,
)
from dialact_training.data.readers.rasa.nlu import Nlu
from dialact_training.data.readers.source import Source, log, tidy


class _Entity(Struct):
    entity: str
    start: int
    end: int
    value: str | int | float | bool | None = None
    role: str | None = None


class _Example(Struct):
    text: str
    intent: str | None = None
    entities: list[_Entity] | None = None


class _Synonym(Struct):
    value: str | int | float
    synonyms: list[str] = []


class _Lookup(Struct):
    name: str
    elements: list[str] | str  # a string is a file's path


class _Regex(Struct):
    name: str
    pattern: str


class _Data(Struct):
    common_examples: list[msgspec.Raw] = []
    intent_examples: list[msgspec.Raw] = []
    entity_examples: list[msgspec.Raw] = []
    entity_synonyms: list[_Synonym] = []
    lookup_tables: list[_Lookup] = []
    regex_features: list[_Regex] = []


class _File(Struct):
    rasa_nlu_data: _Data


def _labelled(example: _Example) -> Labelled:
    if not (intent := given(example.intent)):
        raise TurnError("it has no intent")
    marks = []
    for each in example.entities or ():
        # Every entity has a `value` here, which says something only if it is not the words.
        value, words = given(each.value), given(example.text[each.start : each.end])
        value = None if value == words else value
        marks.append(Mark(tidy(each.entity), each.start, each.end, None, value, given(each.role)))
    check_offsets(example.text, marks)
    return Labelled(turn_of_text(example.text), intent, marks or None)


def add_json(nlu: Nlu, source: Source) -> None:
    text = source.read()
    try:
        data = decode(text, _File).rasa_nlu_data
    except TurnError as error:
        raise DataError(f"{source.path}: {error}") from None
    lines = []
    for examples in (data.common_examples, data.intent_examples, data.entity_examples):
        for line, raw in with_lines(text, examples):
            try:
                example = msgspec.json.decode(raw, type=_Example, strict=False)
                lines.append((line, _labelled(example)))
            except (TurnError, msgspec.DecodeError) as error:
                source.note(line, f"skipping this example: {error}")
    note_cut_words(source, lines)
    nlu.examples += [line for _, line in lines]
    for synonym in data.entity_synonyms:
        nlu.synonyms[str(synonym.value)] += synonym.synonyms
    for regex in data.regex_features:
        nlu.regexes[regex.name].append(regex.pattern)
    for lookup in data.lookup_tables:
        if isinstance(lookup.elements, str):
            advice = "it names a file; list the values in `elements`"
            log.warning("%s: skipping the lookup %r: %s", source.path, lookup.name, advice)
        else:
            nlu.lookups[lookup.name] += filter(str.strip, lookup.elements)
