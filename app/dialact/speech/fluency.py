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
        fluent = None
        for rank, hypothesis in enumerate(turn.hypotheses):
            words = hypothesis.words
            has_repeats = len({*words}) < len(words)
            if has_repeats or not self.fillers.isdisjoint(words):
                kept = self._without_fillers(words)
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
            if not ((word in self.fillers or word[-1] == "-") and self._is_filler(words, position))
        ]

    def _is_filler(self, words: Words, position: int) -> bool:
        word = words[position]
        if word not in self.fillers:
            return position + 1 < len(words)  # a cut-off word, which is then said again
        before, after = words[max(position - 1, 0) : position], words[position + 1 : position + 2]
        pairs = " ".join((*before, word)), " ".join((word, *after))
        is_unit = word == "mm" and any(each[-1].isdigit() for each in before)
        return self.interjections.isdisjoint(pairs) and not is_unit

    def _without_repeats(self, hypothesis: Hypothesis, kept: list[int]) -> list[int]:
        """Of a phrase that is said twice in a row, the second stays."""
        said, fluent, place = [hypothesis.words[position] for position in kept], [], 0
        sizes = [n for n in range(_LONGEST_REPEAT, 0, -1) if sum(map(eq, said, said[n:])) >= n]
        if not sizes:
            return kept
        while place < len(kept):
            for size in sizes:
                phrase = said[place : place + size]
                if phrase == said[place + size : place + 2 * size]:
                    paused = _has_pause(hypothesis, kept[place + size - 1], kept[place + size])
                    around = said[max(place - 1, 0) : place], said[place + 2 * size :][:1]
                    if self._is_stutter(phrase, *around, paused=paused):
                        place += size
                        break
            else:
                fluent.append(kept[place])
                place += 1
        return fluent

    def _is_stutter(
        self, phrase: list[str], before: list[str], after: list[str], *, paused: bool
    ) -> bool:
        """A repeated digit may be part of a code, unless it counts something: "8, 8 days"."""
        if not self.function_words.isdisjoint(phrase):
            return True
        if not any(map(self._is_spelled, phrase)):
            return paused
        stands_alone = not any(self._is_spelled(w) or w in self.tens for w in (*before, *after))
        counts = len(phrase) == 1 and bool(after) and after[0].endswith("s")
        return paused and stands_alone and counts

    def _is_spelled(self, word: str) -> bool:
        return word in self.digits or not word[1:].isalpha()


def _has_pause(hypothesis: Hypothesis, first: int, second: int) -> bool:
    """Whether a filler or a comma stands between two words."""
    if second > first + 1 or "," not in hypothesis.text:
        return second > first + 1
    extents = hypothesis.locate()
    return "," in hypothesis.text[extents[first][1] : extents[second][0]]
