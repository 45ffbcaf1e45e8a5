import csv
import gzip
import json
import re
from collections import Counter
from datetime import UTC, date, datetime

import duckdb
import examples
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from harness import assert_same_rows, expect_error
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from input_fixtures import NOON, read, tokyo_time_zone

__all__ = ["read", "tokyo_time_zone"]  # fixtures
pytestmark = pytest.mark.only("duckdb")


@pytest.fixture
def read_text(read, tmp_path):
    def read_text(text, *arguments, name="events.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(tmp_path / name, *arguments, **options)

    return read_text


CLEAN = "user_id,occurred_at,event_type,amount\n00123,2024-03-01 12:30:00,café,1.5\n123,2024-03-02 00:00:00,buy,\n"
ROWS = [
    {"user_id": "00123", "occurred_at": NOON, "event_type": "café", "amount": 1.5},
    {"user_id": "123", "occurred_at": datetime(2024, 3, 2), "event_type": "buy", "amount": None},
]
HEADER, BODY = CLEAN.split("\n", 1)
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "header case and spaces": f' USER_ID ,"Occurred At",Event_Type,amount \n{BODY}',
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", ", "),
    "empty rows": CLEAN.replace("1.5\n", "1.5\n\n,,,\n") + "\n",
    "title": "Events, by user\n\n" + CLEAN,
    "padded title": "Events,,,\n,,,\n" + CLEAN,
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "two-line title": '"Events\nby user"\n' + CLEAN,
    "two-line title on windows": '"Events\nby user",,,\r\n,,,\r\n\r\n' + CLEAN.replace("\n", "\r\n"),
    "title with another delimiter": "Events, by user, by day\n" + CLEAN.replace(",", ";"),
    "delimiter hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "leading empty lines": "\n\n" + CLEAN,
    "two-line title after a BOM": '\ufeff"Events\nby user"\r\n' + CLEAN.replace("\n", "\r\n"),
    "mixed line endings": CLEAN.replace("\n", "\r\n", 1),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "last line of spaces": CLEAN + "   \n",
    "repeated header": CLEAN.replace("1.5\n", f"1.5\n{HEADER}\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("variant", SAVED_AS)
def test_csv_variants_give_the_same_rows(read_text, variant):
    assert read_text(SAVED_AS[variant]) == ROWS


def test_gzip_json_lines_and_other_encodings(read_text):
    assert read_text(gzip.compress(CLEAN.encode()), name="it's (1).csv.gz") == ROWS
    assert read_text("".join(json.dumps(row, default=str) + "\n" for row in ROWS), name="events.JSONL") == ROWS
    assert read_text(CLEAN.encode("utf-16"), encoding="utf-16") == ROWS
    assert read_text(CLEAN.encode("latin-1"), encoding="latin-1") == ROWS
    with pytest.raises(Exception, match="encoding"):
        read_text(CLEAN.encode("latin-1"))


def test_first_example_of_the_guide(read_text):
    page = (examples.ROOT / "docs" / "inputs.md").read_text()
    text, variables, table = re.search(r"(?s)```csv\n(.*?)```.*?```yaml\n(.*?)```.*?" + examples.TABLE, page).groups()
    variables = yaml.safe_load(variables)["vars"]
    rows = read_text(text, variables["orders_columns"], **variables["orders_format"])
    examples.assert_documented_rows(rows, examples.parse_table(table))


def test_quotes_can_be_ordinary_characters(read_text):
    rows = read_text('user_id\toccurred_at\tevent_type\n1\t2024-03-01\t"new york" hotels\n', quote="")
    assert rows[0]["event_type"] == '"new york" hotels'


@pytest.mark.parametrize(
    ("value", "sql"),
    [
        ("2024-03-01 13:30", "cast(ts as timestamp) at time zone 'Europe/Paris'"),
        ("1 March 2024 13:30", "cast(ts as timestamp) at time zone 'Europe/Paris'"),
        ("45352.5208333333", "to_timestamp(round((ts - 25569) * 86400))"),
        ("01032024 1230", "strptime(ts, '%d%m%Y %H%M')"),
        ("1 Mar 2024", "ts || ' ' || clock"),
    ],
)
def test_the_guides_mappings_for_times(read_text, tokyo_time_zone, value, sql):
    assert read_text(f"user_id,ts,clock\n1,{value},12:30\n", {"occurred_at": sql})[0]["occurred_at"] == NOON


def test_json_keeps_long_ids_offsets_and_late_keys(read_text):
    record = {"user_id": 2**63 + 1, "meta": {"at": "2024-03-01T14:30:00+02:00"}}
    lines = [json.dumps(record)] * 30_000 + [json.dumps(record | {"amount": 2})]
    rows = read_text("\n".join(lines), {"occurred_at": "meta.at"}, name="events.jsonl")
    assert rows[-1] == {"user_id": str(2**63 + 1), "occurred_at": NOON, "amount": 2.0}


def test_a_glob_joins_files_by_column_name(read, tmp_path):
    (tmp_path / "1.csv").write_text(f"{HEADER}\n{BODY.splitlines()[0]}\n")
    (tmp_path / "2.csv").write_text("Daily export\nEvent_Type;occurred_at;user_id\nbuy;2024-03-02 00:00;123\n")
    assert_same_rows(read(tmp_path / "*.csv"), ROWS, "user_id")
    (tmp_path / "3.csv").write_text("customer,occurred_at\n5,2024-03-03\n")
    with expect_error("3.csv", "'user_id'"):
        read(tmp_path / "*.csv")
    (tmp_path / "3.csv").write_text("")
    with expect_error("3.csv", "empty"):
        read(tmp_path / "*.csv")
    with expect_error("no file matches", "*.parquet"):
        read(tmp_path / "*.parquet")


@pytest.mark.parametrize("good_lines", [0, 50_000])
def test_invalid_line_is_reported_at_any_offset(read_text, good_lines):
    start = HEADER + "\n" + "1,2024-03-01,buy,1\n" * good_lines
    with expect_error("amount has 'ten'"):
        read_text(start + "1,2024-03-01,buy,ten\n", {"amount": "amount * 2"})
    for ragged in ["1,2024-03-01\n", "1,2024-03-01,buy,1,5\n"]:
        with pytest.raises(Exception, match=f"Line: {good_lines + 2}"):
            read_text(start + ragged + BODY)


def test_null_word_as_id_requires_the_nulls_setting(read_text):
    text = "user_id,occurred_at\nNA,2024-03-01\nNULL,2024-03-01\n"
    with expect_error("user_id has 'NA'", "nulls"):
        read_text(text)
    assert [row["user_id"] for row in read_text(text, nulls=["NA", "NULL"])] == [None, None]
    assert [row["user_id"] for row in read_text(text, nulls=[])] == ["NA", "NULL"]


@pytest.mark.parametrize(
    "mapping",
    [
        {"amount": 'Quantity * "Unit Price"', "position": "abs(Quantity) // 2 + 1"},
        {"amount": "case when Invoice like 'C%' then -Quantity else coalesce(Quantity, 0) end"},
        {"amount": "date_diff('second', started, ended)", "disliked": "ended > started"},
        {"event_type": "case when Quantity < 0 then 'Quantity' else left(Invoice, 1) end"},
        {"user_id": "Shop || '-' || Invoice", "disliked": "Quantity in (3, 4)"},
        {"user_id": "coalesce(Shop, Invoice)", "event_type": "dayname(started)"},
        {"event_type": "case when abs(Quantity) > 1 then Shop end", "user_id": "Shop || (Quantity + 1)"},
        {"occurred_at": "started - interval 2 hour", "amount": "1"},
        {"occurred_at": "epoch_ms(ms)", "amount": "epoch(ended - started)"},
        {"occurred_at": "to_timestamp(ms / 1000)", "event_type": "'visit'"},
    ],
)
def test_a_mapping_gives_on_csv_what_it_gives_on_parquet(read, tmp_path, mapping):
    table = duckdb.sql("""
        select *, timestamp '2024-03-01' as started, timestamp '2024-03-01 00:02:00' as ended, 1709296200123 as ms
        from (values ('007', '536', 3, 2.5::double), ('7', 'C537', -1, 1)) as t(Shop, Invoice, Quantity, "Unit Price")
    """)
    table.write_csv(str(tmp_path / "events.csv"))
    table.write_parquet(str(tmp_path / "events.parquet"))
    mapping = {"user_id": "Shop", "occurred_at": "started"} | mapping
    assert read(tmp_path / "events.csv", mapping) == read(tmp_path / "events.parquet", mapping)


def test_other_columns_of_a_text_file_take_the_kind_of_their_values(read_text):
    text = "a,b,c,d\n,id,Age,zip,member,joined,plan\n0,1,30,01234,yes,2024-03-01,3\n1,2,NA,98765,no,,pro\n"
    assert read_text(text, {"user_id": "id"}, {"user_id": "id"}, {}, others=True) == [
        {"user_id": "1", "age": 30, "zip": "01234", "member": True, "joined": date(2024, 3, 1), "plan": "3"},
        {"user_id": "2", "age": None, "zip": "98765", "member": False, "joined": None, "plan": "pro"},
    ]


def write_records(path, records):
    """Writes dicts in the format of the path's extension."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record, default=str) + "\n" for record in records))
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([records[0], *(record.values() for record in records)])


every_format = pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet"])


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize(("quoted_break", "terminator"), [("\n", "\r\n"), ("\r\n", "\n"), ("\n", "\r")])
def test_line_break_in_header_loses_no_file(read, tmp_path, quoted_break, terminator, compress):
    lines = [f'user_id,ts,"Order{quoted_break}note"', "1,2024-03-01 12:30,a", ""]
    content = terminator.join(lines).encode()
    (tmp_path / ("d1.csv.gz" if compress else "d1.csv")).write_bytes(gzip.compress(content) if compress else content)
    (tmp_path / "d2.csv").write_text("user_id,ts,order_note\n2,2024-03-01 12:30,b\n")
    rows = read(tmp_path / "d*", {"occurred_at": "ts", "event_type": "Order note"})
    assert [(row["user_id"], row["event_type"]) for row in rows] == [("1", "a"), ("2", "b")]


@every_format
def test_columns_are_matched_file_by_file(read, tmp_path, extension):
    write_records(tmp_path / f"1.{extension}", [{"user_id": 1, "ts": NOON, "event_type": "a", "unit_price": 2}])
    write_records(tmp_path / f"2.{extension}", [{"Event Type": "b", "UserID": 2, "TS": NOON, "Unit Price": 1.5}])
    assert read(tmp_path / f"*.{extension}", {"occurred_at": "ts", "amount": '2 * "Unit Price"'}) == [
        {"user_id": "1", "occurred_at": NOON, "event_type": "a", "amount": 4},
        {"user_id": "2", "occurred_at": NOON, "event_type": "b", "amount": 3},
    ]


@every_format
@pytest.mark.parametrize("sql", ["price", "2 * price", "coalesce(price, null)"])
def test_mapped_column_must_be_in_every_file(read, tmp_path, extension, sql):
    write_records(tmp_path / f"1.{extension}", [{"user_id": 1, "occurred_at": NOON, "price": 0}])
    write_records(tmp_path / f"2.{extension}", [{"user_id": 2, "occurred_at": NOON}])
    with expect_error(f"2.{extension}", "'price'", "allow_missing"):
        read(tmp_path / f"*.{extension}", {"amount": sql})
    rows = read(tmp_path / f"*.{extension}", {"amount": sql}, allow_missing=["price"])
    assert [row["amount"] for row in rows] == [0, None]


def test_optional_column_that_may_be_renamed_raises(read, tmp_path):
    write_records(tmp_path / "1.csv", [{"user_id": 1, "occurred_at": NOON, "amount": 5}])
    write_records(tmp_path / "2.csv", [{"user_id": 2, "occurred_at": NOON, "amt": 6}])
    with expect_error("2.csv", "'amount'", "amt"):
        read(tmp_path / "*.csv")


def test_json_keys_are_matched_across_records_and_files(read, tmp_path):
    first = {"user_id": 1, "occurred_at": NOON, "cart": {"price": 2}}
    write_records(tmp_path / "1.jsonl", [first, {"USER_ID": 2, "occurred_at": NOON}])
    write_records(tmp_path / "2.jsonl", [first | {"user_id": 3, "cart": None}])
    write_records(tmp_path / "3.jsonl", [])
    rows = read(tmp_path / "*.jsonl", {"amount": "cart.price"})
    assert [(row["user_id"], row["amount"]) for row in rows] == [("1", 2), ("2", None), ("3", None)]
    write_records(tmp_path / "3.jsonl", [first | {"cart": {"cost": 2}}])
    with expect_error("3.jsonl", "'cart.price'"):
        read(tmp_path / "*.jsonl", {"amount": "cart.price"})
    write_records(tmp_path / "3.jsonl", [first, {"userId": 4, "occurred_at": NOON}])
    with expect_error("3.jsonl", 'coalesce("user_id", "userId")'):
        read(tmp_path / "*.jsonl")
    rows = read(tmp_path / "3.jsonl", {"user_id": 'coalesce("user_id", "userId")'})
    assert [row["user_id"] for row in rows] == ["1", "4"]


def test_parquet_files_may_differ_in_time_type(read, tmp_path, tokyo_time_zone):
    for index, value in enumerate([NOON, NOON.replace(tzinfo=UTC), NOON.date()]):
        write_records(tmp_path / f"{index}.parquet", [{"user_id": index, "occurred_at": value}])
    expected = [NOON, NOON, datetime(2024, 3, 1, 23, 59, 59, 999999)]
    assert [row["occurred_at"] for row in read(tmp_path / "*.parquet")] == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["123456789::bigint", "1.5::float"], [123456789, 1.5]),
        (["1.2345::decimal(38, 4)", "2::decimal(38, 0)"], [1.2345, 2]),
    ],
)
def test_parquet_files_may_differ_in_numeric_type(read, tmp_path, values, expected):
    for index, value in enumerate(values):
        duckdb.sql(f"select {value} as amount").write_parquet(str(tmp_path / f"{index}.parquet"))
    assert [row["amount"] for row in read(tmp_path / "*.parquet", required={})] == expected


def test_id_rounded_in_one_parquet_file_is_rejected(read, tmp_path):
    for index, value in enumerate(["7::double", "123456789::float"]):
        duckdb.sql(f"select {value} as user_id").write_parquet(str(tmp_path / f"{index}.parquet"))
    with pytest.raises(Exception, match=r"1\.parquet.*rounded"):
        read(tmp_path / "*.parquet", required={"user_id": "id"})


@every_format
def test_directory_supplies_only_requested_columns_that_the_file_lacks(read, tmp_path, extension):
    root = tmp_path / "amount=7" / "user_id=9"
    write_records(root / "date=2024-03-01" / "event_type=a%20b" / f"a.{extension}", [{"user_id": 1, "date": NOON}])
    pattern = root / "**" / f"*.{extension}"
    expected = {"user_id": "1", "occurred_at": NOON, "event_type": "a b"}
    assert read(pattern, {"occurred_at": "date"}, others=True) == [expected]
    assert read(pattern, {"occurred_at": "date", "amount": "2 * amount"}) == [expected | {"amount": 14}]
    write_records(root / "date=2024-03-01" / "event_type=a%20b" / f"a.{extension}", [{"user_id": 1}])
    assert read(pattern, {"occurred_at": "date"}) == [expected | {"occurred_at": date(2024, 3, 1)}]


@every_format
def test_wildcard_characters_in_file_names_are_literal(read, tmp_path, extension):
    for index, name in enumerate(["orders1", "orders[1]", "orders?"]):
        write_records(tmp_path / f"{name}.{extension}", [{"user_id": index, "occurred_at": NOON, f"c{index}": 1}])
    assert sorted(row["user_id"] for row in read(tmp_path / f"*.{extension}")) == ["0", "1", "2"]
    assert [row["user_id"] for row in read(tmp_path / f"orders[1].{extension}")] == ["1"]
    assert [row["user_id"] for row in read(tmp_path / f"orders[0-9].{extension}")] == ["0"]


def test_new_file_with_the_same_layout_keeps_the_compiled_sql(db, read, tmp_path):
    compiled = set()
    for index in range(2):
        (tmp_path / f"{index}.csv").write_text(CLEAN)
        assert read(tmp_path / "*.csv") == ROWS * (index + 1)
        compiled.add(db.render("{{ trainset.read_input('events', {'user_id': 'id'}) }}"))
    assert len(compiled) == 1


@pytest.mark.parametrize(
    ("delimiter", "amounts", "is_ambiguous"),
    [
        (";", ["1.234", "950", "12.500"], True),
        (";", ["1.234"], True),
        ("\t", ["1.234", "950"], True),
        (";", ["1.234", "0.125"], False),
        ("\t", ["1.234", "12.500"], False),
        (",", ["1.234", "950"], False),
    ],
)
def test_point_that_may_separate_thousands_needs_decimal_mark(read_text, delimiter, amounts, is_ambiguous):
    text = "user_id,occurred_at,amount\n" + "".join(f"1,2024-03-01,{amount}\n" for amount in amounts)
    text = text.replace(",", delimiter)
    if is_ambiguous:
        for mapping in [None, {"amount": "2 * amount"}]:
            with expect_error("amount has '1.234'", "events.csv", "decimal_mark"):
                read_text(text, mapping)
        assert read_text(text, decimal_mark=",")[0]["amount"] == 1234
    else:
        assert read_text(text)[0]["amount"] == 1.234


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("events.csv", CLEAN + "7,2024-03-01\r\n", "starts with '7'"),
        ("events.csv", CLEAN + "7,2024-03-01,buy,1,5\r\n", "starts with '7'"),
        ("events.csv", CLEAN + '7,2024-03-01,buy,"1\r\n' + BODY, "quote that is not closed"),
        ("events.csv", CLEAN + '7,2024-03-01,"buy" now,1\r\n', "text after a closing quote"),
        ("events.csv", "user_id,occurred_at,USER_ID\n1,2024-03-01,2\n", "2 columns named 'user_id'"),
        ("events.csv", CLEAN + "1,2024-03-01,buy,ten\n", "amount has 'ten'"),
        ("events.xlsx", "PK", "workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_error_names_the_file_and_the_cause(read_text, name, text, cause):
    with expect_error(name, cause):
        read_text(text, name=name)


def test_error_lists_the_header_of_a_file_without_the_expected_names(read_text):
    with expect_error("events.csv", "Its columns are: who, when, what."):
        read_text("Report, by day\nwho;when;what\n1;2024-03-01;a,b,c,d\n")


def test_directory_as_input_suggests_a_glob(read, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    with expect_error("is a directory", f"{tmp_path}/**/*.csv"):
        read(tmp_path)


FIELDS = st.lists(st.sampled_from([*"aZé7,;|\t\"'#\\ \n", "\r\n", "日本"]), max_size=5).map("".join)


@st.composite
def csv_files(draw):
    """The records of one file from its first line on, its dialect and encoding, and its data rows."""
    extra_names = draw(st.lists(FIELDS, max_size=2))
    header = [draw(st.sampled_from(["user_id", "User ID", "USERID"])), "note", *extra_names]
    rows = draw(st.lists(st.tuples(st.from_regex(r"[0-9]{1,20}", fullmatch=True), *[FIELDS] * (len(header) - 1))))
    order = draw(st.permutations(range(len(header))))
    titles = draw(st.lists(st.sampled_from([["Orders"], ["Orders,\nby day", ""], [], [""] * len(header)]), max_size=2))
    dialect = {
        "delimiter": draw(st.sampled_from(",;\t|")),
        "lineterminator": draw(st.sampled_from(["\n", "\r\n"])),
        "quoting": draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    }
    records = titles + [[record[index] for index in order] for record in [header, *rows]]
    return records, dialect, draw(st.sampled_from(["utf-8", "utf-8-sig"])), rows


@settings(derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck))
@given(files=st.lists(csv_files(), min_size=1, max_size=2))
def test_tables_written_by_the_csv_module_are_read_back_equal(read, tmp_path_factory, files):
    directory, expected = tmp_path_factory.mktemp("csv"), []
    for index, (records, dialect, encoding, rows) in enumerate(files):
        with (directory / f"{index}.csv").open("w", newline="", encoding=encoding) as file:
            csv.writer(file, **dialect).writerows(records)
        expected += [(row[0], row[1].strip(" ") or None) for row in rows]
    actual = read(directory / "*.csv", required={"user_id": "id", "note": "text"}, optional={})
    assert Counter(tuple(row.values()) for row in actual) == Counter(expected)


def test_other_columns_take_the_kind_that_all_their_values_have(read_text):
    header = "user_id,count,late_float,late_text,late_value,postcode,flag,letters,region,discount\n"
    rows = "1,1,2,3,,10,yes,f,NA,half\n" * 3000 + "2,NA,2.5,n.a.,2024-03-01,010,no,n,EU,None\n"
    first, *_, last = read_text(header + rows, None, {"user_id": "id"}, {}, others=True)
    assert list(first.values()) == ["1", 1, 2.0, "3", None, "10", True, "f", None, "half"]
    assert list(last.values()) == ["2", None, 2.5, "n.a.", date(2024, 3, 1), "010", False, "n", "EU", "None"]
    assert (
        read_text("user_id,region\n1,NA\n2,EU\n", None, {"user_id": "id"}, {}, others=True, nulls=[])[0]["region"]
        == "NA"
    )
