"""Hook vcrpy where it opens a cassette, which markers, decorators, blocks and `vcr.unittest` all come to."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pytest

from ....capture.tape.patches import Patches
from ....cassettes.errors import FieldtapeError
from ..reporting.reports import outbox_of
from . import rewriting
from .session import Run, Session

_Function = Callable[..., Any]
_SESSION = "_fieldtape_session"


class VcrHooks:
    """Gives each vcrpy cassette a `Session`, and tells that which test runs and how it went."""

    def __init__(self, config: pytest.Config) -> None:
        self._run = Run(config, outbox_of(config))
        self._has_failed = False
        self._unsaved: list[Session] = []
        patches = Patches()
        patches.when_imported(["vcr"], partial(self._install, patches))
        config.add_cleanup(patches.undo)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """Note which test is running."""
        self._run.item = item
        try:
            return (yield)
        finally:
            self._run.item = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Save what waited for the test's outcome, and attach the notices to its last report."""
        report = yield
        self._has_failed = report.failed or (report.when != "setup" and self._has_failed)
        if report.when == "teardown":
            self._save_unsaved(self._has_failed)
            self._has_failed = False
            self._run.outbox.attach(report)
        return report

    def _install(self, patches: Patches, _name: str, vcr: Any) -> None:
        load = vcr.cassette.Cassette.load.__func__
        patches.put(vcr.cassette.Cassette, "load", classmethod(self._load(load)))
        patches.wrap(vcr.VCR, "get_merged_config", rewriting.marking_rewrites)
        patches.wrap(vcr.cassette.CassetteContextDecorator, "__enter__", self._enter)
        patches.wrap(vcr.cassette.CassetteContextDecorator, "__exit__", self._exit)

    def _load(self, load: _Function) -> _Function:
        def hooked(cls: type, **options: Any) -> Any:
            __tracebackhide__ = True
            with _without_traceback():
                self._save_unsaved(self._test_has_failed())  # The test may want to read them.
                session = Session(self._run, options)
                cassette = session.load(partial(load, cls))
            setattr(cassette, _SESSION, session)
            return cassette

        return hooked

    @staticmethod
    def _enter(enter: _Function) -> _Function:
        def hooked(block: Any) -> Any:
            __tracebackhide__ = True
            cassette = enter(block)
            if session := getattr(cassette, _SESSION, None):
                setattr(block, _SESSION, session)
                session.begin(cassette)
            return cassette

        return hooked

    def _exit(self, leave: _Function) -> _Function:
        def hooked(block: Any, *error: object) -> Any:
            __tracebackhide__ = True
            session: Session | None = block.__dict__.pop(_SESSION, None)
            if session is None:
                return leave(block, *error)
            try:
                session.end()
            finally:
                leave(block, *error)
            has_failed = any(error) or self._test_has_failed()
            if has_failed and self._run.item:  # A test may expect its block to raise.
                self._unsaved.append(session)
                return None
            with _without_traceback():
                return session.save("its block raised an error" if has_failed else None)

        return hooked

    def _test_has_failed(self) -> bool:
        # unittest keeps a failure to itself until its clean-ups have run.
        return self._has_failed or bool(getattr(self._run.item, "_excinfo", None))

    def _save_unsaved(self, has_failed: bool) -> None:
        while self._unsaved:
            try:
                self._unsaved.pop(0).save("its test failed" if has_failed else None)
            except FieldtapeError as error:
                self._run.outbox.notices.append(("failed", str(error)))


@contextmanager
def _without_traceback() -> Generator[None]:
    try:
        yield
    except FieldtapeError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
