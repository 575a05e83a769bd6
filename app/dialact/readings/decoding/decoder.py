"""Joins frames and candidate values into whole readings, and picks the best."""

from collections.abc import Iterator, Sequence
from math import inf

from msgspec import Struct

from dialact.acts import Item, quote, sort_key, with_act
from dialact.readings.decoding.candidates import Candidate
from dialact.readings.decoding.frames import Frame
from dialact.result import Parse, ScoredItem
from dialact.slots.choices import Choices
from dialact.slots.roles import Role, plain_act
from dialact.slots.sentence import Sentence

PARSES = 5
LEAST_PARSE = 0.01
_WORTH_GIVING = 0.28  # an item less likely than this lowers the expected F1 and exactness
_WORTH_OF_EXACT = 0.3  # the worth of an exactly right reading, where one right item is worth 1
_CLEAR = 0.1  # a listed or typed value that is this likely cannot be passed over in silence
_LIKELY_UNFIT = 0.3  # nor can words that no list has: "navy blue", where only blue is listed
_CLEAR_BELIEF = 0.9  # nor can a pooled one that the hypotheses make this likely
_Spelled = tuple[str, str, str, str, Item]  # an item after its `sort_key` and its spelling


class LikelyFrame(Struct, gc=False):
    """A likely frame, and the distribution of the turn's candidates if it is the right one."""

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
    values: list[_Spelled]  # of every candidate
    chosen: tuple[int, ...]
    whole: bool


class Decoded(Struct, gc=False):
    items: tuple[ScoredItem, ...]
    parses: tuple[Parse, ...]
    frame: Frame
    candidates: dict[Item, Candidate]  # behind the items that have a mention
    values_prob: float  # of the best reading's values, if its frame is right
    complete: bool  # False if the turn seems to hold a value that the best reading lacks


def _spelled(item: Item) -> _Spelled:
    return *sort_key(item), str(item), item


class Decoder:
    """Makes readings from the values of one model's roles."""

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
        self, found: dict[str, _Reading], probs: dict[Item, float], each: LikelyFrame,
        candidates: Sequence[Candidate], pooled: bool,
    ) -> None:  # fmt: skip
        """Add a frame's likely readings, and its share of each item's probability."""
        frame, choices, weight = each.frame, each.choices, each.prob
        roles, fixed, bare = self._spellings(frame)
        for spelled in *fixed, *bare:
            probs[spelled[4]] = probs.get(spelled[4], 0.0) + weight
        values: list[_Spelled] = []
        if choices:
            held: dict[Item, float] = {}
            for candidate, marginal in zip(candidates, choices.marginals(), strict=True):
                (act, slot, opening), value = roles[candidate.role], candidate.value
                item = Item(act, slot, value)
                values.append((act, slot, value or "", f"{opening}{quote(value or '')})", item))
                before = held.get(item, 0.0)  # a value may be said twice
                gain = (1 - before) * marginal * candidate.trust
                held[item], probs[item] = before + gain, probs.get(item, 0.0) + weight * gain

        for share, chosen in choices.likeliest(LEAST_PARSE / weight) if choices else ((1.0, ()),):
            support = prob = share * weight
            if support < LEAST_PARSE and found:
                break
            given, whole, says_act = [*fixed], True, False
            for place in chosen:
                if candidates[place].value is None:
                    whole = False
                else:
                    prob *= candidates[place].trust
                    given.append(values[place])
                    says_act = says_act or values[place][0] == frame.act
            if frame.holds is None:
                prob *= frame.whole[2 * pooled + bool(chosen)]
            elif whole:
                filled = {self._roles[candidates[place].role] for place in chosen}
                whole = filled.issuperset(frame.holds)
            by_name = {s[3]: s[4] for s in sorted(given if says_act else given + bare)}
            semantics = "|".join(by_name) or str(Item(frame.act))
            new = _Reading(by_name, prob * whole, support, support, frame, values, chosen, whole)
            if (old := found.setdefault(semantics, new)) is not new:
                kept = found[semantics] = new if new.best > old.best else old
                kept.prob, kept.support = old.prob + new.prob, old.support + new.support

    def decode(
        self,
        frames: Sequence[LikelyFrame],
        candidates: Sequence[Candidate],
        best: Sentence,
        *,
        pooled: bool,
    ) -> Decoded:
        """The best reading with the act of the first frame, then its rivals of any act."""
        found: dict[str, _Reading] = {}
        probs: dict[Item, float] = {}
        for each in frames:
            self._add(found, probs, each, candidates, pooled)
        if len(found) == 1:
            semantics, reading = found.popitem()
        else:
            semantics = _choose(found, probs, frames[0].frame.act, pooled=pooled)
            reading = found.pop(semantics)
        frame, prob = reading.frame, min(reading.prob, 1.0)
        parses = [Parse(semantics, prob, tuple(reading.items.values()))]
        if found:
            rivals = [(r.prob, name) for name, r in found.items() if r.prob >= LEAST_PARSE]
            for rival, name in sorted(rivals, reverse=True)[: PARSES - 1]:
                parses.append(Parse(name, rival, tuple(found[name].items.values())))

        given = {reading.values[place][4]: candidates[place] for place in reversed(reading.chosen)}
        items = [_scored(item, probs[item], given.get(item), best) for item in parses[0].items]
        if len(reading.chosen) > len(given) and not pooled:
            items += _counted_again(reading, candidates, probs, best)
        if len(items) > 1:
            items.sort(key=spoken_order)
        frame_prob = 0.0
        for each in frames:
            if each.frame.act == frame.act and each.frame.items == frame.items:
                frame_prob += each.prob
        complete = reading.whole and not (
            len(candidates) > len(given) and _passes_over(reading, candidates, given, probs)
        )
        values_prob = prob / frame_prob if prob < frame_prob else 1.0
        return Decoded(tuple(items), tuple(parses), frame, given, values_prob, complete)


