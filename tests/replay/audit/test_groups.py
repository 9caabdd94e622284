"""The text of an audit stays short, however much there is to say."""

import datetime as dt

import pytest

from fieldtape.cli.output.audit_table import print_ledger
from fieldtape.replay.audit.ledger import RULES, Finding, Fixture, Ledger

DOUBLE = 'def test_{0}(fp):\n    fp.register(["git", "log"], stdout="{0}")\n'
NOW = dt.datetime(2026, 8, 25, tzinfo=dt.UTC)


def test_many_findings_are_one_group_with_one_step_and_verbose_lists_them_all(project):
    project.capture("young", "echo")
    project.write("tests/test_a.py", "".join(map(DOUBLE.format, range(60))))
    short = project.fieldtape("audit", status=1).stdout
    assert "typed   60 doubles never held against the real thing\n  tests/test_a.py:2 " in short
    assert "  and 55 more (--verbose lists all)\n  Next: pytest --fieldtape-doubles; " in short
    assert ("60 typed, 1 fresh" in short, "young" in short, short.count("Next")) == (True, False, 1)
    whole = project.fieldtape("audit", "--verbose", status=1).stdout
    assert ("young.yaml" in whole, whole.count("invents an answer")) == (True, 60)


@pytest.mark.parametrize("length", [5, 60, 150, 4000])
@pytest.mark.parametrize("each", [1, 40])
def test_every_rule_at_once_fits_80_lines_of_80_columns(capsys, length, each):
    ledger, text = Ledger(NOW), "w" * length
    sorts = [
        ("fieldtape", "capture", None),
        ("vcrpy", "git", None),
        ("har", "git", None),
        ("python", None, 7),
    ]
    for rule in RULES:
        for number, (form, source, line) in enumerate(sorts * each):
            path, sides = f"{rule}/{number}/{text}", dict.fromkeys(["call", "typed", "real"], text)
            ledger.fixtures.append(Fixture(path, text, "stale", text, NOW, source, 1, line, form))
            sides = sides if rule == "contradicted" else {}
            ledger.findings.append(Finding(rule, path, text, f"{text} {number}", line, **sides))
    print_ledger(ledger, verbose=False)
    lines = capsys.readouterr().out.splitlines()
    assert sum(max(1, -(-len(line) // 80)) for line in lines) <= 80
    assert list(dict.fromkeys(line.split()[0] for line in lines if line.split("   ")[0] in RULES)) == list(
        RULES
    )


def test_old_cassettes_show_the_oldest_of_each_source_and_not_five_alike(capsys):
    ledger = Ledger(NOW)
    for days in range(100, 140):
        path, source = f"{days}.yaml", "git" if days > 101 else "gh"
        ledger.fixtures.append(Fixture(path, "", "stale", source, NOW - dt.timedelta(days), "capture"))
        ledger.findings.append(Finding("stale", path, "is stale", "capture it", detail=""))
    print_ledger(ledger, verbose=False)
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[1:4]] == [
        "139.yaml",
        "101.yaml",
        "and",
    ]
