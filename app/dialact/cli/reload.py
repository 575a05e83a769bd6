"""`dialact reload`."""

from typing import Annotated

import msgspec
import typer

from dialact.errors import DialactError

_LOCAL_HOSTS = ("127.0.0.1", "::1", "localhost", "0.0.0.0")
_TIMEOUT_SECONDS = 120


def _token(host: str, port: int | None) -> str:
    from dialact.service.http.tokens import VARIABLE, given_token, token_file

    if token := given_token():
        return token
    # A local service's token must never travel to another machine.
    if host in _LOCAL_HOSTS and (path := token_file(port or 80)).is_file():
        return path.read_text()
    raise DialactError(
        f"found no token for {host}, port {port or 80}; start the service as this user, "
        f"or set {VARIABLE}"
    )


def reload(
    name: Annotated[
        str | None,
        typer.Argument(help="A bundled model or one in the service's model directory."),
    ] = None,
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Go back to the previous model.")
    ] = False,
    url: Annotated[
        str | None, typer.Option(envvar="DIALACT_URL", help="The service, if not on this machine.")
    ] = None,
    port: Annotated[
        int, typer.Option(envvar="DIALACT_PORT", help="The port of the service on this machine.")
    ] = 8000,
) -> None:
    """Swap a running service's model. With no arguments, it reads its file again."""
    import httpx

    from dialact.service.messages import Reloaded, ReloadRequest
    from dialact.service.problems import ErrorBody

    url = (url or f"127.0.0.1:{port}").rstrip("/")
    try:
        target = httpx.URL(f"{url}/reload" if "://" in url else f"http://{url}/reload")
        response = httpx.post(
            target,
            content=msgspec.json.encode(ReloadRequest(name, rollback)),
            headers={b"authorization": f"Bearer {_token(target.host, target.port)}".encode()},
            timeout=_TIMEOUT_SECONDS,
            trust_env=target.host not in _LOCAL_HOSTS,  # nor may it travel to a proxy
        )
        if response.status_code != 200:
            raise DialactError(msgspec.json.decode(response.content, type=ErrorBody).error.message)
        swap = msgspec.json.decode(response.content, type=Reloaded)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise DialactError(f"cannot reach {url}: {error}") from None
    except msgspec.DecodeError:
        raise DialactError(f"{url} answered {response.status_code}, but not as dialact") from None
    old, new = (f"{model.name} {model.version}" for model in (swap.old, swap.new))
    print(f"{new} (unchanged)" if old == new else f"{old} -> {new}")
    for heading, acts in (("added", swap.acts_added), ("removed", swap.acts_removed)):
        if acts:
            print(f"acts {heading}: {', '.join(acts)}")
