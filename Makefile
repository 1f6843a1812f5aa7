PYTHON ?= python3
BIN := .venv/bin

# Nothing that is started from here may reach a real AWS account.
export AWS_ACCESS_KEY_ID := testing
export AWS_SECRET_ACCESS_KEY := testing
export AWS_EC2_METADATA_DISABLED := true

.PHONY: demo test pytest simulate bench soak check-build lint install browser pin

demo: install
	$(BIN)/python examples/demo.py

# Side by side, because mypy keeps only one processor busy.
test: install
	$(MAKE) --no-print-directory -j2 lint pytest

pytest: browser
	$(BIN)/pytest -q -n auto

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

# The console's tests need a Chromium: one that is there, else the system's package, else Playwright's own.
browser: install
	@test -n "$$CHROMIUM" || command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { test "$$(id -u)" = 0 && apt-get update -qq \
			&& apt-get install -qq -y --no-install-recommends chromium fonts-liberation >/dev/null; } \
		|| $(BIN)/playwright install chromium

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: $(BIN)/uv pyproject.toml requirements-dev.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements-dev.txt -e .
	touch $@

pin: $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --group dev --universal \
		--python-version 3.11 --no-header --no-annotate -o requirements-dev.txt
	$(BIN)/uv pip compile --quiet --group bench -c requirements-dev.txt --universal \
		--python-version 3.11 --no-header --no-annotate -o requirements-bench.txt

SEEDS ?= 20000
simulate: install
	$(BIN)/python -m tests.simulation --seeds $(SEEDS)

.venv/bench: .venv/installed requirements-bench.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements-bench.txt
	touch $@

bench: .venv/bench
	$(BIN)/python -m benchmarks $(ROWS)

# Needs `sam` and python3.13 on PATH.
check-build: install
	$(BIN)/python -m tests.functions.built

MINUTES ?= 10
soak: .venv/bench
	$(BIN)/python -m benchmarks.soak --minutes $(MINUTES)
