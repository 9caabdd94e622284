"""The live half of each kind of call: how to intercept its callers, and how to call the real thing."""

from ..patches import Patches
from . import clients, sockets
from .process import hooks as process


def install(patches: Patches) -> None:
    """Put every kind's hooks in place."""
    process.install(patches)
    clients.install(patches)
    sockets.install(patches)
