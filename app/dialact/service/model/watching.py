"""`--watch`: reloads when the model's file has changed, and has then stood still for one look."""

import asyncio
import math
import time
from pathlib import Path

from dialact.service.messages import ReloadRequest
from dialact.service.model.loading import fingerprint_of
from dialact.service.model.swaps import LiveModel
from dialact.service.problems import HTTPError

_LOOK_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 30


def _stamp(path: Path) -> tuple[int, ...] | None:
    """Cheap, and changed by anything that is done to the file. None if it cannot be seen."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


async def watch(model: LiveModel) -> None:
    seen, due, pause = None, math.inf, 1
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        before, seen = seen, await model.in_thread(_stamp, model.loaded.path)
        if seen != before:
            due, pause = 0, 1
        elif seen and time.monotonic() >= due:
            due = math.inf
            if not await _settle(model):
                due, pause = time.monotonic() + pause, min(2 * pause, _LONGEST_PAUSE_SECONDS)


async def _settle(model: LiveModel) -> bool:
    """Reload if the file is new. False if that failed for a reason that may pass."""
    loaded = model.loaded
    fingerprint = await model.in_thread(fingerprint_of, loaded.path)
    if loaded is not model.loaded:  # a swap came meanwhile
        return False
    try:
        if fingerprint != loaded.fingerprint:
            await model.reload(ReloadRequest())
    except HTTPError as refusal:  # it is logged and counted
        return "retry-after" not in refusal.headers
    return True
