"""Intercept each kind of call, and make the real call when recording."""

from ...cassettes.errors import FieldtapeError
from ..tape.patches import Patches
from . import clients, socket_guard
from .process import hooks as process
from .terminal.popen import new_spawn


def install(patches: Patches) -> None:
    """Install the hooks for every kind of call."""
    try:
        process.install(patches, new_spawn)
        socket_guard.install(patches)
    except AttributeError as error:
        raise FieldtapeError(
            f"No tape can open: this Python is not built as fieldtape expects ({error}).\n"
            "Upgrade fieldtape, or use an earlier CPython."
        ) from None
    clients.install(patches)
