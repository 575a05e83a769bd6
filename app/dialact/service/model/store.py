"""What all workers agree on: the bytes of the current model and of the one before it."""

import fcntl
import os
import tempfile
from pathlib import Path

import msgspec
from msgspec import Struct

from dialact.service.processes.shared import shared_numbers

Stamp = tuple[int, int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """What changes when a file is replaced or overwritten. None if it cannot be seen."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Snapshot(Struct, frozen=True):
    """A model's file as it was when it was read."""

    location: bytes  # as `os.fsencode` gives it, since a path need not be valid text
    data: bytes

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.location))


class Release(Struct, frozen=True):
    generation: int
    current: Snapshot
    previous: Snapshot | None
    stamp: Stamp  # of the current model's file, when this release was made
    counted_acts: tuple[str, ...]  # of every model so far, in the order of their counters


class Store:
    """Made before the workers are forked. Its files have no names, so nothing can remove them."""

    def __init__(self, first: Release, workers: int) -> None:
        # Releases alternate between two files, so a writer that dies spoils only the spare one.
        self._files = [tempfile.TemporaryFile() for _ in range(2)]  # noqa: SIM115
        self._generation = shared_numbers(1)
        self.serving = shared_numbers(workers)  # the generation that each worker answers from
        self.publish(first)

    @property
    def generation(self) -> int:
        return int(self._generation[0])

    def read(self) -> Release:
        file = self._files[self.generation % 2].fileno()
        return msgspec.msgpack.decode(os.pread(file, os.fstat(file).st_size, 0), type=Release)

    def publish(self, release: Release) -> None:
        """Make `release` the current one. The caller holds the lock."""
        file = self._files[release.generation % 2].fileno()
        os.ftruncate(file, 0)
        data, written = msgspec.msgpack.encode(release), 0
        while written < len(data):
            written += os.pwrite(file, data[written:], written)
        self._generation[0] = release.generation

    def try_lock(self) -> bool:
        """Shut out other processes. The kernel lifts the lock if this one dies."""
        try:
            fcntl.lockf(self._files[0], fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def unlock(self) -> None:
        fcntl.lockf(self._files[0], fcntl.LOCK_UN)
