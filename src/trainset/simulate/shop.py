"""A simulated shop: related tables, and samples labelled by whether the customer orders in the next 30 days."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

OPENING = np.datetime64("2024-01-01", "s")
SECOND = np.timedelta64(1, "s")
DAY = 86_400
DAYS_OPEN = 360
CUTOFF_DAYS = (210, 240, 270, 300, 330)
REMARKS = (
    ["arrived late", "poor quality", "does not fit", "box was damaged", "want a refund"],
    ["arrived early", "great quality", "fits well", "good price", "would buy again"],
)


def simulate(customers: int = 200, seed: int = 0) -> dict[str, pa.Table]:
    """About 10 orders a customer and 5 lines an order. Content customers review kindly and stay longer."""
    rng = np.random.default_rng(seed)
    signed_up = rng.integers(180 * DAY, size=customers)
    content = rng.random(customers)
    left = np.minimum(signed_up + rng.exponential(60 + 700 * content) * DAY, DAYS_OPEN * DAY)
    appetite = rng.gamma(3, size=customers) * (left - signed_up)

    buyer = rng.choice(customers, 10 * customers, p=appetite / appetite.sum())
    ordered = rng.uniform(signed_up[buyer] + 1, left[buyer] + 2).astype(np.int64)
    buyer, ordered = buyer[np.argsort(ordered)], np.sort(ordered)
    delivery_days = 1 + rng.poisson(1 + 5 * (1 - content[buyer]))

    products = max(40, customers // 20)
    price = np.round(rng.lognormal(2.5, 0.7, products), 2)
    order = np.repeat(np.arange(len(buyer)), 1 + rng.poisson(4, len(buyer)))
    product = (products * rng.random(len(order)) ** 2).astype(np.int64)
    quantity = rng.geometric(0.6, len(order))

    reviewed = np.flatnonzero(rng.random(len(order)) < 0.05)
    reviewer = buyer[order[reviewed]]
    stars = 1 + rng.binomial(4, content[reviewer])

    return {
        "customers": pa.table(
            {
                "customer_id": np.arange(customers),
                "signed_up_at": OPENING + signed_up * SECOND,
                "country": rng.choice(["DE", "FR", "NL", "PL"], customers, p=[0.4, 0.3, 0.2, 0.1]),
                "born_on": np.datetime64("1955-01-01")
                + rng.integers(50 * 365, size=customers) * np.timedelta64(1, "D"),
            }
        ),
        "products": pa.table(
            {
                "product_id": np.arange(products),
                "category": rng.choice(["books", "garden", "kitchen", "toys"], products),
                "price": price,
            }
        ),
        "orders": pa.table(
            {
                "order_id": np.arange(len(buyer)),
                "customer_id": buyer,
                "ordered_at": OPENING + ordered * SECOND,
                "channel": rng.choice(["app", "web", "phone"], len(buyer), p=[0.5, 0.42, 0.08]),
                "shipping": rng.choice([0.0, 3.5, 7.5], len(buyer)),
                "delivery_days": delivery_days,
                "delivered_at": OPENING + (ordered + delivery_days * DAY) * SECOND,
            }
        ),
        "lines": pa.table(
            {
                "line_id": np.arange(len(order)),
                "order_id": order,
                "product_id": product,
                "quantity": quantity,
                "amount": np.round(quantity * price[product], 2),
            }
        ),
        "reviews": pa.table(
            {
                "review_id": np.arange(len(reviewed)),
                "customer_id": reviewer,
                "product_id": product[reviewed],
                "written_at": OPENING + (ordered + (delivery_days + 1) * DAY)[order[reviewed]] * SECOND,
                "stars": stars,
                "body": [", ".join(rng.choice(REMARKS[int(n > 3)], 3, replace=False)) for n in stars],
            }
        ),
        "samples": _build_samples(customers, buyer, ordered),
    }


def _build_samples(customers: int, buyer: NDArray[Any], ordered: NDArray[Any]) -> pa.Table:
    """Every customer at every cutoff: all have signed up by the first."""
    everyone, cutoffs = np.arange(customers), np.array(CUTOFF_DAYS) * DAY
    labels = [np.isin(everyone, buyer[(ordered >= cutoff) & (ordered < cutoff + 30 * DAY)]) for cutoff in cutoffs]
    return pa.table(
        {
            "customer_id": np.tile(everyone, len(cutoffs)),
            "cutoff_at": OPENING + np.repeat(cutoffs, customers) * SECOND,
            "ordered_again": np.concatenate(labels).astype(np.int64),
        }
    )


def write_seeds(directory: Path) -> None:
    for name, table in simulate().items():
        csv.write_csv(table, directory / f"demo_shop_{name}.csv", csv.WriteOptions(quoting_header="none"))


if __name__ == "__main__":
    write_seeds(Path("seeds"))
