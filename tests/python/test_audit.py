"""A user's project with one sound training set and many spoilt ones is built once, and each set is audited."""

import functools
import multiprocessing
import os
import random
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest

from trainset.audit import Settings, audit
from trainset.audit.compiling import Builder
from trainset.errors import TrainsetError
from trainset.layout import read_layout
from trainset.project import find_project
from trainset.scratch_schema import scratch_schema

pytestmark = pytest.mark.only("duckdb", "postgres")

START = datetime(2024, 1, 1)
CUTOFFS = [START + timedelta(days=days) for days in (10, 20, 30, 40, 50)]
USERS = range(30)
rng = random.Random(0)
ORDERS = [
    {
        "order_id": n,
        "user_id": rng.choice(USERS),
        "ordered_at": (at := START + timedelta(seconds=rng.randrange(60 * 86400))),
        "delivered_at": at + timedelta(days=3),
        "amount": rng.randrange(1, 100) / 4,
        "returned": rng.randrange(2),
    }
    for n in range(400)
]
# On a cutoff that three evenly spread ones would miss.
ORDERS[0] |= {"ordered_at": CUTOFFS[0], "delivered_at": CUTOFFS[1]}
SAMPLES = [
    {"user_id": user, "cutoff_at": at, "y": rng.randrange(2), "split": ["train", "test"][user % 2], "fold": user % 3}
    for user in USERS
    for at in CUTOFFS
]


def encode_orders(encode_time, **extra_columns):
    return [{"user_id": row["user_id"], "ts": encode_time(row["ordered_at"])} | extra_columns for row in ORDERS]


def to_epoch_seconds(time):
    return int(time.replace(tzinfo=UTC).timestamp())


