"""What the grammar's rules build. A builder returns None where its rule does not apply."""

from collections.abc import Callable
from typing import Any

from dialact.slots.typed.meanings import amounts, dates, durations, nothing, times

BUILDERS: dict[str, Callable[..., Any]] = {
    builder.__name__: builder
    for module in (amounts, dates, durations, nothing, times)
    for builder in module.BUILDERS
}
