PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
MODELS := models/dialact_models

.PHONY: serve test lint restaurant meeting speech models bench

serve: $(VENV)/.installed
	@echo "To use the dialact command in another shell, first run: . $(BIN)/activate"
	$(BIN)/dialact serve

test: lint
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy

# Rebuilds a bundled model from its recipe, after `dialact fetch`: make restaurant, make meeting.
restaurant meeting: $(VENV)/.installed-train
	$(BIN)/dialact train $(MODELS)/recipes/$@.toml -o $(MODELS)/$@.dialact

speech: $(VENV)/.installed-train
	$(BIN)/python -m dialact_training.speech

models: speech restaurant meeting

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	touch $@
