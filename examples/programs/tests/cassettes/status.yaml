# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T11:46:46Z"
sources:
  localhost:18443:
    name: localhost:18443
    server: localhost:18443
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    commit: eb39874bc2d38f8c7e3844256d69b334a5f4c8d3
origin: captured
redaction: 1
recipe:
  - capture: calls
    argv: [curl, -s, "https://localhost:18443/status"]
    proxy: true
    calls: 1
seal: sha256:78337d6d4ffb2fbfafe8d5d8767de16e161eab3cf67a0f11392e902d78273b99
interactions:
  - kind: http
    captured_at: "2026-12-25T11:46:46Z"
    source: localhost:18443
    request:
      method: GET
      url: https://localhost:18443/status
      headers: |
        User-Agent: curl/7.88.1
        Accept: */*
    outcome:
      status: 200
      reason: OK
      version: HTTP/1.0
      headers: |
        Server: BaseHTTP/0.6 Python/3.11.7
        Date: Fri, 25 Dec 2026 11:46:46 GMT
        Content-Type: application/json
    body: |
      {"status": "ok", "load": 1.10}
    timeline: "99ms head 200, 100ms body 31"
complete: true
