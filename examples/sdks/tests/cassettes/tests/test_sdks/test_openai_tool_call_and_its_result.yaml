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
  - pytest: "tests/test_sdks.py::test_openai_tool_call_and_its_result"
seal: sha256:6885ef525b4925f6820626739a00355fcdae25d450c0f6a9fb0da959c2ef830a
interactions:
  - kind: http
    captured_at: "2026-12-25T08:58:34Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:32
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
        Content-Length: 327
    sent: |-
      {"model":"smol","messages":[{"role":"user","content":"Get the weather in Oslo."}],"max_tokens":80,"tool_choice":"required","tools":[{"type":"function","function":{"name":"get_weather","description":"Get the weather in a city","parameters":{"type":"object","properties":{"city":{"enum":["Oslo","Lima"]}},"required":["city"]}}}]}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 749
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\": \"Oslo\"}"},"id":"e0evw5z2KqEehjeyprSQitwJkLfhOZyb"}]}}],"created":1798189115,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":32,"prompt_tokens":138,"total_tokens":170,"prompt_tokens_details":{"cached_tokens":137}},"id":"chatcmpl-kT9zqn4voaizVQ90GXkvpIfrZ0xCD7YA","timings":{"cache_n":137,"prompt_n":1,"prompt_ms":32.44,"prompt_per_token_ms":32.44,"prompt_per_second":30.826140567200987,"predicted_n":32,"predicted_ms":1039.706,"predicted_per_token_ms":32.4908125,"predicted_per_second":30.777931453699413}}
    timeline: "0ms sent 327, 1087ms head 200, 1088ms body 749"
  - kind: http
    captured_at: "2026-12-25T08:58:35Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:35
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
        Content-Length: 359
    sent: |-
      {"model":"smol","messages":[{"role":"user","content":"Get the weather in Oslo."},{"content":"","role":"assistant","tool_calls":[{"id":"e0evw5z2KqEehjeyprSQitwJkLfhOZyb","function":{"arguments":"{\"city\": \"Oslo\"}","name":"get_weather"},"type":"function"}]},{"role":"tool","tool_call_id":"e0evw5z2KqEehjeyprSQitwJkLfhOZyb","content":"Snow"}],"max_tokens":12}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 636
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"length","index":0,"message":{"role":"assistant","content":"<tool_response>\n<tool_call>\n"}}],"created":1798189116,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":12,"prompt_tokens":70,"total_tokens":82,"prompt_tokens_details":{"cached_tokens":69}},"id":"chatcmpl-OeGAmbYxsGDSQzhHWo40WrR2IaU5drl7","timings":{"cache_n":69,"prompt_n":1,"prompt_ms":38.758,"prompt_per_token_ms":38.758,"prompt_per_second":25.801124929046903,"predicted_n":12,"predicted_ms":316.738,"predicted_per_token_ms":26.394833333333334,"predicted_per_second":37.886202476494766}}
    timeline: "0ms sent 359, 364ms head 200, 365ms body 636"
complete: true
