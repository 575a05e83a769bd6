"""Learns whole readings: any learner gives the frame, and the mention model the values."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dialact.acts import NULL
from dialact.features.word_kinds import WordClasses
from dialact.readings.decoding.frames import Frame
from dialact.readings.decoding.values import ValueModel
from dialact.scorers import ActScorer, Scores
from dialact.scorers.mentions import MentionScorer
from dialact.scorers.weights import WeightTable
from dialact.slots.mentions import Slots
from dialact.slots.roles import Role
from dialact.slots.spans import SpanModel, SpanWeights
from dialact_training.data.dataset import Dataset, Example, Indices
from dialact_training.fitting.frame import Task, tune
from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.mentions.framing import fit_frames, frame_of
from dialact_training.learners.mentions.kinds import infer_kinds, types_to_find
from dialact_training.learners.mentions.lists import SlotPlan, report_collisions
from dialact_training.learners.mentions.placing import (
    place_values,
    report_unplaced,
    unplaced,
    values_of,
)
from dialact_training.learners.mentions.pooling import PooledTurn, PoolingFitter
from dialact_training.learners.mentions.spans import SCALES, FittedSpans, fit_spans
from dialact_training.learners.readings import Readings
from dialact_training.progress import progress
from dialact_training.speech.carriers import read_carriers
from dialact_training.teaching.answers import answer_acts, answered_slot
from dialact_training.teaching.mishearing import misheard
from dialact_training.teaching.typed_values import guess_language
from dialact_training.teaching.values import hide_values
from dialact_training.teaching.word_classes import word_classes

__all__ = ["fit_readings"]

_ENOUGH_RECOGNISED = 3_000  # turns
_MOST_MISHEARD, _MOST_COPIES = 36_000, 4
# A fold's model only calibrates and gives the held-out figures, so it gets few made-up sentences.
_FOLD_THINNING = 5
_NEED_VALUES = ("inform", "deny", "confirm")  # unless the data has them bare

_log = logging.getLogger(__name__)


class _Part(NamedTuple):
    """The mention model of one split."""

    spans: FittedSpans
    held: Indices  # the rows that it was not fitted on


class _PooledExample(NamedTuple):
    part: _Part  # whose span model read the turn
    example: Example
    turn: PooledTurn


class _Spans(Task[None, _Part]):
    def __init__(
        self, placed: Sequence[Example], size: int, plan: SlotPlan, classes: WordClasses | None
    ) -> None:
        self._placed, self._size, self._plan, self._classes = placed, size, plan, classes

    def fit(self, rows: Indices, settings: Sequence[None]) -> Iterable[_Part]:
        held = np.setdiff1d(np.arange(len(self._placed)), rows)
        seen, unseen = ([self._placed[row] for row in each] for each in (rows, held))
        thinning = 1 if len(rows) == self._size else _FOLD_THINNING
        yield _Part(fit_spans(seen, unseen, self._plan, self._classes, thinning), held)

    def score(self, model: _Part, rows: Indices) -> NDArray[Any]:
        """Whole readings can be scored only once the model is calibrated, so it is kept."""
        return np.fromiter((model for _ in rows), object, len(rows))


def _wholeness(
    frames: Sequence[Frame], placed: Sequence[Example], pooled: Sequence[_PooledExample]
) -> tuple[Frame, ...]:
    """How often each frame's turns had no value beyond those that could be found."""
    counts: defaultdict[tuple[Frame, int], Counter[bool]] = defaultdict(Counter)
    for example in placed:
        if example.turn.kind == "text":
            counts[frame_of(example), bool(example.spans)][not unplaced(example)] += 1
    for _, example, turn in pooled:
        counts[frame_of(example), 2 + any(meant for *_, meant in turn.facts)][turn.whole] += 1

    def share(frame: Frame, case: int) -> float:
        says_nothing = frame.act in _NEED_VALUES and not frame.items and case % 2 == 0
        if says_nothing and not (counts[frame, 0][True] or counts[frame, 2][True]):
            return 0.0
        return round((counts[frame, case][True] + 2) / (counts[frame, case].total() + 2), 3)

    return tuple(
        replace(frame, whole=tuple(share(frame, case) for case in range(4))) for frame in frames
    )


