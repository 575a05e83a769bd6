"""Writes a command's output so that a reader sees the old file or the new one, never a part."""

import errno
import os
import secrets
import signal
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dialact.errors import DialactError


def check_writable(path: Path) -> None:
    """Raise what `write_file` would, before long work is done for it. Nothing is left behind."""
    with _naming(path):
        if _is_stream(_status(path)):
            return
        target = Path(os.path.realpath(path))
        folder = next(parent for parent in target.parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()


def write_file(path: Path, data: bytes, *, private: bool = False) -> None:
    """Replace the file that `path` leads to, keeping its mode, and its owner where allowed.

    Only the owner may read a `private` file, whatever the mode of the one that it replaces.
    """
    with _naming(path):
        old = _status(path)
        if _is_stream(old):
            path.write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".dialact-{secrets.token_hex(8)}")
        with _termination_put_off():
            try:
                _write_draft(draft, data, old, private=private)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)


def _write_draft(draft: Path, data: bytes, old: os.stat_result | None, *, private: bool) -> None:
    draft.touch(0o600 if old or private else 0o666, exist_ok=False)
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if old:
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(draft, old.st_uid, old.st_gid)
        if not private:
            draft.chmod(stat.S_IMODE(old.st_mode))


def _status(path: Path) -> os.stat_result | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    return status


def _is_stream(status: os.stat_result | None) -> bool:
    """A pipe or a device, such as /dev/null, which must not be replaced by a file."""
    return status is not None and not stat.S_ISREG(status.st_mode)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DialactError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _termination_put_off() -> Iterator[None]:
    """SIGTERM skips every `finally`, so it is made to wait for the end of the block."""
    if threading.current_thread() is not threading.main_thread():  # only it can set handlers
        yield
        return
    arrived: list[int] = []
    usual = signal.signal(signal.SIGTERM, lambda number, _: arrived.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
        if arrived:
            signal.raise_signal(signal.SIGTERM)
