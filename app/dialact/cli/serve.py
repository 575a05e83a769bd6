"""`dialact serve`."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(name: str, text: str, **limits: Any) -> Any:
    variable = f"DIALACT_{name.upper().replace('-', '_')}"
    return typer.Option(f"--{name}", envvar=variable, help=text, **limits)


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
        _option("threshold", "The least probability to accept, if not the model's.", min=0, max=1),
    ] = None,
    workers: Annotated[int, _option("workers", "Processes; use one a core.", min=1, max=256)] = 1,
    watch: Annotated[bool, _option("watch", "Reload when the model's file changes.")] = False,
    drain: Annotated[
        int, _option("drain", "Seconds to go on serving after SIGTERM, while not ready.", min=0)
    ] = 0,
    access_log: Annotated[
        bool, _option("access-log", "Log every request, not only the failed ones.")
    ] = False,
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
        )
    )
