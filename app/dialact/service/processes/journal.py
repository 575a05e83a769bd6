"""A folder of JSON Lines files that any number of processes append to, within one total size."""

import fcntl
import os
import re
import tempfile
import time
from pathlib import Path

from dialact.errors import DialactError

_NAME = re.compile(r"turns-([0-9]{14})\.jsonl")  # only such files are ever deleted
_FILES = 16  # so that deleting the oldest loses about a sixteenth of the turns


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)


def _is_whole(path: Path, size: int) -> bool:
    """A process that was killed may have left half a line."""
    with path.open("rb") as file:
        return not size or os.pread(file.fileno(), 1, size - 1) == b"\n"


class Journal:
    def __init__(self, folder: Path, limit: int) -> None:
        self._folder = folder
        self.limit = limit
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise DialactError(self.complaint(error)) from None

    def complaint(self, error: OSError | MemoryError) -> str:
        cause = error.strerror if isinstance(error, OSError) else "out of memory"
        return f"cannot record turns in {self._folder}: {cause}"

    def append(self, lines: bytes) -> None:
        """Write all of `lines` or none. No file stays open, so any may be moved or deleted."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            with open(self._make_room(len(lines)), "ab", buffering=0, opener=_private) as file:
                start, rest = file.tell(), memoryview(lines)
                try:
                    while rest:
                        rest = rest[file.write(rest) :]
                except OSError:
                    file.truncate(start)
                    raise
        finally:
            os.close(folder)

    def _make_room(self, needed: int) -> Path:
        """Delete the oldest files until `needed` bytes fit, and give the file that takes them."""
        paths = sorted(path for path in self._folder.iterdir() if _NAME.fullmatch(path.name))
        sizes = [path.stat().st_size for path in paths]
        number = int(time.strftime("%Y%m%d%H%M%S", time.gmtime()))
        if paths:  # names must sort by age, even within a second or after the clock was set back
            number = max(number, int(paths[-1].stem.removeprefix("turns-")) + 1)
        while paths and sum(sizes) + needed > self.limit:
            paths.pop(0).unlink(missing_ok=True)
            del sizes[0]
        if paths and sizes[-1] < self.limit // _FILES and _is_whole(paths[-1], sizes[-1]):
            return paths[-1]
        return self._folder / f"turns-{number}.jsonl"
