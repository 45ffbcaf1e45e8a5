"""The search pipeline. Most tests load the staging tables and build the models one by one, with no dbt command."""

import csv
import random
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pytest
from harness import assert_same_rows, expect_error
from search_harness import KEY, LOGS, ROOT, load_pipeline
from search_reference import Features, Log

from trainset.simulate.search import simulate, with_logging_faults

START = datetime(2024, 1, 1)
SMALL = {"windows": ["1d"], "max_position": 5}


def build_dirty_logs(seed=0):
    """Ties, pauses of exactly the gap, late, skewed and retried clicks, further pages and every kind of bad row."""
    choose = (generator := random.Random(seed)).choice
    vocabulary = ["red", "Red!", "shoe", "shoes", "lamp"]

    def generate_text(max_words):
        return " ".join(generator.choices(vocabulary, k=generator.randint(0, max_words))) or choose([None, "!"])

    searches, impressions, clicks = [], [], []
    for n in range(90):
        at = START + timedelta(days=choose([0, 1, 2]), minutes=10 * generator.randrange(14))
        search = {
            "user_id": choose(["a", "a", "b", "b", None, "undefined"]),
            "searched_at": at,
            "query": generate_text(2),
        }
        first_position = 1
        if n % 10 > 7:
            at = searches[-1]["searched_at"] + timedelta(seconds=choose([0, 2, 45, 1200, 2400]))
            search, first_position = searches[-1] | {"searched_at": at}, impressions[-1]["position"] + 1
        searches.append(search | {"search_id": f"s{n}"})
        for position in range(first_position, first_position + generator.randint(1, 7)):
            key = {"search_id": f"s{n}", "item_id": f"i{generator.randrange(14)}"}
            impressions.append(key | {"position": position})
            while generator.random() < 0.3:
                delay = timedelta(
                    seconds=choose([-300, -50, -5, 0, 5, 6, 15, 45, 600, 1800, 90_000 if n % 9 == 0 else 5])
                )
                dwell = choose([None, None, -1.0, 3.0, 10.0, 30.0, 600.0, 5000.0])
                clicks.append(
                    key | {"clicked_at": at + delay, "dwell_seconds": dwell, "disliked": choose([n % 4 == 0, None])}
                )
    searches += [
        *searches[:2],
        searches[2] | {"searched_at": searches[2]["searched_at"] + timedelta(milliseconds=40)},
        searches[0] | {"search_id": None},
        searches[0] | {"search_id": "s", "searched_at": None},
    ]
    impressions += [impressions[0] | bad for bad in ({"search_id": "lost"}, {"item_id": None}, {"position": None})]
    clicks += [clicks[0] | bad for bad in ({}, {"item_id": "unseen"}, {"search_id": "lost"}, {"clicked_at": None})]
    items = [
        {
            "item_id": f"i{n}",
            "title": generate_text(4),
            "category": choose(["x", "y", None]),
            "published_at": START + timedelta(days=choose([-9, 1])),
            "quality": generator.random(),
        }
        for n in range(2, 16)
    ]
    users = [{"user_id": "a", "country": "DE", "Is Member": True, "joined": START + timedelta(days=1), "age": 30}]
    return {"searches": searches, "impressions": impressions, "clicks": clicks, "items": items * 2, "users": users}


@pytest.fixture
def pipeline(db, monkeypatch):
    return lambda inputs, **settings: load_pipeline(db, monkeypatch, inputs, **SMALL | settings)


def assert_labels_and_sessions(model, log, max_position):
    assert_same_rows(model("search_labels"), list(log.labels(max_position)), KEY)
    sessions = model("search_sessions")
    assert sorted(row["search_id"] for row in sessions) == sorted(log.searches)
    pairs = {(row["session_id"], log.session(log.searches[row["search_id"]])) for row in sessions}
    assert len(pairs) == len({ours for ours, _ in pairs}) == len({theirs for _, theirs in pairs})


def list_features(model):
    return [row["column_name"] for row in model("search_training_set_columns") if row["role"] == "feature"]


@pytest.mark.parametrize("seed", range(3))
def test_labels_exclusions_and_sessions_match_the_reference(pipeline, seed):
    inputs = build_dirty_logs(seed)
    assert_labels_and_sessions(pipeline(inputs), Log(**inputs), max_position=5)


