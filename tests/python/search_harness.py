"""Builds the search models one by one from staging tables, with no dbt command."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KEY = ["search_id", "item_id"]
LOGS = ["searches", "impressions", "clicks"]


def load_pipeline(db, monkeypatch, inputs, extra_columns=None, **settings):
    """Loads `inputs` as staging tables. Returns a function from a model's name to its rows, built on demand.

    `extra_columns` maps an input's name to the names of its extra columns.
    """
    db.reset()
    variables = db.warehouse.config.cli_vars
    monkeypatch.setitem(variables, "trainset_search", settings)
    for name in [*LOGS, "items", "users", "actions", "candidates"]:
        monkeypatch.setitem(variables, f"trainset_{name}_extra_columns", (extra_columns or {}).get(name))
        monkeypatch.setitem(variables, f"trainset_{name}", name)
        if name not in inputs:
            monkeypatch.delitem(variables, f"trainset_{name}")
    for name, rows in inputs.items():
        db.load(f"stg_search_{name}", rows)
    built = {f"stg_search_{name}" for name in inputs}

    def build_model(name):
        if name not in built:
            built.add(name)
            db.build(name, next(ROOT.glob(f"models/*/search/{name}.sql")).read_text(), config=lambda **_: "")

    db.on_ref = build_model
    return lambda name: db.query("select * from {{ ref(name) }}", name=name)
