import math
import re
from datetime import date, datetime, timedelta

import pytest
from dbt.clients.jinja import MacroGenerator
from harness import assert_same_rows, assert_same_table, expect_error
from window_reference import START, compute_measures, floor_to_grain, list_window_events, random_events, random_spine

EVERY_MEASURE = """{
    'n': trainset.count(), 'clicks': trainset.count(where='clicked = 1'),
    'total': trainset.sum('amount'), 'refunds': trainset.sum('amount', where='amount < 0'),
    'average': trainset.mean('amount'), 'low': trainset.min('amount'), 'high': trainset.max('amount'),
    'spread': trainset.stddev('amount'), 'kinds': trainset.count_distinct('item'),
    'latest': trainset.last('amount'), 'recent': trainset.sequence('amount', 3),
    'quiet': trainset.seconds_since_last(), 'tenure': trainset.seconds_since_first(),
    'squares': trainset.aggregate('sum({0} * {0})', 'amount', empty=0),
}"""
COUNTS = "{'n': trainset.count(), 'clicks': trainset.count(where='clicked = 1')}"
WINDOW_SPECS = {"12h": ("12h", "0d"), "3d": ("3d", "0d"), "all": ("all", "0d"), "2d_1d_ago": ("2d", "1d")}
WINDOWS = "['12h', '3d', 'all', trainset.shifted('2d', by='1d')]"


def query_features(db, measures, windows="['1d']", spine="spine", **options):
    tables = f"spine=ref('{spine}'), events=ref('events')"
    call = f"trainset.window_features({tables}, windows={windows}, measures={measures}, **options)"
    return db.query("{{ " + call + " }}", options={"as_of": "at", "event_time": "at", "by": "user_id"} | options)


# The plans that PostgreSQL and Spark take, which DuckDB can run too.
PORTABLE_PLANS = {
    "encode_keys": False,
    "pack_counts": False,
    "streams_in_order": False,
    "sliding_frames": False,
    "running_aggregates": {},
}
OTHER_ENGINE_PLANS = {
    "postgres": PORTABLE_PLANS | {"sliding_counts": True, "frame_rows": None},
    "spark": PORTABLE_PLANS | {"frame_rows": 0},
}


def override_dialect(monkeypatch, **entries):
    """Has the effect of a project's own `duckdb__trainset_base`."""
    call_macro = MacroGenerator.call_macro

    def call_with_overrides(macro, *args, **kwargs):
        result = call_macro(macro, *args, **kwargs)
        return result | entries if macro.get_name() == "duckdb__trainset_base" else result

    monkeypatch.setattr(MacroGenerator, "call_macro", call_with_overrides)


def compute_expected_rows(spine, events, measures, options):
    expected = []
    for row in spine:
        as_of, values_by_column = floor_to_grain(row["at"], options.get("grain")), {}
        for name, (window, shift) in WINDOW_SPECS.items():
            keys = options.get("by", ["user_id"])
            seen = list_window_events(events, row, keys, as_of, window, shift, options.get("available_at"))
            values = compute_measures(seen, as_of, options.get("available_at"))
            values_by_column |= {f"{m}_{name}": v for m, v in values.items() if f"'{m}':" in measures}
        expected.append(row | values_by_column)
    return expected


@pytest.mark.parametrize("measures", [EVERY_MEASURE, COUNTS], ids=["every", "counts"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"available_at": "loaded_at"},
        {"grain": "1d"},
        {"grain": "1w", "available_at": "loaded_at"},
        {"by": ["user_id", "item"]},
        {"few_samples": True, "available_at": "loaded_at"},
        {"spine": "events"},
        {"spine": "events", "grain": "6h", "available_at": "loaded_at", "start": datetime(1969, 12, 25)},
    ],
    ids=str,
)
def test_measures_equal_the_reference(db, measures, options):
    options = dict(options)
    start = options.pop("start", START)
    events = random_events(seed=len(str(options)), start=start)
    spine = events if "spine" in options else random_spine(seed=1, start=start)
    db.load("events", events)
    db.load("spine", spine)
    assert_same_rows(
        query_features(db, measures, WINDOWS, **options), compute_expected_rows(spine, events, measures, options), "id"
    )


