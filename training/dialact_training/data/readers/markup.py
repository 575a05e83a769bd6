"""Values marked within a sentence, in Rasa's notation: `to [Ely](town)`."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from dialact.acts import value_act
from dialact.errors import TurnError
from dialact_training.data.dataset import Span
from dialact_training.data.readers.labels import Mark, given
from dialact_training.data.readers.source import is_typo

_OBJECT = r"""\{(?>(?:[^{}"]|"(?>(?:[^"\\]|\\.)*)")*)\}"""
_SPECIAL = r"([\[\]\\])"
_MARKUP = re.compile(
    rf"""\\{_SPECIAL}
    | \[(?P<words>(?>(?:\\.|[^\[\]\\])+))\]
      (?: \((?P<entity>[^():\[]++)(?::(?P<value>[^)\[]++))?\)
        | (?P<one>{_OBJECT})
        | (?P<several>\[(?>(?:\s*+{_OBJECT}\s*+,?)+)\])
      )
    | (?P<broken>\]\s*+[({{]|\]\[\s*+\{{)""",
    re.VERBOSE | re.DOTALL,
)
_LINK = re.compile(r"\]\((?:\w++://|mailto:|www\.|[/#])")
_PLAIN_ANNOTATION = re.compile(r"(?!www\.|mailto:)[\w.-]+(?::[\w .'-]+)?")
_ADVICE = 'an annotation is broken; write [text](entity) or [text]{"entity": "name"}'


class _Annotation(Struct, omit_defaults=True):
    entity: str
    act: str | None = None
    value: str | int | float | bool | None = None
    role: str | None = None


class Marked(NamedTuple):
    text: str  # without its markup
    marks: list[Mark]
    mistake: str | None  # the first annotation that is broken, which stays in `text`


def _annotations(match: re.Match[str]) -> list[_Annotation]:
    if match["entity"]:
        return [_Annotation(match["entity"], value=match["value"])]
    try:
        listed = match["several"] or f"[{match['one']}]"
        objects = msgspec.json.decode(listed, type=list[dict[str, Any]])
        annotations = msgspec.convert(objects, list[_Annotation])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise TurnError(f"cannot read the annotation of {match['words']!r}: {error}") from None
    for keys in objects:
        for name in set(_Annotation.__struct_fields__) - set(keys):
            if typos := [key for key in keys if is_typo(key, name)]:
                raise TurnError(f"an annotation has the key {typos[0]!r}; write {name!r}")
    return annotations


def _marks(match: re.Match[str], start: int, words: str) -> list[Mark]:
    if match["broken"]:
        raise TurnError(_ADVICE)
    end = start + len(words)
    marks = [
        Mark(each.entity.strip(), start, end, given(each.act), given(each.value), given(each.role))
        for each in _annotations(match)
    ]
    if not words.strip() or not all(mark.entity for mark in marks):
        raise TurnError(_ADVICE)
    return marks


def read_markup(sentence: str) -> Marked:
    """A backslash makes a bracket plain text, and so is a Markdown link."""
    text, marks, mistake, cursor = "", [], None, 0
    for match in _MARKUP.finditer(sentence):
        text += sentence[cursor : match.start()]
        cursor, words = match.end(), match[1] or match[0]
        if not match[1] and not (match["entity"] and _LINK.match(sentence, match.end("words"))):
            try:
                plain = re.sub(rf"\\{_SPECIAL}", r"\1", match["words"] or "")
                marks += _marks(match, len(text), plain)
                words = plain
            except TurnError as error:
                mistake = mistake or error.message
        text += words
    return Marked(text + sentence[cursor:], marks, mistake)


def write_markup(text: str, spans: Iterable[Span], act: str) -> str:
    """What `read_markup` reads back, in a turn of `act`. The spans must not overlap."""

    def escaped(start: int, end: int | None) -> str:
        return re.sub(_SPECIAL, r"\\\1", text[start:end])

    sentence, cursor = "", 0
    for span in sorted(spans, key=lambda each: each.start):
        own_act = None if span.act == value_act(act) else span.act
        short = f"{span.slot}:{span.value}" if span.value else span.slot
        if own_act or ":" in span.slot or not _PLAIN_ANNOTATION.fullmatch(short):
            encoded = msgspec.json.encode(_Annotation(span.slot, own_act, span.value))
            annotation = msgspec.json.format(encoded.decode(), indent=0)
        else:
            annotation = f"({short})"
        sentence += f"{escaped(cursor, span.start)}[{escaped(span.start, span.end)}]{annotation}"
        cursor = span.end
    return sentence + escaped(cursor, None)
