"""The score log as a dbt model: rows are only added, and each only once."""

import pytest

FILES = {
    "models/day_scores.sql": """
        select user_id, {{ var('day') }} as day_number, '{{ var('version', 'v1') }}' as model_version,
            {{ trainset._sql('double', var('score', 0.5)) }} as {{ var('column', 'probability') }}
        from (select 'a' as user_id union all select null) as users
    """,
    "models/day_score_log.sql": "{{ trainset.score_log(ref('day_scores'), id=['user_id', 'day_number']) }}",
}


@pytest.mark.slow
def test_no_run_loses_changes_or_doubles_a_logged_row(new_project):
    project = new_project(files=FILES)

    def run(*arguments, **variables):
        project.dbt("run", "--vars", str(variables), *arguments)
        return project.table("day_score_log")

    first_day = run(day=1)
    assert len(first_day) == 2
    if project.target != "spark":  # its tables live in this process
        project.kill_at("day_score_log", "run", "--vars", "{day: 2}")
    run("--empty", day=3)
    run("--full-refresh", day=2)
    log = run(day=2, score=0.9)
    assert len(log) == 4 and all(row in log for row in first_day) and {row["probability"] for row in log} == {0.5}

    log = run(day=2, version="v2", column="prediction", score=7)
    scores = [(row["model_version"], row["probability"], row["prediction"]) for row in log]
    assert sorted(scores) == [("v1", 0.5, None)] * 4 + [("v2", None, 7)] * 2
