# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T13:14:56Z"
sources:
  date on vm:
    name: date
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: /usr/bin/date
    sha256: b047bec6f8fed78ad9c59c8eda24d6772d51baa766fc0f71f5936d45267e4036
origin: captured
redaction: 1
takes: 2
recipe:
  - capture: run
    argv: [date, "+%N"]
    takes: "2"
    calls: 2
seal: sha256:84268157dcea9c15637eb21c00c166194b68a31dfe5f6293e6698ef8c97a0e4e
interactions:
  - kind: process
    captured_at: "2026-12-25T13:14:56Z"
    source: date on vm
    request:
      argv: [date, "+%N"]
    outcome:
      exit_code: 0
    stdout: |
      211926320
    timeline: "6ms stdout 10"
  - kind: process
    captured_at: "2026-12-25T13:14:56Z"
    source: date on vm
    take: 1
    request:
      argv: [date, "+%N"]
    outcome:
      exit_code: 0
    stdout: |
      216776892
    timeline: "2ms stdout 10"
complete: true
