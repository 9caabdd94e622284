"""The manual's links lead somewhere, and its examples and those in `--help` work as written.

A page's fenced blocks run in order, in one copy of the project in tests/stage.py. A section that `BEFORE`
names starts again in a fresh copy.

sh, bash     Runs, and must exit 0
console      Each `$` line runs, and must print the lines under it
text         Must be printed by its entry in `SHOWN_BY`, or else by the `sh` block before it
python       Runs as a script. With tests in it, pytest records them and then replays them
js, shell    Needs the npm package, so node/test and tests/live do the same in their own projects
toml         Loads as settings
json, yaml   Is checked: a report against a real one, a cassette against the schema, commands by parsing

A file's name after the language saves the block under that name. A Python file with imports of its own is
left for the page's commands to run. In output, any number matches another, and `…` anything.
"""

import inspect
import json
import re
from pathlib import Path
from typing import NamedTuple, get_args

import jsonschema
import pytest
import yaml

import stage
from command_tree import COMMANDS, TREE, example, flags, parse
from fieldtape import capture, cassettes, replay
from fieldtape.cassettes.settings import load_settings

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
#: The pages that are written by hand. The code blocks of the API reference are signatures.
PAGES = {
    page.relative_to(DOCS).as_posix(): page.read_text()
    for page in sorted(DOCS.rglob("*.md"))
    if page.name != "api.md"
}
MARKDOWN = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *ROOT.glob("examples/*/README.md")])
FENCED = r"^```(\w*) *(.*)\n((?s:.*?))^```"

PENDING = "! HERMES_STATUS=1 fieldtape capture run triage -- hermes chat -Q 'server is down'"
WEBHOOK = "fieldtape capture inbound whatsapp --port 0"
ASK = "from application import *; from fieldtape import capture, replay"
#: What has happened before the examples of a page, a section or a command.
BEFORE = {
    "start/getting-started.md": "find . -mindepth 1 -delete",
    "guides/audit.md": """
        rm -r application.py tests/fixtures tests/cassettes/{checkout,refund}.yaml
        DAYS_AGO=147 fieldtape capture run status -- git status --short
        echo 'import subprocess; subprocess.run(["git", "status", "--short"])' >alerts/status.py
        cat >tests/test_alerts.py <<END
import subprocess
from unittest import mock
def test_open_issues(tape="status triage"):
    with mock.patch("subprocess.run", return_value=mock.Mock(stdout="[]")) as run:
        run.assert_called_with(["gh", "issue", "list", "--json", "title"])
END""",
    "guides/audit.md#typed-doubles": "",
    "guides/audit.md#in-ci": """
        echo 'from unittest import mock' >tests/test_old.py
        echo 'mock.patch("subprocess.check_output", return_value="7")' >>tests/test_old.py""",
    "guides/drift.md": "DAYS_AGO=147 fieldtape capture run status -- echo fine",
    "guides/inbound.md": WEBHOOK,
    "guides/models.md": "fieldtape capture model weather --model gpt-4.1 --prompt 'Get the weather in Oslo.'",
    "guides/models.md#takes-and-rates": "",
    "guides/models.md#trajectories": "",
    "guides/processes.md#terminals": "echo changed >>inbound.log",
    "guides/processes.md#files-and-rows": "",
    "guides/replay.md#from-python": "",
    "start/migrating.md": """
        cat >tests/test_bot.py <<END
import pytest
from application import classify
@pytest.mark.vcr
def test_reply():
    assert classify("Hello")
END
        mkdir tests/cassettes/test_bot
        cat >tests/cassettes/test_bot/test_reply.yaml <<END
version: 1
interactions:
- request: {method: POST, uri: "$OPENAI_BASE_URL/chat/completions", headers: {}, body: '{"messages": []}'}
  response:
    status: {code: 200, message: OK}
    headers: {}
    body: {string: '{"choices": [{"message": {"content": "Goodbye"}}]}'}
END""",
    "start/migrating.md#other-tools-cassettes": "",
    "fieldtape accept": PENDING,
    "fieldtape capture doubles": "echo 'def test_it(): pass' >tests/test_it.py; pytest --fieldtape-doubles",
    "fieldtape export": "fieldtape capture run keygen --pty --stdin /dev/null -- ssh-keygen -f key",
    "fieldtape reject": PENDING,
    "fieldtape replay deliver": WEBHOOK,
}
#: The same, for one block, by its first words.
JUST_BEFORE = {"fieldtape show triage.pending": PENDING}
#: What prints the `text` block of a page or a section. It runs in a copy, which later blocks do not see.
SHOWN_BY = {
    "guides/http.md": f"""
        cat >once.py <<END
{ASK}
said = lambda text: ask({{"role": "system", "content": "Be brief."}}, {{"role": "user", "content": text}})
with capture.record("triage"): said("the server is down")
try:
    with replay.use("triage"): said("the server is up")
except replay.Miss as miss: print(miss)
END
        python once.py""",
    "guides/inbound.md": "fieldtape capture inbound whatsapp --lines --distinct <inbound.log",
    "guides/replay.md": """
        DAYS_AGO=147 fieldtape capture run triage -- hermes chat -Q 'server is down'
        fieldtape capture run tests/test_app/test_gone -- true
        cat >tests/test_app.py <<END
import pytest, subprocess
@pytest.mark.fieldtape("refund")
def test_refund():
    subprocess.run(["false"], check=True)
END
        rm tests/cassettes/refund.yaml
        ! pytest --fieldtape=missing""",
    "guides/models.md#takes-and-rates": """
        rm -r tests/cassettes/tests
        OPENAI_API_KEY=unsteady pytest --fieldtape=missing || ! pytest""",
    "guides/replay.md#from-python": f"""
        cat >once.py <<END
{ASK}
try:
    with replay.use("triage"): triage("server is on fire")
except replay.Miss as miss: print(miss)
END
        python once.py""",
}
#: What differs from one machine to the next.
LOCAL = r"(?<=on )jarvis|https://api\.openai\.com|api\.openai\.com|shop\.example|Linux 6\.8\.0 x86_64"


