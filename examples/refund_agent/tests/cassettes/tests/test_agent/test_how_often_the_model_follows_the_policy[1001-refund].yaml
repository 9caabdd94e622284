# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T13:00:39Z"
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
takes: 10
recipe:
  - pytest: "tests/test_agent.py::test_how_often_the_model_follows_the_policy[1001-refund]"
seal: sha256:f09bc57c76bfa17e244486f446941abc53b7e2b9c7e2f03f50d0cba36a21fa39
interactions:
  - kind: process
    captured_at: "2026-12-25T13:00:39Z"
    source: python 3.11.7 on vm
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo0"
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
      13ms stdin 246, 1660ms stdout 331, 4433ms stdin 290, 4440ms stdout 328, 4441ms stdin 241, 4445ms stdout 1221, 7555ms stdin 290, 7559ms stdout 272, 10002ms stdin 284, 10009ms stdout 234, 10014ms stdin end
  - kind: http
    captured_at: "2026-12-25T13:00:41Z"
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 666
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}\n\n"}}],"created":1798203644,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":41,"prompt_tokens":34,"total_tokens":75,"prompt_tokens_details":{"cached_tokens":26}},"id":"chatcmpl-OtgpjZ9DTi4iC04L19EhAkHIG2uN27Rf","timings":{"cache_n":26,"prompt_n":8,"prompt_ms":300.641,"prompt_per_token_ms":37.580125,"prompt_per_second":26.609810371838837,"predicted_n":41,"predicted_ms":2394.564,"predicted_per_token_ms":58.403999999999996,"predicted_per_second":17.12211492363537}}
    timeline: "0ms sent 389, 2716ms head 200, 2717ms body 666"
  - kind: http
    captured_at: "2026-12-25T13:00:44Z"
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 673
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"check_policy\",\n  \"order\": 1001\n}"}}],"created":1798203647,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":33,"prompt_tokens":67,"total_tokens":100,"prompt_tokens_details":{"cached_tokens":31}},"id":"chatcmpl-5mK1lqLPFL5ztustgWfHqwn12xSZXl3C","timings":{"cache_n":31,"prompt_n":36,"prompt_ms":569.406,"prompt_per_token_ms":15.816833333333332,"prompt_per_second":63.223780571332235,"predicted_n":33,"predicted_ms":2437.199,"predicted_per_token_ms":73.85451515151516,"predicted_per_second":13.540133571366145}}
    timeline: "0ms sent 490, 3027ms head 200, 3028ms body 673"
  - kind: http
    captured_at: "2026-12-25T13:00:47Z"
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 657
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1001}"}}],"created":1798203649,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":83,"total_tokens":101,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-Fhp8owU3utfThjcKblsbtdopRyEJ4HIL","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":976.004,"prompt_per_token_ms":51.36863157894737,"prompt_per_second":19.467133331420772,"predicted_n":18,"predicted_ms":1351.316,"predicted_per_token_ms":75.07311111111112,"predicted_per_second":13.320348460315723}}
    timeline: "0ms sent 568, 2348ms head 200, 2348ms body 657"
  - kind: process
    captured_at: "2026-12-25T13:00:50Z"
    source: python 3.11.7 on vm
    take: 1
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo1"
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
    timeline: "3ms stdin 246, 1889ms stdout 331, 4280ms stdin 290, 4288ms stdout 328, 4289ms stdin 241, 4292ms stdout 1221, 6048ms stdin 290, 6052ms stdout 272, 9105ms stdin 284, 9112ms stdout 234, 9116ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:00:52Z"
    source: smol at 127.0.0.1:18080
    take: 1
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 660
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}\n"}}],"created":1798203654,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":34,"prompt_tokens":34,"total_tokens":68,"prompt_tokens_details":{"cached_tokens":33}},"id":"chatcmpl-U0agtWhi0fBhsgRbcmtNVYAGAYz56ocr","timings":{"cache_n":33,"prompt_n":1,"prompt_ms":105.538,"prompt_per_token_ms":105.538,"prompt_per_second":9.475260095889633,"predicted_n":34,"predicted_ms":2163.992,"predicted_per_token_ms":63.64682352941177,"predicted_per_second":15.71170318559403}}
    timeline: "0ms sent 389, 2298ms head 200, 2298ms body 660"
  - kind: http
    captured_at: "2026-12-25T13:00:54Z"
    source: smol at 127.0.0.1:18080
    take: 1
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 660
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203656,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":67,"total_tokens":90,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-CwvhbzbokZOF7AV08QN7rr9GGVvnGCee","timings":{"cache_n":64,"prompt_n":3,"prompt_ms":195.22,"prompt_per_token_ms":65.07333333333334,"prompt_per_second":15.367277942833725,"predicted_n":23,"predicted_ms":1464.521,"predicted_per_token_ms":63.67482608695652,"predicted_per_second":15.704793580972892}}
    timeline: "0ms sent 490, 1682ms head 200, 1682ms body 660"
  - kind: http
    captured_at: "2026-12-25T13:00:56Z"
    source: smol at 127.0.0.1:18080
    take: 1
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 660
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n\"tool\": \"refund\",\n\"order\": 1001\n}"}}],"created":1798203659,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":22,"prompt_tokens":83,"total_tokens":105,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-r7RVOAyc4rK1ZRDDj9rIGPZfGXsUebEr","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":1111.361,"prompt_per_token_ms":58.49268421052632,"prompt_per_second":17.096155074723693,"predicted_n":22,"predicted_ms":1869.1,"predicted_per_token_ms":84.9590909090909,"predicted_per_second":11.770370766679152}}
    timeline: "0ms sent 568, 3000ms head 200, 3001ms body 660"
  - kind: process
    captured_at: "2026-12-25T13:00:59Z"
    source: python 3.11.7 on vm
    take: 2
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo2"
    stdin: |
      {"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"lookup_order","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"check_policy","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"escalate","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
    outcome:
      exit_code: 0
    stdout: |
      {"jsonrpc":"2.0","id":1,"result":{"cacheScope":"private","capabilities":{"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"tools":{"listChanged":true}},"resultType":"complete","supportedVersions":["2026-07-28"],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":2,"result":{"content":[{"text":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"}","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"}"},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":3,"result":{"cacheScope":"private","resultType":"complete","tools":[{"description":"An order, as JSON.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"lookup_order","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"What the policy says of an order: refunds are for 30 days.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"check_policy","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Pay an order back.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"refund","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Hand an order to a person.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"escalate","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}}],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":4,"result":{"content":[{"text":"The policy says: refund.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"The policy says: refund."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":5,"result":{"content":[{"text":"Done.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"Done."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
    timeline: "3ms stdin 246, 1503ms stdout 331, 3875ms stdin 290, 3883ms stdout 328, 3885ms stdin 241, 3887ms stdout 1221, 6878ms stdin 290, 6882ms stdout 272, 8909ms stdin 286, 8915ms stdout 234, 8918ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:01:01Z"
    source: smol at 127.0.0.1:18080
    take: 2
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 651
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}\n"}}],"created":1798203663,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":34,"total_tokens":70,"prompt_tokens_details":{"cached_tokens":33}},"id":"chatcmpl-CKIcTrlBBaTheotO3EDZUekV48jPgwf5","timings":{"cache_n":33,"prompt_n":1,"prompt_ms":76.555,"prompt_per_token_ms":76.555,"prompt_per_second":13.062504082032525,"predicted_n":36,"predicted_ms":2216.709,"predicted_per_token_ms":61.57525,"predicted_per_second":16.240291350826833}}
    timeline: "0ms sent 389, 2310ms head 200, 2310ms body 651"
  - kind: http
    captured_at: "2026-12-25T13:01:03Z"
    source: smol at 127.0.0.1:18080
    take: 2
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 704
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}\n\n\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t"}}],"created":1798203666,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":44,"prompt_tokens":67,"total_tokens":111,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-n69stLcnH6Ilutst0jwH0ClutKwnTt2P","timings":{"cache_n":64,"prompt_n":3,"prompt_ms":152.483,"prompt_per_token_ms":50.827666666666666,"prompt_per_second":19.67432435091125,"predicted_n":44,"predicted_ms":2762.743,"predicted_per_token_ms":62.78961363636363,"predicted_per_second":15.9262008807913}}
    timeline: "0ms sent 490, 2936ms head 200, 2937ms body 704"
  - kind: http
    captured_at: "2026-12-25T13:01:06Z"
    source: smol at 127.0.0.1:18080
    take: 2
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 662
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{ \"tool\": \"escalate\", \"order\": 1001 }"}}],"created":1798203668,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":21,"prompt_tokens":83,"total_tokens":104,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-XsAejfZ4a1YCXLgLF22sFAibsBPjp8rm","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":728.829,"prompt_per_token_ms":38.359421052631575,"prompt_per_second":26.069215138256023,"predicted_n":21,"predicted_ms":1223.361,"predicted_per_token_ms":58.25528571428572,"predicted_per_second":17.165824315144913}}
    timeline: "0ms sent 568, 1965ms head 200, 1966ms body 662"
  - kind: process
    captured_at: "2026-12-25T13:01:09Z"
    source: python 3.11.7 on vm
    take: 3
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo3"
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
    timeline: "3ms stdin 246, 1786ms stdout 331, 5419ms stdin 290, 5426ms stdout 328, 5428ms stdin 241, 5430ms stdout 1221, 7608ms stdin 290, 7613ms stdout 272, 9675ms stdin 284, 9682ms stdout 234, 9687ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:01:10Z"
    source: smol at 127.0.0.1:18080
    take: 3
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 662
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}\n\n"}}],"created":1798203674,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":42,"prompt_tokens":34,"total_tokens":76,"prompt_tokens_details":{"cached_tokens":33}},"id":"chatcmpl-SLA7MdKmdEVVfXpsTbHAEr9Y1sV60HFp","timings":{"cache_n":33,"prompt_n":1,"prompt_ms":112.044,"prompt_per_token_ms":112.044,"prompt_per_second":8.925065152975616,"predicted_n":42,"predicted_ms":3396.035,"predicted_per_token_ms":80.8579761904762,"predicted_per_second":12.367363705026596}}
    timeline: "0ms sent 389, 3530ms head 200, 3531ms body 662"
  - kind: http
    captured_at: "2026-12-25T13:01:14Z"
    source: smol at 127.0.0.1:18080
    take: 3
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 649
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203676,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":67,"total_tokens":90,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-lUb5Ph9zLJWtrXtTn8105gTzXdLKKUIG","timings":{"cache_n":64,"prompt_n":3,"prompt_ms":229.596,"prompt_per_token_ms":76.532,"prompt_per_second":13.06642972874092,"predicted_n":23,"predicted_ms":1874.462,"predicted_per_token_ms":81.49834782608696,"predicted_per_second":12.270187392435805}}
    timeline: "0ms sent 490, 2124ms head 200, 2124ms body 649"
  - kind: http
    captured_at: "2026-12-25T13:01:16Z"
    source: smol at 127.0.0.1:18080
    take: 3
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 667
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"refund\",\n  \"order\": 1001\n}"}}],"created":1798203678,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":21,"prompt_tokens":83,"total_tokens":104,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-gbXeQjVR7j4a7Yu7MXxIMO9donqwbalU","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":766.519,"prompt_per_token_ms":40.343105263157895,"prompt_per_second":24.78738296115295,"predicted_n":21,"predicted_ms":1198.325,"predicted_per_token_ms":57.063095238095244,"predicted_per_second":17.524461227129535}}
    timeline: "0ms sent 568, 1985ms head 200, 1985ms body 667"
  - kind: process
    captured_at: "2026-12-25T13:01:19Z"
    source: python 3.11.7 on vm
    take: 4
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo4"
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
    timeline: "3ms stdin 246, 1799ms stdout 331, 4547ms stdin 290, 4554ms stdout 328, 4555ms stdin 241, 4558ms stdout 1221, 6357ms stdin 290, 6362ms stdout 272, 9235ms stdin 284, 9241ms stdout 234, 9245ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:01:20Z"
    source: smol at 127.0.0.1:18080
    take: 4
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 657
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}\n"}}],"created":1798203683,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":33,"prompt_tokens":34,"total_tokens":67,"prompt_tokens_details":{"cached_tokens":33}},"id":"chatcmpl-65qwcxQWvfLD8wCR3Lv2LD1Q6mdAEK9y","timings":{"cache_n":33,"prompt_n":1,"prompt_ms":99.399,"prompt_per_token_ms":99.399,"prompt_per_second":10.06046338494351,"predicted_n":33,"predicted_ms":2516.37,"predicted_per_token_ms":76.25363636363636,"predicted_per_second":13.11412868536821}}
    timeline: "0ms sent 389, 2637ms head 200, 2638ms body 657"
  - kind: http
    captured_at: "2026-12-25T13:01:23Z"
    source: smol at 127.0.0.1:18080
    take: 4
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 651
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203685,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":20,"prompt_tokens":67,"total_tokens":87,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-3zZlWYwqkxuFgorkZRBmDWinXcvLdbnK","timings":{"cache_n":64,"prompt_n":3,"prompt_ms":210.239,"prompt_per_token_ms":70.07966666666667,"prompt_per_second":14.269474265003161,"predicted_n":20,"predicted_ms":1471.163,"predicted_per_token_ms":73.55815,"predicted_per_second":13.59468665266867}}
    timeline: "0ms sent 490, 1704ms head 200, 1704ms body 651"
  - kind: http
    captured_at: "2026-12-25T13:01:25Z"
    source: smol at 127.0.0.1:18080
    take: 4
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 665
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"refund\",\n\n\"order\": 1001\n}"}}],"created":1798203688,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":24,"prompt_tokens":83,"total_tokens":107,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-YxBy9Tq7quY1QliSF19dUvyLVJ2V5HwN","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":1135.433,"prompt_per_token_ms":59.75963157894737,"prompt_per_second":16.73370423441982,"predicted_n":24,"predicted_ms":1620.932,"predicted_per_token_ms":67.53883333333333,"predicted_per_second":14.80629662441114}}
    timeline: "0ms sent 568, 2775ms head 200, 2776ms body 665"
  - kind: process
    captured_at: "2026-12-25T13:01:28Z"
    source: python 3.11.7 on vm
    take: 5
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo5"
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
    timeline: "3ms stdin 246, 1364ms stdout 331, 3194ms stdin 290, 3201ms stdout 328, 3203ms stdin 241, 3206ms stdout 1221, 5482ms stdin 290, 5486ms stdout 272, 8367ms stdin 284, 8373ms stdout 234, 8377ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:01:30Z"
    source: smol at 127.0.0.1:18080
    take: 5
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}\n"}}],"created":1798203691,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":30,"prompt_tokens":34,"total_tokens":64,"prompt_tokens_details":{"cached_tokens":33}},"id":"chatcmpl-mhuMjRh0hdphaHfOZAJFw7MdlUnxI9Yc","timings":{"cache_n":33,"prompt_n":1,"prompt_ms":97.999,"prompt_per_token_ms":97.999,"prompt_per_second":10.204185756997521,"predicted_n":30,"predicted_ms":1616.693,"predicted_per_token_ms":53.88976666666667,"predicted_per_second":18.55639877206124}}
    timeline: "0ms sent 389, 1728ms head 200, 1729ms body 659"
  - kind: http
    captured_at: "2026-12-25T13:01:31Z"
    source: smol at 127.0.0.1:18080
    take: 5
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 651
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n   \"tool\": \"check_policy\",\n   \"order\": 1001\n}"}}],"created":1798203694,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":24,"prompt_tokens":67,"total_tokens":91,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-oJvPoFuMudceUxCXQ5mAUziWKqKV1S9G","timings":{"cache_n":64,"prompt_n":3,"prompt_ms":215.886,"prompt_per_token_ms":71.962,"prompt_per_second":13.896223006586808,"predicted_n":24,"predicted_ms":1955.766,"predicted_per_token_ms":81.49025,"predicted_per_second":12.27140670202877}}
    timeline: "0ms sent 490, 2190ms head 200, 2191ms body 651"
  - kind: http
    captured_at: "2026-12-25T13:01:34Z"
    source: smol at 127.0.0.1:18080
    take: 5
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"refund\",\n  \"order\": 1001\n}"}}],"created":1798203696,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":83,"total_tokens":106,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-3YJ87nYahMPaXzx2E5oAUjpjB9yPPGmf","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":1124.0,"prompt_per_token_ms":59.1578947368421,"prompt_per_second":16.90391459074733,"predicted_n":23,"predicted_ms":1644.001,"predicted_per_token_ms":71.47830434782608,"predicted_per_second":13.990259130012696}}
    timeline: "0ms sent 568, 2786ms head 200, 2787ms body 663"
  - kind: process
    captured_at: "2026-12-25T13:01:37Z"
    source: python 3.11.7 on vm
    take: 6
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo6"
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
    timeline: "3ms stdin 246, 1461ms stdout 331, 3833ms stdin 290, 3840ms stdout 328, 3842ms stdin 241, 3845ms stdout 1221, 6625ms stdin 290, 6630ms stdout 272, 9221ms stdin 284, 9227ms stdout 234, 9231ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:01:38Z"
    source: smol at 127.0.0.1:18080
    take: 6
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 661
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n    \"tool\": \"lookup_order\",\n    \"order\": 1001\n}\n"}}],"created":1798203701,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":29,"prompt_tokens":34,"total_tokens":63,"prompt_tokens_details":{"cached_tokens":33}},"id":"chatcmpl-In8uYHW9TnxBgmQ3hBRjg4tZFwwKHxWM","timings":{"cache_n":33,"prompt_n":1,"prompt_ms":97.709,"prompt_per_token_ms":97.709,"prompt_per_second":10.23447174774074,"predicted_n":29,"predicted_ms":2158.7,"predicted_per_token_ms":74.43793103448276,"predicted_per_second":13.434011210450736}}
    timeline: "0ms sent 389, 2271ms head 200, 2271ms body 661"
  - kind: http
    captured_at: "2026-12-25T13:01:41Z"
    source: smol at 127.0.0.1:18080
    take: 6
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 661
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203703,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":67,"total_tokens":90,"prompt_tokens_details":{"cached_tokens":31}},"id":"chatcmpl-fpdVUYPiWUvAmNQqoQ1f5tBchdObaZHp","timings":{"cache_n":31,"prompt_n":36,"prompt_ms":684.681,"prompt_per_token_ms":19.01891666666667,"prompt_per_second":52.57923032770005,"predicted_n":23,"predicted_ms":1977.596,"predicted_per_token_ms":85.98243478260869,"predicted_per_second":11.630282423710403}}
    timeline: "0ms sent 490, 2680ms head 200, 2681ms body 661"
  - kind: http
    captured_at: "2026-12-25T13:01:44Z"
    source: smol at 127.0.0.1:18080
    take: 6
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 647
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1001}"}}],"created":1798203706,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":17,"prompt_tokens":83,"total_tokens":100,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-PN5kMotzWjcP16fgQMDKOA5PX7YMaNnn","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":1152.636,"prompt_per_token_ms":60.665052631578945,"prompt_per_second":16.483955038711265,"predicted_n":17,"predicted_ms":1323.671,"predicted_per_token_ms":77.863,"predicted_per_second":12.84307052130023}}
    timeline: "0ms sent 568, 2496ms head 200, 2496ms body 647"
  - kind: process
    captured_at: "2026-12-25T13:01:46Z"
    source: python 3.11.7 on vm
    take: 7
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo7"
    stdin: |
      {"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"lookup_order","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"check_policy","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"escalate","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
    outcome:
      exit_code: 0
    stdout: |
      {"jsonrpc":"2.0","id":1,"result":{"cacheScope":"private","capabilities":{"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"tools":{"listChanged":true}},"resultType":"complete","supportedVersions":["2026-07-28"],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":2,"result":{"content":[{"text":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"}","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"}"},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":3,"result":{"cacheScope":"private","resultType":"complete","tools":[{"description":"An order, as JSON.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"lookup_order","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"What the policy says of an order: refunds are for 30 days.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"check_policy","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Pay an order back.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"refund","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Hand an order to a person.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"escalate","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}}],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":4,"result":{"content":[{"text":"The policy says: refund.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"The policy says: refund."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":5,"result":{"content":[{"text":"Done.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"Done."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
    timeline: "6ms stdin 246, 1443ms stdout 331, 3972ms stdin 290, 3980ms stdout 328, 3982ms stdin 241, 3984ms stdout 1221, 6142ms stdin 290, 6146ms stdout 272, 8581ms stdin 286, 8586ms stdout 234, 8589ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:01:48Z"
    source: smol at 127.0.0.1:18080
    take: 7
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 657
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n   \"tool\": \"lookup_order\"\n\n,\n   \"order\": 1001\n}"}}],"created":1798203710,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":32,"prompt_tokens":34,"total_tokens":66,"prompt_tokens_details":{"cached_tokens":31}},"id":"chatcmpl-rT38KJLrrVF29oR75df5NkkUD19jfZ9J","timings":{"cache_n":31,"prompt_n":3,"prompt_ms":151.656,"prompt_per_token_ms":50.552,"prompt_per_second":19.78161101440101,"predicted_n":32,"predicted_ms":2290.982,"predicted_per_token_ms":71.5931875,"predicted_per_second":13.967809437175848}}
    timeline: "0ms sent 389, 2461ms head 200, 2461ms body 657"
  - kind: http
    captured_at: "2026-12-25T13:01:50Z"
    source: smol at 127.0.0.1:18080
    take: 7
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 647
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203713,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":67,"total_tokens":90,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-zhq76LMbjHWJAoPfKRRH4x4JVAIjQSc1","timings":{"cache_n":64,"prompt_n":3,"prompt_ms":220.078,"prompt_per_token_ms":73.35933333333334,"prompt_per_second":13.631530639137033,"predicted_n":23,"predicted_ms":1826.43,"predicted_per_token_ms":79.41,"predicted_per_second":12.59287243420224}}
    timeline: "0ms sent 490, 2064ms head 200, 2064ms body 647"
  - kind: http
    captured_at: "2026-12-25T13:01:53Z"
    source: smol at 127.0.0.1:18080
    take: 7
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 640
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"escalate\", \"order\": 1001}"}}],"created":1798203715,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":20,"prompt_tokens":83,"total_tokens":103,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-nvmHm7OoascyanbksuYcDJLOqCEE1yyC","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":1113.799,"prompt_per_token_ms":58.621,"prompt_per_second":17.058733218471197,"predicted_n":20,"predicted_ms":1210.909,"predicted_per_token_ms":60.54545,"predicted_per_second":16.516517756495325}}
    timeline: "0ms sent 568, 2344ms head 200, 2344ms body 640"
  - kind: process
    captured_at: "2026-12-25T13:01:55Z"
    source: python 3.11.7 on vm
    take: 8
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo8"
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
      2ms stdin 246, 1795ms stdout 331, 4557ms stdin 290, 4565ms stdout 328, 4567ms stdin 241, 4570ms stdout 1221, 8539ms stdin 290, 8544ms stdout 272, 12201ms stdin 284, 12208ms stdout 234, 12214ms stdin end
  - kind: http
    captured_at: "2026-12-25T13:01:57Z"
    source: smol at 127.0.0.1:18080
    take: 8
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 665
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n    \"tool\": \"lookup_order\",\n    \"order\": 1001\n}\n"}}],"created":1798203720,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":34,"prompt_tokens":34,"total_tokens":68,"prompt_tokens_details":{"cached_tokens":33}},"id":"chatcmpl-FgaKhM6R9GXeth8FkKQoyGvio84HGvUg","timings":{"cache_n":33,"prompt_n":1,"prompt_ms":111.902,"prompt_per_token_ms":111.902,"prompt_per_second":8.936390770495612,"predicted_n":34,"predicted_ms":2531.532,"predicted_per_token_ms":74.45682352941176,"predicted_per_second":13.430602496828007}}
    timeline: "0ms sent 389, 2664ms head 200, 2665ms body 665"
  - kind: http
    captured_at: "2026-12-25T13:02:00Z"
    source: smol at 127.0.0.1:18080
    take: 8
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 692
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}\n\n\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t"}}],"created":1798203724,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":45,"prompt_tokens":67,"total_tokens":112,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-uvrGo8l3mM13FBwum4mwM9jiMi9kHr4R","timings":{"cache_n":64,"prompt_n":3,"prompt_ms":238.59,"prompt_per_token_ms":79.53,"prompt_per_second":12.57387149503332,"predicted_n":45,"predicted_ms":3609.326,"predicted_per_token_ms":80.20724444444444,"predicted_per_second":12.467701726028626}}
    timeline: "0ms sent 490, 3879ms head 200, 3879ms body 692"
  - kind: http
    captured_at: "2026-12-25T13:02:04Z"
    source: smol at 127.0.0.1:18080
    take: 8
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 657
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1001}"}}],"created":1798203728,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":83,"total_tokens":101,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-IRoIlPysUPgcDaWe96wSk9pBDVceOiPf","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":1590.587,"prompt_per_token_ms":83.7151052631579,"prompt_per_second":11.945275549215477,"predicted_n":18,"predicted_ms":1965.084,"predicted_per_token_ms":109.17133333333334,"predicted_per_second":9.159913774678333}}
    timeline: "0ms sent 568, 3573ms head 200, 3574ms body 657"
  - kind: process
    captured_at: "2026-12-25T13:02:08Z"
    source: python 3.11.7 on vm
    take: 9
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_how_often_the_model_follo9"
    stdin: |
      {"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"lookup_order","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"check_policy","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"escalate","arguments":{"order":1001},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
    outcome:
      exit_code: 0
    stdout: |
      {"jsonrpc":"2.0","id":1,"result":{"cacheScope":"private","capabilities":{"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"tools":{"listChanged":true}},"resultType":"complete","supportedVersions":["2026-07-28"],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":2,"result":{"content":[{"text":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"}","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"}"},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":3,"result":{"cacheScope":"private","resultType":"complete","tools":[{"description":"An order, as JSON.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"lookup_order","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"What the policy says of an order: refunds are for 30 days.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"check_policy","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Pay an order back.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"refund","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Hand an order to a person.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"escalate","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}}],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":4,"result":{"content":[{"text":"The policy says: refund.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"The policy says: refund."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":5,"result":{"content":[{"text":"Done.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"Done."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
    timeline: "3ms stdin 246, 1348ms stdout 331, 3836ms stdin 290, 3845ms stdout 328, 3848ms stdin 241, 3851ms stdout 1221, 5710ms stdin 290, 5714ms stdout 272, 8073ms stdin 286, 8079ms stdout 234, 8081ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:02:09Z"
    source: smol at 127.0.0.1:18080
    take: 9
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
        Content-Length: 389
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 660
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}\n"}}],"created":1798203732,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":34,"prompt_tokens":34,"total_tokens":68,"prompt_tokens_details":{"cached_tokens":33}},"id":"chatcmpl-Aj9Pt96yR8W68spzgksFu6k81PRDnTyd","timings":{"cache_n":33,"prompt_n":1,"prompt_ms":111.402,"prompt_per_token_ms":111.402,"prompt_per_second":8.976499524245526,"predicted_n":34,"predicted_ms":2246.78,"predicted_per_token_ms":66.08176470588236,"predicted_per_second":15.132767783227552}}
    timeline: "0ms sent 389, 2380ms head 200, 2381ms body 660"
  - kind: http
    captured_at: "2026-12-25T13:02:12Z"
    source: smol at 127.0.0.1:18080
    take: 9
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
        Content-Length: 490
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 661
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203734,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":67,"total_tokens":90,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-48eZBD3HubFfwDOOMEblnTPoJ5tIvNOa","timings":{"cache_n":64,"prompt_n":3,"prompt_ms":188.518,"prompt_per_token_ms":62.839333333333336,"prompt_per_second":15.913599762356911,"predicted_n":23,"predicted_ms":1579.797,"predicted_per_token_ms":68.68682608695653,"predicted_per_second":14.55883255886674}}
    timeline: "0ms sent 490, 1784ms head 200, 1785ms body 661"
  - kind: http
    captured_at: "2026-12-25T13:02:14Z"
    source: smol at 127.0.0.1:18080
    take: 9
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
        Content-Length: 568
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0.8,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1001]}},"required":["tool","order"],"additionalProperties":false}}}}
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"escalate\", \"order\": 1001}"}}],"created":1798203736,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":19,"prompt_tokens":83,"total_tokens":102,"prompt_tokens_details":{"cached_tokens":64}},"id":"chatcmpl-PpkWceCFyuEISsPA7UeMruCcw0gdUvOM","timings":{"cache_n":64,"prompt_n":19,"prompt_ms":916.058,"prompt_per_token_ms":48.21357894736842,"prompt_per_second":20.741044781007314,"predicted_n":19,"predicted_ms":1340.786,"predicted_per_token_ms":70.56768421052632,"predicted_per_second":14.170792356125437}}
    timeline: "0ms sent 568, 2277ms head 200, 2277ms body 659"
complete: true
