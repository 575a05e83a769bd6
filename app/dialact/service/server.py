"""Starts the service: loads the model, takes the port, and runs one worker or several."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import uvicorn
import uvloop

from dialact.errors import DialactError
from dialact.service.http.answers import Answerer
from dialact.service.http.app import App
from dialact.service.http.connection import Connection
from dialact.service.http.documents.pages import document_routes
from dialact.service.http.endpoints import api_routes
from dialact.service.http.tokens import admin_token
from dialact.service.model.swaps import LiveModel
from dialact.service.model.watching import watch
from dialact.service.processes.journal import Journal
from dialact.service.processes.logs import configure_logs, log
from dialact.service.processes.metrics import Metrics
from dialact.service.processes.recorder import Recorder
from dialact.service.processes.supervisor import Heartbeat, Supervisor
from dialact.service.settings import SHUTDOWN_SECONDS, Settings

# Longer than proxies keep idle connections, so that they are the ones to close them.
_KEEP_ALIVE_SECONDS = 75
# How long a thread that loads a model or answers a batch can keep the event loop waiting.
_SWITCH_SECONDS = 0.0002

Chore = Callable[[], Awaitable[None]]


class _Shared(NamedTuple):
    """What is made once, and every worker inherits."""

    settings: Settings
    listener: socket.socket
    model: LiveModel
    metrics: Metrics
    journal: Journal | None
    token: str


def serve(settings: Settings) -> None:
    """Run until SIGTERM or SIGINT."""
    configure_logs()
    metrics = Metrics(settings.workers)
    model = LiveModel(settings, metrics)
    journal = Journal(settings.record, settings.record_bytes) if settings.record else None
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # so that no collection pauses to walk the imported modules
    with _listen(settings.host, settings.port) as listener:
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        with admin_token(host, port) as token:
            log("serving", url=url, model=model.loaded.classifier.model, workers=settings.workers)
            work = partial(_work, _Shared(settings, listener, model, metrics, journal, token))
            if settings.workers == 1:
                work()
            else:
                grace_seconds = settings.drain + SHUTDOWN_SECONDS + 1
                Supervisor(work, model.ballot, metrics).run(listener, grace_seconds)
    log("stopped")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise DialactError(f"cannot listen on {host}, port {port}: {error.strerror}") from None


def _work(shared: _Shared, worker: int = 0, heartbeat: Heartbeat | None = None) -> None:
    settings, listener, model, metrics, journal, token = shared
    metrics.join(worker)
    recorder = Recorder(journal, metrics) if journal else None
    answerer = Answerer(metrics, recorder)
    routes = api_routes(model, answerer, metrics, token, stopping=lambda: server.should_exit)
    config = uvicorn.Config(
        App(routes | document_routes(model, settings.root_path), metrics, settings),
        http=Connection,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_lame_duck=settings.drain,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    server: uvicorn.Server = uvicorn.Server(config)
    # uvicorn raises the signal again after a clean stop, which would otherwise kill the process.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    chores: list[Chore] = [heartbeat, model.follow] if heartbeat else []
    if settings.watch and worker == 0:
        chores.append(partial(watch, model))

    async def run() -> bool:
        await model.join(worker)
        return await _serve_beside(server, listener, chores)

    with recorder.running() if recorder else nullcontext():
        if not uvloop.run(run()):
            sys.exit(1)


async def _serve_beside(
    server: uvicorn.Server, listener: socket.socket, chores: list[Chore]
) -> bool:
    """Serve until told to stop, or until a chore ends. False if one failed."""
    sound = True

    async def run(chore: Chore) -> None:
        nonlocal sound
        try:
            await chore()
        except Exception as error:
            sound = False
            log("worker_failed", logging.ERROR, error)
        server.should_exit = True

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(run(chore)) for chore in chores]
        await server.serve([listener])
        for task in tasks:
            task.cancel()
    return sound
