"""The search pipeline's extra columns, actions, and items and users with history, against plain Python."""

import math
import random
import re
import subprocess
import sys
from datetime import date, datetime, timedelta
from statistics import mean, median

import pytest
from examples import INPUT_TABLE, TABLE, assert_documented_rows, parse_table
from harness import assert_same_rows, expect_error
from search_harness import KEY, LOGS, ROOT, load_pipeline
from test_search import START, build_dirty_logs
from test_search_logs import LogBuilder

SETTINGS = {
    "windows": ["1d"],
    "max_position": 5,
    "label_actions": {"booking": 4},
    "bins": ["order", "stars"],
}
EXTRA_COLUMNS = {"searches": ["order"], "impressions": ["price", "is_ad"], "items": ["stars", "user_tag"]}


def build_versions(generator, key, values, build_attributes):
    """Versions that start at the times of searches, with gaps between some and an end for some."""
    rows = []
    for value in values:
        times = sorted(START + timedelta(hours=hour) for hour in generator.sample([-9, 1, 2, 24, 25, 26, 49], 4))
        for start, end in zip(times, [*times[1:], generator.choice([None, datetime(9999, 12, 31)])], strict=True):
            if generator.random() < 0.85:
                rows.append({key: value, "valid_from": start, "valid_to": end} | build_attributes())
    return rows


def build_inputs(seed=0):
    inputs, generator = build_dirty_logs(seed), random.Random(seed)
    choose = generator.choice
    inputs["searches"] = [row | {"order": choose(["asc", "desc", None])} for row in inputs["searches"]]
    inputs["impressions"] = [
        row | {"price": choose([None, 0.0, 10.0, 20.0, 35.5, 80.0]), "is_ad": choose([True, False, None])}
        for row in inputs["impressions"]
    ]
    inputs["actions"] = [
        {
            "user_id": choose(["a", "b", "undefined"]),
            "item_id": choose([*(f"i{index}" for index in range(14)), None]),
            "acted_at": START + timedelta(days=choose([0, 1, 2]), minutes=5 * generator.randrange(40)),
            "action": choose(["view", "view", "booking", "it's {{ odd }}", None]),
        }
        for _ in range(200)
    ]
    inputs["items"] = 2 * build_versions(
        generator,
        "item_id",
        [f"i{index}" for index in range(2, 16)],
        lambda: {
            "title": choose(["red shoe", "lamp", "red"]),
            "price": generator.random(),
            "stars": choose([3, 4]),
            "user_tag": choose("xy"),
        },
    )
    inputs["users"] = build_versions(
        generator, "user_id", "ab", lambda: {"country": choose(["DE", "JP"]), "age": generator.randrange(99)}
    )
    return inputs


def find_version(versions, key, row):
    time = row["searched_at"]
    matches = (v for v in versions if v[key] == row[key] and v["valid_from"] < time <= (v["valid_to"] or time))
    return next(matches, {})


def divide(value, base):
    return value / base if value is not None and base else None


def compute_age(times, row):
    return (row["searched_at"] - max(times)).total_seconds() if times else None


