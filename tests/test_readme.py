"""The README's first screen works as written."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_newcomer_reaches_a_passing_replay(project):
    readme = (ROOT / "README.md").read_text().partition("\n## ")[0]
    project.write("tests/test_kernel.py", re.search(r"```python\n(.*?)```", readme, re.S)[1])
    commands = [shlex.split(line) for line in re.findall(r"^\$ (.*)", readme, re.M)]
    said = [getattr(project, program)(*arguments) for program, *arguments in commands]
    assert "all in order" in said[-1].stdout


def test_the_picture_is_what_the_audit_prints(project):
    drawn = project.python(ROOT / "scripts/audit_picture.py").stdout
    assert drawn == (ROOT / "docs/audit.svg").read_text(), "python scripts/audit_picture.py >docs/audit.svg"
