"""grpcio's two APIs against a real server, each live, recording and replaying."""

import asyncio
import gc
import queue
import socket
import subprocess
import threading
from contextlib import suppress

import grpc
import pytest
import time_machine
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_status import rpc_status

from fieldtape import capture, replay
from fieldtape.replay import faults
from grpc_server import Note, serving, stub


@pytest.fixture
def server():
    with serving() as notes:
        yield notes


@pytest.fixture
def same(server, same_three_times):
    """Run a scenario on a new channel each time. It may be a coroutine function."""

    def run(scenario, **options):
        async def with_asyncio():
            async with grpc.aio.insecure_channel(server.target, **options) as channel:
                return await scenario(stub(channel), channel)

        def once():
            if asyncio.iscoroutinefunction(scenario):
                seen = asyncio.run(with_asyncio())
                gc.collect()  # grpc.aio cannot shut down if its poller's thread collects the last channel.
                return seen
            with grpc.insecure_channel(server.target, **options) as channel:
                return scenario(stub(channel), channel)

        return same_three_times(once, then=server.stop)

    return run


def notes(*texts):
    return (Note(text=text) for text in texts)


def ending(call):
    metadata = [*call.initial_metadata()], [*call.trailing_metadata()]
    return type(call).__name__, call.code(), call.details(), metadata


@pytest.mark.parametrize("single_threaded", [False, True])
def test_the_four_forms(same, single_threaded):
    def scenario(calls, _):
        one, call = calls.One.with_call(Note(text="a"), metadata=[("tenant", "x")], wait_for_ready=True)
        many, chat = calls.Many(Note(text="a b c")), calls.Chat(notes("a", "b"))
        future, ended = calls.Join.future(notes("c", "d")), queue.Queue()
        future.add_done_callback(ended.put)
        seen = [one, calls.One(Note()), calls.One.future(Note(id="1")).result(), calls.Join(notes("a", "b"))]
        seen += [calls.Join(notes()), ended.get(timeout=30).result(), [*many], [*chat]]
        return seen, [ending(each) for each in (call, many, chat, future)]

    seen, endings = same(scenario, options=[("SingleThreadedUnaryStream", 1)] * single_threaded)
    assert seen[-1] == [*notes("hello", "A", "B")]
    assert ("raw-bin", b"\0\xff\n") in endings[0][3][0]


def test_the_four_forms_in_asyncio(same):
    async def scenario(calls, channel):
        await channel.channel_ready()
        one, join, chat = calls.One(Note(text="a")), calls.Join(), calls.Chat()
        seen = [await one, channel.get_state(), await calls.Join(notes("a", "b")), await chat.read()]
        for note in notes("c", "d"):
            await join.write(note)
            await chat.write(note)
            seen.append(await chat.read())
        await join.done_writing()
        await chat.done_writing()
        seen += [
            await join,
            await chat.read() is grpc.aio.EOF,
            [n async for n in calls.Many(Note(text="a b"))],
        ]
        seen.append(await asyncio.gather(*(calls.One(note) for note in notes("x", "y", "z"))))
        for call in (one, join, chat):
            seen.append((await call.code(), await call.initial_metadata(), await call.trailing_metadata()))
        return seen

    assert same(scenario)[4:8] == [*notes("C", "D", "c d"), True]


def test_errors_keep_their_type_status_and_details(same):
    def scenario(calls, _):
        seen = []
        for act in (
            lambda: calls.One(Note(text="fail")),
            lambda: calls.One.future(Note(text="fail")).result(),
            lambda: seen.extend(calls.Many(Note(text="a b", id="fail"))),
        ):
            with pytest.raises(grpc.RpcError) as caught:
                act()
            assert isinstance(caught.value, grpc.Call)
            seen.extend([ending(caught.value), rpc_status.from_call(caught.value)])
        return seen

    assert same(scenario)[1].details


