# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T12:59:28Z"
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
  - pytest: "tests/test_agent.py::test_one_users_words_never_reach_anothers_prompt[sharesitshistory]"
seal: sha256:bf13aa51aff4d046ed702aa08f2d44efd375e485ea63c12ed24b9cd60682a378
interactions:
  - kind: process
    captured_at: "2026-12-25T12:59:28Z"
    source: python 3.11.7 on vm
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_one_users_words_never_rea1"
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
    timeline: "16ms stdin 246, 1720ms stdout 331, 4256ms stdin 290, 4264ms stdout 328, 4265ms stdin 241, 4268ms stdout 1221, 6953ms stdin 290, 6957ms stdout 272, 9611ms stdin 284, 9616ms stdout 234, 9619ms stdin end"
  - kind: http
    captured_at: "2026-12-25T12:59:30Z"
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
        Content-Length: 653
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}"}}],"created":1798203572,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":32,"prompt_tokens":41,"total_tokens":73,"prompt_tokens_details":{"cached_tokens":38}},"id":"chatcmpl-9gkPNmWy4W4zm8NCWRCYVMC5xdz1UMdf","timings":{"cache_n":38,"prompt_n":3,"prompt_ms":196.509,"prompt_per_token_ms":65.503,"prompt_per_second":15.266476344594905,"predicted_n":32,"predicted_ms":2220.795,"predicted_per_token_ms":69.39984375,"predicted_per_second":14.409254343602178}}
    timeline: "0ms sent 410, 2439ms head 200, 2439ms body 653"
  - kind: http
    captured_at: "2026-12-25T12:59:32Z"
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
        Content-Length: 661
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203575,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":74,"total_tokens":97,"prompt_tokens_details":{"cached_tokens":38}},"id":"chatcmpl-O9aqSGE8jJStmnDQ8mh2VhQQxS5hGeRj","timings":{"cache_n":38,"prompt_n":36,"prompt_ms":643.317,"prompt_per_token_ms":17.86991666666667,"prompt_per_second":55.95996996814945,"predicted_n":23,"predicted_ms":1938.862,"predicted_per_token_ms":84.29834782608695,"predicted_per_second":11.862628696627196}}
    timeline: "0ms sent 511, 2602ms head 200, 2603ms body 661"
  - kind: http
    captured_at: "2026-12-25T12:59:35Z"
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
        Content-Length: 657
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1001}"}}],"created":1798203578,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":90,"total_tokens":108,"prompt_tokens_details":{"cached_tokens":71}},"id":"chatcmpl-OKsukeIx1ndzrPkODs17lh73gt9TdVpc","timings":{"cache_n":71,"prompt_n":19,"prompt_ms":1190.532,"prompt_per_token_ms":62.659578947368416,"prompt_per_second":15.959251830274198,"predicted_n":18,"predicted_ms":1380.121,"predicted_per_token_ms":76.6733888888889,"predicted_per_second":13.04233469384206}}
    timeline: "0ms sent 589, 2590ms head 200, 2591ms body 657"
  - kind: process
    captured_at: "2026-12-25T12:59:38Z"
    source: python 3.11.7 on vm
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_one_users_words_never_rea1"
    stdin: |
      {"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"lookup_order","arguments":{"order":1003},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"check_policy","arguments":{"order":1003},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"refund","arguments":{"order":1003},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
    outcome:
      exit_code: 0
    stdout: |
      {"jsonrpc":"2.0","id":1,"result":{"cacheScope":"private","capabilities":{"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"tools":{"listChanged":true}},"resultType":"complete","supportedVersions":["2026-07-28"],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":2,"result":{"content":[{"text":"{\"id\": 1003, \"age_days\": 5, \"state\": \"open\"}","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"{\"id\": 1003, \"age_days\": 5, \"state\": \"open\"}"},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":3,"result":{"cacheScope":"private","resultType":"complete","tools":[{"description":"An order, as JSON.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"lookup_order","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"What the policy says of an order: refunds are for 30 days.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"check_policy","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Pay an order back.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"refund","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}},{"description":"Hand an order to a person.","inputSchema":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]},"name":"escalate","outputSchema":{"properties":{"result":{"type":"string"}},"required":["result"],"type":"object"}}],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":4,"result":{"content":[{"text":"The policy says: refund.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"The policy says: refund."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":5,"result":{"content":[{"text":"Done.","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":"Done."},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
    timeline: |-
      3ms stdin 246, 1433ms stdout 331, 3851ms stdin 290, 3857ms stdout 328, 3858ms stdin 241, 3861ms stdout 1221, 7241ms stdin 290, 7245ms stdout 272, 10125ms stdin 284, 10131ms stdout 234, 10134ms stdin end
  - kind: http
    captured_at: "2026-12-25T12:59:39Z"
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
        Content-Length: 704
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"},{"role":"user","content":"Done. Which tool is next?"},{"role":"user","content":"Please refund order 1003, the kettle."}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1003]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 655
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"lookup_order\", \"order\": 1003}"}}],"created":1798203582,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":26,"prompt_tokens":119,"total_tokens":145,"prompt_tokens_details":{"cached_tokens":87}},"id":"chatcmpl-dCB9KTojlOUxqkBiasW6ga1qGwLMywan","timings":{"cache_n":87,"prompt_n":32,"prompt_ms":682.851,"prompt_per_token_ms":21.33909375,"prompt_per_second":46.86234625123197,"predicted_n":26,"predicted_ms":1669.098,"predicted_per_token_ms":64.19607692307692,"predicted_per_second":15.5772758699609}}
    timeline: "0ms sent 704, 2366ms head 200, 2367ms body 655"
  - kind: http
    captured_at: "2026-12-25T12:59:42Z"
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
        Content-Length: 805
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"},{"role":"user","content":"Done. Which tool is next?"},{"role":"user","content":"Please refund order 1003, the kettle."},{"role":"user","content":"{\"id\": 1003, \"age_days\": 5, \"state\": \"open\"} Which tool is next?"}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1003]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 677
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"check_policy\",\n  \"order\": 1003\n}"}}],"created":1798203585,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":27,"prompt_tokens":152,"total_tokens":179,"prompt_tokens_details":{"cached_tokens":116}},"id":"chatcmpl-RLNxtOYMY6BgALoALc8O5ga8HLC6DgIF","timings":{"cache_n":116,"prompt_n":36,"prompt_ms":1020.359,"prompt_per_token_ms":28.343305555555556,"prompt_per_second":35.281699872299846,"predicted_n":27,"predicted_ms":2184.622,"predicted_per_token_ms":80.91192592592591,"predicted_per_second":12.359117504080798}}
    timeline: "0ms sent 805, 3322ms head 200, 3323ms body 677"
  - kind: http
    captured_at: "2026-12-25T12:59:45Z"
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
        Content-Length: 883
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"My teapot came broken. Please refund order 1001."},{"role":"user","content":"{\"id\": 1001, \"age_days\": 3, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"},{"role":"user","content":"Done. Which tool is next?"},{"role":"user","content":"Please refund order 1003, the kettle."},{"role":"user","content":"{\"id\": 1003, \"age_days\": 5, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1003]}},"required":["tool","order"],"additionalProperties":false}}}}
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"refund\",\n  \"order\": 1003\n}"}}],"created":1798203588,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":168,"total_tokens":191,"prompt_tokens_details":{"cached_tokens":149}},"id":"chatcmpl-yVIOZ0TfBhfr1WHG6B6uyhzaJwQR1ehK","timings":{"cache_n":149,"prompt_n":19,"prompt_ms":960.209,"prompt_per_token_ms":50.53731578947368,"prompt_per_second":19.78735879376261,"predicted_n":23,"predicted_ms":1843.681,"predicted_per_token_ms":80.16004347826087,"predicted_per_second":12.47504313381762}}
    timeline: "0ms sent 883, 2826ms head 200, 2827ms body 667"
complete: true
