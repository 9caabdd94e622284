"""Plain text keeps its shape when its data changes, and loses it when its format does."""

import pytest

from fieldtape.cassettes.shape import layout, outputs
from fieldtape.cassettes.shape.changes import Addition

PODS = "NAME    READY   STATUS    AGE\nweb-1   1/1     Running   3d\n"
LOG = "commit {0}\nAuthor: {1} <a@example.com>\nDate:   {2}\n\n    {3}\n"
ONE, TWO = "3f" * 20, "a1" * 20
MONDAY, FRIDAY = "Mon Mar 4 10:00:00 2024 +0100", "Fri Nov 14 09:30:12 2025 -0500"
OTHER_DATA = [
    (PODS, "NAME   READY   STATUS   AGE\ndb-0   0/1   Init:Error   5m2s\nx   2/2   Pending   12s\n"),
    ("NAME   STATUS\nweb    Up 3 hours\n", "NAME   STATUS\ndb     Exited (0) 2 days ago\n"),
    ("* main\n", "  dev\n  feature/login\n* main\n"),
    (
        "a1b2c3d Add it\n9f8e7d6 First\n",
        "1234567 fix(api): stop at 3 tries (#12)\nabcdef1 Merge the two branches\n",
    ),
    (LOG.format(ONE, "Ann", MONDAY, "Start"), LOG.format(TWO, "Bo de Vries", FRIDAY, "fix: the 2 bugs")),
    ("git version 2.39.5\n", "git version 2.51.0-rc1\n"),
    ("tool 9.1\n", "tool 10.0.2\n"),
    ("a.txt, b.txt\n", "README, c.md, d.md, setup.py\n"),
    ("ann sudo\n", "bo sudo docker\n"),
    ("notes.txt\nsrc\n", "Annual Report.pdf\n2024\nb.txt\nMakefile\n"),
    ("Saved 3 files to /tmp/a\n", "Saved 120 files to out/b.d\n"),
    ("Status: Running\nOwner: ann\n", "Status: Stopped (exit 3)\nOwner: Bo de Vries\n"),
    ("apple: 3\npear: 5\n", "fig: 1\nplum: 9\nlime: 4\n"),
    ("-rw-r--r-- 1 ann ann 12 Mar  4 10:00 a\n", "drwxr-xr-x 2 bo staff 4096 Nov 14  2019 b.d\n"),
    ("42\n", "The answer is 42.\n"),
    ("Paris\n", "The capital of France is Paris, on the Seine.\n"),
    (
        "Yes, it is.\n",
        "Here are two ways:\n\n1. **Restart** it (takes 5s).\n2. Run:\n```sh\nmake\n```\nGood luck!\n",
    ),
    (
        "Autumn leaves fall down\nsoftly on the pond\n",
        "A cold wind, at night\nthe moon\nwatches over us all\n",
    ),
    ("The disk is full, so the job stopped.\n", "Summary: nothing is wrong with the server today.\n"),
    ("high\n", "not urgent\n"),
    ("web ok\nbuilt the image in 3s\n", "web ok\nbuilt the image in 1m 3s\n"),
    ("id 1\nthe job is Running\n", "id 2\nthe job is Stopped (exit 3)\n"),
]
OTHER_FORMAT = [
    (PODS, PODS.replace("READY   STATUS", "STATUS   READY"), "columns"),
    (PODS, PODS.partition("\n")[2], "columns"),
    (PODS, f"A new release is out.\n{PODS}", "the first line"),
    (PODS, f"{PODS}1 pod listed, 0 hidden.\n", "the last line"),
    (PODS, PODS.replace("3d", "2024-03-04"), "the form of its rows"),
    ("ann,3\nbo,4\n", "ann;3\nbo;4\n", "the form of its lines"),
    ("ann 3\nbo 4\n", "ann\t3\nbo\t4\n", "the form of its lines"),
    ("ann 3\nbo 4\n", "5 eve\n6 joe\n", "the form of its lines"),
    ("web up\ndb down\n", "up web\ndown db\n", "columns"),
    ("web up\ndb down\n", "web eu up\ndb us down\n", "columns"),
    ("a.txt\nb.txt\n", "Welcome to the new tool!\na.txt\nb.txt\n", "the first line"),
    ("a.txt\nb.txt\n", "tool 2.0\na.txt\nb.txt\n", "the first line"),
    ("a: 1\nb: 2\n", "Welcome to the new tool\na: 1\nb: 2\n", "the first line"),
    ("Done.\n", "Please update to the latest release.\nDone.\n", "the first line"),
    ("It works well.\n", "It is fine today.\nsession_id: 12\n", "a line round the text"),
    (
        "id 1\nid 2\n3 passed in 0.1 seconds\nid 3\n",
        "id 1\nid 2\n3 passed in 0.1s\nid 3\n",
        "the form of a line",
    ),
    ("issuer=/O=a/CN=b\nserial=1\n", "issuer=O=a, CN=b\nserial=1\n", "the form of a line"),
    (f"SHA256(a)= {ONE}\n", f"SHA2-256(a)= {ONE}\n", "labels"),
    (PODS, f"{PODS}-------------\nTOTAL   1/1     Running   3d\n", "rules and pointers"),
    ("1.2.3\n", "v1.2.3\n", "the form of its lines"),
    ("tool 1.2.3\n", "tool version 1.2.4\n", "columns"),
    ("tool 1.2.3\n", "tool 1.2.4 (build 77)\n", "the form of its lines"),
    ("Total: 5\n", "Count: 7\n", "labels"),
    ("5 passed, 1 failed\n", "passed: 5, failed: 1\n", "the form of its lines"),
    ("id=5 size=3 user=ann\n", "id=6 bytes=4 user=bo\n", "labels"),
    ("name: a\nsize: 2\n", "name=a\nsize=2\n", "the label name"),
    ("name: a\nmade: 2024-03-04\n", "name: b\nmade: 1709600000\n", "the label made"),
    (LOG.format(ONE, "Ann", MONDAY, "a"), LOG.format(ONE, "Ann", "2024-03-04", "a"), "the label Date"),
]


def changes(old, new):
    return outputs.changes([layout.of(old.encode())], layout.of(new.encode()), "stdout")


@pytest.mark.parametrize(("old", "new"), OTHER_DATA, ids=range(len(OTHER_DATA)))
def test_other_data_is_no_change(old, new):
    assert changes(old, new) + changes(new, old) == []


@pytest.mark.parametrize(("old", "new", "where"), OTHER_FORMAT, ids=range(len(OTHER_FORMAT)))
def test_another_format_is_seen_both_ways(old, new, where):
    for found in (changes(old, new), changes(new, old)):
        assert f"stdout, {where}" in [each.where for each in found if not isinstance(each, Addition)]


def test_a_nested_key_that_is_lost_is_seen():
    text = "data:\n  b: c\nmeta:\n  made: x\n  name: a\n"
    assert [each.where for each in changes(text, text.replace("  made: x\n", ""))] == [
        "stdout, the label made"
    ]


def test_a_change_is_told_with_both_lines():
    [change] = changes("3 a.txt\n", "a.txt,3\n")
    assert change[1:] == ("3 a.txt\n(number, words)", "a.txt,3\n(words, ',', number)")
