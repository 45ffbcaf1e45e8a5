from datetime import date, datetime

import pytest
from harness import expect_error


@pytest.mark.parametrize("value", ["it's", "a\\b", "100%", "{{ x }}", "a\n\n  b\r\u2028", "", 0.1, 1e-300, -7, True])
def test_a_literal_comes_back_as_it_went_in(db, value):
    template = """
        {% set ctes = [] %}
        {% call trainset._add_cte(ctes, 'one') %}
            select {{ trainset._render_literal(value) }} as v
        {% endcall %}
        {% call trainset._render_query(ctes) %} select v from one {% endcall %}"""
    assert db.query(template, value=value) == [{"v": value}]


@pytest.mark.parametrize("name", ["order", "Unit Price", "größe", "user", "plain"])
def test_awkward_names_are_columns(db, name):
    db.load("t", [{name: 1}])
    assert db.query("select {{ trainset._render_expression(c) }} as v from {{ ref('t') }}", c=name) == [{"v": 1}]


def test_long_names_are_shortened_and_stay_apart(db):
    names = {db.render("{{ trainset._shorten_name(name) }}", name="ö" * 40 + end) for end in "ab"}
    assert len(names) == 2
    assert all(len(name.encode()) <= 63 for name in names)


@pytest.mark.parametrize("value", ["7days", "1.5d", "-1d", "0d", 7, None, "99999999w"])
def test_a_bad_duration_is_named(db, value):
    with expect_error("windows", repr(value)):
        db.render("{{ trainset._parse_duration('f', 'windows', value) }}", value=value)


def test_times_survive_the_trip_through_microseconds(db):
    times = [datetime(1950, 5, 13, 1, 2, 3, 1), datetime(2299, 1, 1, 0, 0, 0, 999999)]
    db.load("t", [{"t": t} for t in times])
    sql = "select {{ trainset._sql('timestamp', trainset._sql('micros', 't')) }} as t from {{ ref('t') }}"
    assert sorted(row["t"] for row in db.query(sql)) == times


def test_columns_have_kinds(db):
    db.load("t", [{"a": 1, "b": 1.5, "c": True, "d": "x", "e": date(2024, 1, 1), "f": datetime(2024, 1, 1)}])
    kinds = db.render("{{ trainset._fetch_columns(ref('t')) | map(attribute='kind') | join(' ') }}")
    assert kinds == "integer float boolean text date timestamp"
    assert db.render("{{ trainset._fetch_columns(ref('absent')) is none }}") == "True"


def test_a_guard_stops_only_on_bad_rows(db):
    sql = """select n from {{ ref('t') }}
        where case when n > 1 then {{ trainset._render_error('f', ['n is ', 'n', '.']) }} else 0 end = 0"""
    db.load("t", [{"n": 1}])
    assert db.query(sql) == [{"n": 1}]
    db.load("t", [{"n": 1}, {"n": 2}])
    with expect_error("trainset.f: n is 2."):
        db.query(sql)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("note = 'a\n\n  b'", [1]),
        ("note = 'a\n\n  b' -- it's a note", [1]),
        ("-- first\nnote = '-- x' -- 'second\nor n = 1", [1, 2]),
        ("/* -- it's\n */ note like '%\n%'", [1]),
        ("n = 3 --", [3]),
    ],
)
def test_expression_accepts_comments_and_line_breaks_in_strings(db, condition, expected):
    db.load("t", [{"n": 1, "note": "a\n\n  b"}, {"n": 2, "note": "-- x"}, {"n": 3, "note": "a b"}])
    template = """
        {% set ctes = [] %}
        {% call trainset._add_cte(ctes, 'matches') %}
            select n from {{ ref('t') }} where {{ trainset._render_expression(condition) }}
        {% endcall %}
        {% call trainset._render_query(ctes) %} select n from matches order by n {% endcall %}"""
    assert [row["n"] for row in db.query(template, condition=condition)] == expected


@pytest.mark.only("duckdb", "postgres")
@pytest.mark.parametrize("literal", ["E'it\\'s\n--'", "$$it's\n--$$", "'it''s\n--'"])
def test_normalize_sql_keeps_the_value_of_each_kind_of_string(db, literal):
    assert db.query("select {{ trainset._normalize_sql(literal) | indent(4) }} as v", literal=literal) == [
        {"v": "it's\n--"}
    ]
