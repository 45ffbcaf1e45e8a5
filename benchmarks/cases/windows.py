"""Point-in-time counts and measures on a simulated impression log."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import Case, Peer, equal_on
from benchmarks.peers.window_settings import DAYS, KEY_SETS

WINDOWS = [f"{days}d" for days in DAYS]
ALL_KEYS = "bins=['user_id', 'item_id'], crosses=[['user_id', 'category']]"
COUNTS = "statistics=['count', 'positives']"
PLAIN = "{'n': trainset.count(), 'total': trainset.sum('amount'), 'high': trainset.max('amount')}"
SUMS_AND_MAXIMA = "{'total': trainset.sum('amount'), 'high': trainset.max('amount')}"
ORDERED = "{'kinds': trainset.count_distinct('category'), 'latest': trainset.last('amount')}"
LATE = "shown_at + to_seconds(amount * 20000)"  # most within hours, and one in fourteen over a day


def make(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    logged = rows // 1000 if shape == "tiny_log" else rows
    events = pl.DataFrame(
        {
            "id": np.arange(logged),
            "user_id": shapes.keys(rng, logged, rows // 20, shape),
            "item_id": shapes.keys(rng, logged, rows // 40, shape),
            "shown_at": shapes.times(rng, logged, shape),
            "clicked": (rng.random(logged) < 0.1).astype(np.int32),
            "amount": rng.lognormal(size=logged),
        }
    ).with_columns(category=(pl.col("item_id").hash() % 50).cast(pl.Int32))
    events.write_parquet(directory / "events.parquet")
    samples = {"tiny_spine": rows // 1000, "tiny_log": rows}.get(shape, rows // 4)
    cutoffs = pl.datetime_range(pl.datetime(2024, 2, 5), pl.datetime(2024, 4, 1), "2w", eager=True)
    spine = pl.DataFrame({"user_id": shapes.keys(rng, samples // 5 + 1, rows // 20, shape)})
    spine.join(cutoffs.to_frame("as_of"), how="cross").with_row_index("id").write_parquet(directory / "spine.parquet")


def make_one_key(directory: Path, rows: int, shape: str) -> None:
    """All events belong to one key. The spine has a cutoff every hour."""
    make(directory, rows, "uniform")
    key = pl.lit(0, pl.Int64).alias("user_id")
    pl.read_parquet(directory / "events.parquet").with_columns(key).write_parquet(directory / "events.parquet")
    cutoffs = pl.datetime_range(pl.datetime(2024, 1, 1), pl.datetime(2024, 4, 1), "1h", eager=True)
    cutoffs.to_frame("as_of").with_columns(key).with_row_index("id").write_parquet(directory / "spine.parquet")


def bin_counts(*arguments: str) -> dict[str, str]:
    fixed = "spine=ref('events'), as_of='shown_at', events=ref('events'), event_time='shown_at'"
    listed = ", ".join([fixed, f"targets={{'click': 'clicked = 1'}}, windows={WINDOWS}", *arguments])
    return {"counted": "{{ trainset.bin_counts(" + listed + ") }}"}


def measures(spine: str, as_of: str, chosen: str = PLAIN, windows: list[str] = WINDOWS) -> dict[str, str]:
    return {
        "measured": f"""{{{{ trainset.window_features(
            spine=ref('{spine}'), as_of='{as_of}', events=ref('events'), event_time='shown_at', by='user_id',
            windows={windows}, measures={chosen}
        ) }}}}"""
    }


def range_frames() -> str:
    columns = []
    for name, keys in KEY_SETS.items():
        for days in DAYS:
            frame = (
                f"over (partition by {', '.join(keys)} order by shown_at"
                f" range between interval '{days * 86400} seconds' preceding and interval '0.000001 seconds' preceding)"
            )
            columns.append(f"count(*) {frame} as {name}_count_{days}d")
            columns.append(f"coalesce(sum(clicked) {frame}, 0) as {name}_click_positives_{days}d")
    return f"select *, {', '.join(columns)} from {{{{ ref('events') }}}}"


def case(name: str, models: dict[str, str], peers: list[Peer], shapes: tuple[str, ...] = shapes.KEY_SHAPES) -> Case:
    return Case(name, 2_000_000, make, models, peers, equal_on("id"), shapes)


def build_one_key_case(name: str, spine: str, as_of: str, peer_function: str) -> Case:
    """Run it with `--scale 0.1 1` to see how the time grows with the key's events."""
    models, peer = measures(spine, as_of, SUMS_AND_MAXIMA), Peer("Polars", f"polars_windows:{peer_function}")
    return Case(name, 4_000_000, make_one_key, models, [peer], equal_on("id"), ("one_key",))


CASES = [
    case(
        "bin_counts",
        bin_counts(ALL_KEYS, COUNTS),
        [Peer("Polars", "polars_windows:exact"), Peer("range frames", sql=range_frames())],
    ),
    case(
        "bin_counts_against_lookup",
        bin_counts(ALL_KEYS, COUNTS),
        [Peer("NumPy edge lookup", "polars_windows:by_lookup")],
        ("skewed",),
    ),
    case(
        "bin_counts_one_key",
        bin_counts("bins='user_id'", COUNTS),
        [Peer("Polars", "polars_windows:exact_by_user")],
        ("skewed",),
    ),
    case(
        "bin_counts_daily",
        bin_counts(ALL_KEYS, COUNTS, "grain='1d'"),
        [Peer("Polars", "polars_windows:daily")],
    ),
    case("bin_counts_with_rates", bin_counts(ALL_KEYS), [], ("skewed",)),
    case(
        "serve_bin_counts",
        {
            "served": f"""{{{{ trainset.serve_bin_counts(ref('events'), 'shown_at', 'user_id',
                {{'click': 'clicked = 1'}}, {WINDOWS}, as_of='2024-03-31') }}}}"""
        },
        [],
        ("skewed", "unique"),
    ),
    case(
        "window_features_cutoffs",
        measures("spine", "as_of"),
        [Peer("Polars", "polars_windows:measures_at_cutoffs")],
        ("skewed", "uniform", "long_keys", "tiny_spine", "tiny_log"),
    ),
    case(
        "window_features_per_event",
        measures("events", "shown_at"),
        [Peer("Polars", "polars_windows:measures_per_event")],
    ),
    build_one_key_case("window_features_one_key", "events", "shown_at", "roll_sums_and_maxima_per_event"),
    build_one_key_case("window_features_one_key_cutoffs", "spine", "as_of", "roll_sums_and_maxima_at_cutoffs"),
    case("window_features_ordered", measures("events", "shown_at", ORDERED, ["7d"]), []),
    case("bin_counts_late", bin_counts("bins='user_id'", f'available_at="{LATE}"'), []),
    case("sessionize_shapes", {"sessions": "{{ trainset.sessionize(ref('events'), 'user_id', 'shown_at') }}"}, []),
]
