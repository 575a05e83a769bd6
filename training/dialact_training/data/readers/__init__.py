"""Readers of users' labelled files."""

from pathlib import Path

from dialact.errors import DataError
from dialact_training.data.dataset import Dataset
from dialact_training.data.readers.jsonl import read_jsonl
from dialact_training.data.readers.table import read_table

__all__ = ["read_labelled"]


def read_labelled(
    path: Path, *, text_column: str | None = None, label_column: str | None = None
) -> Dataset:
    """Read labelled turns in the format that the file's name shows. A folder is Rasa's."""
    suffix = ".yml" if path.is_dir() else path.suffix.lower()
    if suffix in (".csv", ".tsv", ".tab", ".txt"):
        data = read_table(path, text_column, label_column)
    elif text_column or label_column:
        raise DataError(f"{path} is no .csv or .tsv file, so it has no columns to choose")
    elif suffix in (".jsonl", ".ndjson", ".json"):
        data = read_jsonl(path)
    elif suffix in (".yml", ".yaml"):
        from dialact_training.data.readers.rasa import read_rasa  # the others need no YAML parser

        data = read_rasa(path)
    else:
        raise DataError(f"cannot tell the format of {path}; save it as .csv, .tsv, .jsonl or .yml")
    if not data.train:
        raise DataError(f"{path} has no labelled turns")
    return data
