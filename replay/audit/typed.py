"""The rules for doubles in test code."""

import ast
import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...cassettes._base.text import as_utf8, to_text
from ...cassettes.model.claims import Claim
from ...cassettes.redaction.redactor import NO_PATHS, Redactor
from ...cassettes.settings import Settings
from ...cassettes.store import freshness
from .code.claimed import claims_for
from .code.doubles import Double
from .code.resolver import Resolver
from .code.sites import Sites
from .code.suggestion import capture_command, request_of
from .ledger import Finding, Fixture

_BOUNDARY = {"process": "a process", "http": "HTTP", "model": "a model", "function": "a boundary"}


class TypedRules:
    """Judges doubles. `loose_files` are the project's other files, by name."""

    def __init__(
        self,
        settings: Settings,
        as_of: dt.datetime,
        resolver: Resolver,
        sites: Sites,
        loose_files: Mapping[str, Sequence[Path]],
        redactor: Redactor,
    ) -> None:
        self._settings = settings
        self._as_of = as_of
        self._resolver = resolver
        self._sites = sites
        self._loose_files = loose_files
        self._redactor = redactor
        self._suggested: set[tuple[object, str]] = set()

    def judge(self, double: Double) -> tuple[Fixture, Finding | None]:
        """A double's line in the ledger, and its finding unless a young claim covers it."""
        path, line = self._settings.relative(double.scope.module.path), double.node.lineno
        owner = next(
            (
                scope
                for scope in reversed(double.scope.outward)
                if isinstance(scope.node, ast.FunctionDef | ast.AsyncFunctionDef)
            ),
            double.scope,
        )
        files = list(self._files_read(double))
        claims = [*claims_for(double), *filter(None, map(_claim_in, files))]
        identity = f"{owner.qualified_name} {double.replaces} {_words_of(double)}"

        def entry(status: str, date: dt.datetime | None = None) -> Fixture:
            return Fixture(
                path, owner.qualified_name, status, double.replaces, date, date and "claim", 1, line, "python"
            )

        claim = claims[0] if claims else None
        if claim and claim.date and not claim.fault(self._as_of):
            limit = freshness.max_age_of(path, path, self._settings)
            if not freshness.is_too_old(claim.date, limit, self._as_of):
                return entry("claimed", claim.date), None
            message = freshness.too_old(
                "claimed", claim.date, self._redactor.text(claim.source, NO_PATHS), limit, self._as_of
            )
            command = self._command(double, owner.name)
            fix = f"check it against its source and give its claim today's date, or: {command}"
            return entry("stale", claim.date), Finding("stale", path, message, fix, line, identity)
        message = f"invents an answer from {_BOUNDARY[double.kind]} ({double.replaces})"
        if double.ingredients.reads_a_file:
            message += (
                f", out of {self._settings.relative(files[0]) if files else 'a file'}, which has no source"
            )
        if claim:
            message += f". Its claim does not count: {claim.fault(self._as_of)}"
        return entry("typed"), Finding(
            "typed", path, message, self._command(double, owner.name), line, identity
        )

    def _command(self, double: Double, owner: str) -> str:
        if double.kind == "function":
            return "Remove the patch, ask for the `tape` fixture, and run pytest --fieldtape=missing"
        request = request_of(double, self._resolver, self._sites)
        add = (double.scope.module, owner) in self._suggested and bool(
            owner
        )  # one cassette for a test's doubles
        self._suggested.add((double.scope.module, owner))
        return capture_command(owner, double.kind, double.replaces, request, self._redactor, add=add)

    def _files_read(self, double: Double) -> Iterator[Path]:
        for name in double.ingredients.file_names if double.ingredients.reads_a_file else ():
            if len(files := self._loose_files.get(name, ())) == 1:
                yield files[0]


def _claim_in(file: Path) -> Claim | None:
    """A loose file's claim: in a comment near its top, or in FILE.claim if its format has no comments."""
    for place in (file.with_name(f"{file.name}.claim"), file):
        with suppress(OSError), open(place, "rb") as opened:
            if claim := Claim.in_comment(to_text(as_utf8(opened.read(2000))).replace("\r", "")):
                return claim
    return None


def _words_of(double: Double) -> str:
    """A double's names and constants, which no formatter and no Python version changes."""
    parts = (
        getattr(each, "id", None)
        or getattr(each, "attr", None)
        or (_constant(each.value) if isinstance(each, ast.Constant) else "")
        for each in {*ast.walk(double.node), *double.ingredients.nodes}
    )
    return " ".join(sorted(part for part in parts if part))


def _constant(value: object) -> str:
    return (
        hex(value) if type(value) is int else ascii(value)
    )  # Python refuses to print a huge number in decimal
