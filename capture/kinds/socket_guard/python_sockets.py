"""Guard the look-ups, connections and sends that Python code makes."""

from __future__ import annotations

import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

from ....cassettes._base.runtime import audit_events
from ....cassettes.errors import Miss
from ...tape import stack
from ...tape.patches import Patches
from . import hosts, policy, protocols

_Function = Callable[..., Any]
_FAMILIES = (socket.AF_INET, socket.AF_INET6, getattr(socket, "AF_UNIX", None))

# Names that a task has already checked. asyncio resolves them in a thread, which must not check again.
_already_checked: list[object] = []
# Event loops encrypt in memory, and send next. This is the TLS object, and its plain text.
_just_encrypted: ContextVar[tuple[object, bytes] | None] = ContextVar("fieldtape_tls", default=None)
# A hooked `connect` is running, and has checked its address.
_is_connecting = ContextVar("fieldtape_connecting", default=False)
#: Classes that send through the C socket's own method, by their modules.
_OTHER_SOCKETS = {"trio._socket": "_SocketType", "gevent._socketcommon": "SocketMixin"}


def install(patches: Patches) -> None:
    """Hook the socket class, TLS and the event loops."""
    patches.wrap(sys.modules["_socket"], "getaddrinfo", _getaddrinfo)
    for name, hook in _SOCKET_METHODS.items():
        patches.wrap(socket.socket, name, hook)
    patches.when_imported(("ssl", "asyncio", "uvloop"), partial(_guard_module, patches))
    patches.when_imported(_OTHER_SOCKETS, partial(_guard_other_socket, patches))
    audit_events.listen(("socket.connect",), _check_unhooked_connect)


def _guard_other_socket(patches: Patches, name: str, module: Any) -> None:
    # gevent may have put its class in the standard one's place, which is hooked already.
    cls = getattr(module, _OTHER_SOCKETS[name], None)
    if cls and cls not in getattr(socket.socket, "__mro__", ()):
        patches.wrap(cls, "send", _send)


def _guard_module(patches: Patches, name: str, module: Any) -> None:
    if name == "ssl":
        patches.wrap(module.SSLSocket, "send", _send)
        patches.wrap(module.SSLSocket, "write", _send)
        patches.wrap(module.SSLObject, "write", _encrypt)
    elif name == "asyncio":
        patches.wrap(module.BaseEventLoop, "getaddrinfo", _loop_getaddrinfo)
    elif hasattr(module, "Loop"):
        patches.wrap(module.Loop, "getaddrinfo", _loop_getaddrinfo)
        patches.wrap(module.Loop, "create_connection", _create_connection)
        patches.wrap(module.Loop, "create_unix_connection", _create_unix_connection)


def _check_look_up(host: Any, port: object) -> None:
    if hosts.normalize(host) not in _already_checked:
        policy.check_look_up(host, port)


def _remember_names(host: Any, answers: Any) -> Any:
    if tape := stack.current():
        hosts.remember(tape, host, answers)
    return answers


