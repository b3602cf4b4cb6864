PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: demo test lint setup

demo: setup
	$(BIN)/wilf prove examples/Identities.lean || test $$? -eq 1  # 1: one statement is false

test: setup
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Finds or installs Lean, and builds the Lean side into the user's cache.
setup: $(INSTALLED)
	$(BIN)/wilf doctor

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