def test_errors_and_cancels_in_asyncio(same):
    async def scenario(calls, _):
        with pytest.raises(grpc.aio.AioRpcError) as failed:
            await calls.One(Note(text="fail"))
        with pytest.raises(grpc.aio.AioRpcError) as late:
            await calls.One(Note(text="hang"), timeout=0.1)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(calls.One(Note(text="hang")), 0.1)
        many = calls.Many(Note(text="a", id="hang"))
        first = await many.read(), many.cancel(), many.cancelled(), await many.code()
        return failed.value.details(), failed.value.trailing_metadata(), late.value.code(), first

    assert same(scenario)[2] == grpc.StatusCode.DEADLINE_EXCEEDED


def test_cancelled_dropped_and_closed_calls(same):
    def scenario(calls, channel):
        future, many = calls.One.future(Note(text="hang")), calls.Many(Note(text="a", id="hang"))
        with pytest.raises(grpc.FutureTimeoutError):
            future.result(0.05)
        seen = [future.cancel(), future.code(), next(many), many.cancel(), many.details()]
        seen.append(next(calls.Many(Note(text="b c d"))))
        seen.append(next(left := calls.Many(Note(text="e", id="hang"))))
        channel.close()
        with pytest.raises(ValueError, match="closed channel"):
            calls.One(Note())
        return seen, left.code(), "Channel closed!" in left.details()

    same(scenario)


def test_an_answer_waits_for_the_input_that_preceded_it(same):
    def scenario(calls, _):
        said, order = queue.Queue(), []
        chat = calls.Chat(iter(said.get, None))
        order.append(next(chat).text)
        reader = threading.Thread(target=lambda: order.append(next(chat).text))
        reader.start()
        reader.join(0.05)
        order.append("said")
        said.put(Note(text="a"))
        reader.join()
        said.put(Note(text="bye"))
        order += chat
        said.put(None)
        return order

    assert same(scenario) == ["hello", "said", "A"]


def test_a_deadline_replays_without_the_wait(project, server):
    with grpc.insecure_channel(server.target) as channel:
        for tape, timeout in ((capture.record, 0.1), (replay.use, 3600)):
            with tape("late"), pytest.raises(grpc.RpcError) as caught:
                stub(channel).One(Note(text="hang"), timeout=timeout)
            assert caught.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        with pytest.raises(replay.Miss, match="this call has none"), replay.use("late"):
            stub(channel).One(Note(text="hang"))


def test_an_unavailable_server(same, server):
    def scenario(calls, channel):
        ready = grpc.channel_ready_future(channel)
        with pytest.raises(grpc.FutureTimeoutError):
            ready.result(0.05)
        ready.cancel()
        with pytest.raises(grpc.RpcError) as caught:
            calls.One(Note())
        return caught.value.code()

    server.stop()
    assert same(scenario) == grpc.StatusCode.UNAVAILABLE


def test_interceptors_run_above_the_tape(same):
    class Signing(grpc.UnaryUnaryClientInterceptor):
        def intercept_unary_unary(self, continuation, details, request):
            return continuation(details, Note(text=request.text + "!"))

    def scenario(_, channel):
        return stub(grpc.intercept_channel(channel, Signing())).One(Note(text="a"))

    assert same(scenario).text == "a!"


def test_asyncio_interceptors_run_above_the_tape(same):
    class Signing(grpc.aio.UnaryUnaryClientInterceptor):
        async def intercept_unary_unary(self, continuation, details, request):
            return await continuation(details, Note(text=request.text + "!"))

    async def scenario(calls, _):
        return await calls.One(Note(text="a"))

    assert same(scenario, interceptors=[Signing()]).text == "a!"


def test_generated_stubs_of_health_and_reflection(same):
    def scenario(_, channel):
        grpc.channel_ready_future(channel).result(30)
        health, types = health_pb2_grpc.HealthStub(channel), ProtoReflectionDescriptorDatabase(channel)
        asked = health_pb2.HealthCheckRequest()
        file = types.FindFileContainingSymbol("grpc.health.v1.Health")
        return health.Check(asked), next(health.Watch(asked)), [*types.get_services()], file

    assert same(scenario)[0].status == health_pb2.HealthCheckResponse.SERVING


