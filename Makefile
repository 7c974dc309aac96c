PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test wheel-check

run: .venv/plain
	$(BIN)/hatesieve scan examples/comments.csv

test: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

# Installs the wheel outside the checkout, with no extra, and scans with it.
wheel-check: .venv/development
	$(BIN)/python tests/check_wheel.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/development: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt --editable ".[all]"
	touch $@
