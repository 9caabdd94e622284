"""Put other programs' HTTP on a tape, through loopback base URLs or a forward proxy."""

import re
import select
import socket
import ssl
import threading
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from urllib.parse import quote

from ...cassettes._base.text import to_bytes, to_text
from ...cassettes.errors import FieldtapeError, Miss
from ...cassettes.kinds import HTTP
from ...cassettes.model import HttpRequest
from ...cassettes.protocols.http.matching import host_of, origin_of
from ..kinds.http import sending, wire
from ..kinds.http.client_connection import ClientConnection
from ..kinds.listener import Listener, at_path, on_port
from ..kinds.process.pumping import pipes
from ..tape.active import ActiveTape
from . import certificates
from .node import link
from .proxy_call import ProxiedCall

_TLS_HANDSHAKE = b"\x16"
_LOCATION = re.compile(rb"(?i)(\r\nlocation: *)(https?://[^/?#\s]+)")
_LINKS = re.compile(rb"(?i)\r\n(?:link|(?:content|operation)-location|azure-asyncoperation):[^\r]*")
_ORIGIN = re.compile(rb"https?://[^/?#\s>]+")
_COOKIE = re.compile(rb"(?i)\r\nset-cookie:[^\r]*")


class Proxy:
    """The listeners of one tape."""

    def __init__(
        self, tape: ActiveTape, folder: Path, stays_live: Callable[[str], bool] = lambda _: False
    ) -> None:
        """`stays_live` picks more origins to treat as if `passthrough` named them."""
        self._tape = tape
        self._folder = folder
        self._stays_live = stays_live
        self._listeners: list[Listener] = []
        self._own_urls: set[str] = set()
        #: The URL of the listener that stands for each origin.
        self._local_urls: dict[str, str] = {}
        #: How many requests Node has said that it is about to send to each listener.
        self._from_node: Counter[str] = Counter()
        self._lock = threading.RLock()
        self._trust = cache(certificates.upstream_trust)

    @cached_property
    def authority(self) -> certificates.Authority:
        """The certificate authority for the hosts behind the forward proxy."""
        return certificates.Authority(self._folder)

    def url_for(self, origin: str) -> str:
        """Return the URL of the listener that serves one origin, starting it if necessary."""
        with self._lock:
            if origin not in self._local_urls:
                self._local_urls[origin] = self.listen(lambda _: origin)
            return self._local_urls[origin]

    def listen(self, origin_for: Callable[[wire.Request], str | None] = lambda _: None, port: int = 0) -> str:
        """Start a forward proxy and return its URL. `origin_for` picks the origin for a bare path."""
        listener = Listener(on_port(port), partial(self._serve, origin_for))
        self._listeners.append(listener)
        self._own_urls.add(listener.url)
        return listener.url

    def listen_for_node(self, path: str, word: Callable[[str], str] = str) -> None:
        """Serve Node's hooks on a Unix socket. `word` fits a report to its reader."""

        def is_live(origin: str) -> bool:
            if origin not in self._own_urls:
                return self._is_live(origin)
            with self._lock:
                self._from_node[origin] += 1
            return True

        self._listeners.append(Listener(at_path(path), partial(link.serve, self._tape, is_live, word)))

    def with_real_urls(self, data: bytes) -> bytes:
        """Replace each listener's URL, plain or percent-encoded, with the origin that it serves."""
        for real, local in list(self._local_urls.items()):
            for encode in (str, partial(quote, safe="")):
                pattern = re.escape(encode(local).encode()) + rb"(?!\d)"
                data = re.sub(pattern, to_bytes(encode(real)).replace(b"\\", b""), data)
        return data

    def close(self) -> None:
        """Stop every listener."""
        while self._listeners:
            self._listeners.pop().close()

    def answer(self, request: wire.Request, peer: ClientConnection, *, direct: bool) -> bool:
        """Serve one request, and return whether to keep the connection. `direct` means by a base URL."""
        url = to_text(self.with_real_urls(to_bytes(request.url)))
        headers = [(name, self.with_real_urls(value)) for name, value in request.headers]
        request = request._replace(url=url, headers=headers, body=self.with_real_urls(request.body))
        is_live = self._is_live(request.url)
        rewrite_head = partial(self.rewrite_head, request, direct)
        call = ProxiedCall(self._tape, request, peer, self._trust, rewrite_head)
        with self._lock:
            if self._from_node[local := self._local_urls.get(origin_of(url), "")]:
                self._from_node[local] -= 1
                call.site = link.SITE
        try:
            if is_live:
                return call.run()
            upgrades = [value.lower() for name, value in request.headers if name.lower() == b"upgrade"]
            if any(b"websocket" in upgrade for upgrade in upgrades):
                raise self._tape.miss(
                    "A WebSocket cannot go through the proxy, "
                    f"so it was not opened.\n\n  {origin_of(request.url)}"
                    "\n\nTo let it through, name its host in passthrough."
                )
            return self._tape.answer(call)
        except FieldtapeError as error:
            if not call.has_answered:
                message = str(error) if isinstance(error, Miss) else "fieldtape could not store this call."
                peer.answer(502, f"{message}\n", [("X-Should-Retry", "false")], method=request.method)
            return not call.has_answered

    def rewrite_head(self, request: wire.Request, direct: bool, head: bytes) -> bytes:
        """Fit redirects, links and cookies to a base URL, or its client would leave it or be logged out."""
        if not direct:
            return head

        def redirect(found: re.Match[bytes]) -> bytes:
            return found[1] + to_bytes(self.url_for(origin_of(to_text(found[2]))))

        def local(found: re.Match[bytes]) -> bytes:
            return to_bytes(self._local_urls.get(origin_of(to_text(found[0])), "")) or found[0]

        head = _LINKS.sub(lambda links: _ORIGIN.sub(local, links[0]), head)
        return _LOCATION.sub(redirect, _COOKIE.sub(_for_loopback, head))

    def _is_live(self, url: str) -> bool:
        return self._tape.is_passthrough(HTTP, HttpRequest("GET", url)) or self._stays_live(origin_of(url))

    def _serve(self, origin_for: Callable[[wire.Request], str | None], connection: socket.socket) -> None:
        peer = ClientConnection(connection, longest_body=self._tape.settings.max_stream)
        for request in peer.requests(""):
            if request.method == "CONNECT":
                return self._tunnel(request.url, peer)
            if direct := request.url.startswith("/"):
                origin, path = origin_for(request), request.url
            else:  # A client may use the forward proxy to reach one of the base URL listeners.
                origin, path = origin_of(request.url), re.sub(r"^\w+://[^/?]*", "", request.url)
                real = next((real for real, local in list(self._local_urls.items()) if local == origin), None)
                origin, direct = real or origin, bool(real)
            if not origin or not re.match("https?://.", origin):
                return peer.answer(400, "This is fieldtape's proxy. Ask it for a whole URL.\n")
            if not self.answer(request._replace(url=origin + path), peer, direct=direct):
                break
        if peer.refusal:
            self._tape.miss(f"The proxy refused a request ({peer.refusal}).")
        return None

    def _tunnel(self, server: str, peer: ClientConnection) -> None:
        origin = origin_of(f"https://{server}")
        if self._is_live(origin) and self._is_live(origin_of(f"http://{server}")):
            with sending.tunnel(server) as upstream:
                peer.socket.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                return _splice(peer.socket, upstream)
        try:
            with self._lock:
                context = self.authority.context(host_of(server))
        except (FieldtapeError, ValueError) as error:
            return peer.answer(502, f"{self._tape.miss(str(error))}\n")
        peer.socket.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        if peer.socket.recv(1, socket.MSG_PEEK) != _TLS_HANDSHAKE:  # Some clients tunnel plain HTTP too.
            return self._serve(lambda _: origin_of(f"http://{server}"), peer.socket)
        try:
            secure = context.wrap_socket(peer.socket.dup(), server_side=True)
        except ssl.SSLError as error:
            if "ALERT" in str(error.reason):
                self._tape.miss(
                    f"A client refused the proxy's certificate for {server}, so its request was not seen.\n"
                    "It must trust the authorities in SSL_CERT_FILE: drop its own --cacert, "
                    "or use --upstream."
                )
            return None
        with secure:
            tls_peer = ClientConnection(secure, longest_body=self._tape.settings.max_stream)
            for request in tls_peer.requests(origin):
                if not self.answer(request, tls_peer, direct=False):
                    break
        return None


def _for_loopback(cookie: re.Match[bytes]) -> bytes:
    """Drop what keeps a cookie from a listener. Browsers take `Secure` there, and may need it."""
    needs_secure = re.search(rb"(?i)set-cookie: *__(?:host|secure)-|samesite=none|; *partitioned", cookie[0])
    plain = re.sub(rb"(?i); *domain=[^;]*", b"", cookie[0])
    return plain if needs_secure else re.sub(rb"(?i); *secure *(?=;|\Z)", b"", plain)


def _splice(one: socket.socket, other: socket.socket) -> None:
    """Copy bytes both ways until either socket closes."""
    ends = {one.fileno(): (one, other), other.fileno(): (other, one)}
    while True:
        pipes.wait(dict.fromkeys(ends, select.POLLIN), None)
        for descriptor, (source, destination) in ends.items():
            if pipes.ready(descriptor, select.POLLIN):
                if not (data := source.recv(pipes.CHUNK)):
                    return
                destination.sendall(data)
