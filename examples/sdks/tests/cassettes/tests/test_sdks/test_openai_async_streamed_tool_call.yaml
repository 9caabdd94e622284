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
  - pytest: "tests/test_sdks.py::test_openai_async_streamed_tool_call"
seal: sha256:4c5c3f699e808eb5ecddd4e680a586883cb261e663b52d47143102c8758d80ff
interactions:
  - kind: http
    captured_at: "2026-12-25T08:58:36Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:55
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
        user-agent: AsyncOpenAI/Python 3.76.1
        x-stainless-lang: python
        x-stainless-package-version: 3.76.1
        x-stainless-os: Linux
        x-stainless-arch: x64
        x-stainless-runtime: CPython
        x-stainless-runtime-version: 3.11.7
        x-stainless-async: async:asyncio
        x-stainless-retry-count: 0
        x-stainless-read-timeout: 600
        Content-Length: 341
    sent: |-
      {"model":"smol","stream":true,"messages":[{"role":"user","content":"Get the weather in Oslo."}],"max_tokens":80,"tool_choice":"required","tools":[{"type":"function","function":{"name":"get_weather","description":"Get the weather in a city","parameters":{"type":"object","properties":{"city":{"enum":["Oslo","Lima"]}},"required":["city"]}}}]}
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"UfwTlJffwENLBRaHNPtcAKofxPz6rcZN","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":" \""}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Os"}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"lo"}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798189117,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798189118,"id":"chatcmpl-7EU28EamTBWmxiWCidgnQgyOcL86sYfu","model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":137,"prompt_n":1,"prompt_ms":65.501,"prompt_per_token_ms":65.501,"prompt_per_second":15.266942489427642,"predicted_n":32,"predicted_ms":1030.417,"predicted_per_token_ms":32.20053125,"predicted_per_second":31.05538825543445}}

        data: [DONE]
      - "\n"
    timeline: |-
      0ms sent 341, 78ms head 200, 79ms body 250, 503ms body 351, 631ms body 273, 667ms body 275, 702ms body 274, 741ms body 274, 773ms body 273, 806ms body 273, 842ms body 273, 875ms body 272, 1108ms body 470, 1108ms body 14
complete: true
