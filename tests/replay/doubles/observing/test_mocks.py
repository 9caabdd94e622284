"""The doubles of unittest.mock and monkeypatch, observed in a real pytest run.

Each case's docstring lists what must be noted of it, and `# here` marks the line that supplies the answer.
"""

import ast

import pytest

from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.doubles import last_run

APP = """
import asyncio, os, subprocess, urllib.request
from subprocess import run
import httpx, requests

def branch():
    return run(["git", "branch"], capture_output=True, text=True).stdout.strip()

def log():
    with subprocess.Popen("git log", shell=True, stdout=subprocess.PIPE) as child:
        return list(child.stdout)

def ask(text):
    child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    return child.communicate(text)[0]

async def status():
    child = await asyncio.create_subprocess_exec("git", "status", stdout=subprocess.PIPE)
    return (await child.communicate())[0]

def user():
    return requests.get("https://api.example/user", params={"id": 1}).json()

def page(session):
    return session.post("https://api.example/a", json={}.get(1)).text

def double(number):
    return 2 * number

class Git:
    def __init__(self, program="git"):
        self.program = program

    def show(self, name):
        return subprocess.check_output([self.program, "show", name], text=True)

    @property
    def head(self):
        return subprocess.check_output([self.program, "rev-parse"], text=True)

    @classmethod
    def version(cls):
        return subprocess.check_output(["git", "version"], text=True)

def lines():
    yield from subprocess.check_output(["git", "tag"], text=True).split()
"""

