"""Inputs that the documented examples lack, and that BigQuery or Snowflake treat in their own way."""

import re

import pytest
import sqlglot
from emulation import ModelBuilder, emulate
from harness import expect_error
from snowflake_rules import check_query
from sqlglot import exp

from trainset import scratch, warehouse
from trainset.examples.pages import render_rows

ROWS = [
    {
        "id": index,
        "owner": index % 3,
        "seen_at": f"2024-01-{index + 1:02} 12:00:00.5",
        "seen_on": f"2024-01-{index + 1:02}",
        "color": [None, "red", "it's", "a\\b"][index % 4],
        "amount": index * 1.5,
        "label": index % 2,
        "split": "train",
    }
    for index in range(12)
]
LOG = "ref('log')"
MODELS = {
    "null_category_state": f"trainset.fit(trainset.recipe([trainset.one_hot('color')]), {LOG})",
    "null_category": f"trainset.apply(trainset.recipe([trainset.one_hot('color')]), {LOG}, ref('null_category_state'))",
    "date_versions": f"trainset.join_as_of({LOG}, 'seen_at', {LOG}, 'owner', 'amount', 'seen_on', none, 'old_')",
    "hashed_times_and_floats": f"trainset.downsample({LOG}, ['seen_at', 'seen_on', 'amount'], 'label', 0.5)",
    # More than 40 columns, so that drop_correlated builds its sketch.
    "selection_state": "trainset.fit(trainset.recipe([trainset.drop_sparse(), trainset.drop_constant(),"
    " trainset.keep_top(k=9, method='information_value'), trainset.keep_top(k=9, method='correlation_ratio'),"
    " trainset.keep_top(k=9), trainset.drop_drifting(time='seen_on'),"
    " trainset.one_hot('id', suffix='_a'), trainset.one_hot('id', suffix='_b'), trainset.one_hot('id', suffix='_c'),"
    " trainset.one_hot('id', suffix='_d'), trainset.drop_correlated()"
    f"], target='label', id='id'), {LOG})",
    "supervised_bins_state": f"trainset.fit(trainset.recipe([trainset.bin_tree('amount')], target='label'), {LOG})",
}
# Each call reads the columns `names`, which are copies of `owner`.
CALLS = {
    "window_features": f"window_features({LOG}, 'seen_at', {LOG}, 'seen_at', names, ['3d'], "
    "{'n': trainset.count(), 'high': trainset.max('amount')})",
    "bin_counts": f"bin_counts({LOG}, 'seen_at', {LOG}, 'seen_at', names, {{'hit': 'label = 1'}}, ['3d'])",
    "join_as_of": f"join_as_of({LOG}, 'seen_at', {LOG}, names, 'amount', 'seen_at', none, 'old_')",
    "deduplicate": f"deduplicate({LOG}, names, 'seen_at')",
    "sessionize": f"sessionize({LOG}, names, 'seen_at', '3d')",
    "downsample": f"downsample({LOG}, ['id'] + names, 'label', 0.5)",
    "upsample": f"upsample({LOG}, ['id'] + names, 'label')",
    "profile": f"profile({LOG}, names)",
    "compare_distributions": f"compare_distributions({LOG}, {LOG}, names)",
    "fit": f"fit(trainset.recipe([trainset.count_encode(names), trainset.standardize(names)]), {LOG})",
}


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    """The code of the models `<call>_plain`, `<call>_aliased` and `<call>_log` is set by the test that builds them."""
    project = scratch.create(tmp_path_factory.mktemp("edge_cases"))
    files = {"log": render_rows(ROWS)} | {name: "{{ " + call + " }}" for name, call in MODELS.items()}
    for call in CALLS:
        files |= {f"{call}_plain": "{{ ref('log') }}", f"{call}_log": "{{ ref('log') }}"}
        files |= {f"{call}_aliased": f"{{{{ ref('{call}_log') }}}}"}
    project.write({f"models/{name}.sql": sql for name, sql in files.items()})
    with warehouse.connect(project.path) as connection:
        yield ModelBuilder(connection)


