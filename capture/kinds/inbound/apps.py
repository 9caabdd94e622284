"""A request to a WSGI or an ASGI app, with no server between."""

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
    """What an app said to a message."""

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
        getattr(chunks, "close", bool)()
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
    said: list[dict[str, Any]] = []

    async def send(message: dict[str, Any]) -> None:
        said.append(message)
        if message["type"] == "http.response.body" and not message.get("more_body"):
            incoming.put_nowait({"type": "http.disconnect"})

    await app(scope, incoming.get, send)
    head: dict[str, Any] = said[0] if said else {}
    headers = Headers((to_text(name), to_text(value)) for name, value in head.get("headers", ()))
    return Answer(head.get("status", 500), headers, b"".join(each.get("body", b"") for each in said))


@asynccontextmanager
async def lifespan(app: Any) -> AsyncGenerator[dict[str, Any]]:
    """Start an ASGI app and stop it again, if it knows how. Gives the state that it set up."""
    state: dict[str, Any] = {}
    orders: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    reports: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

    async def live() -> None:
        with suppress(Exception):  # which is how an app says that it has no lifespan
            await app(
                {"type": "lifespan", "asgi": {"version": "3.0"}, "state": state}, orders.get, reports.put
            )

    async def order(event: str) -> None:
        orders.put_nowait({"type": f"lifespan.{event}"})
        heard = asyncio.ensure_future(reports.get())
        await asyncio.wait([task, heard], return_when=asyncio.FIRST_COMPLETED)
        if heard.done() and heard.result().get("type", "").endswith("failed"):
            raise FieldtapeError(f"The app's {event} failed: {heard.result().get('message', '')}")
        heard.cancel()

    task = asyncio.ensure_future(live())
    try:
        await order("startup")
        try:
            yield state
        finally:
            await order("shutdown")
    finally:
        task.cancel()
