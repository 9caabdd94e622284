"""The scan for typed doubles. In each sample, exactly the lines that end in `# typed` must be found."""

import pytest

APP = """
import asyncio, functools, github3, subprocess, time, httpx, requests
from openai import OpenAI
from anthropic import Anthropic as Claude

client = OpenAI()

def run_git(*words):
    return subprocess.run(["git", *words], capture_output=True, text=True, check=True).stdout

def branch():
    return run_git("branch", "--show-current").strip()

def issues():
    return subprocess.check_output(["gh", "issue", "list", "--json", "title"])

def user(name):
    return requests.get(f"https://api.example.com/users/{name}").json()

def get_client():
    return Claude()

def add(a, b):
    return a + b

def release():
    if branch() != "main":
        return "wrong branch"
    return "released"

def execute(argv, stdin=None):
    child = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    return Reply(child.communicate(stdin)[0], child.returncode)

class Reply:
    def __init__(self, text, code): pass

def pager():
    return execute(["git", "var", "GIT PAGER"]).text

def log(count=None):
    words = ["git", "log"]
    if count:
        words += ["-n", count]
    return execute(words).text

def zen():
    return requests.get("https://api.github.com/zen?a=1&b=2").text

def motto():
    return requests.get("https://example.com/motto").text

def push():
    run_git("push")

SOURCES = {"web": {"zen": zen}, "branch": branch, "sum": add}

tags = functools.partial(subprocess.check_output, ["git", "tag"])

async def zen_in_a_thread():
    return await asyncio.to_thread(zen)

def topics(repo, file):
    return repo.topics() + [file.read()]

def make_tree():
    return make_branch()

def make_branch():
    return make_tree()

class Site:
    def __init__(self, session=None, run=subprocess.check_output, clock=time.time):
        self.pages = session or requests.Session()

class Api:
    def request(self, path):
        for attempt in range(3):
            response = self.session.request("GET", path)
            if response.ok:
                return response
    def invoices(self):
        return [row["id"] for row in self.request("/invoices").json()]

class Shop:
    def __init__(self):
        self.http = httpx.Client()
    def order(self, number):
        return self.http.get(f"https://shop.example/orders/{number}").json()
"""
HEAD = """\
import asyncio, httpx, json, pytest, requests, requests_mock, responses, respx, subprocess as sp, types
from subprocess import CalledProcessError as Failed, CompletedProcess
from unittest import mock
from unittest.mock import AsyncMock, MagicMock, Mock, patch
from aioresponses import aioresponses
from fieldtape import cassettes
from shop import app
"""
SAMPLES = {
    "sdk objects": """
from openai.types.chat import ChatCompletion, ChatCompletionMessage, ChatCompletionUserMessageParam
import anthropic.types as t
def completion(text):
    return ChatCompletion(id="1", choices=[{"message": ChatCompletionMessage(content=text)}])
def test_factory():
    app.parse(completion("hi"))  # typed
def test_factory_and_patch():
    patch("shop.app.client.chat.completions.create", return_value=completion("hi"))  # typed
def test_a():
    app.parse(t.Message(content=[t.TextBlock(text="hi")]))  # typed
    app.parse({"choices": [{"message": {"content": "hi"}}]})  # typed
    app.parse(types.SimpleNamespace(choices=[types.SimpleNamespace(message="hi")]))  # typed
    app.ask(ChatCompletionUserMessageParam(role="user", content="hi"), {"role": "assistant", "content": "x"})
    assert app.answer() == {"choices": [{"message": {"content": "hi"}}]}
""",
    "registrations": """
def test_a(fp, httpx_mock, requests_mock, respx_mock):
    fp.register(["git", "status"], stdout="clean")  # typed
    fp.register(["git", "push"], returncode=1, stderr="rejected")  # typed
    fp.register(["git", "fetch"])
    fp.register(["git", "gc"], returncode=0, occurrences=2)
    fp.pass_command(["ls"])
    httpx_mock.add_response(url="https://a.example", json={"a": 1})  # typed
    httpx_mock.add_response(url="https://a.example")
    requests_mock.get("https://a.example", text="hi")  # typed
    respx_mock.get("https://a.example").mock(return_value=httpx.Response(200, json=[]))  # typed
    route = respx.post("https://a.example")
    route.return_value = httpx.Response(503)  # typed
    respx.get("https://a.example").pass_through()
@responses.activate
def test_b():
    responses.add(responses.GET, "https://a.example", json={})  # typed
    responses.add_passthru("https://b.example")
    with responses.RequestsMock() as mocked, aioresponses() as more:
        mocked.post("https://a.example", status=500)  # typed
        more.get("https://a.example", payload={"a": 1})  # typed
@parameterized.expand([("a", 1)])
@requests_mock.Mocker()
def test_d(name, number, m):
    m.get("https://a.example", json={name: number})  # typed
@requests_mock.Mocker()
def test_c(m):
    m.post("https://a.example", json={"a": 1})  # typed
""",
    "an sdk patched by a fixture": """
def test_a(sdk):
    sdk.return_value.chat.completions.create.return_value = Mock(choices=[Mock(message="hi")])  # typed
def test_b(sdk):
    reply = MagicMock()
    reply.choices[0].message.content = "hi"
    sdk().responses.create.return_value = reply  # typed
def test_c(sdk):
    app.ask()
    sdk.assert_called_once()
def test_d(claude):
    claude.messages.create.side_effect = [Mock(content=[Mock(text="a")]), Mock(content=[])]  # typed
def test_e():
    with patch("shop.app.get_client") as made, patch.object(app.client.embeddings, "create") as embed:
        made.return_value.messages.count_tokens.return_value = 7  # typed
        embed.return_value = [0.1]  # typed
""",
    "responses and results": """
def handler(request):
    if request.url.path == "/a":
        return httpx.Response(200, json={"a": 1})
    return httpx.Response(404)
def test_a():
    httpx.Client(transport=httpx.MockTransport(handler))  # typed
def test_b():
    response = Mock()
    response.json.return_value = {"a": 1}  # typed
    response.status_code = 200
    app.parse(response)
@patch("time.sleep")
@patch("shop.app.subprocess.run")
def test_c(run, sleep):
    sleep.return_value = 1
    run.side_effect = [CompletedProcess([], 0, "a"), Failed(1, "git")]  # typed
def test_d(mocker):
    done = CompletedProcess(["git"], 0, stdout="main")
    mocker.patch.object(sp, "run", return_value=done)  # typed
    mocker.patch("shop.app.requests").get.return_value.text = "hi"  # typed
    mocker.patch("asyncio.create_subprocess_exec", AsyncMock(side_effect=FileNotFoundError))  # typed
    mocker.patch("unseen.module.subprocess.check_output", return_value=b"x")  # typed
    mocker.patch.object(app.Shop().http, "get", side_effect=httpx.ConnectTimeout("slow"))  # typed
class TestOld:
    def setUp(self):
        self.popen = patch("subprocess.Popen").start()
    def test_e(self):
        self.popen.return_value.communicate.return_value = b"out", b""  # typed
""",
    "fake functions and classes": """
class FakePopen:
    def __init__(self, *args, **kwargs): pass
    def communicate(self): return b"out", b""
def test_one_stub_answers_every_command(monkeypatch):
    def fake_run(argv, **kwargs):
        return types.SimpleNamespace(returncode=0, stdout="ok")
    monkeypatch.setattr(sp, "run", fake_run)  # typed
    monkeypatch.setattr("shop.app.subprocess.Popen", FakePopen)  # typed
    monkeypatch.setattr(app.requests, "get", lambda url: Mock(text="hi"))  # typed
""",
    "thin wrappers": """
def test_a(monkeypatch):
    monkeypatch.setattr(app, "run_git", lambda *words: "main")  # typed
    monkeypatch.setattr(app, "branch", lambda: "main")  # typed
    patch("shop.app.user", return_value={"id": 1})  # typed
    patch.object(app.Shop, "order", return_value={"id": 1})  # typed
    patch("shop.app.release", return_value="released")
    patch("shop.app.run_git")
""",
    "helpers": """
class Util:
    def __init__(self, mocker):
        self.mocker = mocker
    def answer(self, text="", code=0):
        self.mocker.patch("shop.app.execute", return_value=app.Reply(text, code))
@pytest.fixture
def util(mocker):
    return Util(mocker)
def test_a(util):
    util.answer("less")  # typed
def test_b(util):
    util.answer(code=1)
class TestOld:
    def replace(self, target, **options):
        return patch(target, **options).start()
    def setUp(self):
        self.run = self.replace("subprocess.check_output")
    def test_c(self):
        self.run.return_value = b"main"  # typed
        self.replace("shop.app.zen", return_value="Be brief")  # typed
        self.replace("shop.app.add", return_value=3)
""",
    "mocks passed to a helper": """
def prepare(first: Mock, second):
    first.return_value = "main"
def compute(adder):
    adder.return_value = 3
@patch("shop.app.add")
@patch("shop.app.branch")
def test_a(branch, add):
    prepare(branch, second=add)  # typed
    compute(add)
def test_b(mocker):
    branch = mocker.patch("shop.app.branch")
    prepare(second=None, first=branch)  # typed
def configure(sdk_class, text="Hello"):
    client = sdk_class.return_value = Mock()
    client.chat.completions.create.return_value = Mock(choices=[Mock(message=Mock(content=text))])
    return client
@patch("openai.OpenAI")
def test_c(sdk_class):
    configure(sdk_class)  # typed
""",
    "failures of wrappers that drop the output": """
def refuse():
    raise RuntimeError("rejected")
def test_a(monkeypatch):
    patch("shop.app.push", side_effect=RuntimeError("rejected"))  # typed
    monkeypatch.setattr(app, "push", refuse)  # typed
    patch("shop.app.push", side_effect=AssertionError)
    patch("shop.app.push", return_value="pushed")
    patch("shop.app.add", side_effect=RuntimeError)
""",
    "tables of functions": """
def test_a(monkeypatch):
    patch.dict(app.SOURCES, {"web": {"zen": lambda: "Be brief"}})  # typed
    patch.dict("shop.app.SOURCES", {"branch": Mock(return_value="main")})  # typed
    monkeypatch.setitem(app.SOURCES, "branch", lambda: "main")  # typed
    patch.dict(app.SOURCES, {"sum": lambda a, b: 3, "new": lambda: "a"})
    patch.dict("os.environ", {"branch": "main"})
""",
    "stand-ins and deeper wrappers": """
from flexmock import flexmock
class FakeLLM:
    def generate(self, prompt): return "hi"
class FakeApi(app.Api):
    def invoices(self): return [1]
class FakeStore:
    def get(self, key): return "hi"
def test_a(llm, api_client, session, cache):
    app.use(FakeLLM())  # typed
    app.use(FakeApi())  # typed
    app.use(FakeStore())
    llm.invoke.return_value = "hi"  # typed
    api_client.invoices.return_value = [1]  # typed
    session.get.return_value = "a row of the database"
    cache.invoices.return_value = [1]
    patch.object(app.Api, "invoices", return_value=[1])  # typed
    flexmock(app).should_receive("pager").once().and_return("less")  # typed
""",
    "frameworks and client libraries": """
class Double:
    def order(self, number): return {"id": 1}
def patch_zen(monkeypatch):
    monkeypatch.setattr(app, "zen", lambda: "Be brief")
def test_a(provider, llm, brain, repo):
    provider.chat_with_retry = AsyncMock(return_value="hi")  # typed
    llm.with_structured_output.return_value.invoke.return_value = {"a": 1}  # typed
    brain.think.return_value = app.LLMResponse(content="hi")  # typed
    repo.git.describe.return_value = "v1"  # typed
def test_b(monkeypatch):
    patch_zen(monkeypatch)  # typed
    monkeypatch.setattr(app, "Shop", Double)  # typed
    patch("docker.from_env").start().return_value.version.return_value = {"Os": "linux"}  # typed
    patch("shop.app.pager", return_value=(80, 24))  # typed
    assert app.parse(httpx.Response(503)) is None  # typed
""",
    "fakes that are handed to the application": """
class Page:
    def get(self, url): return types.SimpleNamespace(text="hi")
class FakeLLM:
    def __init__(self, replies): self.replies = replies
def test_a():
    app.Site(session=Page())  # typed
    app.Site(run=lambda argv: "main")  # typed
    app.Site(clock=lambda: 3)
def test_b():
    shop = Mock()
    shop.order.return_value = {"id": 1}  # typed
    child = types.SimpleNamespace(stdout="main")  # typed
def test_c():
    FakeLLM(["hi"])  # typed
def test_d(agent):
    agent.start(llm=lambda prompt: "hi")  # typed
    FakeLLM(None)
""",
    "modules, other clients and other wrappers": """
import sys
def test_a(monkeypatch):
    monkeypatch.setitem(sys.modules, "ollama", types.SimpleNamespace(chat=lambda: "hi"))  # typed
    patch("weather.Client").start().return_value.forecast.return_value = [1]  # typed
    patch("pymongo.MongoClient").start().return_value.find.return_value = [1]
    patch("shop.app.tags", return_value="v1")  # typed
    patch("shop.app.zen_in_a_thread", return_value="Be brief")  # typed
    patch("shop.app.make_tree", return_value=app.make_tree())
def test_a_client_librarys_objects():
    repo, file = Mock(), Mock()
    repo.topics.return_value = ["web"]  # typed
    file.read.return_value = "web"
    app.topics(repo, file)
def test_b():
    upload = responses.put("https://shop.example")
    upload.status = 400  # typed
""",
    "not doubles": """
def test_empty_answers_and_bare_successes():
    patch("shop.app.zen", return_value="")
    patch("shop.app.zen", return_value=True)
    patch("shop.app.pager", return_value=False)
    reply = requests.Request()
    reply.status_code, reply.headers = requests.codes.ok, {}
    patch("requests.post", return_value=reply)
class Outcome:
    def __init__(self, stdout, exit_code): self.stdout, self.exit_code = stdout, exit_code
def start_api_mock(version): return Mock()
def test_names_that_say_too_little():
    Outcome(subprocess.check_output(["git", "tag"]).decode() + "v1", 0)
    start_api_mock("0.3.0")
def test_a_menu():
    app.ask({"message": "Which one?", "choices": [{"name": "a", "message": "A"}]})
def test_bare_exit_codes(fp):
    fp.register(["git", "push"], returncode=1)
    patch("subprocess.run", return_value=CompletedProcess(["git"], 128, "", ""))
    patch("subprocess.run", side_effect=Failed(1, "git"))
    patch("subprocess.run").start().return_value.returncode = 2
    patch("subprocess.call", return_value=-9)
    patch("shop.app.execute", return_value=app.Reply("", 1))
def test_clocks_settings_and_pure_functions(monkeypatch):
    monkeypatch.setattr(app.time, "time", lambda: 0)
    monkeypatch.setattr(app, "TIMEOUT", 3)
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    patch("shop.app.add", return_value=3)
    patch("os.environ.get", return_value="x")
    Mock(name="repository").get.return_value = {"id": 1}
def test_spies(monkeypatch, mocker):
    calls, real = [], sp.run
    def spy(*args, **kwargs):
        calls.append(args)
        return real(*args, **kwargs)
    def quiet(argv, **kwargs):
        calls.append(argv)
        return CompletedProcess(argv, 0)
    def tripwire(*args, **kwargs):
        raise RuntimeError("the network must not be used")
    for fake in (1, 2):
        monkeypatch.setattr(sp, "run", spy)
    monkeypatch.setattr(sp, "run", quiet)
    monkeypatch.setattr(sp, "call", lambda argv: calls.append(argv))
    monkeypatch.setattr(requests, "get", tripwire)
    patch("subprocess.run", wraps=real), patch("requests.post", side_effect=AssertionError)
    mocker.spy(sp, "run")
    with patch("subprocess.run") as run, pytest.raises(Failed):
        run.assert_called_with(["git"], stdout=-1)
    child = sp.Popen(["true"])
    child.returncode = 3
@pytest.fixture
def real_output():
    return cassettes.load("git").interactions[0].stdout
def test_fed_from_a_cassette(real_output, fp):
    patch("subprocess.run", return_value=CompletedProcess([], 0, stdout=real_output))
    fp.register(["git"], stdout=cassettes.load("git").interactions[0].stdout)
""",
}


