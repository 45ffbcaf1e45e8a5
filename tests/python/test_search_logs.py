"""The faults of real search logs, as small scenarios in one simulated log that is built once."""

import re
import subprocess
import sys
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest
from examples import INPUT_TABLE, TABLE, assert_documented_rows, parse_table
from harness import assert_same_rows, assert_same_table, expect_error
from search_harness import KEY, LOGS, ROOT, load_pipeline
from search_reference import Features

START = datetime(2024, 1, 1)
DAY = 86_400
END = START + timedelta(days=60)
SETTINGS = {"windows": ["1d"]}


class LogBuilder:
    """Times are in seconds after `origin`. Each scenario has a day and a user of its own."""

    def __init__(self):
        self.inputs = {name: [] for name in LOGS}
        self.origin, self.user_id = START, None

    def start_scenario(self, user_id):
        self.origin, self.user_id = self.origin + timedelta(days=1), user_id

    def add_search(self, search_id, seconds=0, items="ABC", first_position=1, **columns):
        searched_at = self.origin + timedelta(seconds=seconds)
        search = {"search_id": search_id, "user_id": self.user_id, "searched_at": searched_at, "query": "lamp"}
        self.inputs["searches"].append(search | columns)
        for position, item_id in enumerate(items, first_position):
            self.inputs["impressions"].append({"search_id": search_id, "item_id": item_id, "position": position})

    def add_click(self, search_id, item_id, seconds, dwell=None):
        clicked_at = None if seconds is None else self.origin + timedelta(seconds=seconds)
        click = {"search_id": search_id, "item_id": item_id, "clicked_at": clicked_at}
        self.inputs["clicks"].append(click | {"dwell_seconds": None if dwell is None else float(dwell)})

    def add_clicked_search(self, search_id, seconds=0, items="ABC", **columns):
        self.add_search(search_id, seconds, items, **columns)
        self.add_click(search_id, items[0], seconds + 0.5, 40)


# By search id: its clicks as (item, seconds, dwell), and the expected labels of A, B and C. None is an excluded row.
CLICK_SCENARIOS = {
    "skew": ([("A", -2, 90), ("B", 100, 3)], [3, 1, 0]),
    "two_skewed": ([("A", -50, None), ("B", -35, None)], [2, 3, 0]),
    "skewed_then_at_search_time": ([("A", -15, None), ("B", 0, None)], [2, 3, 0]),
    "skew_past_tolerance": ([("A", -61, 90), ("B", 100, 3)], [None, 1, 0]),
    "untimed": ([("A", None, 90), ("B", 100, 3)], [None, 1, 0]),
    "skewed_and_valid": ([("A", -600, 90), ("A", 5, 15)], [2, 0, 0]),
    "measured_copy": ([("A", 5, None), ("A", 5, 4)], [1, 0, 0]),
    "measured_original": ([("A", 5, 4), ("A", 5.3, None)], [1, 0, 0]),
    "retry": ([("A", 5, None), ("A", 5.2, None), ("B", 20, 3)], [2, 1, 0]),
    "second_click": ([("A", 5, 4), ("A", 60, None)], [3, 0, 0]),
    "no_impression": ([("A", 5, None), ("unlisted", 8, None)], [1, 0, 0]),
    "no_item": ([("A", 5, None), (None, 20, None)], [2, 0, 0]),
    "click_with_search": ([("A", 0, None)], [3, 0, 0]),
    "late": ([("A", 3 * DAY, 90), ("B", 7200, 3)], [0, 1, 0]),
}
PLACEHOLDERS = ["undefined", "Anonymous", " NULL", "-1", ""]


