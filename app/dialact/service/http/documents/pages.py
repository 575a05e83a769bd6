"""The routes of the try-it page and of the API's description."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec

from dialact.service.http.calls import Call, Endpoint, Reply, Routes
from dialact.service.http.documents.openapi import describe
from dialact.service.http.documents.reference import reference_page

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


def document_routes(root_path: str) -> Routes:
    return {
        "/": _document((_PAGE / "index.html").read_bytes, ".html"),
        "/openapi.json": _document(lambda: msgspec.json.encode(describe(root_path)), ".json"),
        "/docs": _document(lambda: reference_page(describe(root_path)).encode(), ".html"),
    } | {
        f"/page/{path.name}": _document(path.read_bytes, path.suffix)
        for path in _PAGE.iterdir()
        if path.suffix in (".css", ".js")
    }
