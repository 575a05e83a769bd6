"""Readers of users' files: each source goes to the reader of its format."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from dialact.errors import DataError
from dialact_training.data.dataset import Dataset
from dialact_training.data.merging import merged, note_near_names
from dialact_training.data.readers.dialogflow import export_in, read_dialogflow
from dialact_training.data.readers.folders import RASA_CONFIGS, Files, Folder, split_of
from dialact_training.data.readers.formats import Format, Unread, format_of
from dialact_training.data.readers.json_rows import json_array, json_lines, read_rows
from dialact_training.data.readers.rasa import Nlu, add_json, add_yaml, pooled, read_config
from dialact_training.data.readers.review import is_review, read_review
from dialact_training.data.readers.source import NoColumnError, Source, log
from dialact_training.data.readers.table import Table, read_table
from dialact_training.data.readers.tagged import TAGGED_FILES, read_tagged
from dialact_training.data.readers.unlabelled import read_unlabelled

__all__ = ["read_all", "read_labelled", "read_unlabelled"]

_RASA = {Format.RASA_YAML: add_yaml, Format.RASA_JSON: add_json}


def read_labelled(
    path: Path,
    *,
    split: str = "train",
    text_column: str | None = None,
    label_column: str | None = None,
    language: str | None = None,
) -> Dataset:
    """Read a file, a folder or a ZIP file. `split` chooses among a folder's train, dev and test."""
    return read_all([path], split, text_column, label_column, language)


def read_all(
    paths: Sequence[Path],
    split: str,
    text_column: str | None,
    label_column: str | None,
    language: str | None,
) -> Dataset:
    """Read sources of any formats as one data set."""
    reader = _Reader(split, (text_column, label_column), language)
    parts = [reader.read(path) for path in paths]
    sources = [
        (path, part) for path, part in zip(paths, parts, strict=True) if isinstance(part, Nlu)
    ]
    if split == "train" and not any(nlu.config for _, nlu in sources):
        _note_unread_config(path for path, _ in sources)
    if any(reader.columns) and not reader.found_columns:
        raise reader.no_column or DataError(
            f"{paths[0]} is no table or JSON Lines file, so it has no columns to choose"
        )
    data = merged(
        [part for part in parts if isinstance(part, Dataset)]
        + pooled([part for part in parts if isinstance(part, Nlu)])
    )
    if not data.train:
        raise DataError(f"{', '.join(map(str, paths))} has no labelled turns")
    note_near_names(data)
    return data


def _note_unread_config(paths: Iterable[Path]) -> None:
    """A project's `data/`, or a file in it, was given without the pipeline that is beside it."""
    folders = (each for path in paths for each in (path.absolute(), *path.absolute().parents))
    roots = (folder.parent for folder in folders if folder.name == "data")
    configs = (root / name for root in roots for name in RASA_CONFIGS)
    if config := next(filter(Path.is_file, configs), None):
        log.warning("%s is not read; to keep Duckling's entities, give its whole folder", config)