def compute_features(row, page, events, inputs):
    """`page` has the results that were shown with `row`."""
    now = row["searched_at"]
    actions = [action for action in inputs["actions"] if action["item_id"] and action["acted_at"] < now]
    own_actions = [action for action in actions if action["user_id"] == row["user_id"]]
    clicks = [
        event
        for event in events
        if row["user_id"] and event["user_id"] == row["user_id"] and (event["first_clicked_at"] or now) < now
    ]
    ages = {
        result["item_id"]: compute_age([a["acted_at"] for a in own_actions if a["item_id"] == result["item_id"]], row)
        for result in page
    }
    age, prices = ages[row["item_id"]], [result["price"] for result in page if result["price"] is not None]
    acted = [result for result in page if ages[result["item_id"]] is not None]
    acted.sort(key=lambda result: (ages[result["item_id"]], result["price"] is None, result["price"]))
    acted_prices = [result["price"] for result in acted if result["price"] is not None]
    clicked_prices = [click["price"] for click in clicks if click["price"] is not None]
    item_clicks = [click["first_clicked_at"] for click in clicks if click["item_id"] == row["item_id"]]
    user_age = compute_age([action["acted_at"] for action in own_actions], row)
    item, user = find_version(inputs["items"], "item_id", row), find_version(inputs["users"], "user_id", row)
    features = {
        "price_rank": None if row["price"] is None else 1 + sum(price < row["price"] for price in prices),
        "price_to_median": divide(row["price"], prices and median(prices)),
        "price_to_acted_mean": divide(row["price"], acted_prices and mean(acted_prices)),
        "price_to_latest_acted": divide(row["price"], acted and acted[0]["price"]),
        "price_to_clicked_mean": divide(row["price"], clicked_prices and mean(clicked_prices)),
        "user_item_seconds_since_action": age,
        "user_seconds_since_action": user_age,
        "user_item_is_latest": int(age is not None and age == user_age),
        "user_item_recency_rank": None if age is None else 1 + sum(ages[r["item_id"]] < age for r in acted),
        "user_item_clicks": len(item_clicks),
        "user_item_seconds_since_click": compute_age(item_clicks, row),
        "user_item_is_latest_click": int(bool(clicks) and max(c["first_clicked_at"] for c in clicks) in item_clicks),
        "item_price": item.get("price"),
        "stars": item.get("stars"),
        "user_tag": item.get("user_tag"),
        "title_length": len(item.get("title", "").split()),
        "matched_terms": len(set(item.get("title", "").split()) & set((row["query"] or "").split())),
        "exact_match": int(item.get("title", "") == row["query"]),
        "user_age": user.get("age"),
        "user_country": user.get("country"),
    }
    for prefix, rows in {"item": actions, "user_item": own_actions}.items():
        rows = [action for action in rows if action["item_id"] == row["item_id"]]
        recent = [action["action"] for action in rows if action["acted_at"] >= now - timedelta(days=1)]
        features |= {f"{prefix}_actions_1d": len(recent), f"{prefix}_view_actions_1d": recent.count("view")}
    views = [action["acted_at"] for action in rows if action["action"] == "view"]
    return features | {"user_item_seconds_since_view_action": compute_age(views, row)}


def list_features(model):
    return [row["column_name"] for row in model("search_training_set_columns") if row["role"] == "feature"]


