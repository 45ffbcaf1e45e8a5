UV := .uv/bin/uv
BIN := .venv/bin
TARGET ?= duckdb
SPARK_TESTS := tests/python/test_engines_plans.py tests/python/test_engines_time_zone.py \
	tests/python/test_examples.py -k 'not docs/ or docs/text'
CLUSTER_TESTS := $(addprefix tests/python/test_engines_,cluster.py companion.py transfer.py)

.PHONY: demo test test-spark test-spark-cluster test-dbt-v2 test-warehouses lint reference bench clean

demo: .venv/.ready
	$(BIN)/dbt build --full-refresh
	$(BIN)/trainset docs

test: .venv/.ready
	$(BIN)/pytest -q -n 2 --dist loadfile --target=$(TARGET) $(ARGS)

test-spark: .venv/.ready
	$(UV) sync --locked --inexact --extra spark
	$(BIN)/pytest -q --target=spark $(or $(ARGS),$(SPARK_TESTS))

test-spark-cluster: .venv/.ready
	$(UV) sync --locked --inexact --extra spark
	.ci/with-spark $(BIN)/pytest -q --target=spark $(or $(ARGS),$(CLUSTER_TESTS))

test-dbt-v2: .venv/.ready .dbt-v2/.ready
	$(BIN)/pytest -q -n 2 --slow --dbt-v2=.dbt-v2 -m dbt_v2 $(ARGS)

# fakesnow pins an older sqlglot than the lock has, so uv layers both over the environment for this command alone.
test-warehouses: .venv/.ready
	$(UV) run --quiet --no-sync --with fakesnow==0.15.2 python -m pytest -q tests/warehouses $(ARGS)

lint: .venv/.ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models

reference: .venv/.ready
	$(BIN)/python docs/macro_reference.py

bench: .venv/.ready
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf target logs demo.duckdb

.venv/.ready: pyproject.toml uv.lock .python-version | $(UV)
	$(UV) sync --quiet --locked --inexact
	touch $@

# The newest dbt v2 that is a wheel; later ones download themselves from GitHub, as this one would its DuckDB library.
.dbt-v2/.ready: | $(UV)
	$(UV) venv --quiet --clear .dbt-v2
	$(UV) pip install --quiet --no-config --python .dbt-v2 dbt-core==2.0.0a4
	cd .dbt-v2 && tar -xzf "$$(npm pack --silent @duckdb/node-bindings-linux-$$(node -p process.arch)@2.0.1-r.2)" \
		--strip-components=1 -C lib package/libduckdb.so
	touch $@

$(UV):
	python3 -m venv .uv
	.uv/bin/pip install --quiet uv
