"""Share the pytest plugin's state with lower layers. Every pytest run loads this, so keep imports out."""

from collections.abc import Callable

#: In this environment variable, `verify` and `refresh` name a cassette and the file to re-record it into.
RERECORD_VARIABLE = "FIELDTAPE_AGAIN"

#: One entry for each pytest session in this process, innermost last.
base_temps: list[Callable[[], str]] = []


def base_temp() -> str | None:
    """Return the folder under which the running pytest session creates `tmp_path`."""
    return base_temps[-1]() if base_temps else None
