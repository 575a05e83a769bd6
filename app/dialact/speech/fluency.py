"""Drops what a speaker would not have written: fillers, cut-off words and stuttered repeats."""

from collections.abc import Sequence
from operator import eq

from msgspec import Struct
from msgspec.structs import replace

from dialact.input.tokens import Words
from dialact.input.turn import Hypothesis, Turn

_LONGEST_REPEAT = 4  # words


def keeping(hypothesis: Hypothesis, positions: Sequence[int]) -> Hypothesis:
    """The hypothesis with only some of its words, which still know where they stand in its text."""
    words, extents = hypothesis.words, hypothesis.locate()
    return Hypothesis(
        tuple([words[position] for position in positions]),
        hypothesis.prob,
        hypothesis.said(),
        tuple([extents[position] for position in positions]),
    )


class Fluency(Struct, frozen=True, forbid_unknown_fields=True):
    """The word lists are explained in the language's table, such as `speech/en.toml`."""

    fillers: frozenset[str]
    interjections: frozenset[str]
    function_words: frozenset[str]
    digits: frozenset[str]
    tens: frozenset[str]

    def apply(self, turn: Turn) -> Turn:
        """The turn with each hypothesis made fluent. A fluent turn is returned as it is."""
        for hypothesis in turn.hypotheses:
            if self._may_hesitate(hypothesis.words):
                return replace(turn, hypotheses=tuple(map(self._fluent, turn.hypotheses)))
        return turn

    def _may_hesitate(self, words: Words) -> bool:
        return len(set(words)) < len(words) or not self.fillers.isdisjoint(words)

    def _fluent(self, hypothesis: Hypothesis) -> Hypothesis:
        words = hypothesis.words
        if not self._may_hesitate(words):
            return hypothesis
        kept = [position for position in range(len(words)) if not self._is_filler(words, position)]
        kept = self._without_repeats(words, kept)
        # A turn of nothing but fillers is not silence, so it keeps them.
        return keeping(hypothesis, kept) if 0 < len(kept) < len(words) else hypothesis

    def _is_filler(self, words: Words, position: int) -> bool:
        word = words[position]
        if word not in self.fillers:
            return position + 1 < len(words) and word.endswith("-")
        before, after = words[max(position - 1, 0) : position], words[position + 1 : position + 2]
        pairs = " ".join((*before, word)), " ".join((word, *after))
        is_unit = word == "mm" and any(each[-1].isdigit() for each in before)
        return self.interjections.isdisjoint(pairs) and not is_unit

    def _without_repeats(self, words: Words, kept: list[int]) -> list[int]:
        """Of a phrase that is said twice in a row, the second stays."""
        said, fluent, place = [words[position] for position in kept], [], 0
        sizes = [n for n in range(_LONGEST_REPEAT, 0, -1) if any(map(eq, said, said[n:]))]
        while place < len(kept):
            for size in sizes:
                phrase = said[place : place + size]
                if phrase == said[place + size : place + 2 * size]:
                    paused = kept[place + size] > kept[place + size - 1] + 1
                    if self._is_stutter(phrase, paused=paused):
                        place += size
                        break
            else:
                fluent.append(kept[place])
                place += 1
        return fluent

    def _is_stutter(self, phrase: list[str], *, paused: bool) -> bool:
        if not self.function_words.isdisjoint(phrase):
            return True
        spelled = any(word in self.digits or not word[1:].isalpha() for word in phrase)
        return paused and not spelled
