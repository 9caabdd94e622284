"""Whole logins replay, and a value that an answer gave must come back."""

import base64
import json
import random
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, quote, urlencode, urlsplit

import pexpect
import pytest
import requests

from fieldtape import capture, cassettes, replay

TOKEN = "q7Lm2Xw9Rt4Zp8Kd3Vn6" + "Hs1Bf5Jc0GyUa2Ee"


@pytest.fixture
def answers(server):
    def serve(body, *headers):
        server.routes["/"] = lambda handler: handler.reply(body.encode(), *headers)
        return server.url + "/"

    return serve


def test_an_aws_session_token_must_come_back_only_if_an_answer_gave_it(project, answers):
    url = answers(f"<SessionToken>{TOKEN}</SessionToken>")

    def run(own, changed=""):
        token = requests.get(url, headers={"X-Amz-Security-Token": own}).text[14:-15]
        requests.get(url + "?as=role", headers={"X-Amz-Security-Token": token + changed})

    with capture.record("c"):
        run(TOKEN[::-1])
    with replay.use("c"):
        run(None)
    with pytest.raises(replay.Miss, match="stand-in"), replay.use("c"):
        run(None, "x")


def test_an_oauth_login_gets_its_own_state_back(project, server):
    server.routes["/"] = lambda handler: handler.reply(
        parse_qs(urlsplit(handler.path).query)["state"][0].encode()
    )
    for tape, state in ((capture.record("c"), TOKEN), (replay.use("c"), TOKEN[::-1])):
        with tape:
            query = {"response_type": "code", "state": state, "code_challenge": state.swapcase()}
            assert requests.get(server.url, params=query).text == state


def test_a_cookie_that_is_a_number_has_one_stand_in(project, answers):
    url = answers('{"id": 81726354, "other": 7817263547}', ("Set-Cookie", "sessionid=81726354"))
    for tape in (capture.record("c"), replay.use("c")):
        with tape:
            response = requests.get(url)
        assert response.json() == {"id": int(response.cookies["sessionid"]), "other": 7817263547}
    assert response.json()["id"] != 81726354


def test_base64_that_starts_with_a_slash_is_not_taken_for_a_path(project, answers):
    url = answers(json.dumps([{"access_token": "/" + TOKEN[:31]}, {"access_token": "/run/myApp/token"}]))
    with capture.record("c"):
        requests.get(url)
    text = project.cassette("c").read_text()
    assert (TOKEN[:31] in text, "/run/myApp/token" in text) == (False, True)


def test_each_of_many_secrets_is_found_when_it_is_encoded(project, answers):
    noise = random.Random(1)
    tokens = [base64.b64encode(b"\xfb\xff" + noise.randbytes(24)).decode() for _ in range(130)]
    rows = [
        {"access_token": each, "link": quote(each, safe=""), "x": base64.b64encode(each.encode()).decode()}
        for each in tokens
    ]
    url = answers(json.dumps(rows))
    with capture.record("c"):
        requests.get(url)
    with replay.use("c"):
        for row in requests.get(url).json():
            assert row["link"] == quote(row["access_token"], safe="")
            assert base64.b64decode(row["x"]).decode() == row["access_token"] not in tokens


@pytest.mark.parametrize(
    "hide",
    [
        lambda word: urlencode({"payload": json.dumps({"user": "postgres", "password": word})}),
        lambda word: json.dumps({"body": json.dumps({"user": "postgres", "password": word})}),
        lambda word: base64.b64encode(json.dumps({"user": "postgres", "password": word}).encode()).decode(),
        lambda word: base64.b64encode(f"postgres://me:{word}@db.example/app".encode()).decode(),
        lambda word: quote(f"/login?user=postgres&password={word}", safe=""),
        lambda word: f"&lt;User&gt;postgres&lt;/User&gt;&lt;Password&gt;{word}&lt;/Password&gt;",
    ],
)
def test_a_plain_password_is_removed_from_encoded_text_and_its_twin_stays(project, hide):
    with capture.record("c"):
        subprocess.run(["wc", "-l"], input=hide("postgres"), text=True, capture_output=True)
    assert cassettes.load("c").interactions[0].stdin.count(b"<secret:") == 1
    with replay.use("c"):
        subprocess.run(["wc", "-l"], input=hide("mariadbs"), text=True, capture_output=True)
    assert "no secret found" in project.fieldtape("redact", "c").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal")
def test_a_wrong_password_on_a_terminal_gets_its_own_answer(project):
    def log_in(password):
        script = 'stty -echo; printf Password:; read p; [ "${#p}" = 6 ] && echo welcome || echo denied'
        with pexpect.spawn("sh", ["-c", script], encoding="utf-8") as child:
            child.expect("Password:")
            child.sendline(password)
            return child.read().strip()

    with capture.record("c"):
        log_in("hunter"), log_in("hunters")
    with replay.use("c"):
        assert (log_in("hunters"), log_in("hunter")) == ("denied", "welcome")


