"""Guard native code, by redirecting its calls of libc's socket functions while a tape is open."""

import os
import re
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ....tape.patches import Patches
from .. import policy
from . import import_slots
from .calls import Calls
from .gate import Gate, read_memory
from .import_slots import Slot

_FUNCTIONS = ("getaddrinfo", "connect", "send", "sendto", "sendmsg", "sendmmsg", "writev", "write")
#: Python's own sockets are guarded in Python, and the others serve only the system's own daemons.
_SKIPPED = re.compile(r"_socket\.|libpython|libc\.|libnss_|libresolv|libuuid|ld-")
_TLS_LIBRARY = re.compile(r"/lib(crypto|gnutls)")


class _Redirect(NamedTuple):
    library: str
    function: str
    slot: Slot
    gate: Gate


_redirects: list[_Redirect] = []
# The library that made each local connection on which nothing has been sent yet, by inode.
_unsent: dict[int, str] = {}
_is_installed = False
_lock = threading.RLock()


def try_out() -> None:
    """Raise `OSError` without /proc or executable memory, and `AttributeError` if libc lacks a function."""
    read_memory(Gate("connect", lambda *_: True, lambda: None).address, 1)


def install(patches: Patches) -> None:
    """Redirect the libraries that are loaded, and the others when they are."""
    global _is_installed
    patches.on_undo(_uninstall)
    _is_installed = True
    patches.wrap(sys.modules["_imp"], "create_dynamic", _loading)
    patches.wrap(sys.modules["ctypes"], "_dlopen", _loading)
    patches.when_imported(["_cffi_backend"], lambda _, cffi: patches.wrap(cffi, "load_library", _loading))
    update()


def update() -> None:
    """Point each slot at its gate or at the real function, whichever is due now."""
    with _lock:
        if _is_installed:
            _add_new_libraries()
        targets = {redirect.slot: 0 for redirect in _redirects}
        if _is_installed and not policy.lifted_by:
            for library, function, slot, gate in _redirects:
                if function != "write" or _may_write_first(library):
                    targets[slot] = gate.address
        import_slots.redirect(targets)


def _may_write_first(library: str) -> bool:
    """Whether a library may send the first bytes of a connection.

    Only then is its `write` redirected, since that also serves files, wake-ups and signal handlers.
    """
    return bool(_unsent and (_TLS_LIBRARY.search(library) or library in _unsent.values()))


def _uninstall() -> None:
    global _is_installed
    _is_installed = False
    _unsent.clear()
    update()


def _loading(load: Callable[..., Any]) -> Callable[..., Any]:
    def hooked(*args: Any) -> Any:
        loaded = load(*args)
        update()
        return loaded

    return hooked


def _add_new_libraries() -> None:
    for path, imports in import_slots.in_new_libraries(_FUNCTIONS):
        if "connect" in dict(imports) and not _SKIPPED.match(os.path.basename(path)):
            _add_library("/".join(path.split("/")[-2:]), imports)  # The folder often names the package.


def _add_library(library: str, imports: list[tuple[str, int]]) -> None:
    calls = Calls(library, _unsent, update)
    slots = import_slots.slots_at([address for _, address in imports])
    for (function, _), slot in zip(imports, slots, strict=True):
        gate = Gate(function, partial(calls.allows, function), calls.report_late)
        _redirects.append(_Redirect(library, function, slot, gate))


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()  # its holder may be a thread that the fork did not copy


os.register_at_fork(after_in_child=_renew_lock)
