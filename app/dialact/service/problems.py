"""The one shape of every error, and the status that each cause gets."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from dialact.errors import DialactError, TooLargeError, TurnError

CODES = {
    401: "unauthorized",
    404: "not_found",
    405: "method_not_allowed",
    408: "timeout",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    500: "internal",
    503: "unavailable",
}


class ErrorDetail(Struct, frozen=True):
    """`field` is the path to the mistake, such as `nbest[2].prob`, if it has one."""

    code: str
    field: str | None
    message: str


class ErrorBody(Struct, frozen=True):
    """Every answer whose status is not 200."""

    error: ErrorDetail


class HTTPError(DialactError):
    """A request is refused with `status`."""

    def __init__(
        self,
        status: int,
        message: str,
        *,
        field: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}
        self.body = msgspec.json.encode(ErrorBody(ErrorDetail(CODES[status], field, message)))


def http_error(error: Exception) -> HTTPError:
    if isinstance(error, HTTPError):
        return error
    if isinstance(error, TurnError):
        status = 413 if isinstance(error, TooLargeError) else 422
        return HTTPError(status, error.message, field=error.field)
    if isinstance(error, MemoryError):
        return HTTPError(503, "the service is out of memory; try again, or send less")
    return HTTPError(500, "this is a bug in dialact; the log has it under this X-Request-ID")