CASES = """
import asyncio, contextlib, functools, inspect, io, os, subprocess, sys, urllib.request
from subprocess import CompletedProcess
from types import SimpleNamespace
from unittest.mock import AsyncMock, MagicMock, Mock, PropertyMock, call, create_autospec, patch
import httpx, openai, pytest, requests
import app

ASKED = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}

def test_an_alias():
    "git branch -> 0 main"
    with patch("app.run", return_value=CompletedProcess([], 0, "main")):  # here
        assert app.branch() == "main"

@patch("app.run")
def test_set_later(run):
    "git branch -> 0 main"
    run.return_value.returncode = 0
    run.return_value.stdout = "main"  # here
    app.branch()
    assert run.mock_calls == [call(["git", "branch"], capture_output=True, text=True)]
    assert "stderr" not in dir(run.return_value)

@patch("subprocess.check_output", return_value=b"a")  # here
class TestDecorated:
    def test_a_class_decorator(self, _):
        "ls -> 0 a"
        subprocess.check_output(["ls"])

def test_side_effects():
    "ls -> 0 a | ls -> 2 b | ls -> FileNotFoundError"
    answers = ["a", subprocess.CalledProcessError(2, "ls", "b"), FileNotFoundError()]
    with patch.object(subprocess, "check_output", autospec=True, side_effect=answers):  # here
        for _ in answers:
            with contextlib.suppress(Exception):
                subprocess.check_output(["ls"])

def test_empty_and_unsaid():
    "a -> 0 | b -> 1 nothing"
    answers = [Mock(stdout=""), Mock(returncode=1, stderr="no"), Mock(returncode=1)]
    with patch("subprocess.run", side_effect=answers):  # here
        for name in "abc":
            subprocess.run([name])

def test_a_fake_function(monkeypatch):
    "git branch -> 0 main"
    def fake(argv, *, capture_output, text):
        return SimpleNamespace(stdout="main")
    signature = inspect.signature(fake)
    monkeypatch.setattr("app.run", fake)  # here
    app.branch()
    assert app.run is fake and inspect.signature(fake) == signature
    assert not hasattr(fake, "__wrapped__") and "SimpleNamespace" in inspect.getsource(fake)

def test_a_partial(monkeypatch):
    "git branch -> 0 main"
    monkeypatch.setattr(app, "run", functools.partial(lambda out, *a, **k: Mock(stdout=out), "main"))  # here
    app.branch()

def test_a_fake_class(monkeypatch):
    "cat < hi -> 3 ho"
    class FakePopen:
        returncode = 3
        def __init__(self, *args, **kwargs): pass
        def communicate(self, text): return b"ho", None
    monkeypatch.setattr(subprocess, "Popen", FakePopen)  # here
    assert app.ask(b"hi") == b"ho"

def test_a_whole_module():
    "/bin/sh -c git log -> 0 ab"
    with patch("app.subprocess") as module:
        module.Popen.return_value.__enter__.return_value.stdout = iter([b"a", b"b"])  # here
        assert app.log() == [b"a", b"b"]

def test_an_async_process():
    "git status -> 0 clean"
    child = Mock(communicate=AsyncMock(return_value=(b"clean", b"")))
    with patch("asyncio.create_subprocess_exec", return_value=child):  # here
        assert asyncio.run(app.status()) == b"clean"

def test_one_fake_in_two_places(monkeypatch):
    "/bin/sh -c ls -> 0 a | ls -> 0 a"
    fake = lambda *args: "a"
    for name in ("getoutput", "check_output"):
        monkeypatch.setattr(subprocess, name, fake)  # here
    (lambda: subprocess.getoutput("ls"))()
    (lambda: subprocess.check_output("ls"))()

@pytest.fixture(scope="class")
def wide():
    with patch("os.popen", lambda command: io.StringIO("a")):  # wide
        yield

class TestWide:
    def test_not_called(self, wide):
        pass

    def test_a_wider_fixture(self, wide):
        "/bin/sh -c ls -> 0 a"
        assert os.popen("ls").read() == "a"  # at wide

def test_json():
    'GET https://api.example/user?id=1 -> 200 {"a": 1}'
    with patch("requests.get") as get:
        get.return_value.json.return_value = {"a": 1}  # here
        app.user()

def test_a_fake_response(monkeypatch):
    "GET https://api.example/a -> 404 gone"
    class FakeResponse:
        status_code = 404
        @property
        def text(self): return "gone"
    monkeypatch.setattr(requests.Session, "get", lambda self, url: FakeResponse())  # here
    assert requests.Session().get("https://api.example/a").text == "gone"

def test_a_client_class():
    "POST https://api.example/v1/a -> 201 [1]"
    async def post():
        async with httpx.AsyncClient(base_url="https://api.example/v1") as client:
            await client.post("/a", json={})
    with patch("httpx.AsyncClient") as client:
        client.return_value.__aenter__.return_value.post.return_value = httpx.Response(201, json=[1])  # here
        asyncio.run(post())

def test_a_class_mock_used_as_an_object():
    "GET https://api.example/a -> 200 hi"
    with patch("requests.Session") as session:
        session.get.return_value.text = "hi"  # here
        session.get("https://api.example/a")

def test_a_fake_client(monkeypatch):
    "GET https://api.example/a -> 200 hi"
    class FakeClient:
        def __init__(self, base_url): pass
        def __enter__(self): return self
        def __exit__(self, *_): pass
        def get(self, url): return SimpleNamespace(text="hi")
    monkeypatch.setattr(httpx, "Client", FakeClient)  # here
    with httpx.Client(base_url="https://api.example") as client:
        client.get("/a")

def test_urlopen(monkeypatch):
    "GET https://api.example/a -> 200 hi"
    @contextlib.contextmanager
    def fake(url):
        yield io.BytesIO(b"hi")
    monkeypatch.setattr(urllib.request, "urlopen", fake)  # here
    with urllib.request.urlopen("https://api.example/a") as response:
        assert response.read() == b"hi"

def test_a_wrapper():
    "git branch => main"
    with patch("app.branch", return_value="main"), patch("app.run"):  # here
        app.branch()

def test_methods():
    "hg show a => 1 | hg rev-parse => 2 | git version => 3"
    doubles = {"show": Mock(return_value="1"), "head": PropertyMock(return_value="2"), "version": lambda: "3"}
    with patch.multiple(app.Git, **doubles):  # here
        app.Git("hg").show("a"), app.Git("hg").head, app.Git.version()

def test_a_wrapper_class():
    "hg show a => 1"
    with patch("app.Git", autospec=True) as git:
        git.return_value.show.return_value = "1"  # here
        app.Git("hg").show("a")

def test_an_object_of_a_mocked_class():
    "git show a => 1"
    with patch("app.Git") as cls:
        git = cls.return_value
    git.show.return_value = "1"  # here
    git.show("a")

def test_a_mock_with_a_spec():
    "git show a => 1 | git show b => 1"
    for git, name in (Mock(spec=app.Git), "a"), (create_autospec(app.Git, instance=True), "b"):
        git.show.return_value = "1"  # here
        git.show(name)

def test_a_stream(monkeypatch):
    "git tag => ['a']"
    def fake():
        yield "a"
        pytest.fail("It was read too far.")
    monkeypatch.setattr(app, "lines", fake)  # here
    assert next(app.lines()) == "a"
    assert inspect.isgeneratorfunction(fake) and inspect.getfullargspec(fake).varargs is None

def test_an_async_stream(monkeypatch):
    "git tag => ['a', 'b']"
    async def fake():
        try:
            yield "a"
        except KeyError:
            yield "b"
    async def read():
        async with contextlib.aclosing(app.lines()) as items:
            return await anext(items), await items.athrow(KeyError())
    monkeypatch.setattr(app, "lines", fake)  # here
    assert asyncio.run(read()) == ("a", "b")

def test_an_sdk_class():
    "POST https://llm.example/chat/completions => hi"
    with patch("openai.OpenAI") as sdk:
        sdk.return_value.chat.completions.create.return_value = "hi"  # here
        openai.OpenAI(api_key="k", base_url="https://llm.example").chat.completions.create(**ASKED)

def test_an_sdk_resource():
    "POST https://llm.example/chat/completions => hi"
    with patch("openai.resources.chat.Completions.create", return_value="hi"):  # here
        openai.OpenAI(api_key="k", base_url="https://llm.example").chat.completions.create(**ASKED)

def test_an_injected_mock():
    "POST https://api.openai.com/v1/chat/completions => hi"
    client = MagicMock()
    client.chat.completions.create.return_value = "hi"  # here
    client.chat.completions.create(**ASKED)

def test_mock_assigned_to_a_real_client():
    "POST https://api.openai.com/v1/chat/completions => hi"
    client = openai.AsyncOpenAI(api_key="k")
    client.chat.completions.create = AsyncMock(return_value="hi")  # here
    async def ask():
        await client.chat.completions.create(**ASKED)
    asyncio.run(ask())

def test_an_injected_fake():
    "POST https://api.openai.com/v1/chat/completions => hi"
    class FakeClient:
        def __init__(self): self.chat = self.completions = self
        def create(self, **asked): return "hi"  # here
    FakeClient().chat.completions.create(**ASKED)

def test_an_injected_runner():
    "ls -> 0 a"
    runner = Mock(return_value=CompletedProcess([], 0, b"a"))  # here
    runner(["ls"], capture_output=True)

def test_an_injected_session():
    "POST https://api.example/a -> 200 hi"
    app.page(SimpleNamespace(post=lambda url, json: SimpleNamespace(text="hi")))  # here

def test_a_library_in_sys_modules():
    "POST https://api.openai.com/v1/chat/completions => hi"
    with patch.dict(sys.modules, openai=MagicMock()):
        import openai as sdk
        sdk.OpenAI.return_value.chat.completions.create.return_value = "hi"  # here
        sdk.OpenAI().chat.completions.create(**ASKED)

def test_an_assignment():
    "git branch -> 0 main"
    real = app.run
    app.run = lambda *_, **__: Mock(stdout="main")  # here
    app.branch()
    app.run = real

def test_an_assignment_to_an_object():
    "hg show a => 1"
    git = app.Git("hg")
    git.show = Mock(return_value="1")  # here
    git.show("a")

def test_an_assignment_to_an_sdk():
    "POST https://llm.example/chat/completions => hi"
    client = openai.OpenAI(api_key="k", base_url="https://llm.example")
    client.chat.completions.create = Mock(  # here
        return_value="hi"
    )
    client.chat.completions.create(**ASKED)

def test_an_assignment_to_a_class():
    "hg show a => 1"
    real = app.Git.show
    setattr(app.Git, "show", lambda self, name: "1")  # here
    app.Git("hg").show("a")
    app.Git.show = real

def test_what_is_no_double_of_a_boundary(monkeypatch):
    looped = looped.itself = SimpleNamespace()
    real = subprocess.check_output
    with patch("app.double", return_value=1), patch("time.time", return_value=1), patch("app.run"):
        app.double(1)
    with patch("subprocess.check_output", wraps=real):
        subprocess.check_output(["echo"])
    monkeypatch.setattr(subprocess, "check_output", lambda argv: real(argv))
    subprocess.check_output(["echo"])

def test_a_shared_generator_stays_itself():
    "git tag => []"
    items = (item for item in "ab")
    with patch("app.lines", side_effect=lambda: items):  # here
        assert app.lines() is items
"""


