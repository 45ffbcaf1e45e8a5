"""Deployments in separate dbt projects, from one day to the next."""

import json
import sys
from datetime import datetime, timedelta

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from trainset.deploy.dbt_models import Target, render_performance
from trainset.deploy.pins import list_label_rules
from trainset.deploy.project_files import is_users_file, write_generated_file

START = datetime(2024, 1, 1)
CHANNELS = ["{{ 1 / 0 }}", "l'app", "web"]
LOAN_FILES = {
    "models/sources.yml": json.dumps(
        {
            "sources": [
                {"name": "raw", "schema": "{{ target.schema }}", "tables": [{"name": "loans"}, {"name": "visits"}]}
            ]
        }
    ),
    "macros/features.sql": """
        {% macro bank() %}{{ return(trainset.entity_set(
            [trainset.entity('loans', source('raw', 'loans'), key='loan_id', static=true,
                            ignore=['defaulted', 'applied_at', 'income', 'channel', 'region']),
             trainset.entity('visits', source('raw', 'visits'), time='visited_at')],
            [trainset.link('visits.loan_id', 'loans')]
        )) }}{% endmacro %}
        {% macro synthesis(spine) %}{{ return({
            'entity_set': bank(), 'target': 'loans', 'spine': spine, 'as_of': 'applied_at', 'depth': 1,
            'top': var('top', 1), 'transforms': [],
        }) }}{% endmacro %}
        {% macro steps() %}{{ return(trainset.recipe(
            [trainset.standardize('income'), trainset.target_encode('region')], target='defaulted', id='loan_id'
        )) }}{% endmacro %}
    """,
    "models/labelled.sql": "select * from {{ source('raw', 'loans') }} where defaulted is not null",
    "models/pending.sql": "select * from {{ source('raw', 'loans') }} where defaulted is null",
    "models/samples.sql": "{{ trainset.split(ref('labelled'), key='loan_id') }}",
    "models/plan.sql": "{{ trainset.synthesis_plan(**synthesis(ref('samples'))) }}",
    "models/features.sql": "{{ trainset.synthesize(plan=ref('plan'), **synthesis(ref('samples'))) }}",
    "models/pending_features.sql": "{{ trainset.synthesize(plan=ref('plan'), **synthesis(ref('pending'))) }}",
    "models/state.sql": "{{ trainset.fit(steps(), ref('features')) }}",
    "models/loans_training_set.sql": "{{ trainset.apply(steps(), ref('features'), ref('state')) }}",
    "models/loans_scoring_set.sql": (
        "{{ trainset.apply(steps(), ref('pending_features'), ref('state'), scoring=true) }}"
    ),
    "models/loans_training_set_columns.sql": (
        "{{ trainset.describe_columns(ref('loans_training_set'), label='defaulted', id=['loan_id', 'applied_at'], "
        "feature='channel') }}"
    ),
}


def run_trainset(project, *arguments, check=True):
    return project.scratch.run_command([sys.executable, "-m", "trainset", *arguments], check)


def read_sorted(project, name):
    return sorted(project.table(name), key=str)


