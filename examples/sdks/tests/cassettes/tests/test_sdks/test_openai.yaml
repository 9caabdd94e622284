# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T08:58:34Z"
sources:
  smol at 127.0.0.1:18080:
    name: smol
    server: "127.0.0.1:18080"
    host: build
    os: Linux 7.3.0-fc-v793 x86_64
    container: bwrap
    commit: "7a359870e5827952a40e9da474e41f0114c3b37a"
origin: captured
recipe:
  - pytest: "tests/test_sdks.py::test_openai"
seal: sha256:4bddabefc8a304066a02c86cb6b71ff79d693ea2950499c857198fb5bd292131
interactions:
  - kind: http
    captured_at: "2026-12-25T08:58:34Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:27
    redacted: ["secret:OPENAI_API_KEY"]
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/chat/completions
      headers: |
        Host: 127.0.0.1:18080
        Accept-Encoding: gzip, deflate, br
        Connection: keep-alive
        authorization: Bearer <secret:OPENAI_API_KEY>
        accept: application/json
        content-type: application/json
        user-agent: OpenAI/Python 3.76.1
        x-stainless-lang: python
        x-stainless-package-version: 3.76.1
        x-stainless-os: Linux
        x-stainless-arch: x64
        x-stainless-runtime: CPython
        x-stainless-runtime-version: 3.11.7
        x-stainless-async: false
        x-stainless-retry-count: 0
        x-stainless-read-timeout: 600
        Content-Length: 84
    sent: '{"model":"smol","messages":[{"role":"user","content":"Say hello."}],"max_tokens":12}'
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 623
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Hello! How can I help you today?"}}],"created":1798189114,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":10,"prompt_tokens":12,"total_tokens":22,"prompt_tokens_details":{"cached_tokens":11}},"id":"chatcmpl-tvCf1ZwxLZvyt5WlyqwMoh4jG5p29MNy","timings":{"cache_n":11,"prompt_n":1,"prompt_ms":38.945,"prompt_per_token_ms":38.945,"prompt_per_second":25.67723712928489,"predicted_n":10,"predicted_ms":194.611,"predicted_per_token_ms":19.4611,"predicted_per_second":51.38455688527371}}
    timeline: "2ms sent 84, 245ms head 200, 245ms body 623"
complete: true
