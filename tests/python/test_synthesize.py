import itertools
import json
import math
import statistics
from datetime import date, timedelta

import pytest
from harness import assert_same_rows, expect_error
from synthesis_reference import SCHEMA, World, day, declare, generate

CORE = ["customers", "orders", "lines", "payments"]
PLAIN = ["count", "sum", "mean", "min", "max", "stddev", "count_distinct"]
WINDOWS = {"9d": timedelta(days=9), "all": timedelta(days=9999)}


def load_tables(db, tables):
    for name, rows in tables.items():
        db.load(name, rows)


def render_call(macro, target="customers", spine="samples", **arguments):
    listed = "".join(
        f", {name}={value if name in ('plan', 'code') else repr(value)}" for name, value in arguments.items()
    )
    return f"{{{{ trainset.{macro}(shop, {target!r}, ref({spine!r}), 'cutoff'{listed.replace('code=', '')}) }}}}"


def build_samples(key="customer_id", hot_key=False):
    """Among them a repeated sample, an unknown key and nulls. A hot key takes the window engine's plan."""
    pairs = [(n, day(d)) for n in range(8) for d in (4, 11, 20, 31)] + [
        (1, day(20)),
        (77, day(20)),
        (None, day(9)),
        (1, None),
    ]
    pairs += [(2, day(n % 70 / 2)) for n in range(260)] if hot_key else []
    return [{"n": n, key: value, "cutoff": cutoff} for n, (value, cutoff) in enumerate(pairs)]


def summarize_values(values):
    values = [value for value in values if value is not None]
    return {
        "sum": float(sum(values)),
        "mean": statistics.fmean(values) if values else None,
        "min": min(values, default=None),
        "max": max(values, default=None),
        "stddev": statistics.stdev(values) if len(values) > 1 else None,
    }


def list_visible_rows(world, entity, column, keys, cutoff, window="all"):
    """The known children of these keys, in the order in which they became known."""
    rows = [row for row in world.children(entity, column, keys) if cutoff and world.known(entity, row) < cutoff]
    rows.sort(key=lambda row: (world.known(entity, row), world.time(entity, row), row[SCHEMA[entity][0]]))
    return [row for row in rows if world.time(entity, row) >= cutoff - WINDOWS[window]]


@pytest.mark.parametrize("hot_key", [False, True])
def test_nested_and_flattened_aggregates_match_a_loop(db, hot_key):
    world = World({name: rows for name, rows in generate().items() if name in CORE})
    spine = build_samples(hot_key=hot_key)
    load_tables(db, world.tables | {"samples": spine})

    def compute_expected(sample):
        found, cutoff, key = dict(sample), sample["cutoff"], [sample["customer_id"]]
        for window in WINDOWS:
            orders = list_visible_rows(world, "orders", "customer_id", key, cutoff, window)
            every_order = [row["order_id"] for row in list_visible_rows(world, "orders", "customer_id", key, cutoff)]
            inputs = {"orders__{}_" + c: [world.value(row, c, cutoff) for row in orders] for c in ("fee", "rating")}
            for child, column in [("lines", "quantity"), ("payments", "paid")]:
                groups = [list_visible_rows(world, child, "order_id", [row["order_id"]], cutoff) for row in orders]
                inputs[f"orders__{{}}_{child}__count"] = [len(group) for group in groups]
                for inner in summarize_values([]):
                    values = [summarize_values(row[column] for row in group)[inner] for group in groups]
                    inputs[f"orders__{{}}_{child}__{inner}_{column}"] = values
                flat = list_visible_rows(world, child, "order_id", every_order, cutoff, window)
                inputs[f"orders__{child}__{{}}_{column}"] = [row[column] for row in flat]
                found[f"orders__{child}__count_{window}"] = len(flat)
            for name, values in inputs.items():
                found |= {f"{name.format(outer)}_{window}": value for outer, value in summarize_values(values).items()}
            found[f"orders__count_{window}"] = len(orders)
            found[f"orders__count_distinct_channel_{window}"] = len({row["channel"] for row in orders} - {None})
        return found

    expected = [compute_expected(sample) for sample in spine]
    only = [name for name in expected[0] if "__" in name]
    rows = db.query(declare(CORE) + render_call("synthesize", windows=list(WINDOWS), aggregates=PLAIN, only=only))
    assert set(rows[0]) == set(expected[0])
    assert_same_rows(rows, expected, "n")


