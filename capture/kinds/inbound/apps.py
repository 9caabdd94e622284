"""Call a WSGI or an ASGI app directly, without a server."""

import asyncio
import io
import json
import sys
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.errors import FieldtapeError
from ....cassettes.protocols.http.headers import Headers


class Request(NamedTuple):
    """A message as it is delivered."""

    method: str
    path: str
    headers: Headers
    body: bytes


class Answer(NamedTuple):
    """An app's response to a message."""

    status: int
    headers: Headers
    body: bytes

    @property
    def json(self) -> Any:
        """The body, parsed."""
        return json.loads(self.body)


def to_wsgi(app: Any, request: Request) -> Answer:
    """Call a WSGI app."""
    path, _, query = request.path.partition("?")
    environ: dict[str, Any] = {
        "REQUEST_METHOD": request.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "80",
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": "127.0.0.1",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(request.body),
        "wsgi.errors": sys.stderr,
        **dict.fromkeys(("wsgi.multithread", "wsgi.multiprocess", "wsgi.run_once"), False),
    }
    for name, _ in request.headers:
        key = name.upper().replace("-", "_")
        value = to_bytes(request.headers[name]).decode("latin-1")
        environ[key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"] = value
    head: list[Any] = ["500", []]
    body: list[bytes] = []

    def start_response(status: str, headers: Any, _error: Any = None) -> Any:
        head[:] = status, headers
        return body.append

    chunks = app(environ, start_response)
    try:
        body.extend(chunks)
    finally:
        if hasattr(chunks, "close"):
            chunks.close()
    return Answer(int(head[0][:3]), Headers(head[1]), b"".join(body))


async def to_asgi(app: Any, request: Request, state: dict[str, Any]) -> Answer:
    """Call an ASGI app, and wait for its background tasks too."""
    path, _, query = request.path.partition("?")
    scope: dict[str, Any] = {
        "type": "http",
        "asgi": {"version": "3.0"},
        "http_version": "1.1",
        "method": request.method,
        "scheme": "http",
        "path": unquote(path),
        "raw_path": to_bytes(path),
        "query_string": to_bytes(query),
        "root_path": "",
        "headers": [(name.lower(), value) for name, value in request.headers.as_bytes()],
        "client": ("127.0.0.1", 0),
        "server": ("localhost", 80),
        "state": dict(state),
    }
    incoming: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": request.body, "more_body": False})
    sent: list[dict[str, Any]] = []

    async def send(message: dict[str, Any]) -> None:
        sent.append(message)
        if message["type"] == "http.response.body" and not message.get("more_body"):
            incoming.put_nowait({"type": "http.disconnect"})

    await app(scope, incoming.get, send)
    head: dict[str, Any] = sent[0] if sent else {}
    headers = Headers((to_text(name), to_text(value)) for name, value in head.get("headers", ()))
    return Answer(head.get("status", 500), headers, b"".join(message.get("body", b"") for message in sent))


@asynccontextmanager
async def lifespan(app: Any) -> AsyncGenerator[dict[str, Any]]:
    """Run an ASGI app's startup and shutdown, if it has them, and yield its lifespan state."""
    state: dict[str, Any] = {}
    to_app: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    from_app: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

    async def run_app() -> None:
        with suppress(Exception):  # An app without lifespan support raises.
            scope = {"type": "lifespan", "asgi": {"version": "3.0"}, "state": state}
            await app(scope, to_app.get, from_app.put)

    async def send_event(event: str) -> None:
        to_app.put_nowait({"type": f"lifespan.{event}"})
        response = asyncio.ensure_future(from_app.get())
        await asyncio.wait([task, response], return_when=asyncio.FIRST_COMPLETED)
        if response.done() and response.result().get("type", "").endswith("failed"):
            raise FieldtapeError(f"The app's {event} failed: {response.result().get('message', '')}")
        response.cancel()

    task = asyncio.ensure_future(run_app())
    try:
        await send_event("startup")
        try:
            yield state
        finally:
            await send_event("shutdown")
    finally:
        task.cancel()
