"""The pieces of a Markdown report: tables and plots."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def escape(text: object) -> str:
    """Text, such as a user's label, that stays text in a Markdown table."""
    return re.sub(r"([\\|<>\[\]`&])", r"\\\1", " ".join(str(text).split()))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(escape, line)) + " |" for line in lines)


@contextmanager
def plot(path: Path, *, width: float = 6.4, height: float = 4.0) -> Iterator[Axes]:
    """Axes to draw on, which are saved to `path` afterwards."""
    figure = Figure(figsize=(width, height), layout="constrained")
    yield figure.add_subplot()
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
