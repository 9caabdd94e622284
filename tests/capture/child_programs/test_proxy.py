"""HTTP of other programs."""

import json
import os
import shutil
import signal
import subprocess
import sys

import httpx
import pytest

import web
from fieldtape import capture, cassettes, replay


def record(project, flags, *argv, **options):
    return project.fieldtape("capture", "calls", "c", *flags, "--", *argv, **options)


def play(project, *argv, **options):
    return project.fieldtape("replay", "run", "c", "--", *argv, **options)


def curl(arguments):
    return "sh", "-c", f"curl -s {arguments}; echo ' exit' $?"


@pytest.mark.parametrize(
    "arguments",
    [
        "$API/numbers $API/events",
        "-d 'a=1' $API/echo",
        "-L $API/redirect?to=ORIGIN/numbers",
        "--compressed $API/packed?as=gzip",
        "-d back=$API/done $API/digest",
        "-I $API/numbers",
        "$API/untilclosed",
        "$API/torn",
        "$API/hangup",
        "-N -m 1 $API/open",
    ],
)
def test_a_base_url(project, server, arguments):
    program = curl(arguments.replace("ORIGIN", server.url))
    live = subprocess.check_output(program, env={"API": server.url, "PATH": "/usr/bin:/bin"}, text=True)
    assert record(project, ["--upstream", f"API={server.url}"], *program).stdout == live
    server.stop()
    done = play(project, *program)
    assert (done.stdout, done.stderr) == (live, "")


def test_a_stream_is_not_buffered(project, server):
    server.routes["/go"] = lambda handler: (server.go_on.set(), handler.reply(b""))
    code = (
        "fetch(process.env.API + '/lockstep').then(async ({body}) => { for await (const chunk of body) {"
        "process.stdout.write(chunk); await fetch(process.env.API + '/go') } })"
    )
    done = record(project, ["--upstream", "API"], "node", "-e", code, env={"API": server.url})
    assert done.stdout.encode() == b"".join(web.EVENTS[:2])


def test_200_parallel_requests(project, server):
    code = (
        "Promise.all([...Array(200).keys()].map(n => fetch(process.env.API + '/echo', "
        "{method: 'POST', body: n})"
        ".then(answer => answer.json()))).then(all => console.log(JSON.stringify(all)))"
    )
    assert json.loads(record(project, ["--upstream", f"API={server.url}"], "node", "-e", code).stdout) == [
        *range(200)
    ]
    server.stop()
    assert json.loads(play(project, "node", "-e", code).stdout) == [*range(200)]


def test_https_through_the_proxy_and_then_from_python(project, tls_server, authority):
    program = curl(f"-H 'Authorization: Bearer abc123def456ghi789' {tls_server.url}/numbers")
    live = record(project, ["--proxy"], *program, env={"SSL_CERT_FILE": authority.file}).stdout
    assert live.encode() == web.NUMBERS + b" exit 0\n"
    assert "abc123" not in project.cassette("c").read_text()
    tls_server.stop()
    assert play(project, *program).stdout == live
    with replay.use("c"):
        headers = {"Authorization": "Bearer another"}
        assert httpx.get(f"{tls_server.url}/numbers", headers=headers).content == web.NUMBERS
    assert "path:  - /numbers" in play(project, *curl(f"{tls_server.url}/other"), status=1).stderr


def test_the_real_server_is_still_verified(project, tls_server):
    done = record(project, ["--proxy"], *curl(f"{tls_server.url}/numbers"))
    assert ("exit 0" in done.stdout, "TLS failed" in done.stderr, tls_server.seen) == (False, True, [])


def test_a_python_cassette_serves_a_child_whose_other_hosts_stay_live(
    project, server, tls_server, authority, monkeypatch
):
    with capture.record("c"):
        first = httpx.get(f"{server.url}/count").text
    server.stop()
    assert play(project, *curl(f"{server.url}/count")).stdout == f"{first} exit 0\n"
    fetch = "fetch(process.env.API + '/count').then(answer => answer.text()).then(console.log)"
    assert play(project, "node", "-e", fetch, env={"API": server.url}).stdout == f"{first}\n"
    assert "ignores proxy variables" in play(project, "true", status=1).stderr
    assert "never played" in project.fieldtape("replay", "run", "c", "--unused", "warn", "--", "true").stderr
    monkeypatch.setenv("SSL_CERT_FILE", authority.file)
    with replay.use("c", passthrough=["curl"]):
        both = subprocess.check_output(["curl", "-s", f"{server.url}/count", f"{tls_server.url}/numbers"])
    assert both == first.encode() + web.NUMBERS


