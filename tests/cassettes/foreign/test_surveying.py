"""What the audit says of other tools' files: which are broken, and which leak."""

import base64
import gzip
import json
import random

import yaml

KEY = "ghp" + "_" + "Zq7Lm2Xc9Vb4Nk8Jh3Gf6Ds1Aw5Er0TyUiOp"
RANDOM = "k3J9xQ2mV8" + "pL5wZ7nB4cR6tY"


def cassette(*entries):
    return yaml.safe_dump({"interactions": list(entries), "version": 1})


def exchange(query="", sent=None, request=(), body="", response=()):
    return {
        "request": {
            "method": "POST",
            "uri": f"https://a.test/{query}",
            "headers": dict(request),
            "body": sent,
        },
        "response": {"status": {"code": 200}, "headers": dict(response), "body": {"string": body}},
    }


def test_a_recording_of_another_protocol_is_listed_dated_and_searched(project, audit):
    call = {"request_sample": {"raw": KEY.encode()}, "response_sample": {"created": "2026-01-16T10:00:00Z"}}
    project.write("old/grpc.yaml", cassette(call))
    project.write("old/ws.yaml", cassette({"kind": "message", "direction": "sent", "data": {"a": 1}}))
    project.write("old/cut.yaml", cassette(call, {"request_sample": {}}))
    report = audit("--as-of", "2026-01-20")
    assert [(row["status"], row["replaces"], row["captured_at"]) for row in report["fixtures"]] == [
        ("broken", None, None),
        ("unverified", "gRPC messages", "2026-01-16T10:00:00Z"),
        ("unverified", "WebSocket messages", None),
    ]
    assert [each["path"] for each in report.of("secret")] == ["old/grpc.yaml"]
    assert "holds gRPC messages" in project.fieldtape("show", "old/grpc.yaml", status=2).stderr


def test_only_a_credential_that_can_be_revoked_is_a_secret(project, audit):
    picture = base64.b64encode(b"\x89PNG" + random.Random(0).randbytes(9000)).decode()
    upload = '--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n{}\r\n'.format
    harmless = [
        exchange(sent=upload(f"\ufffdPNG\0 {KEY}") + "--b--"),
        exchange(
            response={"openai-project": f"proj_{RANDOM}", "azureml-model-session": "d060-20240328183338"}
        ),
        exchange(response={"Set-Cookie": f"session_tracker={RANDOM}", "X-CSRF-Token": RANDOM}),
        exchange(
            request={"x-session-id": "2b87e813-16c3-497a-aae4-105b5dec3f36", "x-key": "Some-Header-Value"}
        ),
        exchange(request={"Authorization": "Bearer test-api-key-123", "x-api-key": "0" * 32}),
        exchange(request={"Authorization": "Basic " + base64.b64encode(b"someone:<PASSWORD>").decode()}),
        exchange(f"?Signature={RANDOM}&next_token={RANDOM}x"),
        exchange(
            body=json.dumps({"embed": f"https://b.test/?key={RANDOM}", "id": "AKIA" + "IOSFODNN7EXAMPLE"})
        ),
        exchange(body="https://b.test/?X-Amz-Credential=AKIA" + "Q7LM2XC9VB4NK8JH%2F20260101%2Feu-1%2Fs3"),
        exchange(body=json.dumps({"hashed_token": RANDOM, "secret": "40-character"})),
        exchange(body=f'<!doctype html><script>init({{token: "{RANDOM}"}})</script>'),
    ]
    leaky = [
        exchange(request={"Authorization": f"Bearer {RANDOM}"}),
        exchange(request={"Authorization": "Basic " + base64.b64encode(f"me:{RANDOM}".encode()).decode()}),
        exchange(request={"Cookie": f"theme=dark; sessionid={RANDOM}"}),
        exchange(f"?key={RANDOM}"),
        exchange(sent=f"user=me&password={RANDOM}"),
        exchange(body=json.dumps({"access_token": RANDOM})),
        exchange(body=json.dumps({"picture": picture, "text": KEY})),
        exchange(body=json.dumps({"file": base64.b64encode(f"{'a line ' * 900}{KEY}".encode()).decode()})),
        exchange(
            body=json.dumps({"file": base64.b64encode(gzip.compress(f"{picture} {KEY}".encode())).decode()})
        ),
        exchange(body="".join(f'data: {{"a": 1, "text": "{piece}"}}\n\n' for piece in (KEY[:9], KEY[9:]))),
        exchange(sent=upload("\ufffdPNG\0") + upload(f"GIF8 {KEY}") + "--b--"),
        exchange(body=f"<html>{KEY}</html>"),
        exchange() | {"note": KEY},
    ]
    for sort, entries in (("harmless", harmless), ("leaky", leaky)):
        for number, entry in enumerate(entries):
            project.write(f"{sort}/{number:02}.yaml", cassette(entry))
    project.write("leaky/comment.yaml", f"# made with {KEY}\n{cassette(exchange())}")
    expected = [*(f"leaky/{number:02}.yaml" for number in range(len(leaky))), "leaky/comment.yaml"]
    assert [each["path"] for each in audit().of("secret")] == expected
