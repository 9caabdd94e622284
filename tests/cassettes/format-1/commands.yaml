# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T08:21:46Z"
sources:
  seq on build:
    name: seq
    host: build
    os: Linux 7.3.0-fc-v793 x86_64
    container: bwrap
    executable: /usr/bin/seq
    sha256: "67ff4ae25eefd98243e80d9435b2c66954091e5f5dbcd134a42b611e54277ae2"
    commit: "93773a20036787076c913451969739477f43135f"
  printf on build:
    name: printf
    host: build
    os: Linux 7.3.0-fc-v793 x86_64
    container: bwrap
    executable: /usr/bin/printf
    sha256: bf7cc8faa85842bb662243c5f945b03e284a823742d123ed7421a7f5c9c773e2
    commit: "93773a20036787076c913451969739477f43135f"
  cat on build:
    name: cat
    host: build
    os: Linux 7.3.0-fc-v793 x86_64
    container: bwrap
    executable: /usr/bin/cat
    sha256: "008f819498fe591f3cc920d543709347d8d14a139bb3482bc2cd8635c1b3162e"
    commit: "93773a20036787076c913451969739477f43135f"
  sh on build:
    name: sh
    host: build
    os: Linux 7.3.0-fc-v793 x86_64
    container: bwrap
    executable: /usr/bin/sh
    sha256: f5adb8bf0100ed0f8c7782ca5f92814e9229525a4b4e0d401cf3bea09ac960a6
    commit: "93773a20036787076c913451969739477f43135f"
origin: captured
max_age: "30d"
note: every form of data
recipe:
  - capture: run
    argv: [seq, "2"]
  - capture: run
    argv: [printf, " a \\r\\n\\033[1mb"]
  - capture: run
    argv: [cat]
    stdin: true
  - capture: run
    argv: [sh, -c, 'echo $DEMO_TOKEN "<literal:>path:home>" $HOME']
seal: sha256:a876b141eb8022f29d89287c1dde0222799942424c5a69a5df4414f8d7bdb676
interactions:
  - kind: process
    captured_at: "2026-12-25T08:21:46Z"
    source: seq on build
    request:
      argv: [seq, "2"]
    outcome:
      exit_code: 0
    stdout: |
      1
      2
    timeline: "1ms stdout 4"
  - kind: process
    captured_at: "2026-12-25T08:21:46Z"
    source: printf on build
    request:
      argv: [printf, " a \\r\\n\\033[1mb"]
    outcome:
      exit_code: 0
    stdout:
      - " a \r\n"
      - "\e[1mb"
    timeline: "1ms stdout 10"
  - kind: process
    captured_at: "2026-12-25T08:21:46Z"
    source: cat on build
    request:
      argv: [cat]
    outcome:
      exit_code: 0
    stdin:
      base64: |
        /wA=
    stdout:
      base64: |
        /wA=
    timeline: "0ms stdin 2, 1ms stdout 2"
  - kind: process
    captured_at: "2026-12-25T08:21:46Z"
    source: sh on build
    redacted: ["literal:", "path:home", "secret:DEMO_TOKEN"]
    request:
      argv: [sh, -c, 'echo $DEMO_TOKEN "<literal:>path:home>" $HOME']
    outcome:
      exit_code: 0
    stdout: |
      <secret:DEMO_TOKEN> <literal:>path:home> <path:home>
    timeline: "1ms stdout 53"
complete: true
