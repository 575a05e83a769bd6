"""A model's answers beside the true ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dialact.acts import NULL, Item
from dialact.errors import DataError
from dialact.result import Result
from dialact_training.data.dataset import Example
from dialact_training.evaluation.judging import Agreement, judge_items
from dialact_training.progress import progress

if TYPE_CHECKING:
    from dialact.classifier import Classifier


@dataclass(frozen=True)
class Outcome:
    true: Example
    result: Result

    @property
    def act_right(self) -> bool:
        return self.result.act == self.true.act

    @property
    def items(self) -> list[Item]:
        return [Item(item.act, item.slot, item.value) for item in self.result.items]

    @cached_property
    def agreement(self) -> Agreement:
        return judge_items(self.true, self.result.items)

    @property
    def items_right(self) -> bool:
        return self.agreement.exact

    @property
    def judges_items(self) -> bool:
        """Whether both the model and the label have items."""
        return bool(self.result.parses) and self.true.items is not None

    @property
    def all_right(self) -> bool:
        return self.act_right and (not self.judges_items or self.items_right)

    @property
    def wrong_and_accepted(self) -> bool:
        return self.result.accepted and not self.all_right

    @property
    def certainty(self) -> float:
        return self.result.certainty or 0.0

    @property
    def deserves_acceptance(self) -> bool:
        """What `certainty` is the probability of: in scope, and wholly right."""
        return self.true.act != NULL and self.all_right


def answer(classifier: "Classifier", examples: Sequence[Example]) -> list[Outcome]:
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
