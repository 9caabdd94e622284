"""The guard under every hook: while a tape replays, a connection that no hook served is a miss."""

from __future__ import annotations

import ipaddress
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from ...cassettes.errors import Miss
from ..tape import call_sites, stack
from ..tape.active import ActiveTape, named_by
from ..tape.patches import Patches

_Function = Callable[..., Any]
_ADDRESSING = [
    name for name in ("connect", "connect_ex", "sendto", "sendmsg") if hasattr(socket.socket, name)
]
_INTERNET = (socket.AF_INET, socket.AF_INET6)

# A connection is made to an address, and the settings name hosts: the names that each was looked up by.
_names: WeakKeyDictionary[ActiveTape, dict[str, set[str]]] = WeakKeyDictionary()
# asyncio looks names up in a thread, which cannot see that the task has already been judged.
_judged: list[object] = []


def install(patches: Patches) -> None:
    """Guard look-ups and connections. Libraries that open sockets from C are out of reach, but for uvloop."""
    patches.wrap(sys.modules["_socket"], "getaddrinfo", _getaddrinfo)
    for name in _ADDRESSING:
        patches.wrap(socket.socket, name, _connect)
    patches.when_imported(("asyncio", "uvloop"), partial(_guard_loop, patches))


def _guard_loop(patches: Patches, name: str, module: Any) -> None:
    if name == "asyncio":
        patches.wrap(module.BaseEventLoop, "getaddrinfo", _loop_getaddrinfo)
    elif hasattr(module, "Loop"):
        patches.wrap(module.Loop, "getaddrinfo", _loop_getaddrinfo)
        patches.wrap(module.Loop, "create_connection", _create_connection)
        patches.wrap(module.Loop, "create_unix_connection", _create_unix_connection)


def _text(host: Any) -> str:
    return os.fsdecode(host or "").lower().rstrip(".")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return getattr(address, "ipv4_mapped", None) or address
    return None


def _is_loopback(host: str) -> bool:
    if address := _address(host):
        return address.is_loopback or address.is_unspecified
    return host in ("", "localhost") or host.endswith(".localhost")


def _judge(names: list[str], shown: str) -> None:
    __tracebackhide__ = True
    tape = stack.current()
    if (
        tape
        and tape.offline
        and not named_by((*tape.settings.allow_hosts, *tape.settings.passthrough), names)
    ):
        site = call_sites.caller(tape.settings)
        raise tape.miss(
            "This connection cannot be replayed, so it was not made: it is not HTTP from a known client.\n\n"
            f"  {shown}" + (f"\n  called at {site}" if site else "") + "\n\n"
            f"To let it through: passthrough=[{names[0]!r}]"
        )


def _judge_host(host: Any, port: object) -> None:
    __tracebackhide__ = True
    if not (tape := stack.current()) or not tape.offline:
        return
    hosts = [*sorted(_names.get(tape, {}).get(_text(host), ())), _text(host)]
    names = [*hosts, *(f"{each}:{port}" for each in hosts), *(["loopback"] * _is_loopback(hosts[-1]))]
    _judge(names, f"{hosts[0]}:{port}" if port else hosts[0])


def _judge_look_up(host: Any, port: object) -> None:
    """Only another machine's name goes out to a name server. The rest is judged on connecting."""
    name = _text(host)
    if not (_is_loopback(name) or _address(name) or name == socket.gethostname().lower() or name in _judged):
        _judge_host(host, port)


def _remember(host: Any, answers: Any) -> Any:
    if (tape := stack.current()) and not _address(_text(host)):
        for *_, address in answers:
            _names.setdefault(tape, {}).setdefault(address[0], set()).add(_text(host))
    return answers


def _getaddrinfo(look_up: _Function) -> _Function:
    def hooked(host: Any, port: Any, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        _judge_look_up(host, port)
        return _remember(host, look_up(host, port, *args, **kwargs))

    return hooked


def _loop_getaddrinfo(look_up: _Function) -> _Function:
    async def hooked(loop: Any, host: Any, port: Any, **kwargs: Any) -> Any:
        _judge_look_up(host, port)
        _judged.append(_text(host))
        try:
            return _remember(host, await look_up(loop, host, port, **kwargs))
        finally:
            _judged.remove(_text(host))

    return hooked


def _connect(connect: _Function) -> _Function:
    def hooked(sock: socket.socket, *args: Any) -> Any:
        __tracebackhide__ = True
        try:
            if connect.__name__ == "sendmsg" and len(args) < 4:  # it names no address
                pass
            elif sock.family in _INTERNET:
                _judge_host(*args[-1][:2])
            elif sock.family == getattr(socket, "AF_UNIX", None):
                _judge([path := os.fsdecode(args[-1]), "unix"], path)
        except (TypeError, IndexError):  # the socket has a better message for a bad address
            pass
        except Miss:
            sock.close()  # socket.create_connection does so only for an OSError
            raise
        return connect(sock, *args)

    return hooked


def _create_connection(create: _Function) -> _Function:
    async def hooked(loop: Any, factory: Any, host: Any = None, port: Any = None, **kwargs: Any) -> Any:
        if host is not None:
            _judge_host(host, port)
        return await create(loop, factory, host, port, **kwargs)

    return hooked


def _create_unix_connection(create: _Function) -> _Function:
    async def hooked(loop: Any, factory: Any, path: Any = None, **kwargs: Any) -> Any:
        if path is not None:
            _judge([os.fsdecode(path), "unix"], os.fsdecode(path))
        return await create(loop, factory, path, **kwargs)

    return hooked
