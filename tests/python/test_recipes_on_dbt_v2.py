"""Step options and run modes that no documented example reaches give the same result on dbt v2 as on dbt 1."""

import random

import pytest
from harness import assert_same_table
from recipe_harness import apply, fit, recipe_text

pytestmark = pytest.mark.only("duckdb")

STEPS_BY_NAME = {
    "supervised": "trainset.bin_tree('x', monotonic=true, by='city', suffix='_bin'), trainset.bin_chimerge('count'),"
    " trainset.target_encode('city', multiclass=true)",
    "information_value": "trainset.keep_top(['tiny', 'x', 'count', 'city'], k=2, method='information_value')",
    "wide": "trainset.bin_quantile('x', 45), trainset.one_hot('x'), trainset.standardize(trainset.all_columns('x_*')),"
    " trainset.drop_sparse(threshold=0.2), trainset.drop_constant(), trainset.drop_correlated(threshold=0.2),"
    " trainset.keep_top(k=20, method='correlation_ratio'), trainset.keep_top(k=10)",
    "magnitudes": "trainset.standardize(['tiny', 'huge'], suffix='_z'), trainset.gauss_rank('tiny', by='city'),"
    " trainset.bin_quantile('huge', 40), trainset.clip('x', deviations=1e-5)",
    "categories": "trainset.map_values('rate', {1e-7: '{0}', 1e20: 'a{}', none: '{1}'}), trainset.one_hot('rate'),"
    " trainset.one_hot('count'), trainset.map_values('city', ref('rules'), suffix='_region'),"
    " trainset.ordinal_encode('city', order=['b', 'a'])",
    "words": "trainset.tokenize('city', stems=ref('rules'), suffix='_words'),"
    " trainset.tfidf('city_words', sparse=true)",
}


def build_rows():
    generator = random.Random(0)
    return [
        {
            "id": index,
            "split": "train",
            "fold": index % 3,
            "label": int(generator.random() < index / 120),
            "sample_weight": 0.5 + generator.random(),
            "x": index + generator.random(),
            "tiny": generator.random() * 1e-200,
            "huge": generator.random() * 1e200,
            "count": generator.randrange(12),
            "rate": generator.choice([1e-7, 1e20, None]),
            "city": generator.choice("abc"),
        }
        for index in range(120)
    ]


def test_steps_equal_dbt_1(db, new_v2_project):
    project = new_v2_project()
    for name, rows in {"data": build_rows(), "rules": [{"token": "a", "stem": "north"}]}.items():
        db.load(name, rows)
        project.load(f"raw_{name}", rows)
        project.write({f"models/{name}.sql": f"select * from {project.qualified(f'raw_{name}')}"})
    for name, steps in STEPS_BY_NAME.items():
        recipe = recipe_text(steps)
        project.write(
            {
                f"models/{name}_state.sql": f"{{{{ trainset.fit({recipe}, ref('data')) }}}}",
                f"models/{name}.sql": f"{{{{ trainset.apply({recipe}, ref('data'), ref('{name}_state')) }}}}",
            }
        )
    project.dbt("run")
    for name, steps in STEPS_BY_NAME.items():
        fit(db, steps)
        assert_same_table(project.table(name), apply(db, steps))
        db.load("state", project.table(f"{name}_state"), {"fold": "integer", "position": "integer", "value": "double"})
        assert_same_table(project.table(name), apply(db, steps))


def test_frozen_state_is_kept_and_gives_every_column_in_an_empty_run(new_v2_project):
    recipe = recipe_text("trainset.one_hot('city')", "split=none")
    project = new_v2_project(
        files={
            "models/data.sql": "select 'a' as city",
            "models/state.sql": f"{{{{ trainset.fit({recipe}, ref('data'), frozen=true) }}}}",
            "models/features.sql": f"{{{{ trainset.apply({recipe}, ref('data'), ref('state')) }}}}",
        }
    )
    project.dbt("run")
    project.write({"models/data.sql": "select 'b' as city"})
    project.dbt("run")
    assert project.table("features") == [{"city_a": 0}]
    project.dbt("run", "--empty")
    assert project.rows(f"select count(city_a) as row_count from {project.qualified('features')}") == [{"row_count": 0}]