def _misheard(examples: Sequence[Example], most: int, enough: int) -> list[Example]:
    """Simulated N-best lists, unless enough of the turns come from a real recogniser."""
    if not examples or sum(example.turn.kind != "text" for example in examples) >= enough:
        return []
    sources = examples[:: 1 + len(examples) // most]
    return misheard(sources, copies=min(most // len(sources), _MOST_COPIES))


def _plan(data: Dataset, learner: Learner) -> tuple[SlotPlan, list[Example]]:
    """What each slot takes, and `[*data.train, *data.dev]` with their values placed."""
    language = data.language or guess_language(example.turn.words for example in data.train)
    placed = place_values(data, language)
    train, dev = placed[: len(data.train)], placed[len(data.train) :]
    report_unplaced(train)
    kinds = infer_kinds(data, train, language)
    if unused := sorted(data.kinds.keys() - kinds.keys()):
        _log.warning("no turn is labelled with a value of %s", ", ".join(map(repr, unused)))
    if data.speech:  # such a slot can still be asked for
        kinds = dict(sorted((data.kinds | kinds).items()))
    types = types_to_find(data, train, kinds, language)
    holding = isinstance(learner, Readings)
    plan = SlotPlan(kinds, types, language, data.ontology, holding, data.region, data.options)
    plan = plan._replace(entity_of=data.rasa.entity_of)
    # Frames that list their roles learn a slot's answers from its own, if the data has any.
    answered = {answered_slot(example) for example in train if holding}
    if data.speech and (acts := answer_acts(train, [s for s in kinds if s not in answered])):
        carriers = read_carriers(data.speech_folder / "en-carriers.txt")
        plan = plan._replace(answer_acts=acts, carriers=carriers)
    report_collisions(plan, train)
    # A slot that only the dev split has is none of the model's.
    known = (all(item.slot in kinds for item in values_of(example)) for example in dev)
    return plan, train + [
        e if ok else replace(e, spans=None) for e, ok in zip(dev, known, strict=True)
    ]


def fit_readings(data: Dataset, learner: Learner) -> Fitted:
    plan, placed = _plan(data, learner)
    size, by_parts = len(data.train), isinstance(learner, Readings)
    teacher = data.teacher if "text" in plan.kinds.values() else None
    classes = word_classes(teacher) if teacher else None
    tuned = tune(_Spans(placed, size, plan, classes), [None], data)
    parts: list[_Part] = list({id(part): part for part in tuned.best.scores}.values())
    # Without held-out values all scales tie, and the weights stay as they were fitted.
    fits = sum(part.spans.held_out for part in parts) - np.abs(np.log(SCALES))
    scale = float(SCALES[np.argmax(fits)])

    fitter = PoolingFitter(list(plan.kinds), holding=plan.holding)
    pooled: list[_PooledExample] = []
    simulated: list[Example] = []
    for part in parts:
        turns = placed[:size] if data.dev else [placed[row] for row in part.held]
        most, enough = _MOST_MISHEARD // len(parts), _ENOUGH_RECOGNISED // len(parts)
        copies = _misheard(turns, most, enough) if by_parts else []
        simulated += copies
        turns = [e for e in (*turns, *copies) if e.items is not None and e.act != NULL]
        turns = [example for example in turns if plan.holding or example.turn.kind != "text"]
        if turns and (spans := part.spans.scaled(scale)):
            slots = part.spans.slots
            found = fitter.gather(progress(turns, "Pooling values"), slots, SpanModel(spans, slots))
            pooled += map(_PooledExample, repeat(part), turns, found)
    labelled = {item.value or "" for example in data.train for item in values_of(example)}

    def values_of_part(part: _Part) -> tuple[Slots, SpanWeights | None, WeightTable | None]:
        """A fold's pooling model is fitted without the turns that it holds out."""
        turns = [each.turn for each in pooled if data.dev or each.part is not part]
        spans = part.spans.scaled(scale)
        return part.spans.slots, spans, fitter.fit(turns, labelled) if spans else None

    final = slots, spans, pooling = values_of_part(tuned.model)
    first = None
    if plan.holding and spans and pooling:
        first = ValueModel(slots, spans, pooling, pools_text=True)
    copies = simulated if by_parts else hide_values(placed[:size], slots)
    answering = {
        slot: Frame(act, (), (Role(slot),) if first else None)
        for slot, act in plan.answer_acts.items()
    }
    fitted, frames = fit_frames(data, learner, slots, copies, first, [*answering.values()])
    answers = {slot: frames.index(frame) for slot, frame in answering.items()}
    frames = frames if first else _wholeness(frames, placed[:size], pooled)
    acts = tuple(sorted({frame.act for frame in frames}))
    scorer_with = partial(
        MentionScorer, acts, cast(ActScorer, fitted.scorer), frames, answers=answers
    )

    scorer = scorer_with(*final)
    held_out: dict[int, Scores] = {}
    for part in parts:
        own = scorer if data.dev else scorer_with(*values_of_part(part))
        for row in progress(part.held.tolist(), "Reading held-out turns"):
            turn, probs = placed[row].turn, fitted.held_out[row - size if data.dev else row]
            held_out[row] = own.score_values(turn, own.padded(probs))
    details = fitted.details | {"span_scale": round(scale, 2)}
    return Fitted(scorer, [held_out[row] for row in sorted(held_out)], details)
