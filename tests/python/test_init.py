import csv
import os
import subprocess
import sys
import zipfile
from collections import Counter
from datetime import datetime
from pathlib import Path

import duckdb
import pytest
import yaml
from click.testing import CliRunner

from trainset import package
from trainset.cli import main
from trainset.errors import TrainsetError
from trainset.starter.columns import INPUTS, propose_mapping
from trainset.starter.inputs import Input, inspect_input

pytestmark = pytest.mark.only("duckdb")


def run_command(*command, directory, **environment):
    tool = str(Path(sys.executable).with_name(command[0]))
    process = subprocess.run(
        [tool, *command[1:]], cwd=directory, env=os.environ | environment, text=True, capture_output=True
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture
def inspect_text(db, tmp_path, monkeypatch):
    monkeypatch.setitem(db.warehouse.context, "var", db.warehouse.context["var"])

    def inspect_text(text, **options):
        (tmp_path / "log.csv").write_text(text)
        return inspect_input(db.warehouse, Input("activity", str(tmp_path / "log.csv"), **options))

    return inspect_text


def test_columns_are_proposed_by_name():
    header = ["InvoiceNo", "StockCode", "Quantity", "Date", "Time", "Unit Price", "Customer ID", "Country"]
    assert propose_mapping(INPUTS["activity"], header) == {
        "user_id": "Customer ID",
        "occurred_at": "Date || ' ' || Time",
        "item_id": "StockCode",
        "amount": 'Quantity * "Unit Price"',
    }


def test_a_format_is_proposed_only_where_one_fits_every_value(inspect_text):
    report = inspect_text("Sales\ncustomer;date;total\n1;01/02/2024;1,5\n;31/01/2024;2\n")
    assert report.input.format == {"date_order": "dmy", "decimal_mark": ","}
    assert (report.row_count, report.null_counts) == (2, {"user_id": 1, "occurred_at": 0, "amount": 0})
    report = inspect_text("customer;date;price;quantity\n1;01/02/2024;1,5;2\n2;31/01/2024;2;2\n")
    assert report.input.format == {"date_order": "dmy", "decimal_mark": ","}
    with pytest.raises(TrainsetError, match=r"01/02/2024.*date_order"):
        inspect_text("customer;date;total\n1;01/02/2024;1,5\n")
    with pytest.raises(TrainsetError, match=r"1,500.*decimal_mark"):
        inspect_text("customer;date;total\n1;31/01/2024;1,500\n")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1;24-01-13;5\n", r"24-01-13.*log.csv.*date_order"),
        ("1;2024011310;5\n", r"2024011310.*log.csv.*ambiguous"),
        ("1;2024-01-13;1.234\n2;2024-01-13;950\n3;2024-01-13;12.500\n", r"1.234.*log.csv.*decimal_mark"),
    ],
)
def test_init_rejects_ambiguous_values(inspect_text, rows, message):
    with pytest.raises(TrainsetError, match=message):
        inspect_text("customer;date;total\n" + rows)


def test_a_column_that_cannot_be_told_is_asked_for(inspect_text):
    with pytest.raises(TrainsetError, match=r"who, date.*--column activity.user_id="):
        inspect_text("who,date\n1,2024-01-01\n")
    assert inspect_text("who,date\n1,2024-01-01\n", mapping={"user_id": "who"}).row_count == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "--activity"),
        (["--searches", "a.csv"], "--impressions and --clicks"),
        (["--activity", "a.csv", "--column", "user=x"], "user_id"),
        (["--activity", "a.csv"], "profiles.yml exists already"),
    ],
)
def test_init_writes_nothing_on_error(tmp_path, arguments, words):
    (tmp_path / "profiles.yml").write_text("mine")
    result = CliRunner().invoke(main, ["init", str(tmp_path), *arguments])
    assert result.exit_code and words in result.output
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("profiles.yml", "mine")]


def test_a_new_project_can_move_and_builds(tmp_path):
    (tmp_path / "2024 shop").mkdir()
    (tmp_path / "2024 shop/log.csv").write_text("Customer ID,Order Date\n007,31/01/2024\n")
    run_command("python", "-m", "trainset", "init", "2024 shop", "--activity", "2024 shop/log.csv", directory=tmp_path)
    moved = (tmp_path / "2024 shop").rename(tmp_path / "moved")
    run_command("dbt", "build", "--select", "stg_churn_activity", directory=moved)
    with duckdb.connect(moved / "warehouse.duckdb") as connection:
        assert connection.sql("select user_id, month(occurred_at) from stg_churn_activity").fetchall() == [("007", 1)]


@pytest.mark.slow
def test_spreadsheet_exports_build_the_events_of_the_demo(tmp_path):
    with (package.PACKAGE / "seeds/demo_activity.csv").open() as file:
        events = [
            (
                row["user_id"],
                datetime.fromisoformat(row["occurred_at"]),
                float(row["amount"]) if row["amount"] else None,
            )
            for row in csv.DictReader(file)
        ]
    directory = tmp_path / "Exports [2024]"
    directory.mkdir()
    headers = [["Customer ID", "Order Date", "Total", "Order\nnote"], ["CUSTOMER_ID", "OrderDate", "total", "Note"]]
    for index, header in enumerate(headers):
        with (directory / f"orders[{index}].csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file, delimiter=";")
            writer.writerows([["Orders\nby customer", "", "", ""], [""] * 4, header][2 * index :])
            for user_id, occurred_at, amount in events[index::2]:
                total = "" if amount is None else str(amount).replace(".", ",")
                writer.writerow([user_id, f"{occurred_at:%d.%m.%Y %H:%M:%S}", total, 'für 15"; 2\nZeilen'])
            writer.writerow([""] * 4)

    run_command("python", "-m", "trainset", "init", "shop", "--activity", f"{directory}/*.csv", directory=tmp_path)
    run_command("dbt", "build", directory=tmp_path / "shop")
    with duckdb.connect(tmp_path / "shop/warehouse.duckdb") as connection:
        staged = connection.sql("select user_id, occurred_at, amount from stg_churn_activity").fetchall()
        assert Counter(staged) == Counter(events)
        assert connection.sql("select count(distinct churned) from churn_training_set").fetchall() == [(2,)]


@pytest.mark.slow
def test_the_wheel_takes_real_orders_to_a_training_set(tmp_path, shared_data):
    run_command("python", "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path), directory=package.PACKAGE)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    for part in package.PARTS:
        assert (site / "trainset/dbt_package" / part).exists() == (package.PACKAGE / part).exists()

    orders = shared_data / "online_retail/online_retail.parquet"
    run_command(
        "python", "-m", "trainset", "init", "shop", "--activity", str(orders), directory=tmp_path, PYTHONPATH=str(site)
    )
    variables = yaml.safe_load((tmp_path / "shop/dbt_project.yml").read_text())["vars"]
    assert variables["trainset_activity_columns"]["amount"] == "Quantity * UnitPrice"
    run_command("dbt", "build", directory=tmp_path / "shop")
    with duckdb.connect(tmp_path / "shop/warehouse.duckdb") as connection:
        assert connection.sql("select count(distinct churned) from churn_training_set").fetchall() == [(2,)]
