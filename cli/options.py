"""Options and value types that several commands share."""

import functools
import os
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
    """Return a click callback that parses a value with `read`, whose `ValueError` becomes a usage error."""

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
    if not text[-1:].isalpha():
        text = f"0{text}s" if text.startswith(".") else f"{text}s"
    limit = parse_duration(text)
    if not limit:
        raise ValueError("it must be more than 0")
    return limit


def number(least: int, most: int | None = None, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    """Return a click type for a range. Click's own would put `0<=x<=65535` in the help and in errors."""

    def read(text: str) -> float:
        with suppress(ValueError):
            value = kind(text)
            if least <= value and (most is None or value <= most):
                return value
        span = f"from {least} to {most}" if most else f"of {least} or more"
        noun = "whole number" if kind is int else "number"
        raise click.BadParameter(f"expected a {noun} {span}, found {text!r}.")

    return read


def combine(*decorators: Decorator) -> Decorator:
    """Combine several options into one decorator."""
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), decorators[::-1], command)


def watch(help: str) -> Decorator:
    """Return the option `--watch`."""
    return click.option("--watch", multiple=True, metavar="PATH", shell_complete=completion.files, help=help)


def program(word: str) -> Decorator:
    """Return the argument that takes the words after `--`."""
    return click.argument(
        "argv", nargs=-1, required=True, metavar=f"-- {word}...", shell_complete=completion.files
    )


def _upstream(_context: Any, _parameter: Any, pairs: tuple[str, ...]) -> dict[str, str]:
    from ..capture.child_programs.plan import upstream_problem

    urls = {name: url or os.environ.get(name, "") for name, _, url in (pair.partition("=") for pair in pairs)}
    for variable, url in urls.items():
        if problem := upstream_problem(variable, url):
            raise click.BadParameter(f"{problem}.")
    return urls


#: Which of another program's calls to intercept.
intercept = combine(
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


playback = combine(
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
