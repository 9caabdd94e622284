name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  make:
    name: make ${{ matrix.targets }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", targets: demo lint }
          - { python: "3.11", targets: test-pythons PYTHONS=3.11 }
          - { python: "3.12", targets: test-pythons PYTHONS=3.12 }
          - { python: "3.13", targets: test-pythons PYTHONS=3.13 }
          - { python: "3.14", targets: test-pythons PYTHONS=3.14 }
          - { python: "3.11", targets: test-cold }
          - { python: "3.11", targets: test-oldest }
          - { python: "3.11", targets: test-live }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v6
        with:
          node-version: "20"
      - name: Allow the user namespaces that unshare and bwrap need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The runner's image has Chromium, npm and conda.
      - name: Install the shells, and put conda on PATH
        if: matrix.targets == 'test-live'
        run: |
          sudo apt-get update
          sudo apt-get install --yes fish zsh
          echo "$CONDA/condabin" >>"$GITHUB_PATH"
      - run: make ${{ matrix.targets }}
