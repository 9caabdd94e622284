"""One audit: find the files, and put each before the rules that apply to it."""

import datetime as dt
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ...capture.git_dates import GitDates
from ...cassettes._base.text import as_utf8
from ...cassettes.errors import FieldtapeError, Unreadable
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands, names, reading
from . import cassette_rules
from .code.doubles import Finder
from .code.resolver import Resolver
from .code.sites import Sites
from .code.sources import Sources
from .coverage import Coverage
from .ledger import Finding, Ledger
from .orphans import Orphans, is_a_tests_own
from .typed import TypedRules
from .versions import Versions
from .walk import exclusion, project_files

#: Gives back each of some files, and may show how far it has come.
Progress = Callable[[str, Sequence[Path]], Iterable[Path]]

_MAY_BE_A_CASSETTE = re.compile(
    rb"""(?m)^fieldtape: *\d|(?:^|["'{])(?:http_)?interactions["']? *:"""
    rb"""|^-\s+request:|"log": *\{|\A\[\s*\{\s*"request":"""
)
_NOT_THE_APPLICATION = ("setup.py", "noxfile.py", "conf.py")


def audit(
    places: Sequence[str], settings: Settings, as_of: dt.datetime, progress: Progress = lambda _, files: files
) -> Ledger:
    """Audit some files and folders, or with none given, the whole project."""
    return _Audit([_place(each, settings) for each in places], settings, as_of, progress).run()


