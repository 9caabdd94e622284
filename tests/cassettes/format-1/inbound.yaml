# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T13:14:55Z"
sources:
  inbound lines on vm:
    name: inbound lines
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
origin: captured
redaction: 1
journals: ["6b2e6c4f0035e639"]
recipe:
  - capture: inbound
    lines: true
seal: sha256:ba9481734b91139068b2ded2b6f2156e569c46f4bc73f0b6e97e6df85ab65dee
interactions:
  - kind: inbound
    captured_at: "2026-12-25T13:14:55Z"
    source: inbound lines on vm
    redacted: ["mask:phone"]
    request:
      by: lines
    body: '{"from": "+16206995873"}'
    outcome: {}
    timeline: "0ms body 24"
complete: true
