"""The demo, with both pipelines, gives DuckDB's rows as BigQuery's SQL and as Snowflake's."""

import duckdb
import pytest
from emulation import ModelBuilder

from trainset import scratch, warehouse
from trainset.examples.pages import render_rows
from trainset.package import PACKAGE

# The fewest customers that fill every split and fold.
SHOP_CUSTOMERS = "customer_id in (0, 1, 2, 4, 8, 12, 14)"
# Options that the demo leaves off, and extra columns named like tables in the pipelines' SQL.
# Every window has the same SQL, so search has one, which shortens its queries.
VARIABLES = {
    "trainset_activity_extra_columns": {"activity": "amount", "samples": "category"},
    "trainset_churn": {
        "measures": {
            "kind": {"measure": "last", "column": "samples"},
            "big": {"measure": "share", "where": "activity > 5"},
        }
    },
    "trainset_searches_extra_columns": {"searches": "query_category", "results": "user_id"},
    "trainset_candidates_extra_columns": {"searches": "query_category", "results": "user_id"},
    "trainset_impressions_columns": {"propensity": "case when position = 1 then 1.0 else 0.5 end"},
    "trainset_items_extra_columns": {"items": "quality", "features": "price", "spine": "category"},
    "trainset_search": {"windows": ["7d"], "label_actions": {"view": 2}, "propensity_weights": True},
}
# The reference evaluator joins by nested loops, so each seed is cut to at most a few hundred rows.
SEED_FILTERS = {
    "demo_activity": "user_id % 32 = 0",
    "demo_searches": "user_id <= 3",
    "demo_users": "user_id <= 3",
    "demo_actions": "user_id <= 3",
    "demo_impressions": "search_id in (select search_id from demo_searches)",
    "demo_clicks": "search_id in (select search_id from demo_searches)",
    "demo_shop_customers": SHOP_CUSTOMERS,
    "demo_shop_orders": SHOP_CUSTOMERS,
    "demo_shop_reviews": SHOP_CUSTOMERS,
    "demo_shop_samples": SHOP_CUSTOMERS,
    "demo_shop_lines": "order_id in (select order_id from demo_shop_orders)",
}


def render_seed_models():
    models = {}
    with duckdb.connect() as connection:
        for name in [*SEED_FILTERS, *{file.stem for file in PACKAGE.glob("seeds/*.csv")} - SEED_FILTERS.keys()]:
            rows = connection.read_csv(PACKAGE / "seeds" / f"{name}.csv").filter(SEED_FILTERS.get(name, "true"))
            rows.create(name)
            models[name] = render_rows(connection.table(name).to_arrow_table().to_pylist())
    return models


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    directory = tmp_path_factory.mktemp("demo")
    profiles = scratch.create(directory).path / "profiles.yml"
    profiles.write_text(profiles.read_text().replace("scratch:", "trainset:", 1))
    with warehouse.connect(PACKAGE, directory, variables=VARIABLES) as connection:
        yield ModelBuilder(connection, render_seed_models())


def list_models(builder, directory):
    return [name for name, node in builder.nodes.items() if directory in node.fqn[:-1]]


@pytest.mark.parametrize("pipeline", ["churn", "search"])
def test_pipeline_equals_duckdb(builder, engine, pipeline):
    builder.assert_equals_duckdb(engine, list_models(builder, pipeline))
    assert len(engine.read_table(f"{pipeline}_training_set")) >= 10


def test_example_models_equal_duckdb_on_snowflake(builder, snowflake):
    """On BigQuery, the documented examples cover the same macros in less time."""
    builder.assert_equals_duckdb(snowflake, list_models(builder, "examples"))
