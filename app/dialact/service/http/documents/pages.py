"""The routes of the try-it page and of the API's description."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec.json import encode

from dialact.service.http.calls import Call, Endpoint, Reply, Routes
from dialact.service.http.documents.openapi import Json, describe
from dialact.service.http.documents.reference import reference_page
from dialact.service.model.swaps import LiveModel
from dialact.service.verdicts import ADVICE

_HOST = re.compile(rb"[\w.:\[\]-]{1,260}")
_PAGE = Path(__file__).parents[2] / "page"
_MEDIA_TYPES = {
    ".html": b"text/html; charset=utf-8",
    ".css": b"text/css; charset=utf-8",
    ".js": b"text/javascript; charset=utf-8",
    ".json": b"application/json",
}
_HEADERS = {
    # A page may run its own files and call this service, and nothing else.
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-cache",  # so that an upgrade cannot mix old files with new
}


def _document(make: Callable[[], bytes], suffix: str) -> tuple[str, Endpoint]:
    content = cache(make)  # made when first asked for, to keep it out of the start-up time

    async def serve(call: Call) -> Reply:
        return Reply(content(), _MEDIA_TYPES[suffix], _HEADERS)

    return "GET", serve


def _origin(call: Call) -> str:
    """The address at which the reader reached the service."""
    host = call.headers.get(b"host", b"")
    scheme = "https" if call.headers.get(b"x-forwarded-proto") == b"https" else "http"
    return f"{scheme}://{host.decode() if _HOST.fullmatch(host) else 'localhost:8000'}"


def document_routes(model: LiveModel, root_path: str) -> Routes:
    described: dict[int, Json] = {}  # by the model's generation, since the examples are its own

    def description() -> Json:
        loaded = model.loaded
        if loaded.generation not in described:
            described.clear()
            described[loaded.generation] = describe(loaded.classifier, root_path)
        return described[loaded.generation]

    async def openapi(call: Call) -> Reply:
        return Reply(encode(description()), _MEDIA_TYPES[".json"], _HEADERS)

    async def reference(call: Call) -> Reply:
        page = reference_page(description(), _origin(call) + root_path)
        return Reply(page.encode(), _MEDIA_TYPES[".html"], _HEADERS)

    async def to_reference(call: Call) -> Reply:
        # Its links are relative, and would break under the slash.
        return Reply(b"", b"text/plain", {"location": "../docs"}, status=308)

    return {
        "/": _document((_PAGE / "index.html").read_bytes, ".html"),
        "/openapi.json": ("GET", openapi),
        "/docs": ("GET", reference),
        "/docs/": ("GET", to_reference),
        "/page/verdicts.json": _document(lambda: encode(ADVICE), ".json"),
    } | {
        f"/page/{path.name}": _document(path.read_bytes, path.suffix)
        for path in _PAGE.iterdir()
        if path.suffix in (".css", ".js")
    }
