# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T12:13:51Z"
sources:
  inbound POST /whatsapp on vm:
    name: inbound POST /whatsapp
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    commit: c203e89fd613bb52bf35762b748e6fc601f6cc54
origin: captured
redaction: 1
journals: ["6b2e5dff05d1dad6"]
recipe:
  - capture: inbound
    port: "18090"
    distinct: true
    timeout: "3"
seal: sha256:7aca0fd391d69a6cf814a2fe4f21696b43ae50bbf736e3cab72246b012723627
interactions:
  - kind: inbound
    captured_at: "2026-12-25T12:13:51Z"
    source: inbound POST /whatsapp on vm
    redacted: ["mask:phone", "secret:x-hub-signature-256"]
    request:
      method: POST
      path: /whatsapp
      headers: |
        Accept-Encoding: identity
        Content-Length: 127
        Host: 127.0.0.1:18090
        User-Agent: Python-urllib/3.11
        Content-Type: application/json
        X-Hub-Signature-256: <secret:x-hub-signature-256>
        Connection: close
    body: '{"id": "db038b93acea4295a874ad42fd2652cd", "from": "16719988001@s.whatsapp.net", "at": 1798200831, "text": "Is the shop open?"}'
    outcome: {}
    timeline: "0ms body 127"
  - kind: inbound
    captured_at: "2026-12-25T12:13:51Z"
    source: inbound POST /whatsapp on vm
    redacted: ["mask:phone", "secret:x-hub-signature-256"]
    request:
      method: POST
      path: /whatsapp
      headers: |
        Accept-Encoding: identity
        Content-Length: 121
        Host: 127.0.0.1:18090
        User-Agent: Python-urllib/3.11
        Content-Type: application/json
        X-Hub-Signature-256: <secret:x-hub-signature-256>
        Connection: close
    body: '{"id": "c7e00f2b491d476bb517c08bf72568ef", "from": "226856999042144@lid", "at": 1798200831, "text": "Where is my order?"}'
    outcome: {}
    timeline: "0ms body 121"
complete: true
