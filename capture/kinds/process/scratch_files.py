"""Complete the recordings of a test's commands with what they read and wrote in its scratch folders."""

from collections.abc import Sequence
from dataclasses import replace

from ....cassettes.model import ProcessOutcome
from ....cassettes.settings import Settings
from ...file_watch.written import Command, ScratchWatch
from ...tape.draft import ProcessDraft
from .pumping import pump
from .request.found import Finder
from .request.places import Places


class ScratchFiles:
    """Follows the commands of one run of a test."""

    def __init__(self, settings: Settings, *, is_nodes: bool = False) -> None:
        self._watch = ScratchWatch(settings, is_nodes=is_nodes)
        self._finder = Finder(self._watch, Places(settings.root, ""))

    def follow(self, draft: ProcessDraft, given: bytes | None, watched: Sequence[str]) -> None:
        """Follow a command that is about to start. `given` is its input, and `watched` are whole paths."""
        watch, previous_hook = self._watch, draft.at_end
        for running in list(pump.by_pid.values()):  # From now on, nothing tells whose a change is.
            running.note_files()
        with watch.lock:
            command = Command(watch, watch.scratch.named_by(draft.request, given), watched)
            self._finder.begin(command, draft.request)

        def at_end(outcome: ProcessOutcome) -> ProcessOutcome:
            with watch.lock:
                found, listed = self._finder.end(command)
                draft.request = replace(draft.request, found=found, listed=listed)
                command.end(has_run=outcome.exit_code is not None)
            return previous_hook(outcome) if previous_hook else outcome

        draft.at_end, draft.note_files = at_end, command.note_progress
        draft.settle_outcome = lambda outcome: replace(outcome, written=command.written())
