# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T08:58:38Z"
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
  - pytest: "tests/test_sdks.py::test_anthropic"
seal: sha256:c52b2ea5a1d02b506e411edd170df569bcb3f6529b5b7342634488befee9db5e
interactions:
  - kind: http
    captured_at: "2026-12-25T08:58:38Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:64
    redacted: ["secret:ANTHROPIC_API_KEY"]
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/messages
      headers: |
        Host: 127.0.0.1:18080
        Accept-Encoding: gzip, deflate, br
        Connection: keep-alive
        x-stainless-timeout: 600
        x-stainless-retry-count: 0
        x-stainless-read-timeout: 600
        Accept: application/json
        Content-Type: application/json
        User-Agent: Anthropic/Python 2.25.0
        X-Stainless-Lang: python
        X-Stainless-Package-Version: 2.25.0
        X-Stainless-OS: Linux
        X-Stainless-Arch: x64
        X-Stainless-Runtime: CPython
        X-Stainless-Runtime-Version: 3.11.7
        Authorization: Bearer <secret:ANTHROPIC_API_KEY>
        X-Stainless-Async: false
        anthropic-version: 2026-10-21
        Content-Length: 84
    sent: '{"max_tokens":12,"messages":[{"role":"user","content":"Say hello."}],"model":"smol"}'
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 292
        Access-Control-Allow-Origin:
    body: |-
      {"id":"chatcmpl-TvTLRbLXZNm98KH511LHFOkLten9sF1e","type":"message","role":"assistant","content":[{"type":"text","text":"Hello! How can I help you today?"}],"model":"smol","stop_reason":"end_turn","stop_sequence":null,"usage":{"cache_read_input_tokens":11,"input_tokens":1,"output_tokens":10}}
    timeline: "0ms sent 84, 240ms head 200, 240ms body 292"
complete: true
