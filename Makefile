# Every target sets up what it needs in .venv, with Python 3.11 to 3.13.
PYTHON ?= python3
OUTPUTS ?= outputs
RUN = .venv/bin/python
PINNED = -m pip install --quiet --constraint constraints.txt

.PHONY: demo reproduce carracing table figures compare report test test-cluster test-windows test-arm test-lowest bench

demo: .venv/.core  ## a small sweep of the six variants, with its table and figures
	$(RUN) -m rl_sweeps experiment=demo "outputs='$(OUTPUTS)/demo'"
	$(RUN) -m rl_sweeps.analysis table "$(OUTPUTS)/demo"
	$(RUN) -m rl_sweeps.analysis figures "$(OUTPUTS)/demo"

reproduce: .venv/.core  ## all 120 runs of Table 1
	$(RUN) -m rl_sweeps experiment=table1 "outputs='$(OUTPUTS)'"
	@$(MAKE) --no-print-directory table figures

carracing: .venv/.all  ## the CarRacing paper's agent and a random one, then ours
	$(RUN) -m rl_sweeps -m experiment=carracing_paper learner=carracing_paper,random \
		"outputs='$(OUTPUTS)'"
	$(RUN) -m rl_sweeps -m env=carracing 'seed=range(3)' "outputs='$(OUTPUTS)'"
	@$(MAKE) --no-print-directory table figures

table figures compare report: .venv/.core  ## summarise what is stored
	@$(RUN) -m rl_sweeps.analysis $@ "$(OUTPUTS)"

test: .venv/.all
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy
	$(RUN) -m pytest -q --numprocesses 2 --dist loadfile

test-cluster: .venv/.all  ## needs root, and Debian's slurm-wlm and munge
	tests/cluster/with_slurm.sh $(RUN) -m pytest -q tests/cluster/on_slurm.py

test-windows test-arm: .venv/.all  ## under Wine or QEMU; needs root on Debian, and micromamba
	tests/platforms/$(@:test-%=%).sh

test-lowest:  ## with the oldest libraries that we allow; needs Python 3.11
	PYTHON=$(PYTHON) tests/platforms/lowest.sh

bench: .venv/.all .venv-peers/.all  ## CASES=... picks some; see docs/results/performance.md
	$(RUN) -m benchmarks $(CASES)

.venv/.core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(RUN) $(PINNED) --editable .
	touch $@

# PyTorch goes in first, so that nothing else chooses its version.
.venv/.all: .venv/.core constraints.txt
	$(RUN) $(PINNED) torch
	$(RUN) $(PINNED) --editable '.[dev]'
	touch $@

.venv-peers/.all: benchmarks/peer-requirements.txt constraints.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(PINNED) torch
	.venv-peers/bin/python $(PINNED) --requirement $<
	touch $@
