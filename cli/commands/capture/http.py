"""`fieldtape capture http`."""

import re
from functools import partial

import click

from ....capture.commands.common import CaptureSession
from ....capture.commands.http import capture_request
from ....capture.kinds.http.sending import Request, basic
from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.store.writing import Saved
from ... import completion
from .output import Echo
from .shared import captures, destination

_TOKEN = r"[\w!#$%&'*+.^`|~-]+"


@click.command("http")
@destination
@click.argument("url")
@click.option(
    "-X", "--request", "method", metavar="METHOD", help="The method.  [default: GET, or POST with a body]"
)
@click.option("-H", "--header", "lines", multiple=True, metavar="'NAME: VALUE'", help="A header. Repeatable.")
@click.option(
    "-d",
    "--data",
    "--data-binary",
    multiple=True,
    metavar="DATA|@FILE",
    help="The body. Several are joined with &.",
)
@click.option("--data-raw", multiple=True, metavar="DATA", help="The body, with no special meaning for @.")
@click.option("--json", metavar="DATA|@FILE", help="The body, with the headers that say it is JSON.")
@click.option("-u", "--user", metavar="USER:PASSWORD", help="Basic authentication.")
@click.option("-L", "--location", is_flag=True, help="Follow redirects, and store each hop.")
@click.option("-k", "--insecure", is_flag=True, help="Do not check the server's certificate.")
@click.option(
    "--cacert",
    metavar="FILE",
    shell_complete=completion.files,
    help="Trust the certificate authority in this file.",
)
@captures()
def command(
    capture: CaptureSession,
    url: str,
    method: str | None,
    lines: tuple[str, ...],
    data: tuple[str, ...],
    data_raw: tuple[str, ...],
    json: str | None,
    user: str | None,
    location: bool,
    insecure: bool,
    cacert: str | None,
) -> Saved:
    """Make one request to URL, show the response's body, and store it as the cassette NAME.

    \b
    Example:
      fieldtape capture http order https://shop.example/orders/7 -H "X-Api-Key: $SHOP_TOKEN"

    The flags are curl's. Exits 0 once saved, whatever the status, 1 if the capture is left pending, and 2
    if there was no response.
    """
    for line in lines:
        if not re.fullmatch(_TOKEN + r":[^\r\n\0]*", line, re.ASCII):
            raise click.BadParameter("write a header on one line, as 'Name: value'.", param_hint="-H")
    if method is not None and not re.fullmatch(_TOKEN, method, re.ASCII):
        raise click.BadParameter("write a method such as PUT.", param_hint="-X")
    headers = Headers.parse("\n".join(lines))
    implied = {"Authorization": user and basic(user)} | dict.fromkeys(
        ("Content-Type", "Accept"), json and "application/json"
    )
    headers += [(name, value) for name, value in implied.items() if value and name not in headers]
    limit = capture.settings.max_stream
    parts = [*(_read(each, limit) for each in (*data, *([json] if json else []))), *map(to_bytes, data_raw)]
    body = b"&".join(parts) if parts else None
    request = Request((method or ("POST" if parts else "GET")).upper(), url, headers, body, insecure, cacert)
    with Echo() as echo:
        return capture_request(capture, request, follow=location, show=partial(echo.show, "stdout"))


def _read(given: str, limit: int) -> bytes:
    if not given.startswith("@"):
        return to_bytes(given)
    try:
        with click.open_file(given[1:], "rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise FieldtapeError(
            f"Cannot read {given[1:]}: {error.strerror}. Check the path, or send the text with --data-raw."
        ) from None
