"""Share the pytest plugin's state with lower layers. Every pytest run loads this, so keep imports out."""

import os
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

#: In this environment variable, `verify` and `refresh` name a cassette and the file to re-record it into.
RERECORD_VARIABLE = "FIELDTAPE_AGAIN"
#: In this one, they name the listing of the new recordings that the tests are to judge.
TRIAL_VARIABLE = "FIELDTAPE_TRIAL"

#: One entry for each pytest session in this process, innermost last.
base_temps: list[Callable[[], str]] = []

#: The names in the system's temporary folder when the run began. Those are not this run's.
older_temporary: set[str] = set()

#: The class, module and session fixtures that are being set up. Their threads serve many tests.
wide_fixtures: list[object] = []

#: For each pytest session, the reports of calls that were made after their tape had ended.
late_calls: list[list[str]] = []
#: Each fetches such reports from worker processes.
late_call_collectors: list[Callable[[], None]] = []

#: The variables with which each running test began, innermost last. Its folder is under the key `FOLDER`.
test_starts: list[dict[str, str]] = []
FOLDER = "="

#: For each session too: makes the tape of a `replay.use` block, from its names, settings and options.
block_tapes: list[Callable[..., Any]] = []


def base_temp() -> str | None:
    """Return the folder under which the running pytest session creates `tmp_path`."""
    return base_temps[-1]() if base_temps else None


def tmp_path_stem() -> str:
    """Return the name of the running test's `tmp_path`, without its number."""
    return _stem(os.environ.get("PYTEST_CURRENT_TEST", ""))


@lru_cache(1)
def _stem(test: str) -> str:
    function, bracket, parameters = test.rpartition(" (")[0].partition("::")[2].partition("[")
    return re.sub(r"\W", "_", function.rpartition("::")[2] + bracket + parameters)[:30]  # pytest cuts it.
