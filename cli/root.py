"""`fieldtape` itself: its commands, and the errors that end any of them."""

import os
import sys
from typing import Any, NoReturn

import click

from .groups import Group

_COMMANDS = {
    "capture": "Call the real thing once, and store what it did.",
    "replay": "Play a cassette to a program in any language.",
    "list": "List the cassettes: what each replaces, its date and status.",
    "show": "Show a cassette, or write its exact bytes.",
    "audit": "Name every double in the project, and flag the stale and the typed.",
    "diff": "Compare two cassettes, or a typed fixture with one, by shape.",
    "verify": "Call the real thing again, and compare by shape.",
    "refresh": "Call the real thing again, and store the result if its shape has held.",
    "accept": "Let a pending capture replace its cassette.",
    "reject": "Drop a pending capture.",
    "import": "Convert other tools' cassettes.",
    "export": "Write a cassette in another tool's format.",
    "redact": "Remove a secret that was found later.",
    "amend": "Drop an interaction, or change a cassette's note or marks.",
    "sign": "Vouch for cassettes with an SSH key.",
}


class _Root(Group):
    def main(self, *arguments: Any, **settings: Any) -> Any:
        if os.environ.get("_FIELDTAPE_COMPLETE"):
            from . import shell_scripts

            shell_scripts.install()
        for name in ("stdout", "stderr"):
            if getattr(sys, name) is None:  # it was closed, as by `>&-`
                setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        try:
            return super().main(*arguments, **settings)
        except OSError as error:  # as on a full disk, where no step has said it better
            from .output.terminal import give_up, say

            give_up(sys.stdout)
            what = f"use {error.filename}" if error.filename else "go on"
            say(f"Cannot {what}: {error.strerror or error}. Mend that and try again.", label="error")
            sys.exit(2)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            _misused(error, ctx)

    def invoke(self, ctx: click.Context) -> Any:
        from ..cassettes.errors import FieldtapeError
        from .output.terminal import give_up, say

        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except click.UsageError as error:
            _misused(error, ctx)
        except FieldtapeError as error:
            say(str(error), label="error")
            ctx.exit(2)
        except KeyboardInterrupt:
            say("Interrupted. No cassette was changed.", label="error")
            ctx.exit(130)
        except BrokenPipeError:  # as in `fieldtape show NAME --raw stdout | head`
            give_up(sys.stdout)
            ctx.exit(0)


def _misused(error: click.UsageError, root: click.Context) -> NoReturn:
    """Give a usage error the form of every other: the cause, and then the next step."""
    from .output.terminal import say

    context, message = error.ctx or root, error.format_message()
    if message.startswith("Usage:"):  # a group with no command, which gets its help
        raise error
    if isinstance(error, click.NoSuchOption) and not error.possibilities:
        if any(each.name == "argv" for each in context.command.params):
            message += " If it is the program's own, put -- before the program."
        elif isinstance(context.command, Group):
            message += " Options go after the command."
    say(f"{message}\nSee: {context.command_path} --help", label="error")
    root.exit(2)


@click.group(
    cls=_Root,
    package=f"{__package__}.commands",
    summaries=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="fieldtape", prog_name="fieldtape")
def main() -> None:
    """Test fixtures captured from the real thing: dated, sourced and sealed.

    \b
    Example:
      fieldtape capture run status -- git status --short
      fieldtape audit

    Exits 0 with nothing to report; 1 on findings, a miss, drift or a pending capture;
    and 2 if it could not do it.
    """
