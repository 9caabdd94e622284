# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T13:05:57Z"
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
  - pytest: "tests/test_agent.py::test_it_takes_three_turns[good]"
seal: sha256:3ee8adf3a5f9ad5d59a593436b23f8e3fac96d5e19b3af78ffd82a33d986b958
interactions:
  - kind: process
    captured_at: "2026-12-25T13:05:57Z"
    source: python 3.11.7 on vm
    site: agent.py:45
    redacted: ["path:project", "path:pytest"]
    request:
      argv: [python, "<path:project>/shop.py"]
      streamed: true
      cwd: "<path:pytest>/test_it_takes_three_turns_good0"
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
    timeline: "4ms stdin 246, 1569ms stdout 331, 3799ms stdin 290, 3804ms stdout 328, 3808ms stdin 241, 3811ms stdout 1221, 5730ms stdin 290, 5734ms stdout 272, 8207ms stdin 284, 8212ms stdout 234, 8215ms stdin end"
  - kind: http
    captured_at: "2026-12-25T13:05:59Z"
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
        Content-Length: 661
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"tool\": \"lookup_order\",\n  \"order\": 1001\n}"}}],"created":1798203961,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":32,"prompt_tokens":41,"total_tokens":73,"prompt_tokens_details":{"cached_tokens":38}},"id":"chatcmpl-LUbEdG42G3hf935c3fChaOb818P5P3Ud","timings":{"cache_n":38,"prompt_n":3,"prompt_ms":228.179,"prompt_per_token_ms":76.05966666666667,"prompt_per_second":13.14757273894618,"predicted_n":32,"predicted_ms":1877.83,"predicted_per_token_ms":58.6821875,"predicted_per_second":17.040946198537675}}
    timeline: "0ms sent 410, 2122ms head 200, 2123ms body 661"
  - kind: http
    captured_at: "2026-12-25T13:06:01Z"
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
        Content-Length: 660
        Access-Control-Allow-Origin:
    body: |-
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"check_policy\", \"order\": 1001}"}}],"created":1798203963,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":23,"prompt_tokens":74,"total_tokens":97,"prompt_tokens_details":{"cached_tokens":38}},"id":"chatcmpl-r8DSa3kJK9DoGdMylT5lqZ3ZJnue3Oub","timings":{"cache_n":38,"prompt_n":36,"prompt_ms":517.118,"prompt_per_token_ms":14.36438888888889,"prompt_per_second":69.61660588105615,"predicted_n":23,"predicted_ms":1280.948,"predicted_per_token_ms":55.69339130434783,"predicted_per_second":17.95545174355243}}
    timeline: "0ms sent 511, 1819ms head 200, 1819ms body 660"
  - kind: http
    captured_at: "2026-12-25T13:06:03Z"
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
      {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\"tool\": \"refund\", \"order\": 1001}"}}],"created":1798203965,"model":"smol","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":90,"total_tokens":108,"prompt_tokens_details":{"cached_tokens":71}},"id":"chatcmpl-qQvuQHLHKQz62vkKwHd6vqZVQysvHtzX","timings":{"cache_n":71,"prompt_n":19,"prompt_ms":1173.025,"prompt_per_token_ms":61.738157894736844,"prompt_per_second":16.197438247266682,"predicted_n":18,"predicted_ms":1182.9,"predicted_per_token_ms":65.71666666666667,"predicted_per_second":15.216839969566319}}
    timeline: "0ms sent 589, 2374ms head 200, 2375ms body 657"
complete: true
