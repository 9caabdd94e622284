# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 2
captured_at: "2026-12-30T06:59:17Z"
sources:
  smol:
    name: smol
    server: "127.0.0.1:18080"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
origin: captured
redaction: 4
secrets:
  authorization:
    check: "2c"
recipe:
  - node: triage.test.js
    node_part: test
    titles: [the alert arrives in pieces]
    rerun: "node --import fieldtape/node-test --test '--test-name-pattern=^the alert arrives in pieces$' triage.test.js"
runs:
  - "calls 0; at 2026-12-30T06:59:17Z; seconds 0; ended_ms 1060; tape_ms 184; commit 82f28d0052216e85df3b94209711777cbe050a4d"
seal: sha256:cd856b07c685cebfc08076f645d27d6acb0ebaa20ab19895b1964e630aca38f2
interactions:
  - kind: http
    source: smol
    site: triage.js:30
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
      chosen_by: code
    sent:
      wrapped: |
        {"model":"smol","messages":[
        {"role":"user","content":"Write a one-line alert: The server is on fire!"}],
        "max_tokens":12,"stream":true}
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798613957,"id":"chatcmpl-qNVZTg2ZEH85np2sZ5IC7mPnMmJme37e","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"The"}}],"created":1798613957,"id":"chatcmpl-qNVZTg2ZEH85np2sZ5IC7mPnMmJme37e","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" server"}}],"created":1798613957,"id":"chatcmpl-qNVZTg2ZEH85np2sZ5IC7mPnMmJme37e","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798613957,"id":"chatcmpl-qNVZTg2ZEH85np2sZ5IC7mPnMmJme37e","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" on"}}],"created":1798613957,"id":"chatcmpl-qNVZTg2ZEH85np2sZ5IC7mPnMmJme37e","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" fire"}}],"created":1798613957,"id":"chatcmpl-qNVZTg2ZEH85np2sZ5IC7mPnMmJme37e","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"!"}}],"created":1798613957,"id":"chatcmpl-qNVZTg2ZEH85np2sZ5IC7mPnMmJme37e","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798613958,"id":"chatcmpl-qNVZTg2ZEH85np2sZ5IC7mPnMmJme37e","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":0,"prompt_n":22,"prompt_ms":408.922,"prompt_per_token_ms":18.587363636363637,"prompt_per_second":53.79999119636508,"predicted_n":7,"predicted_ms":300.881,"predicted_per_token_ms":42.983,"predicted_per_second":23.265011748830936}}

        data: [DONE]
      - "\n"
    timeline: "1ms sent rest, 431ms head 200, 432ms body 482, 460ms body 236, 511ms body 232, 587ms body 232, 642ms body 234, 671ms body 230, 733ms body 469, 733ms body rest"
complete: true
