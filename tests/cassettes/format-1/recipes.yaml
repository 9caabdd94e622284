# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-30T06:51:09Z"
sources:
  shop.invalid:
    name: shop.invalid
    server: shop.invalid
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
  m at shop.invalid:
    name: m
    server: shop.invalid
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
origin: captured
redaction: 2
recipe:
  - capture: http
    method: POST
    url: http://shop.invalid/orders
    headers: |
      X-A: b
      X-Empty:
  - capture: model
    api: openai
    base_url: http://shop.invalid
    model: m
    prompt: hi
    max_tokens: 5
seal: sha256:f047dc87708bc886da50a11d90b861841c994da828b4e4679bfbcbb6fe4f112e
interactions:
  - kind: http
    captured_at: "2026-12-30T06:51:09Z"
    source: shop.invalid
    request:
      method: POST
      url: http://shop.invalid/orders
      headers: |
        X-A: b
        X-Empty:
        User-Agent: fieldtape
        Accept: */*
        Content-Type: application/x-www-form-urlencoded
    sent: |
      a=1
      b=2
    outcome:
      status: 200
      reason: OK
      version: HTTP/1.0
      headers: |
        Server: BaseHTTP/0.6 Python/3.11.7
        Date: Wed, 30 Dec 2026 06:51:09 GMT
        content-type: application/json
        content-length: 142
    body: '{"id":"c","object":"chat.completion","model":"m","choices":[{"index":0,"message":{"role":"assistant","content":"hi"},"finish_reason":"stop"}]}'
    timeline: "1ms sent 8, 15ms head 200, 16ms body 142"
  - kind: http
    captured_at: "2026-12-30T06:51:10Z"
    source: m at shop.invalid
    redacted: ["secret:OPENAI_API_KEY"]
    request:
      method: POST
      url: http://shop.invalid/chat/completions
      headers: |
        Authorization: Bearer <secret:OPENAI_API_KEY>
        Content-Type: application/json
        User-Agent: fieldtape
        Accept: */*
    sent: '{"model": "m", "messages": [{"role": "user", "content": "hi"}], "max_tokens": 5}'
    outcome:
      status: 200
      reason: OK
      version: HTTP/1.0
      headers: |
        Server: BaseHTTP/0.6 Python/3.11.7
        Date: Wed, 30 Dec 2026 06:51:10 GMT
        content-type: application/json
        content-length: 142
    body: '{"id":"c","object":"chat.completion","model":"m","choices":[{"index":0,"message":{"role":"assistant","content":"hi"},"finish_reason":"stop"}]}'
    timeline: "1ms sent 80, 17ms head 200, 18ms body 142"
complete: true
