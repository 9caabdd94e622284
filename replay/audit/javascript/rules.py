"""Read the JavaScript and TypeScript test files, and give each double its row and its finding."""

import datetime as dt
import gc
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ....cassettes._base.quantities import size
from ....cassettes._base.text import as_utf8, printable
from ....cassettes.model.claims import Claim
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.settings import Settings
from ..code.calls.arguments import Request
from ..code.calls.suggestion import capture_command
from ..languages import TEST_CODE, has_a_tests_name
from ..ledger import Finding, Fixture
from ..rules.double_rules import Typed, judge
from .doubles import Finder
from .imports import Imports
from .indirect import Double
from .parsing import first_error, parse
from .tree import CALLS, FUNCTIONS, STRINGS, Module, Node
from .values import Values, written
from .wrappers import Wrappers

_MAX_SIZE = 4 * 2**20
_MINIFIED_LINE, _MAX_LEVELS = 2000, 200
_MAY_HAVE_A_DOUBLE = re.compile(
    rb"(?i)mock|stub|fake|spy|nock|msw|sinon|fetch|exec|spawn|std(?:out|err)|\.reply|\.fn\b|Response|choices|stop_reason"
    rb"|completions|proxyquire|helper|util|support"
)
_RUNNER = re.compile(r"(?:^|\.)[xf]?(?:describe|it|test|suite|context|specify)\b")


class JavaScriptRules:
    """Checks test files. `files` are all of the project's JavaScript and TypeScript."""

    def __init__(
        self,
        settings: Settings,
        as_of: dt.datetime,
        redactor: Redactor,
        files: Sequence[Path],
        tests: Collection[Path],
    ) -> None:
        self._settings, self._as_of, self._redactor = settings, as_of, redactor
        self._tests = tests
        self._modules: dict[Path, Module | None] = {}
        self._errors: dict[Path, tuple[str, int | None]] = {}
        self._claims: dict[Module, dict[int, Claim]] = {}
        self._values = Values(Imports(settings.root, files), self._load)
        wrappers = Wrappers(self._values, [file for file in files if file not in tests], self._load)
        self._finder = Finder(self._values, wrappers, settings.boundaries)

    def doubles(self, file: Path) -> list[tuple[Fixture, Finding | None]]:
        """Return a file's rows, with their findings."""
        gc.collect(0)  # The last test file's tree.
        try:
            module = self._load(file, only_with_doubles=True)
            return list(map(self._judge, self._finder.doubles(module) if module else ()))
        except RecursionError:
            self._errors[file] = "its imports are nested too deeply", None
            return []
        finally:
            # Helpers and the application's files stay, since many tests import them.
            if has_a_tests_name(file) and (done := self._modules.pop(file, None)):
                self._finder.forget(done)
                self._claims.pop(done, None)

    def unread(self, file: Path) -> Finding | None:
        """Return a finding if the search for a file's doubles could not read all of it."""
        if file not in self._errors:
            return None
        cause, line = self._errors[file]
        # No failure, since the file may be valid, in syntax that the grammar does not know.
        fix = "Fix it. If it is valid, look there for typed doubles yourself, or name it in `exclude`."
        message = f"was not read in full, since {cause}"
        return Finding("unread", self._settings.relative(file), message, fix, line, detail=cause)

    def _load(self, file: Path, *, only_with_doubles: bool = False) -> Module | None:
        if file in self._modules:
            return self._modules[file]
        self._modules[file] = None
        try:
            if file.stat().st_size > _MAX_SIZE:
                self._errors[file] = f"it is larger than {size(_MAX_SIZE)}", None
                return None
            source = re.sub(rb"\r\n?", b"\n", as_utf8(file.read_bytes()))
        except OSError as error:
            self._errors[file] = f"it cannot be read: {error.strerror}", None
            return None
        is_test_code = has_a_tests_name(file) or TEST_CODE.search(source)
        if not has_a_tests_name(file) and len(source) > _MINIFIED_LINE * (source.count(b"\n") + 1):
            return None
        tree = parse(source, file.suffix)
        # A test folder may hold broken code on purpose, as input.
        if is_test_code and (line := first_error(tree, source)):
            self._errors[file] = "it has a syntax error, or syntax that the audit does not know", line
        if only_with_doubles and not _MAY_HAVE_A_DOUBLE.search(source) and "__mocks__" not in file.parts:
            return self._modules.pop(file)
        self._modules[file] = Module(file, tree, source, is_test=file in self._tests)
        return self._modules[file]

    def _judge(self, double: Double) -> tuple[Fixture, Finding | None]:
        node, replaces = double.node, printable(double.boundary.name)
        titles = _titles(node)
        name = printable(" > ".join(titles)) or "<module>"
        method = node.callee.get("property") if node.callee else None
        language = "typescript" if "t" in node.module.path.suffix else "javascript"
        path = self._settings.relative(node.module.path)
        fixture = Fixture(
            path, name, "typed", replaces, interactions=1, line=(method or node).line, format=language
        )
        tokens = sorted(token for each in double.answer.nodes if (token := _token(each)))
        claim = next(filter(None, map(self._claim_at, [node, *double.parts, *_data_of(double)])), None)
        typed = Typed(fixture, double.boundary.kind, claim, f"{name} {replaces} {' '.join(tokens)}")
        title = titles[-1] if titles else node.module.path.name.partition(".")[0]
        return judge(
            typed, lambda: self._next_step(double, title), self._settings, self._as_of, self._redactor
        )

    def _next_step(self, double: Double, title: str) -> str:
        title = self._redactor.shown_text(title)
        name = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:6]) or "real"
        wrap = f'wrap the test in tape("{name}", …) from "fieldtape"'
        if command := capture_command(name, self._request(double), self._redactor):
            return command
        return f"Remove the mock, {wrap}, and run it with FIELDTAPE=missing"

    def _request(self, double: Double) -> Request:
        """Return the real call, if a wrapper or an msw handler spells out all of it."""
        is_handler = double.boundary.name == "msw" and double.node.name == "get"
        call = double.node if is_handler else double.boundary.call
        if not call:
            return Request()
        given = [each for each in call.arguments[: 1 if is_handler else None] if each.type not in FUNCTIONS]
        if given and given[-1].type == "object" and self._values.members(given[-1]).keys() <= {"encoding"}:
            given.pop()
        words = [word for each in given for word in (each.children if each.type == "array" else [each])]
        if not words or any(word.type not in STRINGS or word.children for word in words):
            return Request()
        texts = tuple(word.text for word in words)
        if double.boundary.kind == "process":
            is_plain = re.search(r"(?:execFile|spawn|execa)(?:Sync)?\)$", double.boundary.name)
            return (
                Request(texts)
                if is_plain and not re.search(r"\s", texts[0]) and "\\" not in "".join(texts)
                else Request()
            )
        is_get = call.name in ("get", "fetch") and not re.search(r"/:|\*", texts[0])
        return Request(url=texts[0], method="GET") if is_get else Request()

    def _claim_at(self, node: Node) -> Claim | None:
        """Return the claim on or above a node's statement, or above anything that holds it."""
        if node.module not in self._claims:
            self._claims[node.module] = _claims_by_line(node.module)
        claims = self._claims[node.module]
        if not claims or node.type == "program":
            return None
        lines = list(range(node.line, min(node.end, node.line + _MAX_LEVELS) + 1))
        outer = node
        while outer.parent and len(lines) < 2 * _MAX_LEVELS:
            if outer.type != "statement_block":
                lines.append(outer.line)
            outer = outer.parent
        return next((claims[line] for line in lines if line in claims), None)


