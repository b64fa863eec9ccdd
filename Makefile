BIN := .venv/bin
DATA ?= ../shared/data

.PHONY: run test lint bench loadtest evaluate train lock server dev

run: server
	@exec $(BIN)/postedit serve $(ARGS)

test: dev
	$(BIN)/pytest $(ARGS)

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

server dev:
	@sh deploy/setup.sh $@