def build_inputs():
    log = LogBuilder()
    for day in range(61):
        for index, seconds in enumerate([-12 * 3600, -600, 0][: 3 if day == 60 else 1]):
            log.add_clicked_search(f"filler{day}-{index}", day * DAY + seconds, "XYZ", user_id=f"user{day % 7}")
    log.add_clicked_search("outlier", (datetime(2085, 1, 1) - START).total_seconds(), user_id="user0")

    for search_id, (clicks, _) in CLICK_SCENARIOS.items():
        log.start_scenario(search_id)
        log.add_search(search_id, items="ABCD")
        for click in clicks:
            log.add_click(search_id, *click)
        log.add_clicked_search(f"after_{search_id}", 200, "XYZ")

    log.start_scenario("tie")
    log.add_search("tie")
    log.add_click("tie", "A", 5)
    log.add_search("after_tie", 5, query="lamps")

    for user_id in PLACEHOLDERS:
        log.start_scenario(user_id)
        log.add_search(f"visitor{user_id}")
        log.add_click(f"visitor{user_id}", "A", 5)
        log.add_clicked_search(f"other_visitor{user_id}", 8)

    log.start_scenario("duplicate")
    log.add_clicked_search("duplicate")
    log.add_search("duplicate", 0.04)

    log.start_scenario("pages")
    log.add_search("page1")
    log.add_clicked_search("between_pages", 10, "DEF", user_id="observer")
    log.add_search("page2", 20, "DEF", first_position=4, query="Lamp")
    log.add_click("page2", "E", 25)
    log.add_search("page3", 40, "GHI", first_position=7)
    log.add_clicked_search("page1_again", 60)
    log.add_clicked_search("other_user_page2", 70, "DEF", first_position=4, user_id="observer2")
    log.add_clicked_search("stale_page2", 7200, "DEF", first_position=4)

    log.start_scenario("bot")
    for index in range(5):
        log.add_clicked_search(f"human{index}", index, "PQR", user_id=f"human{index}")
    for index in range(300):
        log.add_search(f"bot{index}", 100 + index, "PQR")
        log.add_click(f"bot{index}", "R", 100.5 + index, 40)
    log.add_clicked_search("during_burst", 110, "PQR", user_id="observer")
    log.add_clicked_search("after_burst", 500, "PQR", user_id="observer2")
    log.add_clicked_search("bot_returns", 7200, "PQR")

    log.start_scenario("typist")
    for index in range(12):
        log.add_clicked_search(f"typist{index}", index, "STU", query="x" * (index + 1))
    log.add_clicked_search("after_typist", 100, "STU", user_id="observer")

    log.start_scenario("text")
    log.add_clicked_search("symbols", items=["cpp", "csharp", "c"], query="C++")
    log.add_clicked_search("full_width", 100, items=["usb", "c", "cpp"], query="ＵＳＢ")
    titles = {"cpp": "c++", "csharp": "C#", "c": "C", "usb": "usb"}
    return log.inputs | {"items": [{"item_id": item_id, "title": title} for item_id, title in titles.items()]}


def index_by_result(rows):
    return {(row["search_id"], row["item_id"]): row for row in rows}


@pytest.fixture(scope="module")
def build(session_db):
    with pytest.MonkeyPatch.context() as monkeypatch:
        model = load_pipeline(session_db, monkeypatch, build_inputs(), **SETTINGS)
        result = SimpleNamespace(
            labels=index_by_result(model("search_labels")),
            training=index_by_result(model("search_training_set")),
            funnel={(row["log_name"], row["rule"]): row for row in model("search_funnel")},
        )
    session_db.reset()
    return result


@pytest.mark.parametrize("search_id", CLICK_SCENARIOS)
def test_click_scenarios_give_the_expected_labels(build, search_id):
    labels = [build.training.get((search_id, item_id), {}).get("label") for item_id in "ABC"]
    assert labels == CLICK_SCENARIOS[search_id][1]


def test_session_clicks_counts_a_retried_click_once(build):
    search_ids = ["measured_original", "retry", "second_click"]
    assert [build.training[f"after_{search_id}", "X"]["session_clicks"] for search_id in search_ids] == [1, 2, 2]


def test_a_search_at_the_time_of_a_click_ends_its_dwell(build):
    assert build.training["tie", "A"]["label"] == 1


def test_an_outlier_timestamp_does_not_move_the_end_of_the_log(build):
    unfinished = {row["search_id"] for row in build.labels.values() if row["exclusion_reason"] == "unfinished"}
    assert unfinished == {"filler60-1", "filler60-2", "outlier"}


@pytest.mark.parametrize("user_id", PLACEHOLDERS)
def test_a_placeholder_user_id_is_no_user(build, user_id):
    first, second = build.training[f"visitor{user_id}", "A"], build.training[f"other_visitor{user_id}", "A"]
    assert (first["label"], second["user_id"], second["session_searches"]) == (3, None, 0)


def test_a_search_that_is_logged_twice_has_the_earlier_time(build):
    assert build.training["duplicate", "A"]["searched_at"].time() == START.time()