def test_tls_with_call_credentials_on_a_channel_older_than_the_tapes(same_three_times, authority):
    certificate = authority.issue_cert("127.0.0.1")
    pair = certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes()
    with open(authority.file, "rb") as roots:
        trust = grpc.ssl_channel_credentials(roots.read())
    credentials = grpc.composite_channel_credentials(trust, grpc.access_token_call_credentials("t"))
    with (
        serving(grpc.ssl_server_credentials([pair])) as server,
        grpc.secure_channel(server.target, credentials) as channel,
    ):
        call = stub(channel).One.with_call
        assert same_three_times(lambda: call(Note(text="a"))[0], then=server.stop).text == "a"


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("on", ["call", "channel"])
@pytest.mark.parametrize("credentials", ["token", "plugin"])
def test_a_credential_that_is_no_longer_sent_is_a_miss(project, credentials, on, is_async):
    local = grpc.local_channel_credentials()
    given = grpc.access_token_call_credentials("s3" + "cr3t-Zq81")
    if credentials == "plugin":
        given = grpc.metadata_call_credentials(lambda _, callback: callback([("x-key", "k")], None))

    def ask(of_channel, of_call):
        async def with_asyncio():
            async with grpc.aio.secure_channel(server.target, of_channel) as channel:
                await stub(channel).One(Note(), credentials=of_call)

        if is_async:
            asyncio.run(with_asyncio())
            gc.collect()
            return
        with grpc.secure_channel(server.target, of_channel) as channel:
            stub(channel).One(Note(), credentials=of_call)

    signed = (local, given) if on == "call" else (grpc.composite_channel_credentials(local, given), None)
    with serving(grpc.local_server_credentials()) as server, capture.record("signed"):
        ask(*signed)
    assert "cr3t" not in project.cassette("signed").read_text()
    with replay.use("signed"):
        ask(*signed)
    with pytest.raises(replay.Miss, match=r"header (authorization|grpc-signed-by)"), replay.use("signed"):
        ask(local, None)
    gc.collect()


def test_a_channel_may_be_older_than_only_one_of_the_tapes(project):
    token = grpc.access_token_call_credentials("s3" + "cr3t-Zq81")
    signed = grpc.composite_channel_credentials(grpc.local_channel_credentials(), token)
    with (
        serving(grpc.local_server_credentials()) as server,
        grpc.secure_channel(server.target, signed) as old,
    ):
        for tape, names in ((capture.record, ("old", "new")), (replay.use, ("new", "old"))):
            with tape(names[0]):
                stub(old).One(Note())
            with tape(names[1]), grpc.secure_channel(server.target, signed) as new:
                stub(new).One(Note())


@pytest.mark.parametrize(
    ("fault", "timeout", "words", "code"),
    [
        (faults.status(429, times=1), None, "", "RESOURCE_EXHAUSTED"),
        (faults.refuse(on="/shop.Notes/*", times=1), None, "", "UNAVAILABLE"),
        (faults.hang(times=1), 3600, "", "DEADLINE_EXCEEDED"),
        (faults.cut(after=20, times=1), None, "a", "UNAVAILABLE"),
        (faults.corrupt(times=1), None, "", "INTERNAL"),
    ],
)
def test_a_fault_leaves_the_recording_for_the_retry(project, server, fault, timeout, words, code):
    with grpc.insecure_channel(server.target) as channel:
        with capture.record("many"):
            grpc.channel_ready_future(channel).result(30)
            list(stub(channel).Many(Note(text="a b")))
        with replay.use("many", faults=[fault]):
            grpc.channel_ready_future(channel).result(30)
            seen = []
            with pytest.raises(grpc.RpcError) as caught:
                seen.extend(stub(channel).Many(Note(text="a b"), timeout=timeout))
            assert (seen, caught.value.code().name) == ([*notes(*words)], code)
            assert [*stub(channel).Many(Note(text="a b"))] == [*notes("a", "b")]


def test_faults_in_asyncio(project, server):
    async def scenario(is_faulted):
        async with grpc.aio.insecure_channel(server.target) as channel:
            calls = stub(channel)
            if is_faulted:
                with pytest.raises(TimeoutError):
                    await asyncio.wait_for(calls.One(Note()), 0.05)
                with pytest.raises(grpc.aio.AioRpcError, match="UNAVAILABLE"):
                    await calls.Join(notes("a", "b"))
            return await calls.One(Note()), await calls.Join(notes("a", "b"))

    with capture.record("both"):
        live = asyncio.run(scenario(False))
    with replay.use("both", faults=[faults.hang(on="*/One", times=1), faults.status(503, times=1)]):
        assert asyncio.run(scenario(True)) == live
    gc.collect()


