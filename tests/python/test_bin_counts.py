import math
from datetime import timedelta

import pytest
from harness import assert_same_rows, expect_error
from window_reference import START, floor_to_grain, is_known, list_window_events, random_events, random_spine

TARGETS = "{'click': trainset.outcome('clicked = 1', known_at='clicked_at'), 'big': 'amount > 2'}"
STATISTICS = ["count", "positives", "negatives", "rate", "woe", "odds_ratio"]
BINS = {"user_id": ["user_id"], "item": ["item"], "user_id_x_item": ["user_id", "item"]}
SETTINGS = {"event_time": "at", "bins": ["user_id", "item"], "crosses": 2, "windows": ["1d", "3d", "all"]}


def bin_counts(db, spine="spine", targets=TARGETS, **options):
    call = f"trainset.bin_counts(spine=ref('{spine}'), as_of='at', events=ref('events'), targets={targets}, **options)"
    return db.query("{{ " + call + " }}", options=SETTINGS | options)


def reference(events, row, smoothing=20, prior=None, available_at=None, grain=None):
    as_of = floor_to_grain(row["at"], grain)
    meets = {
        "click": lambda e: e["clicked"] == 1 and is_known(e["clicked_at"], as_of),
        "big": lambda e: e["amount"] is not None and e["amount"] > 2,
    }

    def counts(keys, window, target):
        seen = list_window_events(events, row, keys, as_of, window, available_at=available_at)
        return len(seen), sum(map(meets[target], seen))

    def smoothed(n, p, toward):
        if smoothing == 0:
            return p / n if n else toward
        return None if toward is None else (p + smoothing * toward) / (n + smoothing)

    values_by_column = {}
    for target in meets:
        n, p = counts([], "all", target)
        toward = prior if isinstance(prior, float) else p / n if n else None
        if isinstance(prior, str):
            toward = smoothed(*counts([prior], "all", target), toward)
        for window in SETTINGS["windows"]:
            all_n, all_p = counts([], window, target)
            for name, keys in BINS.items():
                n, p = counts(keys, window, target)
                q, all_q = n - p, all_n - all_p
                values = {
                    "positives": p,
                    "negatives": q,
                    "rate": smoothed(n, p, toward),
                    "woe": math.log(((p + 1) / (all_p + 2)) / ((q + 1) / (all_q + 2))) if n else 0,
                    "odds_ratio": ((p + 0.5) / (q + 0.5)) / ((all_p - p + 0.5) / (all_q - q + 0.5)) if n else 1,
                }
                values_by_column[f"{name}_count_{window}"] = n
                values_by_column |= {f"{name}_{target}_{statistic}_{window}": v for statistic, v in values.items()}
    return row | values_by_column


@pytest.mark.parametrize("spine_name", ["spine", "events"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"available_at": "loaded_at", "prior": "item"},
        {"grain": "1d", "prior": 0.25},
        {"smoothing": 0, "grain": "2d"},
    ],
    ids=str,
)
def test_statistics_equal_the_reference(db, spine_name, options):
    events = random_events(seed=len(str(options)), count=120)
    spine = events if spine_name == "events" else random_spine(seed=1)[120:]
    db.load("events", events)
    db.load("spine", spine)
    expected = [reference(events, row, **options) for row in spine]
    assert_same_rows(bin_counts(db, spine_name, statistics=STATISTICS, **options), expected, "id")


@pytest.mark.parametrize("spine_name", ["spine", "events"])
def test_counts_with_no_window_of_all_time_equal_the_reference(db, spine_name):
    events = random_events(seed=3, count=120)
    spine = events if spine_name == "events" else random_spine(seed=1)[120:]
    db.load("events", events)
    db.load("spine", spine)
    rows = bin_counts(db, spine_name, statistics=STATISTICS, windows=["1d", "3d"], available_at="loaded_at")
    expected = [reference(events, row, available_at="loaded_at") for row in spine]
    assert_same_rows(rows, [{k: v for k, v in row.items() if not k.endswith("_all")} for row in expected], "id")


def test_events_as_spine_with_no_late_target_equal_the_reference(db):
    events = random_events(seed=4, count=120)
    db.load("events", events)
    rows = bin_counts(db, "events", "{'big': 'amount > 2'}", statistics=STATISTICS, prior="item")
    expected = [reference(events, row, prior="item") for row in events]
    assert_same_rows(rows, [{k: v for k, v in row.items() if "_click_" not in k} for row in expected], "id")


@pytest.mark.only("duckdb")
@pytest.mark.parametrize("window", ["1d", "all"])
def test_counts_hold_on_many_threads_that_need_not_keep_rows_in_order(db, window):
    """Half the events share one key. Each key has an event every two minutes, or every 2,000."""
    db.execute("""
        create table events as
        select n as id, n % 2 * (n % 2000) as user_id, timestamp '2024-01-01' + to_minutes(n) as "at"
        from range(400000) as t(n) order by hash(n)""")
    db.execute("set global preserve_insertion_order = false; set global threads = 8")
    try:
        db.build(
            "counted",
            "{{ trainset.bin_counts(ref('events'), 'at', ref('events'), 'at', 'user_id', windows=w) }}",
            w=window,
        )
    finally:
        db.execute("reset global preserve_insertion_order; reset global threads")
    minutes = "id" if window == "all" else "least(id, 1440)"
    right = f"user_id_count_{window} = {minutes} // if(user_id = 0, 2, 2000)"
    assert db.rows(f"select count_if({right}) as n from counted") == [{"n": 400000}]