@pytest.mark.parametrize("hot_key", [False, True])
def test_categories_and_histories_match_a_loop(db, hot_key):
    world = World({name: rows for name, rows in generate(seed=2).items() if name in ("customers", "orders")})
    spine = build_samples(hot_key=hot_key)
    load_tables(db, world.tables | {"samples": spine})

    def compute_expected(sample):
        found, cutoff = dict(sample), sample["cutoff"]
        history = list_visible_rows(world, "orders", "customer_id", [sample["customer_id"]], cutoff)
        before = {row["order_id"]: earlier for earlier, row in itertools.pairwise(history)}
        for rank, name in enumerate(["latest", "second_latest", "third_latest"], 1):
            found[f"orders__{name}_fee"] = history[-rank]["fee"] if len(history) >= rank else None
        rated = [row for row in history if row["rated_at"] and row["rated_at"] < cutoff]
        rated.sort(key=lambda r: (max(r["rated_at"], world.known("orders", r)), r["ordered_at"], r["order_id"]))
        found["orders__latest_rating"] = rated[-1]["rating"] if rated else None
        for name, values in {
            "channel": [row["channel"] for row in history if row["channel"]],
            "ordered_at__weekday": [row["ordered_at"].weekday() for row in history],
        }.items():
            found[f"orders__mode_{name}"] = min(statistics.multimode(values), default=None)

        for window in WINDOWS:
            rows = list_visible_rows(world, "orders", "customer_id", [sample["customer_id"]], cutoff, window)
            ages = [(cutoff - row["ordered_at"]).total_seconds() for row in rows]
            pairs = [(before[row["order_id"]], row) for row in rows if row["order_id"] in before]
            fees = [(a["fee"], b["fee"]) for a, b in pairs if a["fee"] and b["fee"]]
            points = [(-age / 86400, row["fee"]) for age, row in zip(ages, rows, strict=True) if row["fee"]]
            sloped = len({x for x, _ in points}) > 1
            in_x = [row for row in rows if row["channel"] == "x"]
            waits = [(cutoff - row["rated_at"]) / timedelta(days=1) for row in rows if row in rated]
            values = {
                "count_where_channel_is_x": len(in_x),
                "sum_fee_where_channel_is_x": summarize_values(row["fee"] for row in in_x)["sum"],
                "mean_rating_where_channel_is_x": summarize_values(row["rating"] for row in in_x if row in rated)[
                    "mean"
                ],
                "count_where_channel_goes_x_to_y": sum((a["channel"], b["channel"]) == ("x", "y") for a, b in pairs),
                "seconds_since_last": min(ages, default=None),
                "seconds_since_first": max(ages, default=None),
                "mean_gap": (max(ages) - min(ages)) / (len(ages) - 1) if len(ages) > 1 else None,
                "max_gap": max(
                    (abs(b["ordered_at"] - a["ordered_at"]).total_seconds() for a, b in pairs), default=None
                ),
                "mean_age_rated_at": summarize_values(waits)["mean"],
                "autocorrelation_fee": statistics.correlation(*zip(*fees, strict=True)) if len(fees) > 1 else None,
                "trend_fee": None
                if len(points) < 3
                else statistics.linear_regression(*zip(*points, strict=True)).slope
                if sloped
                else 0.0,
            }
            found |= {f"orders__{name}_{window}": value for name, value in values.items()}
        return found

    expected = [compute_expected(sample) for sample in spine]
    only = [name for name in expected[0] if "__" in name]
    rows = db.query(declare(world.tables) + render_call("synthesize", windows=list(WINDOWS), depth=1, top=9, only=only))
    assert_same_rows(rows, expected, "n", tolerance=1e-7)


