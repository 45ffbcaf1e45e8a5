from datetime import timedelta

import pytest
from harness import expect_error
from synthesis_reference import SCHEMA, World, day, declare, generate

TABLES = "{% set tables = trainset._inspect_entity_set('test', shop) %}"


def load(db, tables):
    for name, rows in tables.items():
        db.load(name, rows)


def moment(micros):
    return None if micros is None else day(-19723) + timedelta(microseconds=micros)


def path_names(db, declaration, target, depth):
    listed = (
        "{% for p in trainset._list_join_paths(tables, target, depth) %}{{ trainset._get_path_name(p) }} {% endfor %}"
    )
    return db.render(declaration + TABLES + listed, target=target, depth=depth).split()


def test_paths_go_both_ways_but_never_back_to_the_same_row_or_round_a_cycle(db):
    load(db, generate())
    assert path_names(db, declare(["regions", "products", "orders", "lines", "payments"]), "lines", 3) == [
        "orders",
        "orders__lines",
        "orders__lines__products",
        "orders__payments",
        "products",
        "products__lines",
        "products__lines__orders",
    ]
    names = path_names(db, declare(), "customers", 4)
    assert len(names) == len(set(names))
    assert {"customers_by_referrer_id", "gifts_by_giver_id__customers_at_taker_id"} <= set(names)
    assert "orders__lines__products__gifts" in names
    assert not [name for name in path_names(db, declare(), "customers", 5) if "products__gifts__customers" in name]


@pytest.mark.parametrize("latest", [None, 2])
def test_each_level_of_a_path_holds_the_rows_known_at_the_cutoff(db, latest):
    world = World(generate())
    samples = [{"customer_id": n, "cutoff": day(d)} for n in range(9) for d in (5, 20)]
    load(db, world.tables | {"samples": samples})
    template = """{% for p in trainset._list_join_paths(tables, 'customers', 2) if trainset._get_path_name(p) == name %}
        {{ trainset._render_path_rows('test', tables, 'customers', ref('samples'), 'cutoff', p, latest) }}
        {% endfor %}"""

    def below(entity, column, key, cutoff):
        rows = [row for row in world.children(entity, column, [key]) if world.known(entity, row) < cutoff]
        return sorted(rows, key=lambda row: (world.time(entity, row), row[SCHEMA[entity][0]]))[-(latest or 999) :]

    for entity in ("lines", "payments"):
        expected = {
            (key, cutoff, order["order_id"], row[SCHEMA[entity][0]], world.time(entity, row))
            for key, cutoff in (sample.values() for sample in samples[:-2])
            for order in below("orders", "customer_id", key, cutoff)
            for row in below(entity, "order_id", order["order_id"], cutoff)
        }
        rows = db.query(declare() + TABLES + template, name=f"orders__{entity}", latest=latest)
        got = [(r["_sample_key"], moment(r["_as_of"]), r["_parent_key"], r["_key"], moment(r["_at"])) for r in rows]
        assert expected and sorted(got) == sorted(expected)

    for row in db.query(declare() + TABLES + template, name="orders", latest=latest):
        assert row["rating"] == world.value(world.by_key["orders"][row["_key"]], "rating", moment(row["_as_of"]))


KNOWN = """{% set query = trainset._build_query() %}{% set cte = trainset._add_entity_rows_cte(query, tables, name) %}
    {% call trainset._render_query(query.ctes) %}select _key, _known from {{ cte }}{% endcall %}"""


def known_times(db, declaration, name):
    return {row["_key"]: moment(row["_known"]) for row in db.query(declaration + TABLES + KNOWN, name=name)}


@pytest.mark.parametrize("name", ["customers", "orders", "lines", "payments", "gifts"])
def test_a_row_is_known_at_the_latest_time_of_itself_and_all_it_links_to(db, name):
    world = World(generate(seed=1))
    load(db, world.tables)
    expected = {key: world.known(name, row) for key, row in world.by_key[name].items()}
    assert known_times(db, declare(), name) == {k: None if t.year == 9999 else t for k, t in expected.items()}


