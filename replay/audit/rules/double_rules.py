"""Check each double in the test code: it must have a claim, and the claim must be recent."""

import ast
import datetime as dt
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ....cassettes._base.text import as_utf8, to_text
from ....cassettes.model.claims import Claim
from ....cassettes.redaction.redactor import NO_PATHS, Redactor
from ....cassettes.settings import Settings
from ....cassettes.store import freshness
from ..code.calls.suggestion import capture_command, observe_command, request_of
from ..code.claims import claims_for
from ..code.fakes.double import Double
from ..code.resolver import Resolver
from ..code.scopes import Function, Scope, last_name
from ..code.sites import Sites
from ..ledger import Finding, Fixture

_CLAIM_WITHIN_BYTES = 2000
_BOUNDARY = {"process": "a process", "http": "HTTP", "model": "a model", "function": "a boundary"}


class Typed(NamedTuple):
    """A double in any language. `more` is added to the message about it."""

    fixture: Fixture
    kind: str
    claim: Claim | None
    identity: str
    parts: tuple[tuple[str, str], ...] = ()
    more: str = ""


def judge(
    typed: Typed, next_step: Callable[[], str], settings: Settings, as_of: dt.datetime, redactor: Redactor
) -> tuple[Fixture, Finding | None]:
    """Return a double's ledger entry, and a finding unless a recent claim covers it."""
    fixture, kind, claim, identity, parts, more = typed
    path, line = fixture.path, fixture.line
    if claim and claim.date and not claim.fault(as_of):
        fixture = replace(fixture, status="claimed", captured_at=claim.date, date_source="claim")
        limit = freshness.max_age_of(path, path, settings)
        if not freshness.is_too_old(claim.date, limit, as_of):
            return fixture, None
        message = freshness.too_old(
            "claimed", claim.date, redactor.text(claim.source, NO_PATHS), limit, as_of
        )
        fix = f"check it against its source and give its claim today's date, or: {next_step()}"
        stale = Finding("stale", path, message, fix, line, identity, parts, detail="")
        return replace(fixture, status="stale"), stale
    if claim:
        more += f". Its claim does not count: {claim.fault(as_of)}"
    message = f"invents an answer from {_BOUNDARY[kind]} ({fixture.replaces}){more}"
    return fixture, Finding(
        "typed", path, message, next_step(), line, identity, parts, detail=more.lstrip(",. ")
    )


class DoubleRules:
    """Checks doubles. `data_files` are the project's files that are neither Python nor cassettes."""

    def __init__(
        self,
        settings: Settings,
        as_of: dt.datetime,
        resolver: Resolver,
        sites: Sites,
        data_files: Sequence[Path],
        redactor: Redactor,
    ) -> None:
        self._settings = settings
        self._as_of = as_of
        self._resolver = resolver
        self._sites = sites
        self._data_files: dict[str, list[Path]] = {}
        for file in data_files:
            self._data_files.setdefault(file.name, []).append(file)
        self._redactor = redactor
        self._suggested: set[tuple[object, str]] = set()

    def check(self, double: Double) -> tuple[Fixture, Finding | None]:
        """Return a double's ledger entry, and a finding unless a recent claim covers it."""
        path, line = self._settings.relative(double.scope.module.path), double.node.lineno
        owner = _owner(double)
        files = self._files_read(double)
        claim = next(filter(None, [*claims_for(double), *map(_claim_in, files)]), None)
        fixture = Fixture(
            path, owner.qualified_name, "typed", double.replaces, interactions=1, line=line, format="python"
        )
        identity = _identity(double)
        parts = tuple(
            (self._settings.relative(part.scope.module.path), _identity(part)) for part in double.inner
        )
        more = ""
        if double.inputs.reads_a_file:
            file = self._settings.relative(files[0]) if files else "a file"
            more = f", out of {file}, which has no source"
        typed = Typed(fixture, double.kind, claim, identity, parts, more)
        return judge(
            typed, lambda: self._command(double, owner.name), self._settings, self._as_of, self._redactor
        )

    def _command(self, double: Double, owner: str) -> str:
        if double.kind == "function":
            return "Remove the patch, ask for the `tape` fixture, and run pytest --fieldtape=missing"
        request = request_of(double, self._resolver, self._sites)
        # All the doubles of one test go into one cassette.
        add = bool(owner) and (double.scope.module, owner) in self._suggested
        if command := capture_command(owner, request, self._redactor, add=add):
            self._suggested.add((double.scope.module, owner))
        return command or observe_command(self._settings.relative(double.scope.module.path))

    def _files_read(self, double: Double) -> list[Path]:
        """Return the files that a double reads, where a name matches only one."""
        names = double.inputs.file_names if double.inputs.reads_a_file else []
        matches = (self._data_files.get(name, []) for name in names)
        return [files[0] for files in matches if len(files) == 1]


def _claim_in(file: Path) -> Claim | None:
    """Return a data file's claim, from FILE.claim or from a comment near its top."""
    for path in (file.with_name(f"{file.name}.claim"), file):
        with suppress(OSError), open(path, "rb") as opened:
            text = to_text(as_utf8(opened.read(_CLAIM_WITHIN_BYTES)))
            if claim := Claim.in_comment(text.replace("\r", "")):
                return claim
    return None


def _owner(double: Double) -> Scope:
    functions = [scope for scope in double.scope.outward if isinstance(scope.node, Function)]
    return functions[-1] if functions else double.scope


def _identity(double: Double) -> str:
    return f"{_owner(double).qualified_name} {double.replaces} {_tokens_of(double)}"


def _tokens_of(double: Double) -> str:
    """Return a double's names and constants, which no formatter and no Python version changes."""
    tokens = map(_token, {*ast.walk(double.node), *double.inputs.nodes})
    return " ".join(sorted(token for token in tokens if token))


def _token(node: ast.AST) -> str:
    if not isinstance(node, ast.Constant):
        return last_name(node)
    # Python refuses to print a huge number in decimal.
    return hex(node.value) if type(node.value) is int else ascii(node.value)
