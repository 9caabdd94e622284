"""Find OAuth's authorization codes. `code` names much else, so each needs a sign of a login beside it."""

import re
from collections.abc import Iterator

from ..heuristics import looks_random
from ..span import SecretSpan, compiled

_VALUE = rb"((?:[\w.~/+=!*-]|%[\da-fA-F]{2}){8,4096}+)"
_IN_A_URL = rb"code=(?:(?<=[?&#;]code=)|(?<=\\u0026code=))" + _VALUE
_IN_A_FIELD = rb"""code\\?["'](?<=["']code["'])(?:: ?|\s{1,40}value=)["']""" + _VALUE
_SIGN = rb"(?i)[?&#;6](?:state=[^&\s]{6}|(?:session_state|iss|id_token)=)|callback|oauth|oidc|sign-?in"
_REACH = 300


def in_urls(data: bytes) -> Iterator[SecretSpan]:
    """Find the codes in the URLs that a login leads back to."""
    for found in compiled(_IN_A_URL).finditer(data):
        before = re.split(rb"""[\s"'<]""", data[max(0, found.start() - _REACH) : found.start()])[-1]
        after = re.split(rb"""[\s"']""", data[found.end() : found.end() + _REACH])[0]
        if looks_random(found[1], 8) and compiled(_SIGN).search(before + b" " + after):
            yield SecretSpan(*found.span(1), "code")


def in_answer(request: bytes, answer: bytes) -> Iterator[SecretSpan]:
    """Find the code in the answer to a request for one: in a redirect, a form or JSON."""
    if b"response_type" in request and compiled(rb"response_type\W{1,4}code").search(request):
        for pattern in (_IN_A_URL, _IN_A_FIELD):
            fields = compiled(pattern).finditer(answer)
            yield from (SecretSpan(*each.span(1), "code") for each in fields if looks_random(each[1], 8))