def test_a_cassette_cannot_set_a_variable_that_runs_code(project, server):
    record(project, ["--upstream", f"API={server.url}/$(id)"], *curl("$API"))
    assert play(project, "printenv", "API", status=1).stdout.endswith("/%24%28id%29\n")
    assert (
        "not a base URL's"
        in record(project, ["--upstream", f"BASH_ENV={server.url}"], "true", status=2).stderr
    )


def test_serve(project, server):
    with capture.record("c"):
        httpx.get(f"{server.url}/numbers")
    server.stop()
    argv = [sys.executable, "-m", "fieldtape.cli", "replay", "serve", "c", "--port", "0"]
    with subprocess.Popen(argv, stdout=-1, stderr=-1, text=True) as serving:
        try:
            url = serving.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            recorded = cassettes.load("c").interactions[0]
            assert httpx.get(f"{url}/numbers").headers.multi_items() == [
                (a.lower(), b) for a, b in recorded.headers
            ]
            with httpx.Client(transport=httpx.HTTPTransport(proxy=httpx.Proxy(url))) as proxied:
                assert proxied.get(f"{server.url}/numbers").content == web.NUMBERS
            for page, allowed in {"http://localhost:3000": True, "https://example.com": False}.items():
                answer = httpx.get(f"{url}/numbers", headers={"Origin": page})
                assert ("access-control-allow-origin" in answer.headers) == allowed
            assert httpx.get(f"{url}/other").status_code == 502
        finally:
            serving.send_signal(signal.SIGINT)
        assert ("No recording matches" in serving.stderr.read(), serving.wait()) == (True, 1)


def test_a_session_behind_a_base_url_keeps_its_cookie_and_its_next_page(project, server):
    def first(handler):
        handler.start(103, ("Link", "</style.css>; rel=preload"))
        cookie = ("Set-Cookie", "theme=dark; Domain=shop.example; Secure; Path=/")
        handler.reply(b"", cookie, ("Link", f'<{server.url}/second>; rel="next"'))

    server.routes["/first"] = first
    server.routes["/second"] = lambda handler: handler.reply(
        f"{handler.headers['Cookie']} {handler.headers['Referer']}".encode()
    )
    script = (
        "next=$(curl -sic jar $API/first | sed -n 's/^Link: <\\(http.*\\)>.*/\\1/p');"
        'curl -sb jar -e $API/first "$next"; grep -c "FALSE.*FALSE.*theme" jar'
    )
    shown = f"theme=dark {server.url}/first1\n"
    assert record(project, ["--upstream", f"API={server.url}"], "sh", "-c", script).stdout == shown
    server.stop()
    assert play(project, "sh", "-c", script).stdout == shown


def test_clients_with_their_own_list_of_authorities_trust_the_proxy(project, tls_server, authority):
    code = f"import httplib2; print(httplib2.Http().request('{tls_server.url}/numbers')[0].status)"
    script = f'{sys.executable} -c "{code}"'
    if shutil.which("wget"):
        script += f" && wget -qO/dev/null {tls_server.url}/numbers"
    assert record(project, ["--proxy"], "sh", "-c", script, env={"SSL_CERT_FILE": authority.file}).stdout


@pytest.mark.parametrize(
    ("variables", "is_proxied"),
    [({"ALL_PROXY": "PROXY"}, True), ({"http_proxy": "PROXY", "NO_PROXY": "a.example, 127.0.0.0/8"}, False)],
)
def test_the_machines_own_proxy_is_chosen_as_curl_chooses_it(project, server, variables, is_proxied):
    with web.Server() as proxy:
        env = {name: value.replace("PROXY", proxy.url) for name, value in variables.items()}
        subprocess.run(curl(f"{server.url}/numbers"), env=env | {"PATH": os.environ["PATH"]})
        assert len(proxy.seen) == is_proxied
        project.fieldtape("capture", "http", "c", f"{server.url}/numbers", env=env)
        assert len(proxy.seen) == 2 * is_proxied