def test_self_links_two_links_and_diamonds_count_each_row_once(db):
    world = World(generate(seed=3))
    load_tables(db, world.tables | {"samples": build_samples()})

    def compute_expected(sample):
        key, cutoff = [sample["customer_id"]], sample["cutoff"]
        own = world.by_key["customers"].get(key[0])
        own = own if own and cutoff and world.known("customers", own) <= cutoff else {}
        given = list_visible_rows(world, "gifts", "giver_id", key, cutoff)
        takers = [row["taker_id"] for row in given if world.parent("gifts", row, "taker_id")]
        products = [row["product_id"] for row in given if world.parent("gifts", row, "product_id")]
        referrer = world.by_key["customers"].get(own.get("referrer_id"), {})
        region = world.by_key["regions"].get(own.get("region_id"), {})
        return sample | {
            "customers__credit": own.get("credit"),
            "customers__joined_at__age": (cutoff - own["joined_at"]) / timedelta(days=1) if own else None,
            "regions__tax": region.get("tax"),
            "regions__customers__count_all": len(
                list_visible_rows(world, "customers", "region_id", [region.get("region_id")], cutoff)
            ),
            "customers_at_referrer_id__credit": referrer.get("credit"),
            "customers_by_referrer_id__count_all": len(
                list_visible_rows(world, "customers", "referrer_id", key, cutoff)
            ),
            "gifts_by_giver_id__count_all": len(given),
            "gifts_by_taker_id__count_all": len(list_visible_rows(world, "gifts", "taker_id", key, cutoff)),
            "gifts_by_giver_id__customers_at_taker_id__orders__count_all": len(
                list_visible_rows(world, "orders", "customer_id", takers, cutoff)
            ),
            "gifts_by_giver_id__products__lines__count_all": len(
                list_visible_rows(world, "lines", "product_id", products, cutoff)
            ),
            "gifts_by_giver_id__sum_products__lines__count_all": sum(
                len(list_visible_rows(world, "lines", "product_id", [product], cutoff)) for product in products
            ),
        }

    expected = [compute_expected(sample) for sample in build_samples()]
    only = [name for name in expected[0] if "__" in name]
    assert_same_rows(
        db.query(declare() + render_call("synthesize", depth=3, aggregates=["count", "sum"], only=only)), expected, "n"
    )


def truncate_tables(world, cutoff, own):
    """The tables as they stood at the cutoff. `own` is the target, whose rows may be known at the cutoff itself."""
    tables = {}
    for name, rows in world.tables.items():
        kept = [
            row for row in rows if world.known(name, row) < cutoff or (name in own and world.known(name, row) == cutoff)
        ]
        tables[name] = [{column: world.value(row, column, cutoff) for column in row} for row in kept]
    return tables


@pytest.mark.parametrize(
    ("entity", "names", "arguments"),
    [
        ("customers", ["customers", "orders"], {"depth": 1, "windows": ["9d"]}),
        pytest.param("customers", CORE, {"depth": 2, "windows": ["9d"]}, marks=pytest.mark.slow),
        ("orders", ["customers", "orders", "payments"], {"depth": 3, "aggregates": ["count", "max", "latest"]}),
        pytest.param("products", SCHEMA, {"depth": 3, "aggregates": ["count", "mean"]}, marks=pytest.mark.slow),
        pytest.param("regions", SCHEMA, {"depth": 4, "aggregates": ["sum"]}, marks=pytest.mark.slow),
    ],
)
def test_deleting_all_that_was_not_yet_known_changes_no_feature(db, entity, names, arguments):
    world = World({name: rows for name, rows in generate(seed=4).items() if name in names})
    key, cutoff = SCHEMA[entity][0], day(15)
    load_tables(db, world.tables | {"samples": [{key: row[key], "cutoff": cutoff} for row in world.tables[entity]]})
    model = declare(names) + render_call("synthesize", entity, **arguments)
    whole = db.query(model)

    # A child of a deleted row would turn into an orphan, so `truncate_tables` deletes by when rows became known.
    load_tables(db, truncate_tables(world, cutoff, [entity]))
    past = db.query(model)
    assert list(past[0]) == list(whole[0])
    assert_same_rows(past, whole, key)
    assert all(math.isfinite(value) for row in whole for value in row.values() if isinstance(value, float))


def test_each_method_makes_its_own_features(db):
    load_tables(db, {name: rows for name, rows in generate().items() if name in CORE} | {"samples": build_samples()})
    dfs, obm, both = (
        {
            row["name"]: row["description"]
            for row in db.query(
                declare(CORE[:3]) + render_call("synthesis_plan", methods=methods, aggregates=["sum", "mean"])
            )
        }
        for methods in ("dfs", "obm", ["dfs", "obm"])
    )
    nested, flat = "orders__mean_lines__sum_quantity_all", "orders__lines__mean_quantity_all"
    assert (nested in dfs, flat in dfs, nested in obm, flat in obm) == (True, False, False, True)
    assert both.items() >= (dfs | obm).items()
    assert both[nested] == "The mean of (the sum of lines.quantity over its lines) over its orders."
    assert list(db.query(declare(CORE[:3]) + render_call("synthesize", aggregates=["sum", "mean"]))[0])[3:] == list(
        both
    )


