"""Fits the part of a reading that is not its values, with any learner of the act."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dialact.acts import NULL, Item
from dialact.scorers.mentions import read_sentences
from dialact.slots.masks import Masker
from dialact.slots.mentions import Slots
from dialact.slots.readings import Frame
from dialact_training.data.dataset import Dataset, Example
from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.mentions.placing import has_value
from dialact_training.learners.readings import Readings, frame_name
from dialact_training.progress import progress


class Framed(NamedTuple):
    fitted: Fitted  # its scorer's acts are the names of `frames`
    frames: tuple[Frame, ...]


def frame_of(example: Example) -> Frame:
    if example.act == NULL:
        return Frame(NULL)
    bare = Item(example.act)
    return Frame(
        example.act, tuple(i for i in example.items or () if i != bare and not has_value(i))
    )


def fit_frames(data: Dataset, learner: Learner, slots: Slots, copies: Sequence[Example]) -> Framed:
    """`copies` have other values than their sources, so that an unknown name is ordinary."""
    frames: dict[str, Frame] = {}
    masker = Masker(slots) if isinstance(learner, Readings) else None

    def framed(example: Example) -> Example:
        frame, turn = frame_of(example), example.turn
        frames[frame_name(frame)] = frame
        if masker:
            turn = masker.mask(turn, read_sentences(slots, turn))
        return replace(example, turn=turn, act=frame_name(frame), items=None)

    train = [framed(example) for example in progress([*data.train, *copies], "Finding values")]
    named = replace(data, train=train, dev=list(map(framed, data.dev)))
    fitted = (
        learner.fit_frames(named, frames) if isinstance(learner, Readings) else learner.fit(named)
    )
    held_out = fitted.held_out[: len(data.held_out)]
    outputs = tuple(frames.get(name) or Frame(name) for name in fitted.scorer.acts)
    return Framed(fitted._replace(held_out=held_out), outputs)
