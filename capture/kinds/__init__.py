"""The live half of each kind of call: how to intercept its callers, and how to call the real thing."""

from ...cassettes.errors import FieldtapeError
from ..tape.patches import Patches
from . import clients, socket_guard
from .process import hooks as process


def install(patches: Patches) -> None:
    """Put every kind's hooks in place."""
    try:
        process.install(patches)
        socket_guard.install(patches)
    except AttributeError as error:
        raise FieldtapeError(
            f"No tape can open: this Python is not built as fieldtape expects ({error}).\n"
            "Upgrade fieldtape, or use an earlier CPython."
        ) from None
    clients.install(patches)
