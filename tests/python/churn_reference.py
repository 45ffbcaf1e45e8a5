"""Samples, churn labels, features and the return curve by the slow, obvious loop."""

import math
import random
from collections import defaultdict
from datetime import datetime, time, timedelta
from itertools import pairwise
from statistics import fmean

from window_reference import duration

DAY = timedelta(days=1)
MICROSECOND = timedelta(microseconds=1)


def day(number):
    return datetime(2024, 1, 1) + number * DAY


def random_log(seed, users=30, days=70):
    """Users come and go. Most times are midnights, where cutoffs and window edges fall, or miss by a microsecond."""
    rng = random.Random(seed)
    events = []
    for user in ["00123", "123", None, *(f"u{n}" for n in range(users))]:
        first = rng.randrange(-10, days - 10)
        for _ in range(rng.randrange(1, 25)):
            at = day(rng.randrange(first, first + 35)) + rng.choice([0, 0, 1, -1, 4 * 10**10]) * MICROSECOND
            if day(0) <= at < day(days + 1):
                events.append(
                    {
                        "user_id": user,
                        "occurred_at": at,
                        "available_at": rng.choice([None, *(at + n * DAY for n in (-1, 0, 0, 0, 1, 4, 12))]),
                        "event_type": rng.choice(["buy", "view", "view", None]),
                        "item_id": rng.choice(["a", "b", "c", None]),
                        "category": rng.choice(["books", "toys", "tools", None]),
                        "amount": rng.choice([None, -2.0, 1.5, 10.0]),
                        "duration_seconds": float(rng.randrange(100)),
                    }
                )
    newest = events[0] | {"user_id": "u0", "occurred_at": day(days) + timedelta(hours=3)}
    return [*events, *events[:3], newest, events[0] | {"user_id": "u1", "occurred_at": None}]


def by_user(events):
    users = defaultdict(list)
    for event in events:
        if event["user_id"] is not None and event["occurred_at"] is not None:
            users[event["user_id"]].append(event)
    return users


def between(events, start, end):
    return [e for e in events if start <= e["occurred_at"] < end]


def arrived(events, cutoff, late):
    return [e for e in events if not late or (e["available_at"] is not None and e["available_at"] < cutoff)]


def every_event(_):
    return True


def samples(events, cutoffs, lookback, is_key=every_event, min_tenure="0d", min_activity=0, activity=None, late=False):
    """Each sample holds its user's whole `history` and the part of it that is `seen` at the cutoff."""
    rows = []
    for user, history in by_user(events).items():
        for cutoff in cutoffs:
            seen = arrived(between(history, datetime.min, cutoff), cutoff, late)
            keys = [e for e in seen if is_key(e)]
            if not between(keys, datetime.min if lookback == "all" else cutoff - duration(lookback), cutoff):
                continue
            first = min(e["occurred_at"] for e in seen)
            total = sum(e[activity] or 0 for e in keys) if activity else len(keys)
            if first <= cutoff - duration(min_tenure) and total >= min_activity:
                last_key = max(e["occurred_at"] for e in keys)
                rows.append(
                    {"user_id": user, "cutoff_at": cutoff, "history": history, "seen": seen, "last_key": last_key}
                )
    return rows


def key_of(sample):
    return {"user_id": sample["user_id"], "cutoff_at": sample["cutoff_at"]}


def ahead(sample, horizon, gap="0d"):
    start = sample["cutoff_at"] + duration(gap)
    return between(sample["history"], start, start + duration(horizon))


def churned(sample, period, is_key=every_event):
    return int(not any(map(is_key, ahead(sample, period))))


def features(sample, windows, as_of=None):
    cutoff, seen = sample["cutoff_at"], sample["seen"]
    as_of = as_of or cutoff
    row = {
        "days_since_last_event": (cutoff - max(e["occurred_at"] for e in seen)) / DAY,
        "tenure_days": (cutoff - min(e["occurred_at"] for e in seen)) / DAY,
    }
    days = [datetime.combine(e["occurred_at"], time.min) for e in seen]
    gaps = [(later - earlier) / DAY for earlier, later in pairwise(sorted(set(days)))]
    row["mean_gap_days"] = fmean(gaps) if gaps else None
    row["last_gap_days"] = gaps[-1] if gaps else None
    row["silence_to_mean_gap"] = row["days_since_last_event"] / fmean(gaps) if gaps else None
    row["decayed_events_7d"] = sum(0.5 ** ((cutoff - start) / (7 * DAY)) for start in days)
    row["decayed_active_days_30d"] = sum(0.5 ** ((cutoff - start) / (30 * DAY)) for start in set(days))
    for window in windows:
        inside = between(seen, datetime.min if window == "all" else as_of - duration(window), as_of)
        amounts = [e["amount"] for e in inside if e["amount"] is not None]
        row[f"events_{window}"] = len(inside)
        row[f"active_days_{window}"] = len({e["occurred_at"].date() for e in inside})
        row[f"items_{window}"] = len({e["item_id"] for e in inside} - {None})
        row[f"amount_{window}"] = math.fsum(amounts)
        row[f"mean_amount_{window}"] = math.fsum(amounts) / len(amounts) if amounts else None
        if "event_type" in seen[0]:
            row[f"type_buy_{window}"] = sum(e["event_type"] == "buy" for e in inside)
            row[f"duration_{window}"] = math.fsum(e["duration_seconds"] for e in inside)
    return row


def last_category(sample):
    return max(((e["occurred_at"], e["category"]) for e in sample["seen"] if e["category"]), default=(0, None))[1]


def category_churn_rate(sample, labelled, period, is_key=every_event, late=False):
    cutoff, category = sample["cutoff_at"], last_category(sample)
    closed = [
        (last_category(other), not any(map(is_key, arrived(ahead(other, period), cutoff, late))))
        for other in labelled
        if other["cutoff_at"] + duration(period) <= cutoff
    ]
    if not closed:
        return None
    own = [gone for other, gone in closed if category is not None and other == category]
    return (sum(own) + 20 * sum(gone for _, gone in closed) / len(closed)) / (len(own) + 20)


def return_curve(events, start, periods, follow_up, lookback):
    users = [history for history in by_user(events).values() if between(history, start - duration(lookback), start)]
    rows = []
    for days in periods:
        end = start + days * DAY
        lost = [history for history in users if not between(history, start, end)]
        back = [history for history in lost if between(history, end, end + duration(follow_up))]
        rows.append(
            {
                "period_days": days,
                "started_at": start,
                "users": len(users),
                "lost_users": len(lost),
                "returned_users": len(back),
                "return_rate": len(back) / len(lost) if lost else None,
            }
        )
    return rows


def last_gap_quantile(events, until, quantile):
    gaps = []
    for history in by_user(events).values():
        times = sorted(e["occurred_at"] for e in between(history, datetime.min, until))
        if earlier := [at for at in times if at.date() < times[-1].date()]:
            gaps.append(math.ceil((times[-1] - earlier[-1]) / DAY))
    return next(gap for rank, gap in enumerate(sorted(gaps), 1) if rank / len(gaps) >= quantile)
