"""Read the arguments of a native library's socket calls, and put them to the policy."""

import ctypes
import os
import re
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from .....cassettes.errors import Miss
from .. import hosts, policy, protocols
from .gate import libc, read_memory

#: Libraries that speak only HTTP. Their encrypted bytes need no guessing.
_HTTP_LIBRARIES = re.compile(r"curl|primp|reqwest|cygrpc")
_LONGEST_SEND = 2**24
_MESSAGE_HEADER = struct.Struct("PIPN")  # the start of a `struct msghdr`
_STDERR = 2


class Calls:
    """The checks for one library. A method has the name and the arguments of the C function."""

    def __init__(self, library: str, unsent: dict[int, str], on_unsent_change: Callable[[], None]) -> None:
        """`unsent` gets the library's local connections, until their first bytes have been checked."""
        self._unsent = unsent
        self._library = library
        self._is_http = bool(_HTTP_LIBRARIES.search(library))
        # Each of its calls is hooked. What is left is the upkeep of channels, in threads of its own.
        self._is_grpc = "cygrpc" in library
        self._on_unsent_change = on_unsent_change

    def allows(self, function: str, *arguments: int) -> bool:
        """Whether a call may go ahead. If not, the tape keeps the miss."""
        if self._is_grpc and (tape := policy.guarding_tape()) and not tape.offline:
            return True
        try:
            getattr(self, function)(*arguments)
        except Miss:
            return False
        return True

    def report_late(self) -> None:
        """Keep a miss for a call that could not be checked."""
        if tape := policy.guarding_tape():
            tape.miss(
                "A call to the network could not be checked, so it was not made: "
                "another thread held the GIL for seconds.\n\n"
                f"  from {self._library}\n\n"
                "To record the function that makes it: functions=['module:function']"
            )

    def getaddrinfo(self, host: int, service: int, *_: int) -> None:
        """Check a look-up."""
        if host and (tape := policy.guarding_tape()):
            name, port = _text(host), _text(service) if service else None
            policy.check_look_up(name, port, self._library)
            hosts.expect(tape, name)

    def connect(self, descriptor: int, address: int, size: int, *_: int) -> None:
        """Check a connection. That of a datagram socket sends nothing, and resolvers sort addresses so."""
        sock = _Socket(descriptor)
        if not (peer := _address_at(address, size)):
            return
        if sock.is_stream() or peer[1:] == (policy.DNS_PORT,):
            if self._is_grpc and (tape := policy.guarding_tape()) and not hosts.named_patterns(tape):
                raise Miss("An older channel may not reconnect.")  # The tape does not keep this one.
            policy.check_connect(peer, self._library, is_http=self._is_http)
            policy.note_connect(sock, peer)
            if (tape := policy.guarding_tape()) and not hosts.peer_at(tape, peer).is_named(tape):
                self._unsent[sock.inode] = self._library
                self._on_unsent_change()

    def send(self, descriptor: int, data: int, size: int, *_: int) -> None:
        """Check bytes for a connected socket."""
        self._check_send(descriptor, [(data, size)])

    def sendto(self, descriptor: int, data: int, size: int, _flags: int, address: int, length: int) -> None:
        """Check bytes that may name their peer."""
        if address and (peer := _address_at(address, length)):
            policy.check_connect(peer, self._library, is_http=self._is_http)
        self._check_send(descriptor, [(data, size)])

    def sendmsg(self, descriptor: int, message: int, *_: int) -> None:
        """Check a message, or the first of several."""
        address, length, pieces, count = _MESSAGE_HEADER.unpack(read_memory(message, _MESSAGE_HEADER.size))
        if address and (peer := _address_at(address, length)):
            policy.check_connect(peer, self._library, is_http=self._is_http)
        self.writev(descriptor, pieces, count)

    sendmmsg = sendmsg

    def writev(self, descriptor: int, pieces: int, count: int, *_: int) -> None:
        """Check bytes that are in several pieces."""
        table = read_memory(pieces, 16 * min(_int(count), os.sysconf("SC_IOV_MAX")))
        self._check_send(descriptor, list(struct.iter_unpack("PN", table)))

    def write(self, descriptor: int, data: int, size: int, *_: int) -> None:
        """Check the first bytes of a local connection."""
        if _Socket(descriptor).inode in self._unsent:
            self._check_send(descriptor, [(data, size)])

    def _check_send(self, descriptor: int, pieces: list[tuple[int, int]]) -> None:
        sock = _Socket(descriptor)
        is_first = sock.inode in self._unsent
        if sock.fileno() > _STDERR and sock.is_on_network():
            data = b"".join(read_memory(start, min(size, _LONGEST_SEND)) for start, size in pieces if size)
            # Its plain text is out of sight. PostgreSQL and MySQL ask before they start TLS, and so pass.
            is_http = self._is_http or (is_first and protocols.is_client_hello(data))
            policy.check_send(sock, data, self._library, is_http=is_http)
        if self._unsent.pop(sock.inode, None):
            self._on_unsent_change()


class _Socket:
    """A descriptor of native code. Making a `socket.socket` of it could change its blocking mode."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = _int(descriptor)

    def fileno(self) -> int:
        return self._descriptor

    @cached_property
    def inode(self) -> int:
        return os.fstat(self._descriptor).st_ino

    def getsockname(self) -> Any:
        return self._ask(libc.getsockname)

    def getpeername(self) -> Any:
        return self._ask(libc.getpeername)

    def is_on_network(self) -> bool:
        with suppress(OSError):
            return bool(self.getpeername())
        return False

    def is_stream(self) -> bool:
        kind, size = ctypes.c_int(), ctypes.c_int(4)
        libc.getsockopt(
            self._descriptor, socket.SOL_SOCKET, socket.SO_TYPE, ctypes.byref(kind), ctypes.byref(size)
        )
        return kind.value != socket.SOCK_DGRAM

    def _ask(self, function: Any) -> Any:
        address, size = ctypes.create_string_buffer(128), ctypes.c_int(128)
        if function(self._descriptor, address, ctypes.byref(size)):
            raise OSError("not a connected socket")
        return _parse_address(address.raw[: size.value])


def _int(register: int) -> int:
    return ctypes.c_int(register).value


def _text(address: int) -> str:
    return os.fsdecode(read_memory(address, 256).partition(b"\0")[0])


def _address_at(address: int, size: int) -> Any:
    return _parse_address(read_memory(address, min(_int(size), 128)))


def _parse_address(raw: bytes) -> Any:
    """Return a `struct sockaddr` as Python's sockets give it, or None for another family."""
    family, port = int.from_bytes(raw[:2], "little"), int.from_bytes(raw[2:4])
    if family == socket.AF_UNIX:
        is_abstract = raw[2:3] == b"\0"
        return os.fsdecode(raw[2:] if is_abstract else raw[2:].partition(b"\0")[0])
    if family in (socket.AF_INET, socket.AF_INET6):
        return socket.inet_ntop(family, raw[4:8] if family == socket.AF_INET else raw[8:24]), port
    return None
