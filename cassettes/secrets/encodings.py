"""List the encodings in which a secret may appear."""

import base64
import json
import re
from urllib.parse import quote, quote_plus, unquote_to_bytes

from .._base.text import to_bytes, to_text
from .heuristics import is_plain


def encoded_forms(value: bytes) -> set[bytes]:
    """Return a secret as it is, and encoded for URLs, JSON, a shell, UTF-16, hex and base64."""
    text = to_text(value)
    encoded = {quote(value), quote(value, safe=""), quote_plus(value), text.replace("'", "'\"'\"'")}
    encoded |= {re.sub(r"%..", lambda escape: escape[0].lower(), form) for form in encoded}
    for escaped in (json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]):
        encoded |= {escaped, escaped.replace("/", "\\/"), json.dumps(escaped)[1:-1]}
    forms = {value, value.replace(b"\n", b"\r\n"), *map(to_bytes, encoded)}
    if len(value) >= 8:
        forms |= {text.encode("utf-16-le", "replace"), value.hex().encode(), value.hex().upper().encode()}
        decoded = unquote_to_bytes(value)
        if not is_plain(decoded):
            forms.add(decoded)
        for offset in range(3):
            # Base64 encodes three bytes at a time. Keep the characters that no neighbouring byte affects.
            whole = base64.b64encode(bytes(offset) + value)
            core = whole[(offset * 8 + 5) // 6 : (offset + len(value)) * 8 // 6]
            forms |= {core, core.replace(b"+", b"-").replace(b"/", b"_")}
        forms.add(base64.b64encode(value))
    return forms
