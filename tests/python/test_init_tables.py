"""`trainset init --table` and `--tables`."""

import re
import runpy
import shlex
from contextlib import nullcontext
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from sklearn import datasets
from test_init import run_command

from trainset.cli import main
from trainset.package import PACKAGE
from trainset.simulate.shop import simulate
from trainset.starter import names, questions, scaffold

pytestmark = pytest.mark.only("duckdb")

START = pd.Timestamp("2024-01-01")


@pytest.fixture
def init(db, tmp_path, monkeypatch):
    """Writes `frames` as CSV files, by path, and runs the command on the session's warehouse."""
    monkeypatch.setitem(db.warehouse.context, "var", db.warehouse.context["var"])
    monkeypatch.setattr(scaffold, "open_temporary_warehouse", lambda: nullcontext(db.warehouse))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()

    def init(arguments, frames=None, answers=None, exit_code=0):
        for path, frame in (frames or {}).items():
            pd.DataFrame(frame).to_csv(f"{path}.csv", index=False)
        monkeypatch.setattr(questions, "is_interactive", lambda: answers is not None)
        result = CliRunner().invoke(main, ["init", *shlex.split(arguments)], input=answers)
        assert result.exit_code == exit_code, result.output
        assert (tmp_path / arguments.split()[0]).exists() == (exit_code == 0)
        return result.output

    return init


def list_links(output):
    return set(re.findall(r"link +(\S+ -> \S+)", output))


def add_days(days):
    return START + pd.to_timedelta(days, "D")


def simulate_loans(row_count=400):
    rng = np.random.default_rng(0)
    income = rng.lognormal(10, 0.5, row_count).round()
    defaulted = (rng.random(row_count) < 1 / (1 + np.exp((income - 20_000) / 8000))).astype(int)
    applied_at = add_days(rng.random(row_count) * 300).round("s")
    return {
        "Loan ID": [f"L{index}" for index in range(row_count)],
        "customer_id": rng.integers(150, size=row_count),
        "applied_at": applied_at,
        "Income ($)": [f"${value:,.2f}" for value in income],
        "age": np.where(rng.random(row_count) < 0.05, "?", rng.integers(18, 80, row_count).astype(str)),
        "city": rng.choice([f"city {index}" for index in range(20)], row_count),
        "grade": rng.choice(["A", "it's {{ b }}", "NA"], row_count),
        "currency": "EUR",
        "status": np.where(defaulted ^ (np.arange(row_count) % 33 == 0), "bad", "good"),
        "paid_on": (applied_at + pd.Timedelta(days=40)).strftime("%d/%m/%Y"),
        "defaulted": np.where(np.arange(row_count) % 20 == 0, np.nan, defaulted),
    }


def simulate_store():
    """Plain `id` columns, with small integers that overlap them."""
    rng = np.random.default_rng(0)
    return {
        "data/customers": {
            "id": range(1, 61),
            "signed_up": add_days(rng.integers(30, size=60)),
            "rank": range(60, 0, -1),
        },
        "data/orders": {
            "id": range(1, 201),
            "customer_id": rng.integers(1, 61, 200),
            "store_id": rng.integers(1, 6, 200),
            "quantity": rng.integers(1, 61, 200),
            "ordered_at": add_days(rng.integers(30, 200, 200)),
        },
        "labels": {
            "customer_id": [*range(1, 61)] * 3,
            "day": add_days(np.repeat([90, 120, 150], 60)),
            "y": rng.integers(2, size=180),
        },
    }


RELATED = "--tables data --samples labels.csv --label y --as-of day"


@pytest.mark.parametrize(
    ("column", "table", "score"),
    [
        ("customer_id", "customers", 3),
        ("CategoryID", "dim_categories", 3),
        ("movieId", "movies", 3),
        ("address_id", "addresses", 3),
        ("home_team_id", "teams", 2),
        ("o_custkey", "customer", 1),
        ("order_id", "order_items", 0),
        ("id", "orders", 0),
    ],
)
def test_score_table_reference(column, table, score):
    assert names.score_table_reference(column, table) == score


