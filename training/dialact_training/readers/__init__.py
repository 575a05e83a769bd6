"""Readers of users' labelled files."""

from pathlib import Path

from dialact_training.dataset import Dataset
from dialact_training.readers.jsonl import read_jsonl

__all__ = ["read_labelled"]


def read_labelled(
    path: Path, *, text_column: str | None = None, label_column: str | None = None
) -> Dataset:
    """Read a file of labelled turns. The columns apply to CSV and TSV."""
    return read_jsonl(path)
