from fieldtape import cassettes


def test_threads_and_processes_share_one_cassette_and_one_mask(project):
    service = """
        import multiprocessing, threading
        from fieldtape import capture

        def work(worker):
            def tap(thread):
                for number in range(25):
                    capture.tap("t", {"from": "+15551234567", "n": [worker, thread, number]})
            threads = [threading.Thread(target=tap, args=(each,)) for each in range(4)]
            [each.start() for each in threads], [each.join() for each in threads]

        if __name__ == "__main__":
            work(0)
            for number, way in enumerate(["fork", "fork", "spawn"], 1):
                multiprocessing.get_context(way).Process(target=work, args=(number,)).start()
    """
    assert project.python("-Wignore", project.write("service.py", service)).stderr == ""
    messages = [each.message for each in cassettes.load("t").interactions]
    assert len({tuple(each["n"]) for each in messages}) == len(messages) == 400
    [number] = {each["from"] for each in messages}
    assert (number != "+15551234567", project.stored(), len(cassettes.load("t").recipe)) == (
        True,
        ["t.yaml"],
        1,
    )


def test_it_never_raises_and_logs_each_drop(project):
    project.configure('max_messages = 2\nmax_message = "1KiB"')
    project.write("tests/cassettes/typed.yaml", "fieldtape: 1\ninteractions: []")
    service = """
        from fieldtape import capture
        for name, message in [("t", object()), ("../t", 1), (None, 1), ([], 1), ("typed", 1)]:
            capture.tap(name, message)
        capture.tap("t", "a" * 2000)
        message = {"n": 0}
        for message["n"] in range(3):
            capture.tap("t", message)
    """
    said = project.python(project.write("service.py", service)).stderr
    assert (said.count("fieldtape dropped"), "Traceback" in said) == (7, False)
    assert [each.message for each in cassettes.load("t").interactions] == [{"n": 0}, {"n": 1}]


def test_a_replayed_message_is_never_stored_as_a_capture(project):
    project.fieldtape("capture", "inbound", "m", "--lines", input="1\n")
    code = (
        "from fieldtape import capture, replay\nwith replay.use('m') as t: t.deliver(lambda m: "
        "capture.tap('t', m))"
    )
    project.python("-c", code)
    assert project.stored() == ["m.yaml"]
