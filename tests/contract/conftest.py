import pytest

from fieldtape import capture, replay


@pytest.fixture
def same_three_times(project):
    """Run a scenario live, recording and replaying, and give what the caller saw all three times."""

    def run(scenario, *, then=project.uninstall, **options):
        live = scenario()
        with capture.record("scenario", **options):
            recording = scenario()
        assert recording == live
        then()
        with replay.use("scenario", unused="fail", **options):
            replaying = scenario()
        assert replaying == live
        return live

    return run
