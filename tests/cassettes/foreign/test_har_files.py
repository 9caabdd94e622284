"""A HAR whose bodies are in other files, as Playwright writes it."""

import json
import zipfile

import httpx
import pytest

from fieldtape import cassettes, replay

URL, TOKEN = "http://127.0.0.1:9/a", "ghp_" + "a1B2" * 9
pytestmark = pytest.mark.filterwarnings("ignore::fieldtape.cassettes.StaleWarning")


def write_har(project, **content):
    request = {"method": "POST", "url": URL, "postData": {"text": "", "_file": "sent.dat"}}
    entry = {"request": request, "response": {"status": 200, "content": content}}
    project.write("hars/sent.dat", "asked")
    project.write("hars/har.har", json.dumps({"log": {"entries": [entry]}}))


@pytest.mark.parametrize("har", ["hars/har.har", "page.zip"])
def test_the_files_are_served_shown_searched_and_imported(project, har):
    write_har(project, _file="body.txt")
    project.write("hars/body.txt", f"hello {TOKEN}")
    with zipfile.ZipFile("page.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in (project.root / "hars").iterdir():
            archive.write(file, file.name)
    with replay.use(har):
        assert httpx.post(URL, content="asked").text.startswith("hello ")
    assert "hello" in project.fieldtape("show", har).stdout
    findings = json.loads(project.fieldtape("audit", "--format", "json", status=1).stdout)["findings"]
    assert ("secret", har) in [(each["rule"], each["path"]) for each in findings]
    project.fieldtape("import", har)
    [call] = cassettes.load(project.stored()[0].removesuffix(".yaml")).interactions
    assert (call.sent, call.body[:14]) == (b"asked", b"hello <secret:")


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("absent", "is gone"),
        ("../private", "outside"),
        ("ROOT/private", "outside"),
        ("link", "outside"),
        (".env", "hidden"),
        (".", "not a regular file"),
        ("a\0", "cannot be read"),
    ],
)
def test_a_file_that_is_gone_or_not_the_hars_is_refused(project, name, problem):
    write_har(project, _file=name.replace("ROOT", str(project.root)))
    project.write("private", "mine")
    project.write("hars/.env", "mine")
    (project.root / "hars/link").symlink_to("../private")
    with pytest.raises(cassettes.Unreadable, match=problem):
        cassettes.load("hars/har.har")


def test_a_body_that_was_left_out_is_not_served_as_empty(project):
    write_har(project, size=5)
    with pytest.raises(replay.Miss), replay.use("hars/har.har"):
        httpx.post(URL, content="asked")


def test_a_damaged_zip_is_refused(project):
    (project.root / "page.zip").write_bytes(b"PK\x03\x04 cut")
    assert "zip archive that cannot be read" in project.fieldtape("show", "page.zip", status=2).stderr
