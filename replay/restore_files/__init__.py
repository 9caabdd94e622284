"""Replay what commands did to files: under the paths that a test watches, and in its scratch folders."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, cast

from ...capture import file_watch
from ...cassettes.model import Cassette, Interaction, ProcessInteraction, ProcessRequest
from ...cassettes.settings import Settings
from ..matching.index import Candidate
from ..matching.wildcards import Wildcards
from .scratch import ScratchRestorer
from .watched import WatchRestorer

if TYPE_CHECKING:
    from .found import FoundFiles


class Fitting(NamedTuple):
    """The candidates that fit the files, why the best does not, and what applies one."""

    candidates: list[Candidate]
    reason: str | None
    #: Applies the changes that are due after so many actions of the caller's, or with None all the rest.
    apply: Callable[[Interaction, int | None], None]


class Restorer:
    """Checks the files that each command starts with, and applies its changes, for one tape."""

    def __init__(
        self, settings: Settings, watch: Sequence[str], cassettes: Sequence[Cassette], wildcards: Wildcards
    ) -> None:
        self._settings, self._watch, self._wildcards = settings, watch, wildcards
        self.watched = WatchRestorer(settings, watch, wildcards)
        self._scratch = ScratchRestorer(settings, cassettes, wildcards)

    @cached_property
    def _found(self) -> "FoundFiles":
        from .found import FoundFiles

        return FoundFiles(self._settings, self._scratch.scratch, self._wildcards)

    def fit(self, request: ProcessRequest, given: bytes | None, candidates: list[Candidate]) -> Fitting:
        """Check a call's candidates. `given` is its input. Raises `FieldtapeError` for a bad `watch`."""
        watched = file_watch.full_paths(request, self._watch)
        apply = apply_scratch = self._scratch.begin(request, given, watched)
        reasons = [self._found_differently(candidate) for candidate in candidates]
        if self._watch:
            mismatch, apply_watched = self.watched.begin(request)
            pairs = zip(candidates, reasons, strict=True)
            reasons = [mismatch(each.recording.interaction) or why for each, why in pairs]

            def apply_both(recording: Interaction, actions: int | None) -> None:
                apply_scratch(recording, actions)
                if actions is None:
                    apply_watched(recording)

            apply = apply_both
        fitting = [each for each, why in zip(candidates, reasons, strict=True) if not why]
        return Fitting(fitting, reasons[0], apply)

    def _found_differently(self, candidate: Candidate) -> str | None:
        recording = cast(ProcessInteraction, candidate.recording.interaction)
        has_found = recording.request.found or recording.request.listed
        return self._found.mismatch(recording, candidate.bindings) if has_found else None
