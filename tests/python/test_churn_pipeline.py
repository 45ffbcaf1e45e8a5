"""The churn pipeline's own models: most tests run them one by one on the `db` fixture, and a few under dbt."""

import random
from datetime import datetime, time

import churn_reference as reference
import pyarrow.parquet
import pytest
from churn_harness import CUTOFFS, KEY, SETTINGS, WINDOWS, is_purchase, pipeline, without
from churn_reference import DAY, MICROSECOND, day, key_of
from harness import assert_same_rows, expect_error

__all__ = ["pipeline"]  # fixtures


@pytest.mark.parametrize(
    ("late", "features_from"),
    [(False, "cutoff"), (True, "cutoff"), (False, "last_key_event"), (True, "last_key_event")],
)
def test_training_and_scoring_sets_equal_the_reference(pipeline, late, features_from):
    events = reference.random_log(3)
    rows = pipeline(events if late else without(events, "available_at"), features_from=features_from, **SETTINGS)
    labelled, scored = (reference.samples(events, at, "14d", is_purchase, late=late) for at in (CUTOFFS, [day(70)]))

    def features(sample):
        as_of = sample["last_key"] + MICROSECOND if features_from == "last_key_event" else None
        row = key_of(sample) | reference.features(sample, WINDOWS, as_of)
        return row | {
            "days_since_last_key_event": (sample["cutoff_at"] - sample["last_key"]) / DAY,
            "key_events_3d": row["type_buy_3d"],
            "events_trend_3d_vs_14d": row["events_3d"] / 3 / (row["events_14d"] / 14),
            "amount_trend_3d_vs_14d": row["amount_3d"] / 3 - row["amount_14d"] / 14,
            "last_category_churn_rate": reference.category_churn_rate(sample, labelled, "7d", is_purchase, late),
        }

    training, scoring = rows("churn_training_set"), rows("churn_scoring_set")
    assert_same_rows(
        training, [features(s) | {"churned": reference.churned(s, "7d", is_purchase)} for s in labelled], KEY
    )
    assert_same_rows(scoring, list(map(features, scored)), KEY)
    hidden = [e for e in events if e["user_id"] and e["occurred_at"] and not e["available_at"]]
    funnel = {row["rule"]: row["rows"] for row in rows("churn_funnel")}
    assert funnel["never_available"] == late * len(reference.between(hidden, day(0), day(70)))
    assert list(training[0]) == [*KEY, "churned", "split", "fold", *list(scoring[0])[2:]]


@pytest.mark.parametrize("rules", [{"min_activity": 2}, {"min_activity": 150, "activity": "duration_seconds"}])
def test_samples_meet_min_activity_and_min_tenure(pipeline, rules):
    events = reference.random_log(3, users=60)
    rows = pipeline(events, min_tenure="10d", **rules, **SETTINGS)("churn_last_categories")
    samples = reference.samples(events, [*CUTOFFS, day(70)], "14d", is_purchase, "10d", late=True, **rules)
    assert len(samples) > 10
    assert_same_rows(rows, [key_of(s) | {"last_category": reference.last_category(s)} for s in samples], KEY)


@pytest.mark.slow
def test_features_at_more_cutoffs_than_the_range_join_limit_equal_the_reference(pipeline):
    events = reference.random_log(3)
    rows = pipeline(events, cutoffs=70, cycle="12h", **SETTINGS)("int_churn_history")
    samples = reference.samples(events, [day(70), *(day(63 - n / 2) for n in range(70))], "14d", is_purchase, late=True)
    assert_same_rows(rows, [key_of(s) | reference.features(s, WINDOWS) for s in samples], KEY)


def test_deleting_the_future_and_shuffling_the_past_changes_no_feature(pipeline):
    events = reference.random_log(4)
    cutoff = CUTOFFS[-2]
    trained = [row for row in pipeline(events, **SETTINGS)("churn_training_set") if row["cutoff_at"] == cutoff]
    past = [
        e
        for e in events
        if e["occurred_at"] and e["available_at"] and max(e["occurred_at"], e["available_at"]) < cutoff
    ]
    random.Random(0).shuffle(past)
    scored = pipeline(past, cutoffs=4, observed_until=cutoff, **SETTINGS)("churn_scoring_set")
    assert len(trained) > 5
    assert_same_rows(trained, scored, KEY)