def expected():
    lines = CASES.lstrip().splitlines()
    wide = next(number for number, line in enumerate(lines, 1) if line.endswith("# wide"))
    for node in ast.walk(ast.parse(CASES.lstrip())):
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
            marked = [number for number, line in enumerate(lines[: node.end_lineno], 1) if "# here" in line]
            line = wide if "# at wide" in lines[node.end_lineno - 1] else marked[-1]
            texts = ast.get_docstring(node)
            yield node.name, sorted([text, line] for text in (texts.split(" | ") if texts else ()))


def summary(seen):
    call = seen.calls[0] if seen.calls else None
    asked = (" ".join(call.argv) or f"{call.method} {call.url}") if call else seen.obstacle
    if seen.returned:
        return f"{asked} => {seen.returned.text or [item.text for item in seen.returned.items]}"
    given = f" < {call.stdin.decode()}" if call.stdin else ""
    said = "nothing" if call.outcome.unfinished else (call.stdout + call.body).decode()
    return f"{asked}{given} -> {call.outcome.error or call.exit_code or call.status or 0} {said}".strip()


def test_each_double_is_noted_at_its_line_and_no_result_changes(project):
    project.write("app.py", APP)
    project.write("test_cases.py", CASES)
    project.pytest("--fieldtape-doubles")
    noted = {name: [] for name, _ in expected()}
    for seen, *_ in last_run.load(load_settings()):
        noted[seen.test.rpartition("::")[2]].append([summary(seen), seen.made_at[0].line])
    assert {name: sorted(seen) for name, seen in noted.items()} == dict(expected())


