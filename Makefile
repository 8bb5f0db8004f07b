PYTHON ?= python3
RUN := .venv/bin
DEV := .venv-dev/bin
BASELINE := protos/baseline.binpb
NTFY := $(or $(shell command -v ntfy),.tools/ntfy/bin/ntfy)

.PHONY: demo install test lint format proto proto-baseline test-browser test-install test-runtimes bench pins

demo: install  ## Play a good night and a bad one, on SQLite.
	@$(RUN)/python -m demo

install: .venv/installed  ## Put `linger` and `linger-server` in .venv/bin.

test: .venv-dev/installed  ## Run the tests on SQLite and PostgreSQL.
	$(DEV)/pytest -n 4 -m "not install and not runtimes and not browser"

test-browser: .venv-dev/installed  ## Drive the console in Chromium.
	$(DEV)/pytest -n 2 -m browser tests/console

test-install: .venv-dev/installed  ## Install both distributions elsewhere and run the main job.
	$(DEV)/pytest -m install tests/install

test-runtimes: .venv-dev/installed .tools/hermes/installed .tools/openclaw/installed  ## Run jobs under real Hermes, OpenClaw, cron and systemd.
	$(DEV)/pytest -n 2 -m runtimes tests/runtimes

.tools/hermes/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet hermes-agent==0.19.0
	@touch $@

.tools/openclaw/installed:
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) --channel conda-forge 'nodejs>=24.16,<25'
	PATH="$(CURDIR)/$(@D)/bin:$(PATH)" npm install --global --prefix $(CURDIR)/$(@D) \
		--ignore-scripts --no-audit --no-fund --loglevel error openclaw@2026.9.6
	@touch $@

lint: .venv-dev/installed  ## Check style, types, boundaries, the protos and their stubs.
	$(DEV)/ruff check
	$(DEV)/ruff format --check
	$(DEV)/mypy
	$(DEV)/lint-imports --no-logo
	$(DEV)/buf lint
	$(DEV)/buf format --diff --exit-code
	$(DEV)/buf breaking --against $(BASELINE)
	$(DEV)/python scripts/generate_stubs.py --check

format: .venv-dev/installed
	$(DEV)/ruff check --fix-only
	$(DEV)/ruff format
	$(DEV)/buf format --write

proto: .venv-dev/installed  ## Regenerate the stubs.
	$(DEV)/python scripts/generate_stubs.py

proto-baseline: .venv-dev/installed  ## Make today's protos the ones that must not be broken.
	$(DEV)/buf build --exclude-source-info --output $(BASELINE)

bench: .venv-dev/installed $(NTFY)  ## Measure Linger beside its peers. See docs/performance.md.
	PATH="$(PATH):$(CURDIR)/.tools/ntfy/bin" $(DEV)/python -m bench $(ARGS)

.tools/ntfy/bin/ntfy:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/ntfy --channel conda-forge ntfy=2.21

pins: .venv-dev/installed  ## Pin the dependencies of pyproject.toml. Add ARGS=--upgrade to move on.
	$(DEV)/uv pip compile $(PIN) pyproject.toml --output-file requirements/run.txt
	$(DEV)/uv pip compile $(PIN) pyproject.toml --group dev --constraint requirements/run.txt \
		--output-file requirements/dev.txt

PIN = --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins" $(ARGS)

.venv/installed: requirements/run.txt
.venv-dev/installed: requirements/dev.txt
.venv/installed .venv-dev/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Linger needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $(filter %.txt,$^) --editable .
	@touch $@