def test_init_table_names_excluded_columns_and_detects_formats(init, tmp_path):
    output = init("loans --table loans.csv --label defaulted --time applied_at", {"loans": simulate_loans()})
    assert re.findall(r"left out +(.*?): (\w+)", output) == [
        ("id", "customer_id"),
        ("constant", "currency"),
        ("later than applied_at", "paid_on"),
        ("near-copy of the label", "status"),
    ]
    assert "Income, age, city, grade\n" in output and "20 rows with no label" in output
    assert yaml.safe_load((tmp_path / "loans/dbt_project.yml").read_text())["vars"]["raw_loans_format"] == {
        "units": ["$"],
        "nulls": ["NA", "NULL", "\\N", "?"],
        "date_order": "dmy",
        "decimal_mark": ".",
    }


def test_init_table_reads_an_id_with_a_stray_word_as_text(init):
    frames = {"a": {"shop_id": [*range(39), "web"] * 2, "x": np.arange(80) % 7, "y": [0, 0, 1, 1] * 20}}
    assert "id: shop_id (40 values)" in init("a --table a.csv --label y", frames)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([10, 20, 30] * 4, "label_kind='classes'"),
        ([1, 2, 2, 3, 5, 5, 6, 7, 8, 8], "label_kind='classes', classes=[0, 4, 9]"),
        ([120, 95, 300, 210, 95, 180, 99, 450, 310, 77], "label_kind='numbers'"),
    ],
)
def test_init_table_infers_the_kind_of_a_few_integer_labels(init, tmp_path, labels, expected):
    frames = {"a": {"x": np.random.default_rng(0).random(100), "y": labels + [None] * (100 - len(labels))}}
    assert "pass --label-kind" in init("a --table a.csv --label y", frames)
    assert expected in (tmp_path / "a/models/a_with_labels.sql").read_text()
    assert "stratify" not in (tmp_path / "a/models/a_split.sql").read_text()


def test_init_table_asks_whether_integers_with_a_long_tail_are_classes(init, tmp_path):
    frames = {"a": {"x": np.random.default_rng(0).random(100), "y": [*np.arange(99) % 5, 9]}}
    assert "--label-kind classes or --label-kind numbers" in init("a --table a.csv --label y", frames, exit_code=1)
    init("a --table a.csv --label y", answers="classes\n")
    assert "label_kind='classes'" in (tmp_path / "a/models/a_training_set_columns.sql").read_text()


@pytest.mark.parametrize(
    ("frame", "arguments", "message"),
    [
        ({"x": [1, 2], "y": [0, 1]}, "--label z", "'z'.*x, y"),
        ({"x": [1, 2], "y": [1, 1]}, "--label y", "nothing to learn"),
        ({"x": [1, 2], "y": ["a", "b"]}, "--label y --label-kind numbers", "not numbers"),
        ({"x": ["01/02/2024", "02/02/2024"], "y": [0, 1]}, "--label y", "02/02/2024.*--format date_order=dmy"),
        ({"x": [*range(29), "about 4"], "y": [0, 1] * 15}, "--label y", "--format 'nulls=about 4' or --keep x"),
        ({"x": [1, 1], "y": [0, 1]}, "--label y --key x", "repeats"),
    ],
)
def test_init_table_rejects_invalid_input(init, frame, arguments, message):
    assert re.search(message, init(f"a --table a.csv {arguments}", {"a": frame}, exit_code=1))


