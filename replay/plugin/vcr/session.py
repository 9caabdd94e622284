"""Open one test's vcrpy cassette, and save what the test recorded."""

import copy
import hashlib
import inspect
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pytest
import vcr  # pyright: ignore[reportMissingTypeStubs]

from ....capture import block
from ....cassettes._base.quantities import count
from ....cassettes._base.text import shorten, suggestion
from ....cassettes.errors import FieldtapeError
from ....cassettes.model import Step
from ....cassettes.settings import load_settings
from ....cassettes.store import pending_captures
from ...loading import stale_notices
from .. import cassette_names
from . import matchers, rewriting, saving
from .persister import ORIGIN, Persister

# Options that `use_cassette` or pytest-recording take, besides those of `vcr.VCR`.
_USE_CASSETTE_OPTIONS = ("allow_playback_repeats", "additional_matchers", "persister")
_BLOCKING_OPTIONS = ("allowed_hosts", "allow_private_ips")
_MAX_FILE_NAME = 255
_VCR: Any = vcr.VCR  # vcrpy has no type annotations


class VcrSession:
    """One test's use of vcrpy. `notices` collects lines for pytest's summary."""

    def __init__(
        self, item: pytest.Item, folder: str, name: str, extras: Sequence[str], options: dict[str, Any]
    ) -> None:
        known = [*inspect.signature(_VCR).parameters, *_USE_CASSETTE_OPTIONS, *_BLOCKING_OPTIONS]
        if unknown := options.keys() - set(known):
            option = min(unknown)
            hint = suggestion(option, known) or " Remove it from the marker or from vcr_config."
            raise FieldtapeError(f"The vcr option {option!r} is not supported.{hint}")
        self.notices: list[tuple[str, str]] = []
        self._item = item
        self._folder = folder
        self._settings = load_settings(start=item.config.rootpath)
        self._test = cassette_names.test_id(item, self._settings)
        self._options = dict(options)
        rewrite = options["record_mode"] == "rewrite"
        self._options["record_mode"] = "new_episodes" if rewrite else options["record_mode"]
        self._persister = Persister(
            [Path(folder, extra) for extra in extras], self._settings, rewrite=rewrite
        )
        self._name = _shorten_file_name(name, options.get("serializer", ".yaml"))

    @contextmanager
    def cassette(self, has_failed: Callable[[], bool]) -> Generator[Any]:
        """Serve the test, and afterwards store what it recorded."""
        suffix = _VCR.ensure_suffix(f".{self._options.get('serializer', 'yaml')}")
        recorder = _VCR(
            path_transformer=suffix,
            cassette_library_dir=self._folder,
            record_mode=self._options["record_mode"],
        )
        recorder.register_persister(self._persister)
        self._item.config.hook.pytest_recording_configure(config=self._item.config, vcr=recorder)
        wrap = matchers.tolerating_redaction
        recorder.matchers = {name: wrap(matcher) for name, matcher in recorder.matchers.items()}
        options = dict(self._options)
        observer = None
        default = options.get("before_record", recorder.before_record_request)
        if hooks := options.get("before_record_request", default):
            options["before_record_request"] = rewriting.marking_rewrites(hooks)
        with recorder.use_cassette(self._name, **options) as cassette, ExitStack() as ending:
            loaded = list(self._persister.fieldtape_cassettes.values())
            self.notices += [("stale", notice) for notice in stale_notices(loaded, self._settings)]
            cassette.play_response = self._report_body_mismatches(cassette)
            if not cassette.write_protected and self._persister.main_path:
                observer = saving.TrafficObserver(self._persister.main_path, self._settings, {}, Step())
                block.begin(observer)
                ending.callback(block.end, observer)
            yield cassette
        hold = "its test failed" if has_failed() else None
        saved = saving.save(self._persister, observer, self._test, self._settings, hold) if observer else None
        if saved and saved.pending:
            self.notices.append(("pending", pending_captures.pending_notice(saved, self._settings)))
        elif saved:
            path, calls = self._settings.relative(saved.path), count(len(saved.interactions), "call")
            self.notices.append(("recorded", f"{path}: {calls} from {self._test}"))

    def _report_body_mismatches(self, cassette: Any) -> Callable[[Any], Any]:
        play = cassette.play_response

        def play_response(request: Any) -> Any:
            before = copy.copy(cassette.play_counts)
            response = play(request)
            actual = cassette.filter_request(request)
            for stored in (cassette.data[index][0] for index in cassette.play_counts - before):
                if actual and not matchers.same_body(stored, actual):
                    file = self._settings.relative(getattr(stored, ORIGIN, [self._name])[0])
                    call = f"{stored.method} {shorten(stored.uri.partition('?')[0], 100)} in {self._test}"
                    notice = f"{call} was answered from a recording with a different body, in {file}"
                    self.notices.append(("body", notice))
            return response

        return play_response


def _shorten_file_name(name: str, suffix: str) -> str:
    """Shorten a name that is too long for a file by ending it in a checksum, as pytest-recording does."""
    if len(name) + len(suffix) <= _MAX_FILE_NAME:
        return name
    checksum = hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()
    return f"{name[: _MAX_FILE_NAME - len(suffix) - len(checksum) - 3]}...{checksum}"