def test_a_log_of_users_and_times_is_enough_and_what_is_dropped_is_counted(pipeline):
    events = [{"user_id": e["user_id"], "occurred_at": e["occurred_at"]} for e in reference.random_log(5)]
    rows = pipeline(events, period="7d", lookback="7d", windows="7d", half_lives=[])
    features = ["days_since_last_event", "tenure_days", "events_7d", "active_days_7d"]
    features += ["mean_gap_days", "last_gap_days", "silence_to_mean_gap"]
    assert list(rows("churn_scoring_set")[0]) == KEY + features
    usable = [event for history in reference.by_user(events).values() for event in history]
    sampled = {sample["user_id"] for sample in reference.samples(events, [*CUTOFFS, day(70)], "7d")}
    labelled = {sample["user_id"] for sample in reference.samples(events, CUTOFFS, "7d")}
    observed = {event["user_id"] for event in usable if event["occurred_at"] < day(70)}
    assert {row["rule"]: row["rows"] for row in rows("churn_funnel")} == {
        "outlier_time": 0,
        "no_usable_event": len({event["user_id"] for event in events} - observed - {None}),
        "only_in_scoring_set": len(sampled - labelled),
        "no_user": sum(event["user_id"] is None for event in events),
        "no_time": 1,
        "after_observed_until": len(reference.between(usable, day(70), datetime.max)),
        "never_available": 0,
        "never_a_sample": len(observed - sampled),
        "between_splits": 0,
    }


def test_funnel_counts_run_from_the_log_to_the_training_set(pipeline):
    events = reference.random_log(8, users=60)
    events += [
        events[0] | {"user_id": user, "occurred_at": at, "available_at": day(0), "event_type": "buy"}
        for user, at in [("new", day(69)), ("late", day(70.5)), ("misdated", day(900)), ("untimed", None)]
    ]
    rows = pipeline(events, split="time", cycle="4d", **SETTINGS)
    funnel, training = sorted(rows("churn_funnel"), key=lambda row: row["step"]), rows("churn_training_set")
    usable = [e for e in events if e["user_id"] and e["occurred_at"] and e["available_at"]]
    expected = {
        "events": (len(events), sum(e["occurred_at"] < day(70) for e in usable)),
        "users": (len({e["user_id"] for e in events} - {None}), len({row["user_id"] for row in training})),
        "samples": (len(training), sum(row["split"] is not None for row in training)),
    }
    for unit, (remaining, final_count) in expected.items():
        for row in (row for row in funnel if row["unit"] == unit):
            assert row["rows"] > 0
            assert (row["rows_before"], row["rows_after"]) == (remaining, remaining - row["rows"])
            remaining = row["rows_after"]
        assert remaining == final_count


def test_late_outliers_leave_the_sets_unchanged_and_are_counted(pipeline):
    events = reference.random_log(3, users=60)
    rows = pipeline(events, **SETTINGS)
    expected = {name: rows(name) for name in ("churn_training_set", "churn_scoring_set")}
    outliers = [events[0] | {"user_id": "u1", "occurred_at": day(n)} for n in (83, 83.5, 20_000)]
    rows = pipeline(events + outliers, **SETTINGS)
    for name, table in expected.items():
        assert_same_rows(rows(name), table, KEY)
    assert {row["rule"]: row["rows"] for row in rows("churn_funnel")}["outlier_time"] == 3


@pytest.mark.parametrize(("hour", "features_from"), [(0, "cutoff"), (9, "cutoff"), (9, "last_key_event")])
def test_a_log_of_dates_equals_a_log_of_day_ends(pipeline, hour, features_from):
    def convert_times(convert):
        names = ("occurred_at", "available_at")
        return [e | {name: e[name] and convert(e[name]) for name in names} for e in reference.random_log(3, users=60)]

    settings = SETTINGS | {"observed_until": f"2024-03-10 {hour:02}:00:00", "features_from": features_from}
    rows = pipeline(convert_times(lambda at: datetime.combine(at, time.max)), **settings)
    expected, expected_funnel = rows("churn_training_set"), rows("churn_funnel")
    for row in expected:
        for name in ("days_since_last_event", "days_since_last_key_event", "tenure_days"):
            row[name] += 1
        row["silence_to_mean_gap"] = row["mean_gap_days"] and row["days_since_last_event"] / row["mean_gap_days"]
    rows = pipeline(convert_times(datetime.date), time_type="date", **settings)
    assert_same_rows(rows("churn_training_set"), expected, KEY)
    assert_same_rows(rows("churn_funnel"), expected_funnel, "step")


