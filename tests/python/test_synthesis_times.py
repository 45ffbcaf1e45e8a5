"""What a sample may see of second time columns, dates, tables with no time and chains of self-links."""

import random
from datetime import timedelta

import pytest
from harness import assert_same_rows, expect_error
from synthesis_reference import day

PATH_ROWS = """{% set tables = trainset._inspect_entity_set('test', shop) %}
    {% for path in [[]] + trainset._list_join_paths(tables, 'users', 2) if trainset._get_path_name(path) == name %}
    {{ trainset._render_path_rows('test', tables, 'users', ref('samples'), 'cutoff', path) }}{% endfor %}"""


def declare_entities(links, **entities):
    """`entities` gives each table's arguments after its key, and `links` each link's parent."""
    declared = [f"trainset.entity({name!r}, ref({name!r}), 'id', {options})" for name, options in entities.items()]
    linked = [f"trainset.link({column!r}, {parent!r})" for column, parent in links.items()]
    return f"{{% set shop = trainset.entity_set([{', '.join(declared)}], [{', '.join(linked)}]) %}}"


def render_call(arguments="", macro="synthesize"):
    return f"{{{{ trainset.{macro}(shop, 'users', ref('samples'), 'cutoff', {arguments}) }}}}"


def load_tables(db, tables, types=None):
    for name, rows in tables.items():
        db.load(name, rows, (types or {}).get(name))


@pytest.mark.parametrize("time_type", ["timestamp", "date"])
def test_synthesize_ignores_second_times_from_the_cutoff_on(db, time_type):
    rng, cutoff = random.Random(0), day(15.375)

    def draw_time():
        time = day(15 if rng.random() < 0.2 else rng.randrange(30))
        return time.date() if time_type == "date" else time + timedelta(hours=9)

    tables = {
        "users": [{"id": n, "late": draw_time()} for n in range(12)],
        "orders": [{"id": n, "user_id": n % 12, "placed": day(n % 20), "late": draw_time()} for n in range(60)],
        "lines": [{"id": n, "order_id": n % 60, "item_id": n % 9, "late": draw_time()} for n in range(120)],
        "items": [{"id": n, "late": draw_time()} for n in range(9)],
        "tags": [{"id": n, "user_id": n % 12, "late": draw_time()} for n in range(40)],
    }
    load_tables(db, tables | {"samples": [{"id": n, "cutoff": cutoff} for n in range(12)]})
    declaration = declare_entities(
        {"orders.user_id": "users", "lines.order_id": "orders", "lines.item_id": "items", "tags.user_id": "users"},
        users="",
        orders="'placed'",
        lines="",
        items="",
        tags="static=true, categories='late'",
    )
    aggregates = ["max", "count_distinct", "mode", "mean_age", "value_counts", "latest"]
    model = declaration + render_call(f"depth=3, aggregates={aggregates}, transforms=['age', 'weekday']")
    with_future = db.query(model)

    first_unknown = cutoff.date() if time_type == "date" else cutoff
    past = {
        name: [row | {"late": row["late"] if row["late"] < first_unknown else None} for row in rows]
        for name, rows in tables.items()
    }
    load_tables(db, past)
    assert_same_rows(with_future, db.query(model), "id")
    assert all(any(row[name] is not None for row in with_future) for name in with_future[0])
    for row in with_future:
        is_known = past["users"][row["id"]]["late"] is not None
        assert (row["users__late__age"] is not None) == is_known

    load_tables(db, tables)
    for path, name in [("", "users"), ("orders__lines", "lines")]:
        rows = db.query(declaration + PATH_ROWS, name=path)
        assert rows and all((row["late"] is None) == (past[name][row["_key"]]["late"] is None) for row in rows)


