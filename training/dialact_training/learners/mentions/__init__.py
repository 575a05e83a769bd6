"""Learns whole readings: any learner gives the frame, and the mention model the values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dialact.acts import NULL
from dialact.scorers import ActScorer, Scores
from dialact.scorers.mentions import MentionScorer, read_sentences
from dialact.slots.readings import Frame
from dialact.slots.spans import SpanModel, WordClasses
from dialact_training.data.dataset import Dataset, Example, Indices
from dialact_training.fitting.frame import Task, tune
from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.mentions.framing import fit_frames, frame_of
from dialact_training.learners.mentions.hearing import HeardTurn, Listener
from dialact_training.learners.mentions.kinds import infer_kinds, types_to_find
from dialact_training.learners.mentions.lists import SlotPlan, report_collisions
from dialact_training.learners.mentions.placing import place_values, unplaced, values_of
from dialact_training.learners.mentions.spans import SCALES, FittedSpans, fit_spans
from dialact_training.learners.readings import Readings
from dialact_training.progress import progress
from dialact_training.teaching.mishearing import misheard
from dialact_training.teaching.typed_values import guess_language
from dialact_training.teaching.values import hide_values
from dialact_training.teaching.word_classes import word_classes

__all__ = ["fit_readings"]

_ENOUGH_HEARD = 3_000  # turns
_SOME_MISHEARD, _MOST_MISHEARD, _MOST_COPIES = 3_000, 36_000, 4


class _Part(NamedTuple):
    """The mention model of one split."""

    spans: FittedSpans
    held: Indices  # the rows that it was not fitted on


class _Spans(Task[None, _Part]):
    def __init__(self, placed: Sequence[Example], plan: SlotPlan, classes: WordClasses | None):
        self._placed, self._plan, self._classes = placed, plan, classes

    def fit(self, rows: Indices, settings: Sequence[None]) -> Iterable[_Part]:
        held = np.setdiff1d(np.arange(len(self._placed)), rows)
        seen, unseen = ([self._placed[row] for row in each] for each in (rows, held))
        yield _Part(fit_spans(seen, unseen, self._plan, self._classes), held)

    def score(self, model: _Part, rows: Indices) -> NDArray[Any]:
        """Whole readings can be scored only once the model is calibrated, so it is kept."""
        return np.fromiter((model for _ in rows), object, len(rows))


def _wholeness(
    frames: Sequence[Frame], placed: Sequence[Example], heard: Sequence[tuple[Example, HeardTurn]]
) -> tuple[Frame, ...]:
    """How often each frame's turns had no value beyond those that could be found."""
    counts: defaultdict[tuple[Frame, int], Counter[bool]] = defaultdict(Counter)
    for example in placed:
        if example.turn.kind == "text":
            counts[frame_of(example), bool(example.spans)][not unplaced(example)] += 1
    for example, turn in heard:
        counts[frame_of(example), 2 + any(meant for *_, meant in turn.facts)][turn.whole] += 1

    def share(frame: Frame, case: int) -> float:
        return round((counts[frame, case][True] + 2) / (counts[frame, case].total() + 2), 3)

    return tuple(replace(f, whole=tuple(share(f, case) for case in range(4))) for f in frames)


def _misheard(examples: Sequence[Example], parts: int) -> list[Example]:
    """Simulated N-best lists, unless a real recogniser has heard enough of the turns."""
    if sum(example.turn.kind != "text" for example in examples) >= _ENOUGH_HEARD // parts:
        return []
    most = (_MOST_MISHEARD if any(frame_of(e).items for e in examples) else _SOME_MISHEARD) // parts
    sources = examples[:: 1 + len(examples) // most]
    return misheard(sources, copies=min(most // len(sources), _MOST_COPIES))


def fit_readings(data: Dataset, learner: Learner) -> Fitted:
    language = data.language or guess_language(example.turn.words for example in data.train)
    placed, size = place_values(data, language), len(data.train)
    kinds = infer_kinds(data, placed[:size], language)
    plan = SlotPlan(
        kinds, types_to_find(data, placed[:size], kinds, language), language, data.ontology
    )
    report_collisions(plan, placed[:size])
    # A value that only the dev split has is a mistake of the model, and no slot of it.
    placed[size:] = [
        e if all(i.slot in kinds for i in values_of(e)) else replace(e, spans=None)
        for e in placed[size:]
    ]
    classes = word_classes(data.teacher) if data.teacher and "text" in kinds.values() else None
    tuned = tune(_Spans(placed, plan, classes), [None], data)
    final = tuned.model.spans
    parts: list[_Part] = list({id(part): part for part in tuned.best.scores}.values())
    # Without held-out values all scales tie, and the weights stay as they were fitted.
    fits = sum(part.spans.held_out for part in parts) - np.abs(np.log(SCALES))
    scale = float(SCALES[np.argmax(fits)])
    weights = [part.spans.scaled(scale) for part in parts]

    listener = Listener(list(kinds))
    heard: list[tuple[_Part | None, Example, HeardTurn]] = []  # with the part that held it out
    simulated: list[Example] = []
    for part, spans in zip(parts, weights, strict=True):
        turns = placed[:size] if data.dev else [placed[row] for row in part.held]
        copies = _misheard(turns, len(parts))
        simulated += copies
        turns = [e for e in (*turns, *copies) if e.turn.kind != "text" and e.items is not None]
        if spans:
            turns = [example for example in turns if example.act != NULL]
            model = SpanModel(spans, part.spans.slots)
            found = listener.listen(
                progress(turns, "Listening for values"), part.spans.slots, model
            )
            heard += zip(repeat(part), turns, found)
    labelled = {item.value or "" for example in data.train for item in values_of(example)}
    copies = simulated if isinstance(learner, Readings) else hide_values(placed[:size], final.slots)
    framed = fit_frames(data, learner, final.slots, copies)
    frames = _wholeness(framed.frames, placed[:size], [(e, turn) for _, e, turn in heard])

    def scorer_of(fitted: FittedSpans, without: _Part | None) -> MentionScorer:
        turns = [turn for part, _, turn in heard if part is not without]
        spans = fitted.scaled(scale)
        hearing = listener.fit(turns, labelled) if spans else None
        acts = tuple(sorted({frame.act for frame in frames}))
        framer = cast(ActScorer, framed.fitted.scorer)
        return MentionScorer(acts, framer, frames, fitted.slots, spans, hearing)

    scorer = scorer_of(final, None)
    held_out: dict[int, Scores] = {}
    first = size if data.dev else 0
    for part in parts:
        own = scorer if data.dev else scorer_of(part.spans, part)
        for row in progress(part.held.tolist(), "Reading held-out turns"):
            turn, probs = placed[row].turn, framed.fitted.held_out[row - first].acts
            held_out[row] = own.decode(turn, read_sentences(own.slot_lists, turn), probs)[0]
    details = framed.fitted.details | {"span_scale": round(scale, 2)}
    return Fitted(scorer, [held_out[row] for row in sorted(held_out)], details)
