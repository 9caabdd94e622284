"""Describe call credentials as metadata, so that they are matched as an HTTP request's are.

grpcio adds them beneath the call, where no hook can see them. A plugin may fetch its token, so it is never
asked, and only its presence is noted.
"""

import gc
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ....cassettes.kinds.grpc import PLUGIN_HEADER

cygrpc: Any = import_module("grpc._cython.cygrpc")
_HOLDERS = (tuple, cygrpc.ChannelCredentials, cygrpc.CallCredentials)


def remembering(native_channel: Any) -> Any:
    """Return a subclass of a native channel that keeps its credentials."""

    class Channel(native_channel):
        def __init__(self, _target: bytes, _options: Any, credentials: Any, *_: Any) -> None:
            self.fieldtape_credentials = credentials

    return Channel


def are_known(channel: Any) -> bool:
    """Whether a native channel was made under a tape."""
    return hasattr(channel, "fieldtape_credentials")


def as_metadata(channel: Any, of_call: Any) -> Iterator[tuple[str, str]]:
    """Yield an entry for each credential of a native channel, and of a call on it."""
    for plugin in _plugins((getattr(channel, "fieldtape_credentials", None), of_call)):
        if type(plugin).__name__ == "AccessTokenAuthMetadataPlugin":
            yield "authorization", f"Bearer {plugin._access_token}"
        else:
            yield PLUGIN_HEADER, "a credentials plugin"


def _plugins(holder: Any) -> Iterator[Any]:
    for held in gc.get_referents(holder):  # Python cannot name the fields of native credentials.
        if isinstance(held, _HOLDERS):
            yield from _plugins(held)
        elif type(held).__module__ == "grpc._plugin_wrapping":
            yield held._metadata_plugin
