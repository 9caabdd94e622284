"""A Node program's HTTP to fixed URLs, with no package and no option."""

import json

import httpx
import pytest

import web
from fieldtape import replay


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
    with web.Server() as other:
        by_variable = f"{fetching(f'{server.url}/numbers')}.then(() => fetch(process.env.API))"
        with web.Server() as third:
            code = f"{by_variable}.then(() => fetch('{third.url}/numbers'))"
            record(project, "--upstream", f"API={other.url}/numbers", *node(code))
    said = play(project, *node(fetching(f"{server.url}/numbers"))).stderr
    assert ("2 of 3 recordings unused" in said, said.count("\n"), "(" in said) == (True, 1, False)


def test_a_child_of_node_that_goes_past_the_proxy_fails_the_run(project, server):
    program = node(f"child_process.execSync(`curl -s $FLAGS {server.url}/count`)")
    record(project, "--proxy", *program)
    said = play(project, *program, env={"FLAGS": "--noproxy 127.0.0.1"}, status=1).stderr
    assert f"no request to {server.url} was served" in said


def test_the_ids_that_node_makes_match_those_of_another_run(project, server):
    query = "a=${crypto.randomUUID()}&b=${Math.random().toString(36).slice(2)}&c=${Date.now()}"
    program = node(f"fetch(`{server.url}/count?{query}`).then(answer => answer.text()).then(console.log)")
    assert record(project, *program).stdout == play(project, *program).stdout == "1\n"


def test_what_no_tape_can_serve_is_refused_unless_it_passes_through(project, server):
    upgrade = "{headers: {connection: 'upgrade', upgrade: 'websocket'}}"
    code = f"""const {{port}} = new URL('{server.url}');
        const bare = net.connect(port, '127.0.0.1');
        bare.write('GET /count HTTP/1.1\\r\\nHost: a\\r\\nConnection: close\\r\\n\\r\\n');
        for (const each of [bare, http2.connect('{server.url}'), http.get('{server.url}/numbers', {upgrade})])
            each.on('error', error => console.log(error.name))
                .on('connect', () => setImmediate(() => each.close?.()))
                .on('response', answer => answer.destroy()).resume?.()"""
    assert "Nothing was stored" in record(project, *node(code), status=2).stderr
    project.fieldtape("capture", "run", "c", "--", "true")
    done = play(project, *node(code), status=1)
    assert (done.stdout, "--passthrough 127.0.0.1" in done.stderr, server.seen) == ("Miss\n" * 3, True, [])
    assert "Miss" not in play(project, "--passthrough", "127.0.0.1", *node(code)).stdout
    assert server.seen


def test_a_request_by_the_programs_own_proxy_is_served_and_a_tunnel_is_refused(project, server):
    def by_proxy(options):
        request = f"http.request('{server.url}', {options}, answer => answer.pipe(process.stdout))"
        return node(f"{request}.on('error', () => {{}}).end()")

    plain = by_proxy(f"{{path: '{server.url}/count'}}")
    assert record(project, *plain).stdout == play(project, *plain).stdout
    tunnel = by_proxy(f"{{method: 'CONNECT', path: new URL('{server.url}').host}}")
    assert "without its proxy agent" in play(project, *tunnel, status=1).stderr


def test_a_cassette_of_capture_http_serves_fetch(project, server):
    project.fieldtape("capture", "http", "c", f"{server.url}/count")
    assert play(project, *node(fetching(f"{server.url}/count"))).stdout == "1\n"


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
