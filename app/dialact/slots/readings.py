"""Joins frames and claims into whole readings, and picks the answer."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Annotated

from msgspec import Meta, Struct

from dialact.acts import Item, quote, sort_key, value_act, with_act
from dialact.result import Parse, ScoredItem
from dialact.slots.candidates import Claim
from dialact.slots.choices import Choices
from dialact.slots.mentions import Sentence
from dialact.slots.roles import Role

PARSES = 5
LEAST_PARSE = 0.01
_WORTH_GIVING = 0.28  # an item less likely than this lowers the expected F1 and exactness
_WORTH_OF_EXACT = 0.3  # of getting the whole reading right, against one item
_CLEAR = 0.1  # a listed or typed value that is this likely cannot be passed over in silence
_LIKELY_UNFIT = 0.3  # nor can words that no list has: "navy blue", where only blue is listed
_CLEAR_BELIEF = 0.9  # nor can a pooled one that the hypotheses make this likely
_Share = Annotated[float, Meta(ge=0, le=1)]
_Spelled = tuple[str, str, str, str, Item]  # an item after its `sort_key` and its spelling


class Frame(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True):
    """A reading without its values: an act, and any items such as `request(phone)`."""

    act: str
    items: tuple[Item, ...] = ()
    holds: tuple[Role, ...] | None = None  # the roles that have values, if its scorer can tell
    # Otherwise, how often such a turn held no value beyond those found: if none was, and if some
    # were. The first pair is for text, and the second for N-best lists and networks.
    whole: tuple[_Share, _Share, _Share, _Share] = (1.0, 1.0, 1.0, 1.0)

    def parts(self) -> list[str]:
        return [self.act, *map(str, self.items), *(role.name for role in self.holds or ())]


class Weighed(Struct, gc=False):
    """A likely frame, and the distribution of the turn's claims if it is the right one."""

    frame: Frame
    prob: float
    choices: Choices | None = None  # None if there are no values


class _Reading(Struct, gc=False):
    items: dict[str, Item]  # in order, by their spellings
    prob: float  # that it is right, and leaves nothing out
    support: float  # that it is right as far as it goes
    # Of the likeliest way in which it came about:
    best: float
    frame: Frame
    values: list[_Spelled]  # of every claim
    chosen: tuple[int, ...]
    whole: bool


class Answer(Struct, gc=False):
    items: tuple[ScoredItem, ...]
    parses: tuple[Parse, ...]
    frame: Frame
    claims: dict[Item, Claim]  # behind the items that have a mention
    values_prob: float  # of the answer's values, if its frame is right
    complete: bool  # False if the turn seems to hold a value that the answer lacks


def plain_act(act: str) -> str:
    """The act of a value whose role has none. Denying and confirming must be told by the role."""
    return "inform" if act in ("deny", "confirm") else value_act(act)


def _spelled(item: Item) -> _Spelled:
    return *sort_key(item), str(item), item


