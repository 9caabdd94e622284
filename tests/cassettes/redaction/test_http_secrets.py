"""Secrets in HTTP traffic."""

import base64
import gzip
import json

import httpx
import pytest
import requests

import clients
from fieldtape import capture, cassettes, replay

SECRET = "a1B2c3D4e5F6g7H8i9J0"


def stored(project):
    """The file, and everything that can be read back out of it."""
    text = project.cassette("secret").read_text()
    return (
        text
        + project.fieldtape("show", "secret").stdout
        + project.fieldtape("show", "secret", "--json").stdout
    )


def sending(secret):
    return {
        "bearer": {"headers": {"Authorization": f"Bearer {secret}"}},
        "basic": {"auth": ("me", secret)},
        "api key": {"headers": {"x-GOOG-api-key": secret}},
        "cookie": {"headers": {"Cookie": f"theme=dark; sid={secret}"}},
        "query": {"params": {"access_token": secret, "page": "2"}},
        "key in query": {"params": {"key": secret}},
        "form": {"data": {"user": "me", "password": secret}},
        "json": {"json": {"auth": {"client_secret": secret}, "n": 1}},
        "nested field": {"data": {"a": "1", "user[password]": f"-{secret}"}},
        "oauth code": {"data": {"grant_type": "authorization_code", "code": secret}},
        "session in query": {"params": {"sessionid": secret}},
        "odd cookie": {"headers": {"Cookie": f'auth={{"t":"{secret}"}}'}},
        "multipart": {"data": {"api_key": secret}, "files": {"f": b"x"}},
        "prose": {"json": {"prompt": f"my key is sk-proj-{secret}, keep it safe"}},
    }


@pytest.mark.parametrize("place", sending(""))
def test_a_secret_that_is_sent_and_echoed_is_nowhere_and_any_other_replays(project, server, place):
    with capture.record("secret"):
        httpx.post(f"{server.url}/reflect", **sending(SECRET)[place])
    assert SECRET not in stored(project)
    assert base64.b64encode(f"me:{SECRET}".encode()).decode() not in stored(project)
    with replay.use("secret"):
        response = requests.post(
            f"{server.url}/reflect",
            **sending("another")[place]
            | ({"files": {"f": ("upload", b"x")}} if place == "multipart" else {}),
        )
    assert response.json()["path"].startswith("/reflect")
    assert int(response.headers["content-length"]) == len(response.content)


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ([("sEt-CooKie", f"session={SECRET}; Path=/; HttpOnly")], f"<input value='{SECRET}'>"),
        ([("X-Auth-Token", SECRET)], ""),
        ([("Location", f"/done#access_token={SECRET}")], ""),
        ([], json.dumps({"refresh_token": SECRET})),
        ([("Set-Cookie", f'session="u\\054 {SECRET}"; Path=/')], json.dumps({"token": f"-{SECRET[::-1]}"})),
        ([], json.dumps({"token": f"12345:{SECRET}"})),
        ([], f"<SessionToken>{SECRET}</SessionToken>"),
        ([("Content-Encoding", "gzip")], json.dumps({"api_key": SECRET})),
    ],
    ids=["cookie", "header", "location", "json", "quoted cookie", "odd token", "xml", "gzip"],
)
@pytest.mark.parametrize("client", ["httpx", "urllib"])
def test_a_secret_that_only_the_server_sends(project, server, client, headers, body):
    data = gzip.compress(body.encode()) if ("Content-Encoding", "gzip") in headers else body.encode()
    server.routes["/login"] = lambda handler: handler.reply(data, *headers)
    with capture.record("secret"):
        clients.fetch(client, f"{server.url}/login")
    assert SECRET not in stored(project)
    with replay.use("secret"):
        content = clients.fetch(client, f"{server.url}/login").content
    assert SECRET.encode() not in (gzip.decompress(content) if content.startswith(b"\x1f") else content)


@pytest.mark.parametrize("encoding", ["data", "json"])
def test_a_password_field_is_redacted_however_plain(project, server, encoding):
    with capture.record("secret"):
        httpx.post(server.url, **{encoding: {"password": "swordfish", "user": "me"}})
    assert "swordfish" not in stored(project)


def test_a_login_replays_with_the_placeholder_as_its_token(project, server):
    def log_in():
        token = httpx.post(f"{server.url}/login").json()["access_token"]
        return httpx.get(f"{server.url}/numbers", params={"token": token}).status_code

    server.routes["/login"] = lambda handler: handler.reply(json.dumps({"access_token": SECRET}).encode())
    with capture.record("secret"):
        log_in()
    with replay.use("secret"):
        assert log_in() == 200


# fieldtape: claim source="the shape of llama-server's stream" date=2026-12-25
@pytest.mark.parametrize("secret", [SECRET, f"sk-ant-{SECRET}"], ids=["from the environment", "by its form"])
def test_a_secret_that_a_model_streams_a_few_letters_at_a_time(project, server, monkeypatch, secret):
    monkeypatch.setenv("SOME_TOKEN", SECRET if secret == SECRET else "")
    text = f"The key is {secret}."
    pieces = [text[start : start + 3] for start in range(0, len(text), 3)]
    events = [json.dumps({"model": "m", "choices": [{"delta": {"content": piece}}]}) for piece in pieces]
    server.routes["/chat"] = lambda handler: handler.stream(
        [f"data: {each}\n\n".encode() for each in events], gap=0
    )
    with capture.record("secret"):
        httpx.post(
            f"{server.url}/chat", json={"model": "m", "messages": [{"role": "user", "content": "Key?"}]}
        )
    [call] = cassettes.load("secret").interactions
    assert call.model.text in ("The key is <secret:SOME_TOKEN>.", "The key is <secret:anthropic-key>.")
    assert call.body.count(b"data: ") == len(events)


def test_a_miss_shows_no_secret(project, server):
    project.fieldtape("capture", "http", "secret", f"{server.url}/a")
    with pytest.raises(replay.Miss) as caught, replay.use("secret"):
        httpx.post(
            f"{server.url}/a?api_key={SECRET}",
            headers={"X-Api-Key": SECRET[::-1]},
            data={"password": "Zq8Xv2Lm"},
        )
    assert not any(secret in str(caught.value) for secret in (SECRET, SECRET[::-1], "Zq8Xv2Lm"))


def test_a_servers_own_paths_and_plain_cookies_are_left_in_its_pages(project, server, monkeypatch):
    monkeypatch.setenv("HOME", "/app")
    page = b'{"a": "/app/login Europe/Oslo /tmp/x billing-2024", "token": "gpt4omini"}'
    headers = [("Set-Cookie", "tz=Europe/Oslo"), ("X-Project-Key", "billing-2024")]
    server.routes["/page"] = lambda handler: handler.reply(
        page, *headers, ("Access-Control-Allow-Credentials", "true")
    )
    with capture.record("secret"):
        httpx.get(f"{server.url}/page")
    assert page.decode() in project.cassette("secret").read_text()
    assert cassettes.load("secret").interactions[0].headers["access-control-allow-credentials"] == "true"


def test_a_checksum_is_dropped_where_redaction_made_it_untrue(project, server):
    body = json.dumps({"api_key": SECRET}).encode()
    server.routes["/object"] = lambda handler: handler.reply(body, ("x-amz-checksum-crc32", "AAAAAA=="))
    with capture.record("secret"):
        httpx.get(f"{server.url}/object")
    with replay.use("secret"):
        assert "x-amz-checksum-crc32" not in httpx.get(f"{server.url}/object").headers