@pytest.mark.parametrize("measures", [EVERY_MEASURE, COUNTS], ids=["every", "counts"])
@pytest.mark.parametrize("options", [{}, {"available_at": "loaded_at"}, {"grain": "6h"}], ids=str)
def test_samples_of_a_few_hours_see_a_long_history(db, measures, options):
    events = random_events(seed=5)
    times = [START + timedelta(days=11, hours=h, microseconds=m) for h in (0, 6) for m in (0, 1)]
    spine = [{"id": f"{user} {at}", "user_id": user, "at": at} for user in "ab" for at in times]
    db.load("events", events)
    db.load("spine", spine)
    expected = compute_expected_rows(spine, events, measures, options)
    assert_same_rows(query_features(db, measures, WINDOWS, **options), expected, "id")
    bounded = [{name: value for name, value in row.items() if not name.endswith("_all")} for row in expected]
    assert_same_rows(query_features(db, measures, WINDOWS.replace("'all', ", ""), **options), bounded, "id")


@pytest.mark.only("duckdb")
@pytest.mark.parametrize(
    ("measures", "options"),
    [
        (EVERY_MEASURE, {"spine": "events"}),
        (EVERY_MEASURE, {"spine": "events", "by": ["user_id", "item"]}),
        (EVERY_MEASURE, {}),
        (COUNTS, {"spine": "events"}),
        (COUNTS, {"available_at": "loaded_at"}),
        (COUNTS, {"spine": "events", "grain": "6h"}),
    ],
    ids=[
        "row frames",
        "row frames on two keys",
        "another spine",
        "counts with ties",
        "late counts",
        "counts with a grain",
    ],
)
def test_boundary_merges_equal_the_reference(db, monkeypatch, measures, options):
    """With these limits, a small log has skewed keys and frames that span several pages."""
    override_dialect(monkeypatch, frame_rows=10, page_rows=8)
    events = random_events(seed=6)
    spine = events if "spine" in options else random_spine(seed=1)
    db.load("events", events)
    db.load("spine", spine)
    expected = compute_expected_rows(spine, events, measures, options)
    assert_same_rows(query_features(db, measures, WINDOWS, **options), expected, "id")


def test_the_future_changes_no_feature(db):
    events, cutoff = random_events(seed=2), START + timedelta(days=8)
    db.load("spine", [row for row in random_spine(seed=3) if row["at"] and row["at"] <= cutoff])
    db.load("events", events)
    before = query_features(db, EVERY_MEASURE, WINDOWS)
    db.load(
        "events",
        [e for e in reversed(events) if e["at"] and e["at"] < cutoff]
        + random_events(4, start=cutoff + timedelta(microseconds=1)),
    )
    assert_same_rows(query_features(db, EVERY_MEASURE, WINDOWS), before, "id")


@pytest.mark.parametrize("samples", [1, 100], ids=["non-hot key", "hot key"])
@pytest.mark.parametrize("outlier", [1e18, math.inf, math.nan])
def test_an_outlier_affects_only_its_own_windows(db, samples, outlier):
    amounts = [(0, outlier), (30, 0.1), (31, 0.2)]
    db.load("events", [{"user_id": 1, "at": START + timedelta(hours=h), "amount": a} for h, a in amounts])
    db.load("spine", [{"user_id": 1, "at": START + timedelta(hours=32, seconds=s)} for s in range(samples)])
    row = query_features(db, "{'total': trainset.sum('amount'), 'spread': trainset.stddev('amount')}", "['1d', '2d']")[
        0
    ]
    assert (row["total_1d"], row["spread_1d"]) == pytest.approx((0.3, math.sqrt(0.005)))
    assert row["total_2d"] == pytest.approx(outlier, nan_ok=True)
    assert math.isnan(row["spread_2d"]) != math.isfinite(outlier)


