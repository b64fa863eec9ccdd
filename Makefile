BIN := .venv/bin
DATA ?= ../shared/data

.PHONY: run test test-gpu test-cpus lint bench loadtest evaluate train lock server dev gpu

run: server
	@exec $(BIN)/postedit serve $(ARGS)

test: dev
	$(BIN)/pytest $(ARGS)

test-gpu: dev gpu
	$(BIN)/pytest tests/export/on_gpu.py
	POSTEDIT_DEVICE=cuda $(BIN)/pytest tests/export/test_half.py tests/export/test_parity.py tests/model_repository \
		-k "not busy_batch and not does_not_depend and not result_of_the_whole" $(ARGS)

test-cpus: dev
	$(BIN)/pytest tests/cpus/emulated.py $(ARGS)

lint: dev
	$(BIN)/ruff check . && $(BIN)/ruff format --check .
	$(BIN)/mypy && $(BIN)/lint-imports --no-cache

bench: dev
	$(BIN)/python -m loadtest.bench --data $(DATA) $(ARGS)

loadtest: dev
	$(BIN)/python -m loadtest.run $(ARGS)

evaluate: server
	for job in mt qe suggest refine context ape align tags; do $(BIN)/postedit evaluate $$job --data $(DATA) || exit; done

train: dev
	$(BIN)/pip install --constraint requirements.lock --editable ".[align]"
	for job in mt "mt --mt-model t5-small" qe suggest refine context ape align; do $(BIN)/postedit train $$job --data $(DATA) || exit; done

lock:
	uv pip compile -q pyproject.toml --extra dev --extra align --upgrade --python-version 3.12 --python-platform x86_64-manylinux_2_35 --no-annotate --no-header -o requirements.lock

server dev gpu:
	@sh deploy/setup.sh $@
