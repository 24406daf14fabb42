# Needs Python 3.11 to 3.14. Choose one with: make PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
VENV := .venv/.installed
PEERS := .venv-peers/.installed
LINGAM := .venv-lingam/.installed
TOPIC := .venv-topic/.installed
BNLEARN := .venv-r/.installed
# Tests run side by side, so each keeps to one thread.
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest

.PHONY: help venv peers lingam topic bnlearn reproduce quick leaderboard figures docs test lint \
	check-results test-end-to-end test-peers test-install test-oldest test-slurm benchmark scaling pins

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "%-14s%s\n", $$1, $$2}'

venv: $(VENV) ## build .venv from the pinned versions

peers: $(PEERS) ## build .venv-peers: this package with cdt, gCastle, causal-learn, DAGMA and FLOP

lingam: $(LINGAM) ## build .venv-lingam, the `python:` of direct_lingam, resit and cam_uv

topic: $(TOPIC) ## build .venv-topic, the `python:` of topic

bnlearn: $(BNLEARN) ## build .venv-r with micromamba: R and bnlearn, on which test-peers runs cdt's classes

reproduce: $(VENV) ## run the paper's study into results/paper, and print Tables 3 and 6
	$(BIN)/score bench paper
	@for table in table3 table6; do echo; cat results/paper/tables/$$table.md; done

quick: $(VENV) ## run the same methods on small graphs into results/quick
	$(BIN)/score bench quick

leaderboard: $(PEERS) $(LINGAM) $(TOPIC) ## add the scenarios that results/leaderboard lacks, or the next SCENARIOS=N
	.venv-peers/bin/python studies/leaderboard_parts.py $(SCENARIOS)

figures: $(VENV) ## redraw every study in results/ from its runs.csv, with no fitting
	@for runs in results/*/runs.csv; do $(BIN)/score figures "$$(dirname "$$runs")" || exit; done

docs: $(VENV) ## rewrite the tables in README.md and docs/ from results/
	$(BIN)/python docs/tables.py

test: $(VENV) ## run the tests
	$(PYTEST) -n auto --maxprocesses 8 --dist worksteal

lint: $(VENV) ## check style, layers and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy score docs/tables.py studies/leaderboard_parts.py
	@# baselines/score.py would hide the package, hence the explicit bases.
	$(BIN)/mypy --explicit-package-bases baselines generators metrics

check-results: $(VENV) ## verify results/paper, and check that no table in the docs is stale
	$(BIN)/score verify results/paper
	$(BIN)/python docs/tables.py --check

test-end-to-end: $(VENV) ## run whole studies through Snakemake: failures, kills, targets and modules
	$(PYTEST) -n auto --maxprocesses 8 --dist worksteal tests/end_to_end

test-peers: $(PEERS) $(LINGAM) $(TOPIC) ## test the wrappers on the real packages
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 .venv-peers/bin/python -m pytest tests/peers

test-install: $(VENV) ## install from a wheel and from a git URL, and run studies outside the checkout
	$(PYTEST) tests/install

test-oldest: $(VENV) ## run the tests on the oldest versions that pyproject.toml allows
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-oldest
	$(BIN)/uv pip install --quiet --python .venv-oldest --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv-oldest hypothesis pytest scikit-learn
	$(subst $(BIN),.venv-oldest/bin,$(PYTEST))

test-slurm: $(VENV) ## run `quick` through a private one-node SLURM, and compare with a local run
	@# They mostly wait, so each gets a process and a cluster of its own.
	$(PYTEST) -n 3 --dist loadgroup tests/slurm

benchmark: $(VENV) ## time the methods beside their peers (those of test-peers, once it has run)
	$(firstword $(wildcard .venv-peers/bin/python) $(BIN)/python) benchmarks/run.py

scaling: $(VENV) ## measure time and memory against d and n
	$(BIN)/python benchmarks/scaling.py

pins: $(VENV) ## bring requirements.txt in line with pyproject.toml
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra test --extra slurm --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o requirements.txt

define install
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed: set PYTHON")'
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check $(1)
	@touch $@
endef

$(VENV): requirements.txt pyproject.toml
	$(call install,-r requirements.txt --editable .)

$(PEERS): requirements.txt peers/requirements.txt pyproject.toml
	$(call install,-r requirements.txt -r peers/requirements.txt --editable .)

$(LINGAM): peers/requirements-lingam.txt
	$(call install,-r peers/requirements-lingam.txt)

$(TOPIC): peers/requirements-topic.txt
	$(call install,-r peers/requirements-topic.txt)

$(BNLEARN): peers/requirements-r.txt
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge --file $<
	@touch $@