NOTES = """{% set shop = trainset.entity_set(
    [trainset.entity('Users', ref('users'), 'id'), trainset.entity('notes', ref('notes'), time='order')],
    [trainset.link('notes.user', 'Users')]) %}"""


def load_notes(db, column, values, **user):
    db.load("users", [{"id": 1} | user])
    db.load("notes", [{"user": 1, "order": day(n), column: value} for n, value in enumerate(values)])
    db.load("samples", [{"id": 1, "cutoff": day(500)}])


def test_categories_with_special_characters_each_get_their_own_count(db):
    values = ["it's", "a\\b", "{{ x }}", "{0}", "{input}", "100%", "Toys", "toys", "", "null", "größe", "007", "x" * 70]
    load_notes(db, "Unit Kind", [value for n, value in enumerate(values) for _ in range(n + 2)])
    db.build("plan", NOTES + render_call("synthesis_plan", "Users", aggregates="value_counts", top=20))
    row = db.query(NOTES + render_call("synthesize", "Users", aggregates="value_counts", plan="ref('plan')"))[0]
    counts = {json.loads(feature["learned"])[0]["texts"][0]: row[feature["name"]] for feature in db.table("plan")}
    assert counts == {value: n + 2 for n, value in enumerate(values)}


def test_free_text_yields_counts_of_rows_with_common_words_and_word_pairs(db):
    texts = [f"{'Too LATE,' if n % 3 else 'later is fine'} ticket{n} ticket{n}x" for n in range(30)]
    load_notes(db, "body", texts)
    row = db.query(NOTES + render_call("synthesize", "Users", aggregates="word_counts", top=2))[0]
    assert {name: n for name, n in row.items() if "too" in name or "_late_" in name} == {
        "notes__count_where_body_has_late_all": 20,
        "notes__count_where_body_has_too_all": 20,
        "notes__count_where_body_has_too_late_all": 20,
    }


def test_nan_is_missing_and_large_values_keep_their_precision(db):
    load_notes(db, "x", [1e9 + 1, math.nan, 1e9 + 3, math.inf, 1e9 + 5], born=date(1969, 12, 30), vip=True)
    row = db.query(NOTES + render_call("synthesize", "Users"))[0]
    assert (row["notes__stddev_x_all"], row["notes__max_x_all"]) == (pytest.approx(2), 1e9 + 5)
    assert row["notes__trend_x_all"] == pytest.approx(1)
    assert (row["users__born__weekday"], row["users__born__month"], row["users__vip"]) == (1, 12, 1)


def test_tables_with_no_time_have_no_windows(db):
    db.load("users", [{"id": 1}, {"id": 2}])
    db.load("notes", [{"user": 1, "x": 2, "shop_id": 7}, {"user": 1, "x": 4, "shop_id": 8}])
    db.load("samples", [{"id": n, "cutoff": day(0)} for n in (1, 2)])
    rows = db.query(
        NOTES.replace("time='order'", "static=true")
        + render_call("synthesize", "Users", windows="1d", aggregates=["mean", "count_distinct", "trend"])
    )
    assert sorted(tuple(row.items())[2:] for row in rows if row["id"] == 1) == [
        (("notes__mean_x", 3), ("notes__count_distinct_shop_id", 2))
    ]


def test_a_column_that_the_spine_has_too_is_no_feature_of_its_own_row(db):
    load_notes(db, "x", [1], churned=1, height=2)
    db.load("samples", [{"id": 1, "cutoff": day(9), "churned": 1}])
    assert [name for name in db.query(NOTES + render_call("synthesize", "Users"))[0] if "users__" in name] == [
        "users__height"
    ]


def test_common_values_come_from_before_the_last_training_sample(db):
    load_notes(db, "kind", ["old"] * 3 + ["new"] * 30)
    db.load("samples", [{"id": 1, "cutoff": day(3), "split": "train"}, {"id": 1, "cutoff": day(99), "split": "test"}])
    plan = db.query(NOTES + render_call("synthesis_plan", "Users", aggregates="value_counts"))
    assert [row["name"] for row in plan] == ["notes__count_where_kind_is_old_all"]


