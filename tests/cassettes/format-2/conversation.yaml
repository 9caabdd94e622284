# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 2
captured_at: "2026-12-30T03:33:30Z"
sources:
  "127.0.0.1:18092":
    name: "127.0.0.1:18092"
    server: "127.0.0.1:18092"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
  echo:
    name: echo
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: /usr/bin/echo
    sha256: a049fb47554c6cde2ee452e5d87f6386abb63af7cdcae9cd0dc99fc80e0bcf35
origin: captured
redaction: 3
recipe:
  - python: record.py:4
runs:
  - "calls 0-2; at 2026-12-30T03:33:30Z; seconds 0*3; ended_ms 687 699 718; tape_ms -19 -*2; env_digest 25af"
seal: sha256:20400688151de6984a532b0fafc9dd488215f74ccf7875b4b969a6166776c2cd
interactions:
  - kind: http
    source: "127.0.0.1:18092"
    site: record.py:6
    request:
      method: POST
      url: http://127.0.0.1:18092/echo
      headers: |
        Host: 127.0.0.1:18092
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: <length>
      chosen_by: code
    sent:
      wrapped: |
        {"system": "Rule 0: be brief, and be kind to the customer.\n
        Rule 1: be brief, and be kind to the customer.\n
        Rule 2: be brief, and be kind to the customer.\n
        Rule 3: be brief, and be kind to the customer.\n
        Rule 4: be brief, and be kind to the customer.\n
        Rule 5: be brief, and be kind to the customer.\n
        Rule 6: be brief, and be kind to the customer.\n
        Rule 7: be brief, and be kind to the customer.\n
        ", "messages": [
        {"content": "one"}]}
    outcome:
      status: 200
      reason: OK
      headers: |
        Content-Length: 432
    body:
      wrapped: |
        {"system": "Rule 0: be brief, and be kind to the customer.\n
        Rule 1: be brief, and be kind to the customer.\n
        Rule 2: be brief, and be kind to the customer.\n
        Rule 3: be brief, and be kind to the customer.\n
        Rule 4: be brief, and be kind to the customer.\n
        Rule 5: be brief, and be kind to the customer.\n
        Rule 6: be brief, and be kind to the customer.\n
        Rule 7: be brief, and be kind to the customer.\n
        ", "messages": [
        {"content": "one"}]}
    timeline: "50ms sent rest, 7ms head 200, 8ms body rest"
  - kind: http
    source: "127.0.0.1:18092"
    site: record.py:6
    request:
      method: POST
      url: http://127.0.0.1:18092/echo
      headers: |
        Host: 127.0.0.1:18092
        Accept: */*
        Accept-Encoding: gzip, deflate, br, zstd
        Connection: keep-alive
        User-Agent: python-httpx/0.29.0
        Content-Length: <length>
      chosen_by: code
    sent:
      - same: lines 1-9 of 1 call back
      - wrapped: |
          {"content": "one"},
           {"content": "two"}]}
    outcome:
      status: 200
      reason: OK
      headers: |
        Content-Length: 452
    body:
      wrapped: |
        {"system": "Rule 0: be brief, and be kind to the customer.\n
        Rule 1: be brief, and be kind to the customer.\n
        Rule 2: be brief, and be kind to the customer.\n
        Rule 3: be brief, and be kind to the customer.\n
        Rule 4: be brief, and be kind to the customer.\n
        Rule 5: be brief, and be kind to the customer.\n
        Rule 6: be brief, and be kind to the customer.\n
        Rule 7: be brief, and be kind to the customer.\n
        ", "messages": [
        {"content": "one"},
         {"content": "two"}]}
    timeline: "1ms sent rest, 10ms head 200, 10ms body rest"
  - kind: process
    source: echo
    site: record.py:7
    request:
      argv:
        - echo
        - "word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word \
          word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word "
    outcome:
      exit_code: 0
    stdout:
      wrapped_line: "word word word word word word word word word word word word word word word word word word word word word word word word\n\
        \x20word word word word word word word word word word word word word word word word word word word word word word word word\n\
        \x20word word word word word word word word word word word word word word word word word word word word word word word word\n\
        \x20word word word word word word word word word word word word word word word word word word word word word word word word\n\
        \x20word word word word word word word word word word word word word word word word word word word word word word word word\n\
        \x20word word word word word word word word word word word word word word word word word word word word word word word word\n\
        \x20word word word word word word word word word word word word word word word word word word word word word word word word\n\
        \x20word word word word word word word word word word word word word word word word word word word word word word word word\n\
        \x20word word word word word word word word \n"
    timeline: "12ms stdout rest"
complete: true