def test_the_funnel_accounts_for_every_row(pipeline):
    inputs = build_dirty_logs()
    log, funnel = Log(**inputs), sorted(pipeline(inputs)("search_funnel"), key=lambda row: row["step"])
    reasons = Counter(row["exclusion_reason"] for row in log.labels(5))
    valid = [click for clicks in log.clicks.values() for click in clicks]
    left = {
        "searches": len(log.searches),
        "impressions": reasons.pop(None),
        "clicks": sum(map(bool, log.clicks.values())),
    }
    removed = {
        name: {row["rule"]: row["rows_removed"] for row in funnel if row["log_name"] == name and row["rows_removed"]}
        for name in LOGS
    }
    for name in LOGS:
        rows = [row["rows_left"] for row in funnel if row["log_name"] == name]
        assert (rows[0], rows[-1]) == (len(inputs[name]), left[name])
        assert sum(removed[name].values()) == rows[0] - rows[-1]
    assert removed["searches"] == {"incomplete": 2, "repeated": 3, "next_page": 90 - len(log.searches)}
    assert removed["impressions"].items() >= ({"incomplete": 2, "no_search": 1} | reasons).items()
    assert (
        removed["clicks"].items()
        >= {"incomplete": 1, "no_impression": 2, "repeated": len(valid) - left["clicks"]}.items()
    )
    repaired = {row["rule"]: row["rows_repaired"] for row in funnel}
    assert repaired["clock_skew"] == sum(click["logged_at"] < click["clicked_at"] for click in valid) > 0
    assert repaired["invalid_dwell"] > 0
    assert len({row["description"] for row in funnel}) == len(funnel)


def test_features_match_the_reference_and_are_all_described(pipeline):
    inputs = build_dirty_logs()
    model, reference = pipeline(inputs), Features(**inputs)
    rows = model("search_training_set")
    kept = [row for row in reference.labels(5) if not row.pop("exclusion_reason")]
    assert_same_rows(rows, [row | reference.of(row["search_id"], row["item_id"]) for row in kept], KEY)

    member = [row for row in rows if row["user_id"] == "a"]
    assert {(row["user_is_member"], row["user_age"]) for row in member} == {(1, 30)}
    assert all((row["user_joined_days"] is None) == (row["searched_at"].day == 1) for row in member)

    assert all(row["description"] for row in model("search_training_set_columns"))
    profile = {"user_is_member", "user_age", "user_joined_days"}
    assert set(list_features(model)) == set(reference.of(*(rows[0][k] for k in KEY))) - set(KEY) | profile

    times = [[row["searched_at"] for row in rows if row["split"] == part] for part in ("train", "validation", "test")]
    assert max(times[0]) < min(times[1]) <= max(times[1]) < min(times[2])
    assert len({(row["search_id"], row["split"], row["fold"]) for row in rows}) == len(
        {row["search_id"] for row in rows}
    )


@pytest.mark.parametrize("share", [0.6, *(pytest.param(share, marks=pytest.mark.slow) for share in (0.1, 0.3, 0.9))])
def test_scoring_with_the_future_deleted_gives_the_training_features(pipeline, share):
    inputs = build_dirty_logs(1)
    settings = {"bins": {"good": "case when quality > 0.5 then 1 else 0 end"}, "crosses": [["user_country", "good"]]}
    model = pipeline(inputs, **settings)
    rows, features = model("search_training_set"), list_features(model)
    assert "user_country_x_good_long_click_rate_1d" in features
    now = sorted(row["searched_at"] for row in rows)[int(len(rows) * share)]
    rows = [row for row in rows if row["searched_at"] == now]

    def as_known(click):
        """A dwell that has not ended is logged as missing."""
        elapsed = (now - click["clicked_at"]).total_seconds()
        return click | {"dwell_seconds": None} if (click["dwell_seconds"] or 0) >= elapsed else click

    past = {
        "searches": [row for row in inputs["searches"] if (row["searched_at"] or now) < now],
        "clicks": [as_known(row) for row in inputs["clicks"] if (row["clicked_at"] or now) < now],
        "candidates": [{name: row[name] for name in [*KEY, "user_id", "query", "searched_at"]} for row in rows],
    }
    scored = pipeline(inputs | past, **settings)("search_scoring_set")
    assert_same_rows(scored, [{name: row[name] for name in KEY + features} for row in rows], KEY)


