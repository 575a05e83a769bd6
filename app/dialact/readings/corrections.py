"""Gathers one request's values from its parts, where a later value may correct an earlier one."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from dialact.acts import DENY, Item, asking_for
from dialact.input.turn import Turn
from dialact.readings.bot import Bot
from dialact.readings.completions import CODES, completed
from dialact.readings.evidence import mentions
from dialact.readings.excerpts import Excerpts
from dialact.readings.structure import Part
from dialact.result import Problem, ScoredItem, Verdict
from dialact.scorers import Scores
from dialact.slots.accounting.reading import two_values

# These are in the tagger's log odds that a value is wanted. When a slot has two values, one is a
# slip of the tongue if it is _CLEAR_LEAD behind the other and also below _SLIP. If the two form a
# list, as in "Rome or Oslo", it must be below _SLIP_IN_LIST.
_CLEAR_LEAD, _SLIP, _SLIP_IN_LIST = 0.5, 2.0, -2.0
_LIST_GAP = 8  # words, at most, between two values of a list


class Gathered(Struct):
    first: Scores  # the reading of the first part, which has the act and any items without words
    values: list[ScoredItem]
    prob: float  # of the values, if the act is right
    refusal: Verdict | None
    problem: Problem | None
    parts: list[Turn]  # as they were read


class ValueGatherer:
    def __init__(
        self, bot: Bot, excerpts: Excerpts, value_odds: Sequence[float], *, ends_in_edit: bool
    ) -> None:
        """`value_odds` are the tagger's, for each word."""
        self._ends_in_edit = ends_in_edit
        self._bot, self._excerpts, self._value_odds = bot, excerpts, value_odds
        self.slips: list[ScoredItem] = []  # the values that were said, and then corrected

    def value_odds(self, item: ScoredItem) -> float:
        """The tagger's log odds that the item's words are a value that the caller wants."""
        odds = [self._value_odds[at] for at in self._excerpts.positions([item])]
        return sum(odds) / len(odds) if odds else 0.0

    def gather(self, parts: Sequence[Part], frames: Scores) -> Gathered:
        turn, first = self._read(parts[0], frames, None)
        found = Gathered(
            first, mentions(first), first.values_prob, first.refusal, first.problem, [turn]
        )
        for part in parts[1:] if self._bot.slot_scorer else ():
            # "Friday, sorry, Monday" is read as if the bot had asked again for the last value.
            corrects = part.corrects and bool(found.values)
            prompt = asking_for(found.values[-1].slot) if corrects else None
            turn, scores = self._read(part, frames, prompt)
            found.parts.append(turn)
            if corrects and self._complete(found, part, mentions(scores), frames):
                continue
            found.prob *= scores.values_prob
            if corrects:
                self._correct(found, part, mentions(scores))
            else:
                self._extend(found, mentions(scores))
            if scores.refusal and not found.refusal:
                found.refusal, found.problem = scores.refusal, scores.problem
        return found

    def _read(
        self, part: Part, frames: Scores, prompt: tuple[Item, ...] | None
    ) -> tuple[Turn, Scores]:
        """Read a part. If one of its values is a slip of the tongue, read it again without that."""
        excerpts, scorer = self._excerpts, self._bot.scorer
        turn = excerpts.of(part.stretches, prompt)
        scores = excerpts.read(scorer, turn, frames)
        if not (slipped := excerpts.positions(self._find_slips(mentions(scores)))):
            return turn, scores
        said = (at for stretch in part.stretches for at in range(*stretch))
        turn = excerpts.of([(at, at + 1) for at in said if at not in slipped], prompt)
        return turn, excerpts.read(scorer, turn, frames)

    def _find_slips(self, items: Sequence[ScoredItem]) -> list[ScoredItem]:
        """The values that the tagger finds unwanted, beside a likelier value of the same slot."""
        places: dict[str | None, list[int]] = {}
        for place, item in enumerate(items):
            if item.start is not None and item.act != DENY:
                places.setdefault(item.slot, []).append(place)
        slips = []
        for rivals in places.values():
            if len(rivals) == 2 and (old := self._being_changed([items[p] for p in rivals])):
                slips.append(old)
            elif len(rivals) > 1:
                odds = [self.value_odds(items[place]) for place in rivals]
                is_list = self._is_list(items[rivals[-2] : rivals[-1] + 1])
                if self._ends_in_edit and not is_list:  # "Friday, Monday I mean"
                    odds[-1] = max(odds) + 2 * _CLEAR_LEAD
                limit = min(_SLIP_IN_LIST if is_list else _SLIP, max(odds) - _CLEAR_LEAD)
                slips += [items[p] for p, own in zip(rivals, odds, strict=True) if own < limit]
        self.slips += slips
        return slips

    def _being_changed(self, pair: Sequence[ScoredItem]) -> ScoredItem | None:
        """The old value of "from Friday to Monday", unless the bot's examples label both."""
        excerpts, scorer = self._excerpts, self._bot.slot_scorer
        if not scorer or two_values(pair[0].slot or "") in scorer.slot_lists.waived:
            return None
        is_old = self._bot.modifiers.is_old_value
        old = [item for item in pair if is_old(excerpts.words, excerpts.stretch(item)[0])]
        return old[0] if len(old) == 1 else None

    def _is_list(self, items: Sequence[ScoredItem]) -> bool:
        """Whether the first and last items form a list.

        They do if a word such as "and" joins them, or if another value stands between them, as in
        "2 muffins, 3 scones".
        """
        excerpts, modifiers = self._excerpts, self._bot.modifiers
        first, last = (excerpts.stretch(item) for item in (items[0], items[-1]))
        between, typed = excerpts.words[first[1] : last[0]], items[0].resolved
        if typed and modifiers.are_one_value(excerpts.words, first, last, typed.type):
            return True  # as "from 5 to 6" is, which is refused for having both
        joined = not modifiers.words.joiners.isdisjoint(between)
        return len(between) <= _LIST_GAP and (joined or len(items) > 2)

    def _extend(self, found: Gathered, values: Sequence[ScoredItem]) -> None:
        """Add a later part's values.

        If a slot already has a different value, and neither is a slip, the turn is refused.
        """
        known = {(item.slot, item.resolved or item.value) for item in found.values}
        new = [item for item in values if (item.slot, item.resolved or item.value) not in known]
        slips = self._find_slips([*found.values, *new])
        found.values = [item for item in found.values if item not in slips]
        for item in (item for item in new if item not in slips):
            if any(item.slot == given.slot for given in found.values):
                found.refusal = "incomplete"
                found.problem = Problem(item.slot, item.text or "", item.start, item.end)
        found.values += [item for item in new if item not in slips]

    def _complete(
        self, found: Gathered, part: Part, fixes: Sequence[ScoredItem], frames: Scores
    ) -> bool:
        """Put a bare number into the value of its slot, or else the last one, if it fits there."""
        excerpts, slots = self._excerpts, [fix.slot for fix in fixes]
        old = next((v for v in reversed(found.values) if v.slot in slots), found.values[-1])
        stretch = part.stretches[0][0], part.stretches[-1][1]
        said = excerpts.words[slice(*stretch)]
        if not (new := completed(old, said, self._bot, excerpts.turn.context, frames)):
            return False
        if found.problem and found.problem.slot == old.slot:
            found.refusal = found.problem = None
        text, start, end = excerpts.quote(stretch)
        self.slips.append(old)
        found.values[found.values.index(old)] = replace(new, text=text, start=start, end=end)
        return True

    def _correct(self, found: Gathered, part: Part, fixes: Sequence[ScoredItem]) -> None:
        last, fixed = {item.slot: item for item in found.values}, {fix.slot for fix in fixes}
        if found.problem and found.problem.slot in fixed:
            found.refusal = found.problem = None
        unclear = found.values[-1] if fixed.isdisjoint(last) else None
        taken_back = {(slip.slot, slip.value) for slip in self.slips}
        for fix in fixes:
            if (fix.slot, fix.value) in taken_back:  # it may only explain the first correction
                unclear = fix
            if old := last.pop(fix.slot, None):
                found.values.remove(old)
                self.slips.append(old)
                unclear = old if _is_fragment(fix, old) else unclear
            found.values.append(fix)
        if unclear:
            said = self._excerpts.quote((part.stretches[0][0], part.stretches[-1][1]))
            found.refusal, found.problem = "incomplete", Problem(unclear.slot, *said)


def _is_fragment(fix: ScoredItem, old: ScoredItem) -> bool:
    """Whether a correction is shorter than the code that it corrects, so its place is unclear."""
    if not (fix.resolved and old.resolved and old.resolved.type in CODES):
        return False
    return len(str(fix.resolved.value)) < len(str(old.resolved.value))
