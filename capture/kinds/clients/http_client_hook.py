"""Hook http.client, and with it urllib, urllib3, requests, botocore and httplib2.

Under a tape a connection gets a fake socket. It really connects only once the request is complete and the
tape is recording.
"""

from __future__ import annotations

import _socket
import io
import os
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, wraps
from typing import Any

from ....cassettes._base import clock
from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.context.provenance import Provenance
from ...tape.draft import HttpDraft
from ...tape.patches import Patches, real_class
from ...tape.script import HttpScript
from ..http import unix_socket, wire
from ..http.call import HttpCall, tape_for
from ..http.failures import Failure
from ..http.response_player import ResponsePlayer
from ..http.response_recorder import ResponseRecorder

_Function = Callable[..., Any]


def install(patches: Patches, client: Any) -> None:
    """Hook the start of a request, and `connect` in every connection class, including future ones."""

    def hook_class(connection_class: Any) -> None:
        if "connect" in connection_class.__dict__:
            patches.wrap(connection_class, "connect", _connect)
        for subclass in connection_class.__subclasses__():
            hook_class(subclass)

    base = real_class(client, "HTTPConnection")
    hook_class(base)
    patches.put(base, "__init_subclass__", classmethod(hook_class))
    patches.wrap(base, "putrequest", _putrequest)


def origin_of(connection: Any) -> str:
    """Return the scheme, host and port that a connection leads to."""
    host, port = connection.host, connection.port
    if connection._tunnel_host:
        host, port = connection._tunnel_host, connection._tunnel_port
    scheme = "https" if connection.default_port == 443 else "http"
    host = host.strip("[]").rstrip(".")
    if ":" in host:
        host = f"[{host}]"
    return f"{scheme}://{host}:{port or connection.default_port}"


def is_real(sock: Any) -> bool:
    """Whether a socket is the system's, perhaps wrapped by pyOpenSSL, gevent or eventlet, and not a mock."""
    for wrapped in ("socket", "_sock", "fd"):
        if not isinstance(sock, _socket.socket):
            sock = getattr(sock, wrapped, sock)
    return isinstance(sock, _socket.socket)


def _connect(connect: _Function) -> _Function:
    @wraps(connect)
    def hooked(connection: Any) -> None:
        if tape_for(origin := origin_of(connection)) is None:
            with bypass.live():
                return connect(connection)
        connection.sock = FakeSocket(connection, origin)
        if hasattr(connection, "is_verified"):  # urllib3 checks this before the real handshake
            connection.is_verified = getattr(connection, "cert_reqs", None) not in ("CERT_NONE", 0)
        return None

    return hooked


def _putrequest(putrequest: _Function) -> _Function:
    def hooked(connection: Any, *args: Any, **kwargs: Any) -> None:
        putrequest(connection, *args, **kwargs)
        if tape_for(origin := origin_of(connection)):
            connection.sock = FakeSocket(connection, origin)

    return hooked


class FakeSocket:
    """Replaces a connection's socket during one request."""

    def __init__(self, connection: Any, origin: str) -> None:
        self.connection = connection
        #: The socket that the connection already had, or the one that it is given for recording.
        self.real: Any = connection.sock.real if isinstance(connection.sock, FakeSocket) else connection.sock
        self.reader = wire.RequestReader(origin)
        has_timeout = isinstance(connection.timeout, int | float)
        self.timeout: float | None = connection.timeout if has_timeout else socket.getdefaulttimeout()
        self._response: _Response | None = None
        self._null: io.FileIO | None = None

    def sendall(self, data: Any) -> None:
        """Collect the request, and hand it to the tape once it is complete."""
        __tracebackhide__ = True
        request = None if self._response else self.reader.feed(bytes(memoryview(data)))
        if not request:
            return
        try:
            if tape := tape_for(request.url):
                self._response = tape.answer(_Call(tape, request, self))
            else:  # a host that passes through, behind a proxy; or the tape has ended
                self.send_for_real()
                self.connection.sock = self.real
        except BaseException:
            self.connection.sock = self.real
            raise

    def send_for_real(self) -> None:
        """Connect if necessary, and send the request."""
        if self.real is None:
            self.connection.sock = None
            try:
                with bypass.live():
                    self.connection.connect()
            finally:
                self.real, self.connection.sock = self.connection.sock, self
        # A server may answer early, and hang up.
        with bypass.live(), suppress(BrokenPipeError, ConnectionResetError):
            self.real.sendall(self.reader.written)

    def makefile(self, *_: Any, **__: Any) -> Any:
        """Return the response as a file."""
        if self._response:
            self.connection.sock = self.real
            self._close_null()
            return io.BufferedReader(self._response)
        if self.reader.awaits_continue:
            return io.BytesIO(wire.CONTINUE)
        raise ValueError("fieldtape cannot serve a response before the whole request has been sent.")

    def fileno(self) -> int:
        """Return a descriptor to poll."""
        # botocore polls for `CONTINUE`, and the null device is always ready.
        self._null = self._null or io.FileIO(os.devnull)
        return self._null.fileno()

    def settimeout(self, timeout: float | None) -> None:
        """Set the timeout, of the real socket too."""
        self.timeout = timeout
        if self.real:
            self.real.settimeout(timeout)

    def __getattr__(self, name: str) -> Any:
        if self.real is None:
            raise AttributeError(f"Under a fieldtape tape there is no real socket here, so no {name}().")
        return getattr(self.real, name)

    def gettimeout(self) -> float | None:
        """Return the timeout."""
        return self.timeout

    def setsockopt(self, *option: Any) -> None:
        """Set an option of the real socket, if there is one."""
        if self.real:
            self.real.setsockopt(*option)

    def shutdown(self, how: int) -> None:
        """Shut the real socket down, if there is one."""
        if self.real:
            self.real.shutdown(how)

    def close(self) -> None:
        """Close the response and the real socket."""
        self._close_null()
        for resource in filter(None, (self._response, self.real)):
            resource.close()

    def _close_null(self) -> None:
        if self._null:
            self._null.close()


