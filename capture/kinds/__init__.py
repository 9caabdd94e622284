"""The live half of each kind of call: how to intercept its callers, and how to call the real thing."""

from ..patches import Patches
from . import http, sockets
from .process import hooks as process


def install(patches: Patches) -> None:
    """Put every kind's hooks in place."""
    process.install(patches)
    http.install(patches)
    sockets.install(patches)
