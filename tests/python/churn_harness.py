"""Runs the churn pipeline's models one by one on the `db` fixture."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from churn_reference import day
from harness import Variables

MODELS = {file.stem: file.read_text() for file in Path(__file__).parents[2].glob("models/*/churn/*.sql")}
KEY = ["user_id", "cutoff_at"]
WINDOWS = ["3d", "14d", "all"]
SETTINGS = {"period": "7d", "lookback": "14d", "windows": WINDOWS, "key_event": "event_type = 'buy'"}
CUTOFFS = [day(n) for n in range(28, 64, 7)]


def is_purchase(event):
    return event["event_type"] == "buy"


def without(events, *columns):
    return [{name: value for name, value in event.items() if name not in columns} for event in events]


@pytest.fixture
def pipeline(db, monkeypatch):
    """pipeline(events, **settings) gives a function from a model's name to its rows, building what it needs."""

    def start(events, time_type="timestamp", customers=None, variables=None, **settings):
        db.reset()
        db.load("log", events, {"user_id": "text", "occurred_at": time_type})
        variables = {"trainset_activity": f"{db.schema}.log", "trainset_churn": settings} | (variables or {})
        if customers:
            db.load("customers", customers)
            variables["trainset_customers"] = f"{db.schema}.customers"
        monkeypatch.setitem(db.warehouse.context, "var", Variables(variables))
        monkeypatch.setitem(db.warehouse.context, "flags", SimpleNamespace(WHICH="run"))
        built = set()

        def build(name):
            if name not in built:
                db.build(name, MODELS[name])
                built.add(name)

        def rows(name):
            build(name)
            return db.table(name)

        db.on_ref = build
        return rows

    return start
