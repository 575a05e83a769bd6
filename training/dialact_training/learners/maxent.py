"""MaxEnt (Ang, Liu and Shriberg 2005): a log-linear model of an utterance's edges and length."""

from typing import Annotated

from msgspec import Meta

from dialact.features import FeatureSettings
from dialact_training.learners.log_linear import LogLinear

EDGES = FeatureSettings(("edges",), scaling="presence")


class MaxEnt(LogLinear, tag="maxent", kw_only=True):
    features: FeatureSettings = EDGES
    l1_ratio: Annotated[float, Meta(ge=0, le=1)] = 0.1
