"""Recording, `redact` and the audit agree on what is a secret, and on what `not_secret` leaves alone."""

import base64
import json
import random
import subprocess
from urllib.parse import quote

import httpx
import pytest

from fieldtape import capture, cassettes, replay

VALUE = "Zq8Xv2LmT4nB7wKc9RdY"
OTHER = "Hs5Gt1PeA6uJ3yNf0VbM"


def serve_pages(server):
    page = {"paging": {"token": VALUE}, "user": {"token": OTHER}}
    server.routes["/page"] = lambda handler: handler.reply(json.dumps(page).encode())


def turn_pages(server):
    token = httpx.get(f"{server.url}/page").json()["paging"]["token"]
    httpx.get(f"{server.url}/numbers", params={"token": token})
    return token


@pytest.mark.parametrize("entry", ["$.paging.token", "paging.token", "$..paging", r"Zq8\w+", VALUE])
def test_what_the_setting_names_stays_wherever_it_goes(project, server, entry):
    project.configure(f"not_secret = ['{entry}']")
    serve_pages(server)
    with capture.record("pages"):
        turn_pages(server)
    stored = project.cassette("pages").read_text()
    assert (stored.count(VALUE), OTHER in stored) == (2, False)
    project.fieldtape("audit")


def test_what_the_setting_no_longer_names_is_found_and_removed(project, server):
    project.configure("not_secret = ['$.paging.token']")
    serve_pages(server)
    with capture.record("pages"):
        turn_pages(server)
    project.configure("not_secret = []")
    assert "holds a secret" in project.fieldtape("audit", status=1).stdout
    project.fieldtape("redact", "pages")
    assert VALUE not in project.cassette("pages").read_text()
    project.fieldtape("audit")
    with replay.use("pages"):
        assert len(turn_pages(server)) == len(VALUE)
    assert [secret.name for secret in cassettes.load("pages").interactions[0].secrets if secret.form] == [
        "token",
        "token.2",
    ]


def test_the_option_names_headers_cookies_flags_and_variables_and_the_audit_agrees(
    project, server, monkeypatch
):
    monkeypatch.setenv("MAPS_KEY", f"4{VALUE}")
    with capture.record("named", not_secret=["x-*-key", "basket", "--token", "MAPS_KEY"]):
        headers = {"X-Shard-Key": f"1{VALUE}", "Cookie": f"basket=2{VALUE}; sid={OTHER}"}
        httpx.get(server.url, headers=headers)
        subprocess.run(["true", "--token", f"3{VALUE}", f"4{VALUE}"])
    stored = project.cassette("named").read_text()
    assert ([f"{number}{VALUE}" in stored for number in "1234"], OTHER in stored) == ([True] * 4, False)
    project.fieldtape("audit")
    assert "no secret found" in project.fieldtape("redact", "named").stderr


def test_a_known_secret_is_removed_from_a_harmless_field_too(project, monkeypatch):
    monkeypatch.setenv("API_KEY", VALUE)
    with capture.record("known", not_secret=["token"]):
        subprocess.run(["echo", json.dumps({"token": VALUE})], capture_output=True)
    assert VALUE not in project.cassette("known").read_text()


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ("'$.a['", "is not a JSON path"),
        ("'a('", "not a regular"),
        ("'.*'", "matches any"),
        ("1", "some text"),
    ],
)
def test_a_bad_entry(project, entry, problem):
    project.configure(f"not_secret = [{entry}]")
    said = project.fieldtape("audit", status=2).stderr
    assert ("bad value for not_secret" in said, problem in said) == (True, True)


def test_a_fresh_recording_has_nothing_left_to_redact(project):
    places = [
        "password={}",
        "<a:Token>{}</a:Token>",
        '{{"api_key": "{}"}}',
        "ghp_{0}{0}",
        "host=a;pwd={};",
        "{}",
    ]
    wrappers = [str, str, quote, json.dumps, lambda text: base64.b64encode(text.encode()).decode()]
    choose = random.Random(0)
    with capture.record("fresh"):
        for _ in range(40):
            text = ""
            for _ in range(3):
                value = "".join(choose.sample(VALUE + OTHER, 16)) + "1"
                text += choose.choice(wrappers)(choose.choice(wrappers)(choose.choice(places).format(value)))
                text += choose.choice([" ", "\n", "&", f" {project.root} "])
            subprocess.run(["cat"], input=text.encode(), capture_output=True)
    before = project.cassette("fresh").read_text()
    project.fieldtape("redact", "fresh")
    assert project.cassette("fresh").read_text() == before
