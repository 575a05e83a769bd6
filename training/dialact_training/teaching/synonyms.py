"""Suggests other words for listed values. The user decides, since near is not the same."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from dialact.artifact import Artifact
from dialact.scorers.mentions import MentionScorer
from dialact_training.teaching.teacher import Teacher

_LEAST_LIKENESS = 0.72  # a cosine; below it, most neighbours are other values of the same sort
_STEM = 3  # letters. A word that starts like a listed one, as "gaseous" does, is seldom a synonym.
_MOST_WORDS, _MOST_VALUES, _MOST_TRIED = 3, 10, 300


def _suggestions(teacher: Teacher, scorer: MentionScorer) -> Iterator[tuple[str, str, list[str]]]:
    slots = scorer.slot_lists
    lists = (each for each in slots.values if slots.kinds[each.slot] == "list" and each.said_as())
    entries = list(islice(lists, _MOST_TRIED))
    if not entries:
        return
    words, vectors = teacher.word_vectors()
    values = teacher.encode([" ".join(each.said_as()[0]) for each in entries])
    likeness = teacher.tables.general.project(values) @ vectors.T
    listed = {word[:_STEM] for word in slots.lexicon.words}
    nearest_value = likeness.argmax(axis=0)
    for number, entry in enumerate(entries):
        near = np.flatnonzero((likeness[number] >= _LEAST_LIKENESS) & (nearest_value == number))
        ranked = (words[word] for word in near[np.argsort(-likeness[number, near])])
        if new := [word for word in ranked if word[:_STEM] not in listed]:
            yield entry.slot, entry.value, new[:_MOST_WORDS]


def suggest_synonyms(
    teacher: Teacher | None, artifact: Artifact
) -> list[tuple[str, str, list[str]]]:
    """A few (slot, value, words that no list has)."""
    if teacher is None or not isinstance(artifact.scorer, MentionScorer):
        return []
    return list(islice(_suggestions(teacher, artifact.scorer), _MOST_VALUES))
