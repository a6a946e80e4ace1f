PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2 --dist worksteal

# pip compiles nothing here, as most files are never imported. Python must then keep what it
# compiles, or each process reads all of torch from source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run setup test quick lint spacy

run: .venv/.set-up
	$(BIN)/rncrf serve $(ARGS)

setup: .venv/.installed
	$(BIN)/rncrf setup $(ARGS)

test: .venv/.installed-dev node_modules/.installed spacy
	node --test tests/pages/labeller/js/*.test.js
	$(PYTEST) $(ARGS)

quick: .venv/.installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome ci --error-on-warnings
	node scripts/check_types.js

spacy: .venv/.installed
	$(BIN)/python -m rncrf.parsers.install_spacy

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python scripts/install_cpu_torch.py
	$(BIN)/pip install --no-compile -e .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install --no-compile -e '.[dev]'
	touch $@

node_modules/.installed: package.json package-lock.json
	@type npm >/dev/null || { echo 'The checks need Node.js 20 or later, with npm.'; exit 1; }
	npm ci --engine-strict --no-audit --no-fund
	touch $@

.venv/.set-up: .venv/.installed
	@$(BIN)/rncrf setup || echo 'Starting without what is missing. `make setup` tries again.'
	@touch $@
