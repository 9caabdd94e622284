"""Block the connections that no hook served while a tape replays, and report them as misses."""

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
from ..tape.active import ActiveTape, matches_any_pattern
from ..tape.patches import Patches

_Function = Callable[..., Any]
_METHODS_WITH_ADDRESS = [
    name for name in ("connect", "connect_ex", "sendto", "sendmsg") if hasattr(socket.socket, name)
]
_INTERNET = (socket.AF_INET, socket.AF_INET6)

# The host names that resolved to each address. Sockets connect to addresses, but settings name hosts.
_names_by_address: WeakKeyDictionary[ActiveTape, dict[str, set[str]]] = WeakKeyDictionary()
# Names that a task has already checked. asyncio resolves them in a thread, which must not check again.
_already_checked: list[object] = []


def install(patches: Patches) -> None:
    """Guard look-ups and connections. Sockets opened from C are not seen, except uvloop's."""
    patches.wrap(sys.modules["_socket"], "getaddrinfo", _getaddrinfo)
    for name in _METHODS_WITH_ADDRESS:
        patches.wrap(socket.socket, name, _connect)
    patches.when_imported(("asyncio", "uvloop"), partial(_guard_loop, patches))


def _guard_loop(patches: Patches, name: str, module: Any) -> None:
    if name == "asyncio":
        patches.wrap(module.BaseEventLoop, "getaddrinfo", _loop_getaddrinfo)
    elif hasattr(module, "Loop"):
        patches.wrap(module.Loop, "getaddrinfo", _loop_getaddrinfo)
        patches.wrap(module.Loop, "create_connection", _create_connection)
        patches.wrap(module.Loop, "create_unix_connection", _create_unix_connection)


def _normalize_host(host: Any) -> str:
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


def _check_allowed(names: list[str], shown: str) -> None:
    __tracebackhide__ = True
    tape = stack.current()
    if (
        not tape
        or not tape.offline
        or matches_any_pattern((*tape.settings.allow_hosts, *tape.settings.passthrough), names)
    ):
        return
    if site := call_sites.caller(tape.settings):
        shown += f"\n  called at {site}"
    raise tape.miss(
        "This connection cannot be replayed, so it was not made: it is not HTTP from a known client.\n\n"
        f"  {shown}\n\nTo let it through: passthrough=[{names[0]!r}]"
    )


def _check_host(host: Any, port: object) -> None:
    __tracebackhide__ = True
    if not (tape := stack.current()) or not tape.offline:
        return
    hosts = [*sorted(_names_by_address.get(tape, {}).get(_normalize_host(host), ())), _normalize_host(host)]
    names = [*hosts, *(f"{name}:{port}" for name in hosts)]
    if _is_loopback(hosts[-1]):
        names.append("loopback")
    _check_allowed(names, f"{hosts[0]}:{port}" if port else hosts[0])


def _check_look_up(host: Any, port: object) -> None:
    """Check a look-up that would reach a name server. Other hosts are checked on connecting."""
    name = _normalize_host(host)
    is_local = _is_loopback(name) or name == socket.gethostname().lower()
    if not is_local and not _address(name) and name not in _already_checked:
        _check_host(host, port)


def _remember_names(host: Any, answers: Any) -> Any:
    if (tape := stack.current()) and not _address(_normalize_host(host)):
        for *_, address in answers:
            _names_by_address.setdefault(tape, {}).setdefault(address[0], set()).add(_normalize_host(host))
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
        _already_checked.append(_normalize_host(host))
        try:
            return _remember_names(host, await look_up(loop, host, port, **kwargs))
        finally:
            _already_checked.remove(_normalize_host(host))

    return hooked


def _connect(connect: _Function) -> _Function:
    def hooked(sock: socket.socket, *args: Any) -> Any:
        __tracebackhide__ = True
        try:
            if connect.__name__ == "sendmsg" and len(args) < 4:  # it names no address
                pass
            elif sock.family in _INTERNET:
                _check_host(*args[-1][:2])
            elif sock.family == getattr(socket, "AF_UNIX", None):
                path = os.fsdecode(args[-1])
                _check_allowed([path, "unix"], path)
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
            _check_host(host, port)
        return await create(loop, factory, host, port, **kwargs)

    return hooked


def _create_unix_connection(create: _Function) -> _Function:
    async def hooked(loop: Any, factory: Any, path: Any = None, **kwargs: Any) -> Any:
        if path is not None:
            _check_allowed([os.fsdecode(path), "unix"], os.fsdecode(path))
        return await create(loop, factory, path, **kwargs)

    return hooked
