"""`add_labels`, which reads filled label files."""

from datetime import datetime

import pytest
from harness import expect_error

TICKETS = [
    {"id": "001", "topic": "Billing", "split": "train"},
    {"id": "002", "topic": "=refund", "split": "test"},
    {"id": "003", "topic": None, "split": "train"},
    {"id": "@4", "topic": None, "split": "train"},
    {"id": "123456789012345678", "topic": None, "split": "train"},
    {"id": "7", "topic": None, "split": "train"},
    {"id": "07", "topic": None, "split": "train"},
]


@pytest.fixture
def add_labels(db, tmp_path):
    """Writes `files`, and returns the labels that they add, by id. `{id}` in a file is the checksum of that row."""

    def add_labels(files, rows=TICKETS, label="topic", key="id", **arguments):
        db.load("rows", rows)
        call = "{{ trainset.add_labels(ref('rows'), key, label, directory, **arguments) }}"
        names = {"key": key, "label": label, "directory": str(tmp_path / "labels"), "arguments": arguments}
        checksums = {row["id"]: row["row_checksum"] for row in db.query(call, **names | {"directory": []})}
        for name, text in files.items():
            for row_id, checksum in checksums.items():
                text = text.replace(f"{{{row_id}}}", checksum or "")
            (tmp_path / "labels").mkdir(exist_ok=True)
            (tmp_path / "labels" / name).write_bytes(text.encode())
        result = db.query(call, **names)
        assert sorted((row["id"], row["split"]) for row in result) == sorted((row["id"], row["split"]) for row in rows)
        return {row["id"]: (row[label], row["label_round"]) for row in result if row["label_round"]}

    return add_labels


def create_rows(*labels):
    return [{"id": index, "y": label, "split": "train"} for index, label in enumerate([*labels, None, None])]


