"""`fieldtape capture http`."""

import re
from functools import partial

import click

from ....capture.commands.common import CaptureSession
from ....capture.commands.http import add_implied_headers, capture_request
from ....capture.kinds.http.sending import Request
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.store.writing import Saved
from ... import completion
from .curl_words import TOKEN, CurlCommand, read_body, read_form, read_headers
from .output import Echo
from .shared import capture_options, destination


@click.command("http", cls=CurlCommand)
@destination
@click.argument("url")
@click.option(
    "-X", "--request", "method", metavar="METHOD", help="The method.  [default: GET, or POST with a body]"
)
@click.option(
    "-H",
    "--header",
    "lines",
    multiple=True,
    metavar="'NAME: VALUE'|@FILE",
    help="A header. 'NAME:' drops a default one, and 'NAME;' sends an empty one. Repeatable.",
)
@click.option(
    "-d",
    "--data",
    multiple=True,
    metavar="DATA|@FILE",
    help="The body. Several are joined with &. A file loses its line breaks.",
)
@click.option(
    "--data-binary", multiple=True, metavar="DATA|@FILE", help="The same, with a file sent as it is."
)
@click.option("--data-raw", multiple=True, metavar="DATA", help="The same, with no special meaning for @.")
@click.option(
    "--data-urlencode", multiple=True, metavar="NAME=TEXT|NAME@FILE", help="The same, encoded for a form."
)
@click.option(
    "--json", multiple=True, metavar="DATA|@FILE", help="The body, with the headers that say it is JSON."
)
@click.option(
    "-F",
    "--form",
    multiple=True,
    metavar="NAME=TEXT|NAME=@FILE",
    help="A part of a multipart body. Repeatable.",
)
@click.option("-u", "--user", metavar="USER:PASSWORD", help="Basic authentication.")
@click.option("-L", "--location", is_flag=True, help="Follow redirects, and store each hop.")
@click.option("-k", "--insecure", is_flag=True, help="Do not check the server's certificate.")
@click.option(
    "--cacert",
    metavar="FILE",
    shell_complete=completion.files,
    help="Trust the certificate authority in this file.",
)
@capture_options(timeout_names=["-m"])
def command(
    capture: CaptureSession,
    url: str,
    method: str | None,
    lines: tuple[str, ...],
    data: list[tuple[str, str]],
    form: tuple[str, ...],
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
    if method is not None and not re.fullmatch(TOKEN, method, re.ASCII):
        raise click.BadParameter("write a method such as PUT.", param_hint="-X")
    limit = capture.settings.max_stream
    (headers, omitted), body = read_headers(lines, limit), read_body(data, limit)
    if form:
        if data:
            raise click.UsageError("A request has one body: give -F, or the --data options.")
        body, content_type = read_form(form, limit)
        if chosen := headers.get("content-type"):  # curl adds its boundary to the caller's type.
            content_type = f"{chosen};{content_type.partition(';')[2]}"
        headers = Headers([*headers.without("content-type"), ("Content-Type", content_type)])
    if user and ":" not in user:
        user += ":" + click.prompt("Password", default="", hide_input=True, show_default=False, err=True)
    headers = add_implied_headers(headers, user, is_json=any(option == "json" for option, _ in data))
    usual = "GET" if body is None else "POST"
    request = Request(
        method or usual, url, headers.without(*omitted), body, insecure, cacert, omitted=omitted
    )
    with Echo() as echo:
        show = partial(echo.show, "stdout")
        return capture_request(
            capture, request, follow=location, keeps_method=location and bool(method), show=show
        )
