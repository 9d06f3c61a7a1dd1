PYTHON ?= python$(shell cat .python-version)
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: repro test test-integration lint experiments setup cuda

repro: setup
	.venv/bin/dvc repro

# A file's tests share fixtures, so they run in one process. Idle OpenMP threads must not spin on a shared core.
JOBS ?= 2
PYTEST = OMP_WAIT_POLICY=passive .venv/bin/python -m pytest --numprocesses $(JOBS) --dist loadfile --max-worker-restart 0

test: setup
	$(PYTEST) -m "not integration"

# The slow tests, and those that need DVC, Dask, Chromium, fairseq or a pretrained model.
test-integration: setup
	$(PYTEST) -m integration

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# `dvc exp show` without constant columns and file hashes.
experiments: setup
	.venv/bin/dvc exp show --only-changed --drop '^(src|stages|inputs|data|models|metrics)/'

setup: .venv/installed

# PyPI's torch for Linux depends on gigabytes of CUDA libraries, so try the CPU build first: on pip's index,
# then on PyTorch's. If there is none, as on macOS, the requirements install PyPI's build.
PIP = .venv/bin/python -m pip install --quiet
TORCH_VERSION = $(shell sed -n 's/^torch==//p' requirements.txt)
CPU_TORCH = --no-deps torch==$(TORCH_VERSION)+cpu

.venv/installed: requirements.txt pyproject.toml .python-version
	$(PYTHON) -m venv $(if $(filter .python-version,$?),--clear) .venv
	test -e .venv/cuda || $(PIP) $(CPU_TORCH) 2>/dev/null \
	  || $(PIP) $(CPU_TORCH) --index-url https://download.pytorch.org/whl/cpu || true
	$(PIP) --requirement requirements.txt
	$(PIP) --no-deps --editable .
	.venv/bin/python -m compileall -q src stages
	.venv/bin/wahei install-gensim
	touch $@

# Replace the CPU build of torch by PyPI's, which has CUDA on Linux. `===` excludes the version's +cpu build.
cuda: setup
	$(PIP) torch===$(TORCH_VERSION)
	touch .venv/cuda