def test_candidates_are_scored_after_the_newest_event_and_each_comes_out_once(pipeline):
    inputs = build_dirty_logs()
    newest = START + timedelta(days=3, hours=12)
    inputs["searches"].append({"search_id": "last", "user_id": "a", "searched_at": newest, "query": "red"})
    asked = [("a", "RED lamp", "i3"), ("a", "RED lamp", "i3"), ("a", "RED lamp", "new"), (None, None, None)]
    inputs["candidates"] = [dict(zip(["user_id", "query", "item_id"], row, strict=True)) for row in asked]
    rows = pipeline(inputs)("search_scoring_set")
    assert sorted(Counter(row["search_id"] for row in rows).values()) == [1, 3]
    expected = [{"item_id": item, "session_searches": 1, "query_terms_added": 1} for item in ("i3", "i3", "new")]
    assert_same_rows(rows, [*expected, {"item_id": None, "session_searches": 0, "bm25": 0.0}], "item_id")


def test_only_the_required_columns_and_reweighting(pipeline):
    inputs = {name: rows for name, rows in build_dirty_logs().items() if name in LOGS}
    inputs["clicks"] = [{name: row[name] for name in [*KEY, "clicked_at"]} for row in inputs["clicks"]]
    model = pipeline(inputs, reweight=True)
    assert_labels_and_sessions(model, Log(**inputs), max_position=5)
    weights = [row["sample_weight"] for row in model("search_training_set")]
    assert np.mean(weights) == pytest.approx(1)
    assert np.std(weights) > 0
    index = {row["dimension"]: row["stability_index"] for row in model("search_distribution")}
    assert index["label"] > 0.001
    unweighted = {row["dimension"]: row["stability_index"] for row in pipeline(inputs)("search_distribution")}
    assert index["query_frequency"] < unweighted["query_frequency"] / 2


def test_queries_are_tiered_by_thirds_of_traffic(pipeline):
    queries = ["a"] * 6 + ["b", "B!", "b", "c", "c", "c"] + ["d", "d", "e", "f"]
    searches = [
        {"search_id": str(n), "user_id": "a", "searched_at": START + timedelta(days=n), "query": query}
        for n, query in enumerate(queries)
    ]
    impressions = [{"search_id": row["search_id"], "item_id": "i", "position": 1} for row in searches]
    clicks = [{"search_id": "0", "item_id": "i", "clicked_at": START}]
    inputs = {"searches": searches, "impressions": impressions, "clicks": clicks}
    rows = pipeline(inputs, min_impressions=1)("search_distribution")
    assert {row["value"]: (row["log_rows"], row["training_rows"]) for row in rows} == {
        **{"head": (6, 1), "torso": (6, 0), "tail": (4, 0)},
        **{"new": (6, 1), "known": (10, 0)},
        **{"0": (15, 0), "3": (1, 1)},
    }


def test_logs_that_do_not_join_give_an_empty_set_and_a_funnel_that_says_why(pipeline):
    inputs = {name: rows for name, rows in build_dirty_logs().items() if name in LOGS}
    inputs["impressions"] = [row | {"search_id": "other"} for row in inputs["impressions"]]
    model = pipeline(inputs, reweight=True)
    assert model("search_training_set") == model("search_distribution") == []
    assert [row["rows_left"] for row in model("search_funnel") if row["rule"] == "no_search"] == [0]


def test_observed_until_can_be_set(pipeline):
    inputs = build_dirty_logs()
    rows = pipeline(inputs, observed_until="2024-01-02 01:00:00")("search_labels")
    times = {row["search_id"]: row["searched_at"] for row in inputs["searches"]}
    for row in rows:
        assert (row["exclusion_reason"] == "unfinished") == (times[row["search_id"]] >= datetime(2024, 1, 2, 0, 30))


@pytest.mark.parametrize(
    ("name", "change", "model", "words"),
    [
        ("searches", {"query": "another"}, "search_labels", ["search_id s0", "its own id"]),
        ("searches", {"searched_at": START + timedelta(days=9)}, "search_labels", ["search_id s0", "session_gap"]),
        ("items", {"quality": 9.0}, "int_search_items", ["item_id i2", "trainset_items"]),
        ("users", {"age": 31}, "int_search_users", ["user_id a", "trainset_users"]),
    ],
)
def test_conflicting_rows_for_one_id_raise_an_error_with_the_id(pipeline, name, change, model, words):
    inputs = build_dirty_logs()
    inputs[name].append(inputs[name][0] | change)
    with expect_error(*words):
        pipeline(inputs)(model)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"session_gap": 30}, ["session_gap", "'7d'"]),
        ({"max_position": 0}, ["max_position", "at least 1"]),
        ({"max_searches": 20}, ["max_searches", "1m: 20"]),
        ({"reweight": ["colour"]}, ["colour", "query_frequency"]),
        ({"gap": "1h"}, ["gap", "session_gap"]),
    ],
)
def test_search_settings_rejects_invalid_values(pipeline, settings, words):
    with expect_error(*words):
        pipeline(build_dirty_logs(), **settings)("search_labels")