@pytest.mark.parametrize("samples", [1, 100], ids=["non-hot key", "hot key"])
def test_deviation_of_large_close_values_is_exact(db, samples):
    db.load("events", [{"user_id": 1, "at": START + timedelta(hours=n - 2), "amount": 1e9 + n} for n in (1, 2, 3)])
    db.load("spine", [{"user_id": 1, "at": START + timedelta(hours=5, seconds=s)} for s in range(samples)])
    assert query_features(db, "{'spread': trainset.stddev('amount')}")[0]["spread_1d"] == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("outlier", [1e18, math.inf, math.nan])
@pytest.mark.parametrize("frame_rows", [1, 1000], ids=["row frames", "range frames"])
def test_an_outlier_affects_only_its_own_windows_in_sliding_frames(db, monkeypatch, frame_rows, outlier):
    override_dialect(monkeypatch, frame_rows=frame_rows)
    amounts = [(0, outlier), (30, 0.1), (31, 0.2), (32, 5.0)]
    db.load("events", [{"user_id": 1, "at": START + timedelta(hours=h), "amount": a} for h, a in amounts])
    rows = query_features(db, "{'total': trainset.sum('amount')}", "['1d', '2d']", spine="events")
    (row,) = [row for row in rows if row["amount"] == 5]
    assert (row["total_1d"], row["total_2d"]) == pytest.approx((0.3, outlier), nan_ok=True)


def test_change_compares_with_the_period_or_year_before(db):
    days_ago = [1, 2, 3, 8, 9, 365]
    db.load("events", [{"user_id": 1, "at": START - timedelta(days=d)} for d in days_ago])
    db.load("spine", [{"user_id": 1, "at": START}, {"user_id": 2, "at": START}])
    rows = query_features(db, "{'n': trainset.count()}", "[trainset.change('7d'), trainset.change('7d', by='52w')]")
    expected = [
        {
            "user_id": 1,
            "n_7d_change": 1,
            "n_7d_growth": 0.5,
            "n_7d_vs_52w_change": 2,
            "n_7d_vs_52w_growth": 2.0,
        },
        {"user_id": 2, "n_7d_change": 0, "n_7d_growth": None},
    ]
    assert_same_rows(rows, expected, "user_id")


def test_dates_and_zones_are_read_as_utc_whatever_the_connection_says(db):
    times = ["2024-01-02 01:00:00+02", "2024-01-01 19:00:00-05"]
    db.load("events", [{"user_id": 1, "at": time} for time in times], {"at": "timestamptz"})
    db.load("spine", [{"user_id": 1, "at": date(2024, 1, 2)}])
    db.execute("set time zone 'Asia/Tokyo'")
    try:
        row = query_features(db, "{'n': trainset.count(), 'quiet': trainset.seconds_since_last()}", grain="1d")[0]
    finally:
        db.execute("set time zone 'UTC'")
    assert (row["n_1d"], row["quiet_1d"]) == (1, 3600)


def test_quoted_names_and_differently_named_keys(db):
    db.load("events", [{"order": 2**53 + n, "at": START, "Unit Price": 1.5 + n} for n in (0, 1)])
    db.load("spine", [{"größe": 2**53 + 1, "at": START + timedelta(hours=1)}])
    (row,) = query_features(db, "{'Paid': trainset.sum('Unit Price')}", by={"größe": "order"})
    assert row["Paid_1d"] == 2.5


