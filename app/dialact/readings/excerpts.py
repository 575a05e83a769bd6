"""Parts of a turn, as turns of their own that a scorer can read."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from operator import itemgetter

from msgspec.structs import replace

from dialact.acts import Item
from dialact.input.tokens import Words
from dialact.input.turn import Hypothesis, Turn
from dialact.result import ScoredItem
from dialact.scorers import Scorer, Scores
from dialact.speech.fluency import keeping

Stretch = tuple[int, int]  # the start and end of some words of the best hypothesis

_START, _END = itemgetter(0), itemgetter(1)
_MOST_RIVALS = 4
_LONGEST_ALIGNED = 120  # words, since aligning takes quadratic time


def _alignment(best: Words, rival: Words) -> list[int]:
    """For each gap between the best words, and for their end, the same place among the rival's."""
    places = [0] * len(best) + [len(rival)]
    for _, start, end, first, last in SequenceMatcher(None, best, rival, False).get_opcodes():
        for position in range(max(start, 1), end):
            places[position] = first + (position - start) * (last - first) // (end - start)
    return places


class Excerpts:
    def __init__(self, turn: Turn) -> None:
        best = turn.hypotheses[0]
        self.turn, self.words = turn, best.words
        self.best = replace(best, text=best.said(), extents=best.locate())
        self._read: dict[Hashable, Scores] = {}

    @cached_property
    def _rivals(self) -> list[tuple[Hypothesis, list[int]]]:
        rivals = self.turn.hypotheses[1 : 1 + _MOST_RIVALS]
        short = [r for r in rivals if max(len(r.words), len(self.words)) <= _LONGEST_ALIGNED]
        return [(rival, _alignment(self.words, rival.words)) for rival in short]

    def of(self, stretches: Sequence[Stretch], prompt: tuple[Item, ...] | None = None) -> Turn:
        """Those words alone, with the words that rival hypotheses have in their place."""
        turn = self.turn
        if prompt is not None:
            turn = replace(turn, context=replace(turn.context, system_act=prompt))
        positions = [position for stretch in stretches for position in range(*stretch)]
        if len(positions) == len(self.words):
            return replace(turn, hypotheses=(self.best, *turn.hypotheses[1:]))
        parts = [keeping(self.best, positions)]
        if len(turn.hypotheses) == 1:
            return replace(turn, hypotheses=tuple(parts), network=None)
        for rival, places in self._rivals:
            kept = [at for start, end in stretches for at in range(places[start], places[end])]
            parts.append(keeping(rival, kept))
        total = sum([part.prob for part in parts])
        merged: dict[Words, Hypothesis] = {}
        for part in parts:
            same = merged.get(part.words, replace(part, prob=0.0))
            merged[part.words] = replace(same, prob=same.prob + part.prob / total)
        return replace(turn, hypotheses=tuple(merged.values()), network=None)

    def positions(self, items: Sequence[ScoredItem]) -> list[int]:
        """The words of the best hypothesis that the items' values take up."""
        said = [(i.start, i.end) for i in items if i.start is not None and i.end is not None]
        extents, found = self.best.extents or (), set[int]()
        for first, last in said:
            after = bisect_right(extents, first, key=_END)
            found.update(range(after, bisect_left(extents, last, after, key=_START)))
        return sorted(found)

    def stretch(self, item: ScoredItem) -> Stretch:
        """Where an item's words are. It is empty for one that the best hypothesis lacks."""
        positions = self.positions([item]) or [0, -1]
        return positions[0], positions[-1] + 1

    def read(self, scorer: Scorer, excerpt: Turn, frames: Scores) -> Scores:
        """An excerpt's values. Cached, as both classifying a clause and reading it need them."""
        key = excerpt.hypotheses[0].locate(), excerpt.context.system_act, frames.acts.tobytes()
        if key not in self._read:
            self._read[key] = scorer.score_values(excerpt, frames)
        return self._read[key]

    def quote(self, stretch: Stretch) -> tuple[str, int, int]:
        """Some words as they were sent, with their start and end in the text."""
        extents = self.best.extents or ()
        start, end = extents[stretch[0]][0], extents[stretch[1] - 1][1]
        return self.best.text[start:end], start, end
