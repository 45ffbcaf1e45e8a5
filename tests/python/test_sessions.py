"""Sessions, duplicates and engagement labels on any log."""

import random
from datetime import datetime, timedelta

import pytest
from harness import assert_same_rows, expect_error

START = datetime(2024, 1, 1)
GAP = timedelta(minutes=30)


def random_events(count=300):
    generator = random.Random(0)
    return [
        {
            "id": n,
            "User Id": generator.choice(["a", "b", "c", None]),
            "at": START + timedelta(minutes=10 * generator.randrange(150), microseconds=generator.randrange(2))
            if n % 50
            else None,
        }
        for n in range(count)
    ]


def reference_sessions(events, max_length):
    for event in events:
        previous = start = None
        if event["User Id"] and event["at"]:
            times = sorted({e["at"] for e in events if e["User Id"] == event["User Id"] and e["at"]})
            earlier = [time for time in times if time < event["at"]]
            previous, start = max(earlier, default=None), event["at"]
            while earlier and start - earlier[-1] <= GAP:
                start = earlier.pop()
            if max_length:
                cut = start + (event["at"] - start) // max_length * max_length
                start = min(time for time in times if time >= cut)
        yield event | {"previous_event_at": previous, "session_started_at": start}


@pytest.mark.parametrize(("max_length", "length"), [(None, None), ("1h", timedelta(hours=1))])
def test_sessions_match_the_reference(db, max_length, length):
    db.load("events", events := random_events())
    rows = db.query("{{ trainset.sessionize(ref('events'), 'User Id', 'at', max_length=longest) }}", longest=max_length)
    assert_same_rows(rows, list(reference_sessions(events, length)), "id")
    sessions = {(row["User Id"], row["session_started_at"], row["session_id"]) for row in rows if row["session_id"]}
    assert len(sessions) == len({session[:2] for session in sessions}) == len({session[2] for session in sessions})
    assert all((row["session_id"] is None) == (row["session_started_at"] is None) for row in rows)


def test_session_ids_tell_keys_apart_and_outlast_later_events(db):
    events = [{"id": 1, "a": "x@y", "b": "z", "at": START}, {"id": 2, "a": "x", "b": "y@z", "at": START}]
    call = "{{ trainset.sessionize(ref('events'), ['a', 'b'], 'at') }}"
    db.load("events", events)
    before = {row["id"]: row["session_id"] for row in db.query(call)}
    db.load("events", [*events, events[0] | {"id": 3, "at": START + GAP}])
    assert before[1] != before[2]
    assert {row["id"]: row["session_id"] for row in db.query(call)} == before | {3: before[1]}


def test_deduplicate_merges_copies_and_keeps_rows_with_no_key(db):
    db.load("rows", [{"key": key, "order": 1} for key in ["a", "a", "b", None, None]])
    rows = db.query("{{ trainset.deduplicate(ref('rows'), 'key') }}")
    assert_same_rows(rows, [{"key": key, "order": 1} for key in ["a", "b", None, None]], "key")


def test_deduplicate_picks_by_order_and_refuses_to_guess(db):
    versions = [("k7", None, "w"), ("k7", 1, "x"), ("k7", 2, "z"), ("k7", 2, "y"), (None, 1, "p"), (None, 2, "q")]
    db.load("rows", [{"key": key, "order": order, "note": note} for key, order, note in versions])
    rows = db.query("{{ trainset.deduplicate(ref('rows'), 'key', order_by='order desc') }}")
    assert sorted(row["note"] for row in rows) == ["p", "q", "y"]
    assert list(rows[0]) == ["key", "order", "note"]
    with expect_error("k7", "order_by"):
        db.query("{{ trainset.deduplicate(ref('rows'), 'key') }}")


def test_click_labels_grade_dwell(db):
    names = ["clicked", "dwell", "disliked", "label", "effective"]
    cases = [
        (False, None, None, 0, 0),
        (None, 50.0, None, 0, 0),
        (True, 9.99, None, 1, 0),
        (True, 10.0, False, 2, 1),
        (True, 30.0, False, 3, 1),
        (True, None, False, 3, 1),
        (True, 50.0, True, 0, 0),
    ]
    db.load("results", [dict(zip(names, case, strict=True)) for case in cases])
    for row in db.query("""
        select *,
            {{ trainset.click_label('dwell', 'clicked', 'disliked') }} as got_label,
            {{ trainset.effective_click('dwell', 'clicked', 'disliked') }} as got_effective,
            {{ trainset.click_label('dwell', thresholds=[20]) }} as by_dwell_alone
        from {{ ref('results') }}"""):
        assert (row["got_label"], row["got_effective"]) == (row["label"], row["effective"])
        assert row["by_dwell_alone"] == (0 if row["dwell"] is None else 1 + (row["dwell"] >= 20))
    with expect_error("thresholds", "above 30"):
        db.render("{{ trainset.click_label('dwell', thresholds=[30, 10]) }}")


def test_watch_label_takes_share_or_time(db):
    cases = [(5, 10, 1), (4, 10, 0), (30, 3600, 1), (29, 3600, 0), (5, 0, 0), (40, None, 1), (None, 10, 0)]
    db.load(
        "plays", [{"played": played, "seconds": seconds, "expected": expected} for played, seconds, expected in cases]
    )
    rows = db.query(
        "select expected, {{ trainset.watch_label('played', 'seconds') }} as actual from {{ ref('plays') }}"
    )
    assert [row["actual"] for row in rows] == [row["expected"] for row in rows]
