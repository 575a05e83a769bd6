"""Hides which listed value was said, so that what is learned of "thai food" holds for any food."""

from collections.abc import Sequence

from dialact.features.edges import END, START
from dialact.input.tokens import Words
from dialact.input.turn import Bin, Hypothesis, Turn
from dialact.slots.listed import NETWORK_FLOOR
from dialact.slots.mentions import Slots
from dialact.slots.sentence import Sentence


class Masker:
    def __init__(self, slots: Slots) -> None:
        self._masks = {slot: f"<{slot}>" for slot, kind in slots.kinds.items() if kind == "list"}
        self._word_masks = {
            words[0]: self._masks[entry.slot]
            for entry in reversed(slots.values)
            for words in entry.said_as()
            if len(words) == 1 and entry.slot in self._masks
        }

    def mask(self, turn: Turn, sentences: Sequence[Sentence]) -> Turn:
        """The turn with its ends marked, and `<slot>` for each listed value."""
        merged: dict[Words, float] = {}
        for sentence in sentences:
            words = (START, *(self._masked(sentence) if sentence.mentions else sentence.words), END)
            merged[words] = merged.get(words, 0.0) + sentence.hypothesis.prob
        hypotheses = tuple([Hypothesis(words, prob) for words, prob in merged.items()])
        return Turn(hypotheses, turn.network and self._masked_network(turn.network), turn.context)

    def _masked(self, sentence: Sentence) -> list[str]:
        """The longest mentions win, from the left."""
        longest: dict[int, tuple[int, str]] = {}
        for (start, end), mention in sentence.mentions.items():
            for slot in mention.listed if mention.exact else ():
                if slot in self._masks and end > longest.get(start, (0,))[0]:
                    longest[start] = end, self._masks[slot]
        masked: list[str] = []
        done = 0
        for start, (end, mask) in sorted(longest.items()):
            if start >= done:
                masked += (*sentence.words[done:start], mask)
                done = end
        return [*masked, *sentence.words[done:]]

    def _masked_network(self, network: tuple[Bin, ...]) -> tuple[Bin, ...]:
        """Only values of one word can be masked, as the others span bins."""
        bins, masks = list(network), self._word_masks
        for position, bin_ in enumerate(network):
            for prob, word in bin_.arcs:
                if word in masks and prob >= NETWORK_FLOOR:
                    bins[position] = Bin([(p, masks.get(w, w)) for p, w in bin_.arcs], bin_.empty)
                    break
        return tuple(bins)
