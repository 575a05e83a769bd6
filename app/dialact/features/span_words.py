"""Features of the words in and around a span, of its mentions and of its turn.

A word has one set of features wherever it stands. Each of them has weights for every *channel*:
the places that a word can have, seen from a span.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dialact.acts import Item
from dialact.slots.sentence import Mention

Feature = tuple[str, ...]  # its set, then its tokens

REACH = 6  # how many words on either side of a span are read
# The first four are seen from the span's first word, and the next four from its last.
CHANNELS = (
    *("earlier", "two before", "just before", "first"),
    *("last", "just after", "two after", "later"),
    *("within", "alone"),
)
OPENING, CLOSING, WITHIN, ALONE = range(4)  # the parts of a span's score
UNKNOWN: Feature = ("word", "<unknown>")


def channel_kernel() -> NDArray[np.float32]:
    """1 where a word counts through a channel towards a part: (parts, offsets, channels).

    The offsets run from -REACH to REACH, around the word at which the part is scored.
    """
    kernel = np.zeros((4, 2 * REACH + 1, len(CHANNELS)), np.float32)
    kernel[OPENING, :REACH, 0] = kernel[CLOSING, REACH + 1 :, 7] = 1
    for step in range(3):
        kernel[OPENING, REACH - 2 + step, 1 + step] = kernel[CLOSING, REACH + step, 4 + step] = 1
    kernel[WITHIN, REACH, 8] = kernel[ALONE, REACH, 9] = 1
    return kernel


def mention_features(mention: Mention, length: int) -> Iterator[Feature]:
    place = "part of " if mention.nested else ""
    for slot in mention.listed:
        if not mention.exact:
            yield "sounds like", slot
            continue
        yield f"{place}listed", slot
        if length > 1:
            yield "listed phrase", slot
    for kind in mention.typed:
        yield f"{place}typed", kind
    if mention.capitals:
        yield "capitals", mention.capitals


def prompt_features(system_act: Sequence[Item]) -> list[Feature]:
    paths = [("prompt", item.act, item.slot or "") for item in system_act]
    return list(dict.fromkeys(paths)) or [("prompt", "", "")]


def frame_features(act: str, fixed: Sequence[Item]) -> list[Feature]:
    return [("act", act), *(("beside", str(item)) for item in fixed)]
