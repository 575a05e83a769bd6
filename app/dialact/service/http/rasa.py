"""A result in the form of Rasa's `POST /model/parse`, which its dialogue manager can call."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct

from dialact.acts import NULL
from dialact.errors import TurnError
from dialact.input.request import MAX_TEXT_CHARACTERS, decode
from dialact.input.tokens import words_of
from dialact.rasa_settings import RasaSettings
from dialact.result import ModelCard, Result, ScoredItem
from dialact.service.http.duckling import Match, find_dimensions

QUICK_CHARACTERS = 200  # finding the dimensions of a longer text could hold up the event loop
_FALLBACK = "nlu_fallback"
_DUCKLING = "DucklingEntityExtractor"  # custom actions tell its entities by this name
_SHORTHAND = re.compile(r"\s*+/(?P<intent>[^{@]++)(?:@(?P<sure>\d*\.?\d+))?(?P<entities>\{.+\})?")
_NAME = re.compile(r"[\w.+-]+")
_NO_SETTINGS = RasaSettings()


class ParseRequest(Struct):
    """Other keys, such as Rasa's `token` and `message_id`, are ignored."""

    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]


class RasaIntent(Struct, gc=False):
    name: str
    confidence: float


class RasaEntity(Struct, omit_defaults=True, gc=False):
    """A value that cannot be placed in the text spans all of it."""

    entity: str
    start: int
    end: int
    value: Any
    extractor: str
    role: str | None = None
    confidence_entity: float | None = None
    additional_info: Any = None  # `resolved`, or Duckling's `value`
    text: str | None = None  # only Duckling's entities have this, and `confidence`
    confidence: float | None = None


class RasaParse(Struct, omit_defaults=True, gc=False):
    """`entities` are the values to act on. `items` is dialact's addition: all that it read."""

    text: str
    intent: RasaIntent
    intent_ranking: list[RasaIntent]
    entities: list[RasaEntity]
    response_selector: dict[str, Any] | None = None
    items: tuple[ScoredItem, ...] = ()


def parse_of(
    text: str, result: Result, card: ModelCard, settings: RasaSettings = _NO_SETTINGS
) -> RasaParse:
    shares: dict[str, float] = {}  # `faq/hours` and `faq/prices` are both the intent `faq`
    for ranked in result.ranking:
        if ranked.act != NULL:
            intent = ranked.act.partition("/")[0]
            prob = float(result.accepted) if ranked.prob is None else ranked.prob
            shares[intent] = min(shares.get(intent, 0.0) + prob, 1.0)
    ranking = sorted(map(RasaIntent, shares, shares.values()), key=lambda each: -each.confidence)
    # Rasa fills its slots from any entity, whatever the intent. So it gets none from a turn that
    # is not accepted, and none that the caller denied.
    entities = []
    if result.accepted:
        entities = [
            _entity(item, item.slot, text, card, settings)
            for item in result.items
            if item.slot and item.value is not None and item.act != "deny"
        ]
        entities.sort(key=lambda entity: entity.start)
        name = result.act.partition("/")[0]
        chosen = RasaIntent(name, shares.get(name, 1.0))
    else:
        ranking.insert(0, chosen := RasaIntent(_FALLBACK, card.thresholds["accept"] or 0.0))
    # Duckling knows nothing of the intent, and a form relies on that when the caller says "Friday".
    if settings.dimensions:
        entities += [_duckling_entity(match, text) for match in find_dimensions(text, settings)]
    selector = _response_selector(result) if "/" in result.act else None
    return RasaParse(text, chosen, ranking, entities, selector, result.items)


def _entity(
    item: ScoredItem, slot: str, text: str, card: ModelCard, settings: RasaSettings
) -> RasaEntity:
    value: object = item.resolved.value if item.resolved else item.value
    if card.slot_kinds.get(slot) == "text" and " ".join(words_of(item.text or "")) == value:
        value = item.text  # a name keeps its capitals, unless it was a synonym
    name = settings.entity_of(slot)
    role = slot[len(name) + 1 :] or None
    start, end = item.start or 0, len(text) if item.end is None else item.end
    return RasaEntity(name, start, end, value, "dialact", role, item.prob, item.resolved)


def _duckling_entity(match: Match, text: str) -> RasaEntity:
    name, start, end, info = match
    value = info.get("value")
    if info["type"] == "interval":
        value = {side: info.get(side, {}).get("value") for side in ("to", "from")}
    return RasaEntity(
        name,
        start,
        end,
        value,
        _DUCKLING,
        additional_info=info,
        text=text[start:end],
        confidence=1.0,
    )


def _response_selector(result: Result) -> dict[str, Any]:
    """Tells Rasa's action for a retrieval intent which of its responses to give."""
    intent = result.act.partition("/")[0]
    ranking = [
        {"intent_response_key": ranked.act, "confidence": ranked.prob}
        for ranked in result.ranking
        if ranked.act.startswith(f"{intent}/")
    ]
    response = ranking[0] | {"utter_action": f"utter_{result.act}"}
    return {"all_retrieval_intents": [intent], intent: {"response": response, "ranking": ranking}}


def read_shorthand(text: str, acts: Sequence[str] = ()) -> RasaParse | None:
    """The parse that `/intent@0.9{"entity": "value"}` spells out, as Rasa's buttons send it.

    Rasa takes the text for a sentence unless its domain has that intent. A domain also has
    intents without examples, so here any plain name counts, as well as the model's `acts`.
    """
    text = text.strip()
    if not (match := _SHORTHAND.match(text)):
        return None
    name, rest = match["intent"].strip(), text[match.end() :]
    is_plain = _NAME.fullmatch(name) and not rest.startswith("@")  # unlike "/etc is full"
    if not (is_plain or any(name in (act, act.partition("/")[0]) for act in acts)):
        return None
    intent = RasaIntent(name, min(float(match["sure"] or 1), 1.0))
    try:
        # Values stay as they were written, so that whatever can be read can be sent back.
        given = decode(match["entities"] or "{}", dict[str, Raw])
        entities = [
            RasaEntity(name, *match.span("entities"), value, "RegexMessageHandler")
            for name, raw in given.items()
            for value in (decode(raw, list[Raw]) if bytes(raw).startswith(b"[") else [raw])
        ]
    except TurnError:
        entities = []  # Rasa, too, keeps the intent
    return RasaParse(text, intent, [intent], entities)
