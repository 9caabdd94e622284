"""What the pytest plugin tells the lower layers. It imports nothing, since every pytest run loads it."""

from collections.abc import Callable

#: The variable by which `verify` and `refresh` name a file to record into, and the cassette that it is for.
AGAIN = "FIELDTAPE_AGAIN"

#: One entry for each pytest session in this process, innermost last.
base_temps: list[Callable[[], str]] = []


def base_temp() -> str | None:
    """The folder under which the running pytest session makes `tmp_path`."""
    return base_temps[-1]() if base_temps else None