@pytest.mark.parametrize(("time_of_day", "expected_counts"), [("", [0, 0, 1, 2]), ("T06:00:00", [0, 1, 1, 2])])
def test_a_time_stored_as_text_is_null_until_it_has_passed(db, time_of_day, expected_counts):
    refunds = [f"2024-01-11{time_of_day}", f"2024-01-20{time_of_day}", "N/A", None]
    orders = [{"id": n, "user_id": 1, "placed": day(0), "refund": text} for n, text in enumerate(refunds)]
    db.load("users", [{"id": 1}])
    db.load("orders", [order | {"code": f"ABCD-EF-0{order['id']}"} for order in orders])
    db.load("samples", [{"id": 1, "cutoff": day(n)} for n in (5, 10.5, 11, 30)])
    declaration = declare_entities({"orders.user_id": "users"}, users="", orders="'placed'")
    rows = sorted(db.query(declaration + render_call("aggregates='count_distinct'")), key=lambda row: row["cutoff"])
    assert [row["orders__count_distinct_refund_all"] for row in rows] == expected_counts
    assert {row["orders__count_distinct_code_all"] for row in rows} == {4}


@pytest.mark.parametrize(
    ("known_at", "expected_ages"),
    [
        ("none", [None, None, 2]),
        ("{'due': none}", [-8, -4, 2]),
        ("{'due': 'joined'}", [-8, -4, 2]),
        ("{'Due': 'approved'}", [None, -4, 2]),
    ],
)
def test_known_at_decides_when_a_future_time_is_seen(db, known_at, expected_ages):
    db.load("users", [{"id": 1, "joined": day(0), "approved": day(5), "due": day(10)}])
    db.load("samples", [{"id": 1, "cutoff": day(n)} for n in (2, 6, 12)])
    rows = db.query(declare_entities({}, users=f"'joined', known_at={known_at}") + render_call("transforms='age'"))
    assert [row["users__due__age"] for row in sorted(rows, key=lambda row: row["cutoff"])] == expected_ages


