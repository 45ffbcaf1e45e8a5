"""Spark's session time zone changes no result."""

from datetime import UTC, date, datetime
from unittest.mock import patch

import pytest
from harness import Variables, assert_same_table

pytestmark = pytest.mark.only("spark")

# Havana's clocks skip the midnight of 2024-03-10, and repeat the hour before 2024-11-03 06:00 UTC.
TIME_ZONE = "America/Havana"
TIMES = ["2024-03-10 00:30:00", "2024-03-10 05:00:00.25", "2024-11-03 04:30:00", "2024-11-03 05:30:00"]
EVENTS = " union all ".join(
    f"select {n} as id, 1 as user_id, 'train' as split, '{time}' as text_time, timestamp_ltz '{time}Z' as instant,"
    f" timestamp_ntz '{time}' as naive, date '{time[:10]}' as day"
    for n, time in enumerate(TIMES)
)
MODELS = {
    "hash": "select {{ trainset._render_key_text(['instant', 'naive', 'day'], trainset._fetch_columns(ref('events')))"
    " }} as key_text from {{ ref('events') }}",
    "categories": "{{ trainset.fit(trainset.recipe([trainset.count_encode('instant')]), ref('events')) }}",
    "serving": "{{ trainset.serve_bin_counts(ref('events'), 'instant', 'user_id', {'first': 'id = 0'}, ['1d'],"
    " as_of='2024-03-10 00:31:00') }}",
}


@pytest.fixture
def set_time_zone(db):
    db.build("events", EVENTS)
    with patch.dict(db.warehouse.config.credentials.server_side_parameters) as settings:
        yield lambda zone: settings.update({"spark.sql.session.timeZone": zone})


def test_dates_and_both_timestamp_types_are_read_in_utc(db, set_time_zone):
    set_time_zone(TIME_ZONE)
    assert db.rows("select current_timezone() as zone") == [{"zone": TIME_ZONE}]
    selected = ", ".join(f"{db.warehouse.sql('micros', name)} as {name}" for name in ("instant", "naive", "day"))
    rows = db.rows(f"select {selected} from {db.qualified('events')} order by id")
    micros = [round(datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp() * 10**6) for time in TIMES]
    assert rows == [{"instant": n, "naive": n, "day": n - n % (86_400 * 10**6)} for n in micros]


def test_read_input_parses_text_in_utc(db, set_time_zone):
    set_time_zone(TIME_ZONE)
    times = {
        "2024-03-10 00:30": datetime(2024, 3, 10, 0, 30),
        "2024-03-10T02:30+02:00": datetime(2024, 3, 10, 0, 30),
        "2024-03-10 00:30:00.5 UTC": datetime(2024, 3, 10, 0, 30, 0, 500_000),
        "20240310": datetime(2024, 3, 10, 23, 59, 59, 999_999),
    }
    db.load("raw", [{"seen_at": text, "day": "2024-03-10"} for text in times])
    with patch.dict(db.warehouse.context, var=Variables(raw=f"{db.schema}.raw")):
        rows = db.query("{{ trainset.read_input('raw', {'seen_at': 'timestamp', 'day': 'date'}) }}")
    assert_same_table(rows, [{"seen_at": time, "day": date(2024, 3, 10)} for time in times.values()])


@pytest.mark.parametrize("model", MODELS)
def test_results_equal_those_in_utc(db, set_time_zone, model):
    expected = db.query(MODELS[model])
    set_time_zone(TIME_ZONE)
    assert_same_table(db.query(MODELS[model]), expected)
