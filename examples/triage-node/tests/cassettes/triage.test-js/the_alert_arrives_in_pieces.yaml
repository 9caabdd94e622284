# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 2
captured_at: "2026-12-30T06:57:08Z"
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
  - "calls 0; at 2026-12-30T06:57:08Z; seconds 0; ended_ms 2732; tape_ms 326; commit 58a13f48ac60a92e87a399955d7efa30545805eb"
seal: sha256:144beba538485aad428bd7a3ded5b70192fb24bd2fa99c3f53e2aabec3e76e2f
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798613829,"id":"chatcmpl-TKthImjudQQ84uThuA2iMMvK0GR34MHW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"The"}}],"created":1798613829,"id":"chatcmpl-TKthImjudQQ84uThuA2iMMvK0GR34MHW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" server"}}],"created":1798613829,"id":"chatcmpl-TKthImjudQQ84uThuA2iMMvK0GR34MHW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798613830,"id":"chatcmpl-TKthImjudQQ84uThuA2iMMvK0GR34MHW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" on"}}],"created":1798613830,"id":"chatcmpl-TKthImjudQQ84uThuA2iMMvK0GR34MHW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" fire"}}],"created":1798613830,"id":"chatcmpl-TKthImjudQQ84uThuA2iMMvK0GR34MHW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"!"}}],"created":1798613830,"id":"chatcmpl-TKthImjudQQ84uThuA2iMMvK0GR34MHW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798613830,"id":"chatcmpl-TKthImjudQQ84uThuA2iMMvK0GR34MHW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":0,"prompt_n":22,"prompt_ms":1013.977,"prompt_per_token_ms":46.08986363636364,"prompt_per_second":21.696744600715796,"predicted_n":7,"predicted_ms":1057.03,"predicted_per_token_ms":151.00428571428571,"predicted_per_second":6.62232859994513}}

        data: [DONE]
      - "\n"
    timeline: "1ms sent rest, 1082ms head 200, 1082ms body 482, 1283ms body 236, 1423ms body 232, 1583ms body 232, 1784ms body 234, 1979ms body 230, 2131ms body 480, 2131ms body rest"
complete: true
