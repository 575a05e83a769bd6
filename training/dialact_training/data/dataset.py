"""Labelled turns, and how they are split for held-out estimates."""

import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dialact.acts import Item
from dialact.input.turn import Turn
from dialact.rasa_settings import RasaSettings
from dialact.slots.kinds import SlotKind, TypeOptions
from dialact.speech import Speech
from dialact.speech.shipped import SHIPPED

if TYPE_CHECKING:
    from dialact_training.teaching.teacher import Teacher

FOLDS = 3
Indices = NDArray[np.intp]
Ontology = dict[str, dict[str, tuple[str, ...]]]  # slot -> value -> its synonyms


class Span(Struct, frozen=True, gc=False):
    """A labelled value, at code points `start` to `end` of the best hypothesis's `text`."""

    slot: str
    start: int
    end: int
    act: str
    value: str | None = None  # as it was given; None if the value is the words


class Example(Struct, frozen=True, gc=False):
    turn: Turn
    act: str
    items: tuple[Item, ...] | None  # in order; None if only the act is labelled
    group: str  # a call or a meeting: no fold splits it
    spans: tuple[Span, ...] | None = None  # also in `items`; None if values are not placed
    made_up: bool = False  # not the user's own, so no printed figure counts it
    written: bool = False  # by a language model, so the user's own rows outrank it
    stand_ins: frozenset[str] = frozenset()  # values that the privacy filter made up: never listed


class Dataset(Struct, frozen=True, dict=True):
    """Learners fit `train`. They may tune on `dev`, or by cross-validation if it is empty."""

    train: Sequence[Example]
    dev: Sequence[Example] = ()
    ontology: Ontology = {}
    credit: str = ""
    kinds: dict[str, SlotKind] = {}  # of the slots whose kind the files or the recipe state
    language: str | None = None  # guessed from the turns if absent
    unlabelled: Sequence[Turn] = ()
    teacher: "Teacher | None" = None
    speech: Speech | None = None  # once assembled, and if the data is of callers who speak
    speech_folder: Path = SHIPPED  # other models stand in for these to measure them fairly
    region: str | None = None  # "US" of "en-US"
    options: dict[str, TypeOptions] = {}  # of the typed slots for which the recipe gives any
    rasa: RasaSettings = RasaSettings()

    @cached_property
    def acts(self) -> tuple[str, ...]:
        return tuple(sorted({example.act for example in self.train}))

    @property
    def held_out(self) -> Sequence[Example]:
        """The examples that a learner gives held-out scores for."""
        return self.dev or self.train

    def labels(self, examples: Sequence[Example]) -> Indices:
        """Each example's position in `acts`, or -1 for an act that `train` lacks."""
        position = {act: index for index, act in enumerate(self.acts)}
        return np.array([position.get(example.act, -1) for example in examples], np.intp)


def folds(examples: Sequence[Example]) -> list[tuple[Indices, Indices]]:
    """(training, held-out) positions for each fold. A rare act may be missing from either."""
    first_act = {example.group: example.act for example in reversed(examples)}
    # Dealing out groups in order of their act gives each fold its share of every act.
    order = sorted(first_act, key=lambda g: (first_act[g], zlib.crc32(g.encode()), g))
    fold_of = {group: position % FOLDS for position, group in enumerate(order)}
    if len(order) < FOLDS:
        assigned = np.arange(len(examples)) % FOLDS
    else:
        assigned = np.array([fold_of[example.group] for example in examples])
    return [
        (np.flatnonzero(assigned != fold), np.flatnonzero(assigned == fold))
        for fold in np.unique(assigned)
    ]
