"""A ranker on sampled negatives against popularity, on Online Retail: python -m benchmarks.recommender FILE"""

import sys
import tempfile
from pathlib import Path

import duckdb
import lightgbm
import pyarrow as pa

import trainset
from trainset import scratch
from trainset.project import find_project

PURCHASES = """
create table invoice_lines as
select cast(CustomerID as bigint) as user_id, StockCode as item_id, Country as country, InvoiceDate as bought_at
from read_parquet(?)
where CustomerID is not null and Quantity > 0
"""
MODELS = {
    "purchases": """
        select user_id, item_id, min(country) as country, min(bought_at) as bought_at from invoice_lines group by 1, 2
    """,
    "purchases_split": """{{ trainset.split(
        ref('purchases'), key=['user_id', 'item_id'], group='user_id', time='bought_at', leave_last=1
    ) }}""",
    "samples": """{{ trainset.sample_negatives(
        ref('purchases_split'), user='user_id', item='item_id', time='bought_at', negatives=20, keep='country',
        where='user_id % 8 = 0'
    ) }}""",
    # Stock codes with the same first four characters are variants of one product or range.
    "retail_training_set": """{{ trainset.bin_counts(
        spine=ref('samples'), as_of='bought_at', events=ref('purchases'), event_time='bought_at',
        bins={'item': 'item_id', 'user': 'user_id', 'country': 'country', 'family': 'substr(item_id, 1, 4)'},
        crosses=[['user', 'family'], ['country', 'item']], windows=['2d', '7d', '30d', 'all']
    ) }}""",
    "retail_training_set_columns": """
        {{ trainset.describe_columns(ref('retail_training_set'), reference='item_count_all') }}
    """,
}
POPULARITY_COLUMNS = ["item_count_all", "item_count_30d", "item_count_7d", "item_count_2d"]


def main(file: Path, directory: Path) -> None:
    project = scratch.create(directory)
    with duckdb.connect(project.database_file) as connection:
        connection.execute(PURCHASES, [str(file)])
    project.write({f"models/{name}.sql": sql for name, sql in MODELS.items()})
    project.dbt("run")

    splits = trainset.load("retail_training_set", "pandas", project_dir=directory)
    train, test = splits["train"], splits["test"]
    scores = {name: test.features[name] for name in POPULARITY_COLUMNS}
    for name, weight in {"ranker": None, "weighted_ranker": train.weight}.items():
        ranker = lightgbm.LGBMRanker(n_estimators=100, verbose=-1)
        ranker.fit(train.features, train.label, sample_weight=weight, group=train.groups)
        scores[name] = ranker.predict(test.features)

    print("| Score | Recall@1 | Recall@5 | Groups |\n|---|---|---|---|")
    with find_project(directory).connect() as warehouse:
        relation = warehouse.write("scores", pa.table({"id": test.other["group_id"], "label": test.label, **scores}))
        for name in scores:
            rows = warehouse.rows(f"{warehouse.macros.recall_at_k(relation, 'id', 'label', name, [1, 5])} order by k")
            print(f"| {name} | {rows[0]['recall']:.3f} | {rows[1]['recall']:.3f} | {rows[0]['group_count']:,} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
