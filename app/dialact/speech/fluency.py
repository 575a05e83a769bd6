"""Drops what a speaker would not have written: fillers, cut-off words and stuttered repeats."""

from collections.abc import Sequence
from itertools import groupby
from operator import add, eq

from msgspec import Struct
from msgspec.structs import replace

from dialact.input.tokens import Words
from dialact.input.turn import Hypothesis, Turn

_LONGEST_REPEAT, _SPELLED_WITHIN = 4, 6  # words
FEWEST_LETTERS = 3  # of a spelled word; fewer are initials
_LETTERS = frozenset("bcdefghjklmnopqrstuvwxyz")  # that are no words by themselves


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
    before_spelling: frozenset[str]

    def apply(self, turn: Turn) -> Turn:
        """The turn with each hypothesis made fluent. A fluent turn is returned as it is."""
        fluent = None
        for rank, hypothesis in enumerate(turn.hypotheses):
            words = hypothesis.words
            has_repeats = len({*words}) < len(words)
            has_letters = not _LETTERS.isdisjoint(words)
            if has_repeats or has_letters or not self.fillers.isdisjoint(words):
                kept = self._without_fillers(words)
                kept = self._without_spellings(words, kept) if has_letters else kept
                kept = self._without_repeats(hypothesis, kept) if has_repeats else kept
                # A turn of nothing but fillers is not silence, so it keeps them.
                if 0 < len(kept) < len(words):
                    fluent = fluent or [*turn.hypotheses]
                    fluent[rank] = keeping(hypothesis, kept)
        return replace(turn, hypotheses=tuple(fluent)) if fluent else turn

    def _without_fillers(self, words: Words) -> list[int]:
        return [
            position
            for position, word in enumerate(words)
            if not (word in self.fillers and self._is_filler(words, position))
            and not (word[-1] == "-" and position + 1 < len(words))  # cut off, and said again
        ]

    def _is_filler(self, words: Words, position: int) -> bool:
        """Whether one of `fillers` is no more than that, unlike the "uh" of "uh huh"."""
        word = words[position]
        before, after = words[max(position - 1, 0) : position], words[position + 1 : position + 2]
        pairs = " ".join((*before, word)), " ".join((word, *after))
        is_unit = word == "mm" and any(each[-1].isdigit() for each in before)
        return self.interjections.isdisjoint(pairs) and not is_unit

    def _without_spellings(self, words: Words, kept: list[int]) -> list[int]:
        """A word that is said and then spelled stays only once: "smith, that's s m i t h"."""
        fluent: list[int] = []
        for are_letters, group in groupby(kept, lambda position: len(words[position]) == 1):
            run = [*group]
            is_spelling = are_letters and len(run) >= FEWEST_LETTERS
            spelled = "".join([words[at] for at in run]) if is_spelling else ""
            said = [words[at] for at in fluent[-_SPELLED_WITHIN:]]
            if spelled.isalpha() and spelled in (*said, *map(add, said, said[1:])):
                while len(fluent) > 1 and words[fluent[-1]] in self.before_spelling:
                    fluent.pop()
            else:
                fluent += run
        return fluent

    def spelled_out(self, turn: Turn) -> Turn:
        """If a turn only spells a word, as "it's s m i t h" does, it gets that word instead."""
        best = turn.hypotheses[0]
        words = best.words
        first = next((at for at in range(len(words)) if words[at] not in self.before_spelling), 0)
        letters = words[first:]
        if len(letters) < FEWEST_LETTERS or not all(len(w) == 1 and w.isalpha() for w in letters):
            return turn
        extents = best.locate()
        whole = Hypothesis(
            ("".join(letters),), 1.0, best.said(), ((extents[first][0], extents[-1][1]),)
        )
        return replace(turn, hypotheses=(whole,), network=None)

    def _without_repeats(self, hypothesis: Hypothesis, kept: list[int]) -> list[int]:
        """Of a phrase that is said twice in a row, the second stays."""
        said, fluent, place = [hypothesis.words[position] for position in kept], [], 0
        sizes = [n for n in range(_LONGEST_REPEAT, 0, -1) if sum(map(eq, said, said[n:])) >= n]
        if not sizes:
            return kept
        text = hypothesis.text
        extents = hypothesis.locate() if "," in text else None
        while place < len(kept):
            for size in sizes:
                phrase, again = said[place : place + size], place + size
                if phrase == said[again : again + size]:
                    last, first = kept[again - 1], kept[again]
                    paused = first > last + 1
                    has_comma = extents and "," in text[extents[last][1] : extents[first][0]]
                    if self._is_stutter(phrase, paused=paused) or (
                        size == 1 and (paused or has_comma) and self._counts_twice(said, place)
                    ):
                        place = again
                        break
            else:
                fluent.append(kept[place])
                place += 1
        return fluent

    def _is_stutter(self, phrase: list[str], *, paused: bool) -> bool:
        if not self.function_words.isdisjoint(phrase):
            return True
        return paused and not any(map(self._is_spelled, phrase))

    def _counts_twice(self, said: list[str], place: int) -> bool:
        """A repeated number is a stutter if it stands alone before a plural: "8, 8 days"."""
        before, after = said[place - 1] if place else "", "".join(said[place + 2 : place + 3])
        goes_on = bool(before) and (self._is_spelled(before) or before in self.tens)
        return after.endswith("s") and after not in self.function_words and not goes_on

    def _is_spelled(self, word: str) -> bool:
        return word in self.digits or not word[1:].isalpha()
