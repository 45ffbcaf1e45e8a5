"""fit, apply and step: what holds whatever the steps are."""

import random
import re
from pathlib import Path

import pytest
from harness import assert_same_rows, expect_error
from recipe_harness import apply, column, fit, fit_apply, get_fitted_values, score
from sklearn.metrics import roc_auc_score

V = [{"c": c, "label": y} for c, y in zip("aaaabbbc", [1, 1, 1, 0, 0, 0, 1, 1], strict=True)]
V_OUT_OF_FOLD = pytest.approx([0.5, 0.875, 0.5, 0.875, 1 / 3, 0.625, 1 / 3, 0.75])
ENCODE = "trainset.target_encode('c', smoothing=2)"
NUMBERS = [{"x": 1.0, "y": 10}, {"x": 3.0, "y": 30}, {"x": None, "y": 20}, {"x": 50.0, "y": 0, "split": "test"}]
CENTER = """
    {% macro center_statistics(column) %}{{ return({'mean': 'avg(' ~ column ~ ')'}) }}{% endmacro %}
    {% macro center_expression(column, stats) %}{{ column }} - {{ stats.mean }}{% endmacro %}
"""
CENTER_X = "trainset.step('center', 'x', statistics=center_statistics, expression=center_expression)"


def test_each_step_is_fitted_on_the_output_of_those_before(db):
    steps = (
        "trainset.impute('x'), trainset.min_max('x', suffix='_01'), trainset.product(['x_01', 'y']), trainset.drop('y')"
    )
    rows = fit_apply(db, steps, NUMBERS)
    assert list(rows[0]) == ["id", "split", "fold", "x", "x_01", "x_01_times_y"]
    assert column(rows, "x") == [1, 3, 2, 50]
    assert column(rows, "x_01_times_y") == [0, 30, 10, 0]


def test_a_later_step_is_not_reordered_before_one_that_reads_its_column(db):
    steps = "trainset.impute('x'), trainset.product(['x', 'y']), trainset.min_max('y')"
    assert column(fit_apply(db, steps, NUMBERS), "x_times_y") == [10, 90, 40, 0]


def test_independent_steps_share_a_stage_in_any_order(db):
    steps = "trainset.impute('x'), trainset.standardize('x'), trainset.impute('y'), trainset.standardize('y')"
    fit_apply(db, steps, NUMBERS)
    sql = db.render(f"{{{{ trainset.apply(trainset.recipe([{steps}], 'label'), ref('data'), ref('state')) }}}}")
    assert "stage_2" in sql
    assert "stage_3" not in sql


def test_the_state_lists_the_fitted_statistics(db):
    fit_apply(db, f"{ENCODE}, trainset.bin_quantile('id', 2, suffix='_bin')", V)
    state = db.table("state")
    assert (
        " ".join(state[0]) == "step_number step column_name statistic keyed_by category fold position value text_value"
    )
    assert (get_fitted_values(db, "format_version"), get_fitted_values(db, "training_rows")) == ([2], [8])
    assert (get_fitted_values(db, "prior"), get_fitted_values(db, "edges")) == ([0.625], [3.5])
    encodings = {row["category"]: row["value"] for row in state if row["keyed_by"] == "c" and row["fold"] is None}
    assert encodings == pytest.approx({"a": 0.708333, "b": 0.45, "c": 0.75}, abs=1e-6)


def test_training_rows_are_encoded_out_of_fold_and_others_from_all(db):
    held_out = [{"c": c, "label": 0, "split": "test"} for c in "abz"]
    encoded = column(fit_apply(db, ENCODE, V + held_out), "c")
    assert encoded[:8] == V_OUT_OF_FOLD
    assert encoded[8:] == pytest.approx([4.25 / 6, 0.45, 0.625])


