"""`sample_negatives`, the leave-last-out split and `recall_at_k`, against Python loops."""

import itertools
import math
import random
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

import pytest
from harness import assert_same_rows, expect_error

START = datetime(2024, 1, 1)
each_strategy = pytest.mark.parametrize("strategy", ["uniform", "popularity"])


def build_log(row_count=250):
    """It has tied times, repeats, a hot item, and a user who has had nearly every item."""
    rng = random.Random(0)
    rows = [
        {
            "user_id": float(rng.choice([0, 0, 0, *range(8)])),
            "Item Id": f"i'{rng.choice([0, rng.randrange(2 + index // 8)])}",
            "bought_at": START + timedelta(minutes=40 * (index // 3)),
            "price": rng.random(),
        }
        for index in range(row_count)
    ]
    return [*rows, rows[50]]


def sample_negatives(db, **options):
    options = {"user": "user_id", "item": "Item Id", "time": "bought_at"} | options
    rows = db.query("{{ trainset.sample_negatives(ref('log'), **options) }}", options=options)
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row["group_id"], -row["label"], row["Item Id"])):
        groups[row["group_id"]].append(row)
    return list(groups.values())


def list_eligible_items(log, positive):
    time = positive["bought_at"]
    had = {row["Item Id"] for row in log if row["user_id"] == positive["user_id"] and row["bought_at"] <= time}
    return {row["Item Id"] for row in log if row["bought_at"] < time} - had


@each_strategy
def test_negatives_are_distinct_eligible_items_and_ignore_later_rows(db, strategy):
    log = build_log()
    db.load("log", log)
    groups = sample_negatives(db, strategy=strategy)
    keys = ["user_id", "Item Id", "bought_at"]
    assert list(groups[0][0]) == [*keys, "group_id", "label", "sample_weight"]
    assert sorted([group[0][key] for key in keys] for group in groups) == sorted([r[k] for k in keys] for r in log)
    for positive, *negatives in groups:
        eligible, items = list_eligible_items(log, positive), {row["Item Id"] for row in negatives}
        assert (positive["label"], positive["sample_weight"]) == (1, 1)
        assert items <= eligible
        assert len(items) == len(negatives) == min(4, len(eligible))
        for row in negatives:
            assert (row["label"], row["user_id"], row["bought_at"]) == (0, positive["user_id"], positive["bought_at"])
            if strategy == "uniform" or len(eligible) <= 4:
                assert row["sample_weight"] == pytest.approx(len(eligible) / len(negatives))

    earlier = [row for row in reversed(log) if row["bought_at"] < START + timedelta(days=1)]
    db.load("log", earlier)
    assert sample_negatives(db, strategy=strategy) == groups[: len(earlier)]
    assert sample_negatives(db, strategy=strategy, seed=1) != groups[: len(earlier)]


@each_strategy
def test_draws_follow_the_strategy_and_weights_are_unbiased(db, strategy):
    """The item that each new user buys holds 90% of the history, so most draws by popularity are rejected."""
    counts, user_count = {"a": 1, "b": 2, "c": 3, "d": 6, "hot": 108}, 1500
    log = [{"user_id": -1, "Item Id": item, "bought_at": date(2024, 1, 1)} for item in Counter(counts).elements()]
    log += [{"user_id": user, "Item Id": "hot", "bought_at": date(2024, 1, 2)} for user in range(user_count)]
    db.load("log", log)
    groups = sample_negatives(db, strategy=strategy, negatives=1, where="user_id >= 0")
    assert [len(group) for group in groups] == [2] * user_count
    for item in "abcd":
        weights = [negative["sample_weight"] for _, negative in groups if negative["Item Id"] == item]
        share = 1 / 4 if strategy == "uniform" else counts[item] / 12
        assert len(weights) / user_count == pytest.approx(share, abs=4 * math.sqrt(share / user_count))
        assert sum(weights) / user_count == pytest.approx(1, abs=4 * math.hypot(*weights) / user_count)


def test_negatives_copy_the_split_the_kept_columns_and_the_weight(db):
    context = {"country": "FR", "split": "test", "fold": 3, "sample_weight": 2.0}
    db.load("log", [row | context for row in build_log(60)])
    for _, *negatives in sample_negatives(db, negatives=50, keep="country"):
        assert all(row.items() >= context.items() and "price" not in row for row in negatives)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"strategy": "hard"}, ["'hard'", "popularity"]),
        ({"negatives": 0}, ["negatives", "at least 1"]),
        ({"keep": "colour"}, ["'colour'", "price"]),
        ({"keep": "price", "label": "price"}, ["'price'", "twice"]),
        ({}, ["user_id = null"]),
    ],
)
def test_sample_negatives_rejects_invalid_input(db, options, words):
    log = build_log(60)
    db.load("log", [*log, log[0] | {"user_id": None}])
    with expect_error(*words):
        sample_negatives(db, **options)


@pytest.mark.parametrize(("leave_last", "latest_splits"), [(1, ["test", "validation"]), ({"test": 2}, ["test"] * 2)])
def test_leave_last_out_holds_out_the_latest_times_of_each_group(db, leave_last, latest_splits):
    rng = random.Random(0)
    times = [None, *(START + timedelta(days=day) for day in range(6))]
    rows = [{"id": i, "user_id": rng.choice([None, *range(50)]), "bought_at": rng.choice(times)} for i in range(160)]
    db.load("log", rows)
    call = "{{ trainset.split(ref('log'), 'id', group='user_id', time='bought_at', leave_last=leave_last) }}"
    actual, expected = db.query(call, leave_last=leave_last), []
    for row in rows:
        user_times = sorted({other["bought_at"] for other in rows if other["user_id"] == row["user_id"]} - {None})
        splits = dict(zip(reversed(user_times[1:]), latest_splits, strict=False)) | {None: None}
        expected.append(row | {"split": splits.get(row["bought_at"], "train")})
    assert_same_rows(actual, expected, "id")
    assert all((row["fold"] is not None) == (row["split"] == "train") for row in actual)
    with expect_error("'validation' is empty", "leave_last"):
        db.query(call, leave_last=9)
    with expect_error("Pass group and time"):
        db.query("{{ trainset.split(ref('log'), 'id', time='bought_at', leave_last=1) }}")


def test_recall_at_k_is_the_mean_over_all_orders_of_ties(db):
    rng = random.Random(0)
    scores = [None, math.nan, -math.inf, 0.5, 0.5, 2.0, math.inf]
    groups = [[(rng.choice(scores), rng.choice([0, 0, 2])) for _ in range(rng.randint(1, 5))] for _ in range(40)]
    rows = [{"g": g // 2, "part": g % 2, "s": s, "y": y} for g, group in enumerate(groups) for s, y in group]
    db.load("scored", rows)

    def compute_recall(group, k):
        def get_sort_key(row):
            return (1, 0) if row[0] is None or math.isnan(row[0]) else (0, -row[0])

        orders = [sorted(order, key=get_sort_key) for order in itertools.permutations(group)]
        return sum(y for order in orders for _, y in order[:k]) / len(orders) / sum(y for _, y in group)

    expected = []
    for part, k in itertools.product((0, 1), (1, 3)):
        recalls = [compute_recall(group, k) for group in groups[part::2] if any(y for _, y in group)]
        expected.append({"part": part, "k": k, "recall": sum(recalls) / len(recalls), "group_count": len(recalls)})
    actual = db.query("{{ trainset.recall_at_k(ref('scored'), 'g', 'y', 's', k=[1, 3], by='part') }}")
    assert_same_rows(actual, expected, ["part", "k"])