class _Reader:
    def __init__(
        self, split: str, columns: tuple[str | None, str | None], language: str | None
    ) -> None:
        self._split, self._language = split, language
        self.columns = columns
        self.found_columns = False
        self.no_column: NoColumnError | None = None

    def read(self, path: Path) -> Dataset | Nlu:
        if path.is_dir() or path.suffix.lower() == ".zip":
            return self._folder(Folder(path))
        if path.name in TAGGED_FILES:
            raise DataError(f"{path} is one of three files; give their folder, {path.parent}")
        source = Source(path)
        found = format_of(source)
        if isinstance(found, Unread):
            raise DataError(f"{path} {found.reason}")
        if found not in _RASA:
            return self._rows(source, found)
        _RASA[found](nlu := Nlu(), source)
        log.info("Read %s", path)
        return nlu

    def _rows(self, source: Source, found: Format) -> Dataset:
        """Among several sources, the chosen columns need to be in only one."""
        try:
            data = _read_rows(source, found, *self.columns)
            self.found_columns = True
        except NoColumnError as error:
            if not any(self.columns):
                raise
            self.no_column = self.no_column or error
            try:
                data = _read_rows(source, found, None, None)
            except NoColumnError:
                raise error from None
            log.warning("%s lacks a chosen column, so it is read by the usual names", source.path)
        log.info("Read %s", source.path)
        return data

    def _folder(self, folder: Folder) -> Dataset | Nlu:
        if (project := folder.rasa_data()) and (nlu := _rasa(folder, project, "in data/")):
            return nlu
        outside_tests = {
            name: source
            for name, source in folder.files.items()
            if self._split == "test" or {"test", "tests"}.isdisjoint(name.parts)
        }
        if nlu := _rasa(folder, outside_tests, "outside test folders"):
            return nlu
        if export := export_in(folder.files):
            data = read_dialogflow(folder.path, export, self._language)
            log.info("Read %s, a Dialogflow export", folder.path)
            folder.note_skipped(export, "no part of the Dialogflow export")
            return data
        return self._splits(folder)

    def _splits(self, folder: Folder) -> Dataset:
        """A folder of tables, JSON rows or tagged sentences, whose names may tell their splits."""
        splits: dict[str | None, Files] = defaultdict(dict)
        for name, source in folder.files.items():
            is_rows = name.suffix != ".txt" and isinstance(_format_in_folder(source), Format)
            if is_rows or name.name in TAGGED_FILES:
                splits[split_of(name)][name] = source
        if self._split == "train":
            wanted, dev = splits[None] | splits["train"], splits["dev"]
        else:
            wanted, dev = splits[self._split] or splits[None], {}
        if not wanted:
            raise DataError(_nothing_in(folder, self._split, any(splits.values())))
        reason = f"not {self._split} data, by name or by format; to read a file, give it by name"
        folder.note_skipped(wanted | dev, reason)
        data = self._files(wanted)
        return replace(data, dev=self._files(dev).train) if dev else data

    def _files(self, files: Files) -> Dataset:
        parts = []
        tagged: dict[Path, dict[str, Source]] = defaultdict(dict)
        for name, source in files.items():
            if name.name in TAGGED_FILES:
                tagged[source.path.parent][name.name] = source
            elif isinstance(found := format_of(source), Format) and found not in _RASA:
                parts.append(self._rows(source, found))
        for path, three in tagged.items():
            parts.append(read_tagged(three))
            log.info("Read %s", path)
        return merged(parts)


def _read_rows(source: Source, found: Format, text: str | None, label: str | None) -> Dataset:
    if found is Format.TABLE:
        table = Table(source, text, label)
        return read_review(table) if is_review(table) else read_table(table)
    rows = json_lines if found is Format.JSON_LINES else json_array
    return read_rows(source, rows(source, source.read()), text, label)


def _format_in_folder(source: Source) -> Format | Unread:
    """A stray file that is not even UTF-8 is no reason to stop, unless it is named like data."""
    if source.path.suffix.lower() not in (".yml", ".yaml", ".jsonl", ".ndjson"):
        with suppress(DataError):
            return format_of(source)
        return Unread("is not UTF-8; save the file as UTF-8")
    return format_of(source)


def _rasa(folder: Folder, files: Files, where: str) -> Nlu | None:
    nlu, read = Nlu(), []
    for name, source in files.items():
        found = _format_in_folder(source)
        if isinstance(found, Format) and found in _RASA and name.name != "endpoints.yml":
            _RASA[found](nlu, source)
            log.info("Read %s", source.path)
            read.append(name)
    if not read:
        return None
    for name, source in folder.rasa_config().items():
        nlu.config = read_config(source)
        log.info("Read %s", source.path)
        read.append(name)
    reason = f"only Rasa's NLU data {where} is read; to read another file, give it by name"
    folder.note_skipped(read, reason)
    return nlu


def _nothing_in(folder: Folder, split: str, has_other_splits: bool) -> str:
    if has_other_splits:
        return f"{folder.path} has no data of the split {split!r}; give the file or folder to read"
    for source in folder.files.values():
        if isinstance(found := _format_in_folder(source), Unread) and found.named:
            return f"{source.path} {found.reason}"
    return f"{folder.path} has no labelled turns: no table, JSON rows, Rasa data or seq.in"
