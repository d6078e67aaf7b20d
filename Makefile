# Every target sets up .venv by itself. PYTHON picks the interpreter that it is made from.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: help demo test test-slow lint bench models setup

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-10s %s\n", $$1, $$2}' Makefile

demo: .venv/base ## Fly a simulated flight and write its report
	$(BIN)/waylight demo

setup: .venv/full ## Install everything, TensorFlow included, into .venv

test: .venv/full ## Run the tests
	$(BIN)/pytest -m "not slow"

test-slow: .venv/full ## Run the long tests: installs, full training, the study
	$(BIN)/pytest -m slow

lint: .venv/full ## Check style, types and the imports between packages
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/full ## Time each stage on this machine
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m waylight_bench.speed

models: .venv/full ## Train the shipped models again, from simulation
	$(BIN)/python -m waylight_bench.shipped_models

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Waylight needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Waylight into .venv ..."
	$(INSTALL) .
	@touch $@

.venv/full: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Waylight, TensorFlow and the test tools into .venv ..."
	$(INSTALL) '.[train,study,dev]'
	@touch .venv/base $@
