"""Fixtures for the tests of `read_input`."""

from datetime import datetime

import pytest
from harness import Variables

REQUIRED = {"user_id": "id", "occurred_at": "timestamp"}
OPTIONAL = {"event_type": "text", "amount": "number", "position": "integer", "disliked": "boolean"}
NOON = datetime(2024, 3, 1, 12, 30)


@pytest.fixture
def read(db, monkeypatch):
    """The staged rows of a table name, or of a path."""

    def read(location, columns=None, required=REQUIRED, optional=OPTIONAL, others=False, **options):
        variables = {"events": str(location), "events_columns": columns, "events_format": options}
        monkeypatch.setitem(db.warehouse.context, "var", Variables(variables))
        return db.query("{{ trainset.read_input('events', a, b, c) }}", a=required, b=optional, c=others)

    return read


@pytest.fixture
def tokyo_time_zone(db):
    db.execute("set time zone 'Asia/Tokyo'" if db.target != "duckdb" else "set global TimeZone = 'Asia/Tokyo'")
    yield
    db.execute("set time zone 'UTC'" if db.target != "duckdb" else "set global TimeZone = 'UTC'")
