"""`--record`: keeps each turn with its result, without ever making a request wait for the disk."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dialact.input.request import Request, RequestContext
from dialact.result import Result
from dialact.service.processes.journal import Journal
from dialact.service.processes.logs import log
from dialact.service.processes.metrics import Metrics

_MOST_WAITING_BYTES = 16 * 2**20
_WRITE_SECONDS = 0.1
_LAST_WRITE_SECONDS = 2


class _Record(Struct, frozen=True, gc=False):
    time: datetime
    request_id: str
    request: Request
    result: Result


def _clock() -> RequestContext:
    return RequestContext(now=datetime.now().astimezone().isoformat(timespec="seconds"))


class Recorder:
    """One worker's. Lines wait in memory, and a thread of its own writes them."""

    def __init__(self, journal: Journal, metrics: Metrics) -> None:
        self._journal = journal
        self._metrics = metrics
        self._room = min(_MOST_WAITING_BYTES, journal.limit // 2)
        self._lock = threading.Lock()
        self._lines: list[bytes] = []
        self._waiting = 0  # bytes in those lines
        self._second, self._clock = -1, _clock()
        self._failing = False

    def record(self, request_id: str, request: Request, result: Result) -> None:
        time, context = datetime.now(UTC), request.context
        if context and context.values:  # a caller's own lists hold names that were never said
            context = replace(context, values=None)
            request = replace(request, context=context)
        # With its own time, "tomorrow" in a turn means the same day when it is read again.
        if context is None or context.now is None:
            if (second := int(time.timestamp())) != self._second:  # spelling it takes microseconds
                self._clock, self._second = _clock(), second
            context = replace(context, now=self._clock.now) if context else self._clock
            request = replace(request, context=context)
        if result.explain:
            result = replace(result, explain=None)
        line = msgspec.json.encode(_Record(time, request_id, request, result))
        with self._lock:
            if self._waiting + len(line) < self._room:
                self._lines.append(line)
                self._waiting += len(line) + 1
                return
        self._metrics.count_dropped_records(1)

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()
        # A daemon, so that a disk that hangs cannot keep the process from ending.
        writer = threading.Thread(target=self._keep_writing, args=(stop,), daemon=True)
        writer.start()
        try:
            yield
        finally:
            stop.set()
            writer.join(_LAST_WRITE_SECONDS)

    def _keep_writing(self, stop: threading.Event) -> None:
        while not stop.wait(_WRITE_SECONDS):
            self._write()
        self._write()

    def _write(self) -> None:
        with self._lock:
            lines, self._lines, self._waiting = self._lines, [], 0
        if not lines:
            return
        try:
            self._journal.append(b"\n".join([*lines, b""]))
            self._failing = False
        except (OSError, MemoryError) as error:
            self._metrics.count_dropped_records(len(lines))
            if not self._failing:
                log("record_failed", logging.WARNING, reason=self._journal.complaint(error))
            self._failing = True