def test_a_random_label_cannot_be_predicted_from_its_encoding(db):
    rng = random.Random(0)
    rows = [{"c": rng.randrange(1000), "label": rng.randrange(2), "fold": rng.randrange(5)} for _ in range(3000)]
    encoded = fit_apply(db, ENCODE, rows)
    assert roc_auc_score(column(encoded, "label"), column(encoded, "c")) == pytest.approx(0.5, abs=0.04)


def test_weights_count_as_repeats_and_synthetic_or_unlabelled_rows_not_at_all(db):
    rows = [row | {"fold": i % 2} for i, row in enumerate(V)]
    repeated = fit_apply(db, ENCODE, rows + rows[:1] * 2)
    weighted = [row | {"sample_weight": 1 if i else 3, "is_synthetic": False} for i, row in enumerate(rows)]
    weighted += [weighted[1] | {"is_synthetic": True}, weighted[4] | {"label": None}]
    expected = column([*repeated[:8], repeated[1], repeated[4]], "c")
    assert column(fit_apply(db, ENCODE, weighted), "c") == pytest.approx(expected)


@pytest.mark.parametrize("change", [{"fold": 1}, {"label": 0}, {"c": "b"}, {"split": "test"}])
def test_other_training_rows_are_rejected(db, change):
    steps = f"trainset.group_rare('c', 1), {ENCODE}"
    fit_apply(db, steps, V)
    db.load("other", [row | change if row["id"] == 0 else row for row in db.table("data")])
    with expect_error("training rows", "scoring=true"):
        apply(db, steps, "other")
    assert len(apply(db, steps, "other", scoring=True)) == 8


def test_a_state_of_another_recipe_or_format_is_rejected(db):
    fit_apply(db, ENCODE, V)
    with expect_error("another recipe"):
        apply(db, ENCODE.replace("2", "3"))
    db.build("new_state", "select * from {{ ref('state') }} where statistic <> 'format_version'")
    db.build("state", "select * from {{ ref('new_state') }}")
    with expect_error("format version"):
        apply(db, ENCODE)


def test_a_state_from_another_engine_is_rejected_by_name(db):
    fit_apply(db, "trainset.min_max('x')", NUMBERS)
    db.load(
        "state", [row | {"text_value": "abacus"} if row["statistic"] == "engine" else row for row in db.table("state")]
    )
    with expect_error("fitted on abacus", f"applied on {db.target}"):
        apply(db, "trainset.min_max('x')")


def test_no_training_rows_fail_the_run_but_not_compilation(db):
    db.load("data", [{"x": 1.0, "split": "test"}])
    sql = db.render("{{ trainset.fit(trainset.recipe(trainset.min_max('x')), ref('data')) }}")
    with expect_error("no training rows"):
        db.rows(sql)


def test_a_state_from_a_run_with_empty_transforms_no_real_rows(db):
    db.load("data", [{"id": 0, "x": 1.0, "split": "train"}])
    db.build(
        "state", "{{ trainset.fit(trainset.recipe(trainset.min_max('x'), 'label'), ref('data').replace(limit=0)) }}"
    )
    with expect_error("--empty"):
        apply(db, "trainset.min_max('x')")


def test_stacked_trials_are_rejected_as_each_trains_on_what_another_validates(db):
    db.load("rows", [{"id": i, "x": float(i), "split": "train", "fold": i % 3} for i in range(9)])
    db.build("data", "{{ trainset.k_fold(ref('rows')) }}")
    with expect_error("3 trials", "split_trial = 0"):
        fit(db, "trainset.min_max('x')")


def test_selectors_and_descriptions_skip_sampling_columns(db):
    rows = [{"x": x, "trial": x, "split_trial": 2, "is_pseudo_label": True} for x in (3, 5)]
    result = fit_apply(db, "trainset.min_max(trainset.all_columns(exclude='id'))", rows)
    assert [list(row.values())[3:] for row in result] == [[0, 0, 2, True], [1, 1, 2, True]]
    described = db.query("{{ trainset.describe_columns(ref('data'), id='id') }}")
    assert {row["column_name"] for row in described if row["role"] == "feature"} == {"x", "trial"}