def test_no_events_give_empty_windows(db):
    db.load("logged", random_events(seed=0))
    db.build("events", "select * from {{ ref('logged') }} where 1 = 0")
    db.load("spine", [{"id": 0, "user_id": "a", "at": START}])
    assert_same_rows(
        query_features(db, EVERY_MEASURE),
        [{"id": 0} | {f"{m}_1d": v for m, v in compute_measures([], START).items()}],
        "id",
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"windows": "['7days']"}, ["windows", "'7days'", "'7d'"]),
        ({"windows": "['1d', '1d']"}, ["'n_1d'", "twice"]),
        ({"by": "customer"}, ["by", "'customer'", "user_id"]),
        ({"as_of": "user_id"}, ["as_of", "'user_id'", "timestamp"]),
        ({"measures": "{'n': 'count(*)'}"}, ["'n'", "trainset.sum"]),
        ({"measures": "{'n': trainset.sum('user_id')}"}, ["'n'", "'user_id'", "Cast"]),
        ({"measures": "{'n': trainset.sum()}"}, ["column is missing"]),
        ({"measures": "{'taken': trainset.count()}"}, ["'taken_1d'", "already"]),
    ],
)
def test_invalid_arguments_are_named_in_the_error(db, arguments, words):
    db.load("events", [{"user_id": "a", "at": START}])
    db.load("spine", [{"user_id": "a", "at": START, "taken_1d": 1}])
    with expect_error(*words):
        query_features(db, **{"measures": "{'n': trainset.count()}"} | arguments)


@pytest.mark.only("postgres")
def test_postgres_builds_the_table_with_hash_joins_alone(new_project):
    call = "trainset.window_features(ref('log'), 'at', ref('log'), 'at', 'id', '1d', {'n': trainset.count()})"
    setting = "select *, current_setting('enable_mergejoin') as merges from "
    models = {
        "models/log.sql": "select 1 as id, timestamp '2024-01-01' as at",
        "models/counted.sql": setting + "({{ " + call + " }}) as counted",
        "models/later.sql": setting + "(select id from {{ ref('counted') }}) as counted",
    }
    project = new_project(files=models)
    project.dbt("run")
    assert [project.table(name)[0]["merges"] for name in ("counted", "later")] == ["off", "on"]


@pytest.mark.only("duckdb")
@pytest.mark.parametrize(("keys", "uses_range_frames"), [(1, False), (1000, True)])
def test_hot_key_does_not_use_range_frames(db, keys, uses_range_frames):
    db.execute(f"create table log as select range % {keys} as k, make_timestamp(range) as t from range(30000)")
    call = "trainset.window_features(ref('log'), 't', ref('log'), 't', 'k', '1d', {'latest': trainset.max('t')})"
    assert ("range between" in db.render("{{ " + call + " }}")) == uses_range_frames


@pytest.mark.only("duckdb")
def test_row_frames_that_span_pages_equal_a_loop(db):
    """A hot key among others, at the real page size, so that its first row is inside a page."""
    db.execute("""
        create table events as
        select n as id, if(n % 10 = 0, n % 70, 35) as user_id, make_timestamp(n // 2 * 60000000) as "at",
            (hash(n) % 100000)::double as amount
        from range(30000) as t(n)""")
    measures = "{'high': trainset.max('amount'), 'large': trainset.count('amount > 50000')}"
    rows = query_features(db, measures, "[trainset.shifted('3d', by='2d', name='old'), 'all']", "events")
    for row in sorted(rows, key=lambda row: row["id"])[::1013]:
        ages = [(row["at"] - e["at"], e["amount"]) for e in rows if e["user_id"] == row["user_id"]]
        for window, (nearest, farthest) in {"old": (2, 5), "all": (0, 99)}.items():
            amounts = [amount for age, amount in ages if timedelta(nearest) < age <= timedelta(farthest)]
            assert row[f"high_{window}"] == max(amounts, default=None)
            assert row[f"large_{window}"] == sum(amount > 50000 for amount in amounts)


@pytest.mark.only("duckdb")
@pytest.mark.parametrize("spine", ["events", "spine"])
def test_row_frames_are_exact_across_row_groups_and_threads(db, spine):
    """Two keys alternate, a minute apart. The 130,000 shuffled rows fill more than one row group of 122,880."""
    db.execute("""
        create table events as
        select n as id, n % 2 as user_id, make_timestamp(n * 60000000) as "at"
        from range(130000) as t(n) order by hash(n);
        create table spine as select * from events where id % 7 = 0""")
    measures = "{'n': trainset.count(), 'low': trainset.min('id')}"
    call = f"trainset.window_features(ref('{spine}'), 'at', ref('events'), 'at', 'user_id', ['1h', '7d'], {measures})"
    db.execute("set global preserve_insertion_order = false; set global threads = 8")
    try:
        db.build("features", "{{ " + call + " }}")
    finally:
        db.execute("reset global preserve_insertion_order; reset global threads")
    for window, minutes in {"1h": 60, "7d": 10080}.items():
        expected = f"select id, least(id, {minutes}) // 2 as n, if(n > 0, id - 2 * n, null) from {spine}"
        assert db.rows(f"{expected} except select id, n_{window}, low_{window} from features limit 5") == []