def _claims_by_line(module: Module) -> dict[int, Claim]:
    """Return each claim by the line of code that it is on, or directly above."""
    claims: dict[int, Claim] = {}
    below: dict[int, int] = {}
    for first, last, text, stands_alone in sorted(module.comments, reverse=True):
        line = below.get(last + 1, last + 1) if stands_alone else first
        if stands_alone:
            below[first] = line
        if found := re.search(r"(?i)fieldtape\s*:\s*claim\b", text):
            words = re.sub(r"\n[ \t]*\*?", " ", text[found.start() :].removesuffix("*/"))
            if claim := Claim.in_comment(f"// {words.strip()}"):
                claims.setdefault(line, claim)
    return claims


def _data_of(double: Double) -> Iterator[Node]:
    """Yield the values of the variables that flow into a double."""
    return (node for node in double.answer.nodes if node.parent and node.parent.type == "variable_declarator")


def _titles(node: Node) -> list[str]:
    """Return the titles of the suites and the test around a node, or the name of its function."""
    titles: list[str] = []
    for function in node.scopes():
        call = function.parent.parent if function.parent and function.parent.type == "arguments" else None
        if call and call.type in CALLS and _RUNNER.search(written(call.callee)):
            titles.append(call.arguments[0].text)
        elif function.type == "function_declaration":
            titles.append(function.name)
    return [title for title in reversed(titles) if title]


def _token(node: Node) -> str:
    """Return a name or a constant in a form that no formatter changes."""
    if node.type != "number":
        return (
            node.text if node.type in STRINGS or node.type.endswith(("identifier", "true", "false")) else ""
        )
    try:
        return str(float(node.text))
    except ValueError:
        return node.text.lower()
