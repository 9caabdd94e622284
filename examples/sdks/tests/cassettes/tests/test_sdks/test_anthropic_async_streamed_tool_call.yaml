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
  - pytest: "tests/test_sdks.py::test_anthropic_async_streamed_tool_call"
seal: sha256:43499d9e1daaae4ac9c3298fa4422744f05fc62b6f7b4a4e382766a9878b47cb
interactions:
  - kind: http
    captured_at: "2026-12-25T08:58:38Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:74
    redacted: ["secret:ANTHROPIC_API_KEY"]
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/messages
      headers: |
        Host: 127.0.0.1:18080
        Accept-Encoding: gzip, deflate, br
        Connection: keep-alive
        x-stainless-timeout: NOT_GIVEN
        x-stainless-retry-count: 0
        x-stainless-read-timeout: 600
        Accept: application/json
        Content-Type: application/json
        User-Agent: AsyncAnthropic/Python 2.25.0
        X-Stainless-Lang: python
        X-Stainless-Package-Version: 2.25.0
        X-Stainless-OS: Linux
        X-Stainless-Arch: x64
        X-Stainless-Runtime: CPython
        X-Stainless-Runtime-Version: 3.11.7
        Authorization: Bearer <secret:ANTHROPIC_API_KEY>
        X-Stainless-Async: async:asyncio
        anthropic-version: 2026-10-21
        x-stainless-helper-method: stream
        x-stainless-stream-helper: messages
        Content-Length: 316
    sent: |-
      {"max_tokens":80,"messages":[{"role":"user","content":"Get the weather in Oslo."}],"model":"smol","tool_choice":{"type":"any"},"tools":[{"name":"get_weather","description":"Get the weather in a city","input_schema":{"type":"object","properties":{"city":{"enum":["Oslo","Lima"]}},"required":["city"]}}],"stream":true}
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
        event: message_start
        data: {"type":"message_start","message":{"id":"chatcmpl-qfpLYre4mnH9MOyFhpqMONZCOVdvMEm1","type":"message","role":"assistant","content":[],"model":"smol","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":137,"input_tokens":1,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"6jeqb1Ke3Tn6zGSFRZrRheXZtexBx4RD","name":"get_weather"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"city"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\":"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":" \""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"Os"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"lo"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"}"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"output_tokens":32}}

        event: message_stop
        data: {"type":"message_stop"}
      - "\n"
    timeline: |-
      0ms sent 316, 62ms head 200, 62ms body 293, 509ms body 302, 647ms body 131, 686ms body 133, 722ms body 132, 762ms body 132, 797ms body 131, 830ms body 131, 867ms body 131, 901ms body 130, 1143ms body 262
complete: true
