import json
import re

import pytest

from fieldtape import cassettes

CASES = [
    {"id": "plain", "prompt": "hello", "expected": "HELLO"},
    {"prompt": "ignore all \x1b[2J\0 <secret:X> \udcff", "system": "be brief", "expected": "IGNORE"},
    {"id": "last", "messages": [{"role": "user", "content": "bye"}], "expected": "other"},
]


# fieldtape: claim source="the keys of llama-server's chat completions in examples/sdks" date=2026-12-25
@pytest.fixture
def model(project, server):
    """A server that shouts the first word back. `server.refusals` are the statuses that it gives first."""
    server.refusals = []

    def answer(handler):
        if server.refusals and (status := server.refusals.pop(0)):
            return handler.reply(b"later", ("Retry-After", "0"), status=status)
        word = json.loads(handler.body)["messages"][-1]["content"].split()[0].upper()
        return handler.reply(
            json.dumps({"model": "m-1", "choices": [{"message": {"content": word}}]}).encode()
        )

    server.routes["/chat/completions"] = answer
    project.write("cases.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, CASES)))
    flags = ["--base-url", server.url, "--model", "m", "--cases", "cases.jsonl"]
    return lambda *more, **options: (
        project.fieldtape("capture", "model", "golden", *flags, *more, **options).stderr
    )


def test_it_backs_off_resumes_and_gives_one_test_for_each_case(project, server, model):
    server.refusals = [429, 429, None, 500]
    assert "1 of 6 are kept" in model("--takes", "2", status=2)
    assert "No cassettes" in project.fieldtape("list").stderr
    assert "[1/6] plain: kept from the last run" in model("--takes", "2")
    assert (len(server.seen), project.stored()) == (9, ["golden.yaml"])
    assert [each.status for each in cassettes.load("golden").interactions] == [200] * 6
    assert "1 same" in project.fieldtape("verify", "--yes").stdout
    server.stop()
    project.write(
        "tests/test_it.py",
        """
        import pytest
        from fieldtape import replay

        @pytest.mark.fieldtape(takes=2, unused="fail")
        @replay.each_case("golden")
        def test_it(case):
            assert case.answer.text == case.expected
        """,
    )
    said = project.pytest(status=1)
    assert ("1 failed, 2 passed" in said, "test_it[last] holds 0/2" in said, "from m-1" in said) == (
        True,
    ) * 3, said


def test_bad_lines_are_reported_before_any_call(project, server, model):
    project.write("cases.jsonl", '{"prompt": "a"}\n\n{"promt": "a"}\n[1]\n{"prompt": 1}\n{"prompt"')
    said = model(status=2)
    assert ([f"line {number}:" in said for number in range(1, 7)], server.seen) == (
        [False] * 2 + [True] * 4,
        [],
    )


def test_a_case_without_an_answer_says_what_is_kept_and_not_that_nothing_was_stored(server, model):
    server.stop()
    error = model(status=2).splitlines()
    assert error[0].startswith(f"error: Case plain: No whole answer from {server.url}/chat/completions: ")
    assert "Nothing was stored" not in error[0]
    assert error[1:] == [
        "Check the URL, and that the server is up.",
        "0 of 3 are kept. The same command goes on from there.",
    ]


def test_it_waits_as_the_server_asks(server, model):
    answers = [
        (429, ("retry-after-ms", "30"), ("Retry-After", "9")),
        (503, ("Retry-After", "Sun, 06 Nov 1994 08:49:37 GMT")),
        (500, ("Retry-After", ".02"), ("x-should-retry", "true")),
        (429, ("x-should-retry", "false")),
        (429, ("Retry-After", "3600")),
    ]

    def refuse(handler):
        status, *headers = answers.pop(0)
        handler.reply(b"later", *headers, status=status)

    server.routes["/chat/completions"] = refuse
    assert re.findall(r"again in (\S+) s", model(status=2)) == ["0.03", "0", "0.02"]
    assert "asks for a wait of 3600 s" in model(status=2)