def test_init_tables_ignores_overlapping_integers_and_asks_about_unnamed_links(init):
    frames = simulate_store()
    frames["data/orders"]["order_number"] = np.arange(200) % 7 + 1
    frames["data/usage"] = frames["labels"] | {"y": 0, "minutes": np.arange(180)}
    frames["data/orders"]["referrer_id"] = np.arange(200) % 60 + 1
    expected = {f"{table}.customer_id -> customers.id" for table in ("orders", "usage", "labels")}
    output = init(f"a {RELATED}", frames)
    assert list_links(output) == expected and "referrer_id is not linked" in output
    assert list_links(init(f"b {RELATED}", answers="customers\n")) == {*expected, "orders.referrer_id -> customers.id"}

    del frames["data/orders"]["customer_id"]
    output = init(f"c {RELATED}", frames, exit_code=1)
    assert "--link orders.referrer_id=customers or --link orders.referrer_id=." in output


def test_init_tables_excludes_overwritten_times(init, tmp_path):
    frames = simulate_store()
    orders = frames["data/orders"]
    frames["data/customers"] |= {"last_login_at": add_days(np.arange(60) + 100), "login_count": np.arange(60) % 7}
    orders["last_email_at"] = orders["ordered_at"] - pd.Timedelta(days=3)
    output = init(f"a {RELATED}", frames)
    assert "login_count (overwritten with last_login_at)" in output
    entities = (tmp_path / "a/macros/a_entities.sql").read_text()
    assert re.findall(r"ignore=(\[.*?\])", entities) == ["['last_login_at', 'login_count']"]
    assert "known_at" not in entities


