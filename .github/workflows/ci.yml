name: CI
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0  # a test runs the last release, from this repository's history
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      # Root, because the script installs Debian packages and the tests change files' owners.
      - run: sudo env "PATH=$PATH" CI=true bash .ci/run
