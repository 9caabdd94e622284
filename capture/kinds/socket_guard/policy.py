"""Decide whether a look-up, a connection or a send may go ahead. Each check raises a miss if not.

| The peer | May get |
|---|---|
| Named in `passthrough`, or in an `allow_hosts` that the user gave | Everything |
| On loopback or a Unix socket, by default | All but HTTP |
| A client of the test's own server, or the far end of a socket pair | Everything |
| One that a hook connected to, until that tape ends | Everything |
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import FileIO
from types import FrameType
from typing import Any, Protocol
from weakref import ref

from ....cassettes.errors import Miss
from ...tape import bypass, stack
from ...tape.active import ActiveTape
from ...tape.context import call_sites
from . import hosts, protocols
from .hosts import Peer

#: Whatever these packages connect to gets HTTP, so they are refused even if the server is down.
_HTTP_PACKAGES = {"httpcore", "httpcore2", "niquests", "urllib3", "urllib3_future", "websocket"}
#: Test runners and debuggers, whose connections are no part of a test.
_TOOLS = ("execnet", "debugpy", "pydev", "_pydev", "pdb", "remote_pdb", "pytest_rerunfailures")
_LISTENING = "0A"  # in /proc/net/tcp
DNS_PORT = 53

#: The calls, now being recorded, for which every thread may reach the network, with their tapes.
lifted_by: dict[object, ActiveTape | None] = {}


class Socket(Protocol):
    """What the checks need of a socket."""

    def fileno(self) -> int: ...  # noqa: D102
    def getsockname(self) -> Any: ...  # noqa: D102
    def getpeername(self) -> Any: ...  # noqa: D102


@dataclass
class _Connection:
    identity: object
    #: None if the guard did not see it connect.
    peer: Peer | None = None
    is_accepted: bool = False
    #: The tape that it may send anything under, and the one that has refused it.
    trusted_by: ref[ActiveTape] | None = None
    refused_by: ref[ActiveTape] | None = None
    #: What it has sent of a line that may turn out to be a request's.
    line: bytes = b""


_connections: dict[int, _Connection] = {}  # by descriptor


def guarding_tape() -> ActiveTape | None:
    """Return the tape that decides here. One that only watches vcrpy leaves the network to it."""
    tape, origin = stack.current(), stack.origin()
    if tape and not tape.offline and origin and origin.is_server:  # It is the real thing being recorded.
        return None
    return None if lifted_by or getattr(tape, "verbatim", False) else tape


def check_look_up(host: Any, port: object, library: str = "") -> None:
    """Check a look-up. While recording it goes ahead, since it may be for a client that has a hook."""
    __tracebackhide__ = True
    tape = guarding_tape()
    if tape and tape.offline and hosts.needs_name_server(hosts.normalize(host)):
        peer = hosts.peer_at(tape, (host, port))
        if not peer.is_named(tape) and not _is_from_tool():
            raise _miss(tape, peer, library)


def check_connect(address: Any, library: str = "", *, is_http: bool = False) -> None:
    """Check a connection, or a datagram. `library` is the file of the native code that makes it."""
    __tracebackhide__ = True
    if not (tape := guarding_tape()):
        return
    peer = hosts.peer_at(tape, address)
    if peer.is_named(tape) or _may_resolve(tape, peer, library):
        return
    if peer.is_local_service(tape) and not is_http and _HTTP_PACKAGES.isdisjoint(_calling_packages()):
        return
    if library:
        peer = hosts.with_more_names(tape, peer)
    if not peer.is_named(tape) and not _is_from_tool():
        raise _miss(tape, peer, library)


def note_connect(sock: Socket, address: Any) -> None:
    """Remember a connection that has passed `check_connect`."""
    if tape := tape_behind_bypass():
        trusted_by = None if guarding_tape() else ref(tape)
        peer = hosts.peer_at(tape, address)
        _connections[sock.fileno()] = _Connection(_identity(sock), peer, trusted_by=trusted_by)


def note_accept(sock: Socket) -> None:
    """Remember the server's end of a connection."""
    _connections[sock.fileno()] = _Connection(_identity(sock), is_accepted=True)


