"""A real request for `capture http`: from here, or by a target's curl. Both give the response's own bytes."""

import base64
import http.client
import socket
import ssl
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import SplitResult, unquote, urlsplit

from ....cassettes._base import clock
from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.protocols.http.headers import Headers
from . import failures
from .failures import Failure


@dataclass(frozen=True)
class Request:
    """A request to make."""

    method: str
    url: str
    headers: Headers
    body: bytes | None = None
    insecure: bool = False
    cacert: str | None = None
    #: Gives what verifies the server, in place of the two above.
    trust: Callable[[], ssl.SSLContext] | None = None
    #: It goes past this machine's proxy.
    direct: bool = False


def basic(user_and_password: str) -> str:
    """The value of an Authorization header."""
    return "Basic " + base64.b64encode(to_bytes(user_and_password)).decode()


def from_here(
    request: Request,
    timeout: float | None,
    heard: Callable[[bytes], bool],
    is_wanted: Callable[[], bool] = lambda: True,
) -> None:
    """Send a request, and pass on the response until `heard` says that it is whole. Raises `Failure`.

    While the server is silent, `is_wanted` is asked whether to go on waiting.
    """
    deadline = timeout and clock.ticks() + timeout
    connection, target, more = _connection(request, timeout)
    connecting = True
    try:
        connection.connect()
        connecting = False
        connection.putrequest(request.method, target, "host" in request.headers, skip_accept_encoding=True)
        for name, value in (*request.headers, *more):
            connection.putheader(name, to_bytes(value))
        if request.body is not None and "content-length" not in request.headers:
            connection.putheader("Content-Length", len(request.body))
        connection.endheaders(request.body)
        connection.sock.settimeout(0.1)
        while not deadline or clock.ticks() < deadline:
            try:
                data = connection.sock.recv(2**16)
            except TimeoutError:
                data = None
            if not is_wanted() if data is None else heard(data):
                return
        raise TimeoutError("timed out")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Failure(failures.name_of(error, connecting=connecting), str(error)) from None
    finally:
        connection.close()


def tunnel(server: str) -> socket.socket:
    """A plain connection to a server, through this machine's own proxy if it has one."""
    proxy, login = _proxy(urlsplit(f"https://{server}"))
    try:
        connection = http.client.HTTPConnection(proxy or server)
        if proxy:
            connection.set_tunnel(server, headers=dict(login))
        connection.connect()
    except (ValueError, http.client.HTTPException) as error:
        raise OSError(error) from None
    return connection.sock


def _proxy(url: SplitResult) -> tuple[str | None, Headers]:
    named = None if urllib.request.proxy_bypass(url.netloc) else urllib.request.getproxies().get(url.scheme)
    proxy = urlsplit(named if "://" in named else f"http://{named}") if named else None
    login = Headers()
    if proxy and proxy.username:
        login.append(("Proxy-Authorization", basic(unquote(f"{proxy.username}:{proxy.password or ''}"))))
    return proxy and proxy.netloc.rpartition("@")[2], login


def _connection(request: Request, timeout: float | None) -> tuple[http.client.HTTPConnection, str, Headers]:
    url = urlsplit(request.url)
    target = (url.path or "/") + (f"?{url.query}" if url.query else "")
    proxy, login = (None, Headers()) if request.direct else _proxy(url)
    server = proxy or url.netloc.rpartition("@")[2]
    if url.scheme == "http":
        return http.client.HTTPConnection(server, timeout=timeout), request.url if proxy else target, login
    connection = http.client.HTTPSConnection(server, timeout=timeout, context=_tls(request))
    if proxy:
        connection.set_tunnel(url.netloc, headers=dict(login))
    return connection, target, Headers()


def _tls(request: Request) -> ssl.SSLContext:
    if request.trust:
        return request.trust()
    try:
        context = ssl.create_default_context(cafile=request.cacert)
    except OSError as error:
        raise FieldtapeError(f"Cannot use --cacert {request.cacert}: {error}. Name a PEM file.") from None
    if request.insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def curl_command(request: Request) -> list[str]:
    """The curl command that prints a request's response as it crossed the wire. The body is its stdin."""
    words = [
        "curl",
        "-q",
        "-sSigN",
        "--raw",
        "--http1.1",
        "--path-as-is",
        "--suppress-connect-headers",
        "-HExpect:",
    ]
    words += ["--head"] if request.method == "HEAD" else ["-X", request.method]
    words += (f"-H{name}: {value}" if value else f"-H{name};" for name, value in request.headers)
    words += ["--data-binary", "@-"] if request.body is not None else []
    words += ["--cacert", request.cacert] if request.cacert else []
    return [*words, *["-k"] * request.insecure, "--url", request.url]


def curl_failure(exit_code: int, said: str) -> Failure:
    """What a curl exit code means."""
    return Failure(failures.CURL_FAILURES.get(exit_code, "dropped"), said.strip()[-500:])
