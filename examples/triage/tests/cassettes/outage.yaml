# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T08:18:29Z"
sources:
  llama-cli 1 on triage-box:
    name: llama-cli
    version: "1"
    target: "./container"
    host: triage-box
    os: Linux 7.3.0-fc-v793 x86_64
    container: bwrap
    executable: /opt/llama/bin/llama-cli
    sha256: "2530210f4d75883e71114925532dcb1a8fddb4140a6c1796392d8134339748e2"
    commit: "93773a20036787076c913451969739477f43135f"
origin: captured
recipe:
  - capture: run
    argv:
      - llama-cli
      - -m
      - /models/smol.gguf
      - -t
      - "1"
      - --temp
      - "0"
      - --single-turn
      - -j
      - '{"type": "object", "properties": {"priority": {"enum": ["ignore", "attention", "urgent"]}}, "required": ["priority"]}'
      - -p
      - "How urgent is this? The server is on fire!"
    via: "./container"
seal: sha256:ee37f7502a1bc08b5cd79378bd60765e148266f3bc7ac6df7b266ad14ca79c12
interactions:
  - kind: process
    captured_at: "2026-12-25T08:18:29Z"
    source: llama-cli 1 on triage-box
    request:
      argv:
        - llama-cli
        - -m
        - /models/smol.gguf
        - -t
        - "1"
        - --temp
        - "0"
        - --single-turn
        - -j
        - '{"type": "object", "properties": {"priority": {"enum": ["ignore", "attention", "urgent"]}}, "required": ["priority"]}'
        - -p
        - "How urgent is this? The server is on fire!"
    outcome:
      exit_code: 0
    stdout:
      - "\n"
      - "Loading model... |\b-\b\\\b|\b/\b \b\n"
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
      - "|\b-\b\\\b \b{\n"
      - "  \"priority\": \"urgent\"\n"
      - "}\n"
      - "\n"
      - "[ Prompt: 160.2 t/s | Generation: 44.8 t/s ]\n"
      - "\n"
      - "Exiting...\n"
    timeline: "16ms stdout 19, 113ms stdout 2, 214ms stdout 2, 314ms stdout 2, 414ms stdout 2, 443ms stdout 853, 552ms stdout 2, 652ms stdout 2, 701ms stdout 4, 724ms stdout 2, 747ms stdout 2, 775ms stdout 8, 798ms stdout 2, 821ms stdout 2, 844ms stdout 3, 867ms stdout 3, 894ms stdout 1, 918ms stdout 1, 943ms stdout 1, 994ms stdout 59"
complete: true