class Composer:
    """Makes answers from the claims of one model's roles."""

    def __init__(self, roles: Sequence[Role]) -> None:
        self._roles = roles
        self._by_frame: dict[
            Frame, tuple[list[tuple[str, str, str]], list[_Spelled], list[_Spelled]]
        ] = {}

    def _spellings(
        self, frame: Frame
    ) -> tuple[list[tuple[str, str, str]], list[_Spelled], list[_Spelled]]:
        """Each role's act, slot and spelling before a value; the frame's items; its bare act."""
        if (known := self._by_frame.get(frame)) is None:
            named = [(role.act or plain_act(frame.act), role.slot) for role in self._roles]
            known = self._by_frame[frame] = (
                [(act, slot, f"{quote(act)}({quote(slot)}=") for act, slot in named],
                [*map(_spelled, frame.items)],
                [*map(_spelled, with_act(frame.act, list(frame.items))[len(frame.items) :])],
            )
        return known

    def _add(
        self, found: dict[str, _Reading], probs: dict[Item, float], each: Weighed,
        claims: Sequence[Claim], pooled: bool,
    ) -> None:  # fmt: skip
        """Add a frame's likely readings, and its share of each item's probability."""
        frame, choices, weight = each.frame, each.choices, each.prob
        roles, fixed, bare = self._spellings(frame)
        for spelled in *fixed, *bare:
            probs[spelled[4]] = probs.get(spelled[4], 0.0) + weight
        values: list[_Spelled] = []
        if choices:
            held: dict[Item, float] = {}
            for claim, marginal in zip(claims, choices.marginals(), strict=True):
                (act, slot, opening), value = roles[claim.role], claim.value
                item = Item(act, slot, value)
                values.append((act, slot, value or "", f"{opening}{quote(value or '')})", item))
                before = held.get(item, 0.0)  # a value may be said twice
                gain = (1 - before) * marginal * claim.trust
                held[item], probs[item] = before + gain, probs.get(item, 0.0) + weight * gain

        for share, chosen in choices.likeliest(LEAST_PARSE / weight) if choices else ((1.0, ()),):
            support = prob = share * weight
            if support < LEAST_PARSE and found:
                break
            given, whole, says_act = [*fixed], True, False
            for place in chosen:
                if claims[place].value is None:
                    whole = False
                else:
                    prob *= claims[place].trust
                    given.append(values[place])
                    says_act = says_act or values[place][0] == frame.act
            if frame.holds is None:
                prob *= frame.whole[2 * pooled + bool(chosen)]
            elif whole:
                whole = {self._roles[claims[place].role] for place in chosen}.issuperset(
                    frame.holds
                )
            by_name = {s[3]: s[4] for s in sorted(given if says_act else given + bare)}
            semantics = "|".join(by_name) or str(Item(frame.act))
            new = _Reading(by_name, prob * whole, support, support, frame, values, chosen, whole)
            if (old := found.setdefault(semantics, new)) is not new:
                kept = found[semantics] = new if new.best > old.best else old
                kept.prob, kept.support = old.prob + new.prob, old.support + new.support

    def answer(
        self, weighed: Sequence[Weighed], claims: Sequence[Claim], best: Sentence, *, pooled: bool
    ) -> Answer:
        """The best reading with the act of the first frame, then its rivals of any act."""
        found: dict[str, _Reading] = {}
        probs: dict[Item, float] = {}
        for each in weighed:
            self._add(found, probs, each, claims, pooled)
        if len(found) == 1:
            semantics, reading = found.popitem()
        else:
            semantics = _choose(found, probs, weighed[0].frame.act, pooled=pooled)
            reading = found.pop(semantics)
        frame, prob = reading.frame, min(reading.prob, 1.0)
        parses = [Parse(semantics, prob, tuple(reading.items.values()))]
        if found:
            rivals = [(r.prob, name) for name, r in found.items() if r.prob >= LEAST_PARSE]
            for rival, name in sorted(rivals, reverse=True)[: PARSES - 1]:
                parses.append(Parse(name, rival, tuple(found[name].items.values())))

        given = {reading.values[place][4]: claims[place] for place in reversed(reading.chosen)}
        items = [_scored(item, probs[item], given.get(item), best) for item in parses[0].items]
        if len(reading.chosen) > len(given) and not pooled:
            items += _counted_again(reading, claims, probs, best)
        if len(items) > 1:
            items.sort(key=spoken_order)
        frame_prob = 0.0
        for each in weighed:
            if each.frame.act == frame.act and each.frame.items == frame.items:
                frame_prob += each.prob
        complete = reading.whole and not (
            len(claims) > len(given) and _passes_over(reading, claims, given, probs)
        )
        values_prob = prob / frame_prob if prob < frame_prob else 1.0
        return Answer(tuple(items), tuple(parses), frame, given, values_prob, complete)


def spoken_order(item: ScoredItem) -> float:
    """Items without words come first, and values that only a rival hypothesis has come last."""
    return item.start if item.start is not None else inf if item.slot and item.value else -1


def _counted_again(
    reading: _Reading, claims: Sequence[Claim], probs: dict[Item, float], best: Sentence
) -> Iterator[ScoredItem]:
    """A number that is said again for something else: the last of "2 muffins and 2 lattes"."""
    counted: dict[Item, set[tuple[str, ...]]] = {}
    for place in reading.chosen:
        claim, item = claims[place], reading.values[place][4]
        things, thing = counted.setdefault(item, set()), best.words[claim.end : claim.end + 2]
        if things and thing not in things and claim.resolved and claim.resolved.type == "number":
            yield _scored(item, probs[item], claim, best)
        things.add(thing)


def _choose(found: dict[str, _Reading], probs: dict[Item, float], act: str, *, pooled: bool) -> str:
    """With a recogniser's errors, being exact is traded against each item's being right."""
    best, most = next(iter(found)), -inf
    for semantics, reading in found.items():
        gain = reading.support
        if pooled:
            gain = sum([probs[item] - _WORTH_GIVING for item in reading.items.values()])
            gain += _WORTH_OF_EXACT * reading.prob
        if gain > most and reading.frame.act == act:
            best, most = semantics, gain
    return best


def _passes_over(
    reading: _Reading, claims: Sequence[Claim], given: dict[Item, Claim], probs: dict[Item, float]
) -> bool:
    """Whether a value that the turn clearly holds is neither given nor a rival of one."""
    for claim, (*_, item) in zip(claims, reading.values, strict=False):
        if claim.value is None and not claim.pooled and probs[item] >= _LIKELY_UNFIT:
            return True
        if not claim.proposed or item in given:
            continue
        if pooled := claim.pooled:
            groups = [other.pooled.group for other in given.values() if other.pooled]
            if pooled.belief >= _CLEAR_BELIEF and pooled.group not in groups:
                return True
        elif probs[item] >= _CLEAR and not any(
            other.start < claim.end and claim.start < other.end for other in given.values()
        ):
            return True
    return False


def _scored(item: Item, prob: float, claim: Claim | None, best: Sentence) -> ScoredItem:
    prob = prob if prob < 1 else 1.0
    if claim is None or claim.sentence is None:
        return ScoredItem(item.act, item.slot, item.value, prob)
    start, end = claim.sentence.extent(claim.start + claim.skipped, claim.end)
    text = claim.sentence.hypothesis.said()[start:end]
    if claim.sentence is not best:
        return ScoredItem(item.act, item.slot, item.value, prob, text, resolved=claim.resolved)
    return ScoredItem(item.act, item.slot, item.value, prob, text, start, end, claim.resolved)