def test_end_of_last_day_scores_on_every_event(pipeline):
    events = without(reference.random_log(3), "available_at")
    rows = pipeline(events, observed_until="end_of_last_day", **SETTINGS)
    samples = reference.samples(events, [day(71)], "14d", is_purchase)
    assert_same_rows(rows("churn_scoring_set"), [key_of(s) | reference.features(s, WINDOWS) for s in samples], KEY)
    assert {row["rule"]: row["rows"] for row in rows("churn_funnel")}["after_observed_until"] == 0


@pytest.mark.parametrize(("period", "days"), [("7d", 7), ("36h", 1.5)])
def test_period_choice_marks_the_period_of_the_labels(pipeline, period, days):
    rows = pipeline(reference.random_log(9), period=period, period_method="quantile", max_silence="9d")
    choices = rows("churn_period_choice")
    assert [(row["method"], row["period_days"]) for row in choices if row["is_chosen"]] == [("setting", days)]
    assert [row["method"] for row in choices if row["is_suggested"]] == ["quantile"]


def test_any_text_is_an_event_type_with_a_described_column_of_its_own(pipeline):
    types = ["buy", "Buy", "b-uy", "b_uy", "it's \\ 100% {{ x }}", "größe", "null", "007", "x" * 80, "two\nlines"]
    events = [
        {"user_id": "a", "occurred_at": day(n), "event_type": kind}
        for copies, kind in enumerate(types, 1)
        for n in range(copies)
    ]
    events += [{"user_id": "a", "occurred_at": day(n), "event_type": None} for n in range(30)]
    events += [
        {"user_id": f"u{n}", "occurred_at": day(n % 2 * 25 + d), "event_type": None}
        for n in range(40)
        for d in (0, -20)
    ]
    rows = pipeline(events, period="7d", cutoffs=1, windows=["all"])
    [sample] = [row for row in rows("churn_training_set") if row["user_id"] == "a"]
    columns = rows("churn_training_set_columns")
    counts = {row["description"]: sample[row["column_name"]] for row in columns if "type_" in row["column_name"]}
    assert counts == {f'Events of type "{kind}" over all time.': n for n, kind in enumerate(types, 1)}


def test_the_most_common_types_before_the_first_cutoff_are_counted_unless_listed(pipeline):
    events = [{"user_id": "a", "occurred_at": day(n), "event_type": f"early{n % 30}"} for n in range(40)]
    events += [{"user_id": "a", "occurred_at": day(n / 10), "event_type": "late"} for n in range(400, 480)]
    assert {row["event_type"] for row in pipeline(events, period="7d", cutoffs=1)("int_churn_event_types")} == {
        f"early{n}" for n in range(30)
    }
    rows = pipeline(events, period="7d", windows=["all"], event_types=["late", "never"])
    scored = max(rows("int_churn_history"), key=lambda row: row["cutoff_at"])
    assert {name: n for name, n in scored.items() if "type_" in name} == {"type_late_all": 70, "type_never_all": 0}


@pytest.mark.parametrize("split", ["stratified", "hash"])
def test_a_users_rows_share_a_split_and_a_fold(pipeline, split):
    rows = pipeline(reference.random_log(6, users=80), split=split, **SETTINGS)("int_churn_splits")
    assert len({(row["user_id"], row["split"], row["fold"]) for row in rows}) == len({row["user_id"] for row in rows})
    assert {row["split"] for row in rows} == {"train", "validation", "test"}


@pytest.mark.parametrize("split", ["stratified", "hash", "time"])
def test_too_few_users_for_the_splits_are_rejected(pipeline, split):
    events = [{"user_id": user, "occurred_at": day(n)} for user, days in [("a", 60), ("b", 30)] for n in range(days)]
    with expect_error("empty"):
        pipeline(events, period="7d", split=split)("int_churn_splits")


def test_a_constant_label_is_rejected(pipeline):
    events = [{"user_id": f"u{user}", "occurred_at": day(n)} for user in range(40) for n in range(0, 30, 2)]
    with expect_error("'churned' is 0 on all"):
        pipeline(events, period="7d")("int_churn_splits")


