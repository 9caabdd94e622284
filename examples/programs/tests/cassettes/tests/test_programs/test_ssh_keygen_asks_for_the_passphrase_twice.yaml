# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T11:46:50Z"
sources:
  ssh-keygen on vm:
    name: ssh-keygen
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: /usr/bin/ssh-keygen
    sha256: "2843cd46c617cf771c32e6f8a2a11585d83510ec528e3aeff8f7a7f0445420ba"
    commit: eb39874bc2d38f8c7e3844256d69b334a5f4c8d3
origin: captured
redaction: 1
recipe:
  - pytest: "tests/test_programs.py::test_ssh_keygen_asks_for_the_passphrase_twice"
seal: sha256:834be1480be32e7739ac3d54489dc648413281cab909eb8372f872b09d99e950
interactions:
  - kind: process
    captured_at: "2026-12-25T11:46:50Z"
    source: ssh-keygen on vm
    site: tests/test_programs.py:35
    redacted: ["path:pytest", "secret:password"]
    request:
      argv: [ssh-keygen, -t, ed25519, -C, demo, -f, key]
      terminal: "80x24"
      merged: true
      streamed: true
      cwd: "<path:pytest>/test_ssh_keygen_asks_for_the_p0"
    stdin: |
      <secret:password>
      <secret:password>
    outcome:
      exit_code: 0
    stdout:
      - "Generating public/private ed25519 key pair.\r\n"
      - "Enter passphrase (empty for no passphrase): \r\n"
      - "Enter same passphrase again: \r\n"
      - "Your identification has been saved in key\r\n"
      - "Your public key has been saved in key.pub\r\n"
      - "The key fingerprint is:\r\n"
      - "SHA256:y491E42LGSbsY3wWprzQZnJb5srwC25fVDTIzNHpH2w demo\r\n"
      - "The key's randomart image is:\r\n"
      - "+--[ED25519 256]--+\r\n"
      - "|         +.+o.   |\r\n"
      - "|          =.o.   |\r\n"
      - "|           ...   |\r\n"
      - "|       .   ..oE  |\r\n"
      - "|        S * oo.. |\r\n"
      - "|       * B = o.  |\r\n"
      - "|      = # X +    |\r\n"
      - "|     ..% # . .   |\r\n"
      - "|     ...Xoo      |\r\n"
      - "+----[SHA256]-----+\r\n"
    timeline: "15ms stdout 45, 16ms mode hidden, 16ms stdout 44, 67ms stdin 18, 67ms mode echo, 67ms stdout 2, 67ms mode hidden, 67ms stdout 29, 118ms stdin 18, 119ms mode echo, 119ms stdout 2, 311ms stdout 430"
complete: true
