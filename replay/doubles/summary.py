"""What `pytest --fieldtape-doubles` says at the end of a run."""

from collections.abc import Collection

from ...cassettes.settings import Settings


def summary(settings: Settings, tests: Collection[str]) -> list[tuple[str, str]]:
    """Judge the doubles of the tests that ran, once `last_run` has them. Return lines, each with a label."""
    return []