def test_each_cycle_adds_one_batch_and_leaves_earlier_rows_alone(pipeline):
    events = without(reference.random_log(7), "available_at")
    settings = SETTINGS | {"cutoffs": {"from": "2024-01-29"}, "cycle": "2d", "split": "hash", "windows": ["3d"]}
    before = pipeline(events, observed_until=day(61), **settings)("churn_training_set")
    rows = pipeline(events, observed_until=day(63), **settings)
    batch = rows("churn_latest_batch")
    assert {row["cutoff_at"] for row in batch} == {day(56)}
    assert_same_rows(rows("churn_training_set"), before + batch, KEY)


def test_a_split_by_time_counts_the_samples_between_splits(pipeline):
    rows = pipeline(reference.random_log(8), split="time", cycle="4d", **SETTINGS)
    splits = rows("int_churn_splits")
    in_order = [split for _, split in sorted({(row["cutoff_at"], row["split"] or "") for row in splits})]
    assert in_order == ["train", "train", "", "validation", "", "test"]
    between = sum(row["split"] is None for row in splits)
    assert {row["rule"]: row["rows"] for row in rows("churn_funnel")}["between_splits"] == between > 0


def test_an_automatic_period_is_the_chosen_one(pipeline):
    events = reference.random_log(9)
    rows = pipeline(events, period="auto", period_method="quantile", cutoffs=2, max_silence="9d")
    period = reference.last_gap_quantile(events, day(70), 0.9)
    samples = reference.samples(events, [day(70 - 2 * period), day(70 - period)], "56d", late=True)
    expected = [key_of(s) | {"churned": reference.churned(s, f"{period}d")} for s in samples]
    assert_same_rows(rows("churn_labels"), expected, KEY)
    with expect_error("period is auto", "too short"):
        pipeline([{"user_id": "a", "occurred_at": day(n)} for n in range(10)], period="auto")("churn_labels")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"peroid": "7d"}, ["unknown key 'peroid'"]),
        ({"period": "4 weeks"}, ["period has '4 weeks'"]),
        ({"period": 28}, ["period has 28"]),
        ({"lookback": "2months"}, ["lookback has '2months'"]),
        ({"windows": ["7d", "7days"]}, ["windows has '7days'"]),
        ({"cutoffs": ["soon"]}, ["cutoffs has 'soon'"]),
        ({"split": "random"}, ["split has 'random'"]),
        ({"activity": "minutes", "min_activity": 5}, ["activity needs the column minutes"]),
        ({"event_types": ["buy"]}, ["event_types needs the column event_type"]),
        ({"key_event": "user_id = 'nobody'"}, ["no event meets key_event (user_id = 'nobody')"]),
        ({"incremental": True}, ["cutoffs that do not move"]),
        ({"incremental": True, "cutoffs": ["2024-01-05"]}, ["needs the column loaded_at"]),
    ],
)
def test_an_invalid_setting_fails_the_first_model(pipeline, settings, words):
    with expect_error(*words):
        pipeline([{"user_id": "a", "occurred_at": day(0)}], **settings)("stg_churn_activity")


@pytest.mark.parametrize("events", [[], [{"user_id": None, "occurred_at": day(0)}]])
def test_an_empty_log_fails_the_first_model(pipeline, events):
    with expect_error("the log is empty"):
        pipeline(events)("stg_churn_activity")


@pytest.mark.slow
def test_a_users_project_compiles_builds_and_keeps_its_tables_when_a_run_fails(new_project):
    variables = {"trainset_activity": "{{ ref('log') }}", "trainset_churn": SETTINGS}
    variables["trainset_churn"] = SETTINGS | {"measures": {"kind": {"measure": "last", "column": "event_type"}}}
    models = {
        "models/log.sql": "select * from {{ target.schema }}.raw_log",
        "models/my_set.sql": "select * from {{ ref('churn_training_set') }}",
        "models/my_set_columns.sql": "-- depends_on: {{ ref('churn_training_set_columns') }}\n"
        "{{ trainset.describe_columns(ref('my_set')) }}",
    }
    project = new_project(variables, models)
    events = reference.random_log(10, users=60)
    project.load("raw_log", events)
    project.dbt("build")
    built = project.table("churn_training_set")
    columns = project.table("churn_training_set_columns")
    assert {row["column_name"] for row in columns if row["description"]} == set(built[0])
    assert {row["column_name"] for row in columns if row["role"] != "feature"} == {*KEY, "churned", "split", "fold"}
    assert_same_rows(
        project.table("my_set_columns"),
        [{key: row[key] for key in ("column_name", "role")} for row in columns],
        "column_name",
    )
    references = {row["column_name"] for row in columns if row["is_reference"]}
    assert references == {"days_since_last_key_event", "active_days_all", "amount_all", "tenure_days"}

    windows = {row["column_name"]: row["time_window"] for row in columns}
    assert [windows[name] for name in ("churned", "events_3d", "events_trend_3d_vs_14d")] == ["7d", "3d", "14d"]

    after_outage = [events[0] | {"user_id": "u1", "occurred_at": day(90 + n / 10)} for n in range(100)]
    project.load("raw_log", events + after_outage)
    curve = project.table("churn_period_curve")
    assert "no event between 2024-03-11" in project.dbt("run", check=False).stdout
    assert project.table("churn_training_set") == built
    assert project.table("churn_period_curve") == curve