def test_sql_compiled_from_a_stale_state_is_rejected(db):
    fit_apply(db, "trainset.min_max('x')", NUMBERS)
    sql = db.render("{{ trainset.apply(trainset.recipe(trainset.min_max('x'), 'label'), ref('data'), ref('state')) }}")
    fit_apply(db, "trainset.min_max('x')", NUMBERS[1:])
    with expect_error("fitted again"):
        db.rows(sql)


def test_a_custom_step_is_covered_by_the_hash(db):
    assert column(fit_apply(db, CENTER_X, NUMBERS, macros=CENTER), "x") == [-1, 1, None, 48]
    assert len(apply(db, CENTER_X, macros=CENTER.replace(" - ", "\n    - "))) == 4
    for edited in (CENTER.replace(" - ", " + "), CENTER.replace("avg", "max")):
        with expect_error("another recipe"):
            apply(db, CENTER_X, macros=edited)


def test_group_keys_are_distinct_and_an_unseen_one_falls_back(db):
    groups = [("a|b", "c"), ("a", "b|c"), (None, "x"), ("~null", "x"), ("", "x")]
    rows = [{"g": g, "h": h, "x": 10.0 * i} for i, (g, h) in enumerate(groups)] + [{"g": "e", "h": "e", "x": None}]
    steps = "trainset.impute('x', by=['g', 'h'])"
    fit_apply(db, steps, rows)
    new = [row | {"x": None} for row in rows] + [{"g": "z", "h": "z", "x": None}]
    assert column(score(db, steps, new, {"x": "double"}), "x") == [0, 10, 20, 30, 40, 20, 20]


def test_categories_keep_their_identity_across_types(db):
    steps, big = "trainset.count_encode('c')", 2**53
    fit_apply(db, steps, [{"c": c} for c in [17850, 17850, big, big + 1, big + 1, None]])
    assert column(score(db, steps, [{"c": big}, {"c": big + 1}, {"c": None}]), "c") == [1, 2, 1]
    assert column(score(db, steps, [{"c": 17850.0}, {"c": 17850.5}]), "c") == [2, 0]
    with expect_error("'c'", "boolean", "integer"):
        score(db, steps, [{"c": True}])
    fit_apply(db, steps, [{"c": c} for c in ["00123", "00123", "123", "122.6", "x"]])
    assert column(score(db, steps, [{"c": 123}, {"c": None}]), "c") == [1, 0]


def test_selectors_skip_roles_and_are_resolved_by_fit(db):
    steps = "trainset.count_encode(trainset.text_columns()), trainset.min_max(trainset.numeric_columns(exclude='z'))"
    settings = "target='label', id='id'"
    rows = [{"c": c, "x": x, "z": 7, "label": 5} for c, x in [("a", 2), ("a", 4), ("b", 6)]]
    expected = [{"id": i, "c": c, "x": i / 2, "z": 7, "label": 5} for i, c in enumerate([1, 1, 0])]
    assert_same_rows(fit_apply(db, steps, rows, settings=settings), expected, "id")
    assert score(db, steps, [{"x": 3, "c": "b", "more": 9}], settings=settings) == [
        {"id": 0, "x": 0.25, "c": 0, "more": 9}
    ]
    assert list(fit_apply(db, "trainset.drop(trainset.all_columns('?*'))")[0]) == list(db.table("data")[0])
    assert "x" not in fit_apply(db, "trainset.drop(trainset.all_columns('X*'))")[0]


