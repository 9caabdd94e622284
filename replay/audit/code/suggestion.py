"""The `capture` command that would replace a double, filled in as far as the code shows."""

import ast
import re

from ....cassettes.model import Step
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.store import capture_commands
from .answers import answer_row, fields
from .doubles import Double
from .resolver import Resolver
from .scopes import Imported
from .sites import BLANK, Request, Sites

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


def capture_command(
    owner: str, kind: str, name: str, request: Request, redactor: Redactor, *, add: bool = False
) -> str:
    """The command for a boundary of some `kind` and `name`. The cassette is named after the `owner`."""
    cassette = re.sub(r"^_*(?:test_?|fake_|mock_)?", "", owner)[:60].replace("_", "-") or "NAME"
    if kind == "process":
        step = Step(argv=tuple(map(_plain, request.argv)) or ("COMMAND",))
    elif kind == "model" and not re.search("(?i)^(?!.*(?:embed|image|audio)).*(?:openai|anthropic)", name):
        step = Step(capture="http", method="POST")  # `capture model` only chats, with those two
    elif kind == "model":
        api = "anthropic" if "anthropic" in name.lower() else "openai"
        step = Step(capture="model", api=api, model=_plain(request.model) or "MODEL", prompt="PROMPT")
    else:
        method = _plain(request.method).upper()
        step = Step(
            capture="http", url=_plain(request.url) or "URL", method=method if method in _VERBS else "GET"
        )
    redactor.learn_record(step)  # code may spell out a key, and a report may be published
    return capture_commands.command(cassette, redactor.shown(step), add=add)


def request_of(double: Double, resolver: Resolver, sites: Sites) -> Request:
    """What a double answers: by its own words, else by the test's assertions, else by the code under test."""
    own = _in_its_own_words(double, resolver, sites)
    reached = [double.site] if double.site else sites.reached_from(double.scope)
    real = {sites.request(site) for site in reached if site.kind == double.kind}
    if not real and double.target:  # the module that the patch names
        module = resolver.sources.find(Imported(double.target.written, 0), double.scope.module)
        real = {
            sites.request(site)
            for site in (sites.in_module(module[0]) if module else ())
            if site.kind == double.kind
        }
    options = [own, *(real if len(real) == 1 else ())]
    return max(options, key=lambda request: _detail(request) * (2 if request is own else 1))


def _in_its_own_words(double: Double, resolver: Resolver, sites: Sites) -> Request:
    requests = [Request()]
    own = [
        (use.node, scope)
        for _, scope in double.parts
        for use in scope.uses
        if use.node in double.ingredients.nodes
    ]
    for node, scope in own:
        if isinstance(node, ast.Call) and (row := answer_row(name := resolver.callee(node, scope))):
            given = dict(fields(node, row))
            route = node.func.value if isinstance(node.func, ast.Attribute) else None
            if isinstance(route, ast.Call) and route.args and row.label in ("respx", "pook"):
                given["@"] = route.args[0]
            address = next(
                (given[key] for key in ("@", "url", "args", "cmd", "command") if key in given), None
            )
            verb = next((part for part in name.upper().split(".") if part in _VERBS), "")
            method = sites.text(given.get("method"), scope) or verb
            requests.append(
                Request(
                    sites.words(address, scope),
                    sites.text(address, scope),
                    method,
                    sites.text(given.get("model"), scope),
                )
            )
    for node, _, _ in double.scope.uses if double.target else ():
        if (
            isinstance(node, ast.Call)
            and node.args
            and re.fullmatch(r"assert_(?:called|awaited)(?:_once)?_with", getattr(node.func, "attr", ""))
        ):
            requests.append(
                Request(
                    sites.words(node.args[0], double.scope),
                    sites.text(node.args[0], double.scope),
                    double.replaces.rpartition(".")[2],
                )
            )
    fitting = (
        each._replace(url="") if double.kind == "process" else each._replace(argv=()) for each in requests
    )
    return max(fitting, key=_detail)


def _detail(request: Request) -> int:
    """How much of a request is spelt out."""
    return len(re.sub(f"{BLANK}\\w*{BLANK}", "", "".join([*request.argv, request.url, request.model])))


def _plain(text: str) -> str:
    """A blank that is a whole word stands bare, and one inside a word in braces."""
    return (
        text.strip(BLANK)
        if re.fullmatch(f"{BLANK}\\w*{BLANK}", text)
        else re.sub(f"{BLANK}(\\w*){BLANK}", r"{\1}", text)
    )
