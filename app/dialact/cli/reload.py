"""`dialact reload`."""

from typing import Annotated

import msgspec
import typer

from dialact.errors import DialactError

_LOCAL_HOSTS = ("127.0.0.1", "::1", "localhost", "0.0.0.0")
_TIMEOUT_SECONDS = 120


def _token(host: str, port: int) -> tuple[str, str | None]:
    """The token, and if a service on this machine made it, the only address that may get it."""
    from dialact.service.http.tokens import VARIABLE, given_token, token_file

    if token := given_token():
        return token, None
    for address in ("127.0.0.1", "::1") if host == "localhost" else (host,):
        if (path := token_file(address, port)).is_file():
            return path.read_text(), address
    raise DialactError(
        f"found no token for {host}, port {port}; start the service as this user, or set {VARIABLE}"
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
        str | None, typer.Option(envvar="DIALACT_URL", help="The service, if not on 127.0.0.1.")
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
        token, address = _token(target.host, target.port or 80)
        response = httpx.post(
            target.copy_with(host=address) if address else target,
            content=msgspec.json.encode(ReloadRequest(name, rollback)),
            headers={b"authorization": f"Bearer {token}".encode()},
            timeout=_TIMEOUT_SECONDS,
            trust_env=not address and target.host not in _LOCAL_HOSTS,  # no proxy for those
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
