"""Users freeze a state under a deployed model, so each release must apply the states of those before it.

The files `frozen/format_1*.json` hold states that commit 8811226 wrote for generated rows, and the values that it gave.
`frozen/format_2_steps.json` holds the same recipes in format 2. None is regenerated: a new format gets a new file.
"""

import json
import re
from pathlib import Path

import pytest
from harness import MACRO, assert_same_rows, expect_error
from recipe_harness import apply, column, fit, recipe_text, score
from test_recipes import CENTER

pytestmark = pytest.mark.only("duckdb")

FROZEN = Path(__file__).parent / "frozen"
SCORING_FIXTURE = json.loads((FROZEN / "format_1.json").read_text())
STEP_FIXTURES = {version: json.loads((FROZEN / f"format_{version}_steps.json").read_text()) for version in (1, 2)}
PCA_FIXTURE = json.loads((FROZEN / "format_2_pca.json").read_text())
CASES = STEP_FIXTURES[1]["cases"]


def load_state(db, state):
    types = SCORING_FIXTURE["state_columns"]
    db.load("state", [dict(zip(types, row, strict=True)) for row in state], types)


def load_case(db, name, version=1):
    """Loads the tables `data` and `state`, and returns the case's steps as Jinja."""
    columns, case = STEP_FIXTURES[1]["columns"], STEP_FIXTURES[version]["cases"][name]
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    db.load("data", rows, STEP_FIXTURES[1]["types"])
    load_state(db, case["state"])
    return ", ".join(case["steps"])


def test_format_1_state_scores_new_rows_as_when_fitted(db):
    load_state(db, SCORING_FIXTURE["state"])
    scored = score(db, ", ".join(SCORING_FIXTURE["steps"]), SCORING_FIXTURE["rows"])
    assert list(scored[0]) == list(SCORING_FIXTURE["scored"][0])
    assert scored == [pytest.approx(row) for row in SCORING_FIXTURE["scored"]]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("version", STEP_FIXTURES)
def test_stored_state_gives_the_values_that_it_gave_when_fitted(db, version, name):
    """A step whose values change must increase its `version`, or keep its expression for the states that exist."""
    rows = apply(db, load_case(db, name, version), macros=CENTER)
    assert_stored_values(db, rows, STEP_FIXTURES[version]["cases"][name])


def test_stored_pca_state_gives_the_values_that_it_gave_when_fitted(db):
    load_state(db, PCA_FIXTURE["state"])
    scored = score(db, ", ".join(PCA_FIXTURE["steps"]), PCA_FIXTURE["rows"], {"vector": "double[]"})
    assert_same_rows(scored, PCA_FIXTURE["scored"], "id", 1e-12)


def assert_stored_values(db, rows, case):
    assert list(rows[0]) == case["column_names"]
    inputs = {row["id"]: row for row in db.table("data")}
    for column_name in rows[0]:
        expected = case["changed_columns"].get(column_name) or [inputs[row["id"]][column_name] for row in rows]
        assert column(rows, column_name) == [
            pytest.approx(value, rel=1e-12, abs=0) if isinstance(value, float) else value for value in expected
        ], column_name


