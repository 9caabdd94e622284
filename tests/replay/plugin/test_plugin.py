"""Real pytest runs."""

import time

import pytest

from fieldtape import cassettes

HEAD = """
import subprocess
import pytest
def out(*argv): return subprocess.check_output(argv, text=True)
"""
OWN = "tests/test_app/test_it"


@pytest.fixture
def suite(project):
    project.install("service", 'echo x >>runs; echo "answer $*"')
    return lambda text: project.write("tests/test_app.py", HEAD + text)


def runs(project):
    path = project.root / "runs"
    return len(path.read_text().split()) if path.exists() else 0


ONE_CALL = """
@pytest.mark.fieldtape
def test_it(): assert out("service") == "answer \\n"
"""


def test_without_a_cassette_the_test_fails_and_says_how_to_record(project, suite):
    suite(ONE_CALL)
    assert "pytest tests/test_app.py::test_it --fieldtape=missing" in project.pytest(status=1)
    assert (runs(project), project.stored()) == (0, [])


def test_each_mode_goes_live_only_when_it_should(project, suite):
    suite(ONE_CALL)
    for mode, total in [("missing", 1), ("missing", 1), ("replay", 1), ("stale", 1), ("record", 2)]:
        project.pytest(f"--fieldtape={mode}")
        assert runs(project) == total
    project.configure('max_age = "0s"')
    time.sleep(1)
    for mode, total in [("replay", 2), ("missing", 2), ("stale", 3)]:
        project.pytest(f"--fieldtape={mode}")
        assert runs(project) == total
    assert len(cassettes.load(OWN).interactions) == 1


def test_the_tape_fixture_implies_the_marker_and_covers_other_fixtures(project, suite):
    suite("""
@pytest.fixture
def session():
    out("service", "start")
    yield
    out("service", "stop")
def test_it(session, tape):
    assert [call.argv for call in tape.calls] == [["service", "start"]]
""")
    project.pytest("--fieldtape=missing")
    project.pytest()
    assert runs(project) == 2


@pytest.mark.parametrize("mark", ["", "@pytest.mark.xfail\n"])
def test_a_swallowed_miss_still_fails_the_test(project, suite, mark):
    project.capture("named", "service", "a")
    suite(f"""
{mark}@pytest.mark.fieldtape("named")
def test_it():
    try: out("service", "b")
    except Exception: pass
""")
    report = project.pytest(status=1)
    assert "Your code caught the error at tests/test_app.py" in report
    assert "1 failed" in report
    assert "error" not in report.splitlines()[-1]


@pytest.mark.parametrize("earlier", [False, True])
def test_a_failing_tests_recording_waits_as_pending(project, suite, earlier):
    suite(ONE_CALL)
    if earlier:
        project.pytest("--fieldtape=record")
    project.install("service", "echo down; exit 1")
    assert f"fieldtape accept {OWN}" in project.pytest("--fieldtape=record", status=1)
    assert project.stored() == [f"{OWN}.pending.yaml", f"{OWN}.yaml"][: 1 + earlier]
    assert not earlier or cassettes.load(OWN).interactions[0].exit_code == 0


def test_recording_again_with_the_service_down_keeps_the_good_cassette(project, suite):
    suite('@pytest.mark.fieldtape\ndef test_it(): subprocess.run(["service"])')
    project.pytest("--fieldtape=record")
    project.uninstall()
    assert "pending" in project.pytest("--fieldtape=record")
    assert cassettes.load(OWN).interactions[0].exit_code == 0


def test_a_named_cassette_is_created_but_never_replaced(project, suite):
    suite("""
@pytest.mark.fieldtape("named")
@pytest.mark.parametrize("word", "abcd")
def test_it(word): assert out("service", word) == f"answer {word}\\n"
""")
    project.pytest("--fieldtape=missing", "-n2")
    assert "unused" not in project.pytest()
    project.pytest("--fieldtape=record")
    assert runs(project) == len(cassettes.load("named").interactions) == 4


def test_accepting_a_shared_cassette_loses_no_tests_calls(project, suite):
    suite("""
@pytest.mark.fieldtape("named")
@pytest.mark.parametrize("word", "abcde")
def test_it(word): assert out("service", word) and word not in "bd"
""")
    project.pytest("--fieldtape=missing", status=1)
    project.fieldtape("accept", "named")
    assert [each.argv[1] for each in cassettes.load("named").interactions] == list("abcde")


def test_a_folder_from_tmp_path_factory_matches_under_another_number(project, suite):
    suite("""
@pytest.mark.fieldtape
@pytest.mark.parametrize("number", [0, 1])
def test_it(number, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    assert out("echo", folder) == f"{folder}\\n"
""")
    project.pytest("--fieldtape=missing")
    assert "1 passed" in project.pytest("-k", "1")