@pytest.mark.slow
@pytest.mark.parametrize("period", ["auto", "not a duration"])
def test_an_empty_warehouse_compiles_and_an_invalid_setting_fails_no_other_model(new_project, period):
    variables = {"trainset_activity": "{{ ref('log') }}", "trainset_churn": {"period": period}}
    project = new_project(variables, {"models/log.sql": "select 1 as n"})
    project.dbt(*(["docs", "generate"] if period == "auto" else ["run", "--select", "log"]))
    assert {result["status"] for result in project.results().values()} == {"success"}


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_online_retail_as_it_is(new_project, shared_data):
    file = shared_data / "online_retail" / "online_retail.parquet"
    columns = {"user_id": "CustomerID", "occurred_at": "InvoiceDate", "amount": "Quantity * UnitPrice"}
    columns |= {"item_id": "StockCode", "category": "Country"}
    variables = {"trainset_activity": str(file), "trainset_activity_columns": columns}
    project = new_project(variables)
    project.dbt("build")

    events = [
        {
            "user_id": None if line["CustomerID"] is None else str(int(line["CustomerID"])),
            "occurred_at": line["InvoiceDate"].replace(tzinfo=None),
            "amount": line["Quantity"] * line["UnitPrice"],
            "item_id": line["StockCode"],
        }
        for line in pyarrow.parquet.read_table(file).to_pylist()
    ]
    until = datetime(2011, 12, 9)
    cutoffs = [until - 28 * n * DAY for n in range(1, 7)]
    expected = [
        key_of(s) | reference.features(s, ["1d", "3d", "7d", "30d", "all"]) | {"churned": reference.churned(s, "28d")}
        for s in reference.samples(events, cutoffs, "56d")
    ]
    training = project.table("churn_training_set")
    assert_same_rows(training, expected, KEY, tolerance=1e-6)
    assert {row["rule"]: row["rows"] for row in project.table("churn_funnel")}["no_user"] == 135_080
    curve = reference.return_curve(events, until - 118 * DAY, range(1, 91), "28d", "56d")
    assert_same_rows(project.table("churn_period_curve"), curve, "period_days")

    cutoff = cutoffs[2]
    project.execute(f"create table past as select * from '{file}' where InvoiceDate < '{cutoff}'")
    settings = {"observed_until": str(cutoff), "cutoffs": 3}
    project.set_vars(variables | {"trainset_activity": "main.past", "trainset_churn": settings})
    project.dbt("run", "--select", "+churn_scoring_set")
    trained = [row for row in training if row["cutoff_at"] == cutoff]
    assert_same_rows(trained, project.table("churn_scoring_set"), KEY, tolerance=1e-6)


@pytest.mark.parametrize("settings", [{"windows": ["36h", "all"]}, {"observed_until": "2024-03-10 18:00:00.25"}])
def test_windows_that_end_inside_a_day_are_exact(pipeline, settings):
    events, settings = reference.random_log(7), SETTINGS | settings
    rows = pipeline(events, **settings)("churn_scoring_set")
    samples = reference.samples(events, [rows[0]["cutoff_at"]], "14d", is_purchase, late=True)
    assert_same_rows(rows, [key_of(s) | reference.features(s, settings["windows"], None) for s in samples], KEY)


def test_a_key_event_on_an_unmapped_column_names_the_fix(pipeline):
    with expect_error("key_event names the column 'InvoiceNo'", "trainset_activity_columns"):
        pipeline(reference.random_log(7), key_event="InvoiceNo not like 'C%'")("stg_churn_activity")
