"""Hook each supported library once it is imported.

Hooks patch private APIs. If a library is older than the tests cover, or lacks such an API, its public entry
points refuse every call, so that nothing goes live unseen. Merely importing such a library does no harm.
"""

import os
import re
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import GRPC, HTTP, PROCESS, Kind
from ....cassettes.model import GrpcRequest, HttpRequest, ProcessRequest, Request
from ...tape.patches import Patches
from .refusal import ArgumentParser, refusing


def _url(*args: Any) -> tuple[Kind, Request]:
    urls = (arg if isinstance(arg, str) else str(getattr(arg, "url", "")) for arg in args)
    return HTTP, HttpRequest("GET", next((url for url in urls if "://" in url), "http://unknown"))


def _target(*args: Any) -> tuple[Kind, Request]:
    return GRPC, GrpcRequest(f"grpc://{next((arg for arg in args if isinstance(arg, str)), 'unknown')}/")


def _argv(_loop: object, _protocol: object, *argv: Any) -> tuple[Kind, Request]:
    return PROCESS, ProcessRequest((os.fsdecode(argv[0]) if argv else "",))


def _shell(_loop: object, _protocol: object, line: Any, *_: object) -> tuple[Kind, Request]:
    return PROCESS, ProcessRequest(("/bin/sh", "-c", os.fsdecode(line)))


def _command(_spawn: object, line: Any = "", *_: object) -> tuple[Kind, Request]:
    return PROCESS, ProcessRequest(tuple(os.fsdecode(line or "").split()[:1]) or ("",))


def _popen(_self: object, args: Any = "", *_: object) -> tuple[Kind, Request]:
    return _command(_self, args if isinstance(args, str | bytes | os.PathLike) else next(iter(args), ""))


class Client(NamedTuple):
    """How one module is hooked."""

    #: The function that installs the hook, as "module:name" in this package.
    hook: str
    #: The oldest version that the tests run on, as in tests/oldest.txt.
    oldest: str
    #: The functions that refuse calls if the hook does not fit, each with a parser for its arguments.
    #: In "a or b", the first that exists is used.
    entry_points: Mapping[str, ArgumentParser]


_HTTPX = {
    "HTTPTransport.handle_request or Client.send": _url,
    "AsyncHTTPTransport.handle_async_request or AsyncClient.send": _url,
}
_CURL_CFFI = {"CurlTransport.handle_request": _url, "AsyncCurlTransport.handle_async_request": _url}
_PYREQWEST = {"SyncHttpxTransport.handle_request": _url, "HttpxTransport.handle_async_request": _url}
#: The packages that pip knows by another name.
PROJECTS = {"grpc": "grpcio"}
CLIENTS = {
    # http.client is under urllib, urllib3, requests, botocore and httplib2.
    "http.client": Client("http_client_hook:install", "", {"HTTPConnection.putrequest": _url}),
    "urllib3.connection": Client("urllib3_future_hook:install", "", {}),
    "urllib3_future.connection": Client("urllib3_future_hook:install", "", {}),
    "httpx": Client("httpx_hook:install", "0.25", _HTTPX),
    "httpx2": Client("httpx_hook:install", "2.0", _HTTPX),
    "aiohttp": Client("aiohttp_hook:install", "3.9", {"BaseConnector.connect": _url}),
    "tornado.simple_httpclient": Client("tornado_hook:install", "6.2", {"SimpleAsyncHTTPClient.fetch": _url}),
    "tornado.curl_httpclient": Client(
        "vcrpy_hook:install_tornado", "6.2", {"CurlAsyncHTTPClient.fetch": _url}
    ),
    "httpx_curl_cffi": Client("vcrpy_hook:install_curl_cffi", "", _CURL_CFFI),
    "pyreqwest.compatibility.httpx": Client("vcrpy_hook:install_pyreqwest", "", _PYREQWEST),
    "websockets.asyncio.client": Client("websockets_hook:install_async", "15.0", {"connect.__init__": _url}),
    "websockets.sync.client": Client("websockets_hook:install_sync", "17.1", {"parse_uri": _url}),
    "grpc._channel": Client("grpc_hook:install", "1.60", {"Channel.__init__": _target}),
    "grpc.aio": Client(
        "grpc_hook:install_async", "1.60", {"insecure_channel": _target, "secure_channel": _target}
    ),
    "pexpect": Client("pexpect_hook:install", "4.8", {"spawn.__init__": _command}),
    "gevent.subprocess": Client("gevent_hook:install", "", {"Popen.__init__": _popen}),
    "uvloop": Client(
        "uvloop_hook:install", "0.18", {"Loop.subprocess_exec": _argv, "Loop.subprocess_shell": _shell}
    ),
}


def install(patches: Patches) -> None:
    """Hook the libraries that are imported already, and the others when they are."""
    patches.when_imported(CLIENTS, partial(_hook, patches))


def _hook(patches: Patches, name: str, module: Any) -> None:
    client = CLIENTS[name]
    if name == "pexpect" and not hasattr(module, "spawn"):  # it has none on Windows
        return None
    package = name.partition(".")[0]
    version = _version(sys.modules.get(package, module))
    package = PROJECTS.get(package, package)
    if version and _major_minor(version) < _major_minor(client.oldest):
        cause = f"fieldtape needs {package} {client.oldest} or later for it, and this is {version}"
        fix = f"Upgrade it: pip install -U {package}"
    else:
        try:
            return _installer(client.hook)(patches, module)
        except AttributeError as error:
            cause = f"{package} {version} is not built as fieldtape expects ({error})".replace("  ", " ")
            fix = f"Upgrade fieldtape, or install an earlier {package}"
    targets = [(_resolve(module, path), parse) for path, parse in client.entry_points.items()]
    if not version and not any(target for target, _ in targets):
        return None  # an unrelated module with the same name
    for target, parse in targets:
        if not target:
            raise FieldtapeError(f"No tape can cover {name}: {cause}.\n{fix}.")
        patches.wrap(*target, partial(refusing, cause, fix, parse))
    return None


def _resolve(module: Any, entry_point: str) -> tuple[Any, str] | None:
    for path in entry_point.split(" or "):
        owner_name, _, attribute = path.rpartition(".")
        owner = getattr(module, owner_name, None) if owner_name else module
        if owner and hasattr(owner, attribute):
            return owner, attribute
    return None


@cache
def _installer(hook: str) -> Callable[[Patches, Any], None]:
    module, _, function = hook.partition(":")
    return getattr(import_module(f".{module}", __package__), function)


def _version(package: Any) -> str:
    names: dict[str, object] = package.__dict__
    version = names.get("__version__") or names.get("version")
    return version if isinstance(version, str) else ""


@cache
def _major_minor(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))
