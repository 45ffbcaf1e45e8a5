from math import log

import pytest
from harness import assert_same_rows, expect_error

COMPARE = "{{ trainset.compare_distributions(ref(name), ref('whole'), dimensions, weight) }}"


def load(db, name, counts):
    db.load(name, [{"kind": kind} for kind, count in counts.items() for _ in range(count)], {"kind": "text"})


def compare(db, dimensions, name="part", weight=None):
    return db.query(COMPARE, name=name, dimensions=dimensions, weight=weight)


def test_shares_and_index_with_null_and_missing_values(db):
    load(db, "whole", {"a": 5, None: 3, "null": 2})
    load(db, "part", {"a": 3, None: 1})
    index = 0.25 * log(0.75 / 0.5) - 0.05 * log(0.25 / 0.3) - 0.2 * log(0.0001 / 0.2)
    names = ["value", "reference_rows", "sample_rows", "reference_share", "sample_share"]
    shares = [("a", 5, 3, 0.5, 0.75), (None, 3, 1, 0.3, 0.25), ("null", 2, 0, 0.2, 0.0)]
    expected = [dict(zip(names, row, strict=True), dimension="kind", stability_index=index) for row in shares]
    assert_same_rows(compare(db, ["kind"]), expected, "value")


def test_floats_are_cut_at_the_deciles_of_the_reference(db):
    db.load("whole", [{"price": n + 0.5} for n in range(100)])
    db.load("part", [{"price": price} for price in [-3.0, 9.5, 9.6, 500.0]])
    rows = compare(db, {"price": "price", "cheap": "price < 10"})
    deciles = {row["value"]: row for row in rows if row["dimension"] == "price"}
    assert [row["reference_rows"] for row in deciles.values()] == [10] * 10
    assert [deciles[f"decile {n:02}"]["sample_rows"] for n in (1, 2, 10)] == [2, 1, 1]
    assert {row["value"]: row["sample_rows"] for row in rows if row["dimension"] == "cheap"} == {"true": 3, "false": 1}


def test_reweighting_restores_the_shares(db):
    load(db, "whole", {"a": 2, "": 4, None: 4})
    load(db, "part", {"a": 3, "": 1, None: 2})
    db.build("weighted", "{{ trainset.reweight(ref('part'), ref('whole'), 'kind') }}")
    weights = [row["sample_weight"] for row in db.table("weighted")]
    assert sorted(weights) == pytest.approx([0.4, 0.4, 0.4, 1.2, 1.2, 2.4])
    assert compare(db, "kind", "weighted", "sample_weight")[0]["stability_index"] == pytest.approx(0)


def test_reweighting_rejects_tables_with_nothing_in_common(db):
    load(db, "whole", {"a": 2})
    load(db, "part", {"b": 3})
    with expect_error("coarser"):
        db.query("{{ trainset.reweight(ref('part'), ref('whole'), 'kind') }}")


@pytest.mark.parametrize(("part", "failures"), [({"a": 5, "b": 4}, 0), ({"a": 9, "b": 1}, 1), ({}, 1)])
def test_the_generic_test_fails_past_its_threshold(db, part, failures):
    load(db, "whole", {"a": 5, "b": 5})
    load(db, "part", part)
    assert len(db.query("{{ trainset.test_stable_distribution(ref('part'), ref('whole'), ['kind']) }}")) == failures
