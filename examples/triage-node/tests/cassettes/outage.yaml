# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T11:46:37Z"
sources:
  llama-cli 1 on vm:
    name: llama-cli
    version: "1"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: "<path:home>/.cache/fieldtape/llama/bin/llama-cli"
    sha256: "2530210f4d75883e71114925532dcb1a8fddb4140a6c1796392d8134339748e2"
    commit: eb39874bc2d38f8c7e3844256d69b334a5f4c8d3
  smol at 127.0.0.1:18080:
    name: smol
    server: "127.0.0.1:18080"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    commit: eb39874bc2d38f8c7e3844256d69b334a5f4c8d3
origin: captured
redaction: 1
recipe:
  - capture: calls
    argv: [node, triage.test.js]
    upstream: ["OPENAI_BASE_URL=http://127.0.0.1:18080/v1"]
    command: [llama-cli]
    calls: 3
seal: sha256:11ca2386ad57a770947c132111057d21dc88d261fa4574077e44df89bd2e8fa9
interactions:
  - kind: process
    captured_at: "2026-12-25T11:46:37Z"
    source: llama-cli 1 on vm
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
      streamed: true
    outcome:
      exit_code: 0
      input_left: true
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
      - "|\b-\b\\\b|\b/\b-\b\\\b \b{\n"
      - "  \"priority\": \"urgent\"\n"
      - "}\n"
      - "\n"
      - "[ Prompt: 60.6 t/s | Generation: 14.4 t/s ]\n"
      - "\n"
      - "Exiting...\n"
    timeline: |-
      29ms stdout 19, 126ms stdout 2, 226ms stdout 2, 326ms stdout 2, 426ms stdout 2, 526ms stdout 2, 626ms stdout 2, 726ms stdout 2, 827ms stdout 2, 927ms stdout 2, 1027ms stdout 2, 1127ms stdout 2, 1200ms stdout 853, 1309ms stdout 2, 1409ms stdout 2, 1509ms stdout 2, 1609ms stdout 2, 1709ms stdout 2, 1810ms stdout 2, 1880ms stdout 4, 1967ms stdout 2, 2039ms stdout 2, 2128ms stdout 8, 2200ms stdout 2, 2272ms stdout 2, 2344ms stdout 3, 2425ms stdout 3, 2517ms stdout 1, 2590ms stdout 1, 2665ms stdout 1, 2756ms stdout 58
  - kind: process
    captured_at: "2026-12-25T11:46:40Z"
    source: llama-cli 1 on vm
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
      streamed: true
    outcome:
      exit_code: 0
      input_left: true
    stdout:
      - "\n"
      - "Loading model... |\b-\b\\\b|\b/\b-\b\\\b|\b/\b-\b\\\b \b\n"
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
      - "[ Prompt: 91.6 t/s | Generation: 20.9 t/s ]\n"
      - "\n"
      - "Exiting...\n"
    timeline: |-
      26ms stdout 19, 127ms stdout 2, 227ms stdout 2, 327ms stdout 2, 427ms stdout 2, 527ms stdout 2, 628ms stdout 2, 728ms stdout 2, 828ms stdout 2, 928ms stdout 2, 1028ms stdout 2, 1110ms stdout 853, 1224ms stdout 2, 1324ms stdout 2, 1424ms stdout 2, 1524ms stdout 2, 1562ms stdout 4, 1610ms stdout 2, 1658ms stdout 2, 1715ms stdout 8, 1774ms stdout 2, 1830ms stdout 2, 1880ms stdout 3, 1928ms stdout 3, 1986ms stdout 1, 2036ms stdout 1, 2086ms stdout 1, 2181ms stdout 58
  - kind: http
    captured_at: "2026-12-25T11:46:42Z"
    source: smol at 127.0.0.1:18080
    redacted: ["secret:authorization"]
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/chat/completions
      headers: |
        accept: application/json
        user-agent: OpenAI/JS 6.49.0
        x-stainless-retry-count: 0
        x-stainless-lang: js
        x-stainless-package-version: 6.49.0
        x-stainless-os: Linux
        x-stainless-arch: x64
        x-stainless-runtime: node
        x-stainless-runtime-version: v20.20.2
        authorization: Bearer <secret:authorization>
        content-type: application/json
        accept-language: *
        sec-fetch-mode: cors
        accept-encoding: gzip, deflate
    sent: '{"model":"smol","messages":[{"role":"user","content":"Write a one-line alert: The server is on fire!"}],"max_tokens":12,"stream":true}'
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: text/event-stream
        Server: llama.cpp
        Transfer-Encoding: chunked
        Access-Control-Allow-Origin:
    body:
      - |
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798199203,"id":"chatcmpl-I22WPtJeg1vaT4pT7stDfoN0PXcYhnQr","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"The"}}],"created":1798199203,"id":"chatcmpl-I22WPtJeg1vaT4pT7stDfoN0PXcYhnQr","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" server"}}],"created":1798199203,"id":"chatcmpl-I22WPtJeg1vaT4pT7stDfoN0PXcYhnQr","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798199203,"id":"chatcmpl-I22WPtJeg1vaT4pT7stDfoN0PXcYhnQr","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" on"}}],"created":1798199203,"id":"chatcmpl-I22WPtJeg1vaT4pT7stDfoN0PXcYhnQr","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" fire"}}],"created":1798199203,"id":"chatcmpl-I22WPtJeg1vaT4pT7stDfoN0PXcYhnQr","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"!"}}],"created":1798199203,"id":"chatcmpl-I22WPtJeg1vaT4pT7stDfoN0PXcYhnQr","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798199203,"id":"chatcmpl-I22WPtJeg1vaT4pT7stDfoN0PXcYhnQr","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":0,"prompt_n":22,"prompt_ms":973.498,"prompt_per_token_ms":44.24990909090909,"prompt_per_second":22.598916484676906,"predicted_n":7,"predicted_ms":294.66,"predicted_per_token_ms":42.09428571428572,"predicted_per_second":23.75619357904025}}

        data: [DONE]
      - "\n"
    timeline: "0ms sent 134, 993ms head 200, 993ms body 482, 1058ms body 236, 1106ms body 232, 1153ms body 232, 1197ms body 234, 1242ms body 230, 1288ms body 478, 1288ms body 14"
complete: true
