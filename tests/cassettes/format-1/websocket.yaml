# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T13:18:55Z"
sources:
  "127.0.0.1:18091":
    name: "127.0.0.1:18091"
    server: "127.0.0.1:18091"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
origin: captured
redaction: 1
recipe:
  - python: mk.py:9
seal: sha256:bd6efe66dfebf681d1f6a49c53bf3dc53e9042fdbadc5f9e9808fbd183a2b7b3
interactions:
  - kind: websocket
    captured_at: "2026-12-25T13:18:55Z"
    source: "127.0.0.1:18091"
    site: mk.py:9
    request:
      url: ws://127.0.0.1:18091/
      streamed: true
      headers: |
        Host: 127.0.0.1:18091
        Upgrade: websocket
        Connection: Upgrade
        Sec-WebSocket-Key: pmIVha+knmLcwvnohOBmwA==
        Sec-WebSocket-Version: 13
        User-Agent: Python/3.11 websockets/17.4
    sent:
      base64: |
        XGJpbmFyeSD/JTBBCg==
    outcome:
      status: 101
      reason: Switching Protocols
      headers: |
        Date: Fri, 25 Dec 2026 13:18:55 GMT
        Upgrade: websocket
        Connection: Upgrade
        Sec-WebSocket-Accept: Lw5orDQL7CL8SDV54I09NAdkBD0=
        Server: Python/3.11 websockets/17.4
    received:
      base64: |
        aGVsbG8KXGJpbmFyeSD/JTBBClxjbG9zZSA0MDAxIGJ5ZQo=
    timeline: "20ms head 101, 20ms received 6, 21ms sent 13, 22ms received 13, 22ms received 16"
complete: true