def _getaddrinfo(look_up: _Function) -> _Function:
    def hooked(host: Any, port: Any, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        _check_look_up(host, port)
        return _remember_names(host, look_up(host, port, *args, **kwargs))

    return hooked


def _loop_getaddrinfo(look_up: _Function) -> _Function:
    async def hooked(loop: Any, host: Any, port: Any, **kwargs: Any) -> Any:
        _check_look_up(host, port)
        _already_checked.append(hosts.normalize(host))
        try:
            return _remember_names(host, await look_up(loop, host, port, **kwargs))
        finally:
            _already_checked.remove(hosts.normalize(host))

    return hooked


def _check_address(sock: socket.socket, address: Any) -> None:
    __tracebackhide__ = True
    try:
        if sock.family in _FAMILIES:
            policy.check_connect(address)
    except (TypeError, IndexError):  # the socket has a better message for a bad address
        pass
    except Miss:
        sock.close()  # socket.create_connection does so only for an OSError
        raise


def _check_data(sock: socket.socket, data: Any) -> None:
    __tracebackhide__ = True
    try:
        sent = data if isinstance(data, bytes) else bytes(memoryview(data))
    except TypeError:  # the socket has a better message
        return
    tls: object = sock
    if protocols.is_encrypted(sent) and (encrypted := _just_encrypted.get()):
        tls, sent = encrypted
        _just_encrypted.set(None)
    if sock.family in _FAMILIES:
        policy.check_send(sock, sent, server_name=getattr(tls, "server_hostname", None))


def _connect(connect: _Function) -> _Function:
    def hooked(sock: socket.socket, address: Any) -> Any:
        __tracebackhide__ = True
        _check_connect(sock, address)
        token = _is_connecting.set(True)
        try:
            return connect(sock, address)
        finally:
            _is_connecting.reset(token)
            with suppress(OSError, TypeError, IndexError):
                policy.note_connect(sock, address)

    return hooked


def _check_connect(sock: socket.socket, address: Any) -> None:
    __tracebackhide__ = True
    tape = stack.current()
    # Connecting a datagram socket sends nothing. Resolvers do it to sort addresses.
    if tape and (tape.offline or sock.type != socket.SOCK_DGRAM):
        _check_address(sock, address)


def _check_unhooked_connect(_: str, arguments: tuple[Any, ...]) -> None:
    """Check a socket of another class. This cannot replace the hook, since Python looks a name up first."""
    __tracebackhide__ = True
    if not _is_connecting.get():
        _check_connect(*arguments)
        with suppress(OSError):
            policy.note_connect(*arguments)


def _accept(accept: _Function) -> _Function:
    def hooked(sock: socket.socket) -> Any:
        accepted = accept(sock)
        policy.note_accept(accepted[0])
        return accepted

    return hooked


def _send(send: _Function) -> _Function:
    def hooked(sock: socket.socket, data: Any, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        _check_data(sock, data)
        return send(sock, data, *args, **kwargs)

    return hooked


def _sendto(send: _Function) -> _Function:
    def hooked(sock: socket.socket, *args: Any) -> Any:
        __tracebackhide__ = True
        if len(args) > 1:
            _check_address(sock, args[-1])
            _check_data(sock, args[0])
        return send(sock, *args)

    return hooked


def _sendmsg(send: _Function) -> _Function:
    def hooked(sock: socket.socket, buffers: Any, *args: Any) -> Any:
        __tracebackhide__ = True
        buffers = list(buffers)
        if len(args) > 2 and args[2] is not None:
            _check_address(sock, args[2])
        else:
            _check_data(sock, b"".join(buffers))
        return send(sock, buffers, *args)

    return hooked


def _encrypt(write: _Function) -> _Function:
    def hooked(tls: Any, data: Any) -> Any:
        earlier = _just_encrypted.get()
        is_body = earlier and earlier[0] is tls and protocols.is_http(earlier[1])  # it leaves with its head
        if not (tls.server_side or is_body):
            _just_encrypted.set((tls, bytes(data)))
        return write(tls, data)

    return hooked


def _create_connection(create: _Function) -> _Function:
    async def hooked(loop: Any, factory: Any, host: Any = None, port: Any = None, **kwargs: Any) -> Any:
        if host is not None:
            policy.check_connect((host, port))
        return await create(loop, factory, host, port, **kwargs)

    return hooked


def _create_unix_connection(create: _Function) -> _Function:
    async def hooked(loop: Any, factory: Any, path: Any = None, **kwargs: Any) -> Any:
        if path is not None:
            policy.check_connect(path)
        return await create(loop, factory, path, **kwargs)

    return hooked


_SOCKET_METHODS = {
    "connect": _connect,
    "connect_ex": _connect,
    "accept": _accept,
    "send": _send,
    "sendall": _send,
    "sendto": _sendto,
    **({"sendmsg": _sendmsg} if hasattr(socket.socket, "sendmsg") else {}),
}
