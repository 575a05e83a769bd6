"""The one way in which the solver's loops are compiled, and the arrays they take."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may not be reordered: that turns the sweeps into vector gathers, which are slower.
_OPTIONS = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk. Without the GIL, threads can fit folds at once."""
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile into each caller, for steps so short that a call would cost more than they do."""
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))