TABLES = {
    "orders": ORDERS,
    "samples": SAMPLES,
    "epoch_log": encode_orders(to_epoch_seconds),
    "millisecond_log": encode_orders(lambda time: 1000 * to_epoch_seconds(time), signed_up_at=datetime(2020, 1, 1)),
    "day_first_log": encode_orders(lambda time: f"{time:%d/%m/%Y}"),
    "ambiguous_log": encode_orders(lambda time: f"{time.day % 12 + 1:02}/{time:%m/%Y}"),
    "day_number_log": encode_orders(lambda time: (time - START).days),
    "sign_up_log": encode_orders(lambda time: (time - START).days, signed_up_at=datetime(2020, 1, 1)),
    "date_log": encode_orders(datetime.date),
    "users": [{"user_id": user, "height": 150 + user, "phone": 1_000_000_000 + user} for user in USERS],
    "lines": [{"order_id": n // 2, "quantity": n % 5} for n in range(800)],
    "regions": [{"region_id": n, "tax": n / 10} for n in range(3)],
}
SOURCES = """
sources:
  - name: raw
    schema: '{{ target.schema }}'
    tables:
      - {name: predictions}
      - {name: static_regions, identifier: regions, config: {meta: {trainset_static: true}}}
""" + "".join(f"      - {{name: {name}}}\n" for name in TABLES)
FROM_SAMPLES = "from {{ source('raw', 'samples') }} as s"
WINDOWS = """{{{{ trainset.window_features(
    spine={spine}, as_of='cutoff_at', events=ref('stg_orders'), event_time='ordered_at', by='user_id',
    windows=['7d'], measures={{'spend': trainset.sum('amount')}}
) }}}}"""
RECIPE = "trainset.recipe(target='y', steps=[trainset.standardize('spend_7d'), trainset.target_encode('tier')])"


def per_sample(value, condition="o.ordered_at < s.cutoff_at"):
    return f"""
        select s.user_id, s.cutoff_at, s.y, s.split, {value} as x,
            count(case when o.ordered_at < s.cutoff_at then 1 end) as n
        {FROM_SAMPLES} left join {{{{ ref('stg_orders') }}}} as o on o.user_id = s.user_id and {condition}
        group by 1, 2, 3, 4
    """


def beside(value):
    return f"select *, {value} as x from {{{{ ref('sound') }}}} as sound"


def count_rows(table, condition="true"):
    relation = f"ref('{table}')" if table.startswith("stg_") else f"source('raw', '{table}')"
    return f"(select count(*) from {{{{ {relation} }}}} as t where t.user_id = sound.user_id and {condition})"


def synthesize_users(options):
    return f"""{{{{ trainset.synthesize(
        trainset.entity_set(
            [
                trainset.entity('users', source('raw', 'users'), 'user_id', ignore='phone', {options}),
                trainset.entity('orders', source('raw', 'orders'), 'order_id', 'ordered_at'),
                trainset.entity('lines', source('raw', 'lines')),
            ],
            [trainset.link('orders.user_id', 'users'), trainset.link('lines.order_id', 'orders')]
        ),
        'users', source('raw', 'samples'), 'cutoff_at', aggregates=['sum', 'mean_age']
    ) }}}}"""


FROM_EPOCH = "timestamp '1970-01-01' + ts * interval '1 second'"
STAGING = "select user_id, {} as occurred_at, {} as n from {{{{ source('raw', '{}') }}}}"
USER_TOTAL = "count(*) over (partition by user_id)"
FROM_DAY_NUMBER = "timestamp '2024-01-01' + ts * interval '1 day'"
LATEST_TOTAL = (
    "(select max(n) from {{{{ ref('{}') }}}} as t where t.user_id = sound.user_id and occurred_at < cutoff_at)"
)
HELPERS = {
    "stg_epoch_totals": STAGING.format(FROM_EPOCH, USER_TOTAL, "epoch_log"),
    "stg_day_numbers": STAGING.format(FROM_DAY_NUMBER, "1", "day_number_log"),
    "stg_day_number_totals": STAGING.format(FROM_DAY_NUMBER, USER_TOTAL, "day_number_log"),
    "morning_samples": "select user_id, cutoff_at + interval '9 hours' as cutoff_at, y " + FROM_SAMPLES,
    "declared_label": "{{ config(meta={'trainset_role_churned': 'label'}) }}"
    "select user_id, cutoff_at, user_id % 3 = 0 as churned " + FROM_SAMPLES,
    "untimed_labels": "{{ config(meta={'trainset_role_churned': 'label'}) }}"
    "select user_id, height, user_id % 3 = 0 as churned from {{ source('raw', 'users') }}",
    "untimed_renamed": "select user_id, height, user_id % 2 as y, churned as x from {{ ref('untimed_labels') }}",
    "day_first": beside(count_rows("day_first_log")),
    "untimed_epoch": "select user_id, user_id % 2 as y, count(*) as x from {{ source('raw', 'epoch_log') }} group by 1",
    "stg_orders": "{{ config(materialized='ephemeral') }} select * from {{ source('raw', 'orders') }}",
    "sound": WINDOWS.format(spine="source('raw', 'samples')"),
    "tiered": "select *, cast(user_id % 4 as text) as tier from {{ ref('sound') }}",
    "unsplit": "select user_id, cutoff_at, y, spend_7d from {{ ref('sound') }}",
    "texts": "select user_id, cast(ordered_at as text) as ordered_at from {{ target.schema }}.orders",
    "outcomes": """{{ trainset.window_labels(
        spine=source('raw', 'samples'), as_of='cutoff_at', events=ref('stg_orders'), event_time='ordered_at',
        by='user_id', horizon='7d', measures={'next_orders': trainset.count()}
    ) }}""",
    "state": f"{{{{ trainset.fit({RECIPE}, ref('tiered')) }}}}",
    "peeking": per_sample("count(o.order_id)", "o.ordered_at < s.cutoff_at + interval '1 day'").replace(
        "s.y, s.split,", "0 as zero, 1 as one,"
    ),
}
OBSERVED = "where cutoff_at < (select max(ordered_at) from {{ ref('stg_orders') }} as o)"
# Each set's SQL, and what the audit must find in it.
SETS = {
    "sound": (HELPERS["sound"], set()),
    "by_hand": (per_sample("avg(o.amount)"), set()),
    "with_a_recipe": (f"{{{{ trainset.apply({RECIPE}, ref('tiered'), ref('state')) }}}}", set()),
    "downsampled": ("{{ trainset.downsample(ref('sound'), ['user_id', 'cutoff_at'], 'y', 0.5) }}", set()),
    "incremental": (
        "{{ config(materialized='incremental', post_hook=\"insert into {{ target.schema }}.hooks values (1)\") }}"
        "select * from {{ ref('sound') }} {% if is_incremental() %} where 1 = 0 {% endif %}",
        set(),
    ),
    "event_at_the_cutoff": (per_sample("count(o.order_id)", "o.ordered_at <= s.cutoff_at"), {("future", "x")}),
    "whole_table_mean": (
        beside("spend_7d - (select avg(amount) from {{ ref('stg_orders') }} as o)"),
        {("future", "x")},
    ),
    "mean_in_jinja": (
        beside("{{ run_query('select avg(amount) from ' ~ source('raw', 'orders'))[0][0] if execute }}")
        + " -- {{ source('raw', 'orders') }}",
        {("future", "x")},
    ),
    "filled_in_later": (per_sample("count(o.delivered_at)"), {("future", "x")}),
    "copied_label": (beside("1 - y"), {("future", "x"), ("too good", "x")}),
    "label_in_nulls": (beside("case when y = 1 then user_id end"), {("future", "x"), ("too good", "x")}),
    "mean_of_labels": (beside("avg(y) over (partition by user_id % 3)"), {("future", "x")}),
    "labelled_last": (
        f"select user_id, cutoff_at, y, split, x, n {FROM_SAMPLES} "
        f"inner join {{{{ ref('peeking') }}}} as p using (user_id, cutoff_at) {OBSERVED}",
        {("future", "x")},
    ),
    "labelled_at_once": (
        f"select * from ({per_sample('avg(o.amount)')}) as featured {OBSERVED}",
        {("unchecked", "x"), ("unchecked", "n")},
    ),
    "text_times": (beside("(select count(*) from {{ ref('texts') }} as t)"), {("future", "x")}),
    "epoch_lifetime": (beside(count_rows("epoch_log")), {("future", "x")}),
    "epoch_sound": (beside(count_rows("epoch_log", f"{FROM_EPOCH} < cutoff_at")), set()),
    "epoch_beside_a_sign_up_time": (beside(count_rows("millisecond_log")), {("future", "x")}),
    "epoch_total_in_staging": (beside(LATEST_TOTAL.format("stg_epoch_totals")), {("future", "x")}),
    "ambiguous_dates": (beside(count_rows("ambiguous_log")), {("unchecked", "x")}),
    "only_a_sign_up_time": (beside(count_rows("sign_up_log")), {("unchecked", "x")}),
    "unrecognised_times": (beside(count_rows("day_number_log")), {("unchecked", "x")}),
    "unrecognised_times_staged": (beside(count_rows("stg_day_numbers", "occurred_at < cutoff_at")), set()),
    "unrecognised_total_in_staging": (beside(LATEST_TOTAL.format("stg_day_number_totals")), {("unchecked", "x")}),
    "same_day_dates": (
        f"select *, {count_rows('date_log', 'ts < cutoff_at')} as x, "
        f"{count_rows('date_log', 'ts < cast(cutoff_at as date)')} as n from {{{{ ref('morning_samples') }}}} as sound",
        {("future", "x")},
    ),
    "untimed_table": (
        "select s.*, height, spend_7d * 2 as x from {{ ref('sound') }} as s "
        "inner join {{ source('raw', 'users') }} as u using (user_id)",
        {("unchecked", "height")},
    ),
    "static_table": (
        "select s.*, tax from {{ ref('sound') }} as s "
        "inner join {{ source('raw', 'static_regions') }} as r on region_id = user_id % 3",
        set(),
    ),
    "command_output": (
        "select s.*, prediction * 2 as x from {{ ref('sound') }} as s "
        "inner join {{ source('raw', 'predictions') }} as p using (user_id, cutoff_at)",
        {("unchecked", "x")},
    ),
    "table_without_ref": (
        beside("(select count(*) from {{ target.schema }}.orders as t where t.user_id = sound.user_id)"),
        {("unchecked", "x")},
    ),
    "synthesized": (synthesize_users("static=true"), set()),
    "synthesized_not_static": (synthesize_users(""), {("unchecked", "users__height")}),
    "renamed_label": (
        "select s.*, not churned as x from {{ ref('sound') }} as s "
        "inner join {{ ref('declared_label') }} as d using (user_id, cutoff_at)",
        {("future", "x")},
    ),
    "copied_outcome": (
        "select s.*, next_orders + user_id as x from {{ ref('sound') }} as s "
        "inner join {{ ref('outcomes') }} as o using (user_id, cutoff_at)",
        {("future", "x")},
    ),
    "unstable": (beside("random()"), {("unstable", "x")}),
    "user_in_two_splits": (
        "{{ trainset.split(ref('unsplit'), key=['user_id', 'cutoff_at']) }}",
        {("split", "user_id")},
    ),
    "split_by_time": ("{{ trainset.split(ref('unsplit'), key=['user_id', 'cutoff_at'], time='cutoff_at') }}", set()),
}
PER_EVENT = """
    select order_id, ordered_at, returned as y, amount, count(*) over (partition by user_id) as ever,
        rank() over (partition by user_id order by ordered_at) as so_far
    from {{ ref('stg_orders') }} as o
"""
NO_TIME = "select order_id, amount, returned as y from {{ ref('stg_orders') }} as o"
IDS = ["user_id", "cutoff_at"]
OTHER_AUDITS = {
    "per_event": ("per_event", ["order_id"], Settings()),
    "allowed": ("copied_label", IDS, Settings(allowed=["x"])),
    "time_given": ("filled_in_later", IDS, Settings(times={"raw.orders": "ordered_at"})),
    "time_cast": ("text_times", IDS, Settings(times={"texts": "cast(ordered_at as timestamp)"})),
    "unknown_table": ("sound", IDS, Settings(held=["nothing"])),
    "ids_repeat": ("sound", ["fold"], Settings()),
    "day_first": ("day_first", IDS, Settings()),
    "held_output": ("command_output", IDS, Settings(held=["raw.predictions"])),
    "time_from_day_number": ("unrecognised_times", IDS, Settings(times={"raw.day_number_log": FROM_DAY_NUMBER})),
    "time_is_no_time": ("unrecognised_times", IDS, Settings(times={"raw.day_number_log": "ts"})),
    "untimed_renamed": ("untimed_renamed", ["user_id"], Settings()),
    "untimed_epoch": ("untimed_epoch", ["user_id"], Settings()),
    "no_time": ("no_time", ["order_id"], Settings()),
}


AUDITS = {name: (name, IDS, Settings()) for name in SETS} | OTHER_AUDITS
QUICK = ["sound", "event_at_the_cutoff", "whole_table_mean", "copied_label", "epoch_lifetime", "command_output"]
worker = ExitStack()


@functools.cache
def connected(directory):
    return worker.enter_context(find_project(directory).connect())


def findings(directory, name):
    """Also checks that the audit wrote to no table, ran no hook and left no schema behind."""
    warehouse, (model, ids, settings) = connected(directory), AUDITS[name]

    def contents():
        tables = [warehouse.locate(name) for name in ["orders", "samples", "hooks", "state", "sound", model]]
        scratch = "information_schema.schemata where schema_name like 'trainset_scratch%'"
        shared = warehouse.adapter.type() != "duckdb"  # with other tests, whose audits come and go
        return [sorted(map(str, warehouse.rows(f"select * from {t}"))) for t in tables + [scratch] * (not shared)]

    before = contents()
    try:
        result = audit(warehouse, read_layout(warehouse, model, "y", ids), settings)
        return {(finding.kind, finding.column) for finding in result.findings}
    finally:
        assert contents() == before


def write_predictions(directory):
    """Writes a table as the r2n command does."""
    rows = [{"user_id": row["user_id"], "cutoff_at": row["cutoff_at"], "prediction": rng.random()} for row in SAMPLES]
    with find_project(directory).connect() as warehouse:
        warehouse.write("predictions", pa.Table.from_pylist(rows))


@pytest.fixture(scope="module")
def audited(new_project):
    """Audits run in a process of their own, as dbt allows one project in each."""
    models = HELPERS | {name: sql for name, (sql, _) in SETS.items()} | {"per_event": PER_EVENT, "no_time": NO_TIME}
    project = new_project(files={"models/raw.yml": SOURCES} | {f"models/{n}.sql": sql for n, sql in models.items()})
    for name, rows in (TABLES | {"hooks": [{"n": 0}]}).items():
        project.load(name, rows)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(write_predictions, project.path).result()
    project.dbt("run")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda name: pool.submit(findings, project.path, name).result()


@pytest.mark.parametrize("name", [n if n in QUICK else pytest.param(n, marks=pytest.mark.slow) for n in SETS])
def test_the_audit_names_the_leaking_columns_and_no_others(audited, name):
    assert audited(name) == SETS[name][1]


@pytest.mark.slow
def test_a_log_may_be_its_own_samples(audited):
    assert audited("per_event") == {("future", "ever")}


@pytest.mark.slow
def test_options_settle_what_the_audit_cannot_know(audited):
    assert audited("allowed") == audited("time_given") == set()
    assert audited("time_cast") == audited("time_from_day_number") == {("future", "x")}
    assert audited("held_output") == set()
    with pytest.raises(TrainsetError, match="values that are not times"):
        audited("time_is_no_time")


@pytest.mark.slow
def test_audit_reads_day_first_dates_where_read_input_does(audited, target):
    assert audited("day_first") == {("future" if target == "duckdb" else "unchecked", "x")}


def test_audit_of_a_set_with_no_time_finds_renamed_labels_and_epoch_times(audited):
    assert audited("untimed_renamed") == {("label", "x")}
    assert audited("untimed_epoch") == {("unchecked", "raw.epoch_log")}


def test_scratch_schema_is_dropped_on_sigterm_during_a_query(db):
    slow_query = {
        "duckdb": "select sum(hash(range)) from range(1000000000000)",
        "postgres": "select 1 as one from pg_sleep(1)",
    }
    with pytest.raises(SystemExit) as exit_info, scratch_schema(db.warehouse) as scratch:
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGTERM]).start()
        with suppress(Exception):
            scratch.table(slow_query[db.target])
        scratch.table("select 1 as one")
        pytest.fail("the work went on after SIGTERM")
    assert exit_info.value.code == 128 + signal.SIGTERM
    assert not db.rows(f"select * from information_schema.schemata where schema_name = '{scratch.name}'")
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_what_cannot_be_audited_does_not_pass(audited):
    assert audited("no_time") == {("unchecked", "raw.orders")}
    with pytest.raises(TrainsetError, match="does not depend on nothing"):
        audited("unknown_table")
    with pytest.raises(TrainsetError, match="do not identify a row"):
        audited("ids_repeat")


@pytest.mark.parametrize(
    "from_clause",
    ["{0}", "samples as s, {0} o", "samples, samples as s,\n{0}", "samples join {0} using (n)", "(select 1 from {0})"],
)
def test_builder_finds_a_table_named_without_ref(db, from_clause):
    db.load("hidden", [{"n": 1}])
    sql = "select n, hidden from " + from_clause.format(f"{db.schema}.hidden")
    with scratch_schema(db.warehouse) as scratch:
        assert Builder(db.warehouse, scratch)._find_undeclared_inputs(sql, {}) == {f"{db.schema}.hidden"}