def check_send(
    sock: Socket, data: bytes, library: str = "", *, is_http: bool = False, server_name: Any = None
) -> None:
    """Check bytes for a connected socket. `is_http` says that they are HTTP, whatever they look like."""
    __tracebackhide__ = True
    if not data or not (tape := tape_behind_bypass()):
        return
    try:
        connection = _connection_of(sock)
        if connection.is_accepted or (connection.trusted_by and stack.is_open(connection.trusted_by())):
            return
        if not guarding_tape():  # A hook reuses an older connection. An event loop may send the rest.
            connection.trusted_by = ref(tape)
            return
        address = sock.getpeername()
    except OSError:  # It is closed or not connected, as the send itself will say.
        return
    if not address:  # a socket pair, or the client of a Unix socket
        return
    peer = connection.peer or hosts.peer_at(tape, address)
    was_refused = connection.refused_by and connection.refused_by() is tape
    if peer.is_local_service(tape) and not (is_http or was_refused or _sends_http(connection, data)):
        return
    if peer.is_named(tape) or _may_resolve(tape, peer, library):
        return
    if protocols.is_upkeep(data) or _is_from_tool():
        return
    if server_name:
        peer = peer._replace(hosts=(hosts.normalize(server_name), *peer.hosts))
    if (library or not connection.peer) and hosts.with_more_names(tape, peer).is_named(tape):
        return
    if not connection.peer and _is_server_end(sock):
        connection.is_accepted = True
        return
    if is_http and protocols.may_be_upkeep(data):
        # The tape does not keep this one. If it was a request, the client reconnects, and misses then.
        raise Miss(f"An older connection to {peer} is cut off.")
    connection.refused_by = ref(tape)
    raise _miss(tape, peer, library, is_older=not connection.peer)


def _may_resolve(tape: ActiveTape, peer: Peer, library: str) -> bool:
    """Whether this is a client's own resolver, perhaps at work for a host that is recorded or let through."""
    return peer.port == DNS_PORT and (not tape.offline or bool(library and hosts.named_patterns(tape)))


def tape_behind_bypass() -> ActiveTape | None:
    """Return the tape of the running code, even while a hook makes the real call."""
    token = bypass.is_on.set(False)
    try:
        return stack.current()
    finally:
        bypass.is_on.reset(token)


def _identity(sock: Socket) -> object:
    """Return what tells a socket from a later one with its descriptor. Not every system gives it an inode."""
    with suppress(OSError):
        if inode := os.fstat(sock.fileno()).st_ino:
            return inode
    return sock.getsockname()


def _connection_of(sock: Socket) -> _Connection:
    identity, connection = _identity(sock), _connections.get(sock.fileno())
    if not connection or connection.identity != identity:
        connection = _connections[sock.fileno()] = _Connection(identity)
    return connection


def _sends_http(connection: _Connection, data: bytes) -> bool:
    line = connection.line + data if connection.line else data
    connection.line = line if protocols.may_begin_request(line) else b""
    return protocols.is_http(data) or (line is not data and protocols.is_http(line))


def _is_server_end(sock: Socket) -> bool:
    """Whether a socket came from `accept`, which the guard did not see."""
    address = sock.getsockname()
    if not isinstance(address, tuple):
        return bool(address)
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with suppress(OSError), FileIO(table) as rows:
            for _, local, _, state, *_ in map(str.split, rows.read().decode().splitlines()):
                if state == _LISTENING and local.endswith(f":{address[1]:04X}"):
                    return True
    return False


def _calling_packages() -> Iterator[str]:
    """Yield the package of each frame between the socket and the user's code."""
    frame: FrameType | None = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
    while frame:
        package = (frame.f_globals.get("__name__") or "").partition(".")[0]
        if package not in ("fieldtape", "socket", "ssl"):
            yield package
        frame = None if call_sites.is_users(frame) else frame.f_back


def _is_from_tool() -> bool:
    return next(_calling_packages(), "").startswith(_TOOLS)


def _miss(tape: ActiveTape, peer: Peer, library: str, *, is_older: bool = False) -> Miss:
    lines = [str(peer)]
    if library:
        lines.append(f"from {library}")
    if site := call_sites.caller(tape.settings):
        lines.append(f"called at {site}")
    outcome = "it was not made: it is not HTTP from a known client"
    if is_older:
        outcome = "nothing was sent: it was opened before the tape"
    shown = "\n  ".join(lines)
    return tape.miss(
        f"This connection cannot be {'replayed' if tape.offline else 'recorded'}, so {outcome}.\n\n"
        f"  {shown}\n\n"
        "To record the function that uses it: functions=['module:function']\n"
        f"To let it through: passthrough=[{peer.hosts[0]!r}]"
    )
