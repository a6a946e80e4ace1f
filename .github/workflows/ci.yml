name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: |
            requirements.txt
            pyproject.toml
      - uses: actions/setup-node@v5
        with:
          node-version: "20"
          cache: npm
      - name: Keep the encoder between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/hub
          key: encoder-${{ hashFiles('rncrf/model/settings.py') }}
          restore-keys: encoder-
      - name: Get the programs without which some tests would skip
        run: |
          type nginx || { sudo apt-get update && sudo apt-get install -y nginx-light; }
          type chromium openssl
      - run: make lint
      # The tests on SemEval skip here, as that data is not ours to redistribute.
      - run: make test
