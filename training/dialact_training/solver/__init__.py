"""Penalised multinomial logistic regression on sparse matrices. See docs/research/solver.md."""

from dialact_training.solver.estimator import SparseLogLinear
from dialact_training.solver.penalties import PenaltyName

__all__ = ["PenaltyName", "SparseLogLinear"]
