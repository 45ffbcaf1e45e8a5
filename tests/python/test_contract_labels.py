"""`churn_by_contract` against a loop over half days."""

import random
from datetime import date, datetime, timedelta

import pytest
from churn_reference import DAY, MICROSECOND, day
from harness import assert_same_rows, expect_error

KEY = ["user_id", "cutoff_at"]
STEP = timedelta(hours=12)
UNTIL = day(100)
CALL = "{{ trainset.churn_by_contract(ref('contracts'), 'user_id', 'Start', 'end', **named) }}"


def query_labels(db, contracts, time_type="timestamp", **named):
    db.load("contracts", contracts, dict.fromkeys(contracts[0].keys() - {"user_id"}, time_type))
    return db.query(CALL, named={"observed_until": str(UNTIL), "period": "10d"} | named)


def build_contracts(seed):
    """Renewals that overlap, touch or lapse, on a grid that cutoffs are on too. Some are open, or in the future."""
    rng, contracts = random.Random(seed), []
    for user in [None, *map(str, range(60))]:
        start = day(rng.randrange(60))
        for _ in range(rng.randrange(1, 9)):
            end = start + rng.randrange(40) * STEP
            contracts.append(
                {
                    "user_id": user,
                    "Start": start,
                    "end": rng.choices([end, None, datetime(9999, 12, 31)], [30, 1, 1])[0],
                    "entered": rng.choice([None, *(start + n * STEP for n in (-9, 0, 0, 0, 1, 6))]),
                    "cancelled": rng.choice([None, *(end + n * STEP for n in (-9, 0, 1, 8))]),
                }
            )
            start = end + rng.choice([-4, 0, 0, 1, 4, 6, 7, 30]) * STEP
    return contracts


def is_in_force(contract, at):
    return contract["Start"] < at and (contract["end"] is None or at <= contract["end"])


def list_recorded(contracts, at, late):
    """The table as it was just before `at`."""
    return [
        c | {"end": None} if late and c["cancelled"] and c["cancelled"] >= at else c
        for c in contracts
        if not late or (c["entered"] or c["Start"]) < at
    ]


def compute_labels(contracts, cutoffs, horizon, max_gap, late):
    rows = []
    for user in {c["user_id"] for c in contracts} - {None}:
        own = [c for c in contracts if c["user_id"] == user]
        final = list_recorded(own, UNTIL, late)
        for cutoff in [*cutoffs, UNTIL]:
            if not any(is_in_force(c, cutoff) and (c["entered"] or not late) for c in list_recorded(own, cutoff, late)):
                continue
            offsets = range(-max_gap // STEP - 2, max_gap // STEP + 2)
            lapsed = [n for n in offsets if not any(is_in_force(c, cutoff + horizon + n * STEP) for c in final)]
            lapse = [n for n in lapsed if all(m in lapsed for m in range(min(n, 0), max(n, 0) + 1))]
            churned = None if cutoff == UNTIL else int(len(lapse) * STEP > max_gap)
            rows.append({"user_id": user, "cutoff_at": cutoff, "churned": churned})
    return rows


@pytest.mark.parametrize(("late", "max_gap"), [(False, 0), (False, 3), (True, 0), (True, 3), (False, 13)])
def test_churn_by_contract_equals_the_reference(db, late, max_gap):
    contracts = build_contracts(max_gap)
    named = {"available_at": "entered", "end_known_at": "cancelled"} if late else {}
    rows = query_labels(db, contracts, grace="2d", max_gap=f"{max_gap}d", cutoffs=12, every="5d", scoring=True, **named)
    last_cutoff = UNTIL - (12 + max_gap + 4 * late) * DAY
    expected = compute_labels(contracts, [last_cutoff - 5 * n * DAY for n in range(12)], 12 * DAY, max_gap * DAY, late)
    assert {row["churned"] for row in expected} == {0, 1, None}
    assert_same_rows(rows, expected, KEY)


def test_an_end_date_is_the_last_day_in_force(db):
    contracts = [
        {"user_id": "renewed", "Start": date(2024, 1, 1), "end": date(2024, 1, 31)},
        {"user_id": "renewed", "Start": date(2024, 2, 1), "end": date(2024, 2, 10)},
        {"user_id": "left", "Start": date(2024, 1, 1), "end": date(2024, 2, 9)},
        {"user_id": "left before", "Start": date(2024, 1, 1), "end": date(2024, 1, 30)},
        {"user_id": "new", "Start": date(2024, 2, 1), "end": None},
    ]
    rows = query_labels(db, contracts, "date", cutoffs=["2024-02-01"])
    assert {row["user_id"]: row["churned"] for row in rows} == {"renewed": 0, "left": 1}


@pytest.mark.only("duckdb", "postgres")
def test_an_infinite_end_is_open(db):
    rows = query_labels(db, [{"user_id": "a", "Start": day(0), "end": "infinity"}], cutoffs=1)
    assert [row["churned"] for row in rows] == [0]


def test_future_contracts_do_not_move_the_end_of_the_log(db):
    contracts = [{"user_id": str(n), "Start": day(2 * n), "end": day(2 * n + 99), "signed": day(n)} for n in range(51)]
    rows = query_labels(db, contracts, cutoffs=1, scoring=True, observed_until=None, event_time="signed")
    assert {row["cutoff_at"] for row in rows} == {day(40), day(50)}


@pytest.mark.parametrize(
    ("changes", "named", "words"),
    [
        ({}, {"observed_until": None}, ["may be in the future", "observed_until="]),
        ({}, {"cutoffs": [str(day(85))], "grace": "6d"}, ["label window of 16 days is not over"]),
        ({}, {"cutoffs": [str(day(85))], "end_known_at": "cancelled"}, ["label window of 20 days is not over"]),
        ({}, {"grace": "a week"}, ["grace has 'a week'"]),
        ({"Start": None}, {}, ["user_id a has a null starts_at"]),
        ({"end": day(0) - MICROSECOND}, {}, ["user_id a ends before it starts"]),
    ],
)
def test_churn_by_contract_rejects_what_it_cannot_label(db, changes, named, words):
    contract = {"user_id": "a", "Start": day(0), "end": day(50), "cancelled": day(60)}
    with expect_error(*words):
        query_labels(db, [contract, contract | changes], **named)
