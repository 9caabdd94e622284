# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T13:14:54Z"
sources:
  sh on vm:
    name: sh
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: /usr/bin/sh
    sha256: f5adb8bf0100ed0f8c7782ca5f92814e9229525a4b4e0d401cf3bea09ac960a6
origin: captured
redaction: 1
recipe:
  - capture: run
    argv: [sh, -c, 'printf "Password: "; read p; echo done >out']
    stdin: true
    pty: true
    watch: [out]
seal: sha256:8768feaefcb0d8332d6b48dab4fbeda3c01a4d00184c52cb8e9c02492995dfd2
interactions:
  - kind: process
    captured_at: "2026-12-25T13:14:54Z"
    source: sh on vm
    redacted: ["secret:password"]
    request:
      argv: [sh, -c, 'printf "Password: "; read p; echo done >out']
      terminal: "80x24"
      merged: true
      streamed: true
    stdin: |
      <secret:password>
    outcome:
      exit_code: 0
      watched:
        - path: out
          before: ""
          changes:
            - path: "."
              change: created
              type: file
              mode: "644"
              digest: file:d117fa006ba92085
              content: |
                done
    stdout: "Password: <secret:password>\r\n"
    timeline: "11ms stdout 10, 183ms stdin 18, 183ms stdout 19"
complete: true
