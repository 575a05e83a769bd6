"""Keeps several workers running: forks them, replaces dead and stuck ones, and stops them."""

import asyncio
import logging
import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Awaitable, Callable
from functools import partial
from multiprocessing.process import BaseProcess

from dialact.service.model.ballot import Ballot
from dialact.service.processes.logs import log
from dialact.service.processes.metrics import Metrics
from dialact.service.processes.shared import shared_numbers

STUCK_SECONDS = 15
_TICK_SECONDS = 0.1

Heartbeat = Callable[[], Awaitable[None]]


class Supervisor:
    def __init__(
        self, work: Callable[[int, Heartbeat], None], ballot: Ballot, metrics: Metrics
    ) -> None:
        self._work = work
        self._ballot = ballot
        self._metrics = metrics
        # Seconds since each worker's last beat. They are added up tick by tick, so that a
        # machine that was paused does not look like stuck workers.
        self._silence = shared_numbers(ballot.workers)
        self._pid = os.getpid()
        self._stopping = False

    async def _beat(self, worker: int) -> None:
        """Runs in a worker, and returns when the supervisor is gone."""
        while os.getppid() == self._pid:
            self._silence[worker] = 0
            await asyncio.sleep(5 * _TICK_SECONDS)

    def _start(self, worker: int) -> BaseProcess:
        self._silence[worker] = 0
        # A fork shares the imports and the first model, and is serving within milliseconds.
        process = multiprocessing.get_context("fork").Process(
            target=self._work, args=(worker, partial(self._beat, worker))
        )
        process.start()
        log("worker_started", worker=worker, worker_pid=process.pid)
        return process

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def run(self, listener: socket.socket, grace_seconds: float) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)
        processes = [self._start(worker) for worker in range(len(self._silence))]
        try:
            while not self._stopping:
                self._replace_failed(processes)
                time.sleep(_TICK_SECONDS)
        finally:
            listener.close()  # or connections would queue on it after the workers have left
            self._wind_down(processes, time.monotonic() + grace_seconds)

    def _replace_failed(self, processes: list[BaseProcess]) -> None:
        for worker, process in enumerate(processes):
            self._silence[worker] += _TICK_SECONDS
            if self._silence[worker] > STUCK_SECONDS:
                process.kill()
            if process.exitcode is not None:
                log("worker_lost", logging.ERROR, worker=worker, exit_code=process.exitcode)
                process.close()
                self._metrics.count_restart()
                processes[worker] = self._start(worker)

    def _wind_down(self, processes: list[BaseProcess], deadline: float) -> None:
        while any(process.is_alive() for process in processes):
            for worker, process in enumerate(processes):
                if not process.is_alive():
                    self._ballot.excuse(worker)
                elif time.monotonic() < deadline:
                    process.terminate()  # again and again, as a new worker can miss the first
                else:
                    process.kill()
            time.sleep(_TICK_SECONDS)