@pytest.fixture
def suite(project):
    project.write("src/shop/__init__.py", "")
    project.write("src/shop/app.py", APP)
    project.write(
        "tests/conftest.py",
        """
        import pytest
        from unittest import mock
        @pytest.fixture
        def sdk():
            with mock.patch("shop.app.OpenAI") as patched:
                yield patched
        @pytest.fixture(name="claude")
        def _claude(monkeypatch):
            client = mock.Mock()
            monkeypatch.setattr("shop.app.Claude", lambda **options: client)
            return client
        """,
    )
    return lambda text: project.write("tests/test_app.py", HEAD + text)


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_each_double_is_found_once_and_nothing_else_is(suite, audit, sample):
    lines = suite(sample).read_text().splitlines()
    found = [(item["path"], lines[item["line"] - 1].strip()) for item in audit().of("typed")]
    assert found == [("tests/test_app.py", line.strip()) for line in lines if line.endswith("# typed")]


def test_an_audit_of_one_file_follows_its_helpers_in_another(project, suite, audit):
    project.write("tests/replies.py", "import httpx\ndef reply(): return httpx.Response(503)\n")
    project.write("tests/unused.py", "import httpx\nREPLY = httpx.Response(500)\n")
    suite("from replies import reply\ndef test_it(): app.parse(reply())")
    assert [item["path"] for item in audit("tests/test_app.py").of("typed")] == ["tests/test_app.py"]


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ('fp.register(["git", "log", "-1 x"], stdout="a")', "capture run it -- git log '-1 x'"),
        (
            'patch("subprocess.check_output", return_value=b"[]"); app.issues()',
            "capture run it -- gh issue list --json title",
        ),
        ('patch("shop.app.pager", return_value="less")', "capture run it -- git var 'GIT PAGER'"),
        ('patch("shop.app.branch", return_value="main")', "capture run it -- git branch --show-current"),
        (
            'patch("shop.app.execute", return_value=app.Reply("less", 0)); app.pager()',
            "capture run it -- git var 'GIT PAGER'",
        ),
        ('patch("shop.app.zen", return_value="a")', "capture http it 'https://api.github.com/zen?a=1&b=2'"),
    ],
)
def test_a_call_that_the_code_spells_out_is_suggested(suite, audit, body, command):
    suite(f"def test_it(fp):\n    {body}")
    assert [item["fix"] for item in audit().of("typed")] == [f"fieldtape {command}"]


