"""The learner for data that comes without a recipe."""

from collections.abc import Sequence

from msgspec.structs import replace

from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.input.turn import Turn
from dialact_training.data.dataset import Dataset
from dialact_training.learners import AnyLearner
from dialact_training.learners.dropout import TEXT_FEATURES, Dropout
from dialact_training.learners.hidden_layer import HiddenLayer
from dialact_training.learners.log_linear import LogLinear
from dialact_training.learners.readings import Readings

MAX_ACTS = 2_000
# With fewer turns for each act than this, the broad features of text serve any input best.
_PLENTY = 200
_TURNS_PER_COUNT = 30_000  # large data spares its rarest features, which bounds memory
_TEXT_RATES = (0.03,)  # the text features are many, so each takes small steps


def default_learner(data: Dataset) -> AnyLearner:
    if len(data.acts) > MAX_ACTS:
        raise DataError(
            f"the data has {len(data.acts):,} different labels, and the limit is {MAX_ACTS:,}; "
            "check that they come from the right column"
        )
    turns = [example.turn for example in data.train]
    plenty = len(turns) >= _PLENTY * len(data.acts)
    recognised = plenty and _most([len(t.hypotheses) > 1 or bool(t.network) for t in turns])
    if any(example.items for example in data.train):
        if recognised:
            return Readings(features=_extended(Readings().features, turns))
        return Readings(features=_extended(TEXT_FEATURES, turns), rates=_TEXT_RATES)
    if plenty and _most([turn.context.previous_words is not None for turn in turns]):
        return HiddenLayer()
    if recognised:
        return LogLinear(features=_extended(LogLinear().features, turns))
    min_count = 1 + len(turns) // _TURNS_PER_COUNT
    return Dropout(features=_extended(TEXT_FEATURES, turns), min_count=min_count)


def _most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


def _extended(features: FeatureSettings, turns: Sequence[Turn]) -> FeatureSettings:
    """Add the feature sets for whatever the turns have besides their best words."""
    contexts = [turn.context for turn in turns]
    prompted = any(context.system_act for context in contexts)
    wanted = {
        "clarity": any(len(turn.hypotheses) > 1 for turn in turns),
        "network_words": any(turn.network for turn in turns),
        "system_slots": prompted and "system_act" not in features.sets,
        "prompted_words": prompted,
        "previous_words": any(context.previous_words is not None for context in contexts),
        "timing": any((c.speaker_changed, c.duration, c.pause) != (None,) * 3 for c in contexts),
    }
    added = [name for name, present in wanted.items() if present and name not in features.sets]
    return replace(features, sets=(*features.sets, *added))
