"""A simulated shop's activity log, with a known pattern of leaving and returning.

Until they leave, users are never away longer than `LONGEST_BREAK_DAYS`. Over their last `FADE_DAYS` they
come less often, stay less long and buy less. How long they last depends on their favourite category. A few
come back for one more visit, much later.

`python -m trainset.simulate.activity seeds/demo_activity.csv` writes the demo seed.
"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

LONGEST_BREAK_DAYS = 21
FADE_DAYS = 40
COMEBACK_SHARE = 0.15
MEAN_LIFE_DAYS = {"books": 260, "garden": 190, "music": 130, "toys": 80, "games": 50}
START = np.datetime64("2024-01-01", "s")
DAY = 86_400

Floats = NDArray[np.float64]


def _simulate_visits(
    rng: np.random.Generator, joined: Floats, left: Floats, days: int
) -> tuple[NDArray[np.int64], Floats]:
    """The user and day of each visit. All users take their next step together."""
    users, now = np.arange(len(joined)), joined
    keenness = rng.gamma(2.0, 1.0, len(joined))
    visitors, times = [], []
    while len(users):
        visitors.append(users)
        times.append(now)
        pace = 1 + keenness[users] * _compute_engagement(left[users], now)
        now = now + 0.5 + (LONGEST_BREAK_DAYS - 0.5) * rng.beta(1.0, pace)
        staying = now < np.minimum(left[users], days)
        users, now = users[staying], now[staying]

    returners = np.flatnonzero(rng.random(len(joined)) < COMEBACK_SHARE)
    user = np.concatenate([*visitors, returners])
    day = np.concatenate([*times, left[returners] + rng.uniform(LONGEST_BREAK_DAYS, 200, len(returners))])
    logged = (day >= 0) & (day < days)
    return user[logged], day[logged]


def _compute_engagement(left: Floats, day: Floats) -> Floats:
    """1 for a settled user, falling to 0 on the day they leave."""
    return np.clip((left - day) / FADE_DAYS, 0.0, 1.0)


def simulate(users: int = 560, days: int = 280, events_per_visit: float = 1.3, seed: int = 0) -> pa.Table:
    """Events in time order. A user makes about 15 visits in 280 days."""
    rng = np.random.default_rng(seed)
    categories = len(MEAN_LIFE_DAYS)
    favourite = rng.integers(categories, size=users)
    joined = rng.uniform(-0.3 * days, days, users)
    left = joined + rng.gamma(2.0, np.array(list(MEAN_LIFE_DAYS.values()))[favourite] / 2)
    visitor, day = _simulate_visits(rng, joined, left, days)

    visit = np.repeat(np.arange(len(day)), 1 + rng.poisson(events_per_visit - 1, len(day)))
    second = (day[visit] * DAY).astype(np.int64) + rng.integers(900, size=len(visit))
    order = np.argsort(second, kind="stable")
    visit, second = visit[order], second[order]
    user, energy, events = visitor[visit], _compute_engagement(left[visitor], day)[visit], len(visit)

    category = np.where(rng.random(events) < 0.85, favourite[user], rng.integers(categories, size=events))
    shelf = max(users // 20, 10)
    item = ((shelf + 1) ** rng.random(events) - 1).astype(np.int64) * categories + category
    price = np.round(rng.lognormal(3.0, 0.6, shelf * categories), 2)
    step = np.digitize(rng.random(events) / (0.4 + 0.6 * energy), [0.25, 0.45])
    return pa.table(
        {
            "user_id": user + 1,
            "occurred_at": START + second.astype("timedelta64[s]"),
            "event_type": pa.array(["purchase", "cart", "view"]).take(step),
            "item_id": item + 1,
            "category": pa.array(list(MEAN_LIFE_DAYS)).take(category),
            "amount": pa.array(price[item], mask=step != 0),
            "duration_seconds": np.ceil(rng.exponential(40 + 160 * energy)).astype(np.int64),
        }
    )


if __name__ == "__main__":
    pyarrow.csv.write_csv(
        simulate(), sys.argv[1], pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    )
