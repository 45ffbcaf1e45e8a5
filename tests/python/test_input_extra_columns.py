import pytest
from harness import Variables, expect_error
from input_fixtures import NOON

READ = "{{ trainset.read_input('events', {'user_id': 'id'}, {'amount': 'number'}) }}"


@pytest.fixture
def stage(db, monkeypatch):
    """Builds the table `staged`, and returns its rows and {extra column: is_number}."""

    def stage(location, extra_columns, columns=None):
        variables = {"events": str(location), "events_extra_columns": extra_columns, "events_columns": columns}
        monkeypatch.setitem(db.warehouse.context, "var", Variables(variables))
        db.build("staged", READ)
        found = []
        db.render("{% do found.extend(trainset.input_extra_columns('events', ref('staged'))) %}", found=found)
        rows = sorted(db.table("staged"), key=lambda row: row["user_id"])
        return rows, {column["name"]: column["is_number"] for column in found}

    return stage


@pytest.fixture
def orders(db):
    db.load(
        "orders",
        [
            {"user_id": 1, "Ship Country": "FR", "quantity": 2, "weight": 1.5, "paid_at": NOON},
            {"user_id": 2, "Ship Country": "", "quantity": 3, "weight": float("nan"), "paid_at": None},
        ],
    )
    return f"{db.schema}.orders"


def test_extra_columns_of_a_table_keep_their_types(stage, orders):
    rows, is_number = stage(
        orders,
        {
            "Country": "ship_country",
            "order": "quantity * 2",
            "weight": "weight",
            "paid_at": "paid_at",
            "code": {"column": "quantity", "kind": "text"},
        },
    )
    assert rows == [
        {"user_id": "1", "country": "FR", "order": 4, "weight": 1.5, "paid_at": NOON, "code": "2"},
        {"user_id": "2", "country": None, "order": 6, "weight": None, "paid_at": None, "code": "3"},
    ]
    assert is_number == {"country": False, "order": True, "weight": True, "paid_at": False, "code": False}


@pytest.mark.only("duckdb")
def test_extra_columns_of_a_csv_are_typed_by_all_their_values(stage, tmp_path):
    lines = ["user_id,InvoiceNo,Unit Price,Zip,Card"]
    lines += [f"a{index},{index},1.5,10115,9007199254740993" for index in range(3000)] + ["z,C7,,01067,1"]
    (tmp_path / "events.csv").write_text("\n".join(lines))
    rows, is_number = stage(tmp_path / "events.csv", ["InvoiceNo", "Unit Price", "Zip", "Card"])
    assert rows[0] == {"user_id": "a0", "invoiceno": "0", "unit_price": 1.5, "zip": "10115", "card": "9007199254740993"}
    assert rows[-1] == {"user_id": "z", "invoiceno": "C7", "unit_price": None, "zip": "01067", "card": "1"}
    assert is_number == {"invoiceno": False, "unit_price": True, "zip": False, "card": False}


@pytest.mark.parametrize(
    ("extra_columns", "columns", "words"),
    [
        ({"country": "cuontry"}, None, ["no column 'cuontry'", "events_extra_columns: {country"]),
        ({"Amount": "weight"}, None, ["standard column", "events_columns"]),
        ({"a": "weight", "A": "quantity"}, None, ["'a' twice"]),
        ({"a": {"colum": "weight"}}, None, ["invalid entry", "colum"]),
        ({"a": {"column": "weight", "kind": "float"}}, None, ["events_extra_columns.a.kind", "float"]),
        (None, {"amuont": "weight"}, ["unknown key 'amuont'", "events_extra_columns"]),
    ],
)
def test_read_input_rejects_invalid_extra_columns(stage, orders, extra_columns, columns, words):
    with expect_error(*words):
        stage(orders, extra_columns, columns)
