"""Answer chat messages that a gateway posts to a webhook."""

import hashlib
import hmac
import re
from collections.abc import Callable

from flask import Flask, abort, request


def is_person_naively(address: str) -> bool:
    """The first check. It knows the address form that the channel's specification gives."""
    return bool(re.fullmatch(r"\d+@s\.whatsapp\.net", address))


def is_person(address: str) -> bool:
    """The mended check: people also write from a linked id."""
    return bool(re.fullmatch(r"\d+@(s\.whatsapp\.net|lid)", address))


def create_app(secret: str, accepts: Callable[[str], bool] = is_person) -> Flask:
    app = Flask(__name__)

    @app.post("/whatsapp")
    def receive() -> dict:
        expected = "sha256=" + hmac.new(secret.encode(), request.data, hashlib.sha256).hexdigest()
        if not hmac.compare_digest(expected, request.headers.get("X-Hub-Signature-256", "")):
            abort(401)
        sender = request.get_json()["from"]
        # It fails closed, and so a dropped message looks like one from a group.
        return {"reply_to": sender if accepts(sender) else None}

    return app
