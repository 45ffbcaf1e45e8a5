"""What ties a state to its recipe, and how a state is read back."""

import json
import re
from pathlib import Path
from unittest.mock import patch

import agate
import pytest
from harness import expect_error
from recipe_harness import apply, column, fit, fit_apply, recipe_text
from test_recipes import CENTER, CENTER_X, NUMBERS

STEP_DIRECTORY = Path(__file__).parents[2] / "macros/recipes/steps"
# Two values for each parameter of a step. A parameter with no default is always passed.
PARAMETER_VALUES = {
    "columns": ("['a', 'b']", "['a', 'c']"),
    "by": ("'g'", "'h'"),
    "suffix": ("'_a'", "'_b'"),
    "edges": ("[1]", "[2]"),
    "names": ("['a', 'b']", "['b', 'a']"),
    "rules": ("{'a': 1, 'b': 2}", "{'a': 2, 'b': 1}"),
    "strategy": ("'median'", "'mode'"),
    "method": ("'correlation'", "'information_value'"),
    "parts": ("['year']", "['month']"),
    "stop_words": ("['a']", "['b']"),
    "stems": ("ref('a')", "ref('b')"),
    "limits": ("[0, 1]", "[0, 2]"),
    "ordinal_encode.order": ("['a', 'b']", "['b', 'a']"),
    "cross.order": ("none", "2"),
    "product.order": ("none", "2"),
    "gauss_rank.quantiles": ("2", "3"),
    "quantiles": ("[0, 0.5]", "[0, 0.6]"),
}
for names, values in {
    "threshold min_share max_share": ("0.25", "0.5"),
    "share signed binary sparse cyclic monotonic multiclass as_columns": ("false", "true"),
    "to toward time name other default value": ("'p'", "'q'"),
    "latitude numerator": ("'a'", "'b'"),
    "longitude denominator": ("'c'", "'d'"),
}.items():
    PARAMETER_VALUES |= dict.fromkeys(names.split(), values)
INDICATORS = """
    {% macro indicators_learn(column, step) %}{{ return({'levels': [1, 3, -0.0], 'name': 'is'}) }}{% endmacro %}
    {% macro indicators_expression(column, stats, step) %}
        {% set outputs = {} %}
        {% for level in step.learnt.levels %}
            {% do outputs.update({'x_' ~ loop.index: 'case when ' ~ column ~ ' = ' ~ level ~ ' then 1 else 0 end'}) %}
        {% endfor %}
        {{ return(outputs) }}
    {% endmacro %}
"""


def compute_hash(db, steps, settings="target='label'"):
    return db.render(f"{{{{ trainset._compute_recipe_hash({recipe_text(steps, settings)}, {{}}) }}}}")


@pytest.mark.only("duckdb")
@pytest.mark.parametrize("step", sorted(file.stem for file in STEP_DIRECTORY.glob("[a-z]*.sql")))
def test_every_parameter_of_a_step_changes_the_hash(db, step):
    signature = re.search(rf"macro {step}\((.*?)\) %}}", (STEP_DIRECTORY / f"{step}.sql").read_text())[1]
    parameters = dict(re.findall(r"(?:^|, )(\w+)(=?)", signature))
    values = {name: PARAMETER_VALUES.get(f"{step}.{name}") or PARAMETER_VALUES.get(name, (2, 3)) for name in parameters}
    required = {name: values[name][0] for name in parameters if not parameters[name] or name in ("k", "time")}
    for name in parameters:
        calls = [", ".join(f"{k}={v}" for k, v in (required | {name: value}).items()) for value in values[name]]
        assert len({compute_hash(db, f"trainset.{step}({call})") for call in calls}) == 2, name


def test_recipe_settings_and_step_order_change_the_hash(db):
    steps = ["trainset.log1p('x')", "trainset.min_max('x')"]
    hashes = [
        compute_hash(db, ", ".join(steps), f"{name}='other'") for name in ("target", "split", "fold", "weight", "id")
    ]
    hashes += [compute_hash(db, ", ".join(order)) for order in (steps, steps[::-1])]
    assert len(set(hashes)) == 7


def test_the_order_of_mapping_rules_does_not_change_the_hash(db):
    rules = ["{'a': 1, none: 2, 5: 3}", "{5: 3, 'a': 1, none: 2}"]
    assert len({compute_hash(db, f"trainset.map_values('x', {text})") for text in rules}) == 1


