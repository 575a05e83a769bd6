"""Fits the span model to labelled sentences, and exports it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dialact.features.span_words import CHANNELS, Path
from dialact.input.tokens import words_of
from dialact.scorers.weights import WeightTable
from dialact.slots.mentions import Slots
from dialact.slots.spans import SpanWeights, WordClasses
from dialact_training.data.dataset import Example
from dialact_training.fitting.ftrl import Singles, Table
from dialact_training.fitting.matrix import Columns, GrowingVocabulary
from dialact_training.learners.mentions.lattice import Model, Pace, epoch, log_likelihoods
from dialact_training.learners.mentions.lists import SlotPlan, gather_slots
from dialact_training.learners.mentions.placing import unplaced
from dialact_training.learners.mentions.sentences import Encoder, Labelled, label
from dialact_training.teaching.values import vary_values

SCALES = np.array([0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2], np.float32)  # that calibration may choose

_PACE = Pace(rate=0.05, span_rate=0.3, l1=0.1, dropout=0.2, margin=0.5)
_UPDATES = 130_000
_EPOCHS = (4, 12)
_MOST_WEIGHTS = 500_000
_MOST_ALIKE = 20
_LEAST_WEIGHT = 0.004
# What is believed before any example: a slot takes its own listed and typed values, and the
# answer to a question about it.
_ANY_SPAN = -3.0
_OWN_VALUE = {"list": 6.0, "text": 2.0}
_OWN_TYPE, _OWN_PHRASE, _ASKED = 5.0, 1.0, 2.0
_CLOSED = -3.0


class FittedSpans(NamedTuple):
    slots: Slots
    weights: SpanWeights | None  # None if no example has a value
    held_out: Singles  # the summed log likelihood of the held-out turns at each of `SCALES`

    def scaled(self, scale: float) -> SpanWeights | None:
        def times(table: WeightTable) -> WeightTable:
            return replace(table, values=(table.values * scale).astype(table.values.dtype))

        own = self.weights
        return own and replace(own, of_words=times(own.of_words), of_spans=times(own.of_spans))


def _teachable(examples: Sequence[Example], plan: SlotPlan) -> list[Example]:
    """Those that show every open value, with no more than a few alike."""
    seen: dict[object, int] = {}
    kept = []
    for example in examples:
        if example.spans is None or any(
            plan.kinds[i.slot or ""] != "list" for i in unplaced(example)
        ):
            continue
        best = example.turn.hypotheses[0]
        key = best.words, example.act, example.spans, example.turn.context.system_act
        seen[key] = seen.get(key, 0) + 1
        if seen[key] <= _MOST_ALIKE:
            kept.append(example)
    return kept


def _was_misheard(example: Example, labelled: Labelled, *, holding: bool) -> bool:
    """A listed value that no label explains is a recogniser's error, for hearing to learn.

    Hearing reads all N-best lists and networks, and with `holding` frames plain text too.
    """
    if example.made_up or not (holding or example.turn.kind != "text"):
        return False
    return any(
        mention.exact
        and mention.listed
        and not any(s <= start and end <= e for s, e in labelled.gold)
        for (start, end), mention in labelled.sentence.mentions.items()
    )


def _priors(encoder: Encoder, slots: Slots) -> Iterator[tuple[Path, int, float]]:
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


def _table(features: dict[Path, int], weights: Singles) -> WeightTable:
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


def fit_spans(
    examples: Sequence[Example],
    held_out: Sequence[Example],
    plan: SlotPlan,
    classes: WordClasses | None,
) -> FittedSpans:
    slots = gather_slots(plan, examples)
    teachable = _teachable(examples, plan)
    read = partial(label, slots=slots, holding=plan.holding)
    pairs = [(example, read(example)) for example in teachable]
    pairs = [pair for pair in pairs if not _was_misheard(*pair, holding=plan.holding)]
    teachable, own = [example for example, _ in pairs], [each for _, each in pairs]
    if not any(each.gold for each in own):
        return FittedSpans(slots, None, np.zeros_like(SCALES))
    copies = [read(example) for example in vary_values(teachable, slots)]
    given = {
        (slot, words_of(phrase))
        for slot, values in plan.ontology.items()
        for value, synonyms in values.items()
        for phrase in (value, *synonyms)
    }
    encoder = Encoder(own, copies, slots, classes, given)
    data = encoder.encode([*own, *copies], training=True)
    known = encoder.span_features
    priors = [
        (known.setdefault(path, len(known)), *rest) for path, *rest in _priors(encoder, slots)
    ]
    width = len(encoder.sharing)
    model = Model(
        Table.zeros(len(encoder.word_features), len(CHANNELS) * width),
        Table.zeros(len(known), width),
    )
    for feature, role, weight in priors:  # a role's own column has the role's number
        model.of_spans.start_at(int(feature), int(role), weight, _PACE.span_rate, _PACE.l1)

    size, random = len(data.starts) - 1, np.random.default_rng(0)
    for seed in range(int(np.clip(_UPDATES // max(size, 1), *_EPOCHS))):
        epoch(data, model, random.permutation(size), _PACE, seed)

    # A listed value that no turn is labelled with is heard only in error. Its own weights take
    # that blame during fitting, and without them it is then believed like any other.
    meant = {w for each in own for place in each.gold for w in each.sentence.words[slice(*place)]}
    unmeant = {words[0] for v in slots.values for words in v.said_as() if len(words) == 1} - meant
    for path, feature in encoder.word_features.items():
        if path[0] in ("word", "pair") and not unmeant.isdisjoint(path[1].split()):
            model.of_words.weights[feature] = 0

    held = [read(example) for example in _teachable(held_out, plan) if not example.made_up]
    fits = log_likelihoods(encoder.encode(held, training=False), model, SCALES)
    weights = SpanWeights(
        encoder.roles,
        encoder.longest,
        tuple(encoder.known_words),
        classes,
        _table(encoder.word_features, model.of_words.weights),
        _table(known, model.of_spans.weights),
    )
    # The floor keeps a few wrong labels from setting the calibration.
    return FittedSpans(slots, weights, np.logaddexp(fits, np.log(1e-3)).sum(axis=0))
