"""What all workers agree on: the bytes of the current model and of the one before it."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from dialact.errors import DialactError
from dialact.service.processes.shared import shared_numbers


class NoRoomError(DialactError):
    """The temporary folder cannot take a copy of the model."""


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
    fingerprint: bytes  # of the file at the current model's path, when this release was made
    counted_acts: tuple[str, ...]  # of every model so far, in the order of their counters


@contextmanager
def _naming_the_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        folder = tempfile.tempdir or "TMPDIR"
        raise NoRoomError(f"cannot copy the model to {folder}: {error.strerror}") from None


class Store:
    """Made before the workers are forked. Its files have no names, so nothing can remove them."""

    def __init__(self, first: Release) -> None:
        # Releases alternate between two files, so a writer that dies spoils only the spare one.
        with _naming_the_folder():
            self._files = [tempfile.TemporaryFile() for _ in range(2)]  # noqa: SIM115
        self._generation = shared_numbers(1)
        self.write(first)

    @property
    def generation(self) -> int:
        """That of the current release."""
        return int(self._generation[0])

    def read(self, generation: int) -> Release:
        """The current release, or the next if it has been written."""
        file = self._files[generation % 2].fileno()
        return msgspec.msgpack.decode(os.pread(file, os.fstat(file).st_size, 0), type=Release)

    def write(self, release: Release) -> None:
        """Keep the next release. The caller holds the lock, here and for `advance`."""
        file = self._files[release.generation % 2].fileno()
        rest = memoryview(msgspec.msgpack.encode(release))
        size = len(rest)
        with _naming_the_folder():
            os.ftruncate(file, 0)
            while rest:
                rest = rest[os.pwrite(file, rest, size - len(rest)) :]

    def advance(self) -> None:
        """Make the next release the current one."""
        self._generation[0] += 1

    def try_lock(self) -> bool:
        """Shut out other processes. The kernel lifts the lock if this one dies."""
        try:
            fcntl.lockf(self._files[0], fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def unlock(self) -> None:
        fcntl.lockf(self._files[0], fcntl.LOCK_UN)