@pytest.mark.only("duckdb")
@pytest.mark.parametrize("step", [1, 5], ids=["own rows", "another spine"])
def test_bin_counts_counts_a_hot_key(db, step):
    db.execute("""
        create table events as
        select n as id, least(n % 4, 1) as user_id, n % 3 = 0 as clicked, "at", "at" + interval 1 hour as clicked_at
        from (select n, timestamp '2024-01-01' + to_minutes(n) as "at" from range(30000) as t(n))""")
    targets = "{'click': trainset.outcome('clicked', known_at='clicked_at')}"
    db.execute(f"create table spine as select * from events where id % {step} = 0")
    rows = bin_counts(db, "events" if step == 1 else "spine", targets, bins="user_id", crosses=None, windows="1d")
    assert len(rows) == 30000 / step
    for row in sorted(rows, key=lambda row: row["id"])[::97]:
        now = row["id"]
        seen = [n for n in range(max(0, now - 1440), now) if min(n % 4, 1) == row["user_id"]]
        assert row["user_id_count_1d"] == len(seen)
        assert row["user_id_click_positives_1d"] == sum(n % 3 == 0 and n + 60 < now for n in seen)


def test_a_row_does_not_see_its_own_label_or_any_later_one(db):
    events, cutoff = random_events(seed=5), START + timedelta(days=8)
    db.load("events", events)
    before = [row for row in bin_counts(db, "events", statistics=STATISTICS) if row["at"] and row["at"] <= cutoff]
    flipped = {"clicked": 1, "clicked_at": START, "amount": 9.0}
    db.load("events", [e | flipped if e["at"] and e["at"] >= cutoff else e for e in events])
    after = [row for row in bin_counts(db, "events", statistics=STATISTICS) if row["at"] and row["at"] <= cutoff]
    assert_same_rows(after, [{k: v for k, v in row.items() if k not in flipped} for row in before], "id")


def test_reference_values(db):
    labels = {"a": [1, 1, 1, 0], "b": [0, 0, 1], "c": [1]}
    db.load("events", [{"c": c, "y": y, "at": START} for c, ys in labels.items() for y in ys])
    db.load("spine", [{"c": c, "at": START + timedelta(hours=1)} for c in "abz"])
    rows = bin_counts(db, targets="{'y': 'y = 1'}", bins="c", windows="1d", statistics=STATISTICS, smoothing=2)
    expected = [
        {"c": "a", "c_y_rate_1d": 0.708333, "c_y_woe_1d": 0.356675, "c_y_odds_ratio_1d": 2.333333},
        {"c": "b", "c_y_rate_1d": 0.45, "c_y_woe_1d": -0.741937, "c_y_odds_ratio_1d": 0.2},
        {"c": "z", "c_y_rate_1d": 0.625, "c_y_woe_1d": 0, "c_y_odds_ratio_1d": 1},
    ]
    assert_same_rows(rows, expected, "c", tolerance=1e-6)


def test_crosses_compare_columns_not_joined_text(db):
    db.load("events", [{"x": "a_b", "y": "c", "z": 1, "at": START}])
    db.load("spine", [{"x": "a", "y": "b_c", "z": 1, "at": START + timedelta(hours=1)}])
    (row,) = bin_counts(db, targets="none", bins={"x": "x", "y": "upper(y)", "z": "z"}, crosses=3, windows="1d")
    counted = {name.removesuffix("_count_1d"): n for name, n in row.items() if "count" in name}
    assert counted == {"x": 0, "y": 0, "z": 1, "x_x_y": 0, "x_x_z": 0, "y_x_z": 0, "x_x_y_x_z": 0}


@pytest.mark.parametrize(("bin_name", "prior"), [("user_id", None), ("user_id_x_item", None), ("user_id", "item")])
def test_serving_gives_what_a_training_row_would_have_seen(db, bin_name, prior):
    events, now = random_events(seed=6), START + timedelta(days=9)
    db.load("events", events)
    call = f"{{{{ trainset.serve_bin_counts(events=ref('events'), targets={TARGETS}, **options) }}}}"
    options = {"bin": bin_name, "as_of": str(now), "statistics": STATISTICS, "prior": prior}
    served = db.query(call, options=SETTINGS | options)

    keys = BINS[bin_name] + ([prior] if prior else [])
    expected = []
    for value in {tuple(e[k] for k in keys) for e in events} | {(None,) * len(keys)}:
        row = {"item": None, "at": now} | dict(zip(keys, value, strict=True))
        expected.append({k: v for k, v in reference(events, row, prior=prior).items() if k in served[0]})
    assert len(expected[0]) == len(keys) + 33
    assert_same_rows(served, expected, keys)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"statistics": ["ctr"]}, ["statistics", "'ctr'", "rate"]),
        ({"crosses": ["user_id", "item"]}, ["crosses", "'user_id'", "[["]),
        ({"prior": 3}, ["prior", "at most 1"]),
        ({"prior": "category"}, ["prior", "'category'"]),
        ({"smoothing": -1}, ["smoothing", "-1"]),
        ({"targets": "none", "statistics": ["rate"]}, ["'rate'", "targets="]),
        ({"bins": [f"c{n}" for n in range(40)], "crosses": 20}, ["200", "limit"]),
        ({"windows": [f"{n}d" for n in range(1, 400)]}, ["5000", "limit"]),
    ],
)
def test_invalid_arguments_are_named_in_the_error(db, options, words):
    db.load("events", random_events(seed=0, count=20))
    with expect_error(*words):
        bin_counts(db, "events", **options)
