import hashlib
import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta

import pytest
from harness import assert_same_rows, expect_error

START = datetime(2024, 1, 1)
SHARES = {"train": 0.8, "validation": 0.1, "test": 0.1}


def samples(count=600):
    rng = random.Random(0)
    return [
        {
            "id": i,
            "user": rng.randrange(90),
            "label": rng.choices([0, 1, 2, None], [70, 20, 2, 8])[0],
            "at": START + timedelta(minutes=rng.randrange(0, 100_000, 50)),
        }
        for i in range(count)
    ]


def split(db, rows, **options):
    db.load("rows", rows)
    return db.query("{{ trainset.split(ref('rows'), **options) }}", options={"key": "id"} | options)


def hashes(db, keys):
    sql = "select id, {{ trainset._render_hash(keys, 7, 'p') }} as u from {{ ref('rows') }} order by id"
    return [row["u"] for row in db.query(sql, keys=keys)]


def reference_hash(text):
    return int(hashlib.md5(f"p:7:{text}".encode()).hexdigest()[:13], 16)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (2**60 + 1, f"={2**60 + 1}"),
        ("größe", "=größe"),
        (17850.0, "=17850"),
        (1e15, "=1000000000000000"),
        (0.25, "=0.25"),
        (True, "=true"),
        (START, "=2024-01-01 00:00:00"),
        (START.date(), "=2024-01-01"),
        (None, "-"),
    ],
)
def test_the_hash_is_md5_of_one_text_format_on_every_engine(db, value, text):
    db.load("rows", [{"id": 0, "k": value}])
    assert hashes(db, "k") == [reference_hash(text)]


@pytest.mark.only("duckdb", "postgres")
def test_the_hash_of_a_zoned_time_ignores_the_connection_zone(db):
    db.load("rows", [{"id": 0, "k": "2024-01-01 02:00:00+02"}], {"k": "timestamptz"})
    sql = db.render("select {{ trainset._render_hash('k', 7, 'p') }} as u from {{ ref('rows') }}")
    found = db.rows(f"set time zone 'Asia/Tokyo'; {sql}")
    db.execute("set time zone 'UTC'")
    assert found == [{"u": reference_hash("=2024-01-01 00:00:00")}]


def test_composite_keys_do_not_collide(db):
    pairs = [("a_b", "c"), ("a", "b_c"), ("a=", "b"), ("a", "=b"), (None, "a"), ("a", None), ("", "a"), ("-", "a")]
    db.load("rows", [{"id": i, "a": a, "b": b} for i, (a, b) in enumerate(pairs)])
    assert len(set(hashes(db, ["a", "b"]))) == len(pairs)


def test_a_row_keeps_its_split_as_the_table_grows(db):
    small, large = split(db, samples(300)), split(db, samples(3000))
    assert_same_rows([row for row in large if row["id"] < 300], small, "id")
    for name, share in SHARES.items():
        assert sum(row["split"] == name for row in large) / 3000 == pytest.approx(share, abs=0.025)
    assert {(row["split"] == "train", row["fold"]) for row in large} == {(False, None), *((True, f) for f in range(5))}
    assert {r["id"] for r in split(db, samples(300), seed=1) if r["split"] == "test"} != {
        r["id"] for r in small if r["split"] == "test"
    }


def assert_stratified(units, shares, folds):
    for label, total in Counter(unit["label"] for unit in units).items():
        sizes = Counter((unit["split"], unit["fold"]) for unit in units if unit["label"] == label)
        for name, share in shares.items():
            assert abs(sum(n for (split, _), n in sizes.items() if split == name) - total * share) < 1
        for fold in range(folds):
            assert abs(sizes["train", fold] - total * shares["train"] / folds) < 1


@pytest.mark.parametrize(
    ("count", "shares", "folds"),
    [(5000, SHARES, 5), (37, SHARES, 3), (600, {"train": 0.7, "test": 0.3}, 1), (99, {"train": 1}, 4)],
)
def test_each_class_is_within_one_row_of_its_share(db, count, shares, folds):
    result = split(db, samples(count), stratify="label", fractions=shares, folds=folds)
    assert_same_rows(result, samples(count), "id")
    assert_stratified(result, shares, folds)


def test_classes_of_one_row_still_fill_every_split(db):
    sizes = Counter(row["split"] for row in split(db, samples(1000), stratify="id"))
    assert sizes["validation"] == pytest.approx(100, abs=35) and sizes["test"] == pytest.approx(100, abs=35)


@pytest.mark.parametrize("stratify", [None, "label"])
def test_a_group_shares_one_split_and_fold(db, stratify):
    groups = defaultdict(list)
    for row in split(db, samples(), group="user", stratify=stratify):
        groups[row["user"]].append(row)
    assert sum(map(len, groups.values())) == 600
    assert all(len({(row["split"], row["fold"]) for row in rows}) == 1 for rows in groups.values())
    if stratify:
        largest = [max(rows, key=lambda r: -1 if r["label"] is None else r["label"]) for rows in groups.values()]
        assert_stratified(largest, SHARES, 5)


