# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 2
captured_at: "2026-12-30T06:57:04Z"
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
  - "calls 0; at 2026-12-30T06:57:04Z; seconds 0; ended_ms 4262; tape_ms 709; commit 58a13f48ac60a92e87a399955d7efa30545805eb; env_digest 01a5.031d.0384.1aca.23f9.25af.307d.4223.56bf.5748.6353.6fe2.72ed.7390.7465.77cc.79d5.8924.89c3.9004.98fd.9d44.9ee2.a067.a593.afb2.b8a9.ba2f.bbb6.bcf6.c7b4.ceed.dddc.e03c.eb64.efa1.f11b.f156.f3ff.f685.fb34.fda6.fec3"
seal: sha256:08c2f2a7a8493aaa6b9ebd997380c348069dd3e578d147d1df5432c1e79adb7b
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
      - "Loading model... |\b-\b\\\b|\b/\b-\b\\\b|\b/\b-\b\\\b|\b \b\n"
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
      - "|\b-\b\\\b|\b/\b-\b\\\b|\b/\b \b{\n"
      - "  \"priority\": \"urgent\"\n"
      - "}\n"
      - "\n"
      - "[ Prompt: 46.2 t/s | Generation: 10.9 t/s ]\n"
      - "\n"
      - "Exiting...\n"
    timeline: "69ms stdout 19, 169ms stdout 2, 285ms stdout 2, 385ms stdout 2, 485ms stdout 2, 586ms stdout 2, 689ms stdout 2, 792ms stdout 2, 894ms stdout 2, 995ms stdout 2, 1097ms stdout 2, 1198ms stdout 2, 1242ms stdout 3, 1269ms stdout 850, 1361ms stdout 2, 1461ms stdout 2, 1565ms stdout 2, 1665ms stdout 2, 1765ms stdout 2, 1866ms stdout 2, 1971ms stdout 2, 2071ms stdout 2, 2137ms stdout 4, 2209ms stdout 2, 2254ms stdout 2, 2356ms stdout 8, 2437ms stdout 2, 2513ms stdout 2, 2588ms stdout 3, 2685ms stdout 3, 2769ms stdout 1, 2882ms stdout 1, 3052ms stdout 1, 3381ms stdout rest"
complete: true
