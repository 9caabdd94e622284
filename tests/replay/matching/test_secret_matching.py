"""Secrets take part in matching, and another machine's keys still replay."""

import base64
import html
import json
import secrets
import subprocess

import pytest
import requests

from fieldtape import capture, replay

RIGHT, WRONG, OTHER = "r1ght-Pa55/word", "wr0ng-Pa55/word", '0ther-Pa55/w<rd"'
TOKEN = "q7Lm2Xw9Rt4Zp8Kd3Vn6Hs1B"
LOGINS = {
    "json": lambda url, password: requests.post(url, json={"user": "ann", "password": password}),
    "form": lambda url, password: requests.post(url, data={"user": "ann", "password": password}),
    "query": lambda url, password: requests.get(url, params={"password": password}),
    "basic": lambda url, password: requests.get(url, auth=("ann", password)),
    "header": lambda url, password: requests.get(url, headers={"X-Api-Key": password}),
    "cookie": lambda url, password: requests.get(url, cookies={"session": password}),
}


@pytest.fixture
def url(project, server):
    def check(handler):
        sent = f"{handler.path} {handler.headers} {handler.body}"
        is_right = "r1ght" in sent or base64.b64encode(f"ann:{RIGHT}".encode()).decode() in sent
        handler.reply(b"", status=200 if is_right else 401)

    answer = json.dumps({"token": TOKEN}).encode()
    server.routes |= {
        "/": check,
        "/login": lambda handler: handler.reply(answer, ("Set-Cookie", "sid=4821x")),
    }
    return server.url


@pytest.mark.parametrize("way", LOGINS)
def test_a_right_and_a_wrong_password_each_get_their_answer(url, way):
    with capture.record("c"):
        assert [LOGINS[way](url, each).status_code for each in (RIGHT, WRONG)] == [200, 401]
    with replay.use("c"):
        assert [LOGINS[way](url, each).status_code for each in (WRONG, RIGHT)] == [401, 200]
    with pytest.raises(replay.Miss), replay.use("c"):
        LOGINS[way](url, WRONG), LOGINS[way](url, WRONG)


@pytest.mark.parametrize("way", ["json", "basic", "header"])
@pytest.mark.parametrize("here", ["another-k3y-in-CI", None])
def test_a_machine_with_another_key_or_none_gets_the_answer_of_the_real_one(url, monkeypatch, way, here):
    monkeypatch.setenv("SHOP_PASSWORD", RIGHT)
    with capture.record("c"):
        LOGINS[way](url, WRONG), LOGINS[way](url, RIGHT)
    monkeypatch.setenv("SHOP_PASSWORD", here) if here else monkeypatch.delenv("SHOP_PASSWORD")
    with replay.use("c"):
        assert [LOGINS[way](url, each).status_code for each in (here or "dummy", WRONG)] == [200, 401]


@pytest.mark.parametrize("slip", ["Bearer {}", "'{}'", "{};"])
@pytest.mark.parametrize("is_typed", [True, False])
def test_the_recorded_key_with_something_added_is_a_miss(url, monkeypatch, slip, is_typed):
    key = RIGHT if is_typed else RIGHT.upper()
    if not is_typed:
        monkeypatch.setenv("SHOP_PASSWORD", key)
    with capture.record("c"):
        LOGINS["header"](url, key)
    with pytest.raises(replay.Miss, match="with something added"), replay.use("c"):
        LOGINS["header"](url, slip.format(key))


def test_two_captures_of_a_command_are_told_apart_by_their_passwords(project):
    script = 'case "$2" in r1ght*) echo in;; *) echo out;; esac'
    for password in (RIGHT, WRONG):
        project.fieldtape(
            "capture", "run", "c", "--add", "--", "sh", "-c", script, "-", "--password", password
        )
    with replay.use("c"):
        said = [
            subprocess.check_output(["sh", "-c", script, "-", "--password", each]) for each in (WRONG, RIGHT)
        ]
    assert said == [b"out\n", b"in\n"]


