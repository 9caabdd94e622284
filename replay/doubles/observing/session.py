"""Install every observer for a test run, and keep what is worth keeping of what they see."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from ....capture.tape.context import baseline
from ....cassettes._base.runtime import pytest_session
from ....cassettes.model.process_records import Variables
from ....cassettes.settings import Settings
from ..comparing.optional_keys import declared_optional
from ..observation import FindRecording, Observation, Place
from . import calls, libraries, mocks, real_answers
from .real_answers import LoadedAnswers

#: The most observations of one place in a test, and the most bytes of one place in a run.
_MOST_FOR_A_PLACE, _MOST_BYTES = 20, 2**24


class Session:
    """The observations of a run, test by test."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._start = baseline.here()
        #: Each observation, and whether it came again.
        self._seen: dict[Observation, bool] = {}
        self._counts: Counter[tuple[Place, ...]] = Counter()
        self._sizes: Counter[tuple[Place, ...]] = Counter()
        self._waiting: list[Callable[[], object]] = []
        self._ended: list[tuple[str, baseline.Baseline, list[Observation]]] = []
        self.loaded = LoadedAnswers()
        self.end_mocks: Callable[[], None] = lambda: None

    def note(self, seen: Observation) -> None:
        """Keep an observation, unless it is a repeat or one too many. Any thread may call this."""
        size = sum(len(event.data) for call in seen.calls for event in call.events)
        is_full = self._counts[seen.made_at] >= _MOST_FOR_A_PLACE
        if not seen.made_at or is_full or self._sizes[seen.made_at] + size > _MOST_BYTES:
            return
        with suppress(TypeError):  # A double may have been given anything, even what has no hash.
            is_repeated = seen in self._seen
            self._seen[seen] = is_repeated
            if not is_repeated:
                self._counts[seen.made_at] += 1
                self._sizes[seen.made_at] += size

    def later(self, note: Callable[[], object]) -> None:
        """Call a function when the test ends, to note an answer that is still being read."""
        self._waiting.append(note)

    def begin_test(self) -> None:
        """Note the test's first folder and variables. What differs from them, it chose."""
        variables = Variables(pytest_session.test_starts[-1])
        self._start = baseline.Baseline(variables.pop(pytest_session.FOLDER), variables)

    def end_test(self, test: str) -> None:
        """Give a test what was noted since the last one."""
        self.end_mocks()
        waiting, self._waiting = self._waiting, []
        for note in waiting:
            with suppress(Exception):
                note()
        noted, self._seen, self._counts = self._seen, {}, Counter()
        if noted:
            self._ended.append(
                (test, self._start, [replace(seen, is_repeated=again) for seen, again in noted.items()])
            )

    def take(self, test: str = "") -> list[Observation]:
        """End `test`, and hand over all typed answers so far. Call it once the tests' mocks are gone."""
        self.end_test(test)
        ended, self._ended = self._ended, []
        taken: list[Observation] = []
        for name, start, noted in ended:
            for seen in noted:
                if seen.returned is None and any(call in self.loaded for call in seen.calls):
                    continue
                with suppress(Exception):  # No command has such arguments.
                    whole = tuple(calls.completed(call, self._settings, start) for call in seen.calls)
                    optional = declared_optional(whole[0]) if whole else ()
                    taken.append(replace(seen, calls=whole, test=name, optional_keys=optional))
        return taken


@contextmanager
def observing(settings: Settings, find_recording: FindRecording) -> Generator[Session]:
    """Observe the doubles that answer inside the block. Each observer is a context manager."""
    session = Session(settings)
    with ExitStack() as stack:
        stack.enter_context(real_answers.watching(session.loaded))
        stack.enter_context(libraries.observe(session.note, session.later, settings.root))
        session.end_mocks = stack.enter_context(mocks.observe(session.note, settings.root, find_recording))
        yield session
