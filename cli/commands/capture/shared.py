"""The name and the options that every `capture` command takes."""

import functools
from collections.abc import Callable, Collection
from typing import Any

import click

from ....capture.commands.common import CaptureSession, destination_of
from ....cassettes._base.quantities import parse_duration
from ....cassettes.model import Metadata
from ....cassettes.settings import for_own_project, load_settings
from ....cassettes.settings.values import split_words
from ....cassettes.store import writing
from ... import completion, options
from ...output.terminal import stop_on_signals
from .output import report


def _check_prefix(text: str) -> None:
    if not split_words(text):
        raise ValueError("it is empty; write a prefix such as 'ssh host' or 'docker exec -i name'")


destination = click.argument("name", shell_complete=completion.without_pending)


def via_option(*, hidden: bool = False) -> options.Decorator:
    """Return the option `--via`."""
    return click.option(
        "--via",
        metavar="PREFIX",
        callback=options.checked(_check_prefix, keep_text=True),
        shell_complete=completion.targets,
        hidden=hidden,
        help="Do it inside a target: a prefix such as 'ssh host', or a name from the targets setting.",
    )


def _options(refused: Collection[str], at_timeout: str, timeout_names: Collection[str]) -> options.Decorator:
    return options.combine(
        via_option(hidden="via" in refused),
        click.option(
            "--timeout",
            "--max-time",
            *timeout_names,
            "timeout",
            metavar="S",
            callback=options.checked(options.seconds),
            help=f"Stop after this many seconds, and {at_timeout}.",
        ),
        click.option(
            "--takes",
            type=options.number(1, 1000),
            default=1,
            metavar="N",
            hidden="takes" in refused,
            help="Do it N times, as separate takes.  [default: 1]",
        ),
        click.option("--add", is_flag=True, help="Append to the cassette, and keep what it holds."),
        options.secrets,
        click.option(
            "--max-age",
            metavar="AGE",
            callback=options.checked(parse_duration, keep_text=True),
            help="The age at which it goes stale, as in 30d.  [default: the project's]",
        ),
        click.option("--note", metavar="TEXT", help="A note to keep in the cassette."),
        click.option(
            "--do-not-repeat",
            is_flag=True,
            help="Mark it as having real effects, so that verify and refresh skip it unless it is named.",
        ),
        options.folder,
    )


def capture_options(
    *, refuses: Collection[str] = (), at_timeout: str = "store nothing", timeout_names: Collection[str] = ()
) -> options.Decorator:
    """Give a command the shared options. It gets a `CaptureSession` for them, and its result is reported.

    The options in `refuses` are hidden but still parsed, so that the command can say what to do instead.
    """

    def decorate(function: Callable[..., writing.Saved | None]) -> Callable[..., None]:
        @functools.wraps(function)
        def command(name: str, folder: str | None, **given: Any) -> None:
            settings = load_settings(folder)
            stop_on_signals()
            shared = {key: given.pop(key) for key in ("via", "timeout", "add", "secrets", "takes")}
            metadata = Metadata(**{key: given.pop(key) for key in ("max_age", "note", "do_not_repeat")})
            shared["env"] = given.pop("env", ())
            path = destination_of(name, settings)
            capture = CaptureSession(path, for_own_project(settings), metadata=metadata, **shared)
            if saved := function(capture, **given):
                report(saved, settings)

        return _options(refuses, at_timeout, timeout_names)(command)

    return decorate
