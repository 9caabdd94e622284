"""Print docs/audit.svg: the real audit, on a terminal, of a small project made of the examples' cassettes."""

import datetime as dt
import os
import re
import shutil
import sys
import tempfile
import textwrap
from html import escape
from pathlib import Path

import pexpect

from fieldtape import cassettes

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
COPIES = {
    "triage": "triage/tests/cassettes/outage.yaml",
    "reply": "reply/tests/cassettes/whatsapp.yaml",
    "refund": "sdks/tests/cassettes/tests/test_sdks/test_openai.yaml",
}
TESTS = """import pytest
from unittest import mock

pytestmark = pytest.mark.fieldtape("triage", "reply", "refund")


@mock.patch("subprocess.check_output", return_value=b"[]")
def test_alerts(_): ...
"""
COLOURS = {"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341"}
COLUMNS, LETTER, LINE = 112, 7.85, 19


def audit(project: Path) -> str:
    folder = project / "tests/cassettes"
    folder.mkdir(parents=True)
    for name, source in COPIES.items():
        shutil.copy(EXAMPLES / source, folder / f"{name}.yaml")
    edited = folder / "refund.yaml"
    edited.write_text(edited.read_text().replace("status: 200", "status: 201"))
    (project / "tests/test_alerts.py").write_text(TESTS)
    (project / "fieldtape.toml").write_text('max_ages = {reply = "30d"}')
    later = cassettes.load(folder / "reply.yaml").captured_at + dt.timedelta(47)
    command = f"{sys.executable} -m fieldtape.cli audit --as-of {later:%Y-%m-%dT%H:%M:%SZ}"
    terminal = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "FIELDTAPE_DIR": ""}
    return pexpect.run(command, cwd=project, env=terminal, encoding="utf-8")


def picture(text: str) -> str:
    rows = []
    for line in text.splitlines():
        colour, plain = re.match(r"\x1b\[(\d+)m(\w+)", line), re.sub(r"\x1b\[\d+m", "", line)
        indent = " " * re.match(r"\w* *", plain).end()
        for number, part in enumerate(textwrap.wrap(plain, COLUMNS, subsequent_indent=indent) or [""]):
            row = escape(part, quote=False)
            if colour and not number:
                row = row.replace(colour[2], f'<tspan fill="{COLOURS[colour[1]]}">{colour[2]}</tspan>', 1)
            rows.append(f'<text x="16" y="{28 + LINE * len(rows)}" xml:space="preserve">{row}</text>')
    width, height = round(COLUMNS * LETTER) + 32, LINE * len(rows) + 26
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}">',
            '<title>fieldtape audit</title><rect width="100%" height="100%" rx="8" fill="#161b22"/>',
            '<g font-family="ui-monospace, Menlo, monospace" font-size="13" fill="#e6edf3">',
            *rows,
            "</g></svg>",
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(picture(f"$ fieldtape audit\n{audit(Path(temporary))}"))