def load_loans(project, day):
    """200 labelled loans, then 50 a day, which are labelled on the next day. Later visits are to another page."""
    random, loans, visits = np.random.default_rng(0), [], []
    for loan_id in range(200 + 50 * day):
        batch, income, channel = max(loan_id // 50 - 3, 0), float(random.normal()), CHANNELS[random.integers(3)]
        defaulted = int(income + 2 * (channel == CHANNELS[0]) + random.normal() > 0.7)
        loans.append(
            {"loan_id": loan_id, "applied_at": START + timedelta(days=batch), "income": income, "channel": channel}
            | {"region": f"r{random.integers(4)}", "defaulted": defaulted if batch < day else None}
        )
        pages = ["help"] * 9 if batch else ["rates"] * int(random.integers(3))
        visits += [
            {"loan_id": loan_id, "visited_at": START - timedelta(hours=1 + n), "page": p} for n, p in enumerate(pages)
        ]
    project.load("loans", loans)
    project.load("visits", visits)


def check_daily_runs(project):
    load_loans(project, day=1)
    project.dbt("run")
    run_trainset(project, "baseline", "loans_training_set")
    assert "Pinned: plan, state" in run_trainset(project, "deploy", "loans_training_set").stdout
    fitted = [read_sorted(project, name) for name in ("plan", "state")]
    project.dbt("run", "--select", "loans_scores+")
    first_day = read_sorted(project, "loans_score_log")
    assert len(first_day) == 50 and not project.table("loans_performance")

    # Neither new rows nor a full refresh changes the pins or the logged rows.
    load_loans(project, day=2)
    project.dbt("run", "--full-refresh")
    assert [read_sorted(project, name) for name in ("plan", "state")] == fitted
    log = read_sorted(project, "loans_score_log")
    assert len(log) == 100 and all(row in log for row in first_day)
    labels = {row["loan_id"]: row["defaulted"] for row in project.table("labelled")}
    (performance,) = project.table("loans_performance")
    expected = roc_auc_score([labels[row["loan_id"]] for row in first_day], [row["probability"] for row in first_day])
    assert performance["applied_at"] == START + timedelta(days=1)
    assert performance["auc"] == pytest.approx(expected) and expected > 0.7

    project.dbt("run", "--empty", "--select", "loans_scores+")
    refit = project.dbt("run", "--full-refresh", "--select", "state+", check=False)
    assert refit.returncode and "state was fitted again" in refit.stdout
    assert not project.table("loans_scores") and read_sorted(project, "loans_score_log") == log

    run_trainset(project, "deploy", "loans_training_set")
    project.dbt("run", "--select", "state+")
    redeployed = read_sorted(project, "loans_score_log")
    assert len(redeployed) == 150 and all(row in redeployed for row in log)
    project.dbt("run", "--select", "loans_scores+")
    assert read_sorted(project, "loans_score_log") == redeployed
    replanned = project.dbt("run", "--select", "loans_scores", "--vars", "{top: 2}", check=False)
    assert replanned.returncode and "the arguments of plan have changed" in replanned.stdout

    path = project.path / "models/deployed/loans/loans_scores.sql"
    path.write_text(edited := path.read_text() + "\nlimit 5\n")
    rejected = run_trainset(project, "deploy", "loans_training_set", check=False)
    assert rejected.returncode and "loans_scores.sql" in rejected.stdout and path.read_text() == edited


@pytest.mark.slow
@pytest.mark.only("postgres")
def test_own_set_keeps_its_pins_and_its_log(new_project):
    check_daily_runs(new_project(files=LOAN_FILES))


def test_own_set_on_dbt_v2(new_v2_project):
    check_daily_runs(new_v2_project(files=LOAN_FILES))


def simulate_activity():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {"user_id": f"u{user}", "occurred_at": START + timedelta(days=day, hours=9), "event_type": CHANNELS[day % 3]}
        for user in range(150)
        for day in np.flatnonzero(random.random(90) < 0.03 + user / 800).tolist()
    )


def check_churn_runs(project):
    activity = simulate_activity()
    activity.to_parquet(project.path / "activity.parquet")

    def run_day(day, period, *selection, check=True):
        settings = {"period": period, "cutoffs": 3, "windows": ["7d", "all"], "split": "hash"}
        settings["observed_until"] = str((START + timedelta(days=day)).date())
        project.set_vars({"trainset_activity": "activity.parquet", "trainset_churn": settings})
        return project.dbt("run", "--select", *selection, check=check)

    run_day(60, "7d", "+churn_scoring_set", "+churn_training_set_columns")
    run_trainset(project, "baseline", "churn_training_set")
    run_trainset(project, "deploy", "churn_training_set")
    run_day(60, "7d", "churn_scores+")
    changed = run_day(70, "10d", "+churn_scores+", "+churn_training_set_columns", check=False)
    assert (
        changed.returncode and 'trainset_churn.period is "10d", and the model was trained with "7d"' in changed.stdout
    )
    assert {row["cutoff_at"] for row in project.table("churn_score_log")} == {START + timedelta(days=60)}

    # The first version is still measured against its own period, on a day that is no training cutoff.
    run_day(69, "10d", "+churn_scoring_set", "+churn_training_set_columns")
    run_trainset(project, "deploy", "churn_training_set")
    run_day(69, "10d", "churn_scores+")
    (performance,) = project.table("churn_performance")
    log, cutoff = pd.DataFrame(project.table("churn_score_log")), performance["cutoff_at"]
    scored = log[log.cutoff_at == cutoff]
    returned = activity[activity.occurred_at.between(cutoff, cutoff + timedelta(days=7))]
    churned = ~scored.user_id.isin(returned.user_id)
    assert log.model_version.nunique() == 2 and performance["row_count"] == len(scored)
    assert performance["label_rate"] == pytest.approx(churned.mean())
    assert performance["auc"] == pytest.approx(roc_auc_score(churned, scored.probability))


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_churn_rejects_another_period_and_measures_each_version_by_its_own(new_project):
    check_churn_runs(new_project())