class _Response(io.RawIOBase):
    """A file that reads a response from an iterator of chunks."""

    def __init__(
        self, pieces: Iterator[bytes], sock: Any, on_close: Callable[[], None] | None = None
    ) -> None:
        #: A socket's file has this, and requests-ntlm reads the server's certificate through it.
        self._sock = sock
        self._pieces = pieces
        self._on_close = on_close
        self._piece = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._piece = self._piece or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._piece))
        buffer[:size], self._piece = self._piece[:size], self._piece[size:]
        return size

    def close(self) -> None:
        if not self.closed and self._on_close:
            self._on_close()
        super().close()


@lru_cache(maxsize=64)
def _client_of(connection_class: type) -> tuple[str | None, bool]:
    """Return the urllib3 package under a connection, if any, and whether its client decodes no body."""
    packages = [base.__module__.partition(".")[0] for base in connection_class.__mro__]
    urllib3 = next((name for name in packages if name in ("urllib3", "urllib3_future")), None)
    return urllib3, "botocore" in packages or not (urllib3 or "httplib2" in packages)


class _Call(HttpCall[_Response]):
    def __init__(self, tape: ActiveTape, request: wire.Request, fake_socket: FakeSocket) -> None:
        super().__init__(tape, *request, unix_socket.path_of(fake_socket.connection, fake_socket.real))
        self._socket = fake_socket
        self._urllib3, self._raw = _client_of(fake_socket.connection.__class__)

    def record(self, draft: HttpDraft, provenance: Provenance) -> _Response:
        recorder = ResponseRecorder(draft, raw=self._raw)
        try:
            draft.source = provenance.here  # This may run git, and the caller's timer may fire meanwhile.
            draft.restart_clock()
            self._socket.send_for_real()
        except Exception as error:
            recorder.fail_with(error, connecting=True)
            raise
        except BaseException:
            recorder.leave(cancelled=True)
            raise
        real = self._socket.real
        draft.is_fake = not is_real(real)
        file, tee = real.makefile("rb", 0), wire.Tee(self.request.method, recorder, skips_hints=False)

        def pieces() -> Iterator[bytes]:
            while True:
                try:
                    data = file.read(wire.READ_SIZE)
                except OSError as error:
                    recorder.fail_with(error, connecting=False)
                    raise
                except BaseException:  # a timer of the caller's own, such as gevent's or an alarm
                    recorder.leave(cancelled=True)
                    raise
                if not tee.feed(data):
                    return
                yield data

        def close() -> None:
            recorder.leave()
            file.close()

        return _Response(pieces(), real, close)

    def play(self, script: HttpScript) -> _Response:
        player = ResponsePlayer(script, self.request, raw=self._raw)
        pieces = self._play_bytes(player)
        if player.never_connected:
            next(pieces)
        return _Response(pieces, self._socket)

    def _play_bytes(self, player: ResponsePlayer) -> Iterator[bytes]:
        try:
            for step in wire.play(player, self._socket.timeout, cancellable=True):
                if isinstance(step, bytes):
                    yield step
                else:
                    clock.sleep(step)
        except Failure as failure:
            error = failure.built_in()
            if not (self._urllib3 and player.never_connected) or failure.name == "tls":
                raise error from None
            raise self._as_urllib3(failure.name, error) from error

    def _as_urllib3(self, name: str, error: OSError) -> Exception:
        errors: Any = sys.modules[f"{self._urllib3}.exceptions"]
        connection = self._socket.connection
        if name == "connect-timeout":
            return errors.ConnectTimeoutError(connection, f"Connection to {connection.host} timed out.")
        if name == "unresolved" and hasattr(errors, "NameResolutionError"):
            return errors.NameResolutionError(connection.host, connection, error)
        return errors.NewConnectionError(connection, f"Failed to establish a new connection: {error}")
