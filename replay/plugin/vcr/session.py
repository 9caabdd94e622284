"""Open one vcrpy cassette, and save what was recorded into it."""

import copy
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import pytest

from ....capture import block
from ....capture.tape.context import call_sites
from ....cassettes._base.runtime import pytest_session
from ....cassettes._base.text import shorten
from ....cassettes.model import Step
from ....cassettes.settings import load_settings
from ...loading import stale_notices
from .. import cassette_names
from ..reporting import reports
from . import matchers, saving
from .fixtures import mode_flag
from .persister import ORIGIN, Persister, existing_path


@dataclass
class Run:
    """What the sessions of one pytest run share."""

    config: pytest.Config
    outbox: reports.Outbox
    item: pytest.Item | None = None
    saved: set[Path] = field(default_factory=set[Path])


class Extras(NamedTuple):
    """What pytest-recording's marker adds to a cassette. It travels in the place of vcrpy's persister."""

    paths: list[Path]
    rewrite: bool


class Session:
    """One use of one cassette. `options` are those that vcrpy would have loaded it with."""

    def __init__(self, run: Run, options: dict[str, Any]) -> None:
        self._run, self._options = run, options
        settings = self._settings = load_settings(start=run.config.rootpath)
        importer = (call_sites.caller(settings) or ".").rpartition(":")[0] or "."
        self._test = cassette_names.test_id(run.item, settings) if run.item else importer
        self._path = Path(str(options["path"])).absolute()
        self._observer: saving.TrafficObserver | None = None
        self._persister: Persister | None = None
        given = options.get("persister")
        if isinstance(given, Extras):
            self._persister = Persister(self._path, given.paths, settings, rewrite=given.rewrite)
        elif given in (None, sys.modules["vcr.config"].FilesystemPersister) and not self._is_scratch():
            # The tests that share a cassette add to what the first has recorded.
            is_rewrite = mode_flag(run.config) == "rewrite"
            is_first = self._path not in run.saved
            self._persister = Persister(self._path, [], settings, rewrite=is_rewrite and is_first)
            if is_rewrite:
                options["record_mode"] = "new_episodes"

    def _is_scratch(self) -> bool:
        """Whether it is a temporary file, which the test itself is likely to look at."""
        if self._path.is_relative_to(self._settings.root):
            return False
        folders = [tempfile.gettempdir(), *(folder() for folder in pytest_session.base_temps)]
        return any(folder and self._path.is_relative_to(folder) for folder in folders)

    def load(self, load: Callable[..., Any]) -> Any:
        """Return the cassette, loaded by vcrpy through our persister unless the suite has its own."""
        options = self._options
        if self._persister:
            options["persister"] = self._persister
        if "match_on" in options:
            options["match_on"] = [*map(matchers.tolerating_redaction, options["match_on"])]
        cassette = load(**options)
        loaded = list(self._persister.fieldtape_cassettes.values()) if self._persister else []
        self._run.outbox.notices += [("stale", notice) for notice in stale_notices(loaded, self._settings)]
        matchers.choose_by_secrets(cassette)
        self._report_changed_requests(cassette)
        return cassette

    def begin(self, cassette: Any) -> None:
        """Watch the real traffic, if there may be any. vcrpy's patches are in place by now."""
        if self._persister and not cassette.write_protected:
            self._observer = saving.TrafficObserver(self._path, self._settings, {}, Step())
            block.begin(self._observer)

    def end(self) -> None:
        """Stop watching."""
        if self._observer:
            block.end(self._observer)

    def save(self, hold: str | None) -> None:
        """Store what was recorded. `hold` is a reason to leave it pending."""
        if not self._persister or not self._observer:
            return
        saved = saving.save(self._persister, self._observer, self._test, self._settings, hold)
        if saved:
            self._run.outbox.notices.append(reports.saved_notice(saved, self._test, self._settings))
            if not saved.pending:
                self._run.saved.add(self._path)

    def _report_changed_requests(self, cassette: Any) -> None:
        """Note each request that has no recording, which an SDK may hide, or one with another body."""
        play, can_play = cassette.play_response, cassette.can_play_response_for

        def can_play_response_for(request: Any) -> Any:
            can = can_play(request)
            if not can and cassette.write_protected and (actual := cassette.filter_request(request)):
                self._note("no match", actual, "has no recording in", existing_path(self._path))
            return can

        def play_response(request: Any) -> Any:
            before = copy.copy(cassette.play_counts)
            response = play(request)
            actual = cassette.filter_request(request)
            for stored in (cassette.data[index][0] for index in cassette.play_counts - before):
                file = getattr(stored, ORIGIN, [self._path])[0]
                if actual and not matchers.same_body(stored, actual):
                    self._note(
                        "body", stored, "was answered from a recording with a different body, in", file
                    )
                elif actual and matchers.has_another_password(stored, actual):
                    self._note(
                        "body", stored, "was answered from a recording with a different password, in", file
                    )
            return response

        cassette.play_response, cassette.can_play_response_for = play_response, can_play_response_for

    def _note(self, heading: str, request: Any, what: str, file: Path) -> None:
        # Neither the query nor a password is shown.
        url = shorten(
            f"{request.scheme}://{urlsplit(str(request.uri)).netloc.rpartition('@')[2]}{request.path}", 100
        )
        test = cassette_names.test_id(self._run.item, self._settings) if self._run.item else self._test
        line = f"{request.method} {url} in {test} {what} {self._settings.relative(file)}"
        self._run.outbox.notices.append((heading, line))
