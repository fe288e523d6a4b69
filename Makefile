# Each target sets up what it needs in .venv. It takes Python 3.11 or later with its headers, and a C++ compiler.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
CPP = $(wildcard cpp/*.cpp cpp/*/*.cpp cpp/*/*.h)
INSTALL = $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: demo test lint format

demo: $(VENV)/.runtime
	$(BIN)/edge run --source demo

test: $(VENV)/.development
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest $(PYTEST_FLAGS)

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

format: $(VENV)/.development
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/clang-format -i $(CPP)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# Python files are used in place; a change in cpp/ builds the extension again.
$(VENV)/.runtime: pyproject.toml cpp/CMakeLists.txt $(CPP) | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

# PyTorch goes first, or litert-torch would choose a build of it.
$(VENV)/.development: pyproject.toml cpp/CMakeLists.txt $(CPP) | $(BIN)/pip
	$(INSTALL) "$$(grep -o 'torch==[0-9.]*' pyproject.toml | head -n 1)"
	$(INSTALL) --editable '.[test,train,evaluate,lint,packaging]'
	touch $@ $(VENV)/.runtime
