"""Options and value types that several commands share."""

import functools
import os
import re
from collections.abc import Callable
from typing import Any

import click

from ..cassettes.quantities import parse_duration

Decorator = Callable[[Any], Any]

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


def seconds(text: str) -> float:
    """Read a time limit: seconds, or a duration such as 2m."""
    limit = parse_duration(text if text[-1:].isalpha() else f"{'0' * text.startswith('.')}{text}s")
    if not limit:
        raise ValueError("it must be more than 0")
    return limit


def together(*given: Decorator) -> Decorator:
    """Several options as one decorator."""
    return lambda command: functools.reduce(lambda so_far, option: option(so_far), reversed(given), command)


def watch(help: str) -> Decorator:
    """The option `--watch`."""
    return click.option("--watch", multiple=True, metavar="PATH", help=help)


def _upstream(_context: Any, _parameter: Any, pairs: tuple[str, ...]) -> dict[str, str]:
    from ..capture.reach.plan import fault

    urls = {name: url or os.environ.get(name, "") for name, _, url in (pair.partition("=") for pair in pairs)}
    for why in filter(None, (fault(*pair) for pair in urls.items())):
        raise click.BadParameter(f"{why}.")
    return urls


#: What to stand in for in another program.
reach = together(
    click.option(
        "--command", "commands", multiple=True, metavar="NAME", help="A command on PATH. Repeatable."
    ),
    click.option(
        "--upstream",
        multiple=True,
        metavar="VAR=URL",
        callback=_upstream,
        help="A server, and the variable that holds its base URL. Repeatable.",
    ),
    click.option("--proxy", is_flag=True, help="All HTTP of clients that honour HTTPS_PROXY."),
    click.option(
        "--passthrough", multiple=True, metavar="NAME", help="A host or command that stays live. Repeatable."
    ),
)


def _faults(_context: Any, _parameter: Any, texts: tuple[str, ...]) -> list[Any]:
    from ..replay.faults import Fault

    return [Fault.parse(text) for text in texts]


playing = together(
    click.option(
        "--take", type=int, default=0, metavar="N", help="Which take to play, counted from 0.  [default: 0]"
    ),
    click.option(
        "--fault",
        "faults",
        multiple=True,
        metavar="FAULT",
        callback=_faults,
        help="status=500, exit_code=1, refuse, hang, cut=BYTES or corrupt; "
        "then ,on=GLOB and ,times=N. Repeatable.",
    ),
    click.option(
        "--ignore", multiple=True, metavar="RULE", help="A request part that matching skips. Repeatable."
    ),
    click.option(
        "--pace",
        type=click.FloatRange(0, 1000),
        default=0,
        metavar="N",
        help="1 plays in real time.  [default: 0, at once]",
    ),
)


def as_flags(report: str) -> str:
    """A miss report with its advice as flags, in place of Python's options."""
    return re.sub(r"(?m): (passthrough|ignore)=\[['\"](.*)['\"]\]$", r": --\1 \2", report).replace(
        ": repeat=True", ": --repeat"
    )
