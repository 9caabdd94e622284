"""Each suite ends the line that supplies an answer with a comment, which is what a run must observe there."""

import os
import re

import pytest

from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.doubles import last_run


def observe(project, source, *options):
    """Run a suite, check what it observed against its comments, and return the calls by those."""
    lines = project.write("tests/test_it.py", source).read_text().splitlines()
    project.pytest("--fieldtape-doubles", "-Werror", *options)
    found, calls = set(), {}
    for seen, *_ in last_run.load(load_settings()):
        (call,) = seen.calls
        asked = call.url.removeprefix("http://api.test") if call.url else " ".join(call.argv)
        answer = call.outcome.error or f"{call.status or call.exit_code} {(call.body or call.stdout)!r}"
        answer = answer.replace('": ', '":')
        found.add((seen.made_at[0].line, f"{asked} {answer}"))
        calls[asked] = call
    comments = ((number, re.search("  # (.*)", line)) for number, line in enumerate(lines, 1))
    assert found == {(number, text) for number, each in comments if each for text in each[1].split("; ")}
    return calls


def test_responses_and_adapters_are_observed_and_what_they_pass_on_is_not(project, server):
    source = """
        import io, unittest, pytest, requests, responses, urllib3
        from concurrent.futures import ThreadPoolExecutor

        def add(mock, name):
            mock.get(f"http://api.test/{name}", json=[name])  # /a 200 b'["a"]'; /b 200 b'["b"]'

        @pytest.mark.parametrize("name", "ab")
        @responses.activate(registry=responses.registries.OrderedRegistry)
        def test_helper(name):
            add(responses, name)
            add(responses, "unused")
            with ThreadPoolExecutor() as pool:
                assert pool.submit(requests.get, f"http://api.test/{name}").result().json() == [name]
            assert len(responses.calls) == 1

        def echo(request):  # /echo?x=1 201 b'hi'
            return 201, {}, request.body

        class Case(unittest.TestCase):
            @responses.activate
            def test_callback_and_error(self):
                responses.add_callback("POST", "http://api.test/echo", echo)
                responses.get("http://api.test/slow", body=requests.ReadTimeout())  # /slow timeout
                assert requests.post("http://api.test/echo?x=1", "hi", stream=True).raw.read() == b"hi"
                self.assertRaises(requests.Timeout, requests.get, "http://api.test/slow")
                self.assertRaises(requests.ConnectionError, requests.get, "http://api.test/other")

        class Fake(requests.adapters.HTTPAdapter):
            def send(self, request, **options):
                if "api.test" not in request.url:
                    return super().send(request, **options)
                raw = urllib3.HTTPResponse(io.BytesIO(b"own"), status=200, preload_content=False)
                return self.build_response(request, raw)  # /own 200 b'own'

        def test_adapter():
            with requests.Session() as session:
                session.mount("http://", Fake())
                assert session.get("http://api.test/own").text == "own"
                session.get("REAL")

        @responses.activate
        def test_spy():
            responses.add_passthru("REAL")
            spy = lambda _: (200, {}, requests.get("REAL").text)
            responses.add_callback("GET", "http://api.test/spy", spy)
            requests.get("http://api.test/spy")
    """
    calls = observe(project, source.replace("REAL", server.url))
    assert (calls["/echo?x=1"].method, calls["/echo?x=1"].sent) == ("POST", b"hi")
    assert calls["/a"].headers["content-type"] == "application/json"


@pytest.mark.parametrize("library", ["httpx", "httpx2"])
def test_transports_are_observed_without_reading_ahead(project, server, library):
    source = """
        import asyncio, gzip, pytest, LIBRARY as httpx

        def client(handler, cls=httpx.Client):
            return cls(transport=httpx.MockTransport(handler), base_url="http://api.test")

        def test_handlers():
            def handler(request):
                if request.url.path == "/zip":
                    packed = {"content": gzip.compress(b"zip"), "headers": {"content-encoding": "gzip"}}
                    return httpx.Response(200, **packed)  # /zip 200 b'zip'
                return httpx.Response(404, text="no")  # /other 404 b'no'
            assert client(handler).get("/zip").text == "zip"
            client(handler).post("/other", content=iter([b"a", b"b"]))

        def test_stream():
            parts = iter([b"1", b"2", b"3"])
            answer = httpx.Response(200, content=parts)  # /stream 200 b'1'
            with client(lambda _: answer).stream("GET", "/stream") as response:
                assert next(response.iter_raw()) == b"1"
            assert list(parts) == [b"2", b"3"]

        class Fake(httpx.AsyncBaseTransport):
            async def handle_async_request(self, request):
                await asyncio.sleep(0)
                if request.url.path == "/down":
                    raise httpx.ConnectError("down")  # /down unreachable
                async def parts():
                    yield b"own"
                return httpx.Response(200, content=parts())  # /1 200 b'own'; /2 200 b'own'

        def test_own_transport():
            async def main():
                async with httpx.AsyncClient(transport=Fake(), base_url="http://api.test") as own:
                    await asyncio.gather(*map(own.get, ["/1", "/2", "/down"]), return_exceptions=True)
                async def handler(request):
                    return httpx.Response(202)  # /async 202 b''
                await client(handler, httpx.AsyncClient).get("/async")
            asyncio.run(main())

        def test_spy():
            with httpx.Client() as real:
                for _ in range(2):
                    client(lambda _: httpx.Response(200, content=real.get("REAL").content)).get("/spy")
    """
    calls = observe(project, source.replace("LIBRARY", library).replace("REAL", server.url))
    assert calls["/other"].sent == b"ab"
    assert (calls["/stream"].outcome.unfinished, calls["/1"].outcome.unfinished) == (True, False)


