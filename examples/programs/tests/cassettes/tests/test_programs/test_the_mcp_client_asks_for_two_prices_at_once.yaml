# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T11:46:48Z"
sources:
  python 3.11.7 on vm:
    name: python
    version: "3.11.7"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: "<path:tmp>/dev/bin/python"
    sha256: f1ee188b790e43cac8701a497db3c780abc4557ec9c5f55b0d11a49de3958347
    commit: eb39874bc2d38f8c7e3844256d69b334a5f4c8d3
origin: captured
redaction: 1
recipe:
  - pytest: "tests/test_programs.py::test_the_mcp_client_asks_for_two_prices_at_once"
seal: sha256:df85d51c2879461e21048b44f0e3d9e29ee952eb9c266a1bfc34d48b9e6d32f6
interactions:
  - kind: process
    captured_at: "2026-12-25T11:46:48Z"
    source: python 3.11.7 on vm
    site: tests/test_programs.py:26
    redacted: ["path:project"]
    request:
      argv: [python, "<path:project>/shop_server.py"]
      streamed: true
    stdin: |
      {"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"price","arguments":{"item":"apple"},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"price","arguments":{"item":"pear"},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":4,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
      {"jsonrpc":"2.0","id":5,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}}}
    outcome:
      exit_code: 0
    stdout: |
      {"jsonrpc":"2.0","id":1,"result":{"cacheScope":"private","capabilities":{"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"tools":{"listChanged":true}},"resultType":"complete","supportedVersions":["2026-07-28"],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":2,"result":{"content":[{"text":"40","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":40},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":3,"result":{"content":[{"text":"55","type":"text"}],"isError":false,"resultType":"complete","structuredContent":{"result":55},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":4,"result":{"cacheScope":"private","resultType":"complete","tools":[{"description":"What an item costs, in cents.","inputSchema":{"type":"object","properties":{"item":{"type":"string"}},"required":["item"]},"name":"price","outputSchema":{"properties":{"result":{"type":"integer"}},"required":["result"],"type":"object"}}],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
      {"jsonrpc":"2.0","id":5,"result":{"cacheScope":"private","resultType":"complete","tools":[{"description":"What an item costs, in cents.","inputSchema":{"type":"object","properties":{"item":{"type":"string"}},"required":["item"]},"name":"price","outputSchema":{"properties":{"result":{"type":"integer"}},"required":["result"],"type":"object"}}],"ttlMs":0,"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop","version":""}}}}
    timeline: "4ms stdin 246, 1495ms stdout 331, 1499ms stdin 569, 1507ms stdout 226, 1510ms stdin 241, 1511ms stdout 226, 1514ms stdin 241, 1516ms stdout 864, 1583ms stdin end"
complete: true
