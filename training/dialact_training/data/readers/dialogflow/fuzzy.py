"""Synonyms that stand in for Dialogflow's fuzzy matching, which ignores order and lost words."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import combinations, permutations

_MOST_REORDERED = 4  # words
_MOST_SHORTENED = 7  # words
MOST_SYNONYMS = 50_000  # of one entity


def _variants(words: list[str], ordinary: Container[str]) -> Iterator[str]:
    # One word is too little: "apple juice" would be taken for "orange juice".
    least = max(2, (len(words) + 1) // 2)
    choose = permutations if len(words) <= _MOST_REORDERED else combinations
    for size in range(least, len(words) + 1) if len(words) <= _MOST_SHORTENED else ():
        for chosen in choose(words, size):
            # "the grand" does not name "the Grand Hotel", nor "of Ely" "Bank of Ely".
            if not any(word in ordinary for word in (chosen[0], chosen[-1])):
                yield " ".join(chosen)


def fuzzy_synonyms(listed: Mapping[str, str], ordinary: Container[str]) -> dict[str, str] | None:
    """The value of each variant that can mean only one, or None if there are too many.

    `listed` gives each phrase's value, and `ordinary` the words that sentences have around values.
    """
    meanings = defaultdict(set)
    for phrase, value in listed.items():
        for variant in _variants(phrase.split(), ordinary):
            meanings[variant].add(value)
        if len(meanings) > MOST_SYNONYMS:
            return None
    return {
        variant: values.pop()
        for variant, values in meanings.items()
        if len(values) == 1 and variant not in listed
    }
