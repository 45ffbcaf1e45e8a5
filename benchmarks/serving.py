"""Latency and throughput of `load_transform` on simulated rows: python -m benchmarks.serving"""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

import trainset
from trainset import scratch

BATCH_ROW_COUNT = 10_000
CUSTOMERS = """
select
    i as id, cast(hash(i) % 60 as integer) as age, random() * 100 as spend, random() as visits, random() as score,
    random() as tenure, 'city ' || hash(i, 1) % 20000 as city, 'country ' || i % 12 as country,
    timestamp '2024-01-01' + to_hours(i) as signed_up_at, 'w' || i % 9000 || ' w' || i % 77 || ' shop' as note,
    i % 2 as churned, 'train' as split, i % 5 as fold
from range(50000) as numbers (i)
"""
NINE_STEPS = """
    trainset.impute(['age', 'spend'], 'median'), trainset.log1p('spend'), trainset.clip('age', iqr=1.5),
    trainset.standardize(['age', 'spend'], by='country'), trainset.gauss_rank(['visits', 'score']),
    trainset.target_encode('city', toward='country'), trainset.one_hot('country'), trainset.bin_quantile('tenure'),
    trainset.date_parts('signed_up_at')
"""
TENTH_STEPS = {
    "hashed": "trainset.hash_encode('note', buckets=8)",
    "sparse_tfidf": "trainset.tfidf('note', sparse=true)",
    "dense_tfidf": "trainset.tfidf('note', max_words=200)",
}


def measure_seconds(apply: Callable[[Any], Any], rows: Any, repetitions: int) -> float:
    """The median CPU time. A transform runs in the caller's thread."""
    durations = []
    for _ in range(repetitions):
        start = time.process_time()
        apply(rows)
        durations.append(time.process_time() - start)
    return statistics.median(durations)


def main(directory: Path) -> None:
    project = scratch.create(directory)
    project.write({"models/customers.sql": CUSTOMERS})
    for name, step in TENTH_STEPS.items():
        arguments = f"trainset.recipe([{NINE_STEPS}, {step}], target='churned'), ref('customers')"
        project.write({f"models/{name}_state.sql": f"{{{{ trainset.fit({arguments}) }}}}"})
        project.write({f"models/{name}.sql": f"{{{{ trainset.apply({arguments}, ref('{name}_state'), true) }}}}"})
    project.dbt("run")

    print("| Tenth step | Columns | One record | Records a second | Arrow rows a second |\n|---|---|---|---|---|")
    for name in TENTH_STEPS:
        transform = trainset.load_transform(name, project_dir=directory)
        with duckdb.connect(project.database_file) as connection:
            rows, expected = (
                connection.sql(f"from {table} where id < {BATCH_ROW_COUNT} order by id").to_arrow_table()
                for table in ("customers", name)
            )
        actual, records = transform.apply(rows), rows.to_pylist()
        for column in expected.column_names:
            np.testing.assert_equal(actual[column].to_pylist(), expected[column].to_pylist(), column)
        latency = measure_seconds(transform.apply, records[:1], 50)
        rates = [f"{BATCH_ROW_COUNT / measure_seconds(transform.apply, batch, 3):,.0f}" for batch in (records, rows)]
        print(f"| {name} | {len(transform.output_schema)} | {latency * 1000:.1f} ms | {' | '.join(rates)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
