"""Starts the service: loads the model, takes the port, and runs one worker or several."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from functools import partial

import uvicorn
import uvloop

from dialact.errors import DialactError
from dialact.service.http.answers import Answerer
from dialact.service.http.app import create_app
from dialact.service.http.gateway import Gateway
from dialact.service.http.protocol import ShortCutProtocol
from dialact.service.http.tokens import admin_token
from dialact.service.model.swaps import LiveModel
from dialact.service.processes.logs import configure_logs, log
from dialact.service.processes.metrics import Metrics
from dialact.service.processes.supervisor import Heartbeat, Supervisor
from dialact.service.settings import SHUTDOWN_SECONDS, Settings

# Longer than proxies keep idle connections, so that they are the ones to close them.
_KEEP_ALIVE_SECONDS = 75
# How long a thread that loads a model or answers a batch can keep the event loop waiting.
_SWITCH_SECONDS = 0.0002


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise DialactError(f"cannot listen on {host}, port {port}: {error.strerror}") from None


async def _serve_beside(
    server: uvicorn.Server, listener: socket.socket, chores: list[Heartbeat]
) -> None:
    """Serve until told to stop, or until a chore ends: the worker is not sound without it."""

    async def run(chore: Heartbeat) -> None:
        try:
            await chore()
        except Exception as error:
            log("worker_failed", logging.ERROR, error)
        server.should_exit = True

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(run(chore)) for chore in chores]
        await server.serve([listener])
        for task in tasks:
            task.cancel()


def _work(
    settings: Settings,
    listener: socket.socket,
    model: LiveModel,
    metrics: Metrics,
    token: str,
    worker: int = 0,
    heartbeat: Heartbeat | None = None,
) -> None:
    metrics.join(worker)
    model.join(worker)
    answerer = Answerer(model, metrics)
    app = create_app(model, answerer, metrics, token, stopping=lambda: server.should_exit)
    config = uvicorn.Config(
        Gateway(app, answerer, metrics, settings.access_log),
        http=ShortCutProtocol,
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
    chores = [heartbeat, model.follow] if heartbeat else []
    if settings.watch and worker == 0:
        chores.append(model.watch)
    uvloop.run(_serve_beside(server, listener, chores))


def serve(settings: Settings) -> None:
    """Run until SIGTERM or SIGINT."""
    configure_logs()
    metrics = Metrics(settings.workers)
    model = LiveModel(settings, metrics)
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # so that no collection pauses to walk the imported modules
    with _listen(settings.host, settings.port) as listener:
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        with admin_token(port) as token:
            log("serving", url=url, model=model.loaded.classifier.model, workers=settings.workers)
            work = partial(_work, settings, listener, model, metrics, token)
            if settings.workers == 1:
                work()
            else:
                grace_seconds = settings.drain + SHUTDOWN_SECONDS + 1
                Supervisor(work, model.store, metrics).run(listener, grace_seconds)
    log("stopped")
