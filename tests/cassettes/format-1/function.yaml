# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T13:18:55Z"
sources:
  statistics.mean on vm:
    name: statistics.mean
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
origin: captured
redaction: 1
recipe:
  - python: mk.py:11
seal: sha256:bdc316c1a0dbdcfa0098848cddfab8470422b250d03da7f23d22006dc36f6110
interactions:
  - kind: function
    captured_at: "2026-12-25T13:18:55Z"
    source: statistics.mean on vm
    site: mk.py:12
    request:
      function: statistics.mean
    arguments: |
      {"data": [1, 2]}
    outcome: {}
    result: |
      1.5
    timeline: "0ms arguments 17, 0ms result 4"
  - kind: function
    captured_at: "2026-12-25T13:18:55Z"
    source: statistics.mean on vm
    site: mk.py:13
    request:
      function: statistics.mean
    arguments: |
      {"data": []}
    outcome:
      raised: statistics:StatisticsError
    result: |
      {"$class": "statistics:StatisticsError", "$args": ["mean requires at least one data point"]}
    timeline: "0ms arguments 13, 0ms result 93"
complete: true
