"""The entity annotations within a Rasa example."""

import re
from typing import NamedTuple

import msgspec
from msgspec import Struct

from dialact.errors import TurnError

_ANNOTATION = re.compile(
    r"""\[(?P<span>[^\[\]]++)\]
    (?: \((?P<entity>[^():\[]++)(?::(?P<value>[^)\[]++))?\)
      | (?P<one>\{[^{}]*+\})
      | (?P<several>\[\s*+\{[^\[\]]*+\])
    )""",
    re.VERBOSE,
)
_BROKEN = re.compile(r"\]\s*+[({]|\]\[\s*+\{")


class _Entity(Struct, forbid_unknown_fields=True):
    entity: str
    value: str | int | float | bool | None = None
    role: str | None = None
    group: str | int | None = None


class Mention(NamedTuple):
    entity: str
    role: str | None
    words: str
    value: str | None  # None if the annotation gives none

    @property
    def slot(self) -> str:
        return f"{self.entity}.{self.role}" if self.role else self.entity


def fold(phrase: object) -> str:
    """A value or synonym in the form that items and the ontology use."""
    return " ".join(str(phrase).lower().split())


def _entities(annotation: re.Match[str]) -> list[_Entity]:
    if annotation["entity"]:
        return [_Entity(annotation["entity"], annotation["value"])]
    try:
        listed = annotation["several"] or f"[{annotation['one']}]"
        return msgspec.json.decode(listed, type=list[_Entity])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise TurnError(f"cannot read the annotation of {annotation['span']!r}: {error}") from None


def read_markup(example: str) -> tuple[str, list[Mention]]:
    """The example's text without its markup, and the entities that it marks."""
    text = _ANNOTATION.sub(r"\g<span>", example)
    mentions = [
        Mention(
            each.entity.strip(),
            each.role,
            fold(annotation["span"]),
            None if each.value is None else fold(each.value),
        )
        for annotation in _ANNOTATION.finditer(example)
        for each in _entities(annotation)
    ]
    if _BROKEN.search(text) or not all(mention.entity and mention.words for mention in mentions):
        raise TurnError('an annotation is broken; write [text](entity) or [text]{"entity": "name"}')
    return text, mentions
