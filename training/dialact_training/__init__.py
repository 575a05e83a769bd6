"""Corpora, learners, evaluation and studies for dialact."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dialact_training.solver import SparseLogLinear

__all__ = ["SparseLogLinear"]


def __getattr__(name: str) -> object:
    # Numba and scikit-learn take a second to import, which most commands need not pay.
    if name == "SparseLogLinear":
        from dialact_training.solver import SparseLogLinear

        return SparseLogLinear
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
