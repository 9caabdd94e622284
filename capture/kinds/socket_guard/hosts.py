"""Work out the names by which `passthrough` and `allow_hosts` may refer to an address."""

import ipaddress
import os
import re
import socket
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

from ....cassettes.settings import DefaultHosts, Settings
from ...tape import bypass
from ...tape.active import ActiveTape, matches_any_pattern

_HOST_NAME = re.compile(r"([a-z0-9_.-]+)(?::\d+)?")
# The host names that resolved to each address. Sockets connect to addresses, but settings name hosts.
_names_by_address: WeakKeyDictionary[ActiveTape, dict[str, set[str]]] = WeakKeyDictionary()
# The names that native code has looked up. The guard does not see the answers.
_expected: WeakKeyDictionary[ActiveTape, set[str]] = WeakKeyDictionary()


class Peer(NamedTuple):
    """The other end of a connection."""

    #: Its host names and then its address, or the path of a Unix socket.
    hosts: tuple[str, ...]
    port: object = None
    #: "loopback", "unix" or "".
    group: str = ""

    def __str__(self) -> str:
        return f"{self.hosts[0]}:{self.port}" if self.port else self.hosts[0]

    def is_named(self, tape: ActiveTape) -> bool:
        """Whether the user has let everything through to it."""
        if not (patterns := named_patterns(tape)):
            return False
        names = [*self.hosts, *(f"{host}:{self.port}" for host in self.hosts), *filter(None, [self.group])]
        return matches_any_pattern(patterns, names)

    def is_local_service(self, tape: ActiveTape) -> bool:
        """Whether the default of `allow_hosts` lets all but HTTP through to it."""
        return self.group in tape.settings.allow_hosts


def named_patterns(tape: ActiveTape) -> tuple[str, ...]:
    """Return `passthrough`, and `allow_hosts` if the user gave it."""
    settings = tape.settings
    allowed = () if isinstance(settings.allow_hosts, DefaultHosts) else settings.allow_hosts
    return (*allowed, *settings.passthrough)


def normalize(host: Any) -> str:
    """Return a host name or an address in the form that settings use."""
    return os.fsdecode(host or "").lower().rstrip(".")


def peer_at(tape: ActiveTape, address: Any) -> Peer:
    """Return the peer at a socket address: a host and a port, or a path."""
    if not isinstance(address, tuple):
        return Peer((os.fsdecode(address),), None, "unix")
    given = cast(tuple[object, ...], address)
    host = normalize(given[0]).removeprefix("::ffff:")
    names = sorted(_names_by_address.get(tape, {}).get(host, ()))
    return Peer((*names, host), given[1], "loopback" if _is_loopback(host) else "")


def with_more_names(tape: ActiveTape, peer: Peer) -> Peer:
    """Add the hosts, of the settings or of native look-ups, that resolve to a peer's address."""
    if peer.group == "unix":
        return peer
    if peer.group:
        return peer._replace(hosts=(*peer.hosts[:-1], "localhost", peer.hosts[-1]))
    patterns = named_patterns(tape)
    hosts = [match[1] for pattern in patterns if (match := _HOST_NAME.fullmatch(pattern))]
    hosts += _expected.get(tape, ())
    found = [
        host for host in hosts if host not in Settings.allow_hosts and peer.hosts[-1] in _addresses_of(host)
    ]
    return peer._replace(hosts=(*found, *peer.hosts))


def remember(tape: ActiveTape, host: Any, answers: Any) -> None:
    """Note what `getaddrinfo` answered for a host."""
    if not _parse_address(name := normalize(host)):
        for *_, address in answers:
            _names_by_address.setdefault(tape, {}).setdefault(address[0], set()).add(name)


def expect(tape: ActiveTape, host: str) -> None:
    """Note a host that native code looks up, which a pattern of the settings may match."""
    _expected.setdefault(tape, set()).add(normalize(host))


def needs_name_server(host: str) -> bool:
    """Whether looking this host up would leave the machine."""
    return not (_is_loopback(host) or _parse_address(host) or host == socket.gethostname().lower())


@lru_cache(maxsize=256)
def _addresses_of(host: str) -> set[object]:
    with bypass.live(), suppress(OSError, UnicodeError):
        return {address[0] for *_, address in socket.getaddrinfo(host, None)}
    return set()


@lru_cache(maxsize=256)
def _parse_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return getattr(address, "ipv4_mapped", None) or address
    return None


def _is_loopback(host: str) -> bool:
    if address := _parse_address(host):
        return address.is_loopback or address.is_unspecified
    return host in ("", "localhost") or host.endswith(".localhost")
