"""What an endpoint is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Mapping

from msgspec import Struct


class Call(Struct, frozen=True, gc=False):
    path: str
    query: bytes
    headers: dict[bytes, bytes]
    body: bytes
    request_id: str


class Reply(Struct, frozen=True, gc=False):
    body: bytes
    media_type: bytes = b"application/json"
    headers: Mapping[str, str] | None = None
    status: int = 200


Endpoint = Callable[[Call], Awaitable[Reply]]
Routes = dict[str, tuple[str, Endpoint]]  # the method and the endpoint of each path
