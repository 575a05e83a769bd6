"""Readers of users' files."""

from pathlib import Path

from dialact.errors import DataError
from dialact_training.data.dataset import Dataset
from dialact_training.data.readers.json_rows import json_lines, read_rows
from dialact_training.data.readers.rasa.nlu import Nlu
from dialact_training.data.readers.rasa.yaml_file import add_yaml
from dialact_training.data.readers.source import Source
from dialact_training.data.readers.table import Table, read_table
from dialact_training.data.readers.tagged import read_tagged
from dialact_training.data.readers.unlabelled import read_unlabelled

__all__ = ["read_labelled", "read_unlabelled"]


def read_labelled(
    path: Path, *, text_column: str | None = None, label_column: str | None = None
) -> Dataset:
    """Read labelled turns in the format that the file's name shows."""
    suffix, source = ".yml" if path.is_dir() else path.suffix.lower(), Source(path)
    if (path / "seq.in").exists():
        data = read_tagged({file.name: Source(file) for file in path.iterdir()})
    elif suffix in (".csv", ".tsv", ".tab", ".txt"):
        data = read_table(Table(source, text_column, label_column))
    elif suffix in (".jsonl", ".ndjson", ".json"):
        data = read_rows(source, json_lines(source, source.read()), text_column, label_column)
    elif suffix in (".yml", ".yaml"):
        nlu = Nlu()
        for file in sorted(path.rglob("*.y*ml")) if path.is_dir() else [path]:
            if not any(part.startswith(".") for part in file.relative_to(path).parts):
                add_yaml(nlu, Source(file))
        data = nlu.dataset()
    else:
        raise DataError(f"cannot tell the format of {path}; save it as .csv, .tsv, .jsonl or .yml")
    if not data.train:
        raise DataError(f"{path} has no labelled turns")
    return data
