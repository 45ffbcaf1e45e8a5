from datetime import date

import pytest
import yaml

ROWS = [
    {"id": 1, "who": "a", "x": 1, "day": date(2024, 1, 1), "label": 0, "split": "train", "fold": 0},
    {"id": 2, "who": "a", "x": None, "day": date(2024, 1, 2), "label": 1, "split": "train", "fold": 1},
    {"id": 3, "who": "b", "x": 2, "day": date(2024, 1, 4), "label": 0, "split": "validation", "fold": None},
    {"id": 4, "who": "c", "x": None, "day": date(2024, 1, 9), "label": 1, "split": "test", "fold": None},
    {"id": 5, "who": "c", "x": 3, "day": date(2024, 1, 9), "label": 0, "split": "test", "fold": None},
    {"id": 6, "who": "a", "x": 1, "day": date(2024, 1, 3), "label": 0, "split": None, "fold": None},
]
CHECKS = [
    ("one_row_per_sample", {"key": "id"}, []),
    ("one_row_per_sample", {"key": ["who", "day"]}, [("c", date(2024, 1, 9))]),
    ("one_row_per_sample", {"key": ["id", "x"]}, [(2, None), (4, None)]),
    ("no_group_in_two_splits", {"group": "who"}, []),
    ("no_group_in_two_splits", {"group": "who", "split": "fold"}, [("a", 0)]),
    ("no_row_in_two_splits", {"ignore": "id"}, []),
    ("no_row_in_two_splits", {"ignore": ["id", "who", "day"]}, [(None, 1)]),
    ("no_row_in_two_splits", {"columns": "x"}, [(None, "test")]),
    ("splits_ordered_in_time", {"time": "day", "gap": "2d"}, []),
    ("splits_ordered_in_time", {"time": "day", "gap": "3d"}, [("train",)]),
    ("enough_of_each_class", {"label": "label", "at_least": 1, "splits": ["train", "test"]}, []),
    ("enough_of_each_class", {"label": "label", "at_least": 1}, [("validation", 1)]),
    ("enough_of_each_class", {"label": "label * 0", "at_least": 1, "splits": "train"}, [("train", 0)]),
]


@pytest.mark.parametrize(("name", "arguments", "failures"), CHECKS)
def test_a_check_selects_what_is_wrong(db, name, arguments, failures):
    db.load("rows", ROWS)
    found = db.query("{{ trainset['test_' ~ name](ref('rows'), **arguments) }}", name=name, arguments=arguments)
    assert sorted(tuple(row.values())[: len(failures[0]) if failures else None] for row in found) == failures


@pytest.mark.slow
def test_the_checks_run_from_a_users_yaml(new_project):
    tests = [{f"trainset.{name}": {"name": f"c{i}", "arguments": given}} for i, (name, given, _) in enumerate(CHECKS)]
    source = {"name": "raw", "schema": "{{ target.schema }}", "tables": [{"name": "samples", "data_tests": tests}]}
    project = new_project(files={"models/sources.yml": yaml.safe_dump({"sources": [source]})})
    project.load("samples", ROWS)
    project.dbt("test", check=False)
    found = {name: result["failures"] for name, result in project.results().items()}
    assert found == {f"c{i}": len(failures) for i, (_, _, failures) in enumerate(CHECKS)}