def test_time_orders_the_splits_and_the_gap_clears_their_ends(db):
    rows = [{"id": i, "user": i % 7, "at": START + timedelta(days=i)} for i in range(100)]
    rows.append({"id": 100, "user": 0, "at": None})
    result = sorted(split(db, rows, time="at", gap="3d", group="user", folds=2), key=lambda row: row["id"])
    expected = ["train"] * 78 + [None] * 2 + ["validation"] * 8 + [None] * 2 + ["test"] * 10 + [None]
    assert [row["split"] for row in result] == expected
    assert all((row["fold"] is not None) == (row["split"] == "train") for row in result)
    assert len({(row["user"], row["fold"]) for row in result if row["split"] == "train"}) == 7


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [([5] * 6, "ttttvs"), ([95, 2, 2], "tvs"), ([1, 1, 98], "tvs"), ([5, 76, 9, 10], "ttvs")],
)
def test_tied_times_stay_together_and_no_split_is_empty(db, sizes, expected):
    times = [START + timedelta(minutes=25 * i) for i, size in enumerate(sizes) for _ in range(size)]
    result = split(db, [{"id": i, "at": at} for i, at in enumerate(times)], time="at")
    letters = {"train": "t", "validation": "v", "test": "s"}
    assert "".join(letters[name] for _, name in sorted({(row["at"], row["split"]) for row in result})) == expected


MODES = [{}, {"stratify": "label"}, {"stratify": ["label", "id > 400"], "group": "user"}, {"time": "at"}]


@pytest.mark.parametrize("options", MODES)
def test_row_order_and_an_input_that_cannot_be_inspected_change_nothing(db, options):
    expected = split(db, samples(), key=["id", "at"], **options)
    db.load("rows", samples()[::-1])
    result = db.query("{{ trainset.split(ref('rows') | string, ['id', 'at'], **options) }}", options=options)
    assert list(result[0]) == list(expected[0]) == ["id", "user", "label", "at", "split", "fold"]
    assert_same_rows(result, expected, "id")


@pytest.mark.parametrize("options", MODES)
def test_an_empty_table_stays_empty(db, options):
    db.load("rows", [], {"id": "bigint", "user": "bigint", "label": "bigint", "at": "timestamp"})
    assert db.query("{{ trainset.split(ref('rows'), 'id', **options) }}", options=options) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"key": "nope"}, ["key", "nope"]),
        ({"fractions": {"train": 0.8, "test": 0.1}}, ["add up to 1"]),
        ({"fractions": {"train": 0.8, "val": 0.2}}, ["'val'", "validation"]),
        ({"folds": 0}, ["folds"]),
        ({"gap": "1d"}, ["gap", "time="]),
        ({"time": "at", "stratify": "label"}, ["time", "stratify"]),
        ({"time": "user"}, ["time", "timestamp"]),
        ({"time": "at"}, ["only 2 distinct"]),
    ],
)
def test_split_rejects_invalid_arguments(db, options, words):
    with expect_error(*words):
        split(db, samples(2), **options)


@pytest.mark.parametrize(
    ("call", "column"),
    [
        ("split(ref('rows'), 'id')", "_hash"),
        ("downsample(ref('split_rows'), 'id', 'y', 0.5)", "_class"),
        ("upsample(ref('split_rows'), 'id', 'y')", "_hash"),
        ("deduplicate(ref('rows'), 'id', order_by='y')", "_copy"),
    ],
)
def test_a_user_column_never_shadows_a_working_column(db, call, column):
    db.load("rows", [{"id": 1, "y": 0, column: 7}])
    db.load("split_rows", [{"id": 1, "y": 0, column: 7, "split": "train"}])
    with expect_error(f"'{column}'", "Rename"):
        db.query(f"{{{{ trainset.{call} }}}}")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"group": "id % 2"}, ["is empty", "groups"]),
        ({"group": "id % 2", "stratify": "label"}, ["is empty", "groups"]),
        ({"group": "id % 3", "fractions": {"train": 1}}, ["of 5 folds", "lower folds"]),
        ({"group": "id % 3", "time": "at"}, ["of 5 folds", "lower folds"]),
        ({"fractions": {"train": 0.9999, "test": 0.0001}}, ["'test' is empty", "fractions"]),
        ({"time": "at", "gap": "20d"}, ["'validation' is empty", "gap"]),
        ({"stratify": "id < 0"}, ["is false on all 600", "stratify"]),
    ],
)
def test_split_rejects_an_empty_split_or_fold_and_a_constant_label(db, options, words):
    with expect_error(*words):
        split(db, samples(), **options)


def test_split_counts_groups_beyond_the_rows_that_it_samples(db):
    rows = [{"id": i, "shop": i // 1000} for i in range(3000)]
    with expect_error("is empty", "with 3 rows, groups"):
        split(db, rows, group="shop")


@pytest.mark.parametrize("window", ["all", "20d"])
def test_backtest_rejects_an_empty_fold(db, window):
    db.load("rows", samples())
    with expect_error("backtest", "of 5 folds", "trial"):
        db.query("{{ trainset.backtest(ref('rows'), 'id', 'at', group='id % 3', window=window) }}", window=window)