def render_for(builder, engine, template, **names):
    with emulate(builder.warehouse.adapter, engine, execute=None):
        return builder.warehouse.render(template, **names)


def list_table_names(sql):
    """The CTEs and table aliases of Snowflake's `sql`, but for those that start with `_`, as working columns do."""
    names = {alias.name for alias in sqlglot.parse_one(sql, read="snowflake").find_all(exp.TableAlias)}
    return {name for name in names if re.fullmatch("[a-z]\\w*", name)}


@pytest.mark.parametrize("model", MODELS)
def test_edge_case_equals_duckdb(builder, engine, model):
    builder.assert_equals_duckdb(engine, [model])


def test_one_hot_keeps_the_column_of_null(builder, engine):
    builder.build(engine, "null_category")
    assert sum(column.name.lower().startswith("color") for column in engine.list_columns("null_category")) == 4


@pytest.mark.parametrize("call", CALLS)
def test_columns_may_be_named_like_aliases_and_tables(builder, bigquery, snowflake, call):
    """Snowflake's plans are BigQuery's, and sqlglot can parse its SQL."""
    plain, log, aliased = f"{call}_plain", f"{call}_log", f"{call}_aliased"
    builder.templates[plain] = f"{{% set names = ['owner'] %}}{{{{ trainset.{CALLS[call]} }}}}"
    names = {name for sql in builder.build(snowflake, plain).statements for name in list_table_names(sql)}
    names = sorted((names | {log}) - ROWS[0].keys())
    builder.templates[log] = f"select *, owner as {', owner as '.join(names)} from {{{{ {LOG} }}}}"
    aliased_call = CALLS[call].replace(LOG, f"ref('{log}')")
    builder.templates[aliased] = f"{{% set names = {names} %}}{{{{ trainset.{aliased_call} }}}}"
    builder.assert_equals_duckdb(bigquery, [aliased])
    builder.assert_equals_duckdb(snowflake, [aliased])


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select t, t.a from x as t", "select t, _t_table.a from x as _t_table"),
        ("select `T` from `p`.`d`.`t`", "select `T` from `p`.`d`.`t` as _t_table"),
        ("select max(t) as t from (select 1 as t) as t", "select max(t) as t from (select 1 as t) as _t_table"),
        ("select t, 't.a from t' from t -- t.a", "select t, 't.a from t' from t as _t_table -- t.a"),
        ("with t as (select 1 as a) select t.a from t", None),
        ("select extract(day from t), t is distinct from t from x", None),
        ("select t from unnest([1]) as t", None),
        ("select to_json_string(_t) from x as _t", None),
    ],
)
def test_only_hiding_aliases_are_renamed(builder, bigquery, sql, expected):
    assert render_for(builder, bigquery, "{{ trainset._rename_hiding_aliases(sql) }}", sql=sql) == (expected or sql)


def test_query_past_the_length_limit_is_rejected(builder, bigquery, snowflake):
    template = "{% call trainset._render_query([]) %}select '{{ 'x' * length }}'{% endcall %}"
    assert render_for(builder, bigquery, template, length=1_000_000)
    assert render_for(builder, snowflake, template, length=1_100_000)
    with expect_error("1100009 characters", "bigquery accepts 1048576"):
        render_for(builder, bigquery, template, length=1_100_000)


def test_constant_rows_past_the_limit_are_rejected(builder, snowflake):
    with expect_error("200001 constant rows", "snowflake accepts 200000"):
        render_for(builder, snowflake, "{{ trainset._render_sql_rows(['n'], rows) }}", rows=["(1)"] * 200_001)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ('select "n" from t', "could not be resolved"),
        ("select n as start from t", "reserved word"),
        ("select n / 3 from t", "rounds"),
        ("select 1.0 * n / 3e0 from t", "rounds"),
        ("select avg(n) from t", "rounds"),
    ],
)
def test_snowflake_rules_reject_invalid_sql(sql, message):
    with pytest.raises(Exception, match=message):
        check_query(sqlglot.parse_one(sql, read="snowflake"), {"T": {"N": "NUMBER(38,0)"}})
