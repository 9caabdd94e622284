import pytest

from fieldtape.cassettes import FieldtapeError
from fieldtape.cassettes.settings import load_settings


def test_the_root_is_found_from_a_folder_inside(project):
    assert load_settings(start=project.root / "bin").dir == project.root / "tests/cassettes"


def test_pyproject_holds_settings_too(project):
    (project.root / "fieldtape.toml").unlink()
    project.write("pyproject.toml", '[tool.fieldtape]\nmax_age = "2w"')
    assert load_settings().max_age == 14 * 86400


def test_a_flag_beats_the_variable_which_beats_the_file(project, monkeypatch):
    project.configure('dir = "from-file"')
    assert load_settings().dir.name == "from-file"
    monkeypatch.setenv("FIELDTAPE_DIR", "from-variable")
    assert load_settings().dir.name == "from-variable"
    assert load_settings("from-flag").dir.name == "from-flag"


def test_a_file_as_people_save_it(project):
    (project.root / "fieldtape.toml").write_bytes(
        'Max-Age = "30 Days"\r\non_stale = "FAIL"\r\n'.encode("utf-8-sig")
    )
    settings = load_settings()
    assert (settings.max_age, settings.on_stale) == (30 * 86400, "fail")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('max_ago = "1d"', "unknown setting 'max_ago'. Did you mean 'max_age'?"),
        ("max_age = 90", "'90' is not a duration"),
        ('on_stale = "explode"', "expected 'warn' or 'fail'"),
        ('ignore = ["(open"]', "is not a regular expression"),
        ('targets = {prod = "ssh \'host"}', "has a quote that is never closed"),
        ("dir = ", "is not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(project, text, message):
    project.configure(text)
    with pytest.raises(FieldtapeError) as caught:
        load_settings()
    assert "fieldtape.toml" in str(caught.value)
    assert message in str(caught.value)
