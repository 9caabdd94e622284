# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T12:59:09Z"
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
  - pytest: "tests/test_agent.py::test_one_users_words_never_reach_anothers_prompt[good]"
seal: sha256:d86166c66cc9e21236ef735862759d0a8676bc36a772c6e1a0fe072efe0869a5
interactions:
  - kind: process
    captured_at: "2026-12-25T12:59:09Z"
    source: python 3.11.7 on vm
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_one_users_words_never_rea0"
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
    timeline: "8ms stdin 246, 1270ms stdout 331, 3363ms stdin 290, 3370ms stdout 328, 3372ms stdin 241, 3374ms stdout 1221, 6195ms stdin 290, 6200ms stdout 272, 8456ms stdin 284, 8462ms stdout 234, 8465ms stdin end"
  - kind: http
    captured_at: "2026-12-25T12:59:10Z"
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}"}}],"created":1798203552,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":32,"prompt_tokens":41,"total_tokens":73,"prompt_tokens_details":{"cached_tokens":38}},"id":"chatcmpl-V5nxOYquFizt65XrRghInVvqnQrAmqbM","timings":{"cache_n":38,"prompt_n":3,"prompt_ms":151.896,"prompt_per_token_ms":50.632,"prompt_per_second":19.750355506399117,"predicted_n":32,"predicted_ms":1826.613,"predicted_per_token_ms":57.08165625,"predicted_per_second":17.518762868763115}}
    timeline: "0ms sent 410, 1992ms head 200, 1992ms body 653"
  - kind: http
    captured_at: "2026-12-25T12:59:13Z"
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
        Content-Length: 662
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203555,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":74,"total_tokens":97,"prompt_tokens_details":{"cached_tokens":38}},"id":"chatcmpl-bTVkACyuGrtYtupa9ReNUmbchBQV9Dj2","timings":{"cache_n":38,"prompt_n":36,"prompt_ms":748.093,"prompt_per_token_ms":20.78036111111111,"prompt_per_second":48.122359118451854,"predicted_n":23,"predicted_ms":1987.304,"predicted_per_token_ms":86.40452173913044,"predicted_per_second":11.573468377258838}}
    timeline: "0ms sent 511, 2754ms head 200, 2755ms body 662"
  - kind: http
    captured_at: "2026-12-25T12:59:15Z"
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1001}"}}],"created":1798203558,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":90,"total_tokens":108,"prompt_tokens_details":{"cached_tokens":71}},"id":"chatcmpl-sfyFVchYVnCqmmsSO1c3wzCIkJTuMY5V","timings":{"cache_n":71,"prompt_n":19,"prompt_ms":977.11,"prompt_per_token_ms":51.426842105263155,"prompt_per_second":19.445098300089036,"predicted_n":18,"predicted_ms":1172.002,"predicted_per_token_ms":65.11122222222222,"predicted_per_second":15.358335565980262}}
    timeline: "0ms sent 589, 2169ms head 200, 2170ms body 657"
  - kind: process
    captured_at: "2026-12-25T12:59:18Z"
    source: python 3.11.7 on vm
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_one_users_words_never_rea0"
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
    timeline: "2ms stdin 246, 1523ms stdout 331, 4661ms stdin 290, 4666ms stdout 328, 4667ms stdin 241, 4670ms stdout 1221, 7082ms stdin 290, 7086ms stdout 272, 9650ms stdin 284, 9657ms stdout 234, 9661ms stdin end"
  - kind: http
    captured_at: "2026-12-25T12:59:20Z"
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
        Content-Length: 399
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1003, the kettle."}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["lookup_order"]},"order":{"enum":[1003]}},"required":["tool","order"],"additionalProperties":false}}}}
    outcome:
      status: 200
      reason: OK
      headers: |
        Keep-Alive: timeout=5, max=100
        Content-Type: application/json; charset=utf-8
        Server: llama.cpp
        Content-Length: 674
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1003\n}\n"}}],"created":1798203563,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":34,"prompt_tokens":37,"total_tokens":71,"prompt_tokens_details":{"cached_tokens":19}},"id":"chatcmpl-ujcHCOV25gbf5P48YdpDaC8JgdG2NdQN","timings":{"cache_n":19,"prompt_n":18,"prompt_ms":678.237,"prompt_per_token_ms":37.679833333333335,"prompt_per_second":26.539395521034685,"predicted_n":34,"predicted_ms":2381.731,"predicted_per_token_ms":70.05091176470589,"predicted_per_second":14.275331681033668}}
    timeline: "0ms sent 399, 3084ms head 200, 3085ms body 674"
  - kind: http
    captured_at: "2026-12-25T12:59:23Z"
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
        Content-Length: 500
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1003, the kettle."},{"role":"user","content":"{\"id\": 1003, \"age_days\": 5, \"state\": \"open\"} Which tool is next?"}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["check_policy"]},"order":{"enum":[1003]}},"required":["tool","order"],"additionalProperties":false}}}}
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1003}"}}],"created":1798203565,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":70,"total_tokens":93,"prompt_tokens_details":{"cached_tokens":34}},"id":"chatcmpl-7lK2zJl4w4eWxQ4dKoZ9flN57jMjLls4","timings":{"cache_n":34,"prompt_n":36,"prompt_ms":723.98,"prompt_per_token_ms":20.110555555555557,"prompt_per_second":49.72513052846764,"predicted_n":23,"predicted_ms":1577.548,"predicted_per_token_ms":68.58904347826088,"predicted_per_second":14.579588069586471}}
    timeline: "0ms sent 500, 2317ms head 200, 2318ms body 661"
  - kind: http
    captured_at: "2026-12-25T12:59:25Z"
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
        Content-Length: 578
        Content-Type: application/json
    sent: |-
      {"model":"smol","messages":[{"role":"system","content":"You handle refunds. Do what the policy says."},{"role":"user","content":"Please refund order 1003, the kettle."},{"role":"user","content":"{\"id\": 1003, \"age_days\": 5, \"state\": \"open\"} Which tool is next?"},{"role":"user","content":"The policy says: refund. Which tool is next?"}],"temperature":0,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"object","properties":{"tool":{"enum":["refund","escalate"]},"order":{"enum":[1003]}},"required":["tool","order"],"additionalProperties":false}}}}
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1003}"}}],"created":1798203568,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":86,"total_tokens":104,"prompt_tokens_details":{"cached_tokens":67}},"id":"chatcmpl-KxDkf3em3td0oVfyDqSafEJZLqvfBhYy","timings":{"cache_n":67,"prompt_n":19,"prompt_ms":1088.405,"prompt_per_token_ms":57.284473684210525,"prompt_per_second":17.456737152071153,"predicted_n":18,"predicted_ms":1404.467,"predicted_per_token_ms":78.02594444444445,"predicted_per_second":12.816249865607379}}
    timeline: "0ms sent 578, 2512ms head 200, 2512ms body 659"
complete: true
