"""Penalised multinomial logistic regression on sparse matrices. See docs/research/solver.md."""

from typing import TYPE_CHECKING

from dialact_training.solver.penalties import PenaltyName

if TYPE_CHECKING:
    from dialact_training.solver.estimator import SparseLogLinear

__all__ = ["PenaltyName", "SparseLogLinear"]


def __getattr__(name: str) -> object:
    # scikit-learn takes most of a second to import, which the default learner need not pay.
    if name == "SparseLogLinear":
        from dialact_training.solver.estimator import SparseLogLinear

        return SparseLogLinear
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
