"""`load_transform`. The reference is the warehouse's own `apply(scoring=true)` or `bin_counts`."""

import json
import math
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from harness import assert_same_rows
from recipe_harness import apply, fit, recipe_text
from test_step_contract import ENTRIES, TYPES, features, make_rows

import trainset
from trainset import TrainsetError, Transform
from trainset.serving.compiler import compile_transform

STEPS = (
    "trainset.impute(['x', 'n']), trainset.standardize('x', by='country'), trainset.log1p('positive'), "
    "trainset.target_encode('city'), trainset.one_hot('country'), trainset.date_parts('happened_at'), "
    "trainset.token_ids('text')"
)
CUSTOM_STEP = """
{% macro custom_statistics(column) %}{{ return({'largest': 'max(' ~ column ~ ')'}) }}{% endmacro %}
{% macro custom_expression(column, stats) %}EXPRESSION{% endmacro %}
{% macro custom(columns) %}
    {{ return(trainset.step(
        'custom', columns, reads='number', statistics=custom_statistics, expression=custom_expression
    )) }}
{% endmacro %}
"""


def compile_model(db, template, name="features"):
    return compile_transform(db.warehouse, name, db.warehouse.context, lambda: db.render(template))


def compile_steps(db, steps, macros=""):
    return compile_model(db, f"{macros}{{{{ trainset.apply({recipe_text(steps)}, ref('data'), ref('state')) }}}}")


def fit_steps(db, steps, macros=""):
    db.load("data", make_rows(0), TYPES)
    fit(db, steps, macros=macros)


def build_scoring_rows():
    rows = [features(row) for row in make_rows(1, 12)]
    unseen = {"id": 100, "x": -1e6, "positive": 1e12, "n": 99, "city": "Oslo", "country": "NO", "text": "new words"}
    return [*rows, rows[0] | unseen, dict.fromkeys(rows[0]) | {"id": 101}]


def score_in_warehouse(db, steps, macros=""):
    db.load("new", build_scoring_rows(), {"blank": "double"})
    return apply(db, steps, "new", macros=macros, scoring=True)


@pytest.fixture(scope="module")
def served(session_db):
    """The transform of `STEPS`, and the warehouse's result for `build_scoring_rows`."""
    fit_steps(session_db, STEPS)
    result = compile_steps(session_db, STEPS), score_in_warehouse(session_db, STEPS)
    session_db.reset()
    return result


@pytest.mark.slow
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["call"].removeprefix("trainset.")[:60])
def test_every_step_gives_the_values_of_the_warehouse(db, entry):
    fit_steps(db, entry["call"])
    transform, expected = compile_steps(db, entry["call"]), score_in_warehouse(db, entry["call"])
    actual = transform.apply(build_scoring_rows())
    assert list(actual[0]) == list(expected[0])
    assert_same_rows(actual, expected, "id")
    assert [transform.apply(row) for row in build_scoring_rows()] == actual


@pytest.mark.parametrize(
    ("build", "read"),
    [
        (list, list),
        (pa.Table.from_pylist, pa.Table.to_pylist),
        (pa.RecordBatch.from_pylist, pa.RecordBatch.to_pylist),
        (pd.DataFrame, lambda frame: pa.Table.from_pandas(frame).to_pylist()),
        (pl.DataFrame, pl.DataFrame.to_dicts),
    ],
)
def test_apply_returns_the_same_kind_with_extra_columns(served, build, read):
    transform, expected = served
    rows = build([row | {"request": f"r{row['id']}"} for row in build_scoring_rows()])
    result = transform.apply(rows)
    assert type(result) is type(rows)
    assert list(read(result)[0]) == [*expected[0], "request"]
    assert_same_rows(read(result), [row | {"request": f"r{row['id']}"} for row in expected], "id")
    assert len(transform.apply(rows[:0])) == 0


def test_apply_keeps_the_order_and_index_of_a_large_frame(served):
    frame = pd.DataFrame(build_scoring_rows()).sample(7000, replace=True, random_state=0).assign(extra=range(7000))
    result = served[0].apply(frame)
    assert result.index.equals(frame.index)
    assert served[0].apply(build_scoring_rows() * 50) == served[0].apply(build_scoring_rows()) * 50
    assert result["extra"].tolist() == list(range(7000))
    assert result["x"].tolist() == pytest.approx([served[1][index]["x"] for index in frame.index])


