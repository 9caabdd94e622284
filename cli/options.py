"""Options and value types that several commands share."""

import functools
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from ..cassettes._base.quantities import parse_duration
from . import completion

Decorator = Callable[[Any], Any]

folder = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="The cassette folder.  [default: the dir setting, or tests/cassettes]",
)
name = click.argument("name", shell_complete=completion.cassettes)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
secrets = click.option(
    "--secret",
    "secrets",
    multiple=True,
    metavar="VAR",
    help="Also redact this variable's value, or what this pattern matches. Repeatable.",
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


def number(least: int, most: int | None = None, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    """A click type. Click's own ranges would put `0<=x<=65535` in the help and in errors."""

    def read(text: str) -> float:
        with suppress(ValueError):
            if least <= (value := kind(text)) <= (most or value):
                return value
        span = f"from {least} to {most}" if most else f"of {least} or more"
        raise click.BadParameter(f"expected a {'whole ' * (kind is int)}number {span}, found {text!r}.")

    return read


def together(*given: Decorator) -> Decorator:
    """Several options as one decorator."""
    return lambda command: functools.reduce(lambda so_far, option: option(so_far), reversed(given), command)


def watch(help: str) -> Decorator:
    """The option `--watch`."""
    return click.option("--watch", multiple=True, metavar="PATH", shell_complete=completion.files, help=help)


def program(word: str) -> Decorator:
    """The words after `--`."""
    return click.argument(
        "argv", nargs=-1, required=True, metavar=f"-- {word}...", shell_complete=completion.files
    )


def _upstream(_context: Any, _parameter: Any, pairs: tuple[str, ...]) -> dict[str, str]:
    from ..capture.child_programs.plan import fault

    urls = {name: url or os.environ.get(name, "") for name, _, url in (pair.partition("=") for pair in pairs)}
    for why in filter(None, (fault(*pair) for pair in urls.items())):
        raise click.BadParameter(f"{why}.")
    return urls


#: What to stand in for in another program.
reach = together(
    click.option(
        "--command",
        "commands",
        multiple=True,
        metavar="NAME",
        help="Stand in for this command on PATH. Repeatable.",
    ),
    click.option(
        "--upstream",
        multiple=True,
        metavar="VAR=URL",
        callback=_upstream,
        help="Stand in for this server, whose base URL is in VAR. Repeatable.",
    ),
    click.option(
        "--proxy", is_flag=True, help="Stand in for every server, for clients that honour HTTPS_PROXY."
    ),
    click.option(
        "--passthrough", multiple=True, metavar="NAME", help="Let this host or command stay live. Repeatable."
    ),
)


def _faults(_context: Any, _parameter: Any, texts: tuple[str, ...]) -> list[Any]:
    from ..replay.faults import Fault

    return [Fault.parse(text) for text in texts]


playing = together(
    click.option(
        "--take", type=int, default=0, metavar="N", help="Play this take, counted from 0.  [default: 0]"
    ),
    click.option(
        "--fault",
        "faults",
        multiple=True,
        metavar="FAULT",
        callback=_faults,
        help="Put a failure in place of an answer: status=500, exit_code=1, refuse, hang, "
        "cut=BYTES or corrupt, then ,on=GLOB and ,times=N. Repeatable.",
    ),
    click.option(
        "--ignore",
        multiple=True,
        metavar="RULE",
        help="Skip this part of a request when matching. Repeatable.",
    ),
    click.option(
        "--pace",
        type=number(0, 1000, float),
        default=0,
        metavar="N",
        help="Take N times as long as the real thing did.  [default: 0, at once]",
    ),
)


def as_flags(report: str) -> str:
    """A miss report with its advice as flags, in place of Python's options."""
    return re.sub(r"(?m): (passthrough|ignore)=\[['\"](.{0,1000})['\"]\]$", r": --\1 \2", report).replace(
        ": repeat=True", ": --repeat"
    )
