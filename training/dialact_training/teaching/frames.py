"""Common English sentence frames, and the words that carry no topic."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from dialact.input.tokens import Words

BLANK = "_"
_WIDESPREAD = 0.4  # A word that this share of the acts use says little about any of them.


@cache
def frames() -> list[Words]:
    """Sentences with blanks where their topic would be."""
    lines = (files("dialact_models") / "frames" / "en.txt").read_text("utf-8").splitlines()
    return [tuple(line.split()) for line in lines]


def plain_words(sentences: Sequence[Words], labels: Sequence[int]) -> set[str]:
    """The words that hold a sentence together, whatever it is about."""
    pairs = zip(sentences, labels, strict=True)
    acts = Counter(word for word, _ in {(word, act) for words, act in pairs for word in words})
    framing = Counter(word for frame in frames() for word in frame)
    least = max(2, _WIDESPREAD * len(set(labels)))
    return {w for w, uses in acts.items() if uses >= least} | {w for w in framing if framing[w] > 1}