def test_equivalent_values_give_one_result_alone_and_in_a_batch(served):
    transform = served[0]
    time = datetime(2024, 3, 1)
    equivalents = [
        {"x": 2.0, "n": 3, "happened_at": time, "city": "17"},
        {"x": 2, "n": 3.0, "happened_at": "2024-03-01", "city": 17},
        {"X": Decimal(2), "n": np.int32(3), "happened_at": "2024-03-01T02:00:00+02:00", "city": 17.0},
        {"x": "2", "n": "3", "happened_at": date(2024, 3, 1), "city": "17", "positive": math.nan, "text": pd.NA},
        {"x": 2.0, "n": 3, "happened_at": time.replace(tzinfo=UTC), "city": "17", "country": math.nan},
        {"x": 2.0, "n": 3, "happened_at": pd.Timestamp("2024-03-01T01:00+01:00"), "city": "17", "country": None},
    ]
    expected = [transform.apply(equivalents[0])] * len(equivalents)
    assert [transform.apply(record) for record in equivalents] == expected
    assert transform.apply(equivalents) == expected
    assert_same_rows(transform.apply([{"id": 101}]), served[1][-1:], "id")
    assert transform.apply({"n": 2.5})["n"] == 2.5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"x": "many"}, "'x'.*many"),
        ({"id": 1.5}, "'id'.*1.5"),
        ({"happened_at": 1700000000}, "'happened_at'.*not a time"),
        ({"positive": -1}, "trainset.log1p: the column 'positive' holds -1"),
        ({"x": 1, "X": 2}, "two columns named 'x'"),
        ({"country_fr": 1}, "'country_fr'.*Rename"),
        (pa.table({"x": [1.0]}), "lacks the column n, positive"),
        ([1, 2], "list of dicts"),
    ],
)
def test_invalid_input_is_named_and_leaves_the_transform_usable(served, rows, message):
    with pytest.raises(TrainsetError, match=message):
        served[0].apply(rows)
    assert_same_rows(served[0].apply(build_scoring_rows()), served[1], "id")


def test_threads_share_a_transform(served):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(served[0].apply, build_scoring_rows() * 5))
    assert results == served[0].apply(build_scoring_rows()) * 5


def test_saved_transform_imports_no_dbt_and_replaces_the_earlier_one(served, tmp_path):
    transform, expected = served
    (tmp_path / "transform.json").write_text('{"format_version": 1, "lookups": {"a": "lookup_0.parquet"}}')
    (tmp_path / "lookup_0.parquet").touch()
    transform.save(tmp_path)
    assert not (tmp_path / "lookup_0.parquet").exists()
    for copy in (Transform.load(tmp_path), pickle.loads(pickle.dumps(transform))):
        assert_same_rows(copy.apply(build_scoring_rows()), expected, "id")
    script = (
        "import json, sys; sys.modules['dbt'] = sys.modules['jinja2'] = None; import trainset;"
        "print(json.dumps(trainset.Transform.load(sys.argv[1]).apply({'id': 101})))"
    )
    source_directory = trainset.__path__[0].removesuffix("trainset")
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=source_directory)
    assert json.loads(output) == transform.apply({"id": 101})

    next(tmp_path.glob("*.parquet")).unlink()
    with pytest.raises(TrainsetError, match="incomplete"):
        Transform.load(tmp_path)
    (tmp_path / "transform.json").write_text('{"format_version": 2}')
    with pytest.raises(TrainsetError, match="format_version 2"):
        Transform.load(tmp_path)


@pytest.mark.only("duckdb")
def test_warehouse_types_and_quoted_names_are_served(db):
    db.execute(
        """create table data as select
            i as id, cast(i / 7 as decimal(9, 2)) as "Unit Price", cast(i % 3 / 10 as real) as share,
            cast(i % 4 as decimal(12, 0)) as code, cast(i as hugeint) as total, uuid() as token, i % 2 = 0 as "order",
            cast(['a', 'b'][i % 2 + 1] as enum('a', 'b')) as plan, date '2024-01-01' + cast(i as integer) as day,
            timestamptz '2024-01-01 00:00+02' + to_hours(i % 3) as seen_at, ['x', 'y'][:i % 3] as tags,
            i % 2 as label, 'train' as split
        from range(20) as numbers (i)"""
    )
    steps = (
        "trainset.min_max(['Unit Price', 'total'], by='plan'), trainset.one_hot(['share', 'order']), "
        "trainset.count_encode(['code', 'seen_at'], suffix='_n'), "
        "trainset.date_parts('day'), trainset.token_ids('tags')"
    )
    fit(db, steps)
    transform = compile_steps(db, steps)
    expected = [row | {"token": str(row["token"])} for row in apply(db, steps, scoring=True)]
    records = db.warehouse.rows("select * from data")
    assert_same_rows(transform.apply(records), expected, "id")
    assert_same_rows(transform.apply(json.loads(json.dumps(records, default=str))), expected, "id")
    assert_same_rows(transform.apply(pl.from_arrow(db.warehouse.read("from data"))).to_dicts(), expected, "id")


def test_custom_step_is_served(db):
    macros = CUSTOM_STEP.replace("EXPRESSION", "{{ column }} / {{ stats.largest }}")
    fit_steps(db, "custom('x')", macros)
    actual = compile_steps(db, "custom('x')", macros).apply(build_scoring_rows())
    assert_same_rows(actual, score_in_warehouse(db, "custom('x')", macros), "id")


