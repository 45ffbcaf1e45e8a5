"""On Spark, no task does a large share of the work, and a hot key is not quadratic.

A plan's text does not tell a window over a row for each day from one over every row, so the plans are run.
"""

import re
import uuid
from unittest.mock import patch

import numpy as np
import pytest

pytestmark = pytest.mark.only("spark")

ROWS = 40_000
# As on a cluster: Spark plans again once it knows sizes, and has too much data to merge tasks.
CLUSTER = {
    "spark.sql.shuffle.partitions": "16",
    "spark.sql.adaptive.enabled": "true",
    "spark.sql.adaptive.coalescePartitions.enabled": "false",
}
LOG = f"""
    select
        id,
        {{key}} as user_id,
        timestamp_micros(1704067200000000 + id * 64000007) as at,
        cast(id % 10 = 0 as int) as clicked,
        xxhash64(id) / 1e18 as amount,
        'train' as split
    from range(0, {ROWS}, 1, 4)
"""
COUNTS = "trainset.bin_counts(ref('log'), 'at', ref('log'), 'at', 'user_id', {'click': 'clicked = 1'}, ['7d', 'all'])"
MEASURES = """trainset.window_features(ref('log'), 'at', ref('log'), 'at', 'user_id', ['7d'],
    {'total': trainset.sum('amount'), 'high': trainset.max('amount')})"""
MODELS = {
    "overall prior": COUNTS,
    "stratified split": "trainset.split(ref('unsplit'), key='id', stratify='clicked')",
    "time split": "trainset.split(ref('unsplit'), key='id', time='at')",
    "downsampling": "trainset.downsample(ref('log'), key='id', label='clicked', rate=0.2)",
    "quantiles": "trainset.fit(trainset.recipe([trainset.clip('amount')]), ref('log'))",
    "quantile bins": "trainset.fit(trainset.recipe([trainset.bin_quantile('amount')]), ref('log'))",
    "distributions": "trainset.compare_distributions(ref('log'), ref('log'), ['amount'])",
    "profile": "trainset.profile(ref('log'), ['amount'])",
}


@pytest.fixture
def spark(db):
    from pyspark.sql import SparkSession

    session = SparkSession.builder.getOrCreate()
    with patch.dict(db.warehouse.config.credentials.server_side_parameters, CLUSTER):
        yield session


def items(scala_sequence):
    return [scala_sequence.apply(n) for n in range(scala_sequence.size())]


def bottlenecks(spark, run):
    """The stages in which one task reads a third of the rows, or a lone task four bytes for each."""
    context, group = spark.sparkContext, uuid.uuid4().hex
    context.setJobGroup(group, "")
    run()
    context._jsc.sc().listenerBus().waitUntilEmpty()
    tracker, store = context.statusTracker(), context._jsc.sc().statusStore()
    stages = {stage for job in tracker.getJobIdsForGroup(group) for stage in tracker.getJobInfo(job).stageIds}
    assert stages
    found = []
    for stage in stages:
        reads = [task.taskMetrics().get().shuffleReadMetrics() for task in items(store.taskList(stage, 0, 1000))]
        rows = [read.recordsRead() for read in reads]
        if max(rows, default=0) > max(ROWS, sum(rows)) / 3:
            found.append(f"one task of {len(rows)} read {max(rows)} of {sum(rows)} rows")
        elif len(reads) == 1 and reads[0].localBytesRead() > 4 * ROWS:
            found.append(f"a lone task read {reads[0].localBytesRead()} bytes")
    return found


def operators(plan):
    yield plan
    for child in items(plan.children()):
        yield from operators(child)


@pytest.mark.parametrize("model", MODELS)
def test_no_task_reads_a_large_share(db, spark, model):
    db.build("log", LOG.format(key="id % 5000"))
    db.execute(f"create view {db.qualified('unsplit')} as select id, at, clicked from {db.qualified('log')}")
    assert not bottlenecks(spark, lambda: db.build("result", "{{ " + MODELS[model] + " }}"))


def test_ranked_quantiles_are_exact(db):
    """A fifth of the values are tied, and some are null."""
    db.build("log", LOG.format(key="case when id % 5 = 0 then 0 when id % 7 > 0 then exp(xxhash64(id) / 2e18) - 1 end"))
    steps = "[trainset.clip('user_id', suffix='_c'), trainset.gauss_rank('user_id', suffix='_g')]"
    state = db.query("{{ trainset.fit(trainset.recipe(" + steps + "), ref('log')) }}")
    values = [row["user_id"] for row in db.table("log") if row["user_id"] is not None]
    for statistic, shares in {"lower": [0.01], "upper": [0.99], "quantiles": np.linspace(0, 1, 1000)}.items():
        learnt = sorted(row["value"] for row in state if row["statistic"] == statistic)
        np.testing.assert_allclose(learnt, np.quantile(values, shares), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    "column", ["rank() over (partition by clicked order by amount)", "percentile(amount, 0.5)"], ids=["window", "sort"]
)
def test_the_usual_sql_does(db, spark, column):
    db.build("log", LOG.format(key="id"))
    assert bottlenecks(spark, lambda: db.build("result", f"select {column} as x from {{{{ ref('log') }}}}"))


@pytest.mark.parametrize("call", [COUNTS, MEASURES], ids=["counts", "measures"])
def test_one_hot_key_is_not_quadratic(db, spark, call):
    """Either a join would make too many rows, or a frame would slide, which Spark aggregates anew for each row."""
    db.build("log", LOG.format(key="1"))
    sql = db.render("{{ " + call + " }}")
    spark.conf.set("spark.sql.adaptive.enabled", "false")  # or the plan's operators are hidden in its stages
    execution = spark.sql(sql)._jdf.queryExecution()
    assert execution.toRdd().count() == ROWS
    for operator in operators(execution.executedPlan()):
        made = operator.metrics().get("numOutputRows")
        assert not made.isDefined() or made.get().value() < 20 * ROWS, operator.nodeName()
        frames = re.findall(r"specifiedwindowframe\(\w+, ([^,]+),", operator.simpleString(1000))
        assert set(frames) <= {"unboundedpreceding$()", "-1", "1"}
