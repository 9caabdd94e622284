import json

import pytest
from click.testing import CliRunner

from fieldtape.cli import main


@pytest.fixture
def audit(project):
    """The JSON report of the project. `report.of(rule)` gives one rule's findings."""

    class Report(dict):
        def of(self, rule):
            return [finding for finding in self["findings"] if finding["rule"] == rule]

        @property
        def statuses(self):
            return {fixture["name"]: fixture["status"] for fixture in self["fixtures"]}

    def run(*arguments):
        done = CliRunner().invoke(
            main, ["audit", "--format", "json", *map(str, arguments)], catch_exceptions=False
        )
        assert done.exit_code in (0, 1), done.output
        report = Report(json.loads(done.stdout))
        report.failed = bool(done.exit_code)
        return report

    return run
