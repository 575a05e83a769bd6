"""The paper's penalties, by name."""

from typing import Literal, assert_never

import numpy as np

from dialact_training.solver.compiled import Floats, Indices
from dialact_training.solver.penalties.base import Penalty
from dialact_training.solver.penalties.elastic_net import ElasticNet
from dialact_training.solver.penalties.group_lasso import GroupLasso
from dialact_training.solver.penalties.l1_inf import L1Inf

__all__ = ["Penalty", "PenaltyName", "make_penalty"]

PenaltyName = Literal[
    "none", "lasso", "ridge", "elastic_net", "group_lasso", "l1_inf", "sparse_group_lasso"
]


def make_penalty(
    name: PenaltyName,
    *,
    alpha: float,
    l1_ratio: float,
    feature_sets: Indices,
    set_strengths: Floats,
    across_classes: bool,
) -> Penalty:
    """`feature_sets` gives each feature's set, and `set_strengths` is (sets, classes).

    A group is one set for one class or, with `across_classes`, one feature for all classes.
    """
    n_classes = set_strengths.shape[1]
    feature_strengths = alpha * set_strengths[feature_sets, 0]
    match name:
        case "none":
            return ElasticNet(0.0, 0.0)
        case "lasso":
            return ElasticNet(alpha, 0.0)
        case "ridge":
            return ElasticNet(0.0, alpha)
        case "elastic_net":
            return ElasticNet(alpha * l1_ratio, alpha * (1.0 - l1_ratio))
        case "l1_inf":
            return L1Inf(feature_strengths)
        case "group_lasso" | "sparse_group_lasso":
            ratio = l1_ratio if name == "sparse_group_lasso" else 0.0
            if across_classes:
                strengths = feature_strengths
                of_feature, of_class = np.arange(len(feature_sets)), np.zeros(n_classes, np.intp)
            else:
                strengths = alpha * set_strengths.ravel()
                of_feature, of_class = feature_sets * n_classes, np.arange(n_classes)
            return GroupLasso(alpha * ratio, (1.0 - ratio) * strengths, of_feature, of_class)
        case _:
            assert_never(name)
