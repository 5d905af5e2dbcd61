name: Conductor
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install github.com/conductor/conductor/cmd/conductor@VERSION
      - run: conductor check --strict --format github defs/
      # To pin the prompts, run `conductor check --record recordings` and commit that folder.
      - if: hashFiles('recordings/*.json') != ''
        run: conductor check --strict --format github --replay recordings defs/