def test_features_match_the_reference_and_scoring_with_the_future_deleted(db, monkeypatch):
    inputs = build_inputs()
    model = load_pipeline(db, monkeypatch, inputs, EXTRA_COLUMNS, **SETTINGS)
    rows, events, features = model("search_training_set"), model("int_search_events"), list_features(model)
    events_by_key = {(event["search_id"], event["item_id"]): event for event in events}

    def get_page(row):
        shown_at = events_by_key[row["search_id"], row["item_id"]]["shown_at"]
        return [event for event in events if (event["search_id"], event["shown_at"]) == (row["search_id"], shown_at)]

    expected = [
        {name: row[name] for name in KEY} | compute_features(row, get_page(row), events, inputs) for row in rows
    ]
    assert_same_rows(rows, expected, KEY)
    assert all(len({row[name] for row in expected}) > 1 for name in expected[0])
    numeric_names = set(expected[0]) - {*KEY, "user_country", "user_tag"}
    assert set(features) >= {*numeric_names, "price", "is_ad", "order_count_1d", "stars_count_1d"}
    assert all(row["description"] for row in model("search_training_set_columns"))

    logged = {(row["search_id"], row["item_id"], row["position"]): row for row in reversed(inputs["impressions"])}
    first_pages = [row for row in rows if (row["search_id"], row["item_id"], row["position"]) in logged]
    for row in first_pages:
        impression = logged[row["search_id"], row["item_id"], row["position"]]
        assert (row["price"], row["is_ad"]) == (impression["price"], impression["is_ad"])

    now = sorted(row["searched_at"] for row in rows)[len(rows) * 2 // 3]
    rows = [row for row in first_pages if row["searched_at"] == now]
    names = [*KEY, "user_id", "query", "searched_at", "order", "price"]
    listed = {(event["search_id"], event["item_id"]): event for row in rows for event in get_page(row)}
    past = {
        "candidates": [
            {name: event[name] for name in names} | {"is_ad": {0: False, 1: True}.get(event["is_ad"])}
            for event in listed.values()
        ],
        "actions": [row for row in inputs["actions"] if row["acted_at"] < now],
        "searches": [row for row in inputs["searches"] if (row["searched_at"] or now) < now],
    }
    for name in ("items", "users"):
        versions = [row for row in inputs[name] if row["valid_from"] < now]
        past[name] = [row | {"valid_to": None} if (row["valid_to"] or now) >= now else row for row in versions]
    scored = load_pipeline(db, monkeypatch, inputs | past, EXTRA_COLUMNS, **SETTINGS)("search_scoring_set")
    keys = {(row["search_id"], row["item_id"]) for row in rows}
    scored = [row for row in scored if (row["search_id"], row["item_id"]) in keys]
    assert rows
    assert_same_rows(scored, [{name: row[name] for name in KEY + features} for row in rows], KEY)


@pytest.mark.slow
def test_the_guide_example_gives_its_documented_features(db, monkeypatch):
    page = (ROOT / "docs" / "search-features.md").read_text()
    parsers = dict.fromkeys(["searched_at", "clicked_at", "acted_at"], datetime.fromisoformat)
    parsers |= {"position": int, "price": int}
    inputs = {
        name: [{column: parsers.get(column, str)(text) for column, text in row.items()} for row in parse_table(table)]
        for name, table in INPUT_TABLE.findall(page)
        if name in [*LOGS, "actions", "candidates"]
    }
    [expected] = re.findall("<!-- output: search_scoring_set -->\n" + TABLE, page)
    model = load_pipeline(db, monkeypatch, inputs, {"impressions": ["price"]}, windows=["1d"])
    assert_documented_rows(model("search_scoring_set"), parse_table(expected))


def add_action(log, item_id, seconds, action="booking", **columns):
    row = {"user_id": log.user_id, "item_id": item_id, "acted_at": log.origin + timedelta(seconds=seconds)}
    log.inputs.setdefault("actions", []).append(row | {"action": action} | columns)


def test_history_has_earlier_clicks_at_their_own_time_and_no_tied_click(db, monkeypatch):
    """Each click has the timestamp of its search and is in the action log too. `counted_at` delays s2 and s5."""
    log = LogBuilder()
    log.start_scenario("u")
    clicks = {"s1": ("A", 0), "s2": ("B", 2), "s3": ("C", 30), "s4": ("A", 70), "s5": ("B", 70)}
    for search_id, (item_id, seconds) in clicks.items():
        log.add_search(search_id, seconds)
        log.add_click(search_id, item_id, seconds)
        add_action(log, item_id, seconds, "clickout item")
    log.inputs["clicks"] = [{name: row[name] for name in [*KEY, "clicked_at"]} for row in log.inputs["clicks"]]
    rows = load_pipeline(db, monkeypatch, log.inputs, windows=["1d"])("int_search_sample_history")
    rows.sort(key=lambda row: row["item_id"])
    expected_ages = {"s1": [None] * 3, "s2": [2, None, None], "s3": [30, 28, None]}
    expected_ages |= {"s4": [70, 68, 40], "s5": [70, 68, 40]}
    for search_id, ages in expected_ages.items():
        results = [row for row in rows if row["search_id"] == search_id]
        min_age = min(filter(None, ages), default=0)
        for name in ("user_item_seconds_since_click", "user_item_seconds_since_action"):
            assert [row[name] for row in results] == ages
        for name in ("user_item_is_latest_click", "user_item_is_latest"):
            assert [row[name] for row in results] == [int(age == min_age) for age in ages]


def test_candidate_lists_differ_by_search_columns_and_skip_non_finite_numbers(db, monkeypatch):
    log = LogBuilder()
    log.add_clicked_search("s", user_id="u", device="mobile")
    log.inputs["impressions"] = [row | {"price": 1.0} for row in log.inputs["impressions"]]
    prices = {"mobile": [10.0, 30.0, math.nan, -math.inf], "desktop": [50.0]}
    log.inputs["candidates"] = [
        {"user_id": "u", "query": "lamp", "item_id": "ABCD"[index], "device": device, "price": price}
        for device in prices
        for index, price in enumerate(prices[device])
    ]
    model = load_pipeline(db, monkeypatch, log.inputs, {"searches": ["device"], "impressions": ["price"]})
    rows = sorted(model("int_search_candidates"), key=lambda row: (row["device"], row["item_id"]))
    assert len({row["search_id"] for row in rows}) == 2
    assert [row["price_rank"] for row in rows] == [1, 1, 2, None, None]
    assert [row["price_to_median"] for row in rows] == [1, 0.5, 1.5, None, None]


def test_label_actions_raise_labels_within_the_session(db, monkeypatch):
    log, expected = LogBuilder(), {}
    # By search id: the time of a click on B or None, the actions on A, and the label of A.
    scenarios = {
        "no_click": (None, [(60, "booking")], 4),
        "tie": (None, [(0, "booking")], 4),
        "before": (None, [(-1, "booking")], 0),
        "other_action": (None, [(60, "view")], 0),
        "highest": (None, [(60, "booking"), (70, "cart")], 4),
        "session_end": (None, [(1800, "cart")], 2),
        "next_session": (None, [(1801, "booking")], 0),
        "extended_session": (1000, [(2800, "booking")], 4),
    }
    for name, (click_seconds, actions, expected[name]) in scenarios.items():
        log.start_scenario(name)
        log.add_search(name)
        if click_seconds:
            log.add_click(name, "B", click_seconds)
        for seconds, action in actions:
            add_action(log, "A", seconds, action)
        add_action(log, "A", 60, user_id="another")
    log.start_scenario("never_lowered")
    log.add_clicked_search("never_lowered")
    add_action(log, "A", 60, "cart")
    add_action(log, None, 60)
    log.start_scenario("bot")
    for index in range(22):
        log.add_search(f"bot{index}", index, items="D")
    add_action(log, "A", 60)
    log.add_search("last", 9000)

    model = load_pipeline(db, monkeypatch, log.inputs, label_actions={"booking": 4, "cart": 2})
    rows = [row for row in model("search_labels") if row["item_id"] == "A" and row["search_id"] != "last"]
    assert {row["search_id"]: row["label"] for row in rows} == expected | {"never_lowered": 3}
    assert all(row["exclusion_reason"] is None for row in rows if row["label"])
    funnel = {(row["log_name"], row["rule"]): row for row in model("search_funnel")}
    assert funnel["impressions", "raised_label"]["rows_repaired"] == 5
    assert [funnel["actions", rule]["rows_removed"] for rule in ("incomplete", "bot")] == [1, 1]


def test_settings_record_an_absent_click_column(db, monkeypatch):
    inputs = build_inputs()
    names = ("search_id", "item_id", "clicked_at")
    inputs["clicks"] = [{name: row[name] for name in names} | {"disliked": False} for row in inputs["clicks"]]
    rows = load_pipeline(db, monkeypatch, inputs)("search_feature_settings")
    pinned = {row["setting"]: row["setting_value"] for row in rows if row["defines_features"]}
    assert pinned["trainset_clicks_columns.disliked"] == '"disliked"'
    assert pinned["trainset_clicks_columns.dwell_seconds"] == "null"


@pytest.mark.parametrize("has_dwell", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_funnel_counts_clicks_with_no_dwell(db, monkeypatch, has_dwell):
    log = LogBuilder()
    log.add_search("s", user_id="u")
    for index, item_id in enumerate("ABC"):
        log.add_click("s", item_id, 5 + 5 * index, 3 if item_id == "A" else None)
    if not has_dwell:
        log.inputs["clicks"] = [{name: row[name] for name in [*KEY, "clicked_at"]} for row in log.inputs["clicks"]]
    funnel = {row["rule"]: row for row in load_pipeline(db, monkeypatch, log.inputs)("search_funnel")}
    assert [funnel[rule]["rows_repaired"] for rule in ("inferred_dwell", "no_dwell")] == [2 - has_dwell, 1]
    assert funnel["no_dwell"]["description"].startswith("The click log has no dwell times.") != has_dwell


@pytest.mark.slow
def test_candidates_see_actions_after_the_newest_search_and_versions_by_date(db, monkeypatch):
    log = LogBuilder()
    log.start_scenario("u")
    log.add_clicked_search("s")
    add_action(log, "B", 600, "view")
    log.inputs["candidates"] = [{"user_id": "u", "query": "lamp", "item_id": item_id} for item_id in "AB"]
    log.inputs["items"] = [{"item_id": "A", "price": float(day), "valid_from": date(2024, 1, day)} for day in (1, 2)]
    rows = load_pipeline(db, monkeypatch, log.inputs, windows=["1d"])("search_scoring_set")
    expected = [{"item_id": "A", "user_item_is_latest": 0, "price": 1.0}, {"item_id": "B", "user_item_is_latest": 1}]
    assert_same_rows(rows, expected, "item_id")


@pytest.mark.slow
def test_resolved_settings_give_the_same_set_from_a_longer_log(db, monkeypatch):
    inputs, end = build_inputs(), START + timedelta(days=2, minutes=85)
    shorter = {
        name: [row for row in inputs[name] if (row[time] or end) <= end]
        for name, time in {"searches": "searched_at", "clicks": "clicked_at", "actions": "acted_at"}.items()
    }
    model = load_pipeline(db, monkeypatch, inputs | shorter, EXTRA_COLUMNS, **SETTINGS)
    expected = model("search_training_set")
    resolved = {row["setting"]: row["setting_value"] for row in model("search_feature_settings")}
    assert resolved["trainset_search.bins.stars"] == '"stars"'
    observed_until = resolved["trainset_search.observed_until"].strip('"')
    longer = load_pipeline(db, monkeypatch, inputs, EXTRA_COLUMNS, **SETTINGS, observed_until=observed_until)
    assert_same_rows(longer("search_training_set"), expected, KEY)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "model", "words"),
    [
        ({"label_actions": {"bookng": 4}}, "search_funnel", ["bookng", "trainset_actions"]),
        ({"label_actions": {"booking": 31}}, "search_labels", ["label_actions for booking", "at most 30"]),
        ({"extra_columns": {"impressions": ["label"]}}, "int_search_logged_features", ["'label'", "another name"]),
        ({"overlaps": True}, "int_search_items", ["item_id i2", "overlap"]),
        ({"action_count": 31}, "int_search_sample_history", ["more than 30", "action_types"]),
    ],
)
def test_invalid_inputs_raise_an_error_with_the_fix(db, monkeypatch, change, model, words):
    inputs, change = build_inputs(), dict(change)
    inputs["impressions"] = [row | {"label": 1} for row in inputs["impressions"]]
    inputs["items"] += [inputs["items"][0] | {"stars": 1}] * change.pop("overlaps", 0)
    action = inputs["actions"][0] | {"item_id": "i2"}
    inputs["actions"] += [action | {"action": str(index)} for index in range(change.pop("action_count", 0))]
    with expect_error(*words):
        load_pipeline(db, monkeypatch, inputs, **change)(model)