def test_pages_form_one_group_and_count_from_their_own_time(build):
    labels = {item_id: row["label"] for (search_id, item_id), row in build.training.items() if search_id == "page1"}
    assert labels == dict.fromkeys("ABCDEFGHI", 0) | {"E": 2}
    search_ids = {search_id for search_id, _ in build.labels}
    assert not search_ids & {"page2", "page3"}
    assert search_ids >= {"page1_again", "other_user_page2", "stale_page2"}
    assert build.training["between_pages", "E"]["item_id_count_1d"] == 0
    assert build.training["other_user_page2", "E"]["item_id_count_1d"] == 2
    assert build.training["page1_again", "A"]["session_searches"] == 1


def test_a_bot_is_excluded_once_it_exceeds_a_limit_and_features_count_only_its_first_search(build):
    reasons = [build.labels[f"bot{index}", "R"]["exclusion_reason"] for index in range(300)]
    assert reasons == [None] * 20 + ["bot"] * 280
    assert build.labels["bot_returns", "R"]["exclusion_reason"] == "bot"
    humans_choice, bots_choice = (build.training["after_burst", item_id] for item_id in "PR")
    assert (humans_choice["item_id_click_positives_1d"], bots_choice["item_id_click_positives_1d"]) == (6, 1)


def test_clicks_over_expected_equals_the_bot_free_value_once_the_bot_is_identified(db, monkeypatch):
    def compute_ratios(bots):
        log = LogBuilder()
        for index in range(30):
            log.add_search(f"earlier{index}", index, "XYZ", user_id=f"earlier{index}")
            log.add_click(f"earlier{index}", "XXXYZ"[index % 5], index + 5, 40)
        for index in range(5):
            log.add_clicked_search(f"human{index}", 3600 * (index + 2), user_id=f"human{index}")
        for user_id, (interval, search_count) in enumerate(bots, 1):
            for index in range(search_count):
                search_id, seconds = f"bot{user_id}-{index}", 3700 + interval * index
                log.add_search(search_id, seconds, user_id=f"bot{user_id}")
                log.add_click(search_id, "C", seconds + 0.05, 40)
        log.add_clicked_search("probe", 8 * 3600, user_id="observer")
        log.add_search("last", 10 * 3600, user_id="observer")
        rows = load_pipeline(db, monkeypatch, log.inputs, **SETTINGS)("int_search_sample_matches")
        return {row["item_id"]: row["item_id_clicks_over_expected"] for row in rows if row["search_id"] == "probe"}

    expected = compute_ratios([])
    assert expected["A"] > 1 > expected["C"]
    assert compute_ratios([(0.1, 25), (1, 300), (5, 100), (15, 220)]) == pytest.approx(expected)


def test_a_fast_user_within_the_limits_is_kept_and_counted(build):
    assert all((f"typist{index}", "S") in build.training for index in range(12))
    assert build.training["after_typist", "S"]["item_id_click_positives_1d"] == 12


def test_exact_match_distinguishes_symbols_and_ignores_character_width(build):
    matches = {key for key, row in build.training.items() if row["exact_match"] or row["bm25"]}
    assert matches == {("symbols", "cpp"), ("full_width", "usb")}


def test_the_funnel_counts_each_rule(build):
    counts = {key: row["rows_removed"] + row["rows_repaired"] for key, row in build.funnel.items()}
    expected = {
        "searches": {"repeated": 1, "placeholder_user": 10, "next_page": 2, "bot": 281, "after_observed_until": 1},
        "clicks": {"before_search": 2, "clock_skew": 4, "retried": 3, "late": 1, "no_impression": 1, "tied_search": 1},
        "impressions": {"bot": 3 * 281, "invalid_click_time": 2, "unfinished": 9},
    }
    assert {name: {rule: counts[name, rule] for rule in rules} for name, rules in expected.items()} == expected
    assert build.funnel["impressions", "no_click"]["rows_left"] == len(build.training)


def test_the_scenarios_match_the_reference(build):
    reference = Features(**build_inputs() | {"items": [], "users": []})
    assert_same_rows(list(build.labels.values()), list(reference.labels(observed_until=END)), KEY)
    for key in [("during_burst", "R"), ("after_burst", "R"), ("typist5", "S"), ("page1", "E"), ("page1_again", "A")]:
        counts = {name: value for name, value in reference.counts(reference.shown[key]).items() if "_id" in name}
        assert_same_rows([build.training[key]], [{n: v for n, v in counts.items() if "category" not in n}], [])


