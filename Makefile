# Each target sets up what it needs, in .venv and .tools. Only Python 3.11 or newer, git and make are assumed.
PYTHON ?= python3
CLIENT_VERSION = 2.1.358
BIN = .venv/bin

.PHONY: demo test lint docs bench bench-features bench-client bench-install client clean

demo: .venv/.base
	@$(BIN)/python -m examples.demo .demo

test: .venv/.dev client
	$(BIN)/python -m pytest --numprocesses auto $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	$(BIN)/mkdocs build --strict --quiet

# A regular install, since an editable one slows every start of Python.
bench-install: .venv/.dev
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-bench
	$(BIN)/uv pip install --quiet --python .venv-bench --compile-bytecode --reinstall-package memvault '.[semantic]' pytest

bench: bench-install
	.venv-bench/bin/python -m benchmarks.speed $(ARGS)

bench-features: bench-install
	.venv-bench/bin/python -m benchmarks.features $(ARGS)

bench-client: bench-install client
	.venv-bench/bin/python -m benchmarks.client $(ARGS)

# The end-to-end tests run the real Claude Code client. Without Node they are skipped, and say why.
client:
	@if command -v npm >/dev/null && ! .tools/node_modules/.bin/claude --version 2>/dev/null | grep -q '^$(CLIENT_VERSION) '; then \
		npm install --silent --no-audit --no-fund --prefix .tools @anthropic-ai/claude-code@$(CLIENT_VERSION); fi

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "memvault needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.base

clean:
	rm -rf .venv .venv-bench .tools .demo dist site