def test_a_key_that_is_text_on_one_side_only_is_rejected(db):
    db.load("events", random_events(seed=0, count=5))
    db.load("spine", [{"user_id": 7, "at": START}])
    with expect_error("by names 'user_id', of type", "in the spine"):
        query_features(db, COUNTS)


@pytest.mark.only("duckdb")
@pytest.mark.parametrize("where", ["len([x for x in [id] if x > -1 and x < 9]) > 0", "$$a and b is c$$ <> ''"])
def test_a_condition_may_bind_names_and_quote_as_its_engine_does(db, where):
    db.load("events", [{"id": n, "at": START + timedelta(hours=n)} for n in range(2)])
    measures = "{'total': trainset.sum('id + 1', where=options.pop('where'))}"
    assert sorted(row["total_1d"] for row in query_features(db, measures, spine="events", by="1", where=where)) == [
        0,
        1,
    ]


def test_a_misspelt_column_in_a_condition_is_named_with_its_measure(db):
    db.load("events", random_events(seed=0))
    db.load("spine", random_spine(seed=0))
    with expect_error("the condition of 'refunds' names the column 'amont'"):
        query_features(db, "{'refunds': trainset.count(where='item = 1 and amont<0')}")
    where = "item between 1 and 2 and not (user_id = 'x or y > 1') or null is not null or case when true then 1 end = 2"
    counted = query_features(db, "{'n': trainset.count(where=options.pop('where'))}", where=where)
    assert any(row["n_1d"] for row in counted)


def test_last_and_sequence_order_tied_events_by_available_at(db):
    days = [START + timedelta(days=n) for n in range(8)]
    db.load("events", [{"user_id": 1, "at": START, "v": v, "loaded_at": days[n]} for v, n in [(40, 1), (10, 6)]])
    db.load("spine", [{"user_id": 1, "at": days[n]} for n in (3, 7)])
    measures = "{'last': trainset.last('v'), 'sequence': trainset.sequence('v')}"
    expected = [
        {"at": days[3], "last_all": 40, "sequence_all": [40]},
        {"at": days[7], "last_all": 10, "sequence_all": [40, 10]},
    ]
    assert_same_rows(query_features(db, measures, "['all']", available_at="loaded_at"), expected, "at")


def test_conditions_accept_line_breaks_in_strings_and_trailing_comments(db):
    db.load("events", [{"user_id": 1, "at": START, "note": note} for note in ("a\nb", "ab")])
    db.load("spine", [{"user_id": 1, "at": START + timedelta(hours=1)}])
    measures = """{
        'n': trainset.count(where="note = 'a\\nb' -- two lines"),
        'size': trainset.aggregate('max(length({0})) -- characters', 'note', where="note = 'ab' -- one line"),
    }"""
    (row,) = query_features(db, measures)
    assert (row["n_1d"], row["size_1d"]) == (1, 2)


def render_counts(db):
    events = random_events(seed=2)
    db.load("events", events)
    arguments = f"ref('events'), 'at', ref('events'), 'at', 'user_id', {WINDOWS}, {COUNTS}"
    return db.render("{{ trainset.window_features(" + arguments + ") }}")


@pytest.mark.only("duckdb")
@pytest.mark.parametrize(
    ("original", "replacement"),
    [
        ("order by _key_1, _at\n", ""),
        ("order by _key_index, _position\n", ""),
        ("_later_points as points", "_later_points as points tablesample reservoir(50 rows) repeatable (1)"),
    ],
    ids=["events", "boundaries", "positional join"],
)
def test_streamed_counts_reject_unsorted_rows(db, monkeypatch, original, replacement):
    """Simulates an engine that drops the `order by` of a subquery, or returns other rows first."""
    override_dialect(monkeypatch, page_rows=8)
    sql = render_counts(db)
    assert original in sql
    with expect_error("out of order", "streams_in_order"):
        db.rows(sql.replace(original, replacement))


