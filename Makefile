PYTHON ?= python3
BIN := .venv/bin
SNAKEFILES := Snakefile rules

.PHONY: demo test test-installs lint format lock

demo: .venv/installed
	$(BIN)/fewsplice demo

test: lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

# Builds new environments, so it needs the network and some minutes.
test-installs: .venv/installed
	$(BIN)/pytest tests/installs.py

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/snakefmt --check $(SNAKEFILES)
	$(BIN)/snakemake --lint

format: .venv/installed
	$(BIN)/ruff format
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/snakefmt $(SNAKEFILES)

# Needs uv. Keep the versions in envs/environment.yaml the same; a test checks that.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --output-file envs/requirements.txt

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
