"""One worker's model, and how it changes in step with the other workers' models.

A swap is loaded and checked by the worker that was asked, then published in the store. The
others see the new generation and load it while they go on serving. The swap returns once all
of them answer from it, so a request has nothing to check and never waits for a load.
"""

import asyncio
import hashlib
import logging
import os
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from dialact.artifact import locate, read_file
from dialact.classifier import Classifier
from dialact.errors import DialactError
from dialact.service.messages import Reloaded, ReloadRequest
from dialact.service.model.catalogue import first_model, named_model
from dialact.service.model.pacing import paced
from dialact.service.model.store import Release, Snapshot, Stamp, Store, stamp_of
from dialact.service.problems import HTTPError
from dialact.service.processes.logs import log
from dialact.service.processes.metrics import Metrics, act_counters, extend_counted_acts
from dialact.service.settings import Settings

T = TypeVar("T")

_WAIT_SECONDS = 0.005
_FOLLOW_SECONDS = 0.05
_WATCH_SECONDS = 0.25


class Loaded(NamedTuple):
    """A request takes this once, so its answer cannot mix two models."""

    classifier: Classifier
    counters: dict[str, int]  # where each act is counted
    generation: int
    path: Path
    stamp: Stamp
    checksum: bytes


def _checksum(snapshot: Snapshot) -> bytes:
    return hashlib.sha256(snapshot.data).digest()


def _read(path: Path) -> tuple[Snapshot, Stamp]:
    stamp = stamp_of(path)  # first, so that a write during the read is seen as a later change
    return Snapshot(os.fsencode(path), read_file(locate(path))), stamp


def _loaded(classifier: Classifier, release: Release) -> Loaded:
    counters, current = act_counters(release.counted_acts), release.current
    return Loaded(
        classifier, counters, release.generation, current.path, release.stamp, _checksum(current)
    )


class LiveModel:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._settings = settings
        self._metrics = metrics
        snapshot, stamp = _read(first_model(settings.model, settings.model_dir))
        classifier = self._load(snapshot)
        first = Release(0, snapshot, None, stamp, extend_counted_acts((), classifier.acts))
        self.store = Store(first, settings.workers)
        self.loaded = _loaded(classifier, first)
        self._worker = 0
        self._loader = ThreadPoolExecutor(1)
        self._swapping = asyncio.Lock()

    def join(self, worker: int) -> None:
        """Catch up as this worker, before it takes its first request."""
        self._worker = worker
        self._catch_up()

    def _load(self, snapshot: Snapshot) -> Classifier:
        origin = ascii(snapshot.path.name)
        return Classifier.from_bytes(
            snapshot.data, threshold=self._settings.threshold, origin=origin
        )

    def _classifier_of(self, snapshot: Snapshot) -> Classifier:
        if _checksum(snapshot) == self.loaded.checksum:
            return self.loaded.classifier
        with paced(self._metrics.turns_served):
            return self._load(snapshot)

    def _install(self, classifier: Classifier, release: Release) -> None:
        self.loaded = _loaded(classifier, release)
        self.store.serving[self._worker] = release.generation

    def _catch_up(self) -> Release:
        release = self.store.read()
        self._install(self._classifier_of(release.current), release)
        return release

    def _swap(self, request: ReloadRequest) -> Reloaded:
        last = self._catch_up()
        if request.rollback:
            if last.previous is None:
                raise HTTPError(409, "there is no earlier model to go back to", field="rollback")
            # With the file's present stamp, so that a watcher does not undo the rollback.
            snapshot, stamp = last.previous, stamp_of(last.previous.path)
        elif request.model is not None:
            snapshot, stamp = _read(named_model(request.model, self._settings.model_dir))
        else:
            snapshot, stamp = _read(last.current.path)
        old, new = self.loaded.classifier, self._classifier_of(snapshot)
        previous = last.previous if new is old else last.current
        counted = extend_counted_acts(last.counted_acts, new.acts)
        release = Release(last.generation + 1, snapshot, previous, stamp, counted)
        try:
            self.store.publish(release)
        except OSError as error:
            raise HTTPError(503, f"cannot keep a copy of the model: {error}") from None
        self._install(new, release)
        added, removed = {*new.acts} - {*old.acts}, {*old.acts} - {*new.acts}
        return Reloaded(old.model, new.model, sorted(added), sorted(removed))

    async def _in_loader(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._loader, work, *arguments)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        async with self._swapping:
            while not self.store.try_lock():
                await asyncio.sleep(_WAIT_SECONDS)
            try:
                yield
            finally:
                self.store.unlock()

    async def reload(self, request: ReloadRequest, request_id: str | None = None) -> Reloaded:
        """Swap the model in every worker, or raise and change nothing."""
        async with self._alone():
            try:
                reloaded = await self._in_loader(self._swap, request)
            except DialactError as error:
                self._metrics.count_reload(succeeded=False)
                log("reload_failed", logging.WARNING, request_id=request_id, reason=str(error))
                raise
            self._metrics.count_reload(succeeded=True)
            # This ends: a worker that is dead or stuck gets a replacement, which catches up.
            while min(self.store.serving) < self.store.generation:
                await asyncio.sleep(_WAIT_SECONDS)
        log("reloaded", request_id=request_id, old=reloaded.old, new=reloaded.new)
        return reloaded

    async def follow(self) -> None:
        """Load what other workers publish."""
        while True:
            await asyncio.sleep(_FOLLOW_SECONDS)
            if self.loaded.generation != self.store.generation:
                await self._in_loader(self._catch_up)

    async def watch(self) -> None:
        """Reload when the model's file has changed, and has then stood still for one look."""
        seen = tried = None
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            path, loaded_stamp = self.loaded.path, self.loaded.stamp  # a swap may come meanwhile
            before, seen = seen, await self._in_loader(stamp_of, path)
            if seen == before and seen not in (None, tried, loaded_stamp):
                tried = seen
                with suppress(DialactError):  # it is logged and counted
                    await self.reload(ReloadRequest())