def test_quoted_names_and_extreme_numbers(db):
    rows = [{"order": x, "Unit Price": x, "größe": "a", "value": 1} for x in [1.0, 3.0, float("nan"), float("inf")]]
    steps = "trainset.standardize(['order', 'unit price'], by='größe'), trainset.count_encode('value')"
    scaled = fit_apply(db, steps, rows)
    assert column(scaled, "order") == column(scaled, "Unit Price") == [-1, 1, None, None]
    large = fit_apply(db, "trainset.standardize('x')", [{"x": 1e9 + x} for x in (1, 2, 3)])
    assert column(large, "x") == pytest.approx([-(1.5**0.5), 0, 1.5**0.5])


def test_without_a_split_every_row_trains_and_no_rows_give_no_rows(db):
    db.load("data", [{"id": 0, "x": 1}, {"id": 1, "x": 3}])
    with expect_error("'split'", "trainset.split", "split=none"):
        fit(db, "trainset.min_max('x')")
    assert column(fit_apply(db, "trainset.min_max('x')", settings="split=none"), "x") == [0, 1]
    assert score(db, "trainset.min_max('x')", [], {"id": "bigint", "x": "bigint"}, settings="split=none") == []


@pytest.mark.parametrize(
    ("steps", "change", "words"),
    [
        ("trainset.standardize('c')", {}, ["standardize", "'c'", "Cast"]),
        ("trainset.standardize('nope')", {}, ["'nope'", "Use one of"]),
        ("trainset.drop('c'), trainset.one_hot('c')", {}, ["'c'", "earlier step"]),
        ("trainset.standardize('label')", {}, ["'label'", "target"]),
        ("trainset.standardize('id', by='label')", {}, ["'label'", "target"]),
        ("trainset.flag_missing('c')", {"c_is_missing": 1}, ["'c_is_missing'", "suffix"]),
        ("trainset.standardize", {}, ["item 1", "not a step"]),
        ("trainset.step('mine', 'c', expression='c + 1')", {}, ["expression", "not a macro"]),
        (ENCODE, {"split": "TRAIN"}, ["no training rows"]),
        (ENCODE, {"fold": 0}, ["one fold"]),
        (ENCODE, {"fold": None}, ["8 training rows have no fold"]),
        (ENCODE, {"sample_weight": -1}, ["sample_weight", "negative"]),
        (ENCODE, {"label": "yes"}, ["'label'", "multiclass"]),
    ],
)
def test_invalid_arguments_are_named_in_the_error(db, steps, change, words):
    with expect_error(*words):
        fit_apply(db, steps, [row | change for row in V], {"fold": "integer"})


@pytest.mark.slow
def test_the_custom_steps_of_the_docs_in_a_project_with_a_frozen_state(new_project):
    page = (Path(__file__).parents[2] / "docs/custom-steps.md").read_text()
    files = dict(re.findall(r"^-- (\S+\.sql)\n(.*?)(?=^-- |^```)", page, re.MULTILINE | re.DOTALL))
    files = {path: sql for path, sql in files.items() if path.startswith(("macros/", "models/own_"))}
    files["models/own_state.sql"] = files["models/own_state.sql"].replace("))", "), frozen=true)")
    files["models/customers_split.sql"] = """
        select spend, 'FR' as country, 'Lyon' as city, 'train' as split
        from (select 1 as spend union all select {{ var('high') }}) as spends"""
    project = new_project({"high": 4}, files)

    def features_after(*command):
        project.dbt(*command)
        return sorted((row["spend"], row["city_is_common"]) for row in project.table("own_features"))

    project.dbt("compile")
    assert features_after("run") == [(0.25, 0), (1, 0)]
    assert features_after("run", "--vars", "high: 8") == [(0.25, 0), (2, 0)]
    assert features_after("run", "--vars", "high: 8", "--full-refresh") == [(0.125, 0), (1, 0)]


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_dbt_builds_the_churn_demo_and_its_recipe_with_empty(new_project):
    project = new_project()
    project.demo("seed", "--select=demo_activity")
    project.demo("run", "--empty", "--select=+example_churn_to_train +example_churn_to_score")
    assert project.table("example_churn_to_train") == project.table("example_churn_to_score") == []
