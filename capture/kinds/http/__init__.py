"""HTTP: one hook a family of clients. A hook's module is loaded only when its client is."""

from functools import partial
from importlib import import_module
from typing import Any

from ...patches import Patches

# http.client is under urllib, urllib3, requests, botocore and httplib2.
_HOOKS = {
    "http.client": "http_client_hook",
    "httpx": "httpx_hook",
    "httpx2": "httpx_hook",
    "aiohttp": "aiohttp_hook",
    "tornado.simple_httpclient": "tornado_hook",
}


def install(patches: Patches) -> None:
    """Hook each client that is loaded, and each other one if it ever is."""
    for client, hook in _HOOKS.items():
        patches.when_imported(client, partial(_install, patches, hook))


def _install(patches: Patches, hook: str, client: Any) -> None:
    import_module(f"{__name__}.{hook}").install(patches, client)
