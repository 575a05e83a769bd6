"""Joins frames and claims into whole readings, and picks the answer."""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Annotated

from msgspec import Meta, Struct

from dialact.acts import NULL, Item, Reading, in_order, spell, value_act, with_act
from dialact.result import Parse, ScoredItem
from dialact.slots.choices import Choices
from dialact.slots.mentions import Sentence
from dialact.slots.pooling import Claim
from dialact.slots.spans import Role

PARSES = 5
LEAST_PARSE = 0.005
# Words that only sound like a listed value give it at most this likely: too little to accept.
SOUND_ALIKE_TRUST = 0.6
_first = itemgetter(0)
_Share = Annotated[float, Meta(ge=0, le=1)]


class Frame(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A reading without its values: an act, and any items such as `request(phone)`."""

    act: str
    items: tuple[Item, ...] = ()
    # How often such a turn held no value beyond those heard: if none was, and if some were.
    # The first pair is for text, and the second for N-best lists and networks.
    whole: tuple[_Share, _Share, _Share, _Share] = (1.0, 1.0, 1.0, 1.0)


class Weighed(Struct, gc=False):
    """A likely frame, and the distribution of the turn's claims if it is the right one."""

    frame: Frame
    prob: float
    choices: Choices | None  # None if there are no values


class Answer(Struct, gc=False):
    items: tuple[ScoredItem, ...]
    parses: tuple[Parse, ...]
    claims: dict[Item, Claim]  # behind the items that have a mention
    values_prob: float  # of the answer's values, if its frame is right
    complete: bool  # False if the likeliest reading has a value that cannot be given


def plain_act(act: str) -> str:
    """The act of a value whose role has none. Denying and confirming must be told by the role."""
    return "inform" if act in ("deny", "confirm") else value_act(act)


def _items(frame: Frame, claims: Sequence[Claim], roles: Sequence[Role]) -> list[Item]:
    usual = plain_act(frame.act)
    return [Item(roles[c.role].act or usual, roles[c.role].slot, c.value) for c in claims]


def _trust(claim: Claim) -> float:
    mention = claim.sentence.mentions.get((claim.start, claim.end)) if claim.sentence else None
    doubtful = mention and not mention.exact and claim.value in mention.listed.values()
    return SOUND_ALIKE_TRUST if doubtful else 1.0


@lru_cache(maxsize=4096)
def _spelled(act: str, *items: Item) -> tuple[str, tuple[Item, ...]]:
    ordered = in_order(with_act(act, list(items)))
    return spell(Reading(act, ordered)), ordered


def answer(
    weighed: Sequence[Weighed],
    act: str,
    claims: Sequence[Claim],
    roles: Sequence[Role],
    best: Sentence,
    *,
    pooled: bool,
) -> Answer:
    """The likeliest reading that has `act`, then its rivals of any act."""
    trusts = [1.0 if pooled else _trust(claim) for claim in claims]
    item_probs: dict[Item, float] = {}
    totals: dict[str, float] = {}
    spelled: dict[str, tuple[Item, ...]] = {}
    options = []
    for each in weighed:
        frame, choices = each.frame, each.choices
        items = _items(frame, claims, roles) if choices else []
        held = dict.fromkeys(with_act(frame.act, list(frame.items)), 1.0)
        marginals = choices.marginals() if choices else ()
        for item, marginal, trust in zip(items, marginals, trusts, strict=False):
            before = held.get(item, 0.0)  # a value may be said twice
            held[item] = before + (1 - before) * marginal * trust
        for item, prob in held.items():
            item_probs[item] = item_probs.get(item, 0.0) + each.prob * prob

        for share, chosen in choices.likeliest() if choices else ((1.0, ()),):
            given = [place for place in chosen if claims[place].value is not None]
            share *= frame.whole[2 * pooled + bool(chosen)]
            if frame.act != act and share * each.prob < LEAST_PARSE:
                continue
            semantics, ordered = _spelled(frame.act, *frame.items, *[items[p] for p in given])
            complete, believed = len(given) == len(chosen), share * each.prob
            for place in given:
                believed *= trusts[place]
            spelled[semantics] = ordered
            totals[semantics] = totals.get(semantics, 0.0) + believed * complete
            if frame.act == act:
                backing = {items[place]: claims[place] for place in reversed(given)}
                options.append((share * each.prob, semantics, each.prob, backing, complete))

    _, semantics, frame_prob, backing, complete = max(options, key=_first)
    prob = min(totals.pop(semantics), 1.0)
    rivals = sorted(zip(totals.values(), totals, strict=True), reverse=True)[: PARSES - 1]
    parses = [Parse(name, total, spelled[name]) for total, name in rivals if total >= LEAST_PARSE]
    scored = [
        _scored(item, min(item_probs.get(item, prob), 1.0), backing.get(item), best)
        for item in spelled[semantics]
    ]
    return Answer(
        tuple(scored),
        (Parse(semantics, prob, spelled[semantics]), *parses),
        backing,
        1.0 if act == NULL else min(prob / frame_prob, 1.0),
        complete,
    )


def _scored(item: Item, prob: float, claim: Claim | None, best: Sentence) -> ScoredItem:
    if claim is None or claim.sentence is None:
        return ScoredItem(item.act, item.slot, item.value, prob)
    start, end = claim.sentence.extent(claim.start + claim.skipped, claim.end)
    text = claim.sentence.hypothesis.said()[start:end]
    if claim.sentence is not best:
        return ScoredItem(item.act, item.slot, item.value, prob, text, resolved=claim.resolved)
    return ScoredItem(item.act, item.slot, item.value, prob, text, start, end, claim.resolved)