class Block(NamedTuple):
    language: str
    file: str
    text: str


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def examples():
    """The blocks that run together, under the name of the page or the section where they start."""
    found = {}
    for page, text in PAGES.items():
        start = page
        for *block, heading in re.findall(rf"{FENCED}|^#+ (.*)", text, re.M):
            if not heading:
                found.setdefault(start, []).append(Block(*block))
            elif f"{page}#{anchor(heading)}" in BEFORE:
                start = f"{page}#{anchor(heading)}"
    return found


EXAMPLES = examples()


def prose(markdown):
    return re.sub(FENCED, "", markdown, flags=re.M)


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    text = re.sub(r"`[^`\n]+`", "", prose(page.read_text()))
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)
    return [((page.parent / file).resolve() if file else page, section) for file, section in found]


@pytest.fixture(scope="module")
def original(tmp_path_factory, warm_python):
    with stage.built(tmp_path_factory.mktemp("stage"), warm_python) as built:
        yield built


@pytest.fixture
def here(original, tmp_path):
    return original.copy(tmp_path / "project")


def assert_printed(sample, said):
    for line in filter(str.strip, re.sub(LOCAL, "…", sample).splitlines()):
        pattern = re.sub(r"\d+(\\\.\d+)*", r"[\\d.]+", r"\s+".join(map(re.escape, line.split())))
        pattern = re.sub(r"={3,}", "=+", pattern.replace("…", ".*"))
        assert re.search(rf"^\s*{pattern}\s*$", said, re.M), f"{line}\nis not in:\n{said}"


def keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {path, *(key for name, item in items for key in keys(item, f"{path}.{name}"))}


