"""The README's first screen works as written."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_newcomer_reaches_a_passing_replay(project):
    readme = (ROOT / "README.md").read_text().partition("\n## ")[0]
    project.write("tests/test_kernel.py", re.search(r"```python\n(.*?)```", readme, re.S)[1])
    commands = [shlex.split(line) for line in re.findall(r"^\$ (.*)", readme, re.M)]
    recorded, replayed, captured = (getattr(project, program)(*words) for program, *words in commands)
    assert re.search(r"^recorded .*", readme, re.M)[0] in recorded
    assert ("[100%]" in replayed, "recorded" in replayed) == (True, False)
    assert "saved tests/cassettes/kernel.yaml" in captured.stderr


def test_the_picture_is_what_the_audit_prints(project):
    drawn = project.python(ROOT / "scripts/audit_picture.py").stdout
    assert drawn == (ROOT / "docs/audit.svg").read_text(), "python scripts/audit_picture.py >docs/audit.svg"
