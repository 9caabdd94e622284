"""Options and value types that several commands share."""

from collections.abc import Callable
from typing import Any

import click

folder = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="The cassette folder.  [default: tests/cassettes]",
)


def checked(
    read: Callable[[str], object], *, keep_text: bool = False
) -> Callable[[Any, Any, str | None], Any]:
    """A click callback that reads a value with `read`, whose `ValueError` becomes a usage error."""

    def callback(_context: Any, _parameter: Any, text: str | None) -> Any:
        if text is None:
            return None
        try:
            value = read(text)
        except ValueError as error:
            raise click.BadParameter(f"{error}.") from None
        return text if keep_text else value

    return callback
