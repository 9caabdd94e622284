"""The live half of each kind of call: how to intercept its callers, and how to call the real thing."""

from functools import partial
from typing import Any

from ..patches import Patches
from . import http, sockets, websocket
from .process import hooks as process


def install(patches: Patches) -> None:
    """Put every kind's hooks in place."""
    process.install(patches)
    http.install(patches)
    websocket.install(patches)
    sockets.install(patches)
    patches.when_imported("pexpect", partial(_hook_pexpect, patches))


def _hook_pexpect(patches: Patches, pexpect: Any) -> None:
    if hasattr(pexpect, "spawn"):  # it has none on Windows
        from .terminal import pexpect_hook

        pexpect_hook.install(patches, pexpect)
