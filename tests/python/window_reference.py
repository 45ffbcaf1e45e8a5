"""Point-in-time features by the slow, obvious loop, and logs that are hard on them."""

import math
import random
import statistics
from datetime import datetime, timedelta

START = datetime(2024, 1, 1)
UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def duration(text):
    return timedelta(**{UNITS[text[-1]]: int(text[:-1])})


def random_time(rng, start=START):
    """Times fall on a coarse grid, so ties and exact window edges are common; some miss by a microsecond."""
    return start + timedelta(hours=6 * rng.randrange(60), microseconds=rng.choice([0, 0, 0, 1, -1]))


def random_events(seed, count=300, start=START):
    """Half the events belong to one user."""
    rng = random.Random(seed)

    def later(time):
        return rng.choice([None, *(time + timedelta(hours=h) for h in (-6, 0, 0, 6, 12, 24, 54, 100))])

    events = []
    for number in range(count):
        at = random_time(rng, start)
        events.append(
            {
                "id": number,
                "user_id": rng.choice(["a"] * 5 + ["b", "c", "", "null", None]),
                "item": rng.choice([1, 2, 3, 4, None]),
                "at": None if number % 50 == 49 else at,
                "loaded_at": later(at),
                "clicked_at": later(at),
                "clicked": rng.choice([0, 0, 1, None]),
                "amount": rng.choice([None, 1.0, 2.5, round(rng.gauss(0, 10), 2)]),
            }
        )
    return events


def random_spine(seed, start=START):
    """User 'a' has enough samples to be a hot key. Some rows repeat, and some lack a key or a time."""
    rng = random.Random(seed)
    users = ["a"] * 150 + ["b", "c", "", "null", "unseen", None] * 8
    rows = [{"user_id": user, "item": rng.choice([1, 2, 9, None]), "at": random_time(rng, start)} for user in users]
    rows += [*rows[-5:], {"user_id": "a", "item": 1, "at": None}]
    return [{"id": number, **row} for number, row in enumerate(rows)]


def floor_to_grain(time, grain):
    if time is None or grain is None:
        return time
    origin = datetime(1970, 1, 5) if grain.endswith("w") else datetime(1970, 1, 1)
    return time - (time - origin) % duration(grain)


def list_window_events(events, row, keys, as_of, window, shift="0d", available_at=None):
    if as_of is None or any(row[key] is None for key in keys):
        return []
    end = as_of - duration(shift)
    return [
        event
        for event in events
        if all(event[key] == row[key] for key in keys)
        and event["at"] is not None
        and event["at"] < end
        and (window == "all" or event["at"] >= end - duration(window))
        and (available_at is None or is_known(event[available_at], as_of))
    ]


def is_known(time, as_of):
    return time is not None and time < as_of


def compute_measures(events, as_of, available_at=None):
    ordered = sorted((e["at"], e[available_at or "at"], e["amount"]) for e in events if e["amount"] is not None)
    amounts = [amount for *_, amount in ordered]
    times = [e["at"] for e in events]
    return {
        "n": len(events),
        "clicks": sum(e["clicked"] == 1 for e in events),
        "total": math.fsum(amounts),
        "refunds": math.fsum(a for a in amounts if a < 0),
        "average": statistics.fmean(amounts) if amounts else None,
        "low": min(amounts, default=None),
        "high": max(amounts, default=None),
        "spread": statistics.stdev(amounts) if len(amounts) > 1 else None,
        "kinds": len({e["item"] for e in events} - {None}),
        "latest": amounts[-1] if amounts else None,
        "recent": amounts[-3:] or None,
        "quiet": (as_of - max(times)).total_seconds() if times else None,
        "tenure": (as_of - min(times)).total_seconds() if times else None,
        "squares": math.fsum(a * a for a in amounts),
    }
