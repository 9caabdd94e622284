# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T12:58:41Z"
sources:
  python 3.11.7 on vm:
    name: python
    version: "3.11.7"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: "<path:tmp>/dev/bin/python"
    sha256: f1ee188b790e43cac8701a497db3c780abc4557ec9c5f55b0d11a49de3958347
    commit: "3dfe2ea6d1d9991324d6bcaf306fbc460e9c3da0"
  smol at 127.0.0.1:18080:
    name: smol
    server: "127.0.0.1:18080"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    commit: "3dfe2ea6d1d9991324d6bcaf306fbc460e9c3da0"
origin: captured
redaction: 1
recipe:
  - pytest: "tests/test_agent.py::test_it_takes_three_turns[dithers]"
seal: sha256:e62cb05c44fe8c7e652964740285c25832e43e42448adb58676aa044d17f013b
interactions:
  - kind: process
    captured_at: "2026-12-25T12:58:41Z"
    source: python 3.11.7 on vm
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_it_takes_three_turns_dith0"
    stdin: |
      {"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"lookup_order","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"check_policy","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"refund","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
    outcome:
      exit_code: 0
    stdout: |
      {"jsonrpc":"2.0","id":1,"result":{"cacheScope":"private","capabilities":{"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"tools":{"listChanged":true}},"resultType":"complete","supportedVersions":["2026-07-28"],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":2,"result":{"content":[{"text":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"}","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"}"},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":3,"result":{"cacheScope":"private","resultType":"complete","tools":[{"description":"An order, as JSON.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"lookup_order","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"What the policy says of an order: refunds are for 30 days.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"check_policy","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Pay an order back.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"refund","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Hand an order to a person.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"escalate","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}}],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":4,"result":{"content":[{"text":"The policy says: refund.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"The policy says: refund."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":5,"result":{"content":[{"text":"Done.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"Done."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
    timeline: |-
      3ms stdin 246, 1298ms stdout 331, 6118ms stdin 290, 6123ms stdout 328, 6124ms stdin 241, 6127ms stdout 1221, 10535ms stdin 290, 10539ms stdout 272, 14133ms stdin 284, 14138ms stdout 234, 14141ms stdin end
  - kind: http
    captured_at: "2026-12-25T12:58:43Z"
    source: smol at 127.0.0.1:18080
    site: agent.py:32
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/chat/completions
      headers: |
        Host: 127.0.0.1:18080
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: 410
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 663
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}"}}],"created":1798203525,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":32,"prompt_tokens":41,"total_tokens":73,"prompt_tokens_details":{"cached_tokens":38}},"id":"chatcmpl-Hh29I6Mj9ZdH3VmeXik3oZOGszEyuLXE","timings":{"cache_n":38,"prompt_n":3,"prompt_ms":217.78,"prompt_per_token_ms":72.59333333333333,"prompt_per_second":13.775369639085316,"predicted_n":32,"predicted_ms":2078.999,"predicted_per_token_ms":64.96871875,"predicted_per_second":15.392022795585762}}
    timeline: "0ms sent 410, 2311ms head 200, 2311ms body 663"
  - kind: http
    captured_at: "2026-12-25T12:58:45Z"
    source: smol at 127.0.0.1:18080
    site: agent.py:32
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/chat/completions
      headers: |
        Host: 127.0.0.1:18080
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: 410
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 652
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}"}}],"created":1798203527,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":32,"prompt_tokens":41,"total_tokens":73,"prompt_tokens_details":{"cached_tokens":40}},"id":"chatcmpl-QddOv7P1Hxbl0Gy6G9qCylxZ8IkrK8Ux","timings":{"cache_n":40,"prompt_n":1,"prompt_ms":102.213,"prompt_per_token_ms":102.213,"prompt_per_second":9.783491336718422,"predicted_n":32,"predicted_ms":2243.818,"predicted_per_token_ms":70.1193125,"predicted_per_second":14.261406228134366}}
    timeline: "0ms sent 410, 2363ms head 200, 2364ms body 652"
  - kind: http
    captured_at: "2026-12-25T12:58:47Z"
    source: smol at 127.0.0.1:18080
    site: agent.py:32
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/chat/completions
      headers: |
        Host: 127.0.0.1:18080
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: 511
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 659
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203529,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":74,"total_tokens":97,"prompt_tokens_details":{"cached_tokens":38}},"id":"chatcmpl-s7ll8U2RBwkHIRF16zXIzYMm5h21pAyt","timings":{"cache_n":38,"prompt_n":36,"prompt_ms":528.92,"prompt_per_token_ms":14.69222222222222,"prompt_per_second":68.0632231717462,"predicted_n":23,"predicted_ms":1292.473,"predicted_per_token_ms":56.194478260869566,"predicted_per_second":17.79534272669526}}
    timeline: "0ms sent 511, 1844ms head 200, 1845ms body 659"
  - kind: http
    captured_at: "2026-12-25T12:58:49Z"
    source: smol at 127.0.0.1:18080
    site: agent.py:32
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/chat/completions
      headers: |
        Host: 127.0.0.1:18080
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: 511
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 650
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203532,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":74,"total_tokens":97,"prompt_tokens_details":{"cached_tokens":73}},"id":"chatcmpl-p59J5YYKjiKsyyb5TgbAnf7DQxInVDLG","timings":{"cache_n":73,"prompt_n":1,"prompt_ms":121.779,"prompt_per_token_ms":121.779,"prompt_per_second":8.211596416459324,"predicted_n":23,"predicted_ms":2264.299,"predicted_per_token_ms":98.44778260869565,"predicted_per_second":10.157669106421016}}
    timeline: "0ms sent 511, 2400ms head 200, 2401ms body 650"
  - kind: http
    captured_at: "2026-12-25T12:58:52Z"
    source: smol at 127.0.0.1:18080
    site: agent.py:32
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/chat/completions
      headers: |
        Host: 127.0.0.1:18080
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: 589
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 656
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1001}"}}],"created":1798203534,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":90,"total_tokens":108,"prompt_tokens_details":{"cached_tokens":71}},"id":"chatcmpl-9KE0FmQsWeXJNFx0cN12z1DnP9tEeWYm","timings":{"cache_n":71,"prompt_n":19,"prompt_ms":914.844,"prompt_per_token_ms":48.14968421052632,"prompt_per_second":20.76856819304712,"predicted_n":18,"predicted_ms":1032.443,"predicted_per_token_ms":57.35794444444444,"predicted_per_second":17.434376522481145}}
    timeline: "0ms sent 589, 1967ms head 200, 1975ms body 656"
  - kind: http
    captured_at: "2026-12-25T12:58:54Z"
    source: smol at 127.0.0.1:18080
    site: agent.py:32
    request:
      method: POST
      url: http://127.0.0.1:18080/v1/chat/completions
      headers: |
        Host: 127.0.0.1:18080
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: 589
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 642
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1001}"}}],"created":1798203535,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":90,"total_tokens":108,"prompt_tokens_details":{"cached_tokens":89}},"id":"chatcmpl-xJhBczYMUOpzTKL5GigoZ9dKh0C22o7z","timings":{"cache_n":89,"prompt_n":1,"prompt_ms":108.423,"prompt_per_token_ms":108.423,"prompt_per_second":9.22313531261817,"predicted_n":18,"predicted_ms":1348.5,"predicted_per_token_ms":74.91666666666667,"predicted_per_second":13.348164627363737}}
    timeline: "0ms sent 589, 1472ms head 200, 1473ms body 642"
complete: true
