import pytest

from fieldtape.cassettes.settings import load_settings


@pytest.mark.parametrize(
    ("files", "start", "root"),
    [
        ("app/package.json", "app/test", "app"),
        (".git app/package.json", "app/test", "app"),
        (".git setup.py app/package.json app/tests/cassettes", "app", "app"),
        ("pyproject.toml web/package.json", "web", ""),
        (".git setup.py web/package.json", "web", ""),
        (".git tests/cassettes web/package.json", "web", ""),
        ("package.json api/pyproject.toml", "api/tests", "api"),
        ("package.json api/tests/cassettes", "api", "api"),
    ],
)
def test_a_node_package_is_a_root_and_moves_no_other(tmp_path, files, start, root):
    top = tmp_path / "top"
    (top / start).mkdir(parents=True)
    for name in files.split():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    assert load_settings(start=top / start).root == top / root
