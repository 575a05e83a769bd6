"""Chooses the words that get a vector, from the tokens of a teacher that has no shipped table."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from dialact.input.tokens import words_of

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

_MOST_WORDS = 24_000
_WORD_STARTS = "\u2581\u0120"  # how SentencePiece and byte-level vocabularies mark a word's start


def whole_words(tokenizer: "CompiledTokenizer") -> list[str]:
    """The words that are one token in the middle of a sentence, the commonest first."""
    before = tokenizer.encode("a", add_special_tokens=False).ids
    words: dict[str, None] = {}
    for number in sorted(tokenizer.get_vocab(with_added_tokens=False).values()):
        # Decoding turns a byte-level token's bytes back into letters.
        word = tokenizer.decode([number]).strip().lstrip(_WORD_STARTS)
        if not word.isalpha() or len(normal := words_of(word)) != 1:
            continue
        if tokenizer.encode(f"a {word}", add_special_tokens=False).ids == [*before, number]:
            words[normal[0]] = None
    return list(words)


def _runs(word: str) -> Iterator[str]:
    marked = f" {word} "
    return (marked[at : at + size] for size in (1, 2, 3) for at in range(len(marked) - size + 1))


def likeliest_words(words: Sequence[str], sample: Iterable[str]) -> list[str]:
    """Of too many words, those of the language of `sample`, by naive Bayes on runs of letters.

    A multilingual teacher's commonest words are shared by all its languages, and too few of them
    would be the bot's.
    """
    own = Counter(run for word in set(sample) if word.isalpha() for run in _runs(word))
    if len(words) <= _MOST_WORDS or not own:
        return list(words[:_MOST_WORDS])
    every = Counter(run for word in words for run in _runs(word))
    share = own.total() / every.total()
    log_odds = {run: math.log((own[run] + 0.5) / (share * n + 0.5)) for run, n in every.items()}
    scores = [sum(map(log_odds.__getitem__, _runs(word))) / (len(word) + 1) for word in words]
    best = sorted(range(len(words)), key=lambda rank: -scores[rank])[:_MOST_WORDS]
    return [words[rank] for rank in sorted(best)]
