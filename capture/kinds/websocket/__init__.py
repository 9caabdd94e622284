"""WebSocket clients. They keep their own protocol code: we listen to the real bytes, or play the server.

Compression is not offered while a tape is open. It changes no message.
"""

from functools import partial
from importlib import import_module
from typing import Any

from ...patches import Patches

_HOOKS = {"websockets.asyncio.client": "install_async", "websockets.sync.client": "install_sync"}


def install(patches: Patches) -> None:
    """Hook each client of `websockets` if it is ever loaded. aiohttp's goes by way of its HTTP hook."""
    for client, hook in _HOOKS.items():
        patches.when_imported(client, partial(_install, patches, hook))


def _install(patches: Patches, hook: str, client: Any) -> None:
    getattr(import_module(f"{__name__}.websockets_hook"), hook)(patches, client)