def test_a_key_that_the_recording_lacked_may_be_sent(url, monkeypatch):
    with capture.record("c"):
        requests.get(url)
    monkeypatch.setenv("SHOP_TOKEN", TOKEN)
    with replay.use("c"):
        assert requests.get(url, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 401


SENT_BACK = {
    "query": lambda url, token: requests.get(f"{url}/page?token={token}"),
    "path": lambda url, token: requests.get(f"{url}/page/{token}"),
    "body": lambda url, token: requests.post(f"{url}/page", json={"after": token}),
    "header": lambda url, token: requests.get(f"{url}/page", headers={"Authorization": f"Bearer {token}"}),
    "basic": lambda url, token: requests.get(f"{url}/page", auth=("ann", token)),
    "argv": lambda url, token: subprocess.run(["true", "--token", token]),
    "env": lambda url, token: subprocess.run(["/bin/true"], env={"SHOP_TOKEN": token}),
}


@pytest.mark.parametrize("way", SENT_BACK)
def test_a_secret_that_an_answer_gave_must_come_back(project, url, way):
    def scenario(change=str):
        return SENT_BACK[way](url, change(requests.get(f"{url}/login").json()["token"]))

    with capture.record("c"):
        scenario()
    assert TOKEN not in project.cassette("c").read_text()
    with replay.use("c"):
        scenario()
    for change in (lambda _: "None", str.swapcase):
        with pytest.raises(replay.Miss, match="No recording matches"), replay.use("c"):
            scenario(change)


def test_a_miss_says_that_a_stand_in_must_come_back(url):
    def scenario(token=None):
        given = requests.get(f"{url}/login").json()["token"]
        SENT_BACK["query"](url, token or given)

    with capture.record("c"):
        scenario()
    with pytest.raises(replay.Miss, match=r"(?s)\+ None.*must send back the stand-in"), replay.use("c"):
        scenario("None")


@pytest.mark.parametrize("path", ["/set?lang=de", "/set/lang/de"])
def test_a_cookie_that_the_url_asked_for_comes_back_as_it_was(project, url, server, path):
    server.routes[path.partition("?")[0]] = lambda handler: handler.reply(
        b"", ("Set-Cookie", "lang=de; Path=/")
    )
    for block in (capture.record, replay.use):
        with block("c"), requests.Session() as session:
            assert session.get(url + path).cookies["lang"] == "de"
            session.get(url)
    project.fieldtape("audit")


def test_a_cookie_must_come_back_as_it_was_set(url):
    def scenario(**cookies):
        with requests.Session() as session:
            session.get(f"{url}/login"), session.get(f"{url}/page", cookies=cookies)

    with capture.record("c"):
        scenario()
    with replay.use("c"):
        scenario()
    with pytest.raises(replay.Miss, match="cookie sid"), replay.use("c"):
        scenario(sid="1")


@pytest.mark.parametrize("way", ["json", "query", "header"])
def test_an_echo_has_this_runs_secret_in_the_echos_encoding(url, way):
    with capture.record("c"):
        LOGINS[way](f"{url}/reflect", RIGHT + '"')
    live = LOGINS[way](f"{url}/reflect", OTHER).json()
    with replay.use("c"):
        played = LOGINS[way](f"{url}/reflect", OTHER).json()
    for answer in (live, played):
        answer["headers"].pop("Content-Length", None)
    assert played == live


def test_signatures_that_are_new_in_each_run_keep_the_recorded_order(url):
    def poll():
        signed = ({"X-Signature": secrets.token_hex(16)} for _ in range(60))
        return [requests.get(f"{url}/count", headers=headers).text for headers in signed]

    with capture.record("c"):
        recorded = poll()
    with replay.use("c"):
        assert poll() == recorded


def test_a_password_that_is_a_json_number_matches(url):
    with capture.record("c"):
        requests.post(url, json={"user": "ann", "passcode": 48217365})
    with replay.use("c"):
        assert requests.post(url, json={"passcode": 48217365, "user": "ann"}).status_code == 401


PHRASE_IN = {
    "xml": lambda phrase: f"<a:Password>{html.escape(phrase, quote=False)}</a:Password>",
    "cdata": lambda phrase: f"<Password><![CDATA[{phrase}]]></Password>",
    "json": lambda phrase: "sent: " + json.dumps({"password": phrase}),
    "graphql": lambda phrase: json.dumps({"query": f"{{login(password: {json.dumps(phrase)})}}"}),
}


@pytest.mark.parametrize("place", PHRASE_IN)
@pytest.mark.parametrize("right", ["r1ght horse battery", 'r1ght<"\\ battery'])
def test_a_passphrase_is_removed_whole_and_gets_its_answer(project, url, place, right):
    def log_in(*phrases):
        return [requests.post(url, data=PHRASE_IN[place](each)).status_code for each in phrases]

    with capture.record("c"):
        log_in(right, WRONG)
    assert "battery" not in project.cassette("c").read_text()
    with replay.use("c"):
        assert log_in(WRONG, right) == [401, 200]


@pytest.mark.parametrize("ending", ['"\\é battery', 'é"x\\', '\\n"密\\u0041%41&amp;'])
def test_passwords_that_are_escaped_twice_each_get_their_answer(url, ending):
    def log_in(*starts):
        return [requests.post(url, data=PHRASE_IN["graphql"](each + ending)).status_code for each in starts]

    with capture.record("c"):
        log_in("r1ght", "wr0ng")
    with replay.use("c"):
        assert log_in("wr0ng", "r1ght") == [401, 200]