def test_passwords_of_two_captures_are_told_apart_on_a_pipe(project):
    login = ["sh", "-c", 'read p; echo "${#p}"', "--password-stdin"]
    for more, password in (((), "hunter\n"), (["--add"], "hunters\n")):
        project.fieldtape("capture", "run", "c", *more, "--stdin", "-", "--", *login, input=password)
    with replay.use("c"):
        for password in (b"hunters", b"hunter"):
            with subprocess.Popen(login, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
                child.stdin.write(password + b"\n")
                child.stdin.close()
                assert int(child.stdout.read()) == len(password)


@pytest.mark.parametrize("place", ["/me/{}", "/me?who={}", "/me?token={}"])
def test_a_token_that_is_pasted_into_a_later_capture_must_come_back(project, answers, place):
    url = answers(json.dumps({"access_token": TOKEN}))
    project.fieldtape("capture", "http", "c", url)
    project.fieldtape("capture", "run", "c", "--add", "--", "echo", place.format(TOKEN))
    assert TOKEN not in project.cassette("c").read_text()

    def scenario(change=str):
        with replay.use("c"):
            asked = place.format(change(requests.get(url).json()["access_token"]))
            assert subprocess.check_output(["echo", asked], text=True) == f"{asked}\n"

    scenario()
    with pytest.raises(replay.Miss, match="not the one that an answer gave"):
        scenario(lambda _: "None")


def test_a_fixtures_token_is_told_from_anothers_and_may_be_recorded_anew(project, server):
    tokens = (json.dumps({"access_token": f"{TOKEN}{number}"}).encode() for number in range(9))
    server.routes["/login"] = lambda handler: handler.reply(next(tokens))
    Path("test_it.py").write_text(f"""
import os, pytest, requests
pytestmark = pytest.mark.fieldtape
def login(): return requests.get("{server.url}/login").json()["access_token"]

@pytest.fixture(scope="module")
def admin(): return login()
@pytest.fixture(scope="module")
def guest(): return login()

def test_it(admin, guest):
    requests.get("{server.url}/count", auth=("ann", guest if os.environ.get("SLIP") else admin))
""")
    project.pytest("test_it.py", "--fieldtape=record")
    (own,) = Path().rglob("test_it.yaml")
    earlier = own.read_bytes()
    project.pytest("test_it.py", "--fieldtape=record")
    own.write_bytes(earlier)
    project.pytest("test_it.py")
    assert "It sends another secret" in project.pytest("test_it.py", env={"SLIP": "1"}, status=1)


def test_the_digest_of_a_watched_file_leaves_out_the_secret_that_it_held(project):
    def run(tape, password, port=1):
        Path("app.ini").write_text(f"password = {password}\nport = {port}\n")
        with tape:
            subprocess.run(["true"])

    for name, password in (("one", TOKEN), ("other", TOKEN[:20])):
        run(capture.record(name, watch=["app.ini"]), password)
    one, other = (cassettes.load(name).interactions[0].watched[0].before for name in ("one", "other"))
    assert one == other
    run(replay.use("one", watch=["app.ini"]), "")
    with pytest.raises(replay.Miss, match="other content"):
        run(replay.use("one", watch=["app.ini"]), TOKEN, port=2)


def test_tests_send_the_token_that_their_fixture_was_given(project, answers, monkeypatch):
    url = answers(json.dumps({"access_token": TOKEN}))
    Path("test_it.py").write_text(f"""
import os, pytest, requests
pytestmark = pytest.mark.fieldtape

@pytest.fixture(scope="module")
def token():
    return requests.get("{url}").json()["access_token"]

def test_it(token):
    requests.head("{url}", params={{"who": token + os.environ.get("CHANGE", "")}})
""")
    assert "1 passed" in project.pytest("test_it.py", "--fieldtape=record")
    assert not any(TOKEN in path.read_text() for path in Path().rglob("*.yaml"))
    assert "1 passed" in project.pytest("test_it.py")
    monkeypatch.setenv("CHANGE", "x")
    assert "It sends another secret" in project.pytest("test_it.py", status=1)


@pytest.mark.parametrize(("name", "value"), [("sid", "7391846"), ("otp", "73918"), ("session", "k7Qz")])
def test_a_short_cookie_is_removed_where_it_is_repeated(project, answers, name, value):
    url = answers(json.dumps({name: value, "count": 7}), ("Set-Cookie", f"{name}={value}"))
    for tape in (capture.record("c"), replay.use("c")):
        with tape, requests.Session() as session:
            told = session.get(url).json()
            assert told == {name: session.cookies[name], "count": 7}
            session.get(url, params={name: told[name]})
    assert not re.search(rf"\b{value}\b", project.cassette("c").read_text())


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("", "https://shop.example/done?code={}&state=af0ifjsldkj"),
        ("", "https://shop.example/callback?code={}"),
        ("?response_type=code", "https://shop.example/?code={}"),
        ("?response_type=code", '<input name="code" value="{}"/>'),
    ],
)
def test_an_oauth_code_that_is_never_exchanged_is_removed(project, answers, query, text):
    with capture.record("c"):
        requests.get(answers(text.format(TOKEN), ("Location", text.format(TOKEN))) + query)
        requests.get(answers("/offer?code=SUMMER2024&state=CA"))
    stored = project.cassette("c").read_text()
    assert (TOKEN in stored, "SUMMER2024" in stored) == (False, True)
