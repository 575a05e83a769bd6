"""Joins frames and claims into whole readings, and picks the answer."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Annotated

from msgspec import Meta, Struct

from dialact.acts import Item, sort_key, value_act, with_act
from dialact.result import Parse, Resolved, ScoredItem
from dialact.slots.choices import Choices
from dialact.slots.mentions import Sentence
from dialact.slots.spans import Role

PARSES = 5
LEAST_PARSE = 0.005
_WORTH_GIVING = 0.35  # an item less likely than this lowers the expected F1
_WORTH_OF_EXACT = 0.3  # of getting the whole reading right, against one item
_CLEAR = 0.1  # a listed or typed value that is this likely cannot be passed over in silence
_Share = Annotated[float, Meta(ge=0, le=1)]
_first = itemgetter(0)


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


class Claim(Struct, gc=False):
    """A value in a role. `value` is None if its slot cannot take the words."""

    role: int
    log_odds: float
    value: str | None
    resolved: Resolved | None = None
    sentence: Sentence | None = None  # None if only the network has it
    start: int = 0
    end: int = 0
    skipped: int = 0  # words at its start that its `text` leaves out
    proposed: bool = False  # by a list, a type or a pattern
    trust: float = 1.0  # below 1 if the words only sound like the value
    group: int | None = None  # once pooled: of rivals, of which at most one was said
    clear: bool = False  # once pooled: whether it was plainly said


class Weighed(Struct, gc=False):
    """A likely frame, and the distribution of the turn's claims if it is the right one."""

    frame: Frame
    prob: float
    choices: Choices | None = None  # None if there are no values


class _Reading(Struct, gc=False):
    items: tuple[Item, ...]
    prob: float  # that it is right, and leaves nothing out
    support: float  # that it is right as far as it goes
    # Of the likeliest way in which it came about:
    best: float
    weighed: Weighed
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


class _Readings:
    """All likely readings of one turn, by their semantics."""

    def __init__(self, claims: Sequence[Claim], roles: Sequence[Role], *, pooled: bool) -> None:
        self.found: dict[str, _Reading] = {}
        self.item_probs: dict[Item, float] = {}
        self._claims, self._roles, self._pooled = claims, roles, pooled
        self._spelled: dict[str, list[tuple[tuple[str, str, str], str, Item]]] = {}

    def items_of(self, act: str) -> list[tuple[tuple[str, str, str], str, Item]]:
        """Each claim's item in a turn of `act`, after its place in order and its spelling."""
        usual, roles = plain_act(act), self._roles
        if (spelled := self._spelled.get(usual)) is None:
            items = [
                Item(roles[c.role].act or usual, roles[c.role].slot, c.value) for c in self._claims
            ]
            spelled = self._spelled[usual] = [(sort_key(item), str(item), item) for item in items]
        return spelled

    def add(self, each: Weighed, *, wanted: bool) -> None:
        """A frame that is not `wanted` gives only the readings that are worth listing."""
        frame, choices, claims, item_probs = each.frame, each.choices, self._claims, self.item_probs
        for item in with_act(frame.act, list(frame.items)):
            item_probs[item] = item_probs.get(item, 0.0) + each.prob
        spelled = self.items_of(frame.act) if choices else []
        held: dict[Item, float] = {}
        for (_, _, item), marginal, claim in zip(
            spelled, choices.marginals() if choices else (), claims, strict=False
        ):
            before = held.get(item, 0.0)  # a value may be said twice
            held[item] = gain = before + (1 - before) * marginal * claim.trust
            item_probs[item] = item_probs.get(item, 0.0) + each.prob * (gain - before)
        for share, chosen in choices.likeliest() if choices else ((1.0, ()),):
            support = prob = share * each.prob
            if support < LEAST_PARSE and not wanted:
                break
            wanted = False
            given = []
            for place in chosen:
                prob *= claims[place].trust
                if claims[place].value is not None:
                    given.append(spelled[place])
            whole = len(given) == len(chosen)
            if frame.holds is None:
                prob *= frame.whole[2 * self._pooled + bool(chosen)]
            elif not {self._roles[claims[place].role] for place in chosen}.issuperset(frame.holds):
                whole = False
            self._note(
                frame, given, _Reading((), prob * whole, support, support, each, chosen, whole)
            )

    def _note(
        self, frame: Frame, given: list[tuple[tuple[str, str, str], str, Item]], new: _Reading
    ) -> None:
        act = frame.act
        if frame.items or not given or given[0][2].act != act:
            items = with_act(act, [*frame.items, *[item for _, _, item in given]])
            given = [(sort_key(item), str(item), item) for item in items]
        given.sort(key=_first)
        by_name = {name: item for _, name, item in given}
        semantics = "|".join(by_name) or str(Item(act))
        new.items = tuple(by_name.values())
        old = self.found.setdefault(semantics, new)
        if old is not new:
            kept = self.found[semantics] = new if new.best > old.best else old
            kept.prob, kept.support = old.prob + new.prob, old.support + new.support

    def gain(self, semantics: str) -> float:
        """Trades being exact against each item's being right, as a recogniser's errors call for."""
        reading = self.found[semantics]
        if not self._pooled:
            return reading.support
        items = [self.item_probs.get(item, 0.0) - _WORTH_GIVING for item in reading.items]
        return sum(items) + _WORTH_OF_EXACT * reading.prob

    def passes_over(self, reading: _Reading, given: dict[Item, Claim]) -> bool:
        """Whether a value that the turn clearly holds is neither given nor a rival of one."""
        claims, spelled = self._claims, self.items_of(reading.weighed.frame.act)
        for claim, (_, _, item) in zip(claims, spelled, strict=True):
            if item in given or not claim.proposed:
                continue
            if self._pooled:
                if claim.clear and all(other.group != claim.group for other in given.values()):
                    return True
            elif self.item_probs.get(item, 0.0) >= _CLEAR and not any(
                other.start < claim.end and claim.start < other.end for other in given.values()
            ):
                return True
        return False


