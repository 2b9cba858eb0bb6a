PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: run test test-quick test-slurm golden golden-renew lint browser install

run: $(READY)
	ISOGLOSS_BRIEF=1 $(BIN)/snakemake --cores all

test: lint browser
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup --ignore tests/slurm

# All that starts no workflow, browser or transformer, and reads no real corpus.
test-quick: $(READY)
	ISOGLOSS_DATA= OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile -m "not slow" \
		--ignore tests/neural --ignore tests/workflow --ignore tests/slurm

# Needs root or sudo, and installs SLURM with apt if it is missing.
test-slurm: $(READY)
	tests/slurm/cluster.sh $(BIN)/pytest -p no:cacheprovider tests/slurm

# Compare every score with tests/golden/scores.tsv, or pin them anew. Both need ISOGLOSS_DATA.
golden-renew: RENEW := --write
golden golden-renew: $(READY)
	$(BIN)/pip install --quiet fasttext==0.9.3
	PYTHONPATH=tests:benchmarks $(BIN)/python tests/golden/golden.py $(RENEW)
	$(BIN)/python benchmarks/accuracy.py $(RENEW)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

# The map page's test drives Chromium, and skips where there is none and we may not install it.
browser:
	if ! command -v chromium && command -v apt-get && [ "$$(id -u)" = 0 ]; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium; fi

install: $(READY)

$(READY): pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
