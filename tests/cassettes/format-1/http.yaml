# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T09:03:40Z"
sources:
  "127.0.0.1:42309":
    name: "127.0.0.1:42309"
    server: "127.0.0.1:42309"
    host: build
    os: Linux 7.3.0-fc-v793 x86_64
    container: bwrap
    commit: "7a359870e5827952a40e9da474e41f0114c3b37a"
origin: captured
recipe:
  - python: "<string>:4"
seal: sha256:fef59a8d602f9243673934da6795e8a891fd09734d66c4faf1b47ec1ab95d2c3
interactions:
  - kind: http
    captured_at: "2026-12-25T09:03:40Z"
    source: "127.0.0.1:42309"
    site: tests/clients.py:73
    request:
      method: GET
      url: http://127.0.0.1:42309/events
      headers: |
        Host: 127.0.0.1:42309
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
    outcome:
      status: 200
      reason: OK
      headers: |
        Transfer-Encoding: chunked
        Content-Type: text/event-stream
    body:
      - |
        data: one

        data: two

        data: three
      - "\n"
    timeline: "2ms head 200, 32ms body 11, 63ms body 11, 93ms body 13"
  - kind: http
    captured_at: "2026-12-25T09:03:40Z"
    source: "127.0.0.1:42309"
    site: tests/clients.py:133
    request:
      method: GET
      url: "http://127.0.0.1:42309/packed?as=gzip"
      headers: |
        Accept-Encoding: identity
        Host: 127.0.0.1:42309
        User-Agent: Python-urllib/3.11
        Connection: close
    outcome:
      status: 200
      reason: OK
      headers: |
        Content-Length: 58
        Content-Encoding: gzip
      decoded: true
    body: '{"price": 1.10, "big": 1e3,  "text": "é"}'
    compressed:
      base64: |
        H4sIAGwxLmsC/6tWKijKTE5VslIw1DM00FFQSspMB3FSjXUUFJRKUitKgDylwyuVagHaT47TKgAA
        AA==
    timeline: "1ms head 200, 2ms body 42, 2ms compressed 58"
  - kind: http
    captured_at: "2026-12-25T09:03:40Z"
    source: "127.0.0.1:42309"
    site: tests/clients.py:73
    request:
      method: POST
      url: http://127.0.0.1:42309/torn
      headers: |
        Host: 127.0.0.1:42309
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: 8
    sent: '{"a": 1}'
    outcome:
      status: 200
      reason: OK
      headers: |
        Transfer-Encoding: chunked
        Content-Type: text/event-stream
      error: dropped
      message: peer closed connection without sending complete message body (incomplete chunked read)
    body:
      - |
        data: one

        data: two
      - "\n"
    timeline: "0ms sent 8, 1ms head 200, 32ms body 11, 62ms body 11, 93ms error dropped"
complete: true
