"""The files of a folder or a ZIP file, and which of them are meant for training."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from dialact.errors import DataError
from dialact_training.data.readers.source import Source, log

Files = dict[PurePosixPath, Source]  # by path within the folder

MAX_ZIP_BYTES = 200_000_000  # unpacked
MAX_ZIP_FILES = 50_000
RASA_CONFIGS = ("config.yml", "config.yaml")
_SHOWN_NAMES = 20
_RASA_PROJECT = {*RASA_CONFIGS, "domain.yml", "domain", "tests", "endpoints.yml"}
_SPLITS = {
    **dict.fromkeys(("test", "tests", "testing"), "test"),
    **dict.fromkeys(("dev", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("train", "training"), "train"),
}


class Folder:
    """It keeps count of the files that were not read, so that none is skipped in silence."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._all = dict(sorted(_walk(path, path, set()) if path.is_dir() else _unzip(path)))
        self.files: Files = {name: file for name, file in self._all.items() if not _hidden(name)}

    def rasa_data(self) -> Files | None:
        """What Rasa trains on, if this is a project's root or the one folder that holds it."""
        for depth in (0, 1):
            if len({name.parts[:depth] for name in self.files}) == 1:
                below = {name: name.parts[depth:] for name in self.files if name.parts[depth:]}
                tops = {parts[0] for parts in below.values()}
                if "data" in tops and tops & _RASA_PROJECT:
                    return {n: self.files[n] for n, parts in below.items() if parts[0] == "data"}
        return None

    def rasa_config(self) -> Files:
        """The `config.yml` that is nearest to the folder's root, if there is one."""
        found = [name for name in self.files if name.name in RASA_CONFIGS and len(name.parts) <= 2]
        return {name: self.files[name] for name in sorted(found, key=lambda n: len(n.parts))[:1]}

    def note_skipped(self, read: Iterable[PurePosixPath], reason: str) -> None:
        """Name what was not read: a folder if none of its files was, else the file."""
        used = {part for name in read for part in (name, *name.parents)}
        skipped = set()
        for name in self._all.keys() - used:
            top = next(part for part in (*reversed(name.parents), name) if part not in used)
            skipped.add(f"{top}" if top == name else f"{top}/")
        if names := sorted(skipped):
            more = f" and {len(names) - _SHOWN_NAMES} more" if names[_SHOWN_NAMES:] else ""
            shown = ", ".join(map(repr, names[:_SHOWN_NAMES]))
            log.warning("%s: skipping %s%s: %s", self.path, shown, more, reason)


def split_of(name: PurePosixPath) -> str | None:
    """The split that a path names, as `test/seq.in` or `calls_dev.csv` do."""
    words = re.findall("[a-z]+", str(name).lower())
    return next((_SPLITS[word] for word in reversed(words) if word in _SPLITS), None)


def _hidden(name: PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.parts)


def _walk(folder: Path, root: Path, seen: set[Path]) -> Iterator[tuple[PurePosixPath, Source]]:
    seen.add(folder.resolve())  # a link may lead back
    for path in sorted(folder.iterdir()):
        if path.is_file() or path.name.startswith("."):
            yield PurePosixPath(path.relative_to(root).as_posix()), Source(path)
        elif path.is_dir() and path.resolve() not in seen:
            yield from _walk(path, root, seen)


def _unzip(path: Path) -> Iterable[tuple[PurePosixPath, Source]]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if len(members) > MAX_ZIP_FILES or sum(m.file_size for m in members) > MAX_ZIP_BYTES:
                raise DataError(
                    f"{path} unpacks to more than {MAX_ZIP_BYTES // 10**6} MB or "
                    f"{MAX_ZIP_FILES:,} files; unpack it, and give the folder"
                )
            files = {}
            for member in members:
                # Only for these two does zipfile keep to the size that it is asked for.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError("its compression is not Deflate")
                name = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
                with archive.open(member) as file:
                    files[name] = Source(path / name, file.read(member.file_size + 1))
            return files.items()
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        cause = "it has a password" if "password" in str(error) else error
        raise DataError(f"cannot unpack {path}: {cause}; unpack it, and give the folder") from None
