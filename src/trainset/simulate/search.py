"""A simulated shop search, whose true relevance is known.

The engine ranks by a noisy view of relevance. Users look at high positions more, click what is relevant, and stay
longer the more relevant it is. Relevance also depends on two things that the engine does not see: the price shown, and
whether the user has just viewed the item.
`python -m trainset.simulate.search seeds` writes the demo seeds.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

Numbers = NDArray[Any]

START = np.datetime64("2024-03-01T00:00:00")
DAY = 86_400
CATEGORIES = ["footwear", "bags", "lighting", "seating", "kitchen", "storage"]
NOUNS = ["boots", "sandals", "backpack", "wallet", "lamp", "lantern", "chair", "stool", "bowl", "tray", "box", "shelf"]
COLOURS = ["black", "white", "red", "green"]
STYLES = ["classic", "compact", "modern"]
SHELF = 40  # items of one brand and category; a search shows a run of neighbours on one shelf
RESULTS = 10


def _take_words(words: list[str], choice: Numbers, mask: Numbers | None = None) -> pa.Array:
    return pa.array([f"{word} " for word in words] + [""]).take(
        choice if mask is None else np.where(mask, choice, len(words))
    )


def _build_text(shelf: Numbers, noun: Numbers, *adjectives: pa.Array) -> pa.Array:
    brand = shelf // len(CATEGORIES)
    brands = _take_words([f"brand{n}" for n in range(brand.max() + 1)], brand, brand > 0)
    nouns = pa.array(NOUNS).take(shelf % len(CATEGORIES) * 2 + noun)
    return pc.binary_join_element_wise(brands, *adjectives, nouns, "")


def _sample_zipf(rng: np.random.Generator, choices: int, size: int) -> Numbers:
    """Whole numbers below `choices`, with chances that fall like 1 / rank."""
    return np.asarray((choices + 1) ** rng.random(size) - 1).astype(np.int64)


def _to_timestamps(seconds: Numbers) -> Numbers:
    return np.asarray(START + seconds.astype("timedelta64[s]"))


def simulate(
    impressions: int = 15_000, days: int = 42, seed: int = 0, engine_bias: float = 0.0, position_bias: float = 0.6
) -> dict[str, pa.Table]:
    """The pipeline's inputs by name, and `relevance`: the true grade (0 to 3) and propensity of each result shown.

    `engine_bias` is how much the engine promotes items with a high list price, which users do not prefer.
    A position is examined with the probability `position ** -position_bias`.
    """
    rng = np.random.default_rng(seed)
    searches = impressions // RESULTS
    users, shelves = max(searches // 10, 1), max(searches // 1_000, 1) * len(CATEGORIES)
    items = shelves * SHELF

    item_shelf = np.arange(items) // SHELF
    item_noun, item_colour, item_style = (rng.integers(n, size=items) for n in (2, len(COLOURS), len(STYLES)))
    quality, appeal, age = rng.random(items), rng.normal(size=items), rng.integers(1, 365, items)
    price = np.round(rng.lognormal(3.5, 0.5, items), 2)

    # A visit is a run of searches by one user for one thing, each with other adjectives.
    opens = rng.random(searches) < 0.6
    opens[0] = True
    visit = np.cumsum(opens) - 1
    elapsed = np.cumsum(rng.integers(60, 300, searches))
    second = rng.integers(days * DAY, size=searches)[visit] + elapsed - elapsed[opens][visit]
    user, shelf = rng.integers(users, size=searches)[visit], _sample_zipf(rng, shelves, searches)[visit]
    noun = _sample_zipf(rng, 2, searches)[visit]
    colour, style = _sample_zipf(rng, len(COLOURS), searches), _sample_zipf(rng, len(STYLES), searches)
    has_colour, has_style = rng.random(searches) < 0.6, rng.random(searches) < 0.3

    search = np.repeat(np.arange(searches), RESULTS)
    first = noun * 17 + has_colour * colour * 7 + rng.integers(8, size=searches)
    item = shelf[search] * SHELF + (first[search] + np.tile(np.arange(RESULTS), searches)) % SHELF
    merit = (
        1.6 * (item_noun[item] == noun[search])
        + np.where(has_colour[search], item_colour[item] == colour[search], 0.3)
        + 0.6 * np.where(has_style[search], item_style[item] == style[search], 0.3)
        + (quality + 0.3 * appeal - age / 730)[item]
    )
    engine_score = merit + rng.normal(0, 1.8, len(item)) + engine_bias * np.log(price)[item]
    ranking = np.argsort(-engine_score.reshape(searches, RESULTS))
    position = np.argsort(ranking).ravel() + 1

    is_anonymous = rng.random(searches) < 0.05
    markup = rng.normal(0, 0.3, len(item))
    is_viewed = (rng.random(len(item)) < 0.08) & ~is_anonymous[search]
    relevance = np.digitize(merit - 1.5 * markup + 1.2 * is_viewed, [1.4, 2.3, 3.0])

    propensity = position**-position_bias
    chance = np.array([0.04, 0.25, 0.55, 0.85])[relevance] * propensity
    hit = np.flatnonzero(rng.random(len(item)) < chance)
    dwell = np.round(np.array([4, 12, 30, 60])[relevance[hit]] * rng.lognormal(0, 0.6, len(hit)))
    click_second = second[search[hit]] + position[hit] * 5 + rng.integers(4, size=len(hit))

    # A view comes in the minute before the search, and a purchase at the end of a click's dwell.
    viewed, is_bought = np.flatnonzero(is_viewed), rng.random(len(hit)) < np.array([0, 0, 0.1, 0.3])[relevance[hit]]
    acted = np.concatenate([viewed, hit[is_bought]])
    view_second = second[search[viewed]] - rng.integers(1, 60, len(viewed))

    ids = {"search_id": search + 1, "item_id": item + 1}
    return {
        "searches": pa.table(
            {
                "search_id": np.arange(searches) + 1,
                "user_id": pa.array(user + 1, mask=is_anonymous),
                "searched_at": _to_timestamps(second),
                "query": _build_text(
                    shelf, noun, _take_words(STYLES, style, has_style), _take_words(COLOURS, colour, has_colour)
                ),
                "query_category": pa.array(CATEGORIES).take(shelf % len(CATEGORIES)),
            }
        ),
        "impressions": pa.table(ids | {"position": position, "shown_price": np.round(price[item] * np.exp(markup), 2)}),
        "clicks": pa.table(
            {name: values[hit] for name, values in ids.items()}
            | {
                "clicked_at": _to_timestamps(click_second),
                "dwell_seconds": pa.array(dwell, mask=rng.random(len(hit)) < 0.1),
                "disliked": rng.random(len(hit)) < 0.1 * (relevance[hit] == 0),
            }
        ),
        "actions": pa.table(
            {
                "item_id": item[acted] + 1,
                "user_id": pa.array(user[search[acted]] + 1, mask=is_anonymous[search[acted]]),
                "acted_at": _to_timestamps(np.concatenate([view_second, (click_second + dwell)[is_bought]])),
                "action": pa.array(["view", "purchase"]).take((np.arange(len(acted)) >= len(viewed)).astype(np.int8)),
            }
        ),
        "items": pa.table(
            {
                "item_id": np.arange(items) + 1,
                "title": _build_text(
                    item_shelf, item_noun, _take_words(STYLES, item_style), _take_words(COLOURS, item_colour)
                ),
                "category": pa.array(CATEGORIES).take(item_shelf % len(CATEGORIES)),
                "published_at": _to_timestamps(-age * DAY),
                "quality": np.round(quality, 2),
                "price": price,
            }
        ),
        "users": pa.table(
            {
                "user_id": np.arange(users) + 1,
                "country": pa.array(["DE", "JP", "US"]).take(rng.integers(3, size=users)),
                "age": rng.integers(18, 70, users),
            }
        ),
        "candidates": pa.table(
            {
                "user_id": np.ones(SHELF, np.int64),
                "query": ["black boots"] * SHELF,
                "query_category": CATEGORIES[:1] * SHELF,
                "item_id": np.arange(SHELF) + 1,
                "shown_price": price[:SHELF],
            }
        ),
        "relevance": pa.table(ids | {"relevance": relevance, "propensity": propensity}),
    }


def with_logging_faults(tables: dict[str, pa.Table]) -> dict[str, pa.Table]:
    """As real logs do, loses a few searches and impressions, and repeats a few rows."""
    damaged = {
        name: pa.concat_tables([tables[name].slice(lost), tables[name].slice(100, 12)])
        for name, lost in {"searches": 2, "impressions": 45, "clicks": 0}.items()
    }
    return tables | damaged


if __name__ == "__main__":
    for name, table in with_logging_faults(simulate()).items():
        if name != "relevance":
            options = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
            pyarrow.csv.write_csv(table, Path(sys.argv[1]) / f"demo_{name}.csv", options)
