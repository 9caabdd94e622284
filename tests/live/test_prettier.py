import random
import subprocess

from fieldtape import capture, cassettes

PIECES = [
    *"   \t\n\n\n\r#:-|>'\"\\{\x1b\x85\xa0é",
    "word",
    "a long run of words " * 4,
    " M file\n",
    '{"a": 1}',
]


def test_prettier_changes_neither_bytes_nor_seal(project, parts):
    choose = random.Random(0)
    texts = ["".join(choose.choices(PIECES, k=choose.randint(1, 12))) for _ in range(600)]
    with capture.record("pretty"):
        for text in texts:
            subprocess.run(["printf", "%s", text], capture_output=True)
    before = project.cassette("pretty").read_text()
    style = ["--print-width=40", "--single-quote", "--prose-wrap=always", "--tab-width=4"]
    prettier = parts / "node_modules/.bin/prettier"
    subprocess.run([prettier, *style, "--write", project.cassette("pretty")], check=True)
    assert project.cassette("pretty").read_text() != before
    assert [each.stdout.decode() for each in cassettes.load("pretty").interactions] == texts
