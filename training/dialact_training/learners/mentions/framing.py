"""Fits the part of a reading that is not its values, with any learner of the act."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dialact.acts import NULL, Item
from dialact.input.turn import Turn
from dialact.readings.decoding.frames import Frame
from dialact.readings.decoding.values import ValueModel, read_sentences
from dialact.scorers import Scores
from dialact.slots.masks import Masker
from dialact.slots.mentions import Slots
from dialact.slots.roles import Role, plain_act
from dialact.slots.sentence import Sentence
from dialact_training.data.dataset import Dataset, Example
from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.mentions.placing import has_value, values_of
from dialact_training.learners.readings import Readings, frame_name
from dialact_training.progress import progress
from dialact_training.teaching.answers import without_topic


class Framed(NamedTuple):
    fitted: Fitted  # its scorer's acts are the names of the first of `frames`
    frames: tuple[Frame, ...]


def role_of(example: Example, slot: str, act: str) -> Role:
    return Role(slot, None if act == plain_act(example.act) else act)


def frame_of(example: Example, *, holding: bool = False) -> Frame:
    items, bare = () if example.act == NULL else example.items or (), Item(example.act)
    fixed = tuple(item for item in items if item != bare and not has_value(item))
    if not holding:
        return Frame(example.act, fixed)
    roles = {role_of(example, i.slot or "", i.act) for i in values_of(example) if items}
    return Frame(example.act, fixed, tuple(sorted(roles, key=lambda role: role.name)))


def _evidence(
    values: ValueModel, turn: Turn, sentences: Sequence[Sentence], frame: Frame
) -> dict[str, float]:
    """What a turn's values add to the parts of a frame that name their roles."""
    gains = zip(values.roles, values.evidence(values.find(turn, sentences, frame)), strict=True)
    return {role.name: gain for role, gain in gains if gain}


def fit_frames(
    data: Dataset,
    learner: Learner,
    slots: Slots,
    copies: Sequence[Example],
    values: ValueModel | None,
    answers: Collection[Frame],
) -> Framed:
    """`copies` are only trained on. With `values`, frames say which roles they hold.

    Those of `answers` that the scorer does not learn come after its own frames.
    """
    apart = without_topic(data.train, {frame.act for frame in answers})
    frames: dict[str, Frame] = {}
    masker = Masker(slots) if isinstance(learner, Readings) else None
    pooled: list[dict[str, float]] = []

    def framed(example: Example) -> Example:
        frame, turn = frame_of(example, holding=values is not None), example.turn
        frames[frame_name(frame)] = frame
        if masker:
            sentences = read_sentences(slots, turn)
            pooled.append(_evidence(values, turn, sentences, frame) if values else {})
            turn = masker.mask(turn, sentences)
        return replace(example, turn=turn, act=frame_name(frame), items=None)

    topical = [example for example in (*data.train, *copies) if example.act not in apart]
    train = [framed(example) for example in progress(topical, "Finding values")]
    named = replace(data, train=train, dev=[framed(e) for e in data.dev if e.act not in apart])
    if isinstance(learner, Readings):
        fitted = learner.fit_frames(named, frames, pooled)
    else:
        fitted = learner.fit(named)
    scored = map(frames.__getitem__, fitted.scorer.acts)
    every = tuple(dict.fromkeys([*scored, *answers]))
    of_topical = iter(fitted.held_out)

    def answer_of(example: Example) -> Frame:
        own = frame_of(example, holding=values is not None)
        return own if own in answers else next(f for f in answers if f.act == example.act)

    held_out = [
        Scores(np.array([float(frame == answer_of(example)) for frame in every]))
        if example.act in apart
        else next(of_topical)
        for example in data.held_out
    ]
    return Framed(fitted._replace(held_out=held_out), every)
