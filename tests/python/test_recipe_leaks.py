"""No step turns a row's own label, or a declared outcome, into a feature."""

import numpy as np
import pandas as pd
import pytest
from harness import expect_error
from recipe_harness import column, fit_apply
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score


def make_random_label_rows(row_count=4000, category_count=1000):
    rng = np.random.default_rng(0)
    columns = {"c": category_count, "g": 20, "label": 2, "fold": 5, "x": 100}
    return pd.DataFrame({name: rng.integers(count, size=row_count) for name, count in columns.items()}).to_dict(
        "records"
    )


@pytest.mark.parametrize(
    "steps",
    [
        "trainset.group_by_target('c', suffix='_out')",
        "trainset.group_by_target('c', smoothing=0, suffix='_out'), trainset.one_hot('c_out')",
        "trainset.group_by_target('c', suffix='_out'), trainset.woe_encode('c_out')",
        "trainset.cross(['c', 'g'], name='pair'), trainset.group_by_target('pair', suffix='_out')",
        "trainset.target_encode('c', toward='g', suffix='_out'), trainset.bin_tree('c_out')",
        "trainset.woe_encode('c', suffix='_woe_out'), trainset.odds_ratio_encode('c', suffix='_odds_out')",
        "trainset.bin_tree('x', monotonic='increasing', by='c', suffix='_out')",
        "trainset.bin_chimerge('x', threshold=1, max_bins=4, by='c', suffix='_out'), trainset.cross(['c', 'x_out']), "
        "trainset.target_encode('c_x_x_out')",
    ],
)
def test_a_random_label_cannot_be_predicted_through_rare_categories(db, steps):
    result = pd.DataFrame(fit_apply(db, steps, make_random_label_rows()))
    features = result.filter(like="_out")
    scores = LogisticRegression().fit(features, result.label).decision_function(features)
    assert roc_auc_score(result.label, scores) < 0.55


def test_group_by_target_groups_a_training_row_by_the_other_folds(db):
    rows = [{"c": c, "label": label, "fold": fold} for c, label in [("low", 0), ("high", 1)] for fold in [0, 1] * 10]
    rows += [{"c": "mixed", "label": fold, "fold": fold} for fold in (0, 1)]
    groups = column(fit_apply(db, "trainset.group_by_target('c', max_groups=2, smoothing=0)", rows), "c")
    assert groups == [0] * 20 + [1] * 20 + [1, 0]
    db.rewrite("data", "select id, split, c, label from {}")
    with expect_error("'fold'", "trainset.split"):
        fit_apply(db, "trainset.group_by_target('c')")


def test_an_encoding_cannot_be_scaled_within_its_own_category(db):
    steps = (
        "trainset.target_encode('c', suffix='_mean'), trainset.log1p('c_mean'), trainset.standardize('c_mean', by='{}')"
    )
    with expect_error("'c_mean'", "own label"):
        fit_apply(db, steps.format("c"), make_random_label_rows(40, 5))
    assert len(fit_apply(db, steps.format("g"))) == 40


@pytest.mark.slow
def test_declared_outcomes_are_not_selected_and_do_not_become_features(new_project):
    def make_fit(steps):
        return f"{{{{ trainset.fit(trainset.recipe([{steps}], split=none), ref('joined')) }}}}"

    selected = "trainset.min_max(trainset.numeric_columns(), suffix='_01'), trainset.log1p('revenue')"
    rejected = {
        "suffixed": "trainset.log1p('revenue', suffix='_log')",
        "encoded": "trainset.log1p('revenue'), trainset.one_hot('revenue')",
        "combined": "trainset.quotient('x', 'revenue')",
        "grouped": "trainset.standardize('x', by='churned')",
    }
    files = {f"models/{name}.sql": make_fit(steps) for name, steps in (rejected | {"selected": selected}).items()}
    files["models/joined.sql"] = "select * from {{ ref('labeled') }}"
    files["models/labeled.sql"] = """
        {{ config(meta={'trainset_role_churned': 'label', 'trainset_role_revenue': 'other', 'trainset_role_k': 'id'}) }}
        select 1 as k, 2 as x, 0 as churned, 5 as revenue"""
    project = new_project(files=files)
    output = project.dbt("run", check=False).stdout
    inputs = {
        (row["step"], row["column_name"]) for row in project.table("selected") if row["statistic"] == "input_type"
    }
    assert inputs == {("min_max", "x"), ("log1p", "revenue")}
    for name in ("revenue_log", "revenue_1_", "x_per_revenue", "x'"):
        assert f"the column '{name}" in output
    assert "ERROR=4" in output
    assert "which labeled declares with the role other" in output
