"""Build the `capture` command that would replace a double, filled in as far as the code shows."""

import ast
import re
from collections.abc import Iterator

from ....cassettes.model import Step
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.store import capture_commands
from .answers import answer_row, named_arguments
from .arguments import PLACEHOLDER, Arguments, Request, request_at
from .doubles import Double
from .resolver import Resolver
from .scopes import Imported, Scope, method_name
from .sites import Sites

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_MAX_NAME = 60


def capture_command(
    owner: str, kind: str, name: str, request: Request, redactor: Redactor, *, add: bool = False
) -> str:
    """Return the command that captures a boundary call, into a cassette named after the function `owner`."""
    cassette = re.sub(r"^_*(?:test_?|fake_|mock_)?", "", owner)[:_MAX_NAME].replace("_", "-") or "NAME"
    if kind == "process":
        step = Step(argv=tuple(map(_readable, request.argv)) or ("COMMAND",))
    elif kind != "model":
        url, method = _readable(request.url) or "URL", _readable(request.method).upper()
        step = Step(capture="http", url=url, method=method if method in _METHODS else "GET")
    elif re.search("(?i)openai|anthropic", name) and not re.search("(?i)embed|image|audio", name):
        api = "anthropic" if "anthropic" in name.lower() else "openai"
        step = Step(capture="model", api=api, model=_readable(request.model) or "MODEL", prompt="PROMPT")
    else:  # `capture model` supports only the chat APIs of OpenAI and Anthropic.
        step = Step(capture="http", method="POST")
    redactor.learn_record(step)  # The code may contain a key, and the report may be published.
    return capture_commands.command(cassette, redactor.shown(step), add=add)


def request_of(double: Double, resolver: Resolver, sites: Sites) -> Request:
    """Guess the request that a double answers, from the test or else from the code under test."""
    unused = {"url": ""} if double.kind == "process" else {"argv": ()}
    candidates = (request._replace(**unused) for request in _requests_in_test(double, resolver))
    in_test = max([Request(), *candidates], key=_detail)
    called = [double.site] if double.site else sites.called_from(double.scope)
    real = {request_at(site, resolver) for site in called if site.kind == double.kind}
    if not real and double.target:  # Fall back on the module that the patch names.
        found = resolver.sources.find(Imported(double.target.written, 0), double.scope.module)
        in_module = sites.in_module(found[0]) if found else []
        real = {request_at(site, resolver) for site in in_module if site.kind == double.kind}
    # The test's own version is preferred unless the application's says over twice as much.
    in_application = real.pop() if len(real) == 1 else Request()
    return in_application if _detail(in_application) > 2 * _detail(in_test) else in_test


def _requests_in_test(double: Double, resolver: Resolver) -> Iterator[Request]:
    """Yield the requests that the double registers, then those that the test asserts."""
    for _, scope in double.parts:
        for call in scope.calls:
            if call in double.inputs.nodes and (request := _registered(call, scope, resolver)):
                yield request
    if double.target:
        read, verb = Arguments(resolver, double.scope), double.replaces.rpartition(".")[2]
        for call in double.scope.calls:
            if call.args and re.fullmatch(r"assert_(?:called|awaited)(?:_once)?_with", method_name(call)):
                yield Request(read.words(call.args[0]), read.text(call.args[0]), verb)


def _registered(call: ast.Call, scope: Scope, resolver: Resolver) -> Request | None:
    """Return the request in a call such as `responses.get(url, ...)`."""
    name = resolver.callee(call, scope)
    if not (row := answer_row(name)):
        return None
    given = dict(named_arguments(call, row))
    route = call.func.value if isinstance(call.func, ast.Attribute) else None
    if isinstance(route, ast.Call) and route.args and row.label in ("respx", "pook"):
        given["@"] = route.args[0]
    address = next((given[key] for key in ("@", "url", "args", "cmd", "command") if key in given), None)
    verb = next((part for part in name.upper().split(".") if part in _METHODS), "")
    read = Arguments(resolver, scope)
    method = read.text(given.get("method")) or verb
    return Request(read.words(address), read.text(address), method, read.text(given.get("model")))


def _detail(request: Request) -> int:
    """Count the characters of a request that the code spells out."""
    return len(PLACEHOLDER.sub("", "".join([*request.argv, request.url, request.model])))


def _readable(text: str) -> str:
    """Show a placeholder as NAME if it is the whole text, and otherwise as {NAME}."""
    return PLACEHOLDER.sub(r"\1" if PLACEHOLDER.fullmatch(text) else r"{\1}", text)
