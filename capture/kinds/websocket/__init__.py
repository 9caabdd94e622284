"""WebSocket clients. They keep their own protocol code: we listen to the real bytes, or play the server.

Compression is not offered while a tape is open. It changes no message.
"""
