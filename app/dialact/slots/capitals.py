"""Finds the runs of capitalised words, with which many recognisers mark a name."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Literal

from dialact.features.phrasing import is_function_word
from dialact.input.tokens import Extent, Words

# A run that opens a sentence is weaker evidence, since its first word has a capital anyway.
Capitals = Literal["", "within a sentence", "opening a sentence"]

_STOPS = (".", "?", "!")


def capitalised_runs(
    text: str, words: Words, extents: Sequence[Extent]
) -> Iterator[tuple[int, int, Capitals]]:
    """The start and end of each run. "Pay Ana Ruiz" gives both itself and "Ana Ruiz"."""
    flags = [
        text[start : start + 1].isupper() and not is_function_word(word)
        for word, (start, _) in zip(words, extents, strict=True)
    ]
    # Punctuation ends a run, so each word is numbered by the gaps with any that come before it.
    gaps = [text[extents[at - 1][1] : extents[at][0]] if at else "." for at in range(len(words))]
    phrases = accumulate(bool(gap.strip(" -")) for gap in gaps)
    start = 0
    for (is_capitalised, _), run in groupby(zip(flags, phrases, strict=True)):
        end = start + len([*run])
        if is_capitalised:
            opens = gaps[start].rstrip().endswith(_STOPS)
            if opens:
                yield start, end, "opening a sentence"
            if start + opens < end:
                yield start + opens, end, "within a sentence"
        start = end
