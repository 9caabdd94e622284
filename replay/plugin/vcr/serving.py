"""One test's vcrpy cassette, from its options to its notices."""

import copy
import hashlib
import inspect
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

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
from .store import ORIGIN, Store

# Options that `use_cassette` or pytest-recording take, besides those of `vcr.VCR`.
_MORE_OPTIONS = (
    "allow_playback_repeats",
    "additional_matchers",
    "persister",
    "allowed_hosts",
    "allow_private_ips",
)
_LONGEST_NAME = 255


class Serving:
    """Opens a test's cassette. `notices` are for the summary."""

    def __init__(
        self, item: pytest.Item, folder: str, name: str, extras: Sequence[str], options: dict[str, Any]
    ) -> None:
        self._vcrpy: Any = import_module("vcr")
        known = [*inspect.signature(self._vcrpy.VCR).parameters, *_MORE_OPTIONS]
        for option in options.keys() - set(known):
            hint = suggestion(option, known) or " Remove it from the marker or from vcr_config."
            raise FieldtapeError(f"The vcr option {option!r} is not supported.{hint}")
        self.notices: list[tuple[str, str]] = []
        self._item = item
        self._folder = folder
        self._settings = load_settings(start=item.config.rootpath)
        self._test = cassette_names.test_id(item, self._settings)
        self._options = dict(options)
        anew = options["record_mode"] == "rewrite"
        self._options["record_mode"] = "new_episodes" if anew else options["record_mode"]
        self._store = Store([Path(folder, extra) for extra in extras], self._settings, anew=anew)
        self._name = _fitting(name, options.get("serializer", ".yaml"))

    @contextmanager
    def cassette(self, has_failed: Callable[[], bool]) -> Generator[Any]:
        """Serve the test, and afterwards store what it recorded."""
        suffix = self._vcrpy.VCR.ensure_suffix(f".{self._options.get('serializer', 'yaml')}")
        recorder = self._vcrpy.VCR(
            path_transformer=suffix,
            cassette_library_dir=self._folder,
            record_mode=self._options["record_mode"],
        )
        recorder.register_persister(self._store)
        self._item.config.hook.pytest_recording_configure(config=self._item.config, vcr=recorder)
        recorder.matchers = {name: matchers.tolerant(matcher) for name, matcher in recorder.matchers.items()}
        options, witness = dict(self._options), None
        default = options.get("before_record", recorder.before_record_request)
        if hooks := options.get("before_record_request", default):
            options["before_record_request"] = rewriting.watched(hooks)
        with recorder.use_cassette(self._name, **options) as cassette, ExitStack() as ending:
            self.notices += (
                ("stale", notice) for notice in stale_notices([*self._store.ours.values()], self._settings)
            )
            cassette.play_response = self._noting_other_bodies(cassette)
            if not cassette.write_protected and self._store.own:
                block.begin(witness := saving.Witness(self._store.own, self._settings, {}, Step()))
                ending.callback(block.end, witness)
            yield cassette
        hold = "its test failed" if has_failed() else None
        if witness and (saved := saving.save(self._store, witness, self._test, self._settings, hold)):
            shown = self._settings.relative(saved.path)
            calls = f"{shown}: {count(len(saved.interactions), 'call')} from {self._test}"
            self.notices.append(
                ("pending", pending_captures.pending_notice(saved, self._settings))
                if saved.pending
                else ("recorded", calls)
            )

    def _noting_other_bodies(self, cassette: Any) -> Callable[[Any], Any]:
        play = cassette.play_response

        def play_response(request: Any) -> Any:
            before = copy.copy(cassette.play_counts)
            response = play(request)
            asked = cassette.filter_request(request)
            for stored in (cassette.data[index][0] for index in cassette.play_counts - before):
                if asked and not matchers.same_body(stored, asked):
                    file = self._settings.relative(getattr(stored, ORIGIN, [self._name])[0])
                    call = f"{stored.method} {shorten(stored.uri.partition('?')[0], 100)} in {self._test}"
                    self.notices.append(
                        ("body", f"{call} was answered from a recording with a different body, in {file}")
                    )
            return response

        return play_response


def _fitting(name: str, suffix: str) -> str:
    """A name that is too long for a file ends in its checksum, in the way that existing files were named."""
    if len(name) + len(suffix) <= _LONGEST_NAME:
        return name
    checksum = hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()
    return f"{name[: _LONGEST_NAME - len(suffix) - len(checksum) - 3]}...{checksum}"
