"""A log-linear model of whole readings: the act, the items and their values together."""

import math
from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter
from typing import Annotated, Any

from msgspec import Meta
from numpy.typing import NDArray

from dialact.acts import Item
from dialact.features import FeatureSettings, check_sets, extract
from dialact.input.turn import InputKind, Turn
from dialact.result import Evidence
from dialact.scorers.base import Floats, Scorer, Scores, evidence_for, softmax
from dialact.scorers.format1.shapes import PARSES, Fillers, Inventory
from dialact.scorers.format1.values import Heard, Lexicon, SlotValue, value_features
from dialact.scorers.weights import WeightTable, check_array

_MOST_LOG_ODDS = 500.0  # keeps exp finite


class ReadingScorer(Scorer, tag="readings"):
    """A reading scores the sum of its shape's bias, its parts and its values.

    Each open part has one more filler, scored 0, for a value that was said but not heard.
    """

    features: FeatureSettings
    values: tuple[SlotValue, ...]
    inventory: Inventory
    shape_bias: NDArray[Any]
    part_weights: WeightTable
    value_weights: WeightTable  # one column for each open part
    # Calibration: all scores are multiplied by the factor for the kind of input, or by 1.
    scales: dict[InputKind, Annotated[float, Meta(gt=0, le=100)]]

    def __post_init__(self) -> None:
        check_sets(self.features)
        inventory = self.inventory
        check_array("shape_bias", self.shape_bias, (len(inventory.shapes),))
        if (self.acts, self.part_weights.outputs, self.value_weights.outputs) != (
            inventory.acts,
            inventory.size,
            max(len(inventory.open_items), 1),
        ):
            raise ValueError("the weights do not have one column for each part")

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.values, self.features)

    @cached_property
    def _shape_bias(self) -> Floats:
        return self.shape_bias.astype(float)

    @cached_property
    def _open_parts(self) -> dict[str | None, list[tuple[int, str]]]:
        """For each slot, the open parts that take it, with their acts."""
        parts: dict[str | None, list[tuple[int, str]]] = {}
        for part, item in enumerate(self.inventory.open_items):
            parts.setdefault(item.slot, []).append((part, item.act))
        return parts

    def _infer(self, turn: Turn, masked: Turn, heard: dict[int, Heard]) -> tuple[Floats, Fillers]:
        """The probability of each shape, and of each value within its part."""
        scores = self.part_weights.scores(
            *extract(masked, self.features, self.part_weights.vocabulary)
        )
        scale = self.scales.get(turn.kind, 1.0)
        fillers: Fillers = {}
        for index, evidence in heard.items():
            value = self.values[index]
            features = value_features(turn, value, evidence, self.value_weights.vocabulary)
            log_odds = self.value_weights.scores(*features).tolist()
            for part, act in self._open_parts.get(value.slot, ()):
                odds = math.exp(min(log_odds[part] * scale, _MOST_LOG_ODDS))
                fillers.setdefault(part, []).append((odds, Item(act, value.slot, value.value)))
        for part, options in fillers.items():
            total = 1.0 + sum([odds for odds, _ in options])
            scores[part] += math.log(total) / scale
            options.sort(key=itemgetter(0), reverse=True)
            options[:] = [(odds / total, item) for odds, item in options[:PARSES]]
        scores = self.inventory.by_shape(scores)
        scores += self._shape_bias
        scores *= scale
        return softmax(scores), fillers

    def score(self, turn: Turn) -> Scores:
        return self.inventory.decode(*self._infer(turn, *self._lexicon.scan(turn)))

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        """The scores of the act and of the items add up to the reading's, before calibration."""
        inventory = self.inventory
        masked, heard = self._lexicon.scan(turn)
        probs, fillers = self._infer(turn, masked, heard)
        _, shape, parts = inventory.rank(probs, inventory.by_part(probs), fillers)[0]
        features = extract(masked, self.features, self.part_weights.vocabulary)

        def factors(part: int, item: Item) -> Iterator[tuple[str, float, float]]:
            yield from self.part_weights.factors(*features, part)
            for index, evidence in heard.items() if part in fillers else ():
                value = self.values[index]
                if (value.slot, value.value) == (item.slot, item.value):
                    found = value_features(turn, value, evidence, self.value_weights.vocabulary)
                    yield from self.value_weights.factors(*found, part)

        together = ("these items together", 1.0, float(self.shape_bias[shape]))
        act_factors = self.part_weights.factors(*features, inventory.first_act + act)
        return (
            evidence_for(self.acts[act], [together, *act_factors]),
            *(evidence_for(str(item), factors(part, item)) for part, item in parts.items()),
        )

    def feature_sets(self) -> tuple[str, ...]:
        return self.features.sets

    def nonzero_weights(self) -> int:
        return len(self.part_weights.values) + len(self.value_weights.values)

    def slots(self) -> dict[str, tuple[str, ...]]:
        slots: dict[str, list[str]] = {}
        for entry in self.values:
            slots.setdefault(entry.slot, []).append(entry.value)
        return {slot: tuple(values) for slot, values in slots.items()}