@pytest.mark.only("duckdb")
class TestLabelFiles:
    def test_missing_directory_and_blank_rows_add_nothing(self, add_labels):
        assert add_labels({}) == {}
        files = {"a.csv": "id,topic\n003,\n999, \n7,NA\n", "b.csv": "id,topic\n", "README.txt": "x", "~$a.xlsx": "x"}
        assert add_labels(files) == {}

    @pytest.mark.parametrize(
        "text",
        [
            "id,topic\n003,Billing\n'@4,'=refund\n",
            '\ufeffNote;Topic;ID\r\n"a;\nb"; BILLING ;3\r\n;;\r\n\r\n;=refund;@4\r\n',
            "Round 1\n\nid\ttopic\n3.0\tbilling\n@4\t'=Refund",
        ],
    )
    def test_spreadsheet_variants_give_the_same_labels(self, add_labels, text):
        assert add_labels({"a.csv": text}) == {"003": ("Billing", 1), "@4": ("=refund", 1)}

    def test_checksum_identifies_a_row_whose_id_was_rewritten(self, add_labels):
        text = "id,topic,row_checksum\n1.23457E+17,Billing,{123456789012345678}\n7,Billing,{07}\n"
        assert add_labels({"a.csv": text}).keys() == {"123456789012345678", "07"}

    def test_rounds_follow_natural_order_and_may_repeat_a_label(self, add_labels):
        files = {
            "round_10.csv": "id,topic\n7,Billing\n003,Billing\n",
            "round_2.csv": "id,topic\n7,billing\n1,Billing\n",
        }
        assert add_labels(files) == {"7": ("Billing", 1), "003": ("Billing", 2)}

    @pytest.mark.parametrize(
        ("text", "words"),
        [
            (
                'id,topic,note\n7,,"a\nb"\n\n,,\n003,Biling,\n',
                ["a.csv, row 5 (id 003)", "'Biling'", "=refund, Billing"],
            ),
            ("id,topic\n003,Billing\n3,=refund\n", ["a.csv, row 3", "a.csv, row 2 has 'Billing'"]),
            ("id,topic\n002,Billing\n", ["a.csv, row 2", "rows has '=refund'"]),
            ("id,topic\n999,Billing\n", ["a.csv, row 2 (id 999) matches no row"]),
            ("id,topic\n,Billing\n", ["a.csv, row 2 (id empty) matches no row"]),
            ("id,topic\n007,Billing\n", ["a.csv, row 2", "or several"]),
            ("id,topic\n1.23457E+17,Billing\n", ["a.csv, row 2", "matches no row"]),
            ("id,topic,row_checksum\n7,Billing,{003}\n", ["a.csv, row 2", "row_checksum"]),
            ("id,class\n7,Billing\n", ["a.csv has 0 columns named 'topic'"]),
            ("id,topic,Topic\n7,Billing,\n", ["a.csv has 2 columns named 'topic'"]),
        ],
    )
    def test_errors_name_the_file_and_row(self, add_labels, text, words):
        with expect_error(*words):
            add_labels({"a.csv": text})

    def test_workbook_is_rejected(self, add_labels):
        with expect_error("a.xlsx is not a CSV file"):
            add_labels({"a.xlsx": "x"})

    @pytest.mark.parametrize(
        ("labels", "arguments", "cells", "expected", "invalid"),
        [
            ((0, 3), {"classes": [-5]}, ("3.0", "-5"), (3, -5), "4"),
            ((True, False), {}, ("YES", "0"), (True, False), "maybe"),
            ((0.5, 2.0), {}, ("-3,25", "1e3"), (-3.25, 1000), "1,234"),
            ((1, 2), {"label_kind": "numbers"}, ("40", "7,0"), (40, 7), "1.5"),
            (("NA", "EU"), {}, ("NA", "eu"), ("NA", "EU"), "US"),
        ],
    )
    def test_cells_are_parsed_by_the_label_type(self, add_labels, labels, arguments, cells, expected, invalid):
        rows = create_rows(*labels)
        added = add_labels({"a.csv": "id;y\n2;{}\n3;{}\n".format(*cells)}, rows, "y", **arguments)
        assert added == {2: (expected[0], 1), 3: (expected[1], 1)}
        with expect_error("a.csv, row 2", f"'{invalid}'"):
            add_labels({"a.csv": f"id;y\n2;{invalid}\n"}, rows, "y", **arguments)

    def test_time_in_the_key_matches_in_any_format(self, add_labels):
        rows = [row | {"at": datetime(2024, 2, 1, 9, 30, 15)} for row in create_rows(0, 1)]
        text = "id,at,y,row_checksum\n2,1/2/24 9:30,1,{2}\n3,2024-02-01T09:30:15,0,\n"
        assert add_labels({"a.csv": text}, rows, "y", ["id", "at"]) == {2: (1, 1), 3: (0, 1)}

    def test_fingerprint_rejects_a_row_number_that_has_moved(self, add_labels):
        rows = [row | {"x": row["id"] / 2} for row in create_rows(0, 1)]
        assert add_labels({"a.csv": "id,y,row_checksum\n2,1,{2}\n"}, rows, "y", fingerprint="x") == {2: (1, 1)}
        with expect_error("a.csv, row 2", "has moved"):
            add_labels({}, [row | {"x": row["x"] + 0.5} for row in rows], "y", fingerprint="x")


def test_add_labels_reads_relations(db):
    db.load("rows", TICKETS)
    db.load("round_1", [{"id": 3, "topic": "billing"}, {"id": 7, "topic": None}])
    db.load("round_2", [{"id": "'@4", "topic": "'=refund"}])
    db.load("round_3", [{"id": "003", "topic": "=refund"}])
    result = db.query("{{ trainset.add_labels(ref('rows'), 'id', 'topic', [ref('round_1'), ref('round_2')]) }}")
    labels = {row["id"]: (row["topic"], row["label_round"]) for row in result if row["topic"]}
    assert labels == {"001": ("Billing", 0), "002": ("=refund", 0), "003": ("Billing", 1), "@4": ("=refund", 2)}
    with expect_error("round_3 (id 003)", "round_1 has 'Billing'"):
        db.query("{{ trainset.add_labels(ref('rows'), 'id', 'topic', [ref('round_1'), ref('round_3')]) }}")
    with expect_error("round_1 (id 3)", "no row of round_3_split"):
        db.load("round_3_split", TICKETS[:2])
        db.query("{{ trainset.add_labels(ref('round_3_split'), 'id', 'topic', ref('round_1')) }}")


def test_split_by_time_takes_its_boundaries_from_labelled_rows(db):
    db.load("rows", [{"id": d, "at": datetime(2024, 1, d), "y": d % 2 if 2 < d < 13 else None} for d in range(1, 31)])
    result = db.query("{{ trainset.split(ref('rows'), 'id', time='at', label='y') }} order by id")
    assert [row["split"] for row in result] == ["train"] * 10 + ["validation"] + ["test"] * 19
