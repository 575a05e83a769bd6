"""Makes up requests that are none of a model's business, and says which words carry no topic."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from dialact.input.tokens import Words

BLANK = "_"
_WIDESPREAD = 0.4  # A word that this share of the acts use says little about any of them.
_FRAMED = 0.7  # the share of foreign requests that come from a frame, and not from an example


class MadeUp(NamedTuple):
    words: Words
    sources: tuple[int, ...] = ()  # the sentences that it is made of


@cache
def frames() -> list[Words]:
    """English sentences with blanks where their topic would be."""
    lines = (files("dialact_models") / "frames" / "en.txt").read_text("utf-8").splitlines()
    return [tuple(line.split()) for line in lines]


def plain_words(sentences: Sequence[Words], labels: Sequence[int]) -> set[str]:
    """The words that hold a sentence together, whatever it is about."""
    pairs = zip(sentences, labels, strict=True)
    acts = Counter(word for word, _ in {(word, act) for words, act in pairs for word in words})
    framing = Counter(word for frame in frames() for word in frame)
    least = max(2, _WIDESPREAD * len(set(labels)))
    return {w for w, uses in acts.items() if uses >= least} | {w for w in framing if framing[w] > 1}


def inventor(sentences: Sequence[Words], random: Random) -> Callable[[], str]:
    """Gives words that are none, with the letters and lengths of those of `sentences`."""
    words = [word for sentence in sentences for word in sentence] or ["word"]
    letters = "".join(words)
    return lambda: "".join(random.choices(letters, k=1 + len(random.choice(words))))


def foreign_requests(
    sentences: Sequence[Words],
    plain: set[str],
    stranger: Callable[[], str],
    count: int,
    random: Random,
    framed: float = _FRAMED,
) -> list[MadeUp]:
    """Frames, and the user's own sentences, with a `stranger()` for each word of the topic."""
    topical = [row for row, words in enumerate(sentences) if not plain.issuperset(words)]
    requests = []
    for _ in range(count):
        if topical and random.random() > framed:
            row = random.choice(topical)
            words = [word if word in plain else stranger() for word in sentences[row]]
            requests.append(MadeUp(tuple(words), (row,)))
        else:
            words = [stranger() if word == BLANK else word for word in random.choice(frames())]
            requests.append(MadeUp(tuple(words)))
    return requests
