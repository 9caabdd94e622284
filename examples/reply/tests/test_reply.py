import hashlib
import hmac

import pytest

from fieldtape import replay
from reply import create_app, is_person_naively


def test_a_typed_message_lets_the_naive_handler_pass():
    body = b'{"from": "12025550100@s.whatsapp.net", "text": "hello"}'
    signature = "sha256=" + hmac.new(b"test", body, hashlib.sha256).hexdigest()
    answer = (
        create_app("test", is_person_naively)
        .test_client()
        .post(
            "/whatsapp",
            data=body,
            content_type="application/json",
            headers={"X-Hub-Signature-256": signature},
        )
    )
    assert answer.json["reply_to"]


@pytest.mark.fieldtape("whatsapp")
def test_on_captured_messages_the_naive_handler_drops_one_form(tape):
    answers = tape.deliver(create_app("test", is_person_naively), secret="test")
    dropped = [
        each.message["from"]
        for each, answer in zip(tape.inbound, answers, strict=True)
        if not answer.json["reply_to"]
    ]
    assert [address.partition("@")[2] for address in dropped] == ["lid"]


@replay.each_message("whatsapp")
def test_the_mended_handler_answers_every_form(message, tape):
    [answer] = tape.deliver(create_app("test"), secret="test")
    assert answer.json["reply_to"] == message.message["from"]
