"""Install every observer for a test run, and keep what is worth keeping of what they see."""

from collections import Counter
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from ....capture.tape.context import baseline
from ....cassettes.settings import Settings
from ....cassettes.store import reading
from ..observation import FindRecording, Observation, Place
from . import calls, libraries
from .real_answers import LoadedAnswers

#: For one test, the most observations that are kept of one place, and the most bytes of one observation.
_MOST_FOR_A_PLACE, _MOST_BYTES = 20, 2**21


class Session:
    """The observations of the running test."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._start = baseline.here()
        self._seen: dict[Observation, None] = {}
        self._counts: Counter[tuple[Place, ...]] = Counter()
        self.loaded = LoadedAnswers()

    def note(self, seen: Observation) -> None:
        """Keep an observation, unless it is a repeat or one too many. Any thread may call this."""
        size = sum(len(event.data) for call in seen.calls for event in call.events)
        if not seen.made_at or size > _MOST_BYTES or self._counts[seen.made_at] >= _MOST_FOR_A_PLACE:
            return
        with suppress(TypeError):  # A double may have been given anything, even what has no hash.
            if seen not in self._seen:
                self._seen[seen] = None
                self._counts[seen.made_at] += 1

    def take(self, test: str) -> list[Observation]:
        """Return the typed answers since the last call, as `test`'s. Call it once its mocks are gone."""
        noted, self._seen, self._counts = self._seen, {}, Counter()
        taken: list[Observation] = []
        for seen in list(noted):
            if seen.returned is None and any(call in self.loaded for call in seen.calls):
                continue
            with suppress(Exception):  # No command has such arguments.
                whole = tuple(calls.completed(call, self._settings, self._start) for call in seen.calls)
                taken.append(replace(seen, calls=whole, test=test))
        return taken


@contextmanager
def observing(settings: Settings, find_recording: FindRecording) -> Generator[Session]:
    """Observe the doubles that answer inside the block. Each observer is a context manager."""
    session = Session(settings)
    with ExitStack() as stack:
        reading.load_listeners.append(session.loaded.add)
        stack.callback(reading.load_listeners.remove, session.loaded.add)
        stack.enter_context(libraries.observe(session.note, settings.root))
        yield session
