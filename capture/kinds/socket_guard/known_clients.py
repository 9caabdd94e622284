"""Refuse the known native HTTP clients at their Python entry points, where native code cannot be guarded."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from ...tape.patches import Patches
from . import policy

_VERBS = ("request", "get", "head", "options", "delete", "post", "put", "patch")
#: The functions of each module that take a URL or a host, or belong to an object that has a `url`.
_ENTRY_POINTS = {
    "curl_cffi.requests": (
        "Session.request",
        "Session.ws_connect",
        "AsyncSession.request",
        "AsyncSession.ws_connect",
    ),
    "primp": tuple(f"{owner}{verb}" for owner in ("", "Client.", "AsyncClient.") for verb in _VERBS),
    "pyreqwest.request": (
        "ConsumedRequest.send",
        "SyncConsumedRequest.send",
        "StreamRequest.__aenter__",
        "SyncStreamRequest.__enter__",
        "OneOffRequestBuilder.send",
        "SyncOneOffRequestBuilder.send",
    ),
}


def install(patches: Patches) -> None:
    """Hook the clients that are imported already, and the others when they are."""
    patches.when_imported(_ENTRY_POINTS, partial(_hook, patches))
    patches.when_imported(["pycurl"], lambda _, pycurl: patches.wrap(pycurl, "Curl", partial(_curl, pycurl)))


def _hook(patches: Patches, name: str, module: Any) -> None:
    for path in _ENTRY_POINTS[name]:
        class_name, _, function = path.rpartition(".")
        owner = getattr(module, class_name, None) if class_name else module
        if hasattr(owner, function):
            patches.wrap(owner, function, partial(_refusing, name.partition(".")[0]))


def _check(library: str, target: str) -> None:
    __tracebackhide__ = True
    url = urlsplit(target if "://" in target else f"//{target}")
    port = url.port or (443 if url.scheme == "https" else 80)
    policy.check_connect((url.hostname or "unknown", port), library, is_http=True)


def _refusing(library: str, real: Callable[..., Any]) -> Callable[..., Any]:
    def hooked(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        texts = (
            each if isinstance(each, str) else str(getattr(each, "url", ""))
            for each in (*args, *kwargs.values())
        )
        _check(library, next((text for text in texts if ":" in text), ""))
        return real(*args, **kwargs)

    return hooked


def _curl(pycurl: Any, real: Any) -> Any:
    """Return a subclass of pycurl's handle, whose own methods cannot be replaced."""

    class Curl(real):
        def setopt(self, option: int, value: Any, **kwargs: Any) -> Any:
            if option == pycurl.URL:  # `perform` would miss the handles of a `CurlMulti`
                _check("pycurl", value.decode() if isinstance(value, bytes) else value)
            return real.setopt(self, option, value, **kwargs)

    return Curl
