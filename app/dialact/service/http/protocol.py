"""uvicorn's HTTP protocol, with a short cut for a quick turn that arrives in one piece.

Through ASGI a request costs a task, two timers and two writes, which take as long as classifying
a text does. The short cut answers from the parser's callback, in one write. It only ever answers
200: every other request, and any that it cannot answer, goes the usual way.
"""

import asyncio
import time

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from dialact.service.http.gateway import Gateway


class ShortCutProtocol(HttpToolsProtocol):
    app: Gateway
    _first = False  # of the requests in this read; pipelined ones must not hog the event loop
    _body: bytes | None = None  # of the request that is being kept from uvicorn, if any
    _idle_timer: asyncio.TimerHandle | None = None
    _idle_since = 0.0

    def data_received(self, data: bytes) -> None:
        self._first = True
        # Hidden from uvicorn, which would cancel it, so that a short cut can keep it running.
        self._idle_timer, self.timeout_keep_alive_task = self.timeout_keep_alive_task, None
        # Java's HttpClient and `curl --http2` offer HTTP/2, and httptools then drops the body.
        # No JSON holds these bytes, and the length stays, so only the header is affected.
        super().data_received(data.replace(b"\nUpgrade: h2c", b"\nIgnored: h2c"))
        self._hand_over()  # the rest of the body needs the gateway's limits
        if self._idle_timer:
            self._idle_timer.cancel()

    def on_headers_complete(self) -> None:
        parser = self.parser
        if (
            self._first
            and self.url == b"/classify"
            and parser.get_method() == b"POST"
            and parser.get_http_version() == "1.1"
            and parser.should_keep_alive()
            and (self.cycle is None or self.cycle.response_complete)
            and not self.flow.write_paused
            and time.monotonic() < self.deadline  # passed when the service is draining
        ):
            self._body = b""
        else:
            super().on_headers_complete()
        self._first = False

    def on_body(self, body: bytes) -> None:
        if self._body == b"":
            self._body = body
        else:
            self._hand_over()
            super().on_body(body)

    def on_message_complete(self) -> None:
        if self._body and (answer := self.app.answer_at_once(self.headers, self._body)):
            self._body = None
            headers, body = answer
            lines = b"\r\n".join(map(b": ".join, self.server_state.default_headers + headers))
            self.transport.write(b"HTTP/1.1 200 OK\r\n%b\r\n\r\n%b" % (lines, body))
            self._await_next_request()
        else:
            self._hand_over()
            super().on_message_complete()

    def _await_next_request(self) -> None:
        """Setting a timer costs a tenth of a short cut, so one from the last second is kept."""
        now = time.monotonic()
        if self._idle_timer and now < self._idle_since + 1:
            self.timeout_keep_alive_task, self._idle_timer = self._idle_timer, None
        else:
            self._idle_since = now
            self.on_response_complete()

    def _hand_over(self) -> None:
        """Tell uvicorn all that it has missed of the request."""
        if (body := self._body) is not None:
            self._body = None
            super().on_headers_complete()
            if body:
                super().on_body(body)
