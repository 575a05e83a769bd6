"""Fits the span model to labelled sentences, and exports it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dialact.features.span_words import CHANNELS, Feature
from dialact.features.word_kinds import WordClasses
from dialact.scorers.weights import WeightTable
from dialact.slots.mentions import Slots
from dialact.slots.spans import IMPOSSIBLE, ActSlots, SpanWeights
from dialact_training.data.dataset import Example
from dialact_training.fitting.ftrl import Singles, Table
from dialact_training.fitting.matrix import Columns, GrowingVocabulary
from dialact_training.learners.mentions.encoding import Encoder
from dialact_training.learners.mentions.labelled import (
    Labelled,
    label,
    teachable,
    unlist_lone_values,
)
from dialact_training.learners.mentions.lists import SlotPlan, gather_slots
from dialact_training.learners.mentions.span_lattice import (
    Pace,
    Sentences,
    SpanTables,
    epoch,
    log_likelihoods,
)
from dialact_training.teaching.carried import carried_examples
from dialact_training.teaching.introductions import introduced_examples
from dialact_training.teaching.values import ValueMaker, vary_values

SCALES = np.array([0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2], np.float32)  # that calibration may choose

_PACE = Pace(rate=0.05, span_rate=0.3, l1=0.1, dropout=0.14, margin=0.5)
# With no frame to go by, the words must say more.
_PACE_WITHOUT_FRAMES = _PACE._replace(rate=0.15, dropout=0.2)
_UPDATES = 130_000
_LEAST_EPOCHS, _MOST_EPOCHS = 4, 12
_MOST_CARRIED_EPOCHS = 8  # carried sentences are many and alike, so fewer passes do
_MOST_WEIGHTS = 500_000
_LEAST_LOG_PROB = np.log(1e-3)  # so that a few wrong labels do not set the calibration
_LEAST_WEIGHT = 0.004
# What is believed before any example: a slot takes its own listed and typed values, and the
# answer to a question about it.
_ANY_SPAN = -3.0
_OWN_VALUE = {"list": 6.0, "text": 2.0}
_OWN_TYPE, _OWN_PHRASE, _ASKED = 5.0, 1.0, 2.0
_CLOSED = -3.0
# What a value loses in an act whose examples never have its slot: at least this, and one more for
# each so many examples. With plenty of examples it cannot be given at all.
_UNSEEN_PAIR, _PER_LOGIT, _PLENTY = 5.0, 40, 300


class FittedSpans(NamedTuple):
    slots: Slots
    weights: SpanWeights | None  # None if no example has a value
    held_out: Singles  # the summed log likelihood of the held-out turns at each of `SCALES`

    def scaled(self, scale: float) -> SpanWeights | None:
        def times(table: WeightTable) -> WeightTable:
            return replace(table, values=(table.values * scale).astype(table.values.dtype))

        own = self.weights
        return own and replace(own, of_words=times(own.of_words), of_spans=times(own.of_spans))


def _priors(encoder: Encoder, slots: Slots) -> Iterator[tuple[Feature, int, float]]:
    """(feature, role, weight) of what is believed at the start."""
    for number, role in enumerate(encoder.roles):
        kind = slots.kinds[role.slot]
        # A rarer role of a slot, such as its denial, must be learned.
        rarer = any(other.slot == role.slot for other in encoder.roles[:number])
        for length in range(encoder.longest):
            yield (
                ("length", str(length + 1)),
                number,
                _ANY_SPAN + _CLOSED * (kind != "text") - rarer,
            )
        yield ("listed", role.slot), number, _OWN_VALUE.get(str(kind), _OWN_VALUE["list"])
        yield ("sounds like", role.slot), number, _OWN_VALUE["list"]
        yield ("listed phrase", role.slot), number, _OWN_PHRASE
        yield ("prompt", "request", role.slot), number, _ASKED
        if role.slot in slots.type_of:
            yield ("typed", slots.type_of[role.slot]), number, _OWN_TYPE


def weight_table(features: dict[Feature, int], weights: Singles) -> WeightTable:
    """Only the largest weights are kept."""
    vocabulary = GrowingVocabulary()
    nodes = []
    for path in features:
        node = 0
        for token in path:
            node = vocabulary.children[node].get(token) or 0
        nodes.append(node)
    sizes = np.abs(weights[weights != 0])
    least = np.partition(sizes, -_MOST_WEIGHTS)[-_MOST_WEIGHTS] if len(sizes) > _MOST_WEIGHTS else 0
    weights[np.abs(weights) < max(least, _LEAST_WEIGHT)] = 0
    columns = Columns(vocabulary, np.array(nodes, np.intp))
    return columns.table(weights.T, np.zeros(weights.shape[1]), np.float16)


def _descend(encoder: Encoder, data: Sentences, slots: Slots, pace: Pace, most: int) -> SpanTables:
    known, width = encoder.span_features, len(encoder.sharing)
    priors = [(known.setdefault(f, len(known)), role, w) for f, role, w in _priors(encoder, slots)]
    of_words = Table.zeros(len(encoder.word_features), len(CHANNELS) * width)
    model = SpanTables(of_words, Table.zeros(len(known), width))
    for feature, role, weight in priors:  # a role's own column has the role's number
        model.of_spans.start_at(feature, role, weight, pace.span_rate, pace.l1)
    size, random = len(data.starts) - 1, np.random.default_rng(0)
    for seed in range(int(np.clip(_UPDATES // max(size, 1), _LEAST_EPOCHS, most))):
        epoch(data, model, random.permutation(size), pace, seed)
    return model


def _of_unmeant_values(encoder: Encoder, own: Sequence[Labelled], slots: Slots) -> list[int]:
    """The features of listed words that no turn is labelled with, and so occur only in error.

    Their weights take that blame during fitting. Without them, such a value is like any other.
    """
    meant = {w for each in own for place in each.gold for w in each.sentence.words[slice(*place)]}
    unmeant = {words[0] for v in slots.values for words in v.said_as() if len(words) == 1} - meant
    return [
        number
        for (kind, *tokens), number in encoder.word_features.items()
        if kind in ("word", "pair") and not unmeant.isdisjoint(tokens[0].split())
    ]


def _act_slots(examples: Sequence[Example], plan: SlotPlan) -> dict[str, ActSlots]:
    """The more examples an act has without a slot, the surer it is that it takes none."""
    labelled = [example for example in examples if example.items is not None]
    taken: dict[str, set[str]] = {example.act: set() for example in labelled}
    for example in labelled:
        taken[example.act].update(item.slot for item in example.items or () if item.slot)
    for slot, act in plan.answer_acts.items():
        taken.setdefault(act, set()).add(slot)
    counts = Counter(example.act for example in labelled if not example.made_up)
    return {
        act: ActSlots(
            tuple(sorted(slots)),
            -IMPOSSIBLE
            if counts[act] >= _PLENTY
            else round(_UNSEEN_PAIR + counts[act] / _PER_LOGIT, 1),
        )
        for act, slots in sorted(taken.items())
    }


def fit_spans(
    examples: Sequence[Example],
    held_out: Sequence[Example],
    plan: SlotPlan,
    classes: WordClasses | None,
    thinning: int = 1,
) -> FittedSpans:
    """With `thinning`, only one in so many of the made-up sentences is used."""
    slots = gather_slots(plan, examples)
    own = teachable(examples, slots, plan)
    sources, carried = [each.example for each in own], []
    maker = ValueMaker(sources, slots, plan.carriers.names if plan.carriers else (), classes)
    if plan.carriers and sources:
        made = carried_examples(sources, slots, plan.carriers, maker, plan.answer_acts, thinning)
        made = chain(made, introduced_examples(sources, slots, maker, thinning))
        carried = [label(example, slots, plan) for example in made]
    if not any(each.gold for each in (*own, *carried)):
        return FittedSpans(slots, None, np.zeros_like(SCALES))
    copies = [label(example, slots, plan) for example in vary_values(sources, maker, thinning)]
    unlist_lone_values(own, [*copies, *carried], plan)
    encoder = Encoder(own, copies, carried, slots, classes)
    pace = _PACE_WITHOUT_FRAMES if plan.holding else _PACE
    most = _MOST_CARRIED_EPOCHS if carried else _MOST_EPOCHS
    model = _descend(encoder, encoder.encode([*own, *copies, *carried]), slots, pace, most)
    model.of_words.weights[_of_unmeant_values(encoder, own, slots)] = 0

    held = teachable([example for example in held_out if not example.made_up], slots, plan)
    fits = log_likelihoods(encoder.encode(held), model, SCALES)
    weights = SpanWeights(
        encoder.roles,
        encoder.longest,
        tuple(encoder.known_words),
        classes,
        weight_table(encoder.word_features, model.of_words.weights),
        weight_table(encoder.span_features, model.of_spans.weights),
        {} if plan.holding else _act_slots(examples, plan),
    )
    return FittedSpans(slots, weights, np.logaddexp(fits, _LEAST_LOG_PROB).sum(axis=0))
