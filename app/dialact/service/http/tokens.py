"""The token that `/reload` needs: the operator's own, or one left in a file for its address."""

import logging
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_state_path

from dialact.service.processes.logs import log

VARIABLE = "DIALACT_ADMIN_TOKEN"


def given_token() -> str:
    """The operator's token, or an empty string. A secret's file often ends in a newline."""
    return os.environ.get(VARIABLE, "").strip()


def token_file(address: str, port: int) -> Path:
    """A service on all addresses is found by the loopback one, which no other can then hold."""
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    name = f"token-{port}" if address == "127.0.0.1" else f"token-{port}-{address}"
    return user_state_path("dialact") / name


@contextmanager
def admin_token(address: str, port: int) -> Iterator[str]:
    """The token of a service that listens there. A made one is in its file until the exit."""
    if token := given_token():
        yield token
        return
    token, path = secrets.token_urlsafe(32), token_file(address, port)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Temporary files are born readable by their owner alone.
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            draft.write(token)
        Path(draft.name).replace(path)
    except OSError as error:
        reason = f"cannot write {path}: {error.strerror}; set {VARIABLE}"
        log("reload_disabled", logging.WARNING, reason=reason)
    try:
        yield token
    finally:
        # A successor may have taken the port, and the file, while this service was stopping.
        if os.access(path, os.R_OK) and path.read_text() == token:
            path.unlink()
