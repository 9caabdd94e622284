"""Run an audit: find the project's files, and apply the rules to each."""

import datetime as dt
import gc
import os
import re
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...capture.git_dates import GitDates
from ...cassettes._base.text import as_utf8
from ...cassettes.errors import FieldtapeError, Unreadable
from ...cassettes.foreign.har_files import is_zipped_har
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands, names, reading
from .code.doubles import Finder
from .code.resolver import Resolver
from .code.sites import Sites
from .code.sources import Sources
from .languages import JAVASCRIPT, SUFFIXES, is_javascript_test, unread_language
from .ledger import Finding, Fixture, Ledger
from .rules import cassette_rules
from .rules.coverage import Coverage
from .rules.double_rules import DoubleRules
from .rules.orphans import Orphans, belongs_to_one_test
from .rules.verdicts import Verdicts
from .rules.versions import Versions
from .walk import exclusion, project_files, read_start

#: Takes a label and some files, and yields the files. It may show a progress bar.
Progress = Callable[[str, Sequence[Path]], Iterable[Path]]

_MAY_BE_A_CASSETTE = re.compile(
    rb"""(?m)^fieldtape: *\d|(?:^|["'{])(?:http_|grpc_|ws_)?interactions["']? *:"""
    rb"""|^-\s+request:|"log": *\{|\A\[\s*\{\s*"request":"""
)
_MAX_READ_FOR_TESTS, _MAX_READ_FOR_CASSETTES = 2**22, 2**16
_NOT_THE_APPLICATION = ("setup.py", "noxfile.py", "conf.py")


def audit(
    paths: Sequence[str], settings: Settings, as_of: dt.datetime, progress: Progress = lambda _, files: files
) -> Ledger:
    """Audit some files and folders, or with none given, the whole project."""
    with _no_garbage_collection():
        return _Audit([_locate(path, settings) for path in paths], settings, as_of, progress).run()


