# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 2
captured_at: "2026-12-30T06:59:13Z"
sources:
  llama-cli:
    name: llama-cli
    version: "1"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: "<path:home>/.cache/fieldtape/llama/bin/llama-cli"
    sha256: "2530210f4d75883e71114925532dcb1a8fddb4140a6c1796392d8134339748e2"
origin: captured
redaction: 4
recipe:
  - node: triage.test.js
    node_part: test
    titles: [on the real output the naive parser ignores an outage]
    rerun: "node --import fieldtape/node-test --test '--test-name-pattern=^on the real output the naive parser ignores an outage$' triage.test.js"
runs:
  - "calls 0; at 2026-12-30T06:59:13Z; seconds 0; ended_ms 2457; tape_ms 447; commit 82f28d0052216e85df3b94209711777cbe050a4d; env_digest 01a5.031d.0384.1aca.23f9.25af.307d.4223.56bf.5748.6353.6fe2.72ed.7390.7465.77cc.79d5.8924.89c3.9004.98fd.9d44.9ee2.a067.a593.afb2.b8a9.ba2f.bbb6.bcf6.c7b4.ceed.dddc.e03c.eb64.efa1.f11b.f156.f3ff.f685.f9f4.fb34.fda6.fec3"
seal: sha256:4c30d7f78d3f110f974ca54f48f80c7ba1e8a9168945f5f8b1b2cd986faab8ab
interactions:
  - kind: process
    source: llama-cli
    site: triage.js:23
    request:
      argv:
        - llama-cli
        - -t
        - "1"
        - --temp
        - "0"
        - --single-turn
        - -j
        - '{"type":"object","properties":{"priority":{"enum":["ignore","attention","urgent"]}},"required":["priority"]}'
        - -p
        - "How urgent is this? The server is on fire!"
      options: default
    outcome:
      exit_code: 0
    stdout:
      - "\n"
      - "Loading model... |\b-\b\\\b|\b/\b-\b\\\b|\b/\b-\b \b\n"
      - "\n"
      - "\n"
      - "▄▄ ▄▄\n"
      - "██ ██\n"
      - "██ ██  ▀▀█▄ ███▄███▄  ▀▀█▄    ▄████ ████▄ ████▄\n"
      - "██ ██ ▄█▀██ ██ ██ ██ ▄█▀██    ██    ██ ██ ██ ██\n"
      - "██ ██ ▀█▄██ ██ ██ ██ ▀█▄██ ██ ▀████ ████▀ ████▀\n"
      - "                                    ██    ██\n"
      - "                                    ▀▀    ▀▀\n"
      - "\n"
      - "build      : b1-3c585b3\n"
      - "model      : smol.gguf\n"
      - "modalities : text\n"
      - "\n"
      - "available commands:\n"
      - "  /exit or Ctrl+C     stop or exit\n"
      - "  /regen              regenerate the last response\n"
      - "  /clear              clear the chat history\n"
      - "  /read <file>        add a text file\n"
      - "  /glob <pattern>     add text files using globbing pattern\n"
      - "\n"
      - "\n"
      - "> How urgent is this? The server is on fire!\n"
      - "\n"
      - "|\b-\b\\\b|\b/\b \b{\n"
      - "  \"priority\": \"urgent\"\n"
      - "}\n"
      - "\n"
      - "[ Prompt: 86.4 t/s | Generation: 35.2 t/s ]\n"
      - "\n"
      - "Exiting...\n"
    timeline: "43ms stdout 19, 163ms stdout 2, 263ms stdout 2, 367ms stdout 2, 475ms stdout 2, 579ms stdout 2, 679ms stdout 2, 779ms stdout 2, 887ms stdout 2, 983ms stdout 2, 1032ms stdout 853, 1139ms stdout 2, 1239ms stdout 2, 1340ms stdout 2, 1443ms stdout 2, 1509ms stdout 4, 1547ms stdout 2, 1578ms stdout 2, 1611ms stdout 8, 1635ms stdout 2, 1669ms stdout 2, 1693ms stdout 3, 1718ms stdout 3, 1772ms stdout 1, 1797ms stdout 1, 1823ms stdout 1, 1889ms stdout rest"
complete: true
