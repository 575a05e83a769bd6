"""The interface that every way of training has."""

from typing import Any, NamedTuple

from msgspec import Struct

from dialact.scorers import AnyScorer, Scores
from dialact_training.data.dataset import Dataset


class Fitted(NamedTuple):
    scorer: AnyScorer  # fitted on all of `data.train`, with `data.acts` as its acts
    held_out: list[Scores]  # calibrated, for each of `data.held_out`, by a model not fitted on it
    details: dict[str, Any]  # what tuning chose, for the model card; nothing from the clock


class Learner(Struct, kw_only=True, tag_field="kind", forbid_unknown_fields=True):
    """Its fields are the `[learner]` table of a recipe, and all have defaults."""

    def fit(self, data: Dataset) -> Fitted:
        raise NotImplementedError
