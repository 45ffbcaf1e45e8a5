from datetime import datetime

import pytest
from harness import assert_same_rows, expect_error
from window_reference import floor_to_grain, list_window_events, random_events, random_spine

MEASURES = "{'n': trainset.count(), 'total': trainset.sum('amount'), 'top': trainset.max('amount', where='item = 1')}"
ADDED_UP = "{'n': trainset.sum('n'), 'total': trainset.sum('total'), 'top': trainset.max('top')}"


def query_tile_features(db, available_at, grain):
    tiles = f"trainset.daily_tiles(ref('events'), 'at', 'user_id', {MEASURES}, available_at)"
    db.build("tiles", "{{ " + tiles.replace("available_at", repr(available_at)) + " }}")
    call = f"trainset.window_features(ref('spine'), 'at', ref('tiles'), 'at', 'user_id', '3d', {ADDED_UP}, *options)"
    return db.query("{{ " + call + " }}", options=[available_at, grain])


@pytest.mark.parametrize("available_at", [None, "loaded_at"])
def test_windows_from_midnight_to_midnight_are_the_same_over_tiles(db, available_at):
    events, spine = random_events(seed=0), random_spine(seed=0)
    db.load("events", events)
    db.load("spine", spine)
    expected = []
    for row in spine:
        seen = list_window_events(events, row, ["user_id"], floor_to_grain(row["at"], "1d"), "3d", "0d", available_at)
        amounts = [(event["amount"], event["item"]) for event in seen if event["amount"] is not None]
        top = max((amount for amount, item in amounts if item == 1), default=None)
        expected.append(row | {"n_3d": len(seen), "total_3d": sum(amount for amount, _ in amounts), "top_3d": top})

    assert_same_rows(query_tile_features(db, available_at, "1d"), expected, "id")
    assert len(db.table("tiles")) < len(events)


@pytest.mark.parametrize("later", ["at", "loaded_at"])
def test_a_sample_at_noon_cannot_tell_who_comes_back_that_day(db, later):
    morning = {"at": datetime(2024, 1, 2, 9), "loaded_at": datetime(2024, 1, 2, 9), "item": 1, "amount": 1.0}
    yesterday = morning | {"at": datetime(2024, 1, 1, 9), "loaded_at": datetime(2024, 1, 1, 9)}
    events = [event | {"user_id": user} for user in "ab" for event in (yesterday, morning)]
    db.load("events", [*events, morning | {"user_id": "b", later: datetime(2024, 1, 2, 15)}])
    db.load("spine", [{"user_id": user, "at": datetime(2024, 1, 2, 12)} for user in "ab"])
    assert [row["n_3d"] for row in query_tile_features(db, "loaded_at", None)] == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'user_id', {'m': trainset.mean('amount')}", "'m' does not add up over days"),
        ("'user_id', {'n': trainset.count()}, grain='7h'", "divides a day"),
        ("'item + 1', {'n': trainset.count()}", "is not a column"),
        ("'user_id', {'at': trainset.count()}", "'at' would be made twice"),
    ],
)
def test_daily_tiles_rejects_invalid_arguments(db, arguments, message):
    db.load("events", random_events(seed=0, count=5))
    with expect_error(message):
        db.query("{{ trainset.daily_tiles(ref('events'), 'at', " + arguments + ") }}")