def test_any_other_call_is_left_to_a_run_of_the_tests(suite, audit):
    bodies = [
        'patch("shop.app.user", return_value={})',
        'patch("shop.app.log", return_value="a")',
        'patch("shop.app.motto", return_value="a")',
        'patch("subprocess.run", return_value=CompletedProcess(["ls", "-l"], 0, "a"))',
        'fp.register(["git", "clone", "/made/up"], stdout="a")',
        'fp.register(["git", fp.any()], stdout="a")',
        'responses.get("https://api.github.com/users/nobody", body="x")',
        "claude.messages.create.return_value = 'hi'",
    ]
    suite("".join(f"def test_{n}(fp, claude):\n    {body}\n" for n, body in enumerate(bodies)))
    both = "pytest --fieldtape-doubles tests/test_app.py && fieldtape capture doubles"
    assert [item["fix"] for item in audit().of("typed")] == [both] * len(bodies)


def test_a_baseline_still_excuses_a_double_that_turns_out_to_be_part_of_another(project, suite, audit):
    helper = 'def answer(text):\n    patch("subprocess.check_output", return_value=text)\n'
    suite(helper)
    project.fieldtape("audit", "--write-baseline", "known.json")
    suite(helper + 'def test_it():\n    answer("main")')
    assert (audit().failed, audit("--baseline", "known.json").failed) == (True, False)


