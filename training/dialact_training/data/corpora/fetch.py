"""Downloads a corpus, or reads a copy, and stores it as JSON Lines."""

import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import httpx
import msgspec

from dialact.errors import DataError
from dialact_training.data.corpora.base import Corpus, Files
from dialact_training.progress import progress

_CHUNK_BYTES = 2**20
_MAX_UNPACKED_BYTES = 4 * 2**30


def fetch(corpus: Corpus, source: Path | None = None) -> Path:
    """Fetch from the public address, or from a folder of the archives or their contents."""
    corpus.folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=corpus.folder.parent) as scratch:
        if source is None:
            source = Path(scratch)
            for url in corpus.urls:
                _download(url, source / url.rpartition("/")[2])
        files = _read_needed(corpus, source)
        draft = Path(scratch) / corpus.name
        draft.mkdir()
        try:
            for split in corpus.counts:
                _write_split(corpus, files, split, draft)
            ontology = msgspec.json.encode(corpus.read_ontology(files))
        except (msgspec.DecodeError, LookupError, ValueError) as error:
            raise DataError(f"{source} is not a sound copy of {corpus.name}: {error!r}") from None
        (draft / corpus.ontology_path.name).write_bytes(ontology)
        corpus.folder.mkdir(exist_ok=True)
        for file in sorted(draft.iterdir(), key=lambda file: file.suffix == ".json"):
            shutil.move(file, corpus.folder / file.name)
    return corpus.folder


def _download(url: str, path: Path) -> None:
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response:
            response.raise_for_status()
            chunks = int(response.headers.get("content-length", 0)) / _CHUNK_BYTES or None
            with path.open("wb") as file:
                file.writelines(progress(response.iter_bytes(_CHUNK_BYTES), path.name, chunks))
    except httpx.HTTPError as error:
        raise DataError(
            f"cannot download {url}: {error}. Save it in a folder, and name that with --from"
        ) from None


def _read_needed(corpus: Corpus, source: Path) -> Files:
    if not source.exists():
        raise DataError(f"{source} does not exist")
    files: dict[str, bytes] = {}
    for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
        if path.name.endswith((".tar.gz", ".tgz", ".tar")):
            files.update(_read_archive(path, corpus.endings))
        elif path.name.endswith(corpus.endings):
            files[path.as_posix()] = path.read_bytes()
    return files


def _read_archive(path: Path, endings: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    # Members are read into memory, never extracted, so their paths can do no harm.
    unpacked = 0
    try:
        with tarfile.open(path) as archive:
            for member in progress(archive, f"Reading {path.name}"):
                if (unpacked := unpacked + member.size) > _MAX_UNPACKED_BYTES:
                    raise DataError(f"{path} unpacks to more than {_MAX_UNPACKED_BYTES} bytes")
                needed = member.isfile() and member.name.endswith(endings)
                if needed and (file := archive.extractfile(member)):
                    yield member.name, file.read()
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        raise DataError(f"cannot read {path}: {error}") from None


def _write_split(corpus: Corpus, files: Files, split: str, folder: Path) -> None:
    count, expected = 0, corpus.counts[split]
    with ExitStack() as stack:
        outputs = {
            view: stack.enter_context((folder / corpus.path(split, view).name).open("wb"))
            for view in corpus.views
        }
        for views in progress(corpus.convert(files, split), f"Converting {split}", expected):
            count += 1
            for view, output in outputs.items():
                output.write(msgspec.json.encode(views[view]) + b"\n")
    if count != expected:
        raise DataError(f"{corpus.name} should have {expected} {split} turns, but has {count}")
