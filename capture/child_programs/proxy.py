"""Loopback listeners that put other programs' HTTP on a tape: as a base URL, or as a forward proxy."""

import re
import select
import socket
import ssl
import threading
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
from ..kinds.listener import Listener, on_port
from ..kinds.process import pipes
from ..tape.active import ActiveTape
from . import certificates
from .proxy_call import ProxiedCall

_LOCATION = re.compile(rb"(?i)(\r\nlocation: *)(https?://[^/?#\s]+)")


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
        #: The URL of the listener that stands for each origin.
        self._fronts: dict[str, str] = {}
        self._lock = threading.RLock()
        self._trust = cache(certificates.upstream_trust)

    @cached_property
    def authority(self) -> certificates.Authority:
        """What signs for the hosts behind the forward proxy."""
        return certificates.Authority(self._folder)

    def front(self, origin: str) -> str:
        """The URL of a listener that stands for one origin."""
        with self._lock:
            if origin not in self._fronts:
                self._fronts[origin] = self.listen(lambda _: origin)
            return self._fronts[origin]

    def listen(self, origin_for: Callable[[wire.Request], str | None] = lambda _: None, port: int = 0) -> str:
        """Start a forward proxy, and give its URL. `origin_for` says whom a request for a bare path means."""
        listener = Listener(on_port(port), partial(self._serve, origin_for))
        self._listeners.append(listener)
        return listener.url

    def with_real_urls(self, data: bytes) -> bytes:
        """Text in which a client has repeated a listener's URL, as it would have been without us."""
        for real, ours in list(self._fronts.items()):
            for spell in (str, partial(quote, safe="")):
                data = re.sub(
                    re.escape(spell(ours).encode()) + rb"(?!\d)",
                    to_bytes(spell(real)).replace(b"\\", b""),
                    data,
                )
        return data

    def close(self) -> None:
        """Stop every listener."""
        while self._listeners:
            self._listeners.pop().close()

    def answer(self, request: wire.Request, peer: ClientConnection, *, direct: bool) -> bool:
        """Serve one request, and say whether the connection goes on. `direct`: it came by a base URL."""
        request = request._replace(
            url=to_text(self.with_real_urls(to_bytes(request.url))), body=self.with_real_urls(request.body)
        )
        is_live = self._is_live(request.url)
        call = ProxiedCall(self._tape, request, peer, self._trust, partial(self.mend_head, request, direct))
        try:
            if is_live:
                return call.run()
            if any(
                name.lower() == b"upgrade" and b"websocket" in value.lower()
                for name, value in request.headers
            ):
                raise self._tape.miss(
                    "A WebSocket cannot go through the proxy, "
                    f"so it was not opened.\n\n  {origin_of(request.url)}"
                    "\n\nTo let it through, name its host in passthrough."
                )
            return self._tape.answer(call)
        except FieldtapeError as error:
            if not call.has_answered:
                said = str(error) if isinstance(error, Miss) else "fieldtape could not store this call."
                peer.answer(502, f"{said}\n", [("X-Should-Retry", "false")], method=request.method)
            return not call.has_answered

    def mend_head(self, request: wire.Request, direct: bool, head: bytes) -> bytes:
        """A client that knows only our URL would follow a redirect past us, to the real thing."""

        def ours(found: re.Match[bytes]) -> bytes:
            return found[1] + to_bytes(self.front(origin_of(to_text(found[2]))))

        return _LOCATION.sub(ours, head) if direct else head

    def _is_live(self, url: str) -> bool:
        return self._tape.is_passthrough(HTTP, HttpRequest("GET", url)) or self._stays_live(origin_of(url))

    def _serve(self, origin_for: Callable[[wire.Request], str | None], connection: socket.socket) -> None:
        peer = ClientConnection(connection, longest_body=self._tape.settings.max_stream)
        for request in peer.requests(""):
            if request.method == "CONNECT":
                return self._tunnel(request.url, peer)
            if direct := request.url.startswith("/"):
                origin, path = origin_for(request), request.url
            else:  # a client may use the forward proxy to reach one of our own listeners
                origin, path = origin_of(request.url), re.sub(r"^\w+://[^/?]*", "", request.url)
                real = next((real for real, ours in list(self._fronts.items()) if ours == origin), None)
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
            with sending.tunnel(server) as far:
                peer.socket.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                return _splice(peer.socket, far)
        try:
            with self._lock:
                context = self.authority.context(host_of(server))
        except (FieldtapeError, ValueError) as error:
            return peer.answer(502, f"{self._tape.miss(str(error))}\n")
        peer.socket.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        if peer.socket.recv(1, socket.MSG_PEEK) != b"\x16":  # some clients tunnel plain HTTP too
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
            inside = ClientConnection(secure, longest_body=self._tape.settings.max_stream)
            for request in inside.requests(origin):
                if not self.answer(request, inside, direct=False):
                    break
        return None


def _splice(one: socket.socket, other: socket.socket) -> None:
    ends = {one.fileno(): (one, other), other.fileno(): (other, one)}
    while True:
        pipes.wait(dict.fromkeys(ends, select.POLLIN), None)
        for descriptor, (source, destination) in ends.items():
            if pipes.ready(descriptor, select.POLLIN):
                if not (data := source.recv(2**16)):
                    return
                destination.sendall(data)