def answer(
    weighed: Sequence[Weighed],
    claims: Sequence[Claim],
    roles: Sequence[Role],
    best: Sentence,
    *,
    pooled: bool,
) -> Answer:
    """The best reading with the act of the first frame, then its rivals of any act."""
    readings, act = _Readings(claims, roles, pooled=pooled), weighed[0].frame.act
    for each in weighed:
        readings.add(each, wanted=each is weighed[0])
    found = readings.found
    semantics = next(iter(found))
    if len(found) > 1:
        own = [name for name, reading in found.items() if reading.weighed.frame.act == act]
        semantics = max(own or [semantics], key=readings.gain)
    reading = found.pop(semantics)
    frame, prob = reading.weighed.frame, min(reading.prob, 1.0)
    parses = [Parse(semantics, prob, reading.items)]
    for name, rival in sorted(found.items(), key=lambda pair: -pair[1].prob)[: PARSES - 1]:
        if rival.prob >= LEAST_PARSE:
            parses.append(Parse(name, rival.prob, rival.items))

    spelled = readings.items_of(frame.act)
    given = {spelled[place][2]: claims[place] for place in reversed(reading.chosen)}
    probs = readings.item_probs
    items = [_scored(i, min(probs.get(i, prob), 1.0), given.get(i), best) for i in reading.items]
    alike = [e.prob for e in weighed if e.frame.act == frame.act and e.frame.items == frame.items]
    complete = reading.whole and not (
        len(claims) > len(given) and readings.passes_over(reading, given)
    )
    values_prob = min(prob / (sum(alike) or 1.0), 1.0)
    return Answer(tuple(items), tuple(parses), frame, given, values_prob, complete)


def _scored(item: Item, prob: float, claim: Claim | None, best: Sentence) -> ScoredItem:
    if claim is None or claim.sentence is None:
        return ScoredItem(item.act, item.slot, item.value, prob)
    start, end = claim.sentence.extent(claim.start + claim.skipped, claim.end)
    text = claim.sentence.hypothesis.said()[start:end]
    if claim.sentence is not best:
        return ScoredItem(item.act, item.slot, item.value, prob, text, resolved=claim.resolved)
    return ScoredItem(item.act, item.slot, item.value, prob, text, start, end, claim.resolved)
