# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T08:58:36Z"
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
  - pytest: "tests/test_sdks.py::test_openai_streamed"
seal: sha256:c8ee236d82819618f5484532a4ac857449d38becc1d58841612f6aef8dac5636
interactions:
  - kind: http
    captured_at: "2026-12-25T08:58:36Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:42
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
        Content-Length: 98
    sent: '{"model":"smol","stream":true,"messages":[{"role":"user","content":"Say hello."}],"max_tokens":12}'
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: text/event-stream
        Server: llama.cpp
        Transfer-Encoding: chunked
        Access-Control-Allow-Origin:
      closed_early: true
    body:
      - |
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Hello"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"!"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" How"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" can"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" I"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" help"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" you"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" today"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"?"}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798189116,"id":"chatcmpl-yaxX6hn72YMfJU3Ru5hnpIDaxDonXkIW","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":11,"prompt_n":1,"prompt_ms":21.445,"prompt_per_token_ms":21.445,"prompt_per_second":46.630916297505244,"predicted_n":10,"predicted_ms":225.219,"predicted_per_token_ms":22.5219,"predicted_per_second":44.401227249921185}}

        data: [DONE]
      - "\n"
    timeline: |-
      0ms sent 98, 32ms head 200, 32ms body 484, 63ms body 230, 94ms body 233, 126ms body 233, 148ms body 231, 170ms body 234, 192ms body 233, 214ms body 235, 235ms body 230, 257ms body 459, 257ms body 14, 257ms closed early
complete: true
