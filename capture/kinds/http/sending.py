"""Send a real request, from this process or with a target's curl, and get the raw response bytes."""

import base64
import http.client
import ipaddress
import math
import socket
import ssl
import urllib.request
from collections.abc import Callable
from contextlib import suppress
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
    #: Returns the TLS context to use. It overrides `insecure` and `cacert`.
    trust: Callable[[], ssl.SSLContext] | None = None
    #: Bypass this machine's proxy.
    direct: bool = False
    #: The lower-case names of headers that must not be added by default.
    omitted: tuple[str, ...] = ()


def basic(user_and_password: str) -> str:
    """Return the Authorization header value for HTTP basic authentication."""
    return "Basic " + base64.b64encode(to_bytes(user_and_password)).decode()


def from_here(
    request: Request,
    timeout: float | None,
    on_data: Callable[[bytes], bool],
    is_wanted: Callable[[], bool] = lambda: True,
) -> None:
    """Send a request, and call `on_data` with the response until it returns true. Raises `Failure`.

    While the server is silent, `is_wanted` is asked whether to go on waiting.
    """
    deadline = clock.ticks() + timeout if timeout else math.inf
    connection, target, proxy_headers = _connection(request, timeout)
    connecting = True
    try:
        connection.connect()
        connecting = False
        decided = {*request.omitted, *(name.lower() for name, _ in request.headers)}
        connection.putrequest(request.method, target, "host" in decided, skip_accept_encoding=True)
        for name, value in (*request.headers, *proxy_headers):
            connection.putheader(name, to_bytes(value))
        is_chunked = "chunked" in (request.headers.get("transfer-encoding") or "").lower()
        if request.body is not None and "content-length" not in decided and not is_chunked:
            connection.putheader("Content-Length", len(request.body))
        connection.endheaders(request.body, encode_chunked=is_chunked)
        connection.sock.settimeout(0.1)
        while clock.ticks() < deadline:
            try:
                data = connection.sock.recv(2**16)
            except TimeoutError:
                if is_wanted():
                    continue
                return
            if on_data(data):
                return
        raise TimeoutError("timed out")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Failure(failures.name_of(error, connecting=connecting), str(error)) from None
    finally:
        connection.close()


def tunnel(server: str) -> socket.socket:
    """Open a TCP connection to a server, through this machine's proxy if it has one."""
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
    """Return the address of this machine's proxy for a URL, if any, and the headers that log in to it."""
    proxies = urllib.request.getproxies()
    address = proxies.get(url.scheme)
    if not address and not proxies.get("all", "").startswith("socks"):
        address = proxies.get("all")
    if not address or urllib.request.proxy_bypass(url.netloc) or _is_in(url, proxies.get("no", "")):
        return None, Headers()
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    login = Headers()
    if proxy.username:
        login.append(("Proxy-Authorization", basic(unquote(f"{proxy.username}:{proxy.password or ''}"))))
    return proxy.netloc.rpartition("@")[2], login


def _is_in(url: SplitResult, no_proxy: str) -> bool:
    """Whether a URL is in a listed network. curl, Go and requests heed those, and urllib does not."""
    for network in no_proxy.replace(",", " ").split():
        with suppress(ValueError):
            if ipaddress.ip_address(url.hostname or "") in ipaddress.ip_network(network, strict=False):
                return True
    return False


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
    """Return the curl command that prints the raw response. It reads the request body from stdin."""
    words = ["curl", "-q", "-sSigN", "--raw", "--http1.1", "--path-as-is", "--suppress-connect-headers"]
    words.append("-HExpect:")
    words += ["--head"] if request.method == "HEAD" else ["-X", request.method]
    words += (f"-H{name}: {value}" if value else f"-H{name};" for name, value in request.headers)
    words += (f"-H{name}:" for name in request.omitted)
    if request.body is not None:
        words += ["--data-binary", "@-"]
    if request.cacert:
        words += ["--cacert", request.cacert]
    if request.insecure:
        words.append("-k")
    return [*words, "--url", request.url]


def curl_failure(exit_code: int, stderr: str) -> Failure:
    """Return the failure that a curl exit code stands for."""
    return Failure(failures.CURL_FAILURES.get(exit_code, "dropped"), stderr.strip()[-500:])