@pytest.mark.only("duckdb")
def test_click_counts_of_grouped_events_reject_weights_that_overflow(db):
    times = dict.fromkeys(["searched_at", "counted_at", "clicked_at", "long_click_at"], START)
    db.load("events", [{"query": "lamp", "weight": 2**30, **times, "searched_at": START + timedelta(hours=1)}] * 2)
    call = """{% set ctes = [] %}
        {% do trainset._add_click_count_ctes(
            ctes, ref('events'), ref('events'), ['query'], none, {'windows': ['1d']}, {'event_weight': 'weight'}
        ) %}
        {% call trainset._render_query(ctes) %}select * from counted{% endcall %}"""
    with expect_error("2147483648 rows", "pack_counts"):
        db.query(call)


def build_arriving_logs():
    """Twelve days of dirty logs, whose sessions cross midnight. A few rows are loaded up to two days late."""
    generator, logs = random.Random(0), {name: [] for name in LOGS}
    for part in range(4):
        inputs, shift = build_dirty_logs(part), timedelta(days=3 * part, hours=-1)
        times = {row["search_id"]: row["searched_at"] for row in inputs["searches"]}
        for name in LOGS:
            for row in inputs[name]:
                at = row.get("clicked_at") or times.get(row["search_id"]) or START
                delay = timedelta(days=generator.choices([0, 1, 2], [94, 4, 2])[0])
                moved = {column: row[column] + shift for column in ("searched_at", "clicked_at") if row.get(column)}
                moved |= {column: f"{row[column]}-{part}" for column in ["search_id"] if row[column]}
                if row.get("item_id") == "i2":
                    moved["item_id"] = f"new{part}"
                logs[name].append(row | moved | {"loaded_at": at + shift + delay})
    return logs


@pytest.mark.slow
def test_incremental_runs_equal_a_full_rebuild(pipeline, new_project):
    logs, project = build_arriving_logs(), new_project()
    inputs = {name: build_dirty_logs()[name] for name in ("items", "users")}

    def load_until(day):
        end = START + timedelta(days=day, minutes=5)
        inputs.update({name: [row for row in rows if row["loaded_at"] < end] for name, rows in logs.items()})

    def add(name, like, day, **values):
        inputs[name].append(like | values | {"loaded_at": START + timedelta(days=day)})

    def run(killed_at=None, **settings):
        """The day from which the features were written again, once every result equals the full rebuild's."""
        variables = {f"trainset_{name}": f"{{{{ source('raw', '{name}') }}}}" for name in inputs}
        source = {"name": "raw", "schema": project.schema, "tables": [{"name": name} for name in inputs]}
        project.write({"models/raw.yml": f"sources: [{source}]"})
        project.set_vars(variables | {"trainset_search": SMALL | settings | {"incremental": True}})
        for name, rows in inputs.items():
            project.load(name, rows)
        if killed_at:
            project.kill_at(killed_at, "run")
        project.dbt("run")
        full = pipeline(inputs, **settings)
        keys = {"sessions": "search_id", "labels": KEY, "training_set": KEY, "funnel": "step"}
        for name, key in keys.items():
            assert_same_rows(project.table(f"search_{name}"), full(f"search_{name}"), key)
        words = project.results()["int_search_sample_features"]["message"].split()
        if words[0] == "REPAIRED":
            return (datetime.fromisoformat(words[2]) - START).days
        return "unchanged" if words[0] == "UNCHANGED" else "rebuilt"

    load_until(6)
    assert run() == "rebuilt"
    load_until(9)
    inputs["items"].append(inputs["items"][0] | {"item_id": "new3", "title": "red lamp"})
    inputs["users"].append(inputs["users"][0] | {"user_id": "newcomer"})
    assert run() >= 1
    assert run() == "unchanged"

    # A search from the end of day 2 arrives on day 20, with a click early on day 3.
    load_until(20)
    inputs["impressions"] += inputs["impressions"][-30:]
    old = {"search_id": "old", "item_id": "i3"}
    late = START + timedelta(days=3, minutes=80)
    add("searches", logs["searches"][0], 20, search_id="old", user_id="c", searched_at=late - timedelta(minutes=90))
    for position in (3, 4, 5):
        add("impressions", old, 20, item_id=f"i{position}", position=position)
    add("clicks", old, 20, clicked_at=late, dwell_seconds=None, disliked=None)
    run(killed_at="int_search_events")

    # From here each change comes alone, so that no other one starts its repair for it.
    # A refresh may start up to a day early, by the `ahead` of the inputs.
    add("searches", inputs["searches"][-1], 21, search_id="next", searched_at=late + timedelta(seconds=15))
    assert run() in (1, 2)
    add("impressions", old, 22, search_id="s1-2", item_id="late", position=0)
    assert run() >= 3
    inputs["items"][-1] |= {"title": "shoe", "quality": 0.0}
    assert run() in (7, 8)
    inputs["users"].append(inputs["users"][0] | {"user_id": "c"})
    assert run() in (1, 2)
    assert run(dwell_seconds=[5, 60]) < 0


