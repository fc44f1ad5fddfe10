# Needs Python 3.11 or later and make. Everything else is installed into .tools/ and .venv/.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

# Trust the certificates that the system trusts, as behind a company's proxy.
export UV_SYSTEM_CERTS ?= 1
# Every part starts quickly, even where Python may not write bytecode itself.
export UV_COMPILE_BYTECODE ?= 1
# --inexact leaves alone what another target, or you, installed.
SYNC := UV_PROJECT_ENVIRONMENT=.venv $(UV) sync --quiet --frozen --inexact

.PHONY: serve test lint bench install install-dev

# Redis, the API and workers. Flags go in ARGS: make serve ARGS="--port 9000"
serve: install
	@exec $(BIN)/autok serve $(ARGS)

test: install-dev
	@sh tests/support/get_browsers.sh .tools/browsers $(BIN)/python
	@sh tests/support/get_postgres.sh .tools/postgres
	$(BIN)/python -c "from autok.warmup import warm_up; warm_up()"
	PATH="$$PATH:$(CURDIR)/.tools/browsers/bin:$(CURDIR)/.tools/postgres/bin" $(BIN)/pytest $(ARGS)

lint: install-dev
	$(UV) lock --check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# mealpy pins an old NumPy but runs on a current one, so it is not in the lock.
bench: $(UV)
	$(SYNC) --group bench
	$(UV) pip install --quiet --python .venv --no-deps mealpy opfunu
	$(BIN)/python -m benchmarks.speed $(ARGS)

install: $(UV)
	@echo "Installing what is missing into .venv"
	@$(SYNC) --no-dev

install-dev: $(UV)
	$(SYNC)
	@$(BIN)/python -m tests.support.s3

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet --disable-pip-version-check "uv>=0.14"