@pytest.mark.parametrize("sample_count", [30, 300])
def test_synthesize_sees_a_dated_row_when_its_day_ends(db, sample_count):
    """Over 256 samples of one key take the window engine's plan."""
    order_days = [0, 1, 1, 3, 4, 7]
    samples = [{"n": n, "id": 1, "cutoff": day(n % 30 * 0.375)} for n in range(sample_count)]
    tables = {
        "users": [{"id": 1}],
        "orders": [{"id": n, "user_id": 1, "placed": day(d).date()} for n, d in enumerate(order_days)],
        "lines": [{"id": n, "order_id": n // 2} for n in range(12)],
        "samples": samples,
    }
    load_tables(db, tables)
    declaration = declare_entities(
        {"orders.user_id": "users", "lines.order_id": "orders"}, users="", orders="'placed'", lines=""
    )

    def compute_expected(sample):
        cutoff = sample["cutoff"]
        known = [d for d in order_days if day(d + 1) <= cutoff]
        recent = [d for d in known if day(d + 1) > cutoff - timedelta(days=2)]
        return sample | {
            "orders__count_all": len(known),
            "orders__count_2d": len(recent),
            "orders__lines__count_2d": 2 * len(recent),
            "orders__seconds_since_last_2d": (cutoff - day(recent[-1])).total_seconds() if recent else None,
        }

    expected = [compute_expected(sample) for sample in samples]
    only = [name for name in expected[0] if "__" in name]
    assert_same_rows(db.query(declaration + render_call(f"windows=['2d', 'all'], only={only}")), expected, "n")
    seen = db.query(declaration + PATH_ROWS, name="orders")
    assert len(seen) == sum(row["orders__count_all"] for row in expected[:30])


def test_a_sample_sees_its_own_row_on_its_date_but_not_before_its_timestamp(db):
    db.load("teams", [{"id": 1, "founded": day(3).date(), "size": 4}])
    db.load("users", [{"id": n, "team_id": 1, "joined": day(d), "height": 2} for n, d in [(1, 3), (2, 3.75)]])
    db.load("samples", [{"id": n, "cutoff": day(d)} for n in (1, 2) for d in (2, 3, 3.5)])
    declaration = declare_entities({"users.team_id": "teams"}, users="'joined'", teams="'founded'")
    rows = db.query(declaration + render_call("only=['users__height', 'teams__size']"))
    seen = {(row["id"], row["cutoff"]) for row in rows if (row["users__height"], row["teams__size"]) == (2, 4)}
    assert seen == {(1, day(3)), (1, day(3.5))}


def load_untimed_tables(db):
    db.load("regions", [{"id": 1, "tax": 2}])
    db.load("users", [{"id": n, "region_id": 1} for n in (1, 2)])
    db.load("tickets", [{"id": n, "user_id": 1} for n in range(3)])
    db.load("samples", [{"id": 1, "cutoff": day(1)}])


def test_a_child_with_no_time_must_be_declared_static(db):
    load_untimed_tables(db)
    links = {"tickets.user_id": "users"}
    for template in (render_call(), render_call(macro="synthesis_plan"), PATH_ROWS):
        with expect_error("tickets has no time", "time=", "static=true"):
            db.render(declare_entities(links, users="", tickets="") + template, name="tickets")
    assert db.query(declare_entities(links, users="", tickets="static=true") + render_call())[0]["tickets__count"] == 3


def test_a_target_with_no_time_must_be_static_only_where_its_siblings_are_counted(db):
    load_untimed_tables(db)
    declaration = declare_entities({"users.region_id": "regions"}, users="", regions="")
    assert db.query(declaration + render_call("depth=1"))[0]["regions__tax"] == 2
    with expect_error("users has no time", "users.region_id"):
        db.render(declaration + render_call("depth=2"))


def test_an_entity_that_no_link_joins_to_the_target_is_rejected(db):
    load_untimed_tables(db)
    declaration = declare_entities({"users.region_id": "regions"}, users="", regions="", tickets="static=true")
    for template in (render_call("depth=1"), PATH_ROWS):
        with expect_error("entity tickets", "target users", "trainset.link"):
            db.render(declaration + template, name="")


def fetch_visible_users(db, users, links):
    db.load("users", users, dict.fromkeys(links, "bigint"))
    db.load("samples", [{"id": user["id"], "cutoff": day(5)} for user in users])
    declaration = declare_entities({f"users.{column}": "users" for column in links}, users="'joined'")
    return {row["_key"] for row in db.query(declaration + PATH_ROWS, name="")}


@pytest.mark.only("duckdb", "postgres")
@pytest.mark.parametrize("late_time", [day(9), day(9).date(), None])
@pytest.mark.parametrize("root_parent", [None, 0])
def test_a_self_link_passes_a_time_down_a_long_chain(db, late_time, root_parent):
    early_time = day(1) if late_time in (day(9), None) else day(1).date()
    users = [
        {"id": n, "boss": n - 1 if n else root_parent, "joined": late_time if n == 3 else early_time} for n in range(90)
    ]
    assert fetch_visible_users(db, users, ["boss"]) == {0, 1, 2}


@pytest.mark.only("duckdb", "postgres")
def test_two_self_links_pass_a_time_down_an_alternating_chain(db):
    users = [
        {"id": n, "mother": n - 1 if n % 2 else None, "father": None if n % 2 else n - 1}
        | {"joined": day(9 if n == 1 else 1)}
        for n in range(40)
    ]
    assert fetch_visible_users(db, users[:9], ["mother", "father"]) == {0}
    with expect_error("users.mother and users.father", "32 levels"):
        fetch_visible_users(db, users, ["mother", "father"])


def test_a_plan_with_no_time_window_column_gives_the_same_features(db):
    db.load("users", [{"id": 1, "height": 2}])
    db.load("orders", [{"id": n, "user_id": 1, "placed": day(n), "kind": "web"} for n in range(4)])
    db.load("samples", [{"id": 1, "cutoff": day(4)}])
    declaration = declare_entities({"orders.user_id": "users"}, users="", orders="'placed'")
    arguments = "windows=['2d', 'all'], aggregates='value_counts'"
    db.build("plan", declaration + render_call(arguments, "synthesis_plan"))
    db.rewrite("plan", "select name, description, learned, feature_position from {}")

    row = db.query(declaration + render_call(arguments + ", plan=ref('plan')"))[0]
    assert list(row.values())[2:] == [2, 2, 4]
    with expect_error("time_window", "plan="):
        db.render("{{ trainset.synthesis_windows(ref('plan')) }}")
    db.build("migrated", declaration + render_call(arguments + ", plan=ref('plan')", "synthesis_plan"))
    assert db.render("{{ trainset.synthesis_windows(ref('migrated')) | dictsort }}") == str(
        [("orders__count_where_kind_is_web_2d", "2d"), ("orders__count_where_kind_is_web_all", "all")]
    )
