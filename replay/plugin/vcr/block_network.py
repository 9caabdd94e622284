"""Block connections for `block_network`, with the error that pytest-recording raises."""

import ipaddress
import os
import re
import socket
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ....capture.tape.patches import Patches


@contextmanager
def blocked(allowed_hosts: Sequence[str], allow_private_ips: bool) -> Generator[None]:
    """Refuse connections, except to hosts whose start matches one of the patterns."""

    def is_allowed(host: str) -> bool:
        with suppress(ValueError):
            if allow_private_ips and ipaddress.ip_address(host).is_private:
                return True
        return any(re.match(pattern, host) for pattern in allowed_hosts)

    def guarded(connect: Callable[..., Any]) -> Callable[..., Any]:
        def guard(sock: socket.socket, address: Any) -> Any:
            host: Any = address[0] if sock.family in (socket.AF_INET, socket.AF_INET6) else address
            name = os.fsdecode(bytes(host) if isinstance(host, bytearray) else host)
            if not is_allowed(name):
                raise RuntimeError(f"Network is disabled for host {name!r}")
            return connect(sock, address)

        return guard

    patches = Patches()
    for name in ("connect", "connect_ex"):
        patches.wrap(socket.socket, name, guarded)
    try:
        yield
    finally:
        patches.undo()
