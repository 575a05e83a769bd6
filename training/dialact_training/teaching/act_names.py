"""An act's name as words, which make one more example of it."""

import re
from collections.abc import Sequence

from dialact.acts import NULL
from dialact.input.tokens import Words, words_of

_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def act_names(acts: Sequence[str]) -> dict[int, Words]:
    """By the act's position: "card arrival" for `card_arrival` or `CardArrival`."""
    spelled = (words_of(_JOINT.sub(" ", act)) if act != NULL else () for act in acts)
    names = (tuple(word for word in words if word.isalpha() and word[1:]) for words in spelled)
    return {label: name for label, name in enumerate(names) if name}
