# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 2
captured_at: "2026-12-30T06:57:01Z"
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
  - "calls 0; at 2026-12-30T06:57:01Z; seconds 0; ended_ms 3622; tape_ms 527; commit 58a13f48ac60a92e87a399955d7efa30545805eb; env_digest 01a5.031d.0384.1aca.23f9.25af.307d.4223.56bf.5748.6353.6fe2.72ed.7390.7465.77cc.79d5.8924.89c3.9004.98fd.9d44.9ee2.a067.a593.afb2.b8a9.ba2f.bbb6.bcf6.c7b4.ceed.dddc.e03c.eb64.efa1.f11b.f156.f3ff.f685.fb34.fda6.fec3"
seal: sha256:06395fdabffdebb1d3e8c6cde9040d166c10b4927c0b89498f461c39783c2f54
interactions:
  - kind: process
    source: llama-cli
    site: triage.js:23
    request:
      argv:
        - llama-cli
        - -m
        - smol.gguf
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
      files:
        - path: smol.gguf
          digest: ["sha256:a231b2ff33203aedfe6b9943b0cb2dee79bbb3fcd4a7b9f9e2f7c9a7f1b983a3"]
    outcome:
      exit_code: 0
    stdout:
      - "\n"
      - "Loading model... |\b-\b\\\b|\b/\b-\b\\\b|\b/\b-\b\\\b|\b/\b \b\n"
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
      - "|\b-\b\\\b|\b/\b-\b\\\b|\b \b{\n"
      - "  \"priority\": \"urgent\"\n"
      - "}\n"
      - "\n"
      - "[ Prompt: 51.4 t/s | Generation: 19.4 t/s ]\n"
      - "\n"
      - "Exiting...\n"
    timeline: "41ms stdout 19, 150ms stdout 2, 253ms stdout 2, 355ms stdout 2, 455ms stdout 2, 555ms stdout 2, 661ms stdout 2, 759ms stdout 2, 860ms stdout 2, 961ms stdout 2, 1062ms stdout 2, 1165ms stdout 2, 1264ms stdout 2, 1343ms stdout 3, 1365ms stdout 850, 1466ms stdout 2, 1570ms stdout 2, 1671ms stdout 2, 1771ms stdout 2, 1871ms stdout 2, 1971ms stdout 2, 2072ms stdout 2, 2155ms stdout 4, 2227ms stdout 2, 2272ms stdout 2, 2322ms stdout 8, 2385ms stdout 2, 2431ms stdout 2, 2465ms stdout 3, 2522ms stdout 3, 2591ms stdout 1, 2655ms stdout 1, 2701ms stdout 1, 2867ms stdout rest"
complete: true