def test_incremental_needs_loaded_at(db, monkeypatch):
    db.load("log", build_dirty_logs()["searches"][:1])
    monkeypatch.setitem(db.warehouse.config.cli_vars, "trainset_search", {"incremental": True})
    monkeypatch.setitem(db.warehouse.config.cli_vars, "trainset_searches", db.qualified("log"))
    with expect_error("loaded_at", "trainset_searches_columns"):
        db.query("{{ trainset.search_log('trainset_searches', {'search_id': 'id'}) }}")


def test_the_seeds_are_the_simulator_output():
    for name, table in with_logging_faults(simulate()).items():
        if name != "relevance":
            with (ROOT / "seeds" / f"demo_{name}.csv").open() as file:
                rows = list(csv.DictReader(file))
            key = table.column_names[0]
            assert [int(row[key]) for row in rows] == table[key].to_pylist()


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_a_ranker_beats_the_logged_order_on_true_relevance(new_project):
    import lightgbm
    import pandas as pd
    from sklearn.metrics import ndcg_score

    inputs = {f"trainset_{name}": str(ROOT / "seeds" / f"demo_{name}.csv") for name in [*LOGS, "items", "users"]}
    project = new_project(inputs)
    project.dbt("build")
    features = list_features(project.table)
    assert "user_age" in features
    truth = simulate()["relevance"].to_pandas().astype(dict.fromkeys(KEY, str))
    data = pd.DataFrame(project.table("search_training_set")).merge(truth).sort_values(KEY)
    train, test = data[data["split"] == "train"], data[data["split"] == "test"]
    ranker = lightgbm.LGBMRanker(n_jobs=1, verbose=-1, random_state=0)
    ranker.fit(train[features], train["label"], group=train.groupby("search_id").size())
    test = test.assign(learned=ranker.predict(test[features]), logged=-test["position"])
    learned, logged = (
        np.mean([ndcg_score([rows["relevance"]], [rows[order]]) for _, rows in test.groupby("search_id")])
        for order in ("learned", "logged")
    )
    print(f"NDCG: learned {learned:.3f}, logged {logged:.3f}")
    assert learned > logged + 0.03


@pytest.mark.slow
def test_trec_sessions_from_a_separate_project(new_project, shared_data):
    readers = {"position": int, "dwell_seconds": float} | dict.fromkeys(
        ["searched_at", "clicked_at"], datetime.fromisoformat
    )
    files = {name: shared_data / "trec_session_2013" / f"{name}.csv" for name in [*LOGS, "items"]}
    inputs = {}
    for name, path in files.items():
        with path.open(encoding="utf-8") as file:
            inputs[name] = [
                {k: readers.get(k, str)(v) if v else None for k, v in row.items()} for row in csv.DictReader(file)
            ]
    project = new_project()
    for name, rows in inputs.items():
        if project.target != "duckdb":
            project.load(name, rows)
            files[name] = project.qualified(name)
    project.set_vars({f"trainset_{name}": str(location) for name, location in files.items()})
    project.dbt("compile")
    project.dbt("build")
    log = Log(**inputs)
    assert_labels_and_sessions(project.table, log, max_position=100)
    kept = [row for row in log.labels() if not row.pop("exclusion_reason")]
    assert_same_rows(project.table("search_training_set"), kept, KEY)