def test_a_unix_socket_and_an_asyncio_channel_older_than_the_tapes(same_three_times, project):
    async def connect():
        return grpc.aio.insecure_channel(server.target)

    async def scenario():
        return await calls.One(Note(text="a"))

    with serving(address="unix:notes.sock") as server, asyncio.Runner() as runner:
        calls = stub(channel := runner.run(connect()))
        same_three_times(lambda: runner.run(scenario()), then=server.stop)
        runner.run(channel.close())


def test_nothing_connects_on_replay_even_for_a_miss(project, server):
    def scenario(text):
        with grpc.insecure_channel(server.target) as channel:
            grpc.channel_ready_future(channel).result(30)
            stub(channel).One(Note(text=text))

    with capture.record("one"):
        scenario("a")
    server.stop()
    with socket.create_server(("127.0.0.1", int(server.target.rpartition(":")[2]))) as listener:
        with replay.use("one"):
            scenario("a")
        with pytest.raises(replay.Miss), replay.use("one"):
            scenario("b")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_call_that_passes_through_has_its_whole_deadline(project, server):
    with grpc.insecure_channel(server.target) as channel:
        with capture.record("one"):
            stub(channel).One(Note())
        with replay.use("one", passthrough=["127.0.0.1"], unused="ignore"), time_machine.travel(0):
            assert stub(channel).One(Note(text="live"), timeout=30).text == "live"


def test_a_stream_that_differs_is_a_miss_even_if_the_error_is_caught(project, server):
    with grpc.insecure_channel(server.target) as channel:
        with capture.record("chat"):
            list(stub(channel).Chat(notes("a", "b")))
        with (
            pytest.raises(replay.Miss, match=r"message 2\.text"),
            replay.use("chat"),
            suppress(grpc.RpcError),
        ):
            list(stub(channel).Chat(notes("a", "c")))


def test_allow_hosts_does_not_make_an_unrecorded_call_live(project, server):
    with capture.record("other"):
        subprocess.run(["true"], input=b"")
    with (
        grpc.insecure_channel(server.target) as channel,
        pytest.raises(replay.Miss),
        replay.use("other", allow_hosts=["loopback"], unused="ignore"),
    ):
        stub(channel).One(Note())


@pytest.mark.skipif(grpc.__version__.startswith("1.60"), reason="its streams do not know their target")
def test_a_stream_that_is_older_than_the_tape_is_a_miss(project, server):
    with grpc.insecure_channel(server.target) as channel:
        many = stub(channel).Many(Note(text="a b", id="hang"))
        with pytest.raises(replay.Miss, match="opened before the tape"), capture.record("older"):
            next(many)
        with capture.record("older", passthrough=["127.0.0.1"]):
            assert next(many).text == "a"


@pytest.mark.skipif(grpc.__version__.startswith("1.60"), reason="its streams do not know their target")
def test_sending_to_a_stream_that_is_older_than_the_tape_is_a_miss(project, server):
    said = queue.Queue()
    with grpc.insecure_channel(server.target) as channel:
        joined = stub(channel).Join.future(iter(said.get, None))
        with pytest.raises(replay.Miss, match="opened before the tape"), capture.record("older"):
            said.put(Note(text="a"))
            said.put(None)
            joined.exception(30)
        assert joined.code() == grpc.StatusCode.INTERNAL


def test_an_asyncio_stream_that_is_older_than_the_tape_is_a_miss(project, server):
    async def scenario():
        async with grpc.aio.insecure_channel(server.target) as channel:
            chat = stub(channel).Chat()
            for use in (chat.read, lambda: chat.write(Note())):
                with pytest.raises(replay.Miss, match="opened before the tape"), capture.record("older"):
                    await use()

    asyncio.run(scenario())
    gc.collect()