@contextmanager
def _no_garbage_collection() -> Generator[None]:
    """Syntax trees are millions of objects that all stay. Searching them for cycles would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # What the caller has frozen must stay so.
            gc.freeze()  # With the next line, this makes them old, so that no quick collection visits them.
            gc.unfreeze()
        if was_enabled:
            gc.enable()


class _Audit:
    """Reads the whole project, because any file may be evidence, but reports only on `paths`."""

    def __init__(self, paths: list[Path], settings: Settings, as_of: dt.datetime, progress: Progress) -> None:
        self._is_whole = not paths or settings.root in paths
        self._paths = paths
        self._settings = settings
        self._progress = progress
        self._ledger = Ledger(as_of, settings.root)
        self._named = [path for path in paths if not path.is_dir()]
        found = dict.fromkeys(project_files(settings))
        for path in paths:
            found |= dict.fromkeys(project_files(settings, path) if path.is_dir() else [path])
        self._python = [file for file in found if file.suffix == ".py"]
        # Files in the cassette folder count even if git ignores them.
        excluded = exclusion(settings)
        in_folder = dict.fromkeys(
            file for file in names.cassette_files(settings.dir) if not excluded(file) or file in self._named
        )
        rest = [file for file in found if file.suffix != ".py" and file not in in_folder]
        elsewhere = {file: None for file in rest if self._is_cassette(file)}
        self._cassettes = [file for file in in_folder if file.suffix != ".json" or self._is_cassette(file)]
        self._cassettes += elsewhere
        self._history = GitDates(settings.root)
        self._data_files = [file for file in rest if file not in elsewhere]
        self._redactor = Redactor(settings)
        self._versions = Versions()
        self._coverage = Coverage(self._redactor)
        #: Each sealed cassette, and whether it belongs to one test.
        self._sealed: dict[str, bool] = {}

    def run(self) -> Ledger:
        rules = cassette_rules.CassetteRules(self._settings, self._ledger.as_of)
        for path in self._progress("cassettes", self._cassettes):
            self._check_cassette(path, rules)
            gc.collect(0)  # Unlike a syntax tree, a cassette does not stay.
        self._check_versions()
        self._check_other_languages()
        # A file that the user names counts as a test file, whatever its name, if it defines a test.
        tests = [file for file in self._named if file.suffix == ".py" and _defines_a_test(file)]
        resolver = Resolver(Sources(self._settings.root, self._python, tests))
        sites = Sites(resolver)
        self._check_tests(resolver, sites)
        self._check_application(resolver, sites)
        if self._is_whole:
            self._check_orphans(Orphans(self._settings, resolver))
        self._ledger.sort()
        return self._ledger

    def _is_wanted(self, file: Path) -> bool:
        return not self._paths or any(file.is_relative_to(path) for path in self._paths)

    def _is_cassette(self, file: Path) -> bool:
        """Whether a file may be a cassette. Most YAML and JSON is not, and need not be parsed."""
        if file.suffix == ".zip":
            return is_zipped_har(file)
        if not file.name.lower().endswith(names.READABLE):
            return False
        if file in self._named or file.suffix == ".har":
            return True
        return bool(_MAY_BE_A_CASSETTE.search(as_utf8(read_start(file, _MAX_READ_FOR_CASSETTES))))

    def _check_cassette(self, path: Path, rules: cassette_rules.CassetteRules) -> None:
        settings, ledger, wanted = self._settings, self._ledger, self._is_wanted(path)
        is_pending = names.is_pending(path)
        if wanted and is_pending:
            ledger.findings.append(cassette_rules.pending(path, settings))
        try:
            cassette, document = reading.read_with_document(path, settings, to_rewrite=False, to_list=True)
        except Unreadable as error:
            if wanted and not is_pending and not error.is_no_cassette:
                self._report(*cassette_rules.broken(path, error, settings))
            return
        if is_pending:
            if wanted:
                ledger.findings += rules.secrets(cassette, document)
            return
        if cassette.trust in ("sealed", "foreign"):
            self._coverage.add(cassette)
        if cassette.is_verified:
            shown = settings.relative(path)
            self._versions.add(cassette, shown)
            # VCR tests name cassettes their own way, and a Node test's own is named by its title.
            is_in_a_folder = path.parent != settings.dir
            if not any(step.vcr or (step.node and is_in_a_folder) for step in cassette.recipe):
                self._sealed[shown] = belongs_to_one_test(cassette)
        if wanted:
            fixture, findings = rules.check(self._history.dated(cassette), document)
            self._report(fixture, *findings)

    def _report(self, fixture: Fixture, *findings: Finding | None) -> None:
        self._ledger.fixtures.append(fixture)
        self._ledger.findings += filter(None, findings)

    def _check_versions(self) -> None:
        fixtures = self._ledger.fixtures
        fresh = {fixture.path: index for index, fixture in enumerate(fixtures) if fixture.status == "fresh"}
        # A cassette gets one finding, and "stale" takes precedence over "behind".
        for path, rule, message in sorted(self._versions.outdated(), key=lambda item: item.rule != "stale"):
            if path in fresh:
                index = fresh.pop(path)
                cassette = reading.read(self._settings.root / path, self._settings)
                fix = self._redactor.shown_text(capture_commands.capture_again(cassette, self._settings))
                detail = message.removeprefix(f"is {rule}: ")
                self._ledger.findings.append(Finding(rule, path, message, fix, detail=detail))
                if rule == "stale":
                    fixtures[index] = replace(fixtures[index], status=rule)

    def _check_tests(self, resolver: Resolver, sites: Sites) -> None:
        sources, settings = resolver.sources, self._settings
        wanted = [file for file in self._python if sources.is_test(file) and self._is_wanted(file)]
        modules = list(filter(None, map(sources.module, self._progress("test files", wanted))))
        for file in wanted:
            if file in sources.errors:
                cause, line = sources.errors[file]
                message = f"was not scanned, since it does not parse: {cause}"
                fix = "Fix it, audit with a newer Python, or name it in the `exclude` setting."
                shown = settings.relative(file)
                self._ledger.findings.append(Finding("broken", shown, message, fix, line, detail=cause))
        rules = DoubleRules(settings, self._ledger.as_of, resolver, sites, self._data_files, self._redactor)
        # Even if only some tests are wanted, their doubles may be built in any file that supports tests.
        others = (file for file in self._python if modules and not file.name.startswith("test_"))
        modules += filter(None, map(sources.module, filter(sources.is_test, others)))
        finder = Finder(resolver, sites, list(dict.fromkeys(modules)), settings.boundaries)
        verdicts = Verdicts(settings, self._ledger, self._is_wanted)
        for row in verdicts.rows(finder, sources, rules):
            self._report(*row)
        for path in verdicts.cassettes_in_use():  # These are no orphans.
            self._sealed.pop(path, None)

    def _check_other_languages(self) -> None:
        settings = self._settings
        tests: dict[Path, None] = {}
        for file in (file for file in self._data_files if file.suffix.lower() in SUFFIXES):
            shown, is_named = settings.relative(file), file in self._named
            if is_javascript_test(file, shown, is_named=is_named):
                tests[file] = None
            elif self._is_wanted(file) and (language := unread_language(file, shown, is_named=is_named)):
                message = f"was not read, since the audit does not know {language}"
                fix = "Look for typed doubles yourself, or name such files in the `exclude` setting."
                self._ledger.findings.append(Finding("unread", shown, message, fix, detail=language))
        if wanted := list(filter(self._is_wanted, tests)):
            from .javascript.rules import JavaScriptRules

            files = [file for file in self._data_files if file.suffix in JAVASCRIPT]
            rules = JavaScriptRules(settings, self._ledger.as_of, self._redactor, files, tests)
            for file in self._progress("JavaScript test files", wanted):
                for row in rules.doubles(file):
                    self._report(*row)
                self._ledger.findings += filter(None, [rules.unread(file)])

    def _check_application(self, resolver: Resolver, sites: Sites) -> None:
        wanted = [
            file for file in self._python if self._is_wanted(file) and not resolver.sources.is_test(file)
        ]
        files = [file for file in wanted if file.name not in _NOT_THE_APPLICATION]
        for file in self._progress("application files", files):
            if module := resolver.sources.module(file):
                path = self._settings.relative(file)
                for crossing, finding in self._coverage.check(path, sites.in_module(module), resolver):
                    self._ledger.boundaries.append(crossing)
                    if finding:
                        self._ledger.findings.append(finding)

    def _check_orphans(self, orphans: Orphans) -> None:
        for path, of_one_test in self._sealed.items():
            if reason := orphans.reason(path, of_one_test=of_one_test):
                fix = "Delete it, or rename it with its test. `pytest --fieldtape-prune` deletes all orphans."
                self._ledger.findings.append(Finding("orphan", path, reason, fix))


def _locate(written: str, settings: Settings) -> Path:
    path = Path(os.path.abspath(written))
    if not path.exists() and not os.path.isabs(written):
        path = names.locate(written, settings)
    if not path.exists():
        raise FieldtapeError(
            f"Cannot audit {written}: there is no such file, folder or cassette. Check the path."
        )
    return path


def _defines_a_test(file: Path) -> bool:
    source = as_utf8(read_start(file, _MAX_READ_FOR_TESTS))
    return bool(re.search(rb"(?m)^[ \t]*(?:async )?def test", source))
