PYTHON ?= python3
OUT ?= reports

# The conda environment from environment.yml already holds everything; anywhere else, use .venv.
ifeq ($(notdir $(CONDA_PREFIX)),collinear)
RUN := python -m
else
RUN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)/python -m
READY := .venv/ready
endif

# The shell reads these from the environment, so that spaces, quotes and $ in them stay as typed.
override DATA := $(value DATA)
override TARGET := $(value TARGET)
override OUT := $(value OUT)
export DATA TARGET OUT

.PHONY: report test lint lab bench calibrate

report: $(READY)
ifeq ($(strip $(DATA)),)
	@$(RUN) collinear_utils.cli build notebooks --out="$$OUT" $(if $(FORCE),--force)
else
	@$(RUN) collinear_utils.cli report --target="$$TARGET" --out="$$OUT" -- "$$DATA"
endif

test: $(READY)
	$(RUN) pytest -q

lint: $(READY)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

lab: $(READY)
	$(RUN) jupyterlab $(LAB_OPTIONS)

bench: $(READY)
	$(RUN) pip install -q -c constraints.txt -e ".[bench]"
	$(RUN) benchmarks.speed $(JOBS)

calibrate: $(READY)
	$(RUN) pip install -q -c constraints.txt -e ".[bench]"
	$(RUN) benchmarks.intervals
	$(RUN) benchmarks.advice
	$(RUN) benchmarks.calibration

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(RUN) pip install -q -c constraints.txt -e ".[dev]"
	$(RUN) collinear_utils.results.warm_up
	@touch $@