def test_an_assignment_in_a_helper_is_seen_and_leaves_nothing_for_a_plain_run(project):
    project.write("app.py", APP)
    helper = """
        "A helper."
        from __future__ import annotations
        import app, types
        def install(out):
            app.run = lambda *_, **__: types.SimpleNamespace(stdout=out)
        """
    project.write("fakes.py", helper)
    test = """
        import app, fakes
        def test_it():
            app.double = abs
            fakes.install("main")
            assert app.branch() == "other"
        """
    project.write("test_it.py", test)
    writing = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": ""}
    assert "'main' == 'other'" in project.pytest("--fieldtape-doubles", status=1, env=writing)
    assert [summary(seen) for seen, *_ in last_run.load(load_settings())] == ["git branch -> 0 main"]
    assert not any(b"@fieldtape" in file.read_bytes() for file in project.root.rglob("*.pyc"))


def test_pytest_mock_is_observed_and_its_spy_is_not(project):
    pytest.importorskip("pytest_mock")
    project.write("app.py", APP)
    test = """
        import app, subprocess
        def test_it(mocker):
            mocker.patch("app.run").return_value.stdout = "main"
            mocker.spy(subprocess, "check_output")
            app.branch(), subprocess.check_output(["echo"])
        """
    project.write("test_it.py", test)
    project.pytest("--fieldtape-doubles", "-ppytest_mock")
    assert [summary(seen) for seen, *_ in last_run.load(load_settings())] == ["git branch -> 0 main"]
