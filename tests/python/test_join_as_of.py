import random
from datetime import date, datetime, timedelta
from itertools import pairwise

import pytest
from harness import assert_same_rows, expect_error

TIMES = {"dbt_valid_from": "timestamp", "dbt_valid_to": "timestamp"}


def day(n):
    return None if n is None else datetime(2024, 1, 1) + timedelta(n)


def version(user, plan, start, end, **more):
    return {"user_id": user, "plan": plan, "dbt_valid_from": day(start), "dbt_valid_to": day(end), **more}


def join(db, spine, versions, by="user_id", **options):
    db.load("spine", spine)
    db.load("versions", versions, TIMES)
    return db.query("{{ trainset.join_as_of(ref('spine'), 'at', ref('versions'), by, **o) }}", by=by, o=options)


def plans(db, days, versions, **options):
    rows = join(db, [{"user_id": 1, "at": day(n)} for n in days], versions, **options)
    return [row["plan"] for row in sorted(rows, key=lambda row: row["at"])]


@pytest.mark.parametrize("strict", [False, True])
def test_equals_a_search_of_every_version(db, strict):
    rng = random.Random(0)
    versions = []
    for user in range(8):
        for shop in ["a", "b", None]:
            edges = [*sorted(rng.choices(range(20), k=rng.randrange(8))), None]
            intervals = [span for span in pairwise(edges) if rng.random() < 0.8]
            versions += [version(user, rng.choice([None, *range(9)]), *span, shop=shop) for span in intervals]
    rng.shuffle(versions)
    spine = [
        {"n": n, "user": rng.choice([None, *range(9)]), "shop": rng.choice(["a", "b", None]), "at": day(at)}
        for n, at in enumerate(rng.choices([None, *range(-1, 22)], k=400))
    ]
    spine += spine[:50]

    def plan_of(row):
        if None in row.values():
            return None
        at = row["at"] - timedelta(microseconds=strict)
        mine = [v for v in versions if (v["user_id"], v["shop"]) == (row["user"], row["shop"])]
        return next((v["plan"] for v in mine if v["dbt_valid_from"] <= at < (v["dbt_valid_to"] or day(99))), None)

    actual = join(db, spine, versions, {"user": "user_id", "shop": "shop"}, strict=strict)
    assert list(actual[0]) == ["n", "user", "shop", "at", "plan"]
    assert_same_rows(actual, [row | {"plan": plan_of(row)} for row in spine], "n")


def test_a_change_at_as_of_is_not_seen_by_default(db):
    versions = [version(1, "free", 1, 3), version(1, "pro", 3, 5)]
    assert plans(db, [0, 1, 3, 5], versions, strict=False) == [None, "free", "pro", None]
    assert plans(db, [0, 1, 3, 5], versions) == [None, None, "free", "pro"]
    assert join(db, [{"user_id": 1, "at": date(2024, 1, 4)}], versions, prefix="p_")[0]["p_plan"] == "free"


@pytest.mark.parametrize("start", ["dbt_valid_from", "cast(dbt_valid_from as date)"])
@pytest.mark.parametrize(
    ("strict", "expected"),
    [(True, [None, "free", "free", "pro", "pro"]), (False, ["free", "pro", "pro", "pro", "pro"])],
)
def test_a_change_on_a_date_is_known_when_that_day_ends(db, start, strict, expected):
    versions = [
        {"user_id": 1, "plan": "free", "dbt_valid_from": date(2024, 1, 2), "dbt_valid_to": date(2024, 1, 4)},
        {"user_id": 1, "plan": "pro", "dbt_valid_from": date(2024, 1, 4), "dbt_valid_to": date(9999, 12, 31)},
    ]
    db.load("versions", versions)
    db.load("spine", [{"user_id": 1, "at": day(n)} for n in (1.5, 3, 3.5, 4, 9)])
    rows = db.query(
        "{{ trainset.join_as_of(ref('spine'), 'at', ref('versions'), 'user_id', 'plan', start, strict=strict) }}",
        start=start,
        strict=strict,
    )
    assert [row["plan"] for row in sorted(rows, key=lambda row: row["at"])] == expected


def test_with_no_end_column_a_version_lasts_until_the_next(db):
    assert plans(db, [0, 2, 9], [version(1, "a", 1, None), version(1, "b", 3, None)], valid_to=None) == [None, "a", "b"]
    with expect_error("user_id 1", "overlap"):
        plans(db, [2], [version(1, "a", 1, None), version(1, "b", 1, None)], valid_to=None)


