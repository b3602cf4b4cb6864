PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: demo test lint setup vsix test-editor

demo: setup
	$(BIN)/wilf prove examples/Identities.lean || test $$? -eq 1  # 1: one statement is false

test: setup
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

vsix: vscode-extension/node_modules/.package-lock.json
	cd vscode-extension && PYTHON=$(PYTHON) npm run --silent package

# Needs code-server and chromium on PATH.
test-editor: setup vsix
	cd vscode-extension && npm run --silent lint && PATH="$(abspath $(BIN)):$$PATH" npm test

vscode-extension/node_modules/.package-lock.json: vscode-extension/package-lock.json
	cd vscode-extension && npm ci --ignore-scripts --no-audit --no-fund

# Finds or installs Lean, and builds the Lean side into the user's cache.
setup: $(INSTALLED)
	$(BIN)/wilf doctor

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
