import pytest

from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.doubles.observation import Place
from fieldtape.replay.doubles.source.fingerprint import Fingerprints

FILES = {
    "tests/conftest.py": """
        import pytest
        @pytest.fixture
        def banner():
            return "from a fixture"
        """,
    "tests/samples.py": 'NAME = "from a module"\nOTHER = "another constant"\n',
    "tests/data/reply.json": '{"from": "a file"}\n',
    "app.py": 'def run():\n    return "the application"\n',
    "tests/test_it.py": """
        import app, pytest
        from samples import NAME
        REPLY = {"name": NAME}
        REPLY["extra"] = "added later"

        def load(name):
            return open(f"tests/data/{name}.json").read() + "from a helper"

        class TestIt:
            def setup_method(self):
                self.x = "from self"

            @pytest.mark.parametrize("word", ["from a parameter"])
            @pytest.mark.parametrize("level", ["unused parameter"])
            def test_it(self, monkeypatch, banner, word, level):
                monkeypatch.setenv("A", "another patch")
                monkeypatch.setattr(app, "run", (REPLY, load("reply"), banner, word, self.x, "inline"))
                assert app.run() != "an assertion"
        """,
}


@pytest.fixture
def located_after(project):
    paths = [project.write(name, text) for name, text in FILES.items()]
    fingerprint = Fingerprints(load_settings()).of([Place("tests/test_it.py", 17)])

    def after(old, new):
        assert any(old in path.read_text() for path in paths)
        for path in paths:
            path.write_bytes(path.read_text().replace(old, new).encode())
        return [statement.place.line for statement in Fingerprints(load_settings()).locate(fingerprint)]

    return after


@pytest.mark.parametrize(
    "text",
    [
        *("inline", "from a module", "added later", "a file", "from a helper"),
        *("from a fixture", "from a parameter", "from self"),
    ],
)
def test_an_edit_of_what_feeds_a_double_loses_it(located_after, text):
    assert located_after(text, "edited") == []


@pytest.mark.parametrize(
    "text",
    ["another constant", "the application", "unused parameter", "another patch", "an assertion", "test_it"],
)
def test_other_edits_leave_it_alone(located_after, text):
    assert located_after(text, "edited") == [17]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("import app", "\ufeff# A comment\n\nimport app", 19),
        ("\n", "\r\n", 17),
        ('"inline"', "\n  # why\n 'in' 'line',\n", 17),
        ("def load(name):", 'def load(name):\n    """Read one."""', 18),
        ('{"from": "a file"}', '{\n  "from": "a file"\n}', 17),
    ],
)
def test_it_is_followed_through_a_new_layout(located_after, old, new, line):
    assert located_after(old, new) == [line]
