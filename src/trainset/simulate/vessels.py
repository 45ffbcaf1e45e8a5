"""Simulated vessel tracks, where the shape of a track says more than its location, speed or extent."""

import numpy as np
import pyarrow as pa

CUTOFF = np.datetime64("2024-03-01", "us")
PAST_POSITION_COUNT = 30
FUTURE_POSITION_COUNT = 5
MANOEUVRE_STEP_COUNT = 8


def simulate(vessel_count: int = 2000, seed: int = 0) -> dict[str, pa.Table]:
    """Every vessel has a random start, heading and speed, and makes eight sharp turns in a row before the cutoff.

    A trawler alternates between left and right, and any other vessel turns each way at random. 5% of the labels are
    flipped. `positions` has a row for each hour; those from the cutoff on reveal the label. `vessels.track` lists
    the positions before the cutoff.
    """
    rng = np.random.default_rng(seed)
    shape = (vessel_count, PAST_POSITION_COUNT + FUTURE_POSITION_COUNT)
    is_trawler = rng.random(vessel_count) < 0.5
    labels = is_trawler ^ (rng.random(vessel_count) < 0.05)

    turns = rng.normal(0, 0.2, shape)
    steps = np.arange(MANOEUVRE_STEP_COUNT)
    signs = np.where(is_trawler[:, None], (-1) ** steps, rng.choice([-1, 1], (vessel_count, len(steps))))
    first_steps = rng.integers(2, PAST_POSITION_COUNT - len(steps), (vessel_count, 1))
    turns[np.arange(vessel_count)[:, None], first_steps + steps] += signs
    headings = rng.uniform(0, 2 * np.pi, (vessel_count, 1)) + turns.cumsum(axis=1)
    speeds = rng.uniform(5, 15, (vessel_count, 1)) * rng.lognormal(0, 0.1, shape)
    moves = speeds[..., None] * np.stack([np.cos(headings), np.sin(headings)], axis=-1)
    points = rng.uniform(0, 1000, (vessel_count, 1, 2)) + moves.cumsum(axis=1)
    points[labels, PAST_POSITION_COUNT:] += 10_000

    vessel_ids = np.arange(vessel_count)
    hours = (np.arange(shape[1]) - PAST_POSITION_COUNT).astype("timedelta64[h]")
    return {
        "vessels": pa.table({"vessel_id": vessel_ids, "track": points[:, :PAST_POSITION_COUNT].tolist()}),
        "positions": pa.table(
            {
                "vessel_id": np.repeat(vessel_ids, shape[1]),
                "reported_at": CUTOFF + np.tile(hours, vessel_count),
                "x": points[..., 0].ravel(),
                "y": points[..., 1].ravel(),
            }
        ),
        "samples": pa.table(
            {
                "vessel_id": vessel_ids,
                "cutoff_at": np.full(vessel_count, CUTOFF),
                "label": labels.astype(np.int64),
                "split": rng.choice(["train", "validation", "test"], vessel_count, p=[0.6, 0.15, 0.25]),
            }
        ),
    }
