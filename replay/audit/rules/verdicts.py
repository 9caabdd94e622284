"""Give each double's row the verdict of the cassettes, and add a row for each that only a run has seen."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ....cassettes._base.text import printable, shell_word, shorten
from ....cassettes.errors import FieldtapeError
from ....cassettes.settings import Settings
from ....cassettes.store import capture_commands, freshness
from ...doubles import kept, last_run
from ...doubles.asking import globs
from ...doubles.judging import OBSERVE, Verdict
from ...doubles.observation import Place
from ...doubles.verdicts import Doubles, Judged, worst
from ..code.doubles import Double, Finder
from ..code.sources import Sources
from ..ledger import Finding, Fixture, Ledger
from .double_rules import DoubleRules

_Row = tuple[Fixture, Finding | None]
_Rows = dict[Place, dict[Double, None]]
_WIDEST_CALL = 200


class Verdicts:
    """Judges offline, by the committed observations and those of the last run."""

    def __init__(self, settings: Settings, ledger: Ledger, is_wanted: Callable[[Path], bool]) -> None:
        self._settings = settings
        self._ledger = ledger
        self._is_wanted = is_wanted
        self._stale = {row.path for row in ledger.fixtures if row.status == "stale"}
        self._doubles = Doubles(settings, self._last_run(), self._kept())

    def cassettes_in_use(self) -> set[str]:
        """Return the path of each cassette that a double is judged by."""
        return {path for double in self._doubles for path in self._doubles.cassettes_of(double)}

    def rows(self, finder: Finder, sources: Sources, rules: DoubleRules) -> Iterator[_Row]:
        """Yield one row for each double, with its finding."""
        scanned = finder.doubles()
        index = _Index(scanned, self._settings)
        judged: dict[Double, list[Judged]] = {double: [] for double in scanned}
        unseen: dict[Place, list[Judged]] = {}
        for double in self._doubles:
            rows = index.rows_for(double, self._doubles)
            for row in rows:
                judged[row].append(double)
            if not rows and _says_something(double):
                unseen.setdefault(double.place, []).append(double)
        for first, *others in unseen.values():
            if module := sources.module(self._settings.root / first.place.path):
                name, node = first.typed_at.block.name, first.typed_at.node
                scope = next(
                    (each for each in module.scopes.values() if each.qualified_name == name), module.top
                )
                statement = node if isinstance(node, ast.stmt) else ast.copy_location(ast.Expr(node), node)
                judged[finder.observed(first.answers[0].observation.replaces, statement, scope)] = [
                    first,
                    *others,
                ]
        for double, found in judged.items():
            if self._is_wanted(double.scope.module.path):
                row = rules.check(double)
                yield self._with_verdict(*row, found) if found else row

    def _last_run(self) -> list[last_run.Observed]:
        try:
            return last_run.load(self._settings) or []
        except FieldtapeError:
            self._damaged(
                self._settings.root / last_run.FILE, None, f"Delete it, or write it again: {OBSERVE}"
            )
            return []

    def _kept(self) -> list[last_run.Observed]:
        answers, line = kept.load(self._settings)
        if line:
            fix = f"Write it again: {OBSERVE}; fieldtape capture doubles"
            self._damaged(kept.path_of(self._settings), line, fix)
        return answers

    def _damaged(self, path: Path, line: int | None, fix: str) -> None:
        if self._is_wanted(path):
            cause = "it is cut, has a merge conflict, or is from another release"
            shown = self._settings.relative(path)
            self._ledger.findings.append(
                Finding("broken", shown, f"cannot be read: {cause}", fix, line, detail=cause)
            )

    def _with_verdict(self, fixture: Fixture, finding: Finding | None, doubles: Sequence[Judged]) -> _Row:
        verdicts = [verdict for double in doubles for verdict in double.verdicts]
        verdict = worst(verdicts) if verdicts else None
        if verdict and verdict.judgement.status == "contradicted":
            typed_at = next(each.place for each in doubles if any(one is verdict for one in each.verdicts))
            return self._dated(fixture, "contradicted", [verdict]), self._contradiction(
                fixture, verdict, typed_at
            )
        # A helper's row stands for all its callers, so one that was edited takes its verdict away.
        is_edited = not all(double.verdicts for double in doubles)
        if verdict and verdict.judgement.status == "confirmed" and not is_edited:
            stale = self._staleness(fixture, verdicts)
            if stale and not finding:  # Its claim is still fresh.
                return fixture, None
            return self._dated(fixture, "stale" if stale else "confirmed", verdicts), stale
        if not finding or finding.rule != "typed":
            return fixture, finding
        verdict = None if is_edited else verdict
        reason, fix = self._why_typed(verdict)
        return fixture, replace(
            finding,
            message=f"{finding.message}; {printable(reason)}",
            fix=fix,
            detail="; ".join(filter(None, [finding.detail, printable(reason)])),
            is_observed=bool(verdict and (verdict.missing or not verdict.needs_a_run)),
        )

    def _why_typed(self, verdict: Verdict | None) -> tuple[str, str]:
        if not verdict:
            return "it was edited after it was observed", f"{OBSERVE}; fieldtape capture doubles"
        reason = shorten(verdict.judgement.reason, 2 * _WIDEST_CALL)
        if verdict.missing:
            glob = globs.suggested(verdict.missing[0], self._doubles.recordings.identities)
            command = f"fieldtape capture doubles --allow {shell_word(glob)}"
            return reason, command if verdict.answer.run else f"{OBSERVE}; {command}"
        if verdict.needs_a_run:
            return reason, f"{OBSERVE}; fieldtape capture doubles"
        return reason, "Record its test with @pytest.mark.fieldtape, or give the double a claim"

    def _contradiction(self, fixture: Fixture, verdict: Verdict, typed_at: Place) -> Finding:
        call = shorten(printable(verdict.title), _WIDEST_CALL)
        typed, real = (
            printable(side.rstrip(".")) for side in (verdict.judgement.typed, verdict.judgement.real)
        )
        message = f"is contradicted by {call}. typed: {typed}. real: {real}"
        if typed_at != (fixture.path, fixture.line):  # The row is a helper's.
            message += f". That answer is given at {printable(typed_at.path)}:{typed_at.line}"
        identity = f"{fixture.name} {verdict.answer.fingerprint}"
        fix = printable(self._doubles.mend(verdict))
        return Finding(
            "contradicted",
            fixture.path,
            message,
            fix,
            fixture.line,
            identity,
            call=call,
            typed=typed,
            real=real,
            detail="",
        )

    def _staleness(self, fixture: Fixture, verdicts: Sequence[Verdict]) -> Finding | None:
        settings, as_of = self._settings, self._ledger.as_of
        for cassette in (found.cassette for verdict in verdicts for found in verdict.found):
            shown = settings.relative(cassette.path)
            if shown in self._stale or freshness.status(cassette, settings, as_of) == "stale":
                message = f"was confirmed by {shown}, which is stale"
                is_ours = cassette.name.startswith(f"{kept.FOLDER}/")
                fix = (
                    "fieldtape refresh --stale"
                    if is_ours
                    else capture_commands.capture_again(cassette, settings)
                )
                return Finding("stale", fixture.path, message, fix, fixture.line, f"{fixture.name} {shown}")
        return None

    def _dated(self, fixture: Fixture, status: str, verdicts: Sequence[Verdict]) -> Fixture:
        oldest = min(found.call.captured_at for verdict in verdicts for found in verdict.found)
        return replace(fixture, status=status, captured_at=oldest, date_source="capture")


class _Index:
    """Finds the scan's rows for an observed double, by the statements that they share."""

    def __init__(self, scanned: Sequence[Double], settings: Settings) -> None:
        #: The rows by the statement that supplies the answer, by their others in the same function, and by
        #: those in a helper or a fixture, which many rows may share.
        self._own: _Rows = {}
        self._near: _Rows = {}
        self._shared: _Rows = {}
        for double in scanned:
            parts = [(self._own, double.statement, double.node, double.scope)]
            for statement, scope in double.parts:
                parts.append(
                    (self._near if scope is double.scope else self._shared, statement, statement, scope)
                )
            for rows, statement, node, scope in parts:
                for line in _lines(statement, node):
                    rows.setdefault(Place(settings.relative(scope.module.path), line), {})[double] = None

    def rows_for(self, double: Judged, doubles: Doubles) -> list[Double]:
        name = double.answers[0].observation.replaces.rpartition(".")[2]
        places = [statement.place for statement in double.statements]
        rows: list[Double] = []
        for place in places:
            found = self._own.get(place) or self._near.get(place, {})
            rows += [row for row in found if name in row.replaces] or found  # One `with` may hold several.
        if not rows:
            tests = {each.observation.test.partition("[")[0].rpartition("::")[2] for each in double.answers}
            sharing = (row for place in places for row in self._shared.get(place, ()))
            rows = [
                row for row in sharing if row.scope.name in tests or not row.scope.name.startswith("test")
            ]
        if not rows:
            feeding = (
                each for first in double.statements for each in doubles.fingerprints.source.feeding(first)
            )
            lines = (Place(each.place.path, line) for each in feeding for line in each.lines)
            rows = [row for line in lines for row in self._own.get(line, ())]
        return list(dict.fromkeys(rows))


def _lines(statement: ast.stmt, node: ast.stmt | ast.expr) -> set[int]:
    """Return the lines at which a run may have met a node: its statement's, or else its decorator's."""
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    around = [
        each
        for each in decorators
        if node is statement or each.lineno <= node.lineno <= (each.end_lineno or 0)
    ]
    return {each.lineno for each in around} or {statement.lineno}


def _says_something(double: Judged) -> bool:
    """Whether a double gave more than a bare exit code."""
    seen = [answer.observation for answer in double.answers]
    return any(
        each.returned or any(call.url or call.stdout or call.stderr for call in each.calls) for each in seen
    )