def test_scoring_computes_only_the_chosen_features_with_the_values_that_training_found(db):
    load_notes(db, "kind", ["old"] * 3, height=2)
    db.build("plan", NOTES + render_call("synthesis_plan", "Users", top=1))
    db.load("chosen", [{"id": 1, "label": 0, "notes__count_where_kind_is_old_all": 3}])
    load_notes(db, "kind", ["old"] * 2 + ["new"] * 30, height=2)
    sql = db.render(NOTES + render_call("synthesize", "Users", top=1, plan="ref('plan')", code="only=ref('chosen')"))
    assert db.rows(sql) == [{"id": 1, "cutoff": day(500), "notes__count_where_kind_is_old_all": 2}]
    assert sql.count("count(") == 1 and " over " not in sql


@pytest.mark.only("duckdb")
def test_stddev_on_a_hot_key_skips_infinite_columns_and_is_nan_for_infinite_transforms(db):
    sizes = [1.0, 3.0, math.inf, math.nan, 0.0]
    notes = [{"id": 1, "written_at": day(n), "size": size} for n, size in enumerate(sizes)]
    samples = [{"id": 1, "cutoff": day(10 + n)} for n in range(260)]
    load_tables(db, {"users": [{"id": 1}], "notes": notes, "samples": samples})
    shop = """{% set shop = trainset.entity_set(
        [trainset.entity('users', ref('users'), 'id'), trainset.entity('notes', ref('notes'), time='written_at')],
        [trainset.link('notes.id', 'users')]) %}"""
    inverse = "transforms=trainset.transformer('inverse', '1 / {0}')"
    rows = db.query(shop + render_call("synthesize", "users", aggregates="stddev", code=inverse))
    assert [row["notes__stddev_size_all"] for row in rows] == pytest.approx([statistics.stdev([1, 3, 0])] * 260)
    assert all(math.isnan(row["notes__stddev_size__inverse_all"]) for row in rows)


@pytest.mark.parametrize("hot_key", [False, True])
def test_users_own_aggregates_and_transforms_stack(db, hot_key):
    world = World({name: rows for name, rows in generate().items() if name in CORE[:3]})
    load_tables(db, world.tables | {"samples": build_samples(hot_key=hot_key)})
    own = """aggregates=[
        trainset.aggregator('range', '{hi} - {lo}', measures={'hi': trainset.max('{0}'), 'lo': trainset.min('{0}')}),
        trainset.aggregator('squares', 'sum({0} * {0})', empty=0),
        trainset.aggregator('fading', 'sum(exp(-{age} / 86400))', of=none)],
        transforms=trainset.transformer('doubled', '2 * {0}')"""

    def compute_expected(sample):
        cutoff = sample["cutoff"]
        orders = list_visible_rows(world, "orders", "customer_id", [sample["customer_id"]], cutoff)
        lines = [
            summarize_values(r["quantity"] for r in world.children("lines", "order_id", [o["order_id"]]))
            for o in orders
        ]
        fading = [math.exp((row["ordered_at"] - cutoff) / timedelta(days=1)) for row in orders]
        squares = sum((2 * each["max"] - 2 * each["min"]) ** 2 for each in lines if each["max"] is not None)
        return sample | {
            "orders__squares_lines__range_quantity__doubled_all": squares,
            "orders__fading_all": sum(fading) if fading else None,
        }

    rows = db.query(declare(CORE[:3]) + render_call("synthesize", methods="dfs", code=own))
    assert_same_rows(rows, [compute_expected(sample) for sample in build_samples(hot_key=hot_key)], "n")


def test_templates_keep_doubled_braces_and_reject_unknown_placeholders(db):
    load_notes(db, "x", [3])
    definitions = """aggregates=trainset.aggregator('padded', "max({0} + length('{{0}}'))"),
        transforms=trainset.transformer('padded', "{0} + length('{{age}}')")"""
    row = db.query(NOTES + render_call("synthesize", "Users", code=definitions))[0]
    assert (row["notes__padded_x_all"], row["notes__padded_x__padded_all"]) == (6, 11)
    with expect_error("{value}", "placeholders are {0}"):
        db.render(NOTES + render_call("synthesize", "Users", code="transforms=trainset.transformer('t', '-{value}')"))


