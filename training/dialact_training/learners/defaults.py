"""The learner for data that comes without a recipe."""

import logging
from collections.abc import Sequence
from typing import get_args

import msgspec
from msgspec.structs import replace

from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.input.turn import Turn
from dialact_training.data.dataset import Dataset
from dialact_training.learners import AnyLearner
from dialact_training.learners.distillation import Dropout
from dialact_training.learners.hidden_layer import HiddenLayer
from dialact_training.learners.log_linear import LogLinear
from dialact_training.learners.mentions.framing import frame_of
from dialact_training.learners.readings import Readings

MAX_ACTS = 2_000
# With fewer turns for each act than this, the broad features of text serve any input best.
_PLENTY = 200
_TURNS_PER_COUNT = 30_000  # large data spares its rarest features, which bounds memory
_WORDS = FeatureSettings(("clarity",))

_log = logging.getLogger(__name__)


def default_learner(data: Dataset) -> AnyLearner:
    if len(data.acts) > MAX_ACTS:
        raise DataError(
            f"the data has {len(data.acts):,} different labels, and the limit is {MAX_ACTS:,}; "
            "check that they come from the right column"
        )
    own = [example for example in data.train if not example.made_up]
    turns = [example.turn for example in own]
    plenty = len(turns) >= _PLENTY * len(data.acts)
    recognised = plenty and _most([turn.kind != "text" for turn in turns])
    learner: AnyLearner = Dropout(min_count=1 + len(turns) // _TURNS_PER_COUNT)
    if plenty and any(frame_of(example).items for example in own):
        learner = Readings(rates=(0.05,), runs=4)  # averaging gains more than tuning does
    elif plenty and _most([turn.context.previous_words is not None for turn in turns]):
        return HiddenLayer()
    elif recognised:
        learner = LogLinear()
    return _with_context(learner, data)


def _with_context(learner: AnyLearner, data: Dataset) -> AnyLearner:
    """The learner, also reading whatever the turns have besides their best words."""
    features = getattr(learner, "features", None)
    if not isinstance(features, FeatureSettings):
        return learner
    return replace(learner, features=_extended(features, [e.turn for e in data.train]))


def _most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


def _extended(features: FeatureSettings, turns: Sequence[Turn]) -> FeatureSettings:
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


def choose_learner(
    given: AnyLearner | None, data: Dataset, kind: str | None, penalty: str | None
) -> AnyLearner:
    """A recipe's learner or the default one, changed in just what the options name."""
    if not kind and not penalty:
        return given or default_learner(data)
    kinds = [learner.__struct_config__.tag for learner in get_args(AnyLearner)]
    if kind and kind not in kinds:
        raise DataError(f"unknown learner {kind!r}; choose from {', '.join(kinds)}")
    settings = msgspec.to_builtins(given) or {"kind": "log_linear"}
    if kind and kind != settings["kind"]:
        settings = {"kind": kind}
    try:
        learner: AnyLearner = msgspec.convert(
            settings | ({"penalty": penalty} if penalty else {}), AnyLearner
        )
    except msgspec.ValidationError as error:
        raise DataError(f"the {settings['kind']} learner cannot take that: {error}") from None
    features = getattr(given, "features", None)
    if (
        features
        and hasattr(learner, "features")
        and features != getattr(type(given)(), "features", None)
    ):
        return replace(learner, features=features)
    if (
        not hasattr(learner, "features")
        and _extended(_WORDS, [e.turn for e in data.train]) != _WORDS
    ):
        _log.warning("the %s learner reads words alone, and no context or network", kind)
    return _with_context(learner, data)
