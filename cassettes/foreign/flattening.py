"""An exchange's parts as formats hold them that know neither streams nor stray bytes."""

from .._base.text import to_bytes
from ..model import HttpInteraction
from ..protocols.http.headers import Headers


def whole_headers(interaction: HttpInteraction) -> Headers:
    """The headers of a response whose body comes in one piece."""
    headers = interaction.headers.without("transfer-encoding")
    is_cut = interaction.outcome.closed_early
    return Headers(
        (name, plain(value)) for name, value in (headers.without("content-length") if is_cut else headers)
    )


def plain(text: str) -> str:
    """Text that is valid Unicode."""
    return to_bytes(text).decode(errors="replace")


def text_or_bytes(data: bytes) -> str | bytes:
    """A body as text, if it is that."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data
