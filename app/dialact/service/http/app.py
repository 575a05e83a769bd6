"""The FastAPI app, whose router takes every request to its endpoint by way of the gateway."""

from urllib.parse import quote

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.routing import Route
from starlette.types import ASGIApp

from dialact.service.http.calls import Call, Reply, Routes
from dialact.service.http.connection import in_turn
from dialact.service.http.gateway import Gateway
from dialact.service.problems import HTTPError
from dialact.service.processes.metrics import Metrics
from dialact.service.settings import Settings


class App(FastAPI):
    def __init__(self, routes: Routes, metrics: Metrics, settings: Settings) -> None:
        super().__init__(
            openapi_url=None,  # the document is ours, as the bodies are msgspec's, not pydantic's
            redirect_slashes=False,
            root_path=settings.root_path,
            # Or every request would look in the environment for OpenTelemetry's providers.
            telemetry={"tracing": False, "metrics": False, "logs": False},
        )
        self._origins = settings.cors
        gateway = Gateway(metrics, settings)
        for path, (method, endpoint) in routes.items():  # the router tries them in this order
            self.router.routes.append(Route(path, gateway.guard(path, method, endpoint)))
        self.router.default = gateway.guard("", None, self._no_route)

    def build_middleware_stack(self) -> ASGIApp:
        """Without the usual five layers: they handle errors, which the gateway has done already."""
        app: ASGIApp = self.router
        if self._origins:
            app = CORSMiddleware(
                app,
                allow_origins=self._origins,
                allow_methods=("GET", "POST"),
                allow_headers=("*",),
                expose_headers=("x-request-id", "server-timing"),
            )
        return in_turn(app)

    async def _no_route(self, call: Call) -> Reply:
        if call.path == self.root_path:  # the page's relative links need the slash
            return Reply(b"", b"text/plain", {"location": quote(f"{call.path}/")}, status=308)
        raise HTTPError(404, f"not found; {self.root_path}/docs lists the endpoints")