@pytest.mark.only("duckdb")
def test_packed_counts_reject_row_counts_that_overflow(db):
    """The limit is lowered from 2^31, since a log of that size takes minutes to count."""
    sql = render_counts(db)
    assert db.rows(sql.replace(str(2**31), "300"))
    with expect_error("2^31", "pack_counts"):
        db.rows(sql.replace(str(2**31), "200"))


@pytest.mark.only("duckdb")
@pytest.mark.parametrize("entry", ["pack_counts", "streams_in_order"])
def test_counts_are_equal_with_an_optimization_disabled(db, monkeypatch, entry):
    expected = db.rows(optimized := render_counts(db))
    override_dialect(monkeypatch, **{entry: False})
    sql = render_counts(db)
    assert sql != optimized
    assert_same_rows(db.rows(sql), expected, "id")


@pytest.mark.only("duckdb")
def test_skewed_measures_equal_the_reference_without_streaming(db, monkeypatch):
    override_dialect(monkeypatch, frame_rows=10, streams_in_order=False)
    events, measures = random_events(seed=6), "{'total': trainset.sum('amount'), 'high': trainset.max('amount')}"
    db.load("events", events)
    expected = compute_expected_rows(events, events, measures, {})
    assert_same_rows(query_features(db, measures, WINDOWS, "events"), expected, "id")


def test_counts_of_two_event_tables_in_one_query_read_their_own_late_events(db):
    """`synthesize` calls the engine once for each table, with the same column names and the same list of CTEs."""
    db.load("spine", [{"user_id": 1, "at": START + timedelta(days=3)}])
    for name, row_count in [("first_events", 1), ("second_events", 3)]:
        db.load(name, [{"user_id": 1, "at": START, "loaded_at": START + timedelta(days=5)}] * row_count)
    rows = db.query("""
        {% set ctes, counts, joins = [], [], [] %}
        {% for name in ['first_events', 'second_events'] %}
            {% set timeline = trainset._plan_timeline('test', ref('spine'), 'at', ref(name), 'at', 'loaded_at') %}
            {% set keys = trainset._plan_join_keys(timeline, 'user_id') %}
            {% set windows = trainset._parse_windows('test', '1d') %}
            {% set result = trainset._add_point_in_time_ctes(
                ctes, timeline, 'in_' ~ name, keys, {'n': trainset.count()}, windows
            ) %}
            {% do counts.append(result.expressions.n['1d'] ~ ' as ' ~ name) %}
            {% do joins.extend(result.joins) %}
        {% endfor %}
        {% call trainset._render_query(ctes) %}
            select {{ counts | join(', ') }} from {{ ref('spine') }} as spine {{ joins | join(' ') }}
        {% endcall %}""")
    assert rows == [{"first_events": 0, "second_events": 0}]


def test_two_windows_with_one_name_are_rejected(db):
    db.load("events", random_events(seed=0, count=5))
    with expect_error("two different windows named '7d'"):
        query_features(db, COUNTS, "[trainset.shifted('1d', by='1d', name='7d'), trainset.change('7d')]", "events")


def test_aggregate_keeps_doubled_braces_and_rejects_unknown_placeholders(db):
    db.load("events", [{"user_id": 1, "at": START, "note": "a"}])
    db.load("spine", [{"user_id": 1, "at": START + timedelta(hours=1)}])
    measures = "{'text': trainset.aggregate(options.pop('sql'), 'note')}"
    assert query_features(db, measures, sql="max({0} || '{{1}}')")[0]["text_1d"] == "a{1}"
    with expect_error("has {1}", "{0}, {age}"):
        query_features(db, measures, sql="max({0} + {1})")


