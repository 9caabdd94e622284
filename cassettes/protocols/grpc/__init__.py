"""Store gRPC messages as lines of JSON, from which their exact bytes can be made again.

Keys are field names, in the order of the wire, and a table (`fields.py`) has the number and type of each.
So matching, redaction and drift need neither protobuf nor the user's code, and a replaced value gets the
right length. Only `reading` and `writing` import protobuf.
"""