def test_states_are_portable_between_dbt_1_and_v2(db, new_v2_project):
    project = new_v2_project(files={"macros/center.sql": "\n".join(MACRO.findall(CENTER))})
    steps_by_name = {name: load_case(db, name, version=2) for name in CASES}
    tables = {"data": (db.table("data"), STEP_FIXTURES[1]["types"])}
    models = {}
    for name, steps in steps_by_name.items():
        recipe = recipe_text(steps)
        models[f"{name}_state"] = f"trainset.fit({recipe}, ref('data'))"
        for version, fixture in STEP_FIXTURES.items():
            types = SCORING_FIXTURE["state_columns"]
            rows = [dict(zip(types, row, strict=True)) for row in fixture["cases"][name]["state"]]
            tables[f"{name}_state_{version}"] = (rows, types)
            models[f"{name}_{version}"] = f"trainset.apply({recipe}, ref('data'), ref('{name}_state_{version}'))"
    for name, (rows, types) in tables.items():
        project.load(f"raw_{name}", rows, types)
        project.write({f"models/{name}.sql": f"select * from {project.qualified(f'raw_{name}')}"})
    project.write({f"models/{name}.sql": f"{{{{ {call} }}}}" for name, call in models.items()})
    project.dbt("run")

    for name, steps in steps_by_name.items():
        for version, fixture in STEP_FIXTURES.items():
            rows = sorted(project.table(f"{name}_{version}"), key=lambda row: row["id"])
            assert_stored_values(db, rows, fixture["cases"][name])
        fit(db, steps, macros=CENTER)
        expected_values = {tuple(row.values())[:8]: (row["value"], row["text_value"]) for row in db.table("state")}
        values = {tuple(row.values())[:8]: (row["value"], row["text_value"]) for row in project.table(f"{name}_state")}
        assert values == expected_values


def test_stored_states_cover_every_step():
    steps = {file.stem for file in FROZEN.parents[2].glob("macros/recipes/steps/[a-z]*.sql")}
    calls = " ".join(call for case in [*STEP_FIXTURES[2]["cases"].values(), PCA_FIXTURE] for call in case["steps"])
    assert steps - set(re.findall(r"trainset\.(\w+)\(", calls)) == set()


def test_format_1_group_by_target_needs_no_fold(db):
    steps = load_case(db, "group_by_target")
    db.rewrite("data", "select id, city from {}")
    assert column(apply(db, steps), "city_0") == CASES["group_by_target"]["changed_columns"]["city_0"]


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("scalers", "robust_scale", "standardize", ["step 3", "is robust_scale"]),
        ("scalers", "['x', 'noisy', 'blank']", "['x', 'noisy']", ["step 1", "reads x, noisy"]),
        ("scalers", "by='country'", "by='city'", ["step 2", "by city"]),
        ("scalers", "by='country', ", "", ["step 2", "does not use", "by country"]),
        ("scalers", "'_robust'", "'_robust', by='city'", ["step 3", "needs", "by city"]),
        ("scalers", ", trainset.drop_outliers('n', limits=[1, none])", "", ["8 steps"]),
        ("text", "['month'])", "['month']), trainset.drop('x')", ["step 7", "no column"]),
        ("text", "['month'])", "['month']), trainset.drop_constant()", ["step 7", "no such step"]),
        ("selection", "drop_sparse()", "drop_sparse(trainset.text_columns())", ["step 1", "does not select"]),
        ("categories", "impute('x', ", "impute('x', 'median', ", ["step 7", "'median'"]),
        ("encoders", "toward='country', ", "", ["step 2", "'encoding'"]),
        ("encoders", "'_code'", "'_code', order=['Lyon']", ["step 5", "'code'"]),
        ("encoders", "count_encode('single'", "count_encode('single', share=true", ["step 7", "'all_n'"]),
    ],
)
def test_format_1_state_is_rejected_for_another_recipe(db, name, old, new, words):
    steps = load_case(db, name)
    assert old in steps
    with expect_error("another recipe", "--full-refresh", *words):
        apply(db, steps.replace(old, new))


@pytest.mark.parametrize(
    ("name", "statistic"),
    [("categories", "categories"), ("encoders", "encoding"), ("scalers", "scale"), ("text", "words")],
)
def test_format_1_state_is_rejected_without_a_required_statistic(db, name, statistic):
    steps = load_case(db, name)
    db.rewrite("state", f"select * from {{}} where statistic <> '{statistic}'")
    with expect_error(f"'{statistic}'", "lacks"):
        apply(db, steps)


def test_format_1_state_of_unversioned_steps_is_rejected_after_an_edit(db):
    with expect_error("another recipe"):
        apply(db, load_case(db, "custom"), macros=CENTER.replace(" - ", " + "))