def test_churn_on_dbt_v2(new_v2_project):
    check_churn_runs(new_v2_project())


VISITOR_FILES = {
    "models/events.sql": "select * from 'activity.parquet'",
    "models/visitor_labels.sql": """{{ trainset.churn_by_window(
        ref('events'), 'occurred_at', 'user_id', period=var('period', '7d'), observed_until=var('until'), cutoffs=2
    ) }}""",
    "models/visitor_training_set.sql": """{{ trainset.window_features(
        ref('visitor_labels'), 'cutoff_at', ref('events'), 'occurred_at', 'user_id', '21d', {'events': trainset.count()}
    ) }}""",
    "models/visitor_training_set_columns.sql": (
        "{{ trainset.describe_columns(ref('visitor_training_set'), label='churned', id=['user_id', 'cutoff_at']) }}"
    ),
    "models/visitor_scoring_set.sql": """
        select user_id, timestamp '2024-03-01' as cutoff_at, count(*) as events_21d
        from {{ ref('events') }} where occurred_at between '2024-02-09' and '2024-03-01' group by user_id
    """,
}


def test_own_label_rule_is_pinned_and_labels_a_day_that_is_no_cutoff(new_v2_project):
    project = new_v2_project(files=VISITOR_FILES)
    activity = simulate_activity()
    activity.to_parquet(project.path / "activity.parquet")
    project.set_vars({"until": "2024-03-01"})
    project.dbt("run")
    rows = pd.DataFrame(project.table("visitor_training_set"))
    booster = lightgbm.train(
        {"objective": "binary", "verbose": -1}, lightgbm.Dataset(rows[["events_21d"]], rows.churned), 5
    )
    booster.save_model(project.path / "model.txt")
    run_trainset(project, "deploy", "visitor_training_set", "--model", "model.txt")
    project.set_vars({"until": "2024-03-10"})  # the training cutoffs are 25 February and 3 March
    project.dbt("run")

    (performance,) = project.table("visitor_performance")
    scored = pd.DataFrame(project.table("visitor_scoring_set"))
    churned = ~scored.user_id.isin(activity[activity.occurred_at.between("2024-03-01", "2024-03-08")].user_id)
    assert performance["auc"] == pytest.approx(roc_auc_score(churned, booster.predict(scored[["events_21d"]])))
    changed = project.dbt("run", "--select", "visitor_scores", "--vars", "{period: 14d}", check=False)
    assert changed.returncode and "the label of model.scratch.visitor_labels has changed" in changed.stdout


@pytest.mark.only("duckdb")
def test_performance_skips_a_version_with_another_label_rule():
    def build_target(label_actions="{}", session_gap='"30m"', window="7d"):
        settings = {"click_window": '"2h"', "label_actions": label_actions, "session_gap": session_gap}
        pins = {
            "model.trainset.settings": {"settings": {f"trainset_search.{k}": v for k, v in settings.items()}},
            "model.shop.labels": {"labels": {"trainset_window_label": window}},
        }
        return Target("label", None, "search_id", declared_rule=list_label_rules(pins))

    history = {
        "v1": build_target(label_actions='{"booking": 4}'),
        "v2": build_target(session_gap='"1h"'),
        "v3": build_target(window="14d"),
    }
    assert "skip_versions=['v1', 'v3']" in render_performance("search", build_target(), "scored_at", "1d", history)


@pytest.mark.only("duckdb")
def test_only_an_unedited_generated_file_may_be_replaced(tmp_path):
    path = tmp_path / "models" / "scores.sql"
    assert not is_users_file(path)
    write_generated_file(path, "select 1\n")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))  # as git checks it out on Windows
    assert not is_users_file(path)
    path.write_text(path.read_text().replace("select 1", "select 2"))
    assert is_users_file(path)
