"""Record and replay WebSockets. Clients keep their own protocol code: fieldtape reads or supplies the bytes.

Compression is not offered while a tape is open. It changes no message.
"""
