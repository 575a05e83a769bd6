"""One worker's model, and how it changes in step with the other workers' models.

The worker that was asked loads the next model and writes it to the store. The others load it
while they go on serving, and vote. Only if all could does it become current. So a failure
anywhere changes nothing, and a request has nothing to check and never waits for a load.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from dialact.errors import DialactError
from dialact.service.messages import Reloaded, ReloadRequest
from dialact.service.model.ballot import Ballot
from dialact.service.model.loading import Loaded, Loader
from dialact.service.model.store import NoRoomError
from dialact.service.problems import HTTPError
from dialact.service.processes.logs import log
from dialact.service.processes.metrics import Metrics
from dialact.service.settings import Settings

T = TypeVar("T")

_WAIT_SECONDS = 0.005
_FOLLOW_SECONDS = 0.05
_UNCHANGED = "the old model is still serving"


def _reason(error: Exception) -> str:
    if isinstance(error, DialactError):
        return str(error)
    if isinstance(error, MemoryError):
        return "cannot load the model: out of memory"
    return f"cannot load the model: {type(error).__name__}: {error}"


def _refusal(error: Exception) -> HTTPError:
    if isinstance(error, HTTPError):
        return error
    message = f"{_reason(error)}; {_UNCHANGED}"
    if isinstance(error, NoRoomError):
        return HTTPError(503, message, headers={"retry-after": "1"})
    if isinstance(error, MemoryError):
        return HTTPError(503, message)
    return HTTPError(422, message, field="model")


class LiveModel:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._metrics = metrics
        self._loader = Loader(settings)
        self.loaded, self._store = self._loader.first()
        self.ballot = Ballot(settings.workers)
        self._worker = 0
        self._reached = 0  # ahead of the loaded generation only if loading this one failed
        self._next: Loaded | None = None  # what this worker has voted for
        self._thread = ThreadPoolExecutor(1)
        self._swapping = asyncio.Lock()

    async def join(self, worker: int) -> None:
        """Catch up as this worker, before it takes its first request."""
        self._worker = worker
        await self.in_thread(int)  # starts the thread, which may not be possible when it is needed
        if self._store.try_lock():  # so any open round is that of a worker that died
            self.ballot.close()
            self._store.unlock()
        await self._catch_up()

    async def in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    async def reload(self, request: ReloadRequest, request_id: str | None = None) -> Reloaded:
        """Swap the model in every worker, or raise an `HTTPError` and change nothing."""
        async with self._alone():
            await self._catch_up()
            old = self.loaded.classifier
            try:
                loaded = await self._agree_on(request)
            except Exception as error:
                self._report(error, request_id)
                # Or the traceback would keep a half-loaded model until the next full collection.
                raise _refusal(error.with_traceback(None)) from None
            self._store.advance()
            self.loaded = loaded
            self._reach(loaded.generation)
            self._metrics.count_reload(succeeded=True)
            # This ends: a worker that is dead or stuck gets a replacement, which catches up.
            await _until(lambda: self.ballot.all_reached(loaded.generation))
        new = loaded.classifier
        log("reloaded", request_id=request_id, old=old.model, new=new.model)
        added, removed = {*new.acts} - {*old.acts}, {*old.acts} - {*new.acts}
        return Reloaded(old.model, new.model, sorted(added), sorted(removed))

    async def follow(self) -> None:
        """Take part in the swaps that other workers were asked for."""
        while True:
            await asyncio.sleep(_WAIT_SECONDS if self._next else _FOLLOW_SECONDS)
            await self._catch_up()
            if self.ballot.awaits(self._worker):
                await self._vote(self.ballot.round)
            elif not self.ballot.round:
                self._next = None

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        async with self._swapping:
            await _until(self._store.try_lock)
            try:
                yield
            finally:
                self.ballot.close()
                self._store.unlock()

    async def _agree_on(self, request: ReloadRequest) -> Loaded:
        self.ballot.close()  # in case a proposer died in its round
        loaded = await self.in_thread(self._loader.propose, self._store, request, self.loaded)
        self.ballot.open(self._worker)
        await _until(self.ballot.is_complete)
        if objection := self.ballot.objection():
            raise HTTPError(503, f"{objection}; {_UNCHANGED}")
        return loaded

    async def _vote(self, number: int) -> None:
        self._next, objection = None, ""
        if not self.ballot.begin(self._worker, number):
            objection = "the process died while loading the model, perhaps out of memory"
        else:
            try:
                self._next = await self._stored(self._store.generation + 1)
            except Exception as error:
                objection = _reason(error)
        if number == self.ballot.round:
            self.ballot.vote(self._worker, number, objection)

    async def _catch_up(self) -> None:
        if (generation := self._store.generation) == self._reached:
            return
        loaded, self._next = self._next, None
        try:
            if not loaded or loaded.generation != generation:  # this worker is a replacement
                loaded = await self._stored(generation)
            if loaded.generation > self.loaded.generation:
                self.loaded = loaded
        except Exception as error:
            self._report(error, None)
        self._reach(max(generation, self._reached))

    async def _stored(self, generation: int) -> Loaded:
        return await self.in_thread(self._loader.stored, self._store, generation, self.loaded)

    def _reach(self, generation: int) -> None:
        self._reached = generation
        self.ballot.reach(self._worker, generation)

    def _report(self, error: Exception, request_id: str | None) -> None:
        self._metrics.count_reload(succeeded=False)
        unforeseen = None if isinstance(error, DialactError) else error
        log(
            "reload_failed",
            logging.WARNING,
            unforeseen,
            request_id=request_id,
            reason=_reason(error),
        )


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(_WAIT_SECONDS)