def test_a_versioned_step_is_hashed_by_its_version_and_not_its_sql(db):
    steps = CENTER_X.replace("'x', ", "'x', version=1, ")
    fit_apply(db, steps, NUMBERS, macros=CENTER)
    bracketed = CENTER.replace("{{ column }} - {{ stats.mean }}", "(({{ column }}) - {{ stats.mean }})")
    assert column(apply(db, steps, macros=bracketed), "x") == [-1, 1, None, 48]
    with expect_error("another recipe"):
        apply(db, steps.replace("version=1", "version=2"), macros=CENTER)


def test_an_unversioned_step_is_hashed_with_the_sql_for_its_fitted_values(db):
    steps = "trainset.step('indicators', 'x', options={}, learn=indicators_learn, expression=indicators_expression)"
    assert column(fit_apply(db, steps, NUMBERS, macros=INDICATORS), "x_2") == [0, 1, 0, 0]
    with expect_error("another recipe"):
        apply(db, steps, macros=INDICATORS.replace("then 1 else 0", "then 0 else 1"))


@pytest.mark.parametrize("version", ["none", "1"])
def test_step_sql_may_hold_a_comment_and_a_line_break_in_a_string(db, version):
    macros = """
        {% macro longest_statistics(column) %}
            {{ return({'longest': 'max(length(' ~ column ~ ')) -- note'}) }}
        {% endmacro %}
        {% macro longest_expression(column, stats) %}
            case when {{ column }} = 'a\nb' then {{ stats.longest }} else 0 end -- note
        {% endmacro %}
    """
    parts = "statistics=longest_statistics, expression=longest_expression"
    steps = f"trainset.step('longest', 'c', version={version}, by='segment', {parts})"
    rows = [{"c": "a\nb", "segment": 1}, {"c": "abcd", "segment": 1}]
    assert column(fit_apply(db, steps, rows, macros=macros), "c") == [4, 0]


def patch_array_text(db, format_array):
    """Makes `run_query` return each array as the text `format_array(items)`."""
    context = db.warehouse.context
    run_query = context["run_query"]

    def format_value(value):
        return format_array(json.loads(value)) if isinstance(value, str) and value.startswith("[") else value

    def run_query_with_array_text(sql):
        table = run_query(sql)
        rows = [[format_value(value) for value in row] for row in table.rows]
        types = [agate.Text(null_values=()) if isinstance(kind, agate.Text) else kind for kind in table.column_types]
        return agate.Table(rows, table.column_names, types)

    return patch.dict(context, run_query=run_query_with_array_text)


def format_as_thrift(items):
    """Spark's Thrift server quotes each string, and escapes nothing."""
    return "[" + ",".join(f'"{item}"' if isinstance(item, str) else json.dumps(item) for item in items) + "]"


def test_state_is_read_from_a_driver_that_does_not_escape_arrays(db):
    categories = ["plain", '15" screen', 'a","b', "back\\tick", None]
    rows = [{"c": category, "x": float(index)} for index, category in enumerate(categories)]
    with patch_array_text(db, format_as_thrift):
        result = fit_apply(db, "trainset.one_hot('c'), trainset.bin_quantile('x', 5)", rows)
    names = ["c_plain", "c_15_screen", "c_a_b", "c_back_tick", "c_null"]
    assert [[name for name in row if name.startswith("c_") and row[name]] for row in result] == [
        [name] for name in names
    ]
    assert column(result, "x") == [0, 1, 2, 3, 4]


def test_a_list_that_cannot_be_parsed_is_an_error(db):
    steps = "trainset.bin_quantile('y', 2)"
    fit_apply(db, steps, NUMBERS)
    with patch_array_text(db, lambda items: "{20.0}"):
        with expect_error("'edges'", "cannot be parsed"):
            apply(db, steps)
        with expect_error("'edges'", "cannot be parsed"):
            fit(db, steps)


@pytest.mark.parametrize(
    ("statistic", "position", "change", "words"),
    [
        ("words", None, {"text_value": '["a"b"]'}, ["'words'", "cannot be parsed"]),
        ("texts_with_word", None, {"text_value": "[1,"}, ["'texts_with_word'", "cannot be parsed"]),
        ("categories", 1, {"position": 7}, ["'categories'", "corrupt"]),
    ],
)
def test_a_corrupt_state_is_an_error(db, statistic, position, change, words):
    steps = "trainset.tfidf('c', suffix='_word'), trainset.one_hot('c')"
    fit_apply(db, steps, [{"c": "a"}, {"c": "b"}])
    state = [
        row | change if (row["statistic"], row["position"]) == (statistic, position) else row
        for row in db.table("state")
    ]
    db.load("state", state, {"fold": "integer"})
    with expect_error(*words):
        apply(db, steps)
