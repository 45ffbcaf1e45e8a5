"""The churn pipeline under dbt, loaded in batches, beside a project that rebuilds it in full."""

import json
import random

import churn_reference as reference
import pytest
from churn_reference import day
from harness import assert_same_rows

pytestmark = pytest.mark.slow
SETTINGS = {"period": "7d", "lookback": "14d", "windows": ["3d", "all"], "cutoffs": {"from": str(day(28))}}
MEASURES = {
    "fees": {"measure": "count_distinct", "column": "fee"},
    "mean_fee": {"measure": "mean", "column": "fee"},
    "kind": {"measure": "last", "column": "event_type"},
}
SELECT = ["--select", "+churn_training_set", "+churn_scoring_set"]


def test_batches_and_a_killed_run_end_as_a_full_rebuild(new_project):
    nightly, full = new_project(), new_project()
    for project in (nightly, full):
        settings = SETTINGS | {"incremental": project is nightly, "measures": MEASURES}
        project.set_vars(
            {
                "trainset_activity": "{{ source('raw', 'log').render() }}",
                "trainset_churn": settings,
                "trainset_activity_extra_columns": {"fee": "amount * 2"},
                "trainset_customers": f"{project.schema}.plans",
            }
        )
        project.write(
            {"models/raw.yml": f"sources: [{{name: raw, schema: {project.schema}, tables: [{{name: log}}]}}]"}
        )

    rng, waiting, log = random.Random(0), reference.random_log(3), []
    plans = []
    for today, killed_at in [(50, None), (51, None), (60, "int_churn_history"), (71, None)]:
        batch = [e for e in waiting if e["occurred_at"] and e["occurred_at"] < day(today) and rng.random() < 0.97]
        waiting = [event for event in waiting if event not in batch]
        log += [event | {"loaded_at": day(today)} for event in batch + batch[-3:]]
        plans += [{"user_id": f"u{n}", "plan": f"p{today}", "valid_from": day(today - n)} for n in range(20)]
        for project in (nightly, full):
            project.load("plans", plans)
            project.load("log", log, {"user_id": "text", "occurred_at": "timestamp"})
        if killed_at:
            nightly.kill_at(killed_at, "run", *SELECT)
        nightly.dbt("run", *SELECT)
        full.dbt("run", *SELECT)

        for model in ("churn_labels", "churn_training_set", "churn_scoring_set"):
            assert_same_rows(nightly.table(model), full.table(model), ["user_id", "cutoff_at"])
        for model in ("int_churn_history", "int_churn_category_rates"):
            assert nightly.results()[model]["message"].startswith("REPAIRED") == (today > 50)

    # Any other parent would rebuild the splits and the training set on days with no new label.
    parent_ids = json.loads((nightly.scratch.path / "target/manifest.json").read_text())["parent_map"]
    assert parent_ids["model.trainset.int_churn_splits"] == ["model.trainset.churn_labels"]