@pytest.mark.parametrize("measures", [EVERY_MEASURE, COUNTS], ids=["every", "counts"])
def test_compiled_sql_comments_each_cte_and_labels_durations(db, measures):
    db.load("events", random_events(seed=0, count=5))
    db.load("spine", random_spine(seed=0))
    arguments = f"ref('spine'), 'at', ref('events'), 'at', 'user_id', {WINDOWS}, {measures}, available_at='loaded_at'"
    sql = db.render("{{ trainset.window_features(" + arguments + ") }}")
    first_lines = re.findall(r"(?m)^(?:with )?\w+ as [a-z ]*\(\n(.*)", sql)
    assert first_lines
    assert all(line.startswith("    -- ") for line in first_lines)
    assert "259200000000 /* 3d */" in sql


@pytest.mark.only("duckdb")
def test_every_plan_gives_the_same_table_on_dbt_v2(new_v2_project, db):
    events = """
        select
            range as id, range % 2 as user_id, range % 7 as item, range % 3 % 2 as clicked, range / 2 - 9 as amount,
            make_timestamp(1704067200000000 + range * 7000000000) as t, cast(t as date) as on_day,
            t + to_days(range % 5) as loaded_at
        from range(200)"""
    tables = "ref('events'), 't', ref('events'), 't'"
    targets = "{'click': trainset.outcome('clicked = 1', 'loaded_at')}"
    statistics = "['count', 'negatives', 'rate', 'woe', 'odds_ratio']"
    calls = [
        f"window_features({tables}, 'user_id', {WINDOWS} + [trainset.change('1d')], {EVERY_MEASURE})",
        f"window_features({tables}, ['user_id'], {WINDOWS}, {EVERY_MEASURE}, available_at='loaded_at')",
        f"window_features({tables}, 'user_id', {WINDOWS}, {COUNTS}, grain='1w', few_samples=true)",
        f"window_features(ref('inline'), 'on_day', ref('inline'), 'on_day', 'item', ['2d', 'all'], {EVERY_MEASURE})",
        f"bin_counts({tables}, ['user_id', 'item', 'clicked'], {targets}, ['1d', 'all'], 3, {statistics})",
        f"serve_bin_counts(ref('events'), 't', ['item'], {targets}, '1d', prior='user_id', as_of='2024-01-09')",
        f"daily_tiles(ref('events'), 't', 'user_id', {COUNTS}, available_at='loaded_at')",
        "join_as_of(ref('events'), 't', ref('events'), ['user_id', 'item'], ['id'], 'on_day', none, 'last_')",
    ]
    models = {f"model_{index}": "{{ trainset." + call + " }}" for index, call in enumerate(calls)}
    inline = "{{ config(materialized='ephemeral') }} select * from {{ ref('events') }}"
    files = {f"models/{name}.sql": sql for name, sql in (models | {"events": events, "inline": inline}).items()}
    project = new_v2_project(files=files)
    project.dbt("run")
    db.build("events", events)
    db.build("inline", events)
    for name, sql in models.items():
        db.build(name, sql)
        assert_same_table(project.table(name), db.table(name))


@pytest.mark.only("duckdb")
@pytest.mark.parametrize("engine", OTHER_ENGINE_PLANS)
def test_plans_of_other_engines_give_the_same_table(db, monkeypatch, engine):
    db.load("events", random_events(seed=7))
    arguments = "ref('events'), 'at', ref('events'), 'at', 'user_id'"
    calls = [
        f"window_features({arguments}, {WINDOWS}, {COUNTS})",
        f"window_features({arguments}, ['3d', 'all'], {{'items': trainset.count_distinct('item')}})",
        f"bin_counts({arguments}, {{'click': 'clicked = 1'}}, ['1d'], available_at='loaded_at')",
    ]
    expected_tables = [db.query("{{ trainset." + call + " }}") for call in calls]
    override_dialect(monkeypatch, **OTHER_ENGINE_PLANS[engine])
    for call, expected in zip(calls, expected_tables, strict=True):
        assert_same_rows(db.query("{{ trainset." + call + " }}"), expected, "id")
