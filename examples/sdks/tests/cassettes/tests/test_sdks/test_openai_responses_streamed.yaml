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
  - pytest: "tests/test_sdks.py::test_openai_responses_streamed"
seal: sha256:b265b9260d74f02a187394dbb09e28c0210e37581b4cf5e7bcc1aba982ad6c85
interactions:
  - kind: http
    captured_at: "2026-12-25T08:58:36Z"
    source: smol at 127.0.0.1:18080
    site: tests/test_sdks.py:48
    redacted: ["secret:OPENAI_API_KEY"]
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/responses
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
        Content-Length: 74
    sent: '{"model":"smol","stream":true,"input":"Say hello.","max_output_tokens":12}'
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
        event: response.created
        data: {"type":"response.created","response":{"id":"resp_hdUPVbPCqCPCi0LNwfCS3bmRltz3URrH","object":"response","status":"in_progress"}}

        event: response.in_progress
        data: {"type":"response.in_progress","response":{"id":"resp_hdUPVbPCqCPCi0LNwfCS3bmRltz3URrH","object":"response","status":"in_progress"}}

        event: response.output_item.added
        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","role":"assistant","status":"in_progress","type":"message"}}

        event: response.content_part.added
        data: {"type":"response.content_part.added","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","part":{"type":"output_text","text":""}}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":"Hello"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":"!"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":" How"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":" can"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":" I"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":" help"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":" you"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":" today"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","delta":"?"}

        event: response.output_text.done
        data: {"type":"response.output_text.done","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","text":"Hello! How can I help you today?"}

        event: response.content_part.done
        data: {"type":"response.content_part.done","item_id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"Hello! How can I help you today?"}}

        event: response.output_item.done
        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Hello! How can I help you today?"}],"role":"assistant"}}

        event: response.completed
        data: {"type":"response.completed","response":{"id":"resp_hdUPVbPCqCPCi0LNwfCS3bmRltz3URrH","object":"response","created_at":1798189116,"status":"completed","model":"smol","output":[{"type":"message","status":"completed","id":"msg_4Y3qojRBRssGVvXfRMl9WZyVVKIKb9B6","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Hello! How can I help you today?"}],"role":"assistant"}],"usage":{"input_tokens":12,"output_tokens":10,"total_tokens":22,"input_tokens_details":{"cached_tokens":11}}}}
      - "\n"
    timeline: "0ms sent 74, 30ms head 200, 31ms body 846, 216ms body 140, 216ms body 143, 216ms body 143, 216ms body 141, 216ms body 144, 218ms body 143, 240ms body 145, 263ms body 140, 285ms body 1226"
complete: true