def test_entities_that_link_to_each_other_wait_for_each_other(db):
    db.load("teams", [{"id": 1, "head": 2, "made": day(1)}, {"id": 2, "head": None, "made": day(9)}])
    db.load("staff", [{"id": 2, "team": 1, "made": day(5)}, {"id": 3, "team": 2, "made": day(2)}])
    declaration = """{% set shop = trainset.entity_set(
        [trainset.entity('teams', ref('teams'), 'id', 'made'), trainset.entity('staff', ref('staff'), 'id', 'made')],
        [trainset.link('teams.head', 'staff'), trainset.link('staff.team', 'teams')]) %}"""
    assert known_times(db, declaration, "teams") == {1: day(5), 2: day(9)}
    assert known_times(db, declaration, "staff") == {2: day(5), 3: day(9)}


@pytest.mark.parametrize(("optional", "without_coupon"), [(False, None), (True, day(3))])
def test_a_row_with_no_time_needs_every_timed_parent_that_is_not_optional(db, optional, without_coupon):
    db.load("orders", [{"id": 1, "made": day(3)}])
    db.load("coupons", [{"id": 1, "made": day(4)}])
    db.load("lines", [{"id": n, "o": o, "c": c} for n, (o, c) in enumerate([(1, 1), (1, None), (None, 1)])])
    declaration = f"""{{% set shop = trainset.entity_set(
        [trainset.entity('orders', ref('orders'), 'id', 'made'), trainset.entity('lines', ref('lines'), 'id'),
         trainset.entity('coupons', ref('coupons'), 'id', 'made')],
        [trainset.link('lines.o', 'orders'), trainset.link('lines.c', 'coupons', optional={optional})]) %}}"""
    assert known_times(db, declaration, "lines") == {0: day(4), 1: without_coupon, 2: None}


@pytest.mark.parametrize(
    ("orders", "link", "words"),
    [
        ("'order_id'", "'lines.order_id', 'ordrs'", ["lines.order_id", "'ordrs'", "orders, lines"]),
        ("'order_id'", "'lins.order_id', 'orders'", ["'lins'"]),
        ("'order_id'", "'lines.order', 'orders'", ["a link of lines", "'order'", "order_id"]),
        ("'order_id'", "'order_id', 'orders'", ["entity.column"]),
        ("none", "'lines.order_id', 'orders'", ["has no key"]),
        ("'channel'", "'lines.order_id', 'orders'", ["integer", "orders.channel", "text"]),
        ("'customer_id'", "'lines.order_id', 'orders'", ["orders.customer_id", "'0'", "one row for each key"]),
        ("'order_id', time='fee'", "'lines.order_id', 'orders'", ["time of orders", "'fee'", "timestamp"]),
        ("'order_id', ignore='fees'", "'lines.order_id', 'orders'", ["ignore of orders", "'fees'"]),
        ("'order_id', static='yes'", "'lines.order_id', 'orders'", ["static of orders", "'yes'"]),
        ("'order_id', 'ordered_at', static=true", "'lines.order_id', 'orders'", ["static=true", "ordered_at"]),
        ("'order_id', known_at=['fee']", "'lines.order_id', 'orders'", ["known_at", "dict"]),
    ],
)
def test_bad_declarations_are_refused(db, orders, link, words):
    load(db, {name: rows for name, rows in generate().items() if name in ("orders", "lines")})
    entities = f"trainset.entity('orders', ref('orders'), {orders}), trainset.entity('lines', ref('lines'), 'line_id')"
    with expect_error(*words):
        db.render(
            f"{{% set shop = trainset.entity_set([{entities}], trainset.link({link})) %}}"
            + TABLES
            + "{% do trainset._check_entity_keys('test', tables, 'lines') %}"
        )


def test_entities_that_would_share_feature_names_are_refused(db):
    with expect_error("'Order Lines'", "Rename"):
        db.render(
            "{{ trainset.entity_set([trainset.entity('order_lines', 'a'), trainset.entity('Order Lines', 'b')]) }}"
        )