@pytest.mark.slow
def test_init_tables_inherits_a_time_only_from_events(init):
    frames = simulate_store()
    frames["data/lines"] = {"order_id": np.arange(400) // 2 + 1, "line_no": np.arange(400) % 2, "price": 1.5}
    frames["data/tickets"] = {"customer_id": np.arange(90) % 30 + 1, "priority": np.arange(90) % 3}
    frames["data/issues"] = {"order_id": np.arange(1, 200, 5), "severity": np.arange(40) % 3}
    assert "--time issues=orders" in init(f"a {RELATED} --static tickets", frames, exit_code=1)
    del frames["data/issues"]
    Path("data/issues.csv").unlink()
    assert re.search("tickets.*--static tickets or --ignore tickets", init(f"a {RELATED}", frames, exit_code=1))
    output = init(f"a {RELATED} --ignore tickets")
    assert "key       order_id, line_no" in output and "inherited from orders" in output


@pytest.mark.slow
def test_init_tables_finds_composite_links_and_later_columns(init):
    frames, rng = simulate_store(), np.random.default_rng(1)
    is_refunded = rng.random(200) < 0.3
    orders = frames["data/orders"]
    orders["refunded_at"] = (orders["ordered_at"] + pd.Timedelta(days=9)).where(is_refunded)
    orders["state"] = np.where(is_refunded, "returned", "kept")
    orders["member_since"] = frames["data/customers"]["signed_up"][orders["customer_id"] - 1]
    frames["data/lines"] = {
        "order_id": np.arange(400) // 2 + 1,
        "line_no": np.arange(400) % 2,
        "price": rng.random(400),
    }
    frames["data/scans"] = {
        "order_id": np.arange(300) // 4 + 1,
        "line_no": np.arange(300) % 2,
        "at": add_days(np.arange(300) + 210),
    }
    output = init(f"a {RELATED} --time lines=orders", frames)
    assert "scans.order_id,line_no -> lines.order_id,line_no" in list_links(output)
    assert "time      ordered_at" in output and "state is null until refunded_at" in output


@pytest.mark.slow
def test_init_tables_derives_the_target_where_no_file_lists_it(init, tmp_path):
    frames = simulate_store()
    del frames["data/customers"]
    expected = {f"{table}.customer_id -> customer_ids.customer_id" for table in ("orders", "labels")}
    assert list_links(init(f"a {RELATED}", frames)) == expected
    assert "select distinct customer_id" in (tmp_path / "a/models/staging/stg_customer_ids.sql").read_text()


@pytest.mark.slow
def test_init_tables_finds_exactly_the_formula1_links(init, shared_data):
    data = shared_data / "formula1"
    output = init(f"f1 --tables {data} --samples {data}/driver_dnf_labels.csv --label label --as-of date")
    schema = runpy.run_path(PACKAGE / "benchmarks/formula1/schema.py")
    keys, parents = schema["KEYS"], schema["PARENTS"] | {"driver_dnf_labels": ["drivers"]}
    expected = {f"{child}.{keys[p]} -> {p}.{keys[p]}" for child in parents for p in parents[child]}
    assert list_links(output) == expected
    assert output.count("inherited from races") == 5 and "driver_top3_labels: left out" in output


@pytest.mark.slow
def test_table_project_builds_passes_the_audit_and_keeps_every_row(tmp_path):
    iris = datasets.load_iris(as_frame=True)
    frame = iris.data.assign(species=iris.target_names[iris.target], soil=["NA", "clay", "sand"] * 50)
    frame.loc[::15, "species"] = None
    frame.to_csv(tmp_path / "iris.csv", index=False)
    run_command(
        "python", "-m", "trainset", "init", "iris", "--table", "iris.csv", "--label", "species", directory=tmp_path
    )
    run_command("dbt", "build", directory=tmp_path / "iris")
    run_command("python", "-m", "trainset", "audit", "iris_training_set", directory=tmp_path / "iris")
    with duckdb.connect(tmp_path / "iris/warehouse.duckdb") as connection:
        training, scoring = (connection.table(f"iris_{name}_set").df() for name in ("training", "scoring"))
        assert connection.sql("select count(soil) from stg_iris").fetchall() == [(100,)]
    assert sorted([*training.row_id, *scoring.row_id]) == list(range(1, 151)) and len(scoring) == 10
    assert training.petal_length_cm.tolist() == frame["petal length (cm)"][training.row_id - 1].tolist()
    assert (training[training.split == "test"].species.value_counts() - 4.67).abs().max() < 1


@pytest.mark.slow
def test_related_project_builds_point_in_time_features(tmp_path):
    shop = {name: table.to_pandas() for name, table in simulate(60).items()}
    (tmp_path / "data").mkdir()
    customers = pd.DataFrame(
        {"id": range(60), "country": shop["customers"].country, "closed_at": add_days(np.arange(60) * 9)}
    )
    customers["last_login_at"] = add_days(np.arange(60) * 7 % 400)
    customers.to_parquet(tmp_path / "data/customers.parquet")
    shop["orders"][["customer_id", "ordered_at", "shipping"]].to_csv(tmp_path / "data/orders.csv", index=False)
    labels = shop["samples"].set_axis(["customer_id", "day", "y"], axis=1)
    labels.assign(y=labels.y.where(labels.day < labels.day.max())).to_csv(tmp_path / "labels.csv", index=False)
    run_command("python", "-m", "trainset", "init", "shop", *RELATED.split(), directory=tmp_path)
    late = labels[labels.day == labels.day.max()].head(2)
    (tmp_path / "shop/labels").mkdir()
    late.to_csv(tmp_path / "shop/labels/round_1.csv", index=False)
    run_command("dbt", "build", directory=tmp_path / "shop")
    run_command("python", "-m", "trainset", "audit", "shop_training_set", "--cutoffs", "1", directory=tmp_path / "shop")
    with duckdb.connect(tmp_path / "shop/warehouse.duckdb") as connection:
        features = connection.sql("select customer_id, day, orders__count_all from shop_features").fetchall()
        training, scoring = (connection.table(f"shop_{name}_set").df() for name in ("training", "scoring"))
    orders = shop["orders"]
    for customer_id, day, count in features:
        assert count == ((orders.customer_id == customer_id) & (orders.ordered_at < pd.Timestamp(day))).sum()
    assert (len(training), len(scoring)) == (242, 58)
    assert set(training.columns) - set(scoring.columns) == {"split", "fold"} and "customers__country" in scoring
    assert not any("last_login" in name for name in training.columns)
