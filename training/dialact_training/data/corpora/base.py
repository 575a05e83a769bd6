"""What a public corpus must say about itself, and where its fetched copy is kept."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import msgspec
import platformdirs
from msgspec import Struct

from dialact.errors import DataError
from dialact.input.request import LabelledRequest
from dialact_training.data.dataset import Example, Ontology
from dialact_training.data.readers.json_rows import json_lines, read_rows
from dialact_training.data.readers.source import Source

Files = Mapping[str, bytes]  # by path within the archives, which may have a top folder
Views = dict[str, LabelledRequest]  # one turn as each kind of input


class Corpus(Struct, frozen=True, kw_only=True):
    name: str
    credit: str
    urls: tuple[str, ...]
    endings: tuple[str, ...]  # of the paths that are needed
    counts: dict[str, int]  # turns in "train", "dev" and "test"
    views: tuple[str, ...]  # the first is the default
    convert: Callable[[Files, str], Iterator[Views]]  # gives a split's turns
    read_ontology: Callable[[Files], Ontology] = lambda files: {}

    @property
    def folder(self) -> Path:
        return (
            Path(os.environ.get("DIALACT_DATA_DIR") or platformdirs.user_cache_dir("dialact"))
            / self.name
        )

    @property
    def ontology_path(self) -> Path:
        """Written last, so it also marks a whole copy."""
        return self.folder / "ontology.json"

    def path(self, split: str, view: str | None = None) -> Path:
        """The JSON Lines file of a split as one kind of input."""
        view = view or self.views[0]
        for name, names in ((split, self.counts), (view, self.views)):
            if name not in names:
                raise DataError(f"{self.name} has no {name!r}; choose from {', '.join(names)}")
        return self.folder / f"{split}.{view}.jsonl"

    def _require(self, path: Path) -> Path:
        if not (self.ontology_path.is_file() and path.is_file()):
            raise DataError(f"{self.name} is not in {self.folder}; run `dialact fetch {self.name}`")
        return path

    def load(self, split: str, view: str | None = None) -> list[Example]:
        source = Source(self._require(self.path(split, view)))
        return list(read_rows(source, json_lines(source, source.read())).train)

    def ontology(self) -> Ontology:
        return msgspec.json.decode(self._require(self.ontology_path).read_bytes(), type=Ontology)


def find(files: Files, ending: str) -> bytes:
    """The file whose path ends so."""
    for path, content in files.items():
        if f"/{path}".endswith(f"/{ending}"):
            return content
    raise DataError(f"the corpus has no file {ending}")
