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
  - pytest: "tests/test_sdks.py::test_anthropic_streamed"
seal: sha256:cb9bd2d1c244f01a715cc8c45b20f7b5acd6cc6d22235530e783c322fb1b3240
interactions:
  - kind: http
    captured_at: "2026-12-25T08:58:38Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:68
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
        x-stainless-helper-method: stream
        x-stainless-stream-helper: messages
        Content-Length: 98
    sent: '{"max_tokens":12,"messages":[{"role":"user","content":"Say hello."}],"model":"smol","stream":true}'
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
        data: {"type":"message_start","message":{"id":"chatcmpl-sPotbYXGLgGuywQKoQL1jFP303dYLw77","type":"message","role":"assistant","content":[],"model":"smol","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":11,"input_tokens":1,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hello"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"!"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" How"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" can"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" I"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" help"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" you"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" today"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"?"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":10}}

        event: message_stop
        data: {"type":"message_stop"}
      - "\n"
    timeline: "0ms sent 98, 36ms head 200, 37ms body 529, 72ms body 116, 104ms body 119, 125ms body 119, 147ms body 117, 168ms body 120, 192ms body 119, 213ms body 121, 235ms body 116, 257ms body 262"
complete: true
