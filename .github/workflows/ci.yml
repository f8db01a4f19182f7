# Each job calls a script that also runs on your own machine. See CONTRIBUTING.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # A vulnerability can be published while the code stands still.
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Tests
            command: scripts/test
          - name: Race detector
            command: scripts/test-race
          - name: Static checks
            command: scripts/lint
          - name: API of the last release
            command: scripts/check-api
          - name: Install from outside
            command: scripts/check-install
          - name: govulncheck
            command: scripts/check-vulns
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # check-api reads the last release, and check-install pushes the history.
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          check-latest: true # govulncheck also judges the standard library.
          cache-dependency-path: "**/go.sum"
      - run: ${{ matrix.command }}
