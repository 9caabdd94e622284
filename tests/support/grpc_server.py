"""A real gRPC server on loopback, whose types are built here so that no compiler is needed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import grpc
from google.protobuf import (
    any_pb2,
    descriptor_pb2,
    descriptor_pool,
    message_factory,
    struct_pb2,
    text_format,
    timestamp_pb2,
    wrappers_pb2,
)
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

SCALARS = [
    "double",
    "float",
    "int64",
    "uint64",
    "int32",
    "fixed64",
    "fixed32",
    "bool",
    "bytes",
    "uint32",
    "sfixed32",
    "sfixed64",
    "sint32",
    "sint64",
]
_FIELDS = [
    *(f'name: "{name}" type: TYPE_STRING' for name in ("text", "id", "password", "access_token")),
    *(f'name: "a_{name}" type: TYPE_{name.upper()}' for name in SCALARS),
    'name: "numbers" type: TYPE_SINT32 label: LABEL_REPEATED',
    'name: "labels" type_name: ".shop.Note.LabelsEntry" label: LABEL_REPEATED',
    'name: "replies" type_name: ".shop.Note" label: LABEL_REPEATED',
    'name: "mood" type_name: ".shop.Mood"',
    *(
        f'name: "{name.lower()}" type_name: ".google.protobuf.{name}"'
        for name in ("Any", "Struct", "Timestamp", "StringValue")
    ),
]
_FILE = text_format.Parse(
    """name: "shop.proto" package: "shop" syntax: "proto3"
    enum_type {name: "Mood" value {name: "CALM" number: 0} value {name: "GLAD" number: 1}}
    message_type {name: "Note" nested_type {name: "LabelsEntry" options {map_entry: true}
      field {name: "key" number: 1 type: TYPE_STRING} field {name: "value" number: 2 type: TYPE_STRING}}"""
    + "".join(f" field {{number: {number} {field}}}" for number, field in enumerate(_FIELDS, 1))
    + "}",
    descriptor_pb2.FileDescriptorProto(
        dependency=[each.DESCRIPTOR.name for each in (any_pb2, struct_pb2, timestamp_pb2, wrappers_pb2)]
    ),
)
Note = message_factory.GetMessageClass(
    descriptor_pool.Default().AddSerializedFile(_FILE.SerializeToString()).message_types_by_name["Note"]
)
FORMS = {"One": "unary_unary", "Many": "unary_stream", "Join": "stream_unary", "Chat": "stream_stream"}


def stub(channel):
    methods = {name: getattr(channel, form) for name, form in FORMS.items()}
    return SimpleNamespace(
        **{
            name: make(f"/shop.Notes/{name}", Note.SerializeToString, Note.FromString)
            for name, make in methods.items()
        }
    )


def wait_for_end(context):
    ended = threading.Event()
    if context.add_callback(ended.set):
        ended.wait(30)


class Notes:
    def __init__(self):
        #: What `One` answers, if not an echo.
        self.answer = None

    def One(self, note, context):
        context.send_initial_metadata([("first", "a"), ("first", "b"), ("raw-bin", b"\0\xff\n")])
        context.set_trailing_metadata([("last", "z"), ("empty-bin", b"")])
        if note.text == "hang":
            wait_for_end(context)
        if note.text == "fail" or self.answer == "fail":
            status = status_pb2.Status(code=5, message="no such note: é")
            status.details.add().Pack(
                error_details_pb2.ErrorInfo(reason="GONE", metadata={"of": note.password})
            )
            context.abort_with_status(rpc_status.to_status(status))
        return self.answer or note

    def Many(self, note, context):
        yield from (Note(text=word) for word in note.text.split())
        if note.id == "hang":
            wait_for_end(context)
        if note.id == "fail":
            context.abort(grpc.StatusCode.DATA_LOSS, "the rest is lost")

    def Join(self, notes, context):
        return Note(text=" ".join(note.text for note in notes))

    def Chat(self, notes, context):
        yield Note(text="hello")
        for note in notes:
            if note.text == "bye":
                return
            yield Note(text=note.text.upper(), id=note.id)


@contextmanager
def serving(credentials=None, address="127.0.0.1:0"):
    notes = Notes()
    handlers = {
        name: getattr(grpc, f"{form}_rpc_method_handler")(
            getattr(notes, name), Note.FromString, Note.SerializeToString
        )
        for name, form in FORMS.items()
    }
    with ThreadPoolExecutor(8) as pool:
        server = grpc.server(pool, [grpc.method_handlers_generic_handler("shop.Notes", handlers)])
        notes.health = health.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(notes.health, server)
        reflection.enable_server_reflection(["grpc.health.v1.Health"], server)
        port = (
            server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
        )
        server.start()
        notes.target, notes.stop = address.replace(":0", f":{port}"), lambda: server.stop(0).wait()
        try:
            yield notes
        finally:
            notes.stop()
