"""Suggest how to capture the real answer. A command is suggested only if it runs as printed."""

import ast
import re
from collections.abc import Iterator

from .....cassettes._base.text import shell_word
from .....cassettes.model import Step
from .....cassettes.redaction.redactor import Redactor
from .....cassettes.store import capture_commands
from ..fakes.answers import answer_row, named_arguments
from ..fakes.double import Double
from ..resolver import Resolver
from ..scopes import Scope, method_name
from ..sites import Sites
from .arguments import UNKNOWN_TEXT, Arguments, Request, request_at

_MAX_NAME = 60
_MAX_LINE = 1000
_PUBLIC_URL = re.compile(r"https?://(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:[/?]\S*)?")
_MADE_UP_HOST = re.compile(r"(?i)\bexample\.|localhost|\.(?:example|test|invalid|local|internal)(?:[:/?]|$)")
# In a test, a path, an address or one of these words is most likely invented.
_MADE_UP_WORD = re.compile(r"(?i)[/\\@]|\w\.\w|foo|bar|baz|fake|dummy|mock|test|some|my|abc|123|key|token")


def observe_command(path: str) -> str:
    """Return the two commands that find a double's real call by running the tests in `path`."""
    is_test_file = re.search(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$", path)
    tests = f" {shell_word(path)}" if is_test_file else ""
    return f"pytest --fieldtape-doubles{tests} && fieldtape capture doubles"


def capture_command(owner: str, request: Request, redactor: Redactor, *, add: bool = False) -> str | None:
    """Return the command that captures a request into a cassette named after `owner`, if it is all known."""
    line = " ".join([*request.argv, request.url])
    if request.has_more or len(line) > _MAX_LINE or not line.isprintable() or _MADE_UP_HOST.search(line):
        return None
    if request.argv and request.argv[0] and not re.search(r"\{\w*\}|%s", line):
        step = Step(argv=request.argv)
    elif request.method == "GET" and _PUBLIC_URL.fullmatch(request.url):
        step = Step(capture="http", url=request.url, method="GET")
    else:
        return None
    redactor.learn_record(step)  # The code may contain a key, and the report may be published.
    if redactor.shown(step) != step:
        return None
    words = re.findall(r"[A-Za-z0-9]+", re.sub(r"^_*(?:test_?|fake_|mock_)?", "", owner)[:_MAX_NAME])
    return capture_commands.command("-".join(words) or "real", step, add=add)


def request_of(double: Double, resolver: Resolver, sites: Sites) -> Request:
    """Return the request that a double answers, or an empty one if the code leaves any doubt."""
    # A generic wrapper gets its arguments from the code under test.
    reached = [site for site in sites.called_from(double.scope) if site.kind == double.kind]
    reached = [site for site in reached if not site.scope.module.is_test]
    if double.site:
        own = request_at(double.site, resolver)
        if UNKNOWN_TEXT not in " ".join([*own.argv, own.url]):
            return own
        wrapper = double.site.through[0][0].scope if double.site.through else double.site.scope
        reached = [site for site in reached if any(function is wrapper for _, function in site.through)]
    elif double.target:
        reached = [site for site in reached if site.name.startswith(double.replaces)]
    real = {request_at(site, resolver) for site in reached}
    if named := next(_requests_in_test(double, resolver), None):
        is_plausible = len(named.argv) > 1 and not _MADE_UP_WORD.search(" ".join(named.argv))
        return named if named in real or is_plausible else Request()
    return real.pop() if len(real) == 1 else Request()


def _requests_in_test(double: Double, resolver: Resolver) -> Iterator[Request]:
    """Yield the requests that the double registers, then the commands that the test asserts."""
    if isinstance(double.node, ast.Call) and (request := _registered(double.node, double.scope, resolver)):
        yield request
    if double.target and double.kind == "process" and not double.site:
        for call in double.scope.calls:
            is_check = re.fullmatch(r"assert_(?:called|awaited)(?:_once)?_with", method_name(call))
            if is_check and call.args and resolver.value(call.func, double.scope).root == double.mock:
                yield Request(Arguments(resolver).words(call.args[0], double.scope))


def _registered(call: ast.Call, scope: Scope, resolver: Resolver) -> Request | None:
    """Return the request in a call such as `responses.get(url, ...)`."""
    name = resolver.callee(call, scope)
    row = answer_row(name)
    if not row or row.label == "subprocess":  # The command in a result is seldom the whole one.
        return None
    given = dict(named_arguments(call, row))
    route = call.func.value if isinstance(call.func, ast.Attribute) else None
    if isinstance(route, ast.Call) and route.args and row.label in ("respx", "pook"):
        given["@"] = route.args[0]
    address = next((given[key] for key in ("@", "url", "command") if key in given), None)
    if address is None:
        return None
    read = Arguments(resolver)
    if row.kind == "process":
        return Request(read.words(address, scope))
    return Request(url=read.text(address, scope), method="GET")
