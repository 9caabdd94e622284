# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 2
captured_at: "2026-12-30T06:59:15Z"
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
    titles: [the mended parser finds the answer]
    rerun: "node --import fieldtape/node-test --test '--test-name-pattern=^the mended parser finds the answer$' triage.test.js"
runs:
  - "calls 0; at 2026-12-30T06:59:15Z; seconds 0; ended_ms 2156; tape_ms 512; commit 82f28d0052216e85df3b94209711777cbe050a4d; env_digest 01a5.031d.0384.1aca.23f9.25af.307d.4223.56bf.5748.6353.6fe2.72ed.7390.7465.77cc.79d5.8924.89c3.9004.98fd.9d44.9ee2.a067.a593.afb2.b8a9.ba2f.bbb6.bcf6.c7b4.ceed.dddc.e03c.eb64.efa1.f11b.f156.f3ff.f685.f9f4.fb34.fda6.fec3"
seal: sha256:dea3e387bf55734fd48e7a687c6c76fb23cc41b183017e9d4648997ef0680ca4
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
      - "Loading model... |\b-\b\\\b|\b/\b-\b\\\b \b\n"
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
      - "|\b-\b\\\b|\b \b{\n"
      - "  \"priority\": \"urgent\"\n"
      - "}\n"
      - "\n"
      - "[ Prompt: 101.0 t/s | Generation: 36.7 t/s ]\n"
      - "\n"
      - "Exiting...\n"
    timeline: "39ms stdout 19, 143ms stdout 2, 251ms stdout 2, 355ms stdout 2, 456ms stdout 2, 559ms stdout 2, 660ms stdout 2, 739ms stdout 853, 844ms stdout 2, 951ms stdout 2, 1052ms stdout 2, 1147ms stdout 4, 1179ms stdout 2, 1210ms stdout 2, 1248ms stdout 8, 1270ms stdout 2, 1299ms stdout 2, 1334ms stdout 3, 1368ms stdout 3, 1398ms stdout 1, 1420ms stdout 1, 1455ms stdout 1, 1538ms stdout rest"
complete: true