def test_a_deleted_record_has_no_attributes(db):
    versions = [version(1, "pro", 1, 3, dbt_is_deleted="False"), version(1, "pro", 3, None, dbt_is_deleted="True")]
    assert plans(db, [2, 4], versions) == ["pro", None]


@pytest.mark.only("duckdb", "postgres")
def test_infinite_ends(db):
    forever = version(1, "pro", 0, 0) | {"dbt_valid_from": "-infinity", "dbt_valid_to": "infinity"}
    db.load("spine", [{"user_id": 1, "at": day(0)}])
    db.load("versions", [forever], TIMES)
    assert db.query("{{ trainset.join_as_of(ref('spine'), 'at', ref('versions'), 'user_id') }}")[0]["plan"] == "pro"


@pytest.mark.parametrize(
    ("intervals", "words"),
    [
        ([(1, 4), (3, 6)], "overlap at 2024-01-04"),
        ([(1, None), (3, 6)], "overlap"),
        ([(1, 4), (1, 4)], "overlap"),
        ([(4, 1)], "ends before it starts"),
        ([(None, 4)], "no valid_from"),
    ],
)
def test_invalid_versions_raise_an_error_with_their_key(db, intervals, words):
    with expect_error("user_id 1", words):
        plans(db, [2], [version(1, "pro", *span) for span in intervals])


def test_the_end_of_a_version_is_the_future(db):
    with expect_error("dbt_valid_to", "will end"):
        plans(db, [2], [version(1, "pro", 1, 3)], columns=["plan", "dbt_valid_to"])


def test_a_name_that_the_spine_has_is_rejected(db):
    with expect_error("'plan'", "prefix"):
        join(db, [{"user_id": 1, "at": day(1), "plan": "x"}], [version(1, "pro", 1, 3)])


def test_one_key_with_very_many_versions(db):
    """Pairing every sample with every version would make ten billion rows."""
    db.load("digits", [{"d": d} for d in range(10)])
    tables = " cross join ".join(f"{db.qualified('digits')} as t{i}" for i in range(5))
    numbers = f"(select {' + '.join(f'{10**i} * t{i}.d' for i in range(5))} as n from {tables}) as numbers"
    time = "{{{{ trainset._sql('timestamp', '{}') }}}}".format
    db.build("spine", f"select 1 as k, n, {time('2 * n + 1')} as moment from {numbers}")
    db.build("versions", f"select 1 as k, n as v, {time('2 * n')} as since, {time('2 * n + 2')} as till from {numbers}")
    db.build("joined", "{{ trainset.join_as_of(ref('spine'), 'moment', ref('versions'), 'k', 'v', 'since', 'till') }}")
    assert db.rows(f"select count(*) as n from {db.qualified('joined')} where n = v") == [{"n": 100_000}]


@pytest.mark.only("duckdb")
def test_a_spine_with_an_underestimated_row_count_is_not_paired_with_every_version(db):
    db.execute("reset asof_loop_join_threshold")
    db.execute("create table sizes as select 100000 as n")
    db.execute("create view spine as select 1 as id, make_timestamp(unnest(range(n))) as seen_at from sizes")
    db.execute("create table versions as select 1 as id, make_timestamp(range) as since, range as x from range(1000)")
    sql = db.render("{{ trainset.join_as_of(ref('spine'), 'seen_at', ref('versions'), 'id', 'x', 'since', none) }}")
    assert "asof" in str(db.rows(f"explain {sql}")).lower()


def test_text_key_against_a_number_is_rejected(db):
    with expect_error("by names 'user_id', of type", "in the versions"):
        join(db, [{"user_id": "007", "at": day(5)}], [version(7, "free", 1, 9)])


def test_keep_selects_columns_of_a_cte_spine(db):
    db.load("spine", [{"user_id": 1, "at": day(2), "unused": 0}])
    db.load("versions", [version(1, "free", 0, None)], TIMES)
    rows = db.query("""with samples as (select * from {{ ref('spine') }}),
        joined as ({{ trainset.join_as_of('samples', 'at', ref('versions'), 'user_id', keep=['user_id', 'at']) }})
        select * from joined""")
    assert rows == [{"user_id": 1, "at": day(2), "plan": "free"}]