def test_scoring_without_later_rows_gives_the_training_features_during_a_burst(build, db, monkeypatch):
    rows = [row for (search_id, _), row in build.training.items() if search_id == "during_burst"]
    now, inputs = rows[0]["searched_at"], build_inputs()
    inputs["searches"] = [row for row in inputs["searches"] if row["searched_at"] < now]
    inputs["clicks"] = [
        row
        if (row["dwell_seconds"] or 0) < (now - row["clicked_at"]).total_seconds()
        else row | {"dwell_seconds": None}
        for row in inputs["clicks"]
        if (row["clicked_at"] or now) < now
    ]
    inputs["candidates"] = [{name: row[name] for name in [*KEY, "user_id", "query", "searched_at"]} for row in rows]
    assert_same_rows(rows, load_pipeline(db, monkeypatch, inputs, **SETTINGS)("search_scoring_set"), KEY)


def test_no_training_label_reads_past_the_first_validation_search(db, monkeypatch):
    log = LogBuilder()
    for index in range(200):
        log.add_clicked_search(str(index), 600 * index)
    log.add_search("last", DAY * 1.5)
    # Validation starts with search 157. Two training searches are clicked again about then.
    log.add_click("150", "B", 600 * 157 - 30)
    log.add_click("151", "B", 600 * 157 - 29)
    rows = load_pipeline(db, monkeypatch, log.inputs, **SETTINGS)("int_search_splits")
    splits = [row["split"] for row in sorted(rows, key=lambda row: int(row["search_id"]))]
    assert (
        splits
        == ["train"] * 151 + [None] + ["train"] * 2 + [None] * 3 + ["validation"] * 20 + [None] * 3 + ["test"] * 20
    )


def test_the_guide_example_gives_its_documented_labels(db, monkeypatch):
    page = (ROOT / "docs" / "search.md").read_text()
    parsers = {"position": int, "dwell_seconds": float}
    parsers |= dict.fromkeys(["searched_at", "clicked_at"], datetime.fromisoformat)
    inputs = {
        name: [
            {column: None if text == "null" else parsers.get(column, str)(text) for column, text in row.items()}
            for row in parse_table(table)
        ]
        for name, table in INPUT_TABLE.findall(page)
    }
    [expected] = re.findall("<!-- output: search_labels -->\n" + TABLE, page)
    assert_documented_rows(load_pipeline(db, monkeypatch, inputs)("search_labels"), parse_table(expected))


def test_a_date_is_known_when_its_day_ends(db, monkeypatch):
    log = LogBuilder()
    log.add_clicked_search("same_day", 9 * 3600, user_id="a")
    log.add_clicked_search("next_day", DAY + 12 * 3600, user_id="a")
    catalogues = {
        "items": [{"item_id": "A", "published_at": START.date()}],
        "users": [{"user_id": "a", "upgraded": START.date()}],
    }
    rows = load_pipeline(db, monkeypatch, log.inputs | catalogues)("int_search_events")
    ages = {
        row["search_id"]: (row["item_age_days"], row["user_upgraded_days"]) for row in rows if row["item_id"] == "A"
    }
    assert ages == {"same_day": (None, None), "next_day": (1.5, 1.5)}


def test_logs_timed_by_dates_raise_unless_both_are_and_rate_limits_are_off(db, monkeypatch):
    log = LogBuilder()
    log.add_clicked_search("dated", searched_at=date(2024, 1, 1))
    with expect_error("searched_at is a date and clicked_at is a timestamp"):
        load_pipeline(db, monkeypatch, log.inputs)("search_labels")
    log.inputs["clicks"][0]["clicked_at"] = date(2024, 1, 1)
    with expect_error("max_searches: {}"):
        load_pipeline(db, monkeypatch, log.inputs)("search_labels")
    rows = load_pipeline(db, monkeypatch, log.inputs, max_searches={})("search_labels")
    assert {row["item_id"]: row["label"] for row in rows} == {"A": 3, "B": 0, "C": 0}


def test_repeated_positions_raise_unless_ties_are_declared(db, monkeypatch):
    log = LogBuilder()
    log.add_clicked_search("grid")
    log.add_search("grid", items="DEF")
    with expect_error("search_id grid has 6 items in 3 positions", "allow_position_ties"):
        load_pipeline(db, monkeypatch, log.inputs)("search_labels")
    assert len(load_pipeline(db, monkeypatch, log.inputs, allow_position_ties=True)("search_labels")) == 6