def test_a_loose_file_is_named_until_it_has_a_source(project, suite, audit):
    project.write("tests/data/issues.json", "[]")
    suite(
        'def test_it():\n    patch("subprocess.check_output", return_value=open("data/issues.json").read())'
    )
    assert "out of tests/data/issues.json, which has no source" in audit().of("typed")[0]["message"]
    project.write("tests/data/issues.json.claim", '# fieldtape: claim source="gh 2.62" date=2026-01-01')
    assert audit("--as-of", "2026-01-02").statuses == {"test_it": "claimed"}


def test_the_settings_name_more_boundaries(project, suite, audit):
    suite('def test_it():\n    patch.object(app, "add", return_value=3)')
    project.configure('boundaries = ["shop.app.add"]')
    assert [item["replaces"] for item in audit()["fixtures"]] == ["app.add"]


def test_a_file_that_does_not_parse_is_reported_and_the_scan_goes_on(project, suite, audit):
    suite('def test_it():\n    patch("subprocess.run", side_effect=OSError)')
    project.write("tests/test_cut.py", "x = 1\ndef test_cut(:")
    project.write("tests/test_deep.py", "x = " + "(" * 5000)
    project.write("tests/test_long.py", "x = " + "1 + " * 50_000 + "1")
    (project.root / "tests/test_binary.py").write_bytes(b"\0\xff")
    report = audit()
    assert len(report.of("typed")) == 1
    assert len(report.of("broken")) == 4
    assert ("tests/test_cut.py", 2) in [(item["path"], item["line"]) for item in report.of("broken")]


def test_it_runs_nothing_and_passes_over_what_is_not_the_projects(project, audit):
    typed = "open('ran', 'w')\nfrom unittest import mock\nmock.patch('os.popen', return_value='a')"
    project.write(".gitignore", "build/\ntest_old_*.py\n!test_old_kept.py")
    project.write("tests/deep/.gitignore", "/test_local.py")
    project.write("env/pyvenv.cfg", "")
    project.configure('exclude = ["vendor"]')
    skipped = ("build/test_a", "tests/test_old_a", "tests/deep/test_local", "env/lib/test_a", "vendor/test_a")
    for name in (*skipped, "tests/test_old_kept", "tests/conftest"):
        project.write(f"{name}.py", typed)
    assert [item["path"] for item in audit().of("typed")] == ["tests/conftest.py", "tests/test_old_kept.py"]
    assert [item["path"] for item in audit("vendor").of("typed")] == ["vendor/test_a.py"]
    assert not (project.root / "ran").exists()