class Reader:
    """Does what a page says, with a method for each language."""

    def __init__(self, start, here):
        self.start, self.here, self.said = start, here, ""

    def sh(self, block):
        self.said = self.here.run(block.text)

    bash = sh

    def console(self, block):
        for command, sample in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.M):
            assert_printed(sample, self.here.run(command, statuses=(0, 1)))

    def text(self, block):
        if self.start in SHOWN_BY:
            aside = self.here.copy(self.here.root.with_name(f"aside-{EXAMPLES[self.start].index(block)}"))
            self.said = aside.run(SHOWN_BY[self.start])
        assert_printed(block.text, self.said)

    def tree(self, block):
        for line in block.text.splitlines():
            if not line.startswith(" "):
                package = ROOT / line.split()[0]
                assert package.is_dir(), line
            else:
                assert (package / line.split()[0]).exists(), line

    def python(self, block):
        if block.file and re.search(r"^import ", block.text, re.M):
            return
        imports = "import pytest, subprocess; from unittest import mock; from application import *\n"
        imports += "from fieldtape import capture, cassettes, replay\n" + "import openai\n" * (
            "openai." in block.text
        )
        file = block.file or f"tests/test_example_{EXAMPLES[self.start].index(block)}.py"
        self.here.write(file, imports + block.text)
        if "def test_" not in block.text:
            self.here.run(f"python -m {file[:-3].replace('/', '.')}; rm {file}")
        elif "\nrecorded " in self.here.run(f"pytest {file} --fieldtape=missing"):
            self.here.run(f"pytest {file}")

    def js(self, block):
        pass

    shell = js

    def toml(self, block):
        load_settings(start=self.here.write("../settings/fieldtape.toml", block.text).parent)

    def json(self, block):
        if not block.file:
            real = self.here.run("fieldtape audit --format json", statuses=(0, 1))
            assert keys(json.loads(block.text)) <= keys(json.loads(real))

    def yaml(self, block):
        document = yaml.load(block.text, yaml.BaseLoader)
        if block.file:
            assert cassettes.load(self.here.root / block.file).interactions
        elif "fieldtape" in document:
            schema = json.loads((ROOT / "docs/cassette.schema.json").read_text())
            jsonschema.validate(
                yaml.safe_load(re.sub(r"(\w{4})…", lambda start: start[1] * 16, block.text)), schema
            )
        elif "sent" in document:
            definitions = json.loads((ROOT / "docs/cassette.schema.json").read_text())["$defs"]
            jsonschema.validate(document["sent"], {"$defs": definitions, "$ref": "#/$defs/data"})
        elif "repos" in document:
            [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
            assert document["repos"][0]["hooks"] == [{"id": hook["id"]}]
            parse(" ".join([hook["entry"], *hook["args"]]))
        else:
            assert [parse(line) for line in re.findall(r"(?m)(?:run: |^ +)(fieldtape [^>\n]*)", block.text)]


@pytest.mark.parametrize("page", MARKDOWN, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    for file, section in links(page):
        assert file.exists()
        if section:
            headings = re.findall(r"^#+ (.*)", prose(file.read_text()), re.M)
            assert section in [anchor(heading) for heading in headings], file


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    listed = {file for file, _ in links(index)}
    assert {page.resolve() for page in DOCS.rglob("*.md") if page != index} <= listed


def test_every_set_up_belongs_to_an_example():
    assert {*BEFORE, *SHOWN_BY} <= {*EXAMPLES, *TREE}


@pytest.mark.parametrize("start", EXAMPLES)
def test_the_examples_of_a_page_work(start, here):
    here.run(BEFORE.get(start, ""))
    reader = Reader(start, here)
    for block in EXAMPLES[start]:
        if block.file:
            here.write(block.file, block.text)
        if earlier := JUST_BEFORE.get(block.text.partition("\n")[0]):
            here.run(earlier)
        getattr(reader, block.language)(block)


# A group may repeat the example of one of its commands, which need not run twice.
@pytest.mark.parametrize("path", {tuple(example(command)): path for path, command in TREE.items()}.values())
def test_the_example_in_a_help_page_works(path, here):
    here.run(BEFORE.get(path, ""))
    for line in example(TREE[path]):
        # The project has something for an audit to find, and `tail -f` would never end.
        here.run(line.replace("tail -f", "cat"), statuses=(0, 1) if " audit" in line else (0,))


def keywords_of(function):
    """The names of its parameters, with `**options: Unpack[Options]` spelt out."""
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            [options] = get_args(parameter.annotation)
            yield from options.__annotations__
        else:
            yield parameter.name


def test_commands_flags_and_names_in_the_running_text_exist():
    packages = {"capture": capture, "cassettes": cassettes, "replay": replay}
    takers = (capture.record, capture.tap, replay.use, replay.faults.status)
    keywords = {name for taker in takers for name in keywords_of(taker)}
    keywords |= {
        "takes",
        "at_least",
        "live",
        "path",
        "secret",
        "scheme",
        "sign",
        "env",
        "timeout",
        "echo",
        "stderr",
    }
    plugin = (ROOT / "replay/plugin/__init__.py").read_text()
    for page, text in PAGES.items():
        for code in re.findall(r"`([^`\n]+)`", prose(text)):
            if re.match(r"fieldtape [a-z]", code):
                path = max((path for path in TREE if f"{code} ".startswith(f"{path} ")), key=len)
                known = {flag for each in COMMANDS if each.startswith(path) for flag in flags(COMMANDS[each])}
                assert path != "fieldtape", f"{page}: {code}"
                assert set(re.findall(r" (--[a-z-]+)", code.partition(" -- ")[0])) <= known, f"{page}: {code}"
            if name := re.match(r"(capture|cassettes|replay)\.(?!py\b)(\w+)", code):
                assert name[2] in packages[name[1]].__all__, f"{page}: {code}"
            if keyword := re.match(r"([a-z_]+)=(?!open\()", code):
                assert keyword[1] in keywords, f"{page}: {code}"
            for flag in re.findall(r"--fieldtape[a-z-]*", code):
                assert f'"{flag}"' in plugin, f"{page}: {code}"
