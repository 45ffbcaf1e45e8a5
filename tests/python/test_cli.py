"""The commands as a user runs them."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from trainset.cli import main
from trainset.errors import TrainsetError
from trainset.package import PACKAGE
from trainset.project import find_project


def python(directory, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=directory, text=True, capture_output=True)


@pytest.mark.only("duckdb")
def test_help_imports_nothing_heavy(tmp_path):
    done = python(tmp_path, "-X", "importtime", "-m", "trainset", "--help")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & {"dbt", "duckdb", "numpy", "pyarrow"}
    assert all(f"  {name} " in done.stdout for name in ["audit", "baseline", "docs", "export"])


@pytest.mark.only("duckdb")
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["export", "things"], "no dbt_project.yml"),
        (["export"], "Missing argument"),
        (["docs", "--vars", "[1"], "YAML mapping"),
        (["frobnicate"], "No such command"),
    ],
)
def test_an_error_is_one_line(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(main, arguments)
    assert done.exit_code and words in done.stderr and done.output.count("\n") == 1


@pytest.mark.only("duckdb")
def test_the_project_and_profile_are_found_as_dbt_finds_them(tmp_path, monkeypatch):
    for file in ["project/dbt_project.yml", "project/models/x.sql", "home/.dbt/profiles.yml", "set/profiles.yml"]:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    monkeypatch.chdir(tmp_path / "project" / "models")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert (find_project().path, find_project().profiles_dir) == (tmp_path / "project", tmp_path / "home" / ".dbt")
    (tmp_path / "project" / "profiles.yml").touch()
    assert find_project().profiles_dir == tmp_path / "project"
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path / "set"))
    assert find_project().profiles_dir == tmp_path / "set"
    with pytest.raises(TrainsetError, match="--profiles-dir"):
        find_project(profiles_dir=tmp_path)


@pytest.mark.slow
@pytest.mark.only("duckdb")
class TestOnThePipelines:
    LEAK = """
        select *, (select avg(amount) from {{ ref('stg_churn_activity') }}) as usual_amount
        from {{ ref('churn_training_set') }}
    """

    @pytest.fixture(scope="class")
    @classmethod
    def project(cls, new_project):
        seeds = {"activity", "searches", "impressions", "clicks", "items"}
        variables = {f"trainset_{name}": str(PACKAGE / "seeds" / f"demo_{name}.csv") for name in seeds}
        settings = {"trainset_churn": {"windows": ["7d", "30d"]}, "trainset_search": {"windows": ["7d"]}}
        project = new_project(variables | settings, {"models/leaky.sql": cls.LEAK})
        sets = ["churn_training_set_columns", "churn_scoring_set", "search_training_set_columns", "leaky"]
        project.dbt("run", "--select", *(f"+{name}" for name in sets))
        return project

    def trainset(self, project, *arguments):
        return python(project.path.parent, "-m", "trainset", *arguments, "--project-dir", project.path.name)

    @pytest.mark.parametrize("model", ["churn_training_set", "search_training_set"])
    def test_a_pipeline_passes_the_audit(self, project, model):
        done = self.trainset(project, "audit", model, "--cutoffs", "2")
        assert done.returncode == 0 and "No leak found" in done.stdout, done.stdout + done.stderr

    def test_a_leak_on_top_of_a_pipeline_fails_it(self, project):
        roles = ["--label", "churned", "--id", "user_id", "--id", "cutoff_at"]
        done = self.trainset(project, "audit", "leaky", *roles, "--cutoffs", "1")
        assert done.returncode == 1
        assert [line.split()[:2] for line in done.stdout.split("audit:\n")[1].splitlines()] == [
            ["future", "usual_amount"]
        ]

    def test_the_baseline_scores_the_scoring_set(self, project):
        assert "latest cutoff" in self.trainset(project, "baseline", "churn_training_set").stdout
        scored = {row["user_id"]: row["probability"] for row in project.table("churn_scoring_set_predictions")}
        assert scored.keys() == {row["user_id"] for row in project.table("churn_scoring_set")}

    def test_saved_ranker_predicts_on_loaded_features(self, project):
        done = self.trainset(project, "baseline", "search_training_set")
        assert "Ranking of label" in done.stdout, done.stdout + done.stderr
        script = """if True:
            import json, lightgbm, trainset
            booster = lightgbm.Booster(model_file="baselines/search_training_set/model.txt")
            names = json.load(open("baselines/search_training_set/model.json"))["features"]
            rows = trainset.load("search_training_set", like="search_training_set")["all"]
            assert rows.features.column_names == names
            print(booster.predict(rows.features).sum())
        """
        expected = sum(row["prediction"] for row in project.table("search_training_set_predictions"))
        assert float(python(project.path, "-c", script).stdout) == pytest.approx(expected)

    def test_load_and_export_agree_and_release_the_database(self, project):
        script = """if True:
            import json, subprocess, sys, trainset
            splits = trainset.load("search_training_set", "pandas")
            trainset.load("churn_scoring_set", like="churn_training_set")["all"]
            subprocess.run([sys.executable, "-m", "trainset", "export", "search_training_set"], check=True)
            print(json.dumps([list(splits["test"].features), int(splits["test"].groups.sum())]))
        """
        done = python(project.path, "-c", script)
        listing = json.loads((project.path / "exports" / "search_training_set" / "columns.json").read_text())
        assert json.loads(done.stdout.splitlines()[-1]) == [listing["features"], listing["splits"]["test"]]
        assert not {"position", "label", "effective_click", "fold"} & set(listing["features"])

    def test_a_misspelt_model_gets_one_line(self, project):
        done = self.trainset(project, "export", "churn_trainng_set")
        assert done.stderr.splitlines() == [
            "Error: there is no model or table named churn_trainng_set. Did you mean churn_training_set?"
        ]
