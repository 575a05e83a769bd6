"""A model's answers beside the true ones."""

from collections.abc import Sequence
from typing import NamedTuple

from dialact.acts import Item
from dialact.classifier import Classifier
from dialact.errors import DataError
from dialact.result import Result
from dialact_training.data.dataset import Example
from dialact_training.progress import progress


class Outcome(NamedTuple):
    true: Example
    result: Result

    @property
    def act_right(self) -> bool:
        return self.result.act == self.true.act

    @property
    def items(self) -> list[Item]:
        return [Item(item.act, item.slot, item.value) for item in self.result.items]

    @property
    def items_right(self) -> bool:
        return set(self.items) == set(self.true.items or ())

    @property
    def all_right(self) -> bool:
        """The act, and the items if both the model and the labels have them."""
        judged = self.result.parses and self.true.items is not None
        return self.act_right and (not judged or self.items_right)

    @property
    def certainty(self) -> float:
        """The probability that a threshold is compared with."""
        parses = self.result.parses
        return (parses[0].prob if parses else self.result.confidence) or 0.0


def answer(classifier: Classifier, examples: Sequence[Example]) -> list[Outcome]:
    """Classify each example as the service would."""
    if not examples:
        raise DataError("there are no labelled turns to evaluate on")
    return [
        Outcome(example, classifier.classify_turn(example.turn))
        for example in progress(examples, f"Running {classifier.model.name}")
    ]


def with_items(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The outcomes whose items are labelled, or none if the model gives only acts."""
    if not any(outcome.result.parses for outcome in outcomes):
        return []
    return [outcome for outcome in outcomes if outcome.true.items is not None]
