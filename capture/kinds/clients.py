"""The libraries that are hooked once they are loaded, and what happens where a hook does not fit.

Hooks rest on private parts. If a library is older than the tests cover, or lacks such a part, its public
entrances refuse every call, so that nothing goes live unseen. A library that is only imported does no harm.
"""

import re
import sys
from collections.abc import Callable
from functools import cache, partial, reduce
from importlib import import_module
from typing import Any, NamedTuple

from ...cassettes.errors import FieldtapeError
from ...cassettes.protocols import HTTP, PROCESS
from .. import stack
from ..patches import Patches


class Client(NamedTuple):
    """How one module is hooked."""

    #: The function that installs the hook, as "module:name" from here.
    hook: str
    #: The oldest version that the tests run on, as in tests/oldest.txt.
    oldest: str
    #: What refuses calls if the hook does not fit. Each takes a URL, a request or a command.
    entrances: tuple[str, ...]


_HTTPX = ("Client.send", "AsyncClient.send")
CLIENTS = {
    # http.client is under urllib, urllib3, requests, botocore and httplib2.
    "http.client": Client("http.http_client_hook:install", "", ("HTTPConnection.putrequest",)),
    "requests.adapters": Client("http.requests_hook:install", "2.30", ()),
    "httpx": Client("http.httpx_hook:install", "0.25", _HTTPX),
    "httpx2": Client("http.httpx_hook:install", "2.0", _HTTPX),
    "aiohttp": Client("http.aiohttp_hook:install", "3.9", ("BaseConnector.connect",)),
    "tornado.simple_httpclient": Client("http.tornado_hook:install", "6.2", ("SimpleAsyncHTTPClient.fetch",)),
    "websockets.asyncio.client": Client(
        "websocket.websockets_hook:install_async", "15.0", ("connect.__init__",)
    ),
    "websockets.sync.client": Client("websocket.websockets_hook:install_sync", "17.1", ("parse_uri",)),
    "pexpect": Client("terminal.pexpect_hook:install", "4.8", ("spawn.__init__",)),
    "uvloop": Client(
        "process.uvloop_hook:install", "0.18", ("Loop.subprocess_exec", "Loop.subprocess_shell")
    ),
}


def install(patches: Patches) -> None:
    """Hook each library that is loaded, and each other one if it ever is."""
    patches.when_imported(CLIENTS, partial(_hook, patches))


def _hook(patches: Patches, name: str, module: Any) -> None:
    client = CLIENTS[name]
    if name == "pexpect" and not hasattr(module, "spawn"):  # it has none on Windows
        return None
    package, version = _release(name, module)
    if version and _numbers(version) < _numbers(client.oldest):
        cause = f"fieldtape needs {package} {client.oldest} or later for it, and this is {version}"
        fix = f"Upgrade it: pip install -U {package}"
    else:
        try:
            return _installer(client.hook)(patches, module)
        except AttributeError as error:
            cause = f"{package} {version} is not built as fieldtape expects ({error})".replace("  ", " ")
            fix = f"Upgrade fieldtape, or install an earlier {package}"
    for entrance in client.entrances:
        *path, attribute = entrance.split(".")
        try:
            patches.wrap(reduce(getattr, path, module), attribute, partial(_refusing, cause, fix))
        except AttributeError:
            raise FieldtapeError(f"No tape can cover {name}: {cause}.\n{fix}.") from None
    return None


@cache
def _installer(hook: str) -> Callable[[Patches, Any], None]:
    module, _, function = hook.partition(":")
    return getattr(import_module(f".{module}", __package__), function)


def _release(name: str, module: Any) -> tuple[str, str]:
    known = vars(sys.modules.get(top := name.partition(".")[0], module))
    version = known.get("__version__") or known.get("version")
    return top, version if isinstance(version, str) else ""


@cache
def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def _refusing(cause: str, fix: str, real: Callable[..., Any]) -> Callable[..., Any]:
    def refuse(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if not (tape := stack.current()):
            return real(*args, **kwargs)
        given = (
            each if isinstance(each, str) else getattr(each, "url", None)
            for each in (*args, *kwargs.values())
        )
        target = str(next(filter(None, given), "")).strip() or "?"
        kind, request = (HTTP, {"url": target}) if "://" in target else (PROCESS, {"argv": target.split()})
        if tape.lets_through(kind, request):
            return real(*args, **kwargs)
        subject = kind.subject(request)
        raise tape.miss(
            f"This call cannot be recorded or replayed, so it was not made: {cause}.\n\n  {subject}\n\n"
            f"{fix}. To let it run for real: passthrough=[{subject!r}]"
        )

    return refuse
