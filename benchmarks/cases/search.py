"""The search pipeline and its macros on a simulated search log, whose ids are text."""

from pathlib import Path

import duckdb
import polars as pl

from benchmarks.case import Case, Peer, equal_on
from trainset.simulate.search import simulate, with_logging_faults

LOGS = ["searches", "impressions", "clicks"]
CATALOGUES = ["items", "users", "candidates"]
SHAPES = ("simulated",)


def make(directory: Path, rows: int, shape: str) -> None:
    tables = with_logging_faults(simulate(rows))
    for name in LOGS + CATALOGUES:
        table = pl.DataFrame(tables[name]).with_columns(pl.col("^.*_id$").cast(pl.String))
        table.with_columns(pl.col("^.*_at$").dt.cast_time_unit("us")).write_parquet(directory / f"{name}.parquet")


def inputs(names: list[str]) -> dict[str, str]:
    return {f"trainset_{name}": f"main.{name}" for name in names}


def same_labels_and_sessions(connection: duckdb.DuckDBPyConnection) -> None:
    """The peer writes its sessions beside its labels, and the project is in the same directory."""
    equal_on("search_id", "item_id")(connection)
    [(database,)] = connection.sql("select path from duckdb_databases() where path is not null").fetchall()
    connection.execute("create or replace temp view ours as from search_sessions")
    connection.execute(f"create or replace temp view theirs as from '{Path(database).parents[1]}/sessions.parquet'")
    equal_on("search_id")(connection)


def macro(name: str, sql: str, *peers: Peer) -> Case:
    return Case(name, 10_000_000, make, {"result": sql}, peers, shapes=SHAPES)


CASES = [
    Case(
        "search_labels",
        10_000_000,
        make,
        peers=[Peer("Polars", "polars_search:sessions_and_labels")],
        check=same_labels_and_sessions,
        shapes=SHAPES,
        variables=inputs(LOGS),
        select="+search_labels +search_sessions",
        result="search_labels",
    ),
    Case(
        "search_pipeline",
        2_000_000,
        make,
        peers=[Peer("copying the result", sql="select * from {{ ref('search_training_set') }}", after_ours=True)],
        shapes=SHAPES,
        variables=inputs(LOGS + CATALOGUES),
        select="trainset",
        result="search_training_set",
    ),
    macro(
        "sessionize",
        """select * from ({{ trainset.sessionize(ref('searches'), 'user_id', 'searched_at') }})
        where user_id is not null""",
        Peer("Polars", "polars_search:sessionize", check=equal_on("search_id")),
    ),
    macro(
        "deduplicate",
        "{{ trainset.deduplicate(ref('impressions'), ['search_id', 'item_id'], order_by='position') }}",
        Peer("Polars", "polars_search:deduplicate", check=equal_on("search_id", "item_id")),
    ),
    macro(
        "engagement_labels",
        """select {{ trainset.effective_click('dwell_seconds', 'true', 'disliked') }} as effective,
            {{ trainset.watch_label('dwell_seconds', '45') }} as watched
        from {{ ref('clicks') }}""",
    ),
    macro("token_rows", "{{ trainset.token_rows(ref('searches'), 'query', keep='search_id') }}"),
    macro("reweight", "{{ trainset.reweight(ref('clicks'), ref('impressions'), 'item_id') }}"),
]
