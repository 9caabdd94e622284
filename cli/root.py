"""The top-level `fieldtape` command, which turns every error into a message and an exit status."""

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
            if getattr(sys, name) is None:  # It was closed, as by `>&-`.
                setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        try:
            return super().main(*arguments, **settings)
        except OSError as error:  # No command gave it a better message. A full disk is one example.
            from .output.terminal import discard_output, say

            discard_output(sys.stdout)
            what = f"use {error.filename}" if error.filename else "go on"
            say(f"Cannot {what}: {error.strerror or error}. Fix that and try again.", label="error")
            sys.exit(2)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            _report_usage_error(error, ctx)

    def invoke(self, ctx: click.Context) -> Any:
        from ..cassettes.errors import FieldtapeError
        from .output.terminal import discard_output, say

        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except click.UsageError as error:
            _report_usage_error(error, ctx)
        except FieldtapeError as error:
            say(str(error), label="error")
            ctx.exit(2)
        except KeyboardInterrupt:
            say("Interrupted. No cassette was changed.", label="error")
            ctx.exit(130)
        except BrokenPipeError:  # The reader left, as in `fieldtape show NAME --raw stdout | head`.
            discard_output(sys.stdout)
            ctx.exit(0)


def _report_usage_error(error: click.UsageError, root: click.Context) -> NoReturn:
    """Print a usage error like any other error, with its cause and the next step, and exit 2."""
    from .output.terminal import say

    # Since click 8.2, a group without a command shows its help by raising this.
    if isinstance(error, getattr(click.exceptions, "NoArgsIsHelpError", ())):
        raise error
    context = error.ctx or root
    message = error.format_message()
    if isinstance(error, click.NoSuchOption) and not error.possibilities:
        if any(parameter.name == "argv" for parameter in context.command.params):
            message += " If it is the program's own, put -- before the program."
        elif isinstance(context.command, Group):
            message += " Options go after the command."
    say(f"{message}\nSee: {context.command_path} --help", label="error")
    root.exit(2)


@click.group(
    cls=_Root,
    package=f"{__package__}.commands",
    summaries=_COMMANDS,
    unlisted=("engine",),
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