def test_awkward_parameter_ids_get_distinct_files_inside_the_folder(project, suite):
    suite("""
@pytest.mark.fieldtape
@pytest.mark.parametrize("word", ["x" * 300, "x" * 301, "a/b", "a-b", "a_b", "a/../b", "A-b", "../../b", "é"])
def test_it(word): assert out("echo", word) == word + "\\n"
""")
    project.pytest("--fieldtape=missing", "-n2")
    assert len({name.lower() for name in project.stored() if name.startswith(OWN)}) == 9
    assert "9 passed" in project.pytest()


def test_a_secret_parameter_stays_out_of_the_cassettes_name(project, suite, monkeypatch):
    suite("""
import os
@pytest.mark.fieldtape
@pytest.mark.parametrize("key", [os.environ["SHOP_API_KEY"]])
def test_it(key): out("true", key)
""")
    monkeypatch.setenv("SHOP_API_KEY", "k3y-0f-the-Sh0p-12345")
    project.pytest("--fieldtape=missing")
    [name] = (name for name in project.stored() if name.startswith(OWN))
    assert name.startswith(f"{OWN}[_SHOP_API_KEY]-")
    assert "Sh0p" not in project.cassette(name.removesuffix(".yaml")).read_text()
    monkeypatch.setenv("SHOP_API_KEY", "an0ther-k3y-678")
    assert "1 passed" in project.pytest()


def test_a_renamed_parameter_points_to_the_near_cassette(project, suite):
    test = '@pytest.mark.fieldtape\n@pytest.mark.parametrize("word", ["%s"])\ndef test_it(word): out("true")'
    suite(test % "a-b")
    project.pytest("--fieldtape=missing")
    suite(test % "b-a")
    report = project.pytest(status=1)
    assert f"No cassette tests/cassettes/{OWN}[b-a].yaml. The nearest name is {OWN}[a-b]." in report


def test_tmp_path_matches_in_another_run(project, suite):
    suite("""
@pytest.mark.fieldtape
def test_it(tmp_path):
    (tmp_path / "a").write_text("x\\n")
    assert out("wc", "-l", tmp_path / "a") == f"1 {tmp_path}/a\\n"
""")
    project.pytest("--fieldtape=missing")
    project.pytest()
    project.pytest("-n1")
    assert "1 passed" in project.pytest(f"--basetemp={project.root.parent}/elsewhere")


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_a_stale_cassette_gets_one_notice_and_is_no_warning(project, suite, workers):
    suite("""
@pytest.mark.fieldtape("named")
@pytest.mark.parametrize("number", range(20))
def test_it(number): out("service", str(number))
""")
    project.pytest("--fieldtape=missing")
    project.configure('max_age = "0s"')
    time.sleep(1)
    report = project.pytest("-W", "error", workers)
    assert report.count("tests/cassettes/named.yaml is stale") == 1
    assert runs(project) == 20


@pytest.mark.parametrize("options", [["-n2"], ["-k", "test_it"]])
def test_an_orphan_is_found_once_and_a_deselected_test_is_none(project, suite, options):
    tests = [ONE_CALL.replace("test_it", name) for name in ("test_it", "test_other", "test_gone")]
    suite("".join(tests))
    project.pytest("--fieldtape=missing")
    suite("".join(tests[:2]))
    report = project.pytest(*options)
    assert report.count("test_gone.yaml belongs to no test") == 1
    assert "test_other.yaml" not in report


def test_unused_recordings_are_in_the_summary_or_fail_if_told_to(project, suite):
    project.capture("named", "service")
    suite('@pytest.mark.fieldtape("named")\ndef test_it(): pass')
    assert "unused   tests/cassettes/named.yaml has 1 of 1 recording unused" in project.pytest()
    project.configure('unused = "fail"')
    assert "1 of 1 recording unused" in project.pytest(status=1)


def test_a_mistyped_option_is_named(project, suite):
    suite("@pytest.mark.fieldtape(pasthrough=['git'])\ndef test_it(): pass")
    assert "Did you mean 'passthrough'?" in project.pytest(status=1)


@pytest.mark.cold
def test_installed_but_unused_it_imports_and_patches_nothing(project, suite):
    suite("""
import os, sys
def test_it(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("fieldtape")
    assert not {"yaml", "click", "fieldtape.capture", "fieldtape.cassettes.model"} & set(sys.modules)
    assert subprocess.Popen._execute_child.__module__ == "subprocess"
""")
    assert "fieldtape" not in project.pytest("-p", "fieldtape", env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})


def test_a_missing_cassette_leaves_a_fixture_whole_for_the_next_test(project):
    project.write(
        "tests/test_two.py",
        """
        import pytest

        @pytest.mark.fieldtape
        def test_taped(tmp_path): ...

        def test_plain(tmp_path):
            assert tmp_path.exists()
        """,
    )
    assert "1 passed, 1 error" in project.pytest("tests/test_two.py", status=1)