def test_a_transport_is_observed_under_a_real_sdk(project):
    source = """
        import httpx2, openai

        def test_it():
            answer = httpx2.Response(200, json={"id": "a"})  # /chat/completions 200 b'{"id":"a"}'
            http = httpx2.Client(transport=httpx2.MockTransport(lambda _: answer))
            sdk = openai.OpenAI(api_key="sk-" + "Zq8" * 9, base_url="http://api.test", http_client=http)
            assert sdk.chat.completions.create(model="small", messages=[]).id == "a"
    """
    call = observe(project, source)["/chat/completions"]
    assert b'"small"' in call.sent
    assert "Zq8" not in (project.root / last_run.FILE).read_text()


def test_respx_is_observed(project):
    source = """
        import asyncio, httpx, pytest, respx

        @pytest.fixture(scope="module")
        def api():
            with respx.mock(base_url="http://api.test", assert_all_called=False) as router:
                router.get("/a", name="a").respond(json=[1])  # /a 200 b'[1]'
                router.get("/unused").respond(500)
                yield router

        def test_routes(api):
            api.get("/list").side_effect = [  # /list connect-timeout
                httpx.Response(201),  # /list 201 b''
                httpx.ConnectTimeout,
            ]
            api.get("/parts").respond(content=iter([b"1", b"2"]))  # /parts 200 b'12'
            for path in ("a", "list", "parts"):
                httpx.get(f"http://api.test/{path}")
            pytest.raises(httpx.ConnectTimeout, httpx.get, "http://api.test/list")
            api["a"].respond(418)  # /a 418 b''
            httpx.get("http://api.test/a")
            assert api.calls.call_count == 5

        def test_side_effect(api):
            async def effect(request):
                return httpx.Response(200, content=request.content)  # /echo 200 b'hi'
            api.post("/echo").mock(side_effect=effect)
            asyncio.run(httpx.AsyncClient().post("http://api.test/echo", content="hi"))

        def test_router():
            router = respx.Router()
            router.get("http://api.test/own") % 204  # /own 204 b''
            httpx.Client(transport=httpx.MockTransport(router.handler)).get("http://api.test/own")
    """
    observe(project, source)


def test_requests_mock_is_observed(project):
    pytest.importorskip("requests_mock")
    source = """
        import pytest, requests, requests_mock as library

        def test_list(requests_mock):
            answers = [{"text": "a"}, {"exc": requests.ReadTimeout}, {"text": "unused"}]
            requests_mock.get("http://api.test/A", answers)  # /A 200 b'a'; /A timeout
            assert requests.get("http://api.test/A").text == "a"
            pytest.raises(requests.Timeout, requests.get, "http://api.test/A")

        def test_adapter():
            def text(request, context):  # /echo 201 b'hi'
                context.status_code = 201
                return request.text
            session, adapter = requests.Session(), library.Adapter()
            session.mount("http://", adapter)
            adapter.register_uri("POST", library.ANY, text=text)
            assert session.post("http://api.test/echo", "hi").text == "hi"
    """
    observe(project, source, "-prequests_mock.contrib._pytest_plugin")


def test_pytest_subprocess_is_observed(project):
    pytest.importorskip("pytest_subprocess")
    source = """
        import asyncio, pytest, subprocess

        def test_commands(fp, monkeypatch):
            monkeypatch.setenv("PAGER_MODE", "plain")
            fp.register(["git", fp.any()], stdout=["a", "b"])  # git log 0 b'a\\nb\\n'
            fp.register_subprocess("ls | wc", returncode=2)  # /bin/sh -c ls | wc 2 b''
            fp.register(["unused"])
            with fp.context():
                assert subprocess.check_output(["git", "log"], input=b"in", cwd="tests") == b"a\\nb\\n"
            subprocess.run("ls | wc", shell=True)

        def test_error(fp):
            def fail(process):  # gone PermissionError
                raise PermissionError
            fp.register(["gone"], callback=fail)
            pytest.raises(PermissionError, subprocess.run, ["gone"])

        def test_callback(fp):
            def shout(given):  # shout 0 b'HI'
                return {"stdout": given.upper()}
            fp.register(["shout"], stdin_callable=shout)
            async def main():
                child = await asyncio.create_subprocess_exec("shout", stdin=-1, stdout=-1)
                assert (await child.communicate(b"hi"))[0] == b"HI"
            asyncio.run(main())
    """
    git = observe(project, source, "-ppytest_subprocess.fixtures")["git log"]
    assert (git.stdin, git.request.cwd, git.request.env) == (b"in", "tests", ("PAGER_MODE=plain",))


@pytest.mark.live
def test_pytest_httpx_is_observed(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.path.join(os.environ["FIELDTAPE_PARTS"], "pytest-httpx"))
    source = """
        import asyncio, httpx, pytest
        from pytest_httpx import IteratorStream

        def test_it(httpx_mock):
            httpx_mock.add_response(json=[1])  # /a 200 b'[1]'
            httpx_mock.add_exception(httpx.ReadTimeout("slow"))  # /slow timeout
            httpx_mock.add_response(stream=IteratorStream([b"1", b"2"]))  # /parts 200 b'12'
            def answer(request):
                return httpx.Response(201)  # /async 201 b''
            httpx_mock.add_callback(answer)
            assert httpx.get("http://api.test/a").json() == [1]
            pytest.raises(httpx.ReadTimeout, httpx.get, "http://api.test/slow")
            assert httpx.get("http://api.test/parts").text == "12"
            asyncio.run(httpx.AsyncClient().get("http://api.test/async"))
    """
    observe(project, source, "-ppytest_httpx")
