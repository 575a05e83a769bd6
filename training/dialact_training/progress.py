"""Progress bars, shown on standard error when it is a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")

_console = Console(stderr=True)


def progress(steps: Iterable[T], description: str, total: float | None = None) -> Iterable[T]:
    if not _console.is_terminal:
        return steps
    return track(steps, description, total, console=_console, transient=True)
