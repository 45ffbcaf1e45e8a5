from datetime import date, datetime

import pytest
from harness import assert_same_rows, expect_error

ENTITY_SET = """{% set chain = trainset.entity_set(
    [trainset.entity('shelves', ref('shelves'), key=['Store', 'aisle', 'number'], static=true),
     trainset.entity('weather', ref('weather'), key=['store', 'day'], time='day'),
     trainset.entity('sales', ref('sales'), time='sold_on')],
    [trainset.link(['sales.store', 'sales.aisle', 'sales.shelf'], 'shelves'),
     trainset.link(['sales.store', 'sales.sold_on'], 'weather')]
) %}"""
CALL = "{{ trainset.synthesize(chain, 'shelves', ref('samples'), 'cutoff', aggregates=['count', 'sum']) }}"
SHELVES = [("a|b", "c", 1), ("a", "b|c", 1), ("a", "b|c", 2)]


def load_chain(db, shelves=SHELVES):
    db.load("shelves", [{"Store": store, "aisle": aisle, "number": number} for store, aisle, number in shelves])
    db.load("weather", [{"store": "a", "day": date(2024, 1, day), "rain": day * 10} for day in (1, 2, 9)])
    sales = [("a|b", "c", 1.0, 1), ("a", "b|c", 1.0, 1), ("a", "b|c", 1.0, 2), ("a", "b|c", 1.0, 9)]
    sales += [("a", "b|c", 1.5, 1), ("a", None, 2.0, 1)]
    db.load("sales", [{"store": s, "aisle": a, "shelf": n, "sold_on": date(2024, 1, day)} for s, a, n, day in sales])
    samples = [{"store": s, "aisle": a, "number": n, "cutoff": datetime(2024, 1, 5)} for s, a, n in SHELVES]
    db.load("samples", samples)


def test_a_composite_link_matches_on_every_part(db):
    load_chain(db)
    expected = [
        {"store": "a|b", "number": 1, "sales__count_all": 1, "sales__sum_weather__rain_all": 0},
        {"store": "a", "number": 1, "sales__count_all": 2, "sales__sum_weather__rain_all": 30},
        {"store": "a", "number": 2, "sales__count_all": 0, "sales__sum_weather__rain_all": 0},
    ]
    assert_same_rows(db.query(ENTITY_SET + CALL), expected, ["store", "number"])


def test_a_repeated_composite_key_is_rejected(db):
    load_chain(db, SHELVES + SHELVES[:1])
    with expect_error("shelves.Store, aisle, number", "'a|b, c, 1' on 2 rows"):
        db.render(ENTITY_SET + CALL)


@pytest.mark.parametrize(
    ("valid", "invalid", "message"),
    [
        ("'sales.aisle', 'sales.shelf'", "'sales.aisle'", "whose key is Store, aisle, number"),
        ("'sales.aisle', 'sales.shelf'", "'sales.shelf', 'sales.aisle'", "holds float values in shelf"),
        ("'sales.aisle'", "'weather.aisle'", "a list of one entity's columns"),
    ],
)
def test_an_invalid_composite_link_is_rejected(db, valid, invalid, message):
    load_chain(db)
    with expect_error(message):
        db.render(ENTITY_SET.replace(valid, invalid) + CALL)


def test_one_part_of_a_composite_key_has_a_distinct_count(db):
    load_chain(db)
    db.load("stores", [{"store": "a"}, {"store": "a|b"}])
    rows = db.query("""{% set chain = trainset.entity_set(
        [trainset.entity('stores', ref('stores'), key='store', static=true),
         trainset.entity('shelves', ref('shelves'), key=['Store', 'aisle', 'number'], static=true)],
        [trainset.link('shelves.Store', 'stores')]
    ) %}{{ trainset.synthesize(chain, 'stores', ref('samples'), 'cutoff', aggregates='count_distinct') }}""")
    counts = {(r["store"], r["shelves__count_distinct_aisle"], r["shelves__count_distinct_number"]) for r in rows}
    assert counts == {("a", 1, 2), ("a|b", 1, 1)}