def test_it_compiles_before_its_tables_exist(db):
    for macro in ("synthesize", "synthesis_plan"):
        assert "depend on the data" in db.render(declare() + render_call(macro))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"target": "users"}, ["target", "'users'", "customers"]),
        ({"target": "orders"}, ["in the spine", "'order_id'"]),
        ({"depth": -1}, ["depth", "-1"]),
        ({"windows": "9days"}, ["windows", "'9days'"]),
        ({"methods": "deep"}, ["methods", "'deep'", "dfs, obm"]),
        ({"aggregates": ["avg"]}, ["aggregates", "'avg'", "mean"]),
        ({"only": ["orders__total"]}, ["orders__total", "synthesis_plan"]),
        ({"code": "only=ref('samples')"}, ["plan is missing"]),
        ({"plan": "ref('samples')"}, ["plan", "'name'"]),
        ({"depth": 0, "transforms": [], "only": []}, ["no feature"]),
        ({"windows": [f"{n}d" for n in range(1, 200)]}, ["5000 features", "windows"]),
    ],
)
def test_bad_arguments_are_rejected(db, arguments, words):
    load_tables(
        db, {name: rows[:9] for name, rows in generate().items() if name in CORE} | {"samples": build_samples()}
    )
    with expect_error(*words):
        db.render(declare(CORE) + render_call("synthesize", **arguments))


def test_rows_that_are_never_known_are_counted_in_the_log(db, monkeypatch):
    load_notes(db, "x", [1])
    db.load("notes", [{"user": 1, "order": time} for time in (day(1), None, None)])
    logged = []
    monkeypatch.setitem(db.warehouse.context, "log", lambda message, info=False: logged.append(message))
    db.render(NOTES + render_call("synthesize", "Users", aggregates="count"))
    assert [line for line in logged if "2 rows of notes are left out" in line]


@pytest.mark.only("duckdb")
@pytest.mark.parametrize(("depth", "methods", "fix"), [(2, "dfs", "methods='obm'"), (3, "obm", "Lower depth")])
def test_a_plan_that_multiplies_rows_past_the_limit_is_rejected(db, depth, methods, fix):
    many = "from range(40000) as numbers (n)"
    db.execute(f"create table users as select n as id {many}")
    db.execute("create table topics as select 0 as id")
    db.execute(f"create table samples as select 0 as id, make_timestamp(n) as cutoff {many}")
    db.execute(f"create table notes as select n as id, n * {depth - 2} as who, 0 as topic, now() as made {many}")
    db.execute(f"create table replies as select n as note, 0 as topic, now() as made {many}")
    declaration = """{% set shop = trainset.entity_set(
        [trainset.entity('users', ref('users'), 'id'), trainset.entity('topics', ref('topics'), 'id'),
         trainset.entity('notes', ref('notes'), 'id', 'made'), trainset.entity('replies', ref('replies'), time='made')],
        [trainset.link('notes.who', 'users'), trainset.link('notes.topic', 'topics'),
         trainset.link('replies.note', 'notes'), trainset.link('replies.topic', 'topics')]) %}"""
    with expect_error("1,600,000,000 pairs", fix):
        db.render(
            declaration + render_call("synthesize", "users", depth=depth, methods=methods, aggregates=["count", "sum"])
        )


def test_the_diagram_draws_each_link_once(db):
    assert db.render(
        declare(["customers", "products", "orders", "lines"]) + "{{ trainset.entity_diagram(shop) }}"
    ).splitlines()[:8] == [
        "products (key product_id, static)",
        "└─< lines by product_id (key line_id)",
        "customers (key customer_id, time joined_at)",
        "├─< customers by referrer_id (see above)",
        "└─< orders by customer_id (key order_id, time ordered_at, rating known at rated_at)",
        "    └─< lines by order_id (see above)",
        "",
        "Legend",
    ]


def test_selection_keeps_the_best_of_the_features_that_are_not_copies_constant_or_drifting(db):
    rows = [
        {"label": n % 2, "cutoff": day(n), "split": "train" if n < 200 else "test", "n": n}
        | {"a__good": n % 2 + n % 7 / 9, "a__copy": n % 2 + n % 7 / 9, "a__fair": n % 2 + n % 5, "a__noise": n % 3}
        | {"a__constant": 1, "a__drifting": n % 2 * (1 + n // 100), "a__later": n % 2 * (n >= 200), "a__text": "x"}
        for n in range(300)
    ]
    db.load("features", rows)
    recipe = "{% set recipe = trainset.recipe(trainset.selection_steps(2, time='cutoff'), target='label') %}"
    db.build("state", recipe + "{{ trainset.fit(recipe, ref('features')) }}")
    chosen = db.query(recipe + "{{ trainset.apply(recipe, ref('features'), ref('state')) }}")[0]
    assert list(chosen) == ["label", "cutoff", "split", "n", "a__good", "a__fair"]
