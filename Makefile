# Every target sets up what it needs in .venv, with Python 3.15.
PYTHON ?= python3
# EnvPool, which the benchmarks race, does not install on 3.15.
PEER_PYTHON ?= python3.14
OUTPUTS ?= outputs
RUN = .venv/bin/python
INSTALL = -m pip install --quiet
PYTEST = -m pytest -q --numprocesses 2 --dist loadfile

.PHONY: demo reproduce carracing table figures compare report test test-cluster test-windows test-arm test-lowest bench

demo: .venv/.core  ## a small sweep of the six variants, with its table and figures
	$(RUN) -m rl_sweeps experiment=demo "outputs='$(OUTPUTS)/demo'"
	$(RUN) -m rl_sweeps.analysis table "$(OUTPUTS)/demo"
	$(RUN) -m rl_sweeps.analysis figures "$(OUTPUTS)/demo"

reproduce: .venv/.core  ## all 120 runs of Table 1
	$(RUN) -m rl_sweeps experiment=table1 "outputs='$(OUTPUTS)'"
	@$(MAKE) --no-print-directory table figures

carracing: .venv/.all  ## the CarRacing paper's agent and a random one, then our two
	$(RUN) -m rl_sweeps -m experiment=carracing_paper learner=carracing_paper,random \
		"outputs='$(OUTPUTS)'"
	$(RUN) -m rl_sweeps -m env=carracing,carracing_continuous 'seed=range(3)' "outputs='$(OUTPUTS)'"
	@$(MAKE) --no-print-directory table figures

table figures compare report: .venv/.core  ## summarise what is stored
	@$(RUN) -m rl_sweeps.analysis $@ "$(OUTPUTS)"

test: .venv/.all
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy
	$(RUN) $(PYTEST)

test-cluster: .venv/.all  ## needs root, and Debian's slurm-wlm and munge
	tests/cluster/with_slurm.sh $(RUN) -m pytest -q tests/cluster/on_slurm.py

test-windows test-arm: .venv/.all  ## under Wine or QEMU; needs root on Debian, and micromamba
	tests/platforms/$(@:test-%=%).sh

test-lowest:  ## with the oldest libraries that we allow
	$(PYTHON) -m venv --clear .venv-lowest
	$(call install_with_box2d,.venv-lowest,--resolution lowest-direct --requirement pyproject.toml \
		--extra all --extra box2d --extra minatar --extra mujoco)
	$(call install_with_box2d,.venv-lowest,--editable '.[dev]') # adds the tools, and upgrades nothing
	.venv-lowest/bin/python $(PYTEST)

bench: .venv/.all .venv-peers/.all  ## CASES=... picks some; see docs/results/performance.md
	$(RUN) -m benchmarks $(CASES)

.venv/.core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(RUN) $(INSTALL) --editable .
	touch $@

.venv/.all: pyproject.toml
	$(PYTHON) -m venv .venv
	$(call install_with_box2d,.venv,--editable '.[dev]')
	touch $@ .venv/.core

.venv-peers/.all: benchmarks/peer-requirements.txt
	$(PEER_PYTHON) -m venv .venv-peers
	$(call install_with_box2d,.venv-peers,--requirement $<)
	touch $@

# Box2D comes only as source, and does not declare that it needs SWIG. uv builds it while it
# fetches PyTorch, which saves minutes.
define install_with_box2d
	$(1)/bin/python $(INSTALL) setuptools swig uv
	. $(1)/bin/activate && uv pip install --quiet --system-certs --compile-bytecode \
		--no-build-isolation-package box2d-py $(2)
endef
