"""The checks that senders make of a new endpoint before they send any message, and the replies that pass."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl

from ....cassettes.protocols import message_body
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.protocols.loose_json import LooseJson


class Reply(NamedTuple):
    """What a 200 holds. It is plain text unless a header says otherwise, so no browser runs an echo."""

    text: str = ""
    headers: tuple[tuple[str, str], ...] = ()


class _Request(NamedTuple):
    query: dict[str, str]  # Its names are in lower case.
    headers: Headers
    body: LooseJson


@dataclass(frozen=True)
class _Handshake:
    sender: str
    method: str
    #: Gives the challenge, or something false if the request is not this handshake.
    challenge: Callable[[_Request], str | bool | None]
    reply: Callable[[str], Reply] = Reply


def _in_json(key: str) -> Callable[[str], Reply]:
    return lambda challenge: Reply(json.dumps({key: challenge}), (("Content-Type", "application/json"),))


def _in_header(name: str, *others: tuple[str, str]) -> Callable[[str], Reply]:
    return lambda challenge: Reply("", ((name, challenge), *others))


_HANDSHAKES: tuple[_Handshake, ...] = (
    _Handshake(
        "Meta or WebSub", "GET", lambda got: "hub.mode" in got.query and got.query.get("hub.challenge")
    ),
    _Handshake("Dropbox", "GET", lambda got: got.query.get("challenge")),
    _Handshake(
        "Okta", "GET", lambda got: got.headers.get("x-okta-verification-challenge"), _in_json("verification")
    ),
    _Handshake(
        "Slack",
        "POST",
        lambda got: got.body["type"].text == "url_verification" and got.body["challenge"].text,
    ),
    _Handshake("Slack", "POST", lambda got: got.body["token"].text and got.body["ssl_check"].text),
    _Handshake("Microsoft Graph", "POST", lambda got: got.query.get("validationtoken")),
    _Handshake(
        "Twitch",
        "POST",
        lambda got: (
            got.headers.get("twitch-eventsub-message-type") == "webhook_callback_verification"
            and got.body["challenge"].text
        ),
    ),
    _Handshake(
        "Azure Event Grid",
        "POST",
        lambda got: (
            got.headers.get("aeg-event-type") == "SubscriptionValidation"
            and got.body.first["data"]["validationCode"].text
        ),
        _in_json("validationResponse"),
    ),
    _Handshake(
        "Asana",
        "POST",
        # With a body, such a header is some other sender's password on a real message.
        lambda got: not got.body and got.headers.get("x-hook-secret"),
        _in_header("X-Hook-Secret"),
    ),
    _Handshake(
        "Smartsheet",
        "POST",
        lambda got: got.headers.get("smartsheet-hook-challenge"),
        _in_header("Smartsheet-Hook-Response"),
    ),
    _Handshake(
        "CloudEvents",
        "OPTIONS",
        lambda got: got.headers.get("webhook-request-origin"),
        _in_header("WebHook-Allowed-Origin", ("WebHook-Allowed-Rate", "*"), ("Allow", "POST")),
    ),
)


def recognise(method: str, path: str, headers: Headers, body: bytes) -> tuple[str, Reply] | None:
    """If a request is a handshake, return who sends such, and the reply that they wait for."""
    query = {name.lower(): value for name, value in parse_qsl(path.partition("?")[2])}
    request = _Request(
        query, headers, LooseJson(message_body.parse(body, None, headers.get("content-type") or ""))
    )
    for handshake in _HANDSHAKES:
        if (
            handshake.method == method
            and isinstance(challenge := handshake.challenge(request), str)
            and challenge
        ):
            return handshake.sender, handshake.reply(challenge)
    return None