class _Audit:
    """The whole project is always read, since it is the evidence. Only what lies in `places` is reported."""

    def __init__(
        self, places: list[Path], settings: Settings, as_of: dt.datetime, progress: Progress
    ) -> None:
        self._is_whole = not places or settings.root in places
        self._places = places
        self._settings = settings
        self._progress = progress
        self._ledger = Ledger(as_of)
        self._named = [place for place in places if not place.is_dir()]
        found = dict.fromkeys(project_files(settings))
        for place in places:
            found |= dict.fromkeys(project_files(settings, place) if place.is_dir() else [place])
        self._python = [file for file in found if file.suffix == ".py"]
        # What lies in the cassette folder counts whether git ignores it or not.
        excluded = exclusion(settings)
        in_folder = dict.fromkeys(
            file for file in names.cassette_files(settings.dir) if not excluded(file) or file in self._named
        )
        rest = [file for file in found if file.suffix != ".py" and file not in in_folder]
        elsewhere = {file: None for file in rest if self._is_cassette(file)}
        self._cassettes = [
            *(file for file in in_folder if file.suffix != ".json" or self._is_cassette(file)),
            *elsewhere,
        ]
        self._history = GitDates(settings.root)
        self._others = [file for file in rest if file not in elsewhere]
        self._redactor = Redactor(settings)
        self._versions, self._coverage = Versions(), Coverage(self._redactor)
        #: Each sealed cassette, and whether it is a test's own.
        self._sealed: dict[str, bool] = {}

    def run(self) -> Ledger:
        rules = cassette_rules.Rules(self._settings, self._ledger.as_of)
        for path in self._progress("cassettes", self._cassettes):
            self._judge_cassette(path, rules)
        self._judge_versions()
        # A file that was named is a test if anything, unless it is plainly the application's.
        tests = [
            file
            for file in self._named
            if file.suffix == ".py" and re.search(rb"(?m)^[ \t]*(?:async )?def test", _head(file, 2**22))
        ]
        resolver = Resolver(Sources(self._settings.root, self._python, tests))
        sites = Sites(resolver)
        self._judge_tests(resolver, sites)
        self._judge_application(resolver.sources, sites)
        if self._is_whole:
            self._judge_use(Orphans(self._settings, resolver))
        self._ledger.sort()
        return self._ledger

    def _is_wanted(self, file: Path) -> bool:
        return not self._places or any(file.is_relative_to(place) for place in self._places)

    def _is_cassette(self, file: Path) -> bool:
        """Most YAML and JSON is something else, and a glance saves parsing it."""
        if not file.name.lower().endswith(names.READABLE):
            return False
        return file in self._named or file.suffix == ".har" or bool(_MAY_BE_A_CASSETTE.search(_head(file)))

    def _judge_cassette(self, path: Path, rules: cassette_rules.Rules) -> None:
        settings, ledger, wanted = self._settings, self._ledger, self._is_wanted(path)
        is_pending = names.is_pending(path)
        ledger.findings += [cassette_rules.pending(path, settings)] if wanted and is_pending else []
        try:
            cassette, document = reading.read_with_document(path, settings, to_rewrite=False)
        except Unreadable as error:
            if wanted and not is_pending and not error.is_no_cassette:
                fixture, finding = cassette_rules.broken(path, error, settings)
                ledger.fixtures.append(fixture)
                ledger.findings.append(finding)
            return
        if is_pending:
            ledger.findings += rules.secrets(cassette, document) if wanted else []
            return
        if cassette.trust in ("sealed", "foreign"):
            self._coverage.note(cassette)
        if cassette.is_verified:
            self._versions.note(cassette, shown := settings.relative(path))
            if not any(step.vcr for step in cassette.recipe):  # those are found by other rules than ours
                self._sealed[shown] = is_a_tests_own(cassette)
        if wanted:
            fixture, findings = rules.judge(self._history.dated(cassette), document)
            ledger.fixtures.append(fixture)
            ledger.findings += findings

    def _judge_versions(self) -> None:
        fixtures = self._ledger.fixtures
        fresh = {fixture.path: index for index, fixture in enumerate(fixtures) if fixture.status == "fresh"}
        for path, rule, message in sorted(self._versions.moved_on(), key=lambda each: each.rule != "stale"):
            if (index := fresh.pop(path, None)) is not None:
                again = capture_commands.capture_again(
                    reading.read(self._settings.root / path, self._settings), self._settings
                )
                fix = self._redactor.shown_text(again)
                self._ledger.findings.append(Finding(rule, path, message, fix))
                if rule == "stale":
                    fixtures[index] = replace(fixtures[index], status=rule)

    def _judge_tests(self, resolver: Resolver, sites: Sites) -> None:
        sources, settings = resolver.sources, self._settings
        wanted = [file for file in self._python if sources.is_test(file) and self._is_wanted(file)]
        modules = [
            module for file in self._progress("test files", wanted) if (module := sources.module(file))
        ]
        for file in wanted:
            if file in sources.faults:
                cause, line = sources.faults[file]
                fix = "Mend it, audit with a newer Python, or name it in the `exclude` setting."
                self._ledger.findings.append(
                    Finding(
                        "broken",
                        settings.relative(file),
                        f"was not scanned, since it does not parse: {cause}",
                        fix,
                        line,
                    )
                )
        by_name: dict[str, list[Path]] = {}
        for file in self._others:
            by_name.setdefault(file.name, []).append(file)
        rules = TypedRules(settings, self._ledger.as_of, resolver, sites, by_name, self._redactor)
        conftests = [conftest for module in modules for conftest in sources.conftests(module)]
        for double in Finder(
            resolver, sites, list(dict.fromkeys([*modules, *conftests])), settings.boundaries
        ).doubles():
            if self._is_wanted(double.scope.module.path):
                fixture, finding = rules.judge(double)
                self._ledger.fixtures.append(fixture)
                self._ledger.findings += filter(None, [finding])

    def _judge_application(self, sources: Sources, sites: Sites) -> None:
        files = [
            file
            for file in self._python
            if not sources.is_test(file) and file.name not in _NOT_THE_APPLICATION and self._is_wanted(file)
        ]
        for file in self._progress("application files", files):
            if module := sources.module(file):
                for crossing, finding in self._coverage.judge(
                    self._settings.relative(file), sites.in_module(module), sites
                ):
                    self._ledger.boundaries.append(crossing)
                    self._ledger.findings += filter(None, [finding])

    def _judge_use(self, orphans: Orphans) -> None:
        for path, own in self._sealed.items():
            if why := orphans.why(path, own=own):
                fix = "Delete it, or rename it with its test. `pytest --fieldtape-prune` deletes all orphans."
                self._ledger.findings.append(Finding("orphan", path, why, fix))


def _place(written: str, settings: Settings) -> Path:
    path = Path(os.path.abspath(written))
    if not path.exists() and (
        os.path.isabs(written) or not (path := names.locate(written, settings)).exists()
    ):
        raise FieldtapeError(
            f"Cannot audit {written}: there is no such file, folder or cassette. Check the path."
        )
    return path


def _head(path: Path, size: int = 2**16) -> bytes:
    try:
        with open(path if path.is_file() else os.devnull, "rb") as file:
            return as_utf8(file.read(size))
    except OSError:
        return b""
