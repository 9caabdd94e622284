# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.
fieldtape: 1
captured_at: "2026-12-25T11:46:51Z"
sources:
  git 2.39.5 on vm:
    name: git
    version: "2.39.5"
    host: vm
    os: Linux 7.3.0-fc-v793 x86_64
    container: docker
    executable: /usr/bin/git
    sha256: "2540879925a6881e3877ff7e3330746ba3027b04edf16a3a12dccd1644c4f32d"
    commit: eb39874bc2d38f8c7e3844256d69b334a5f4c8d3
origin: captured
redaction: 1
recipe:
  - pytest: "tests/test_programs.py::test_git_stages_one_hunk_of_two"
seal: sha256:a571bc1955935ff9f3bfb29e0da02c7feebf8625a069657ea7286dfdf84754c9
interactions:
  - kind: process
    captured_at: "2026-12-25T11:46:51Z"
    source: git 2.39.5 on vm
    site: tests/test_programs.py:48
    redacted: ["path:pytest"]
    request:
      argv: [git, init, -q]
      cwd: "<path:pytest>/test_git_stages_one_hunk_of_tw0"
    outcome:
      exit_code: 0
  - kind: process
    captured_at: "2026-12-25T11:46:51Z"
    source: git 2.39.5 on vm
    site: tests/test_programs.py:48
    redacted: ["path:pytest"]
    request:
      argv: [git, add, notes]
      cwd: "<path:pytest>/test_git_stages_one_hunk_of_tw0"
    outcome:
      exit_code: 0
  - kind: process
    captured_at: "2026-12-25T11:46:51Z"
    source: git 2.39.5 on vm
    site: tests/test_programs.py:55
    redacted: ["path:pytest"]
    request:
      argv: [git, add, -p]
      terminal: "80x24"
      merged: true
      streamed: true
      cwd: "<path:pytest>/test_git_stages_one_hunk_of_tw0"
    stdin: |
      y
      n
    outcome:
      exit_code: 0
    stdout:
      - "\e[1mdiff --git a/notes b/notes\e[m\r\n"
      - "\e[1mindex 228d2be..07d34e9 100644\e[m\r\n"
      - "\e[1m--- a/notes\e[m\r\n"
      - "\e[1m+++ b/notes\e[m\r\n"
      - "\e[36m@@ -1,4 +1,4 @@\e[m\r\n"
      - "\e[31m-first\e[m\r\n"
      - "\e[32m+\e[m\e[32mFIRST\e[m\r\n"
      - " the same\e[m\r\n"
      - " the same\e[m\r\n"
      - " the same\e[m\r\n"
      - "\e[1;34m(1/2) Stage this hunk [y,n,q,a,d,j,J,g,/,e,?]? \e[my\r\n"
      - "\e[36m@@ -9,4 +9,4 @@\e[m \e[mthe same\e[m\r\n"
      - " the same\e[m\r\n"
      - " the same\e[m\r\n"
      - " the same\e[m\r\n"
      - "\e[31m-last\e[m\r\n"
      - "\e[32m+\e[m\e[32mLAST\e[m\r\n"
      - "\e[1;34m(2/2) Stage this hunk [y,n,q,a,d,K,g,/,e,?]? \e[mn\r\n"
      - "\r\n"
    timeline: "24ms stdout 277, 75ms stdin 2, 75ms stdout 178, 127ms stdin 2, 127ms stdout 5"
  - kind: process
    captured_at: "2026-12-25T11:46:51Z"
    source: git 2.39.5 on vm
    site: tests/test_programs.py:48
    redacted: ["path:pytest"]
    request:
      argv: [git, diff]
      cwd: "<path:pytest>/test_git_stages_one_hunk_of_tw0"
    outcome:
      exit_code: 0
    stdout: |
      diff --git a/notes b/notes
      index b8c2815..07d34e9 100644
      --- a/notes
      +++ b/notes
      @@ -9,4 +9,4 @@ the same
       the same
       the same
       the same
      -last
      +LAST
    timeline: "4ms stdout 148"
complete: true
