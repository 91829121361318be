PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
DEMO := runs/demo

.PHONY: demo play test test-page test-kernels test-examples test-wheel test-interop lint lint-js types-js docs bench

# Train an opponent for two-player 13, measure it, and play against it.
demo: .venv/installed
	$(BIN)/python train.py thirteen --out $(DEMO) --resume
	$(BIN)/python evaluate.py thirteen $(DEMO)/opponent.safetensors --games 4000 \
		--vs random --vs greedy --vs heuristic --vs expert
	@if [ -t 0 ]; then $(BIN)/faceup play thirteen --vs $(DEMO); \
	else echo "To play it: $(BIN)/faceup play thirteen --vs $(DEMO)"; fi

play: .venv/installed
	$(BIN)/faceup serve --opponents runs

test: .venv/dev-installed
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
		|| $(BIN)/playwright install chromium \
		|| echo "Chromium could not be installed, so the browser tests will be skipped."
	@$(MAKE) --no-print-directory node_modules/installed \
		|| echo "onnxruntime-web could not be installed, so its tests will be skipped."
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/server/browser/slow

# The page's longer journeys: by touch in Firefox too, through nginx, and as an exported site.
test-page: .venv/dev-installed
	$(BIN)/pytest tests/server/browser/slow

# The rules as plain Python, and then compiled code with its bounds checked.
test-kernels: .venv/dev-installed
	NUMBA_DISABLE_JIT=1 $(BIN)/pytest $(addprefix tests/games/test_,thirteen.py patience.py records.py plain_reading.py)
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/games/test_invariants.py tests/jit/test_agents.py

# The scripts in examples/, and the manual's commands and slow examples.
test-examples: .venv/dev-installed
	$(BIN)/pytest tests/examples

# The README's commands, from the wheel in a new virtualenv.
test-wheel: .venv/dev-installed
	$(BIN)/pytest tests/wheel

# These libraries need older versions of some of ours, so they have a virtualenv of their own.
test-interop: .venv-interop/installed
	.venv-interop/bin/pytest tests/interop

# Short suites at both ends of the versions that we allow. Each keeps its kernels to itself.
.PHONY: test-lowest test-newest-python
SHORT := jit/test_cache.py cli/test_records_and_play.py envs/test_render.py envs/test_info.py \
	envs/test_pettingzoo.py agents/test_opponent_file.py arena/test_tournament.py server
short = NUMBA_CACHE_DIR="$(CURDIR)/$(1)/kernels" $(1)/bin/pytest --ignore tests/server/browser \
	$(addprefix tests/,$(SHORT) $(2))

test-lowest: .venv-lowest/installed
	$(call short,.venv-lowest,envs/test_conformance.py envs/test_render_modes.py envs/test_sb3.py \
		agents/test_onnx*.py arena/test_cluster.py interop/test_open_spiel.py training/test_save_module.py \
		test_files.py training/test_ppo.py::test_the_command_leaves_an_opponent \
		training/test_runs.py::test_a_run_leaves_its_settings_curve_log_and_history)

test-newest-python:
	$(PYTHON) -m scripts.environments newest
	$(call short,.venv-newest,games/test_thirteen.py games/test_patience.py games/test_records.py \
		envs/test_single.py envs/test_batch.py agents/test_every_caller.py arena/test_executor.py \
		arena/test_limits.py)

.venv-lowest/installed: pyproject.toml constraints.txt scripts/environments.py
	$(PYTHON) -m scripts.environments lowest
	touch $@

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules/installed
	node_modules/.bin/eslint --max-warnings 0 .

types-js: node_modules/installed
	node_modules/.bin/tsc

# The manual as a site, in build/site, with 13 to play. A broken link or reference fails it.
docs: .venv/docs-installed
	$(BIN)/zensical build --clean --strict
	$(BIN)/faceup export level:3 --site build/site/play --overwrite

bench: .venv/bench-installed
	$(BIN)/python -m benchmarks

# torch goes in first and alone, so that a build that pip is set up to prefer is the one it takes.
.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) torch==2.13.0
	$(PIP) --editable .
	touch $@

.venv/%-installed: .venv/installed
	$(PIP) --editable '.[$*]'
	touch $@

node_modules/installed: package.json package-lock.json
	@command -v npm >/dev/null || { echo "This needs Node.js 18 or later, with npm."; exit 1; }
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

.venv-interop/installed: pyproject.toml tests/interop/constraints.txt
	$(PYTHON) -m venv .venv-interop
	.venv-interop/bin/pip install --quiet --disable-pip-version-check torch==2.13.0
	.venv-interop/bin/pip install --quiet --disable-pip-version-check \
		--constraint tests/interop/constraints.txt --editable '.[interop]'
	touch $@