@pytest.mark.parametrize(
    "expression",
    [
        "{{ column }} - avg({{ column }}) over ()",
        "{{ column }} - (select max(x) from {{ ref('data') }})",
        pytest.param("cast({{ column }} as integer) / 2", marks=pytest.mark.only("postgres")),
    ],
)
def test_step_whose_values_would_differ_is_rejected_by_name(db, expression):
    macros, steps = (
        CUSTOM_STEP.replace("EXPRESSION", expression),
        "trainset.impute('n'), custom('x'), trainset.clip('x')",
    )
    fit_steps(db, steps, macros)
    with pytest.raises(TrainsetError, match=r"step 2 \(custom\)"):
        compile_steps(db, steps, macros)


@pytest.mark.only("duckdb")
def test_state_of_another_engine_is_rejected_only_for_categories_that_it_formats_differently(db):
    steps = "trainset.standardize('positive'), trainset.count_encode('constant')"
    fit_steps(db, steps)
    db.execute("update state set text_value = 'spark' where statistic = 'engine'")
    assert compile_steps(db, steps).apply({"constant": 0.1})["constant"] == 45
    db.execute("update state set category = '1.0E-4' where category = '0.1'")
    with pytest.raises(TrainsetError, match=r"step 2 \(count_encode\).*'constant'.*spark"):
        compile_steps(db, steps)


def test_model_must_be_one_call_with_a_matching_state(db):
    fit_steps(db, "trainset.impute('x')")
    call = f"{{{{ trainset.apply({recipe_text("trainset.impute('x')")}, ref('data'), ref('state')) }}}}"
    assert compile_model(db, f"-- A comment.\n{call}").apply({"x": 1})["x"] == 1
    for template, message in [
        ("select 1", "0 calls"),
        (f"select x * 2 as x from ({call}) as applied", "SQL around"),
        (call.replace("impute", "min_max"), "another recipe"),
        (call.replace("'state'", "'absent'"), "absent is not built"),
    ]:
        with pytest.raises(TrainsetError, match=message):
            compile_model(db, template)


@pytest.mark.parametrize(
    ("bin_name", "options"),
    [
        ("item", "statistics=['count', 'rate', 'woe', 'odds_ratio']"),
        ("item", "prior={'item': 'category'}"),
        ("user_id_x_item", "prior='item', smoothing=0"),
    ],
)
def test_bin_counts_lookup_gives_the_values_of_training(db, bin_name, options):
    start = datetime(2024, 1, 1)
    events = [
        {"user_id": index % 3, "item": f"i|{index % 4}", "category": "ab"[index % 2], "clicked": int(index % 5 < 2)}
        | {"shown_at": start + timedelta(hours=5 * index)}
        for index in range(30)
    ]
    keys = [
        (user, item, category) for user in (1, 9, None) for item in ("i|1", "new", None) for category in (*"abc", None)
    ]
    candidates = [
        dict(zip(("id", "user_id", "item", "category"), (index, *key), strict=True)) for index, key in enumerate(keys)
    ]
    db.load("events", events)
    db.load("candidates", [row | {"scored_at": datetime(2024, 1, 6)} for row in candidates])
    arguments = (
        "events=ref('events'), event_time='shown_at', bins=['user_id', 'item'], crosses=2, windows=['2d', 'all'], "
        f"targets={{'click': 'clicked = 1'}}, {options}"
    )
    template = f"{{{{ trainset.serve_bin_counts({arguments}, bin='{bin_name}', as_of='2024-01-06') }}}}"
    db.build("served", template)
    actual = compile_model(db, template, "served").apply(candidates)
    trained = db.query(f"{{{{ trainset.bin_counts(ref('candidates'), 'scored_at', {arguments}) }}}}")
    assert len(actual[0]) >= 10
    assert_same_rows(actual, [{name: row[name] for name in actual[0]} for row in trained], "id")


@pytest.mark.slow
@pytest.mark.only("duckdb", "postgres")
def test_load_transform_reads_a_project(new_project):
    recipe = "trainset.recipe([custom('age'), trainset.one_hot('city')], split=none)"
    project = new_project(
        files={
            "macros/custom.sql": CUSTOM_STEP.replace("EXPRESSION", "{{ column }} / {{ stats.largest }}"),
            "models/customers.sql": "select 20 as age, 'Lyon' as city union all select 40, 'Bonn'",
            "models/state.sql": f"{{{{ trainset.fit({recipe}, ref('customers')) }}}}",
            "models/features.sql": f"{{{{ trainset.apply({recipe}, ref('customers'), ref('state')) }}}}"
            "{{ config(tags='served') }}",
        }
    )
    project.dbt("run")
    script = "import trainset; print(trainset.load_transform('features').apply([{'age': 30, 'city': 'Lyon'}]))"
    variables = {"PYTHONPATH": trainset.__path__[0].removesuffix("trainset")}
    output = project.scratch.run_command([sys.executable, "-c", script], variables=variables).stdout
    assert output.strip() == "[{'age': 0.75, 'city_bonn': 0, 'city_lyon': 1}]"
