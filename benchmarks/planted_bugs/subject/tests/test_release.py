import release


def test_a_commit_has_its_author_and_message(repository):
    release.commit(repository, "Release 1.2", "Ann")
    assert release.last_commit(repository) == "Ann: Release 1.2"


def test_versions_sort_by_number():
    assert release.sort_versions(["1.10", "1.9"]) == ["1.9", "1.10"]


def test_the_lines_of_the_notes_are_counted(tmp_path):
    assert release.count_lines(tmp_path, "one line\nand another\n") == 2


def test_the_words_of_the_notes_are_counted(tmp_path):
    assert release.count_words(tmp_path, "one line\nand another\n") == 4


def test_a_hook_sees_the_stage():
    assert release.run_hook('echo "to $STAGE"', "production") == "to production"


def test_open_issues_come_by_priority(tracker):
    assert release.list_issues("teapot", "made-up-token") == "Crash,Bad link"


def test_a_release_is_announced_as_stable(tracker):
    assert release.announce("teapot", "made-up-token", "1.2") == "1.2 is stable"