def spoken_order(item: ScoredItem) -> float:
    """Items without words come first, and values that only a rival hypothesis has come last."""
    return item.start if item.start is not None else inf if item.slot and item.value else -1


def _counted_again(
    reading: _Reading, candidates: Sequence[Candidate], probs: dict[Item, float], best: Sentence
) -> Iterator[ScoredItem]:
    """A number that is said again for something else: the last of "2 muffins and 2 lattes"."""
    counted: dict[Item, set[tuple[str, ...]]] = {}
    for place in reading.chosen:
        candidate, item = candidates[place], reading.values[place][4]
        things, thing = counted.setdefault(item, set()), best.words[candidate.end :][:2]
        is_number = candidate.resolved and candidate.resolved.type == "number"
        if is_number and things and thing not in things:
            yield _scored(item, probs[item], candidate, best)
        things.add(thing)


def _choose(found: dict[str, _Reading], probs: dict[Item, float], act: str, *, pooled: bool) -> str:
    """Pick the best reading that has the act.

    For a single hypothesis that is the likeliest. For pooled ones it is the reading with the best
    expected gain, which counts each right item as well as an exact match.
    """
    best, most = next(iter(found)), -inf
    for semantics, reading in found.items():
        gain = reading.support
        if pooled:
            # A bare `deny()` that only stands in for a missing value is worth nothing.
            items = [item for item in reading.items.values() if item.slot or reading.whole]
            gain = sum([probs[item] - _WORTH_GIVING for item in items])
            gain += _WORTH_OF_EXACT * reading.prob
        if gain > most and reading.frame.act == act:
            best, most = semantics, gain
    return best


def _passes_over(
    reading: _Reading,
    candidates: Sequence[Candidate],
    given: dict[Item, Candidate],
    probs: dict[Item, float],
) -> bool:
    """Whether a value that the turn clearly holds is neither given nor a rival of one."""
    for candidate, (*_, item) in zip(candidates, reading.values, strict=False):
        if candidate.value is None and not candidate.pooled and probs[item] >= _LIKELY_UNFIT:
            return True
        if not candidate.proposed or item in given:
            continue
        if pooled := candidate.pooled:
            groups = [other.pooled.group for other in given.values() if other.pooled]
            if pooled.belief >= _CLEAR_BELIEF and pooled.group not in groups:
                return True
        elif probs[item] >= _CLEAR and not any(
            other.start < candidate.end and candidate.start < other.end for other in given.values()
        ):
            return True
    return False


def _scored(item: Item, prob: float, candidate: Candidate | None, best: Sentence) -> ScoredItem:
    prob = prob if prob < 1 else 1.0
    if candidate is None or candidate.sentence is None:
        return ScoredItem(item.act, item.slot, item.value, prob)
    start, end = candidate.sentence.extent(candidate.start + candidate.skipped, candidate.end)
    text = candidate.sentence.hypothesis.said()[start:end]
    if candidate.sentence is not best:
        return ScoredItem(item.act, item.slot, item.value, prob, text, resolved=candidate.resolved)
    return ScoredItem(item.act, item.slot, item.value, prob, text, start, end, candidate.resolved)
