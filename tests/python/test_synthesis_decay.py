"""Decayed aggregates and ratios between windows, against a loop."""

from datetime import timedelta

import pytest
from harness import assert_same_rows, expect_error
from synthesis_reference import World, declare, generate
from test_synthesize import build_samples, list_visible_rows, load_tables, render_call

ENTITIES = ["customers", "orders"]
HALF_LIVES = {"3h": timedelta(hours=3), "5d": timedelta(days=5)}


def divide(numerator, denominator):
    return numerator / denominator if denominator and numerator is not None else None


def load_world(db, hot_key=False):
    world = World({name: rows for name, rows in generate().items() if name in ENTITIES})
    samples = build_samples(hot_key=hot_key)
    load_tables(db, world.tables | {"samples": samples})
    return world, samples


@pytest.mark.parametrize("hot_key", [False, True])
def test_decayed_aggregates_match_a_loop(db, hot_key):
    """With 3h, the log spans several blocks of 64 half-lives."""
    world, samples = load_world(db, hot_key)

    def compute_expected(sample):
        expected, cutoff = dict(sample), sample["cutoff"]
        orders = list_visible_rows(world, "orders", "customer_id", [sample["customer_id"]], cutoff)
        for name, half_life in HALF_LIVES.items():
            ages = [(row, (cutoff - row["ordered_at"]) / half_life) for row in orders]
            weighted = [(row, 0.5**age) for row, age in ages if age <= 64]
            count = float(sum(weight for _, weight in weighted))
            features = {"count": count}
            features["share_where_channel_is_x"] = divide(sum(w for row, w in weighted if row["channel"] == "x"), count)
            for column in ("fee", "rating"):
                pairs = [(world.value(row, column, cutoff), weight) for row, weight in weighted]
                pairs = [(value, weight) for value, weight in pairs if value is not None]
                features[f"sum_{column}"] = total = float(sum(value * weight for value, weight in pairs))
                features[f"mean_{column}"] = divide(total, sum(weight for _, weight in pairs))
            expected |= {f"orders__decayed_{feature}_half_life_{name}": value for feature, value in features.items()}
        return expected

    aggregates = ["decayed_count", "decayed_sum", "decayed_mean", "decayed_share"]
    call = render_call("synthesize", depth=1, aggregates=aggregates, half_lives=list(HALF_LIVES))
    assert_same_rows(db.query(declare(ENTITIES) + call), list(map(compute_expected, samples)), "n")


def test_a_window_ratio_is_computed_without_its_operands_as_columns(db):
    load_world(db)
    arguments = {"depth": 1, "aggregates": ["count", "mean"], "windows": ["all", "9d", "2d"], "window_ratios": True}
    operands = db.query(declare(ENTITIES) + render_call("synthesize", **arguments))
    expected = [
        {"n": row["n"]}
        | {
            f"orders__{name}_{shorter}_over_{longer}": divide(
                row[f"orders__{name}_{shorter}"], row[f"orders__{name}_{longer}"]
            )
            for name in ("count", "mean_fee")
            for shorter, longer in [("2d", "9d"), ("9d", "all")]
        }
        for row in operands
    ]
    ratios = db.query(declare(ENTITIES) + render_call("synthesize", only=list(expected[0])[1:], **arguments))
    assert list(ratios[0]) == ["n", "customer_id", "cutoff", *list(expected[0])[1:]]
    assert_same_rows(ratios, expected, "n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"aggregates": "decayed_mean"}, "needs half_lives"),
        ({"half_lives": "all"}, "half_lives has 'all'"),
        ({"window_ratios": True}, "two windows or more"),
    ],
)
def test_decay_and_ratios_reject_invalid_arguments(db, arguments, message):
    with expect_error(message):
        db.render(declare(ENTITIES) + render_call("synthesize", **arguments))
