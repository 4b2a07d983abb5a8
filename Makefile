PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint check-wheel bench accuracy

demo: .venv/demo
	$(BIN)/modecast demo

test: .venv/dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-wheel: | $(BIN)/pip
	$(BIN)/python tools/check_wheel.py

bench: .venv/demo
	$(BIN)/modecast bench
	$(BIN)/modecast bench --runtime micropython

accuracy: .venv/dev
	$(BIN)/python tools/accuracy.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# A stamp for each extra that is installed.
.venv/demo .venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$(@F)]"
	touch $@
