"""`fieldtape capture inbound`."""

import sys
from typing import Any

import click

from ....capture.commands.common import CaptureSession
from ....cassettes._base.quantities import count
from ....cassettes.store import writing
from ....cassettes.store.editing import pending_captures
from ... import options
from ...output.terminal import out, say
from .shared import capture_options, destination

_MAX_LISTED = 8


@click.command("inbound")
@destination
@click.option(
    "--port", type=options.number(0, 65535), metavar="P", help="Listen on this port. 0 picks a free one."
)
@click.option("--host", metavar="ADDRESS", help="Listen on this address.  [default: 127.0.0.1]")
@click.option("--forward", metavar="URL", help="Pass each request on to the real app, and its answer back.")
@click.option("--lines", is_flag=True, help="Read one message a line from stdin.")
@click.option("--count", type=options.number(1), metavar="N", help="Stop once N messages are kept.")
@click.option("--distinct", is_flag=True, help="Keep one message for each shape.")
@click.option("--no-mask", is_flag=True, help="Keep phone numbers and e-mail addresses as they are.")
@capture_options(refuses=["via", "takes"], at_timeout="keep what came")
def command(capture: CaptureSession, **given: Any) -> None:
    """Store the messages that arrive, until Ctrl-C, as the cassette NAME.

    \b
    Example:
      fieldtape capture inbound whatsapp --port 9000 --forward http://127.0.0.1:8000
      ssh box tail -f inbound.log | fieldtape capture inbound whatsapp --lines --distinct

    Exits 0 once saved, and 1 if the capture is left pending.
    """
    from ....capture.commands.inbound import InboundOptions, capture_inbound
    from ....cassettes._base import posix

    posix.require("Capturing inbound messages")
    inbound = InboundOptions(**given)
    if inbound.lines == (inbound.port is not None):
        raise click.UsageError("Choose one way in: --port P or --lines.")
    if inbound.lines and (inbound.host or inbound.forward):
        raise click.UsageError("--host and --forward go with --port, not with --lines.")
    sealed = capture_inbound(capture, inbound, _report)
    settings = capture.settings
    details = [count(len(sealed.messages), "message")]
    placeholders = {name for message in sealed.messages for name in message.redacted}
    for kind, done in (("secret:", "redacted"), ("mask:", "masked")):
        if found := sorted(name.removeprefix(kind) for name in placeholders if name.startswith(kind)):
            more = f" and {len(found) - _MAX_LISTED} more" if len(found) > _MAX_LISTED else ""
            details.append(f"{done} {', '.join(found[:_MAX_LISTED])}{more}")
    say(f"{settings.relative(sealed.path)}: {'; '.join(details)}", label="saved")
    if sealed.pending:
        saved = writing.Saved(sealed.path, (), sealed.pending)
        say(pending_captures.pending_notice(saved, settings), label="pending")
        sys.exit(1)


def _report(label: str, text: str) -> None:
    if label == "listening":
        out(text)
        say(f"Listening on {text}. Ctrl-C ends the capture, and keeps all that came.")
    elif label in ("got", "new"):
        say(f"{label} {text}")
    else:
        say(text, label=label)
