"""A Node program's HTTP to fixed URLs, with no package and no option."""

import json

import httpx
import pytest

import web
from fieldtape import capture, replay


def record(project, *words, **options):
    return project.fieldtape("capture", "calls", "c", *words, **options)


def play(project, *words, **options):
    return project.fieldtape("replay", "run", "c", *words, **options)


def fetching(*urls):
    each = "await fetch(url).then(answer => answer.text(), error => error.name)"
    return f"(async () => {{ for (const url of {json.dumps(urls)}) console.log({each}) }})()"


def node(code):
    return "--", "node", "-e", code


@pytest.mark.parametrize("flags", [[], ["--proxy"]])
def test_fetch_and_https_are_recorded_and_served(project, tls_server, authority, flags):
    url = f"{tls_server.url}/numbers"
    program = node(f"{fetching(url)}.then(() => https.get('{url}', answer => answer.pipe(process.stdout)))")
    live = record(project, *flags, *program, env={"NODE_EXTRA_CA_CERTS": authority.file}).stdout
    assert live.encode() == web.NUMBERS + b"\n" + web.NUMBERS
    tls_server.stop()
    done = play(project, *program)
    assert (done.stdout, done.stderr) == (live, "")
    with replay.use("c", unused="ignore"):
        assert httpx.get(url).content == web.NUMBERS


def test_no_fetch_is_live_whatever_the_cassette_holds(project, server):
    project.fieldtape("capture", "run", "c", "--", "true")
    program = node(fetching(f"{server.url}/numbers"))
    done = play(project, *program, status=1)
    assert (done.stdout, "No recording" in done.stderr, server.seen) == ("Miss\n", True, [])
    assert play(project, "--passthrough", "127.0.0.1", *program).stdout.encode() == web.NUMBERS + b"\n"


def test_one_test_of_a_suite_gets_no_hints_about_the_others(project, server):
    with web.Server() as other, capture.record("c"):
        httpx.get(f"{server.url}/numbers"), httpx.get(f"{other.url}/numbers")
    said = play(project, *node(fetching(f"{server.url}/numbers"))).stderr
    assert ("1 of 2 recordings unused" in said, said.count("\n"), "(" in said) == (True, 1, False)


def test_only_the_children_of_node_see_the_proxy(project, server):
    curl = f"child_process.execSync('curl -s {server.url}/count')"
    program = node(f"console.log(process.env.http_proxy, String({curl}))")
    assert record(project, "--proxy", *program).stdout == play(project, *program).stdout == "undefined 1\n"


def test_the_programs_own_server_stays_real(project, server):
    code = (
        "const own = http.createServer(async (_, answer) => "
        f"answer.end(await (await fetch('{server.url}/count')).text())).listen(0, async () => {{"
        "console.log(await (await fetch('http://localhost:' + own.address().port)).text()); own.close() })"
    )
    assert record(project, *node(code)).stdout == play(project, *node(code)).stdout == "1\n"


def test_grandchildren_are_served_though_they_set_their_own_options(project, server, tmp_path):
    (tmp_path / "my own.cjs").write_text("console.log('own')")
    bare = "child_process.spawnSync(process.execPath, ['-e', process.argv[1]], {env: {}, stdio: 'inherit'})"
    shell = """child_process.execSync('NODE_OPTIONS=--no-warnings node -e "$CODE"', {stdio: 'inherit'})"""
    code = fetching(f"{server.url}/count")
    program = (*node(f"{bare}; {shell}"), code)
    env = {"NODE_OPTIONS": f'--require "{tmp_path}/my own.cjs"', "CODE": code}
    assert record(project, *program, env=env).stdout == "own\n1\n2\n"
    assert play(project, *program, env=env).stdout == "own\n1\n2\n"
