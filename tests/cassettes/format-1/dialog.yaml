# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T08:21:47Z"
sources:
  cat on build:
    name: cat
    host: build
    os: Linux 7.3.0-fc-v793 x86_64
    container: bwrap
    executable: /usr/bin/cat
    sha256: "008f819498fe591f3cc920d543709347d8d14a139bb3482bc2cd8635c1b3162e"
    commit: "93773a20036787076c913451969739477f43135f"
origin: captured
recipe:
  - python: "<string>:4"
seal: sha256:e188bd920324115bf5650ca66d96dad83c6bc830cecd1c90b0c72a477787e7f6
interactions:
  - kind: process
    captured_at: "2026-12-25T08:21:47Z"
    source: cat on build
    site: "<string>:4"
    request:
      argv: [cat]
      streamed: true
    outcome:
      exit_code: -15
    stdin: |
      hello
    stdout: |
      hello
    timeline: "1ms stdin 6, 1ms stdout 6, 1ms running 1, 2ms signal SIGTERM"
complete: true