@pytest.mark.parametrize(
    ("search_count", "other_ids", "settings", "expected"),
    [
        (3, "123", {}, "0"),
        (30, "123", {}, "error"),
        (3, "abc", {}, "error"),
        (30, "123", {"real_user_ids": [0], "max_searches": {}}, "0"),
        (30, "123", {"anonymous_user_ids": [0]}, None),
    ],
)
def test_user_id_zero_is_real_only_if_ordinary_or_declared(
    db, monkeypatch, search_count, other_ids, settings, expected
):
    log = LogBuilder()
    for index, user_id in enumerate("0" * search_count + other_ids * 2):
        log.add_clicked_search(str(index), 600 * index, user_id=user_id)
    model = load_pipeline(db, monkeypatch, log.inputs, **settings)
    if expected == "error":
        with expect_error("user_id '0'", "anonymous_user_ids", "real_user_ids"):
            model("int_search_searches")
    else:
        assert {row["user_id"] for row in model("int_search_searches")} == {expected, *other_ids}


@pytest.mark.slow
def test_incremental_runs_equal_a_rebuild_where_scenarios_cross_midnight(db, monkeypatch, new_project):
    log = LogBuilder()
    for day in range(1, 6):
        log.add_clicked_search(f"filler{day}", day * DAY - 6 * 3600)
    log.origin += timedelta(days=5)
    log.add_search("page1", -60, user_id="pages")
    log.add_clicked_search("page2", 60, "DEF", first_position=4, user_id="pages")
    log.add_clicked_search("page3", 120, "GHI", first_position=7, user_id="pages")
    for seconds in (-0.02, 0.02):
        log.add_search("duplicate", seconds)
    log.add_search("retry", -10, user_id="retry")
    log.add_click("retry", "A", -0.5)
    log.add_click("retry", "A", 0.5, 4)
    log.add_click("skew", "A", -1, 40)
    log.add_search("skew", 1)
    for index in range(-10, 20):
        log.add_clicked_search(f"bot{index}", index, user_id="bot")
    log.add_clicked_search("bot_returns", DAY + 10, user_id="bot")
    log.add_clicked_search("last", DAY + 7200)

    project, times = new_project(), {row["search_id"]: row["searched_at"] for row in log.inputs["searches"]}
    variables = {f"trainset_{name}": project.qualified(name) for name in LOGS}
    project.set_vars(variables | {"trainset_search": SETTINGS | {"incremental": True}})
    for end in (log.origin, log.origin + timedelta(days=1), log.origin + timedelta(days=2)):
        inputs = {name: [] for name in LOGS}
        for name in LOGS:
            for row in log.inputs[name]:
                loaded_at = row.get("searched_at") or row.get("clicked_at") or times[row["search_id"]]
                inputs[name] += [row | {"loaded_at": loaded_at}] if loaded_at < end else []
            project.load(name, inputs[name])
        project.dbt("run", "--select", "+int_search_expected_clicks")
        rebuild = load_pipeline(db, monkeypatch, inputs, **SETTINGS)
        assert_same_rows(project.table("search_labels"), rebuild("search_labels"), KEY)
        assert_same_table(project.table("int_search_expected_clicks"), rebuild("int_search_expected_clicks"))
    assert project.results()["search_labels"]["message"].startswith("REPAIRED")


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_a_separate_project_inherits_roles_and_reads_no_future_rows(new_project):
    inputs = build_inputs()
    project = new_project(
        files={
            "models/mine.sql": "select *, length(query) as query_length from {{ ref('search_training_set') }}",
            "models/mine_columns.sql": "{{ trainset.describe_columns(ref('mine')) }}",
        }
    )
    for name, rows in inputs.items():
        project.load(name, rows)
    project.set_vars({f"trainset_{name}": project.qualified(name) for name in inputs} | {"trainset_search": SETTINGS})
    project.dbt("run")
    columns = {row["column_name"]: row for row in project.table("mine_columns")}
    roles = {name: columns[name]["role"] for name in ["label", "effective_click", "position", "query_length"]}
    assert roles == {"label": "label", "effective_click": "other", "position": "other", "query_length": "feature"}
    assert (columns["search_id"]["is_group"], columns["query_count_1d"]["time_window"]) == (True, "1d")
    audit = [sys.executable, "-m", "trainset", "audit", "search_training_set", "--cutoffs", "2"]
    result = subprocess.run(audit, cwd=project.path, capture_output=True, text=True, check=False)
    # These logs click the same item for a query each time, so its earlier clicks predict the label. Nothing leaks.
    findings = result.stdout.partition("fails the audit:\n")[2].splitlines()
    assert findings, result.stdout + result.stderr
    assert all(line.startswith("  too good ") and "item_id_" in line for line in findings), findings
