"""Features of what kind of word a word is, which hold for one that training never had."""

import re
from functools import cached_property
from typing import Any

from msgspec import Struct
from numpy.typing import NDArray

from dialact.features.edges import END, START
from dialact.features.phrasing import class_of
from dialact.features.span_words import Feature
from dialact.scorers.weights import check_array
from dialact.slots.mentions import Slots

_FORMS = (re.compile(r"\d"), "0"), (re.compile(r"[^\W\d]+"), "a"), (re.compile("0{6,}"), "00000+")


def _spelling_features(word: str) -> list[Feature]:
    """What can be told of any word, seen in training or not."""
    form = "a"
    if not word.isalpha():
        form = word
        for pattern, replacement in _FORMS:
            form = pattern.sub(replacement, form)
        if any(map(str.isdigit, word)):
            return [("form", form[:12])]
    if len(word) > 3:
        return [("form", form[:12]), ("starts", word[:3]), ("ends", word[-3:]), ("ends", word[-2:])]
    return [("form", form[:12]), ("ends", word[-2:])] if len(word) > 2 else [("form", form[:12])]


class WordClasses(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """Clusters of like words at several grains, learned from the teacher."""

    words: tuple[str, ...]
    clusters: NDArray[Any]  # (words, grains)

    def __post_init__(self) -> None:
        grains = self.clusters.shape[-1] if self.clusters.ndim else 0
        check_array("clusters", self.clusters, (len(self.words), grains), below=2**16)

    @cached_property
    def _position(self) -> dict[str, int]:
        return {word: position for position, word in enumerate(self.words)}

    def like(self, word: str, grain: int) -> list[str]:
        """The words of its class. There are none for a word that has no class."""
        if (position := self._position.get(word)) is None:
            return []
        column = self.clusters[:, grain]
        return [self.words[each] for each in (column == column[position]).nonzero()[0].tolist()]

    def features(self, word: str) -> list[Feature]:
        if (position := self._position.get(word)) is None:
            return [("class", "rare")]
        found = self.clusters[position].tolist()
        return [("class", f"{grain}.{cluster}") for grain, cluster in enumerate(found)]


class WordFeatures:
    """All that describes a word, apart from which word it is."""

    def __init__(self, slots: Slots, classes: WordClasses | None) -> None:
        self._slots, self._classes = slots, classes
        self._lists: dict[str, dict[Feature, None]] = {}
        for entry in slots.values:
            for words in entry.said_as() if slots.kinds[entry.slot] == "list" else ():
                for word in words[-1:]:
                    self._lists.setdefault(word, {})["ends a listed", entry.slot] = None

    def of(self, word: str) -> list[Feature]:
        if word in (START, END):
            return []
        paths, typed = _spelling_features(word), self._slots.typed
        paths += self._lists.get(word, ())
        if kind := typed.word_class(word):
            paths.append(("kind", kind))
        if (part := class_of(word)).isupper():
            paths += ("function word", "any"), ("function word", part)
        if typed.is_trigger(word):
            paths += [("alone is", match.type) for match in typed.find((word,))]
        return paths + self._classes.features(word) if self._classes else paths
