"""Position propensities and their weights, on simulated logs whose true propensities are known."""

import pytest
from harness import expect_error
from search_harness import LOGS, load_pipeline
from test_search_logs import LogBuilder

from trainset.simulate.search import simulate


def build_inputs(propensities=(1.0, 0.5, 0.05)):
    """Too few searches for an estimate. Each has one click, on the position that its index gives."""
    log = LogBuilder()
    for index in range(30):
        log.start_scenario("u")
        log.add_search(str(index))
        log.add_click(str(index), "ABC"[index % 3], 5, 40)
    for row in log.inputs["impressions"]:
        row["propensity"] = propensities[row["position"] - 1]
    return log.inputs


@pytest.mark.slow
def test_logged_propensities_give_each_search_a_clipped_weight(db, monkeypatch):
    inputs = build_inputs()
    inputs["clicks"].append(inputs["clicks"][3] | {"item_id": "B"})
    model = load_pipeline(db, monkeypatch, inputs, windows=["1d"], propensity_weights=True)
    weights = {(row["search_id"], row["sample_weight"]) for row in model("search_training_set")}
    assert {pair for pair in weights if int(pair[0]) < 4} == {("0", 1), ("1", 2), ("2", 10), ("3", 1.5)}
    columns = {row["column_name"]: row for row in model("search_training_set_columns")}
    assert (columns["propensity"]["role"], columns["propensity"]["is_propensity"]) == ("other", True)


@pytest.mark.slow
@pytest.mark.parametrize(("propensity", "words"), [(None, "cannot be estimated"), (0.0, "above 0")])
def test_an_unknown_or_invalid_propensity_raises_an_error(db, monkeypatch, propensity, words):
    model = load_pipeline(db, monkeypatch, build_inputs((1.0, 0.5, propensity)), propensity_weights=True)
    with expect_error(words, "trainset_impressions_columns"):
        model("int_search_propensity_weights")


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_estimates_match_the_simulator_and_ignore_held_out_rows(db, monkeypatch):
    model = load_pipeline(db, monkeypatch, {name: [{"unused": 0}] for name in LOGS}, propensity_weights=True)
    for name, table in simulate(200_000, position_bias=1.0).items():
        if name in LOGS:
            db.warehouse.write(f"raw_{name}", table)
            user_id = "replace (cast(user_id as text) as user_id, cast(search_id as text) as search_id)"
            columns = user_id if name == "searches" else "replace (cast(search_id as text) as search_id)"
            db.execute(f"create or replace table stg_search_{name} as select * {columns} from raw_{name}")
    rows = model("search_propensities")
    estimates = {row["position"]: row["propensity"] for row in rows}
    assert estimates == pytest.approx({position: 1 / position for position in range(1, 11)}, rel=0.12)

    # The engine ranks relevant items higher, so plain click rates fall faster than the propensities.
    [first, last] = db.rows("""select avg(sign(label)) as rate from search_labels
        where position in (1, 10) group by position order by position""")
    assert last["rate"] / first["rate"] < 0.85 * estimates[10]

    pairs = sorted(
        (row["position"], row["other_position"], row["weight"]) for row in model("int_search_position_pairs")
    )
    db.execute("""update search_labels set label = 3 where search_id in
        (select search_id from int_search_splits where split is distinct from 'train')""")
    changed = db.query("""{{ trainset._render_position_pairs(
        ref('search_labels'), ref('int_search_requests'), ref('int_search_splits')
    ) }} order by 1, 2""")
    assert [row["weight"] for row in changed] == pytest.approx([weight for *_, weight in pairs])
