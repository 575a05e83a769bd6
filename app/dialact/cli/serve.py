"""`dialact serve`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

_ORIGIN = re.compile(r"\*|null|[a-z][a-z0-9+.-]*://[a-z0-9._:\[\]-]+")
_DEFAULT_PORT = re.compile(r"(http://.+):80|(https://.+):443")


def _option(name: str, text: str, **limits: Any) -> Any:
    variable = f"DIALACT_{name.upper().replace('-', '_')}"
    return typer.Option(f"--{name}", envvar=variable, help=text, **limits)


def _origins(given: list[str]) -> tuple[str, ...]:
    """As browsers send them, since they are compared as text."""
    origins = []
    for typed in " ".join(given).replace(",", " ").split():
        origin = typed.lower().removesuffix("/")
        if not _ORIGIN.fullmatch(origin):
            advice = f"{typed!r} is no origin; give one such as https://example.org:8443, or *"
            raise typer.BadParameter(advice, param_hint="--cors")
        default = _DEFAULT_PORT.fullmatch(origin)
        origins.append(default[1] or default[2] if default else origin)
    return tuple(origins)


def _prefix(given: str) -> str:
    if re.search(r"[?#\\]|://", given):
        raise typer.BadParameter("give a path alone, such as /nlu", param_hint="--root-path")
    return f"/{given.strip('/')}".removesuffix("/")


def serve(
    model: Annotated[
        str, _option("model", "A bundled model, one in the model directory, or a file.")
    ] = "restaurant",
    model_dir: Annotated[
        Path | None,
        _option("model-dir", "Models that /reload may name.", exists=True, file_okay=False),
    ] = None,
    host: Annotated[str, _option("host", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, _option("port", "0 picks a free one.", min=0, max=65535)] = 8000,
    threshold: Annotated[
        float | None,
        _option("threshold", "The least certainty to accept, if not the model's.", min=0, max=1),
    ] = None,
    workers: Annotated[int, _option("workers", "Processes; use one a core.", min=1, max=256)] = 1,
    watch: Annotated[bool, _option("watch", "Reload when the model's file changes.")] = False,
    drain: Annotated[
        int, _option("drain", "Seconds to go on serving after SIGTERM, while not ready.", min=0)
    ] = 0,
    access_log: Annotated[
        bool, _option("access-log", "Log every request, not only the failed ones.")
    ] = False,
    cors: Annotated[
        list[str] | None,
        _option("cors", "Let pages of this origin call it; repeat for more.", metavar="ORIGIN"),
    ] = None,
    root_path: Annotated[
        str, _option("root-path", "The prefix that a proxy serves it under.", metavar="PATH")
    ] = "",
    record: Annotated[
        Path | None,
        _option("record", "Keep each turn and its result in this folder.", metavar="DIR"),
    ] = None,
    record_mb: Annotated[
        int, _option("record-mb", "The most megabytes of turns to keep; the oldest go.", min=1)
    ] = 1_000,
) -> None:
    """Serve a model over HTTP. DIALACT_ADMIN_TOKEN sets the token for /reload."""
    from dialact.service import server
    from dialact.service.settings import Settings

    server.serve(
        Settings(
            model=model,
            model_dir=model_dir,
            host=host,
            port=port,
            threshold=threshold,
            workers=workers,
            watch=watch,
            drain=drain,
            access_log=access_log,
            cors=_origins(cors or []),
            root_path=_prefix(root_path),
            record=record,
            record_bytes=record_mb * 10**6,
        )
    )
