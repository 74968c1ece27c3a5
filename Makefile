PYTHON ?= python3
OUT ?= reports

python_in = $(1)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)/python
NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
# Most modules are never imported, so they are left uncompiled, unless Python may not keep what it
# compiles: then every run would compile them again.
INSTALL := -m pip install -q --disable-pip-version-check $(if $(PYTHONDONTWRITEBYTECODE),,--no-compile)

# Makes an environment, unless a sound one is there. One from too old a Python is replaced.
define venv
@$(call python_in,$(1)) -c "import pip; $(NEW_ENOUGH)" 2>/dev/null || { \
  $(PYTHON) -c "$(NEW_ENOUGH)" 2>/dev/null || { \
    echo "Python 3.11 or later is needed, but $(PYTHON) gives: $$($(PYTHON) --version 2>&1)"; \
    echo "Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; } >&2; \
  $(PYTHON) -m venv --clear $(1); }
endef

# The conda environment from environment.yml holds what the reports, tests and JupyterLab need.
# Anywhere else, each target adds to .venv just the extra that it needs.
ifeq ($(notdir $(CONDA_PREFIX)),collinear)
PY := python
else
PY := $(call python_in,.venv)
READY := .venv/ready
endif
RUN := $(PY) -m
extra = $(if $(READY),$(READY)-$(1))
measuring = $(if $(READY),$(READY)-$(1),conda-$(1))

# The shell reads these from the environment, so that spaces, quotes and $ in them stay as typed.
override DATA := $(value DATA)
override TARGET := $(value TARGET)
override OUT := $(value OUT)
export DATA TARGET OUT

.PHONY: report test lint lab bench bench-jobs calibrate lowest pins

report: $(READY)
ifeq ($(strip $(DATA)),)
	@$(RUN) collinear_utils.cli build notebooks --out="$$OUT" $(if $(FORCE),--force)
else
	@$(RUN) collinear_utils.cli report --target="$$TARGET" --out="$$OUT" -- "$$DATA"
endif

test: $(call extra,test)
	$(RUN) pytest -q

lint: $(call extra,lint)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

lab: $(call extra,lab)
	$(RUN) jupyterlab $(LAB_OPTIONS)

bench: $(call measuring,bench) .venv/adelie/ready
	$(RUN) benchmarks.speed $(JOBS)

bench-jobs: $(call measuring,bench)
	$(RUN) benchmarks.jobs $(JOBS)

calibrate: $(call measuring,calibrate)
	$(RUN) benchmarks.intervals
	$(RUN) benchmarks.family_intervals
	$(RUN) benchmarks.double_selection
	$(RUN) benchmarks.predictions
	$(RUN) benchmarks.importance
	$(RUN) benchmarks.advice
	$(RUN) benchmarks.calibration

# Every study, with each lower bound in pyproject.toml as a pin. Those versions need Python 3.11.
lowest:
	$(call venv,.venv/lowest)
	sed -n 's/^    "\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > .venv/lowest/pins.txt
	$(call python_in,.venv/lowest) $(INSTALL) -c .venv/lowest/pins.txt -e .
	$(call python_in,.venv/lowest) -m collinear_utils.cli build notebooks --force --out=.venv/lowest/reports

# Needs uv. Pins that still fit stay as they are; UPGRADE=1 renews them all.
pins:
	uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 --no-annotate \
	  --custom-compile-command "make pins" $(if $(UPGRADE),--upgrade) -o constraints.txt

.venv/ready: pyproject.toml constraints.txt
	$(call venv,.venv)
	$(PY) $(INSTALL) -c constraints.txt -e .
	$(RUN) collinear_utils.results.warm_up
	@touch $@

.venv/ready-%: .venv/ready
	$(PY) $(INSTALL) -c constraints.txt -e ".[$*]"
	@touch $@

conda-%:
	$(PY) $(INSTALL) -e ".[$*]"

# adelie needs NumPy 1, so this peer has an environment of its own. The benchmark can do without it.
.venv/adelie/ready: | $(READY)
	$(RUN) venv $(@D)
	-$(call python_in,$(@D)) $(INSTALL) --only-binary :all: adelie==1.1.52 && touch $@