@pytest.mark.slow
def test_incremental_runs_equal_a_rebuild_and_the_audit_finds_no_leak(db, monkeypatch, new_project):
    inputs, project = build_inputs(), new_project()
    for name in [*LOGS, "actions"]:
        inputs[name] = [row | {"loaded_at": START} for row in inputs[name]]
    variables = {f"trainset_{name}": project.qualified(name) for name in inputs}
    variables |= {f"trainset_{name}_extra_columns": names for name, names in EXTRA_COLUMNS.items()}
    project.set_vars(variables | {"trainset_search": SETTINGS | {"incremental": True}})

    def run():
        for name, rows in inputs.items():
            project.load(name, rows)
        project.dbt("run", "--select", "+search_training_set_columns")
        rebuild = load_pipeline(db, monkeypatch, inputs, EXTRA_COLUMNS, **SETTINGS)
        assert_same_rows(project.table("search_training_set"), rebuild("search_training_set"), KEY)
        return project.results()["int_search_sample_features"]["message"]

    run()
    assert {"order", "user_tag"} <= set(list_features(project.table))
    last_day = START + timedelta(days=2)
    is_open = {None, datetime(9999, 12, 31)}.__contains__
    for name, change in {"items": {"price": 7.0, "title": "shoe lamp"}, "users": {"age": 7}}.items():
        rows = [row for row in inputs[name] if is_open(row["valid_to"])]
        changed_at = last_day + timedelta(minutes=65)
        inputs[name] = [row | {"valid_to": changed_at} if row in rows else row for row in inputs[name]]
        inputs[name] += [row | change | {"valid_from": changed_at} for row in rows]
    assert run().startswith("REPAIRED from 2024-01-02 2")
    late = {"user_id": "a", "action": "booking", "acted_at": last_day + timedelta(minutes=50), "loaded_at": last_day}
    inputs["actions"] += [late | {"item_id": f"i{index}"} for index in range(14)]
    assert run().startswith("REPAIRED")

    if project.target == "duckdb":
        audit = [sys.executable, "-m", "trainset", "audit", "search_training_set", "--cutoffs", "1"]
        result = subprocess.run(audit, cwd=project.path, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
