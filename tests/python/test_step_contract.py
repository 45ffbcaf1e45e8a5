"""What every recipe step promises. A step is covered by an entry in any file of `step_contracts/`:

- call: trainset.bin_tree(['x', 'constant', 'blank'])   # on the columns of `make_rows`; several calls may be listed
  sees_own_label: true    # bins fitted on the label, and selection by it
  drops_rows: true        # only training rows may go
  depends_on_scale: true  # scaling `x` neither scales the outputs nor leaves them unchanged, as with a logarithm
  reads_numbers_as_categories: true   # so `constant` is not constant once it has rounding noise
"""

import math
import random
import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import yaml
from harness import assert_same_rows, expect_error
from recipe_harness import apply, column, fit, fit_apply, recipe_text, score

HERE = Path(__file__).parent
ENTRIES = [entry for file in sorted(HERE.glob("step_contracts/*.yml")) for entry in yaml.safe_load(file.read_text())]
CITIES = ["Lyon", "lyon", "O'Hare", "a\\b", "50%", "{{ x }}", "", "null", "größe", None]
WORDS = ["red", "shoe", "the", "Lamp", "blue", "cup", "größe"]
TYPES = {"blank": "double", "fold": "integer"}
ROLES = ("label", "split", "fold")
each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["call"].removeprefix("trainset.")[:60])


def parametrize_entries(column_name):
    """The entries that name this column, or that select columns by type."""
    entries = [entry for entry in ENTRIES if re.search(rf"'{column_name}'|\(\)|_columns", entry["call"])]
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry["call"].removeprefix("trainset.")[:60])


def make_rows(seed, count=60):
    rng = random.Random(seed)

    def sometimes(value):
        return None if rng.random() < 0.1 else value

    return [
        {
            "id": i,
            "x": sometimes(rng.gauss(0, 3)),
            "positive": sometimes(rng.lognormvariate(0, 2)),
            "n": sometimes(rng.randrange(6)),
            "constant": 0.1,
            "blank": None,
            "flag": sometimes(rng.random() < 0.5),
            "city": rng.choice(CITIES),
            "country": rng.choice(["FR", "DE", None]),
            "text": sometimes(" ".join(rng.choices(WORDS, k=rng.randrange(5)))),
            "happened_at": sometimes(datetime(2024, 1, 1) + timedelta(hours=rng.randrange(9000))),
            "latitude": sometimes(rng.uniform(-90, 90)),
            "longitude": sometimes(rng.uniform(-180, 180)),
            "label": rng.randrange(2),
            "split": "train" if i < 45 else "validation" if i < 52 else "test",
            "fold": i % 3 if i < 45 else None,
        }
        for i in range(count)
    ]


def features(row):
    return {name: value for name, value in row.items() if name not in ROLES}


def read_state(db):
    return [row | {"key": repr([v for name, v in row.items() if name != "value"])} for row in db.table("state")]


def assert_defined(rows):
    for row in rows:
        for name, value in row.items():
            for item in value if isinstance(value, list) else [value]:
                assert not isinstance(item, float) or math.isfinite(item), (name, row)


@each_entry
def test_step_keeps_the_contract(db, entry):
    """The properties share their fits, which take most of the time."""
    steps, rows = entry["call"], make_rows(0)
    rows.append(rows[3])
    db.load("data", rows, TYPES)
    fit(db, steps)
    state, applied = read_state(db), apply(db, steps)

    # Each row comes out once, the repeated one twice.
    kept = {row["id"] for row in applied} if entry.get("drops_rows") else {row["id"] for row in rows}
    expected_ids = [row["id"] for row in rows if row["id"] in kept or row["split"] != "train"]
    assert [row["id"] for row in applied] == sorted(expected_ids)
    assert_defined(applied)

    # Held-out rows score as they were transformed, alone or among others; null and unseen values are defined.
    held_out = [features(row) for row in rows if row["split"] != "train"]
    unseen = held_out[0] | {"id": 100, "x": -1e6, "positive": 1e12, "n": 99, "constant": 5.0, "blank": 1.0}
    unseen |= {"city": "Oslo", "country": "NO", "text": "quite new words"}
    db.load("new", [*held_out, unseen, dict.fromkeys(unseen) | {"id": 101}], {"blank": "double"})
    scored = apply(db, steps, "new", scoring=True)
    assert_same_rows(scored[:-2], [features(row) for row in applied if row["split"] != "train"], "id")
    assert [row["id"] for row in scored[-2:]] == [100, 101]
    assert_defined(scored)

    # Neither row order nor held-out rows reach the state.
    changed = [row for row in rows if row["split"] == "train"] + make_rows(1, 70)[45:]
    random.Random(2).shuffle(changed)
    db.load("data", changed, TYPES)
    fit(db, steps)
    assert_same_rows(read_state(db), state, "key")

    # A row's own label does not reach its values. A state with no checksum of labels has not read them.
    if not entry.get("sees_own_label"):
        flipped = next(row["id"] for row in applied if row["id"] > 3)
        db.load("data", [row | {"label": 1 - row["label"]} if row["id"] == flipped else row for row in rows], TYPES)
        fit(db, steps)
        if any(row["statistic"] == "training_checksum" for row in state):
            before, after = (
                [features(r) for r in found if r["id"] == flipped] for found in (applied, apply(db, steps))
            )
            assert_same_rows(after, before, "id")
        else:
            assert_same_rows(read_state(db), state, "key")


def test_every_step_is_listed():
    steps = {file.stem for file in HERE.parents[1].glob("macros/recipes/steps/[a-z]*.sql")}
    assert steps - set(re.findall(r"trainset\.(\w+)\(", " ".join(entry["call"] for entry in ENTRIES))) == set()


@pytest.mark.slow
@each_entry
def test_step_runs_on_inputs_that_dbt_has_emptied(db, entry):
    db.load("data", make_rows(0, 10), TYPES)
    recipe, data = recipe_text(entry["call"]), "ref('data').replace(limit=0)"
    db.build("state", f"{{{{ trainset.fit({recipe}, {data}) }}}}")
    assert db.query(f"{{{{ trainset.apply({recipe}, {data}, ref('state').replace(limit=0)) }}}}") == []


def transform_rows(db, entry, types=None, **changes):
    """Fits and applies the entry to `make_rows`. Each keyword maps a column to a function of the row."""
    rows = [row | {name: change(row) for name, change in changes.items()} for row in make_rows(0)]
    return fit_apply(db, entry["call"], rows, TYPES | (types or {}))


@pytest.mark.slow
@parametrize_entries("x")
def test_step_is_invariant_or_proportional_at_extreme_magnitudes(db, entry):
    expected = transform_rows(db, entry)
    for factor in (2.0**665, 2.0**-665):
        actual = transform_rows(db, entry, x=lambda row, factor=factor: row["x"] and row["x"] * factor)
        assert_defined(actual)
        assert list(actual[0]) == list(expected[0])
        # A group of one row has a scale of 1, so one column can hold both kinds of value.
        for name in expected[0]:
            for value, unscaled in zip(column(actual, name), column(expected, name), strict=True):
                if entry.get("depends_on_scale"):
                    assert bool(value) == bool(unscaled), name
                elif value != unscaled:
                    assert pytest.approx(unscaled) in (value, value / factor), name


@pytest.mark.slow
@parametrize_entries("constant")
def test_step_treats_rounding_noise_as_constant(db, entry):
    """The noise follows the label, so a supervised step would gain from it."""
    actual = transform_rows(db, entry, constant=lambda row: math.nextafter(0.1, 1) if row["label"] else 0.1)
    assert_defined(actual)
    if not entry.get("reads_numbers_as_categories"):
        expected = transform_rows(db, entry)
        assert list(actual[0]) == list(expected[0])
        assert_same_rows(actual, expected, "id")


@pytest.mark.slow
@parametrize_entries("x")
def test_step_maps_heavy_ties_to_defined_values(db, entry):
    assert_defined(transform_rows(db, entry, x=lambda row: 0.0 if row["id"] % 15 else row["id"] + 0.5))


@pytest.mark.slow
@each_entry
def test_step_is_invariant_to_the_scale_of_the_weights(db, entry):
    if db.render(f"{{{{ {recipe_text(entry['call'])}.steps | selectattr('uses_target') | list | length }}}}") == "0":
        return
    expected = transform_rows(db, entry)
    uniform = transform_rows(db, entry, sample_weight=lambda row: 0.001)
    assert_same_rows(uniform, expected, "id")
    varied, scaled = (
        [
            row | {"sample_weight": None}
            for row in transform_rows(db, entry, sample_weight=lambda row, k=factor: k * math.sqrt(row["id"] + 1))
        ]
        for factor in (1, 1e6)
    )
    assert_same_rows(scaled, varied, "id")


@pytest.mark.slow
@parametrize_entries("n")
@pytest.mark.parametrize(("fitted_type", "scored_type"), [("real", "double"), ("decimal(9, 2)", "text")])
def test_step_gives_the_same_values_or_an_error_after_a_type_change(db, entry, fitted_type, scored_type):
    def format_number(row):
        return None if row["n"] is None else f"{row['n']}.10"

    expected = transform_rows(db, entry, {"n": fitted_type}, n=format_number)
    expected = [features(row) for row in expected if row["split"] != "train"]
    rows = [features(row) | {"n": format_number(row)} for row in make_rows(0)[45:]]
    try:
        actual = score(db, entry["call"], rows, {"blank": "double", "n": scored_type})
    except Exception as error:
        assert scored_type == "text" and re.search(r"trainset\.\w+: the column 'n' .*Cast it", str(error))
        return
    is_passed_through = column(actual, "n") == column(db.table("new"), "n") if "n" in actual[0] else False
    if is_passed_through or "impute" in entry["call"]:
        expected = [{name: value for name, value in row.items() if name != "n"} for row in expected]
    assert_same_rows(actual, expected, "id", 1e-6)


def transform_values(db, steps, fitted, scored=None, fitted_type="double", scored_type=None):
    """The column `x` after the steps, for the values `scored`, or else for those that they were fitted on."""
    rows = fit_apply(db, steps, [{"x": value, "g": "all"} for value in fitted], {"x": fitted_type})
    if scored is not None:
        rows = score(db, steps, [{"x": value, "g": "all"} for value in scored], {"x": scored_type or fitted_type})
    return column(rows, "x")


each_grouping = pytest.mark.parametrize("by", ["none", "'g'"])


@each_grouping
@pytest.mark.parametrize(("step", "low", "high"), [("standardize", -1, 1), ("min_max", 0, 1), ("robust_scale", -1, 1)])
def test_scaler_handles_noise_and_extreme_magnitudes(db, by, step, low, high):
    pairs = {"huge": (-1e200, 1e200), "small": (1e-20, 3e-20), "tiny": (1e-300, 3e-300), "epoch": (1.7e15, 1.7e15 + 4)}
    pairs |= {"noisy": (0.3, 0.1 + 0.2), "largest": (1.0e308, 1.7e308)}
    steps = f"trainset.{step}({list(pairs)}, by={by})"
    rows = fit_apply(
        db, steps, [{"g": "all"} | {name: pair[index] for name, pair in pairs.items()} for index in (0, 1)]
    )
    for name in pairs:
        assert column(rows, name) == ([0, 0] if name == "noisy" else pytest.approx([low, high])), name
    new_row = {"g": "all"} | {name: pair[0] for name, pair in pairs.items()} | {"noisy": 0.31}
    assert score(db, steps, [new_row])[0]["noisy"] == pytest.approx(0.01)


@each_grouping
def test_a_range_wider_than_the_largest_double_is_scaled(db, by):
    values = [-1.7e308, 0.0, 1.7e308]
    assert transform_values(db, f"trainset.min_max('x', by={by})", values) == [0, 0.5, 1]
    assert transform_values(db, f"trainset.standardize('x', by={by})", values) == pytest.approx(
        [-(1.5**0.5), 0, 1.5**0.5]
    )
    assert transform_values(db, f"trainset.bin_width('x', 4, by={by})", values) == [0, 2, 3]


@pytest.mark.only("duckdb")
def test_a_statistic_that_overflows_is_an_error(db):
    with expect_error("'scale'", "overflows"):
        transform_values(db, "trainset.robust_scale('x')", [-1.7e308, 1.7e308] * 4)


def test_groups_of_different_magnitudes_are_standardized_apart(db):
    rows = [{"g": str(unit), "x": sign * unit} for unit in (1e200, 1.0, 1e-200) for sign in (-1, 1)]
    assert column(fit_apply(db, "trainset.standardize('x', by='g')", rows), "x") == pytest.approx([-1, 1] * 3)


@pytest.mark.parametrize("step", ["bin_tree", "group_by_target"])
def test_uniform_weights_give_the_bins_of_no_weights(db, step):
    rows = [{"x": x, "label": int(index < 4 + 8 * x)} for x in range(5) for index in range(40)]
    expected = column(fit_apply(db, f"trainset.{step}('x')", rows), "x")
    weighted = fit_apply(db, f"trainset.{step}('x')", [row | {"sample_weight": 0.001} for row in rows])
    assert column(weighted, "x") == expected == column(rows, "x")


def test_one_huge_label_does_not_erase_the_other_folds(db):
    rows = [{"c": "a", "label": label, "fold": fold} for fold, label in enumerate([1e18, 0.1, 0.2])]
    assert fit_apply(db, "trainset.target_encode('c', smoothing=2)", rows)[0]["c"] == pytest.approx(0.15)


@pytest.mark.parametrize(
    ("bins", "counts", "expected"),
    [
        (10, {0: 92} | {5 * 2**power: 1 for power in range(8)}, list(range(9))),
        (4, {0: 92} | {5 * 2**power: 1 for power in range(8)}, [0] + [1] * 8),
        (10, {0: 95, 1: 5}, [0, 1]),
        (3, {0: 36, 1: 33, 2: 31}, [0, 1, 2]),
        (3, {0: 30, 1: 40, 2: 20}, [0, 1, 2]),
        (3, {0: 5, 1: 5, 2: 90}, [0, 1, 2]),
        (4, {-3: 1, -2: 1, -1: 1, 0: 94, 1: 1, 2: 1, 3: 1}, [0, 0, 0, 1, 2, 2, 2]),
        (4, {0.3: 50, 0.1 + 0.2: 45, 1: 5}, [0, 0, 1]),
    ],
)
def test_bin_quantile_gives_tied_values_bins_of_their_own(db, bins, counts, expected):
    steps = f"trainset.bin_quantile('x', {bins}, by='g', suffix='_grouped'), trainset.bin_quantile('x', {bins})"
    rows = fit_apply(db, steps, [{"x": float(x), "g": "all"} for x, count in counts.items() for _ in range(count)])
    expected = [index for index, count in zip(expected, counts.values(), strict=True) for _ in range(count)]
    assert column(rows, "x") == column(rows, "x_grouped") == expected


@pytest.mark.parametrize(
    ("bins", "first", "count", "divisor", "column_type"),
    [
        (10, 0, 10, 10, "double"),
        (10, 0, 10, 10, "real"),
        (10, 0, 10, 10, "decimal(9, 2)"),
        (22, 0, 100, 1, "bigint"),
        (22, 0, 100, 1, "double"),
        (70, -100035, 70, 100, "double"),
        (7, 1_700_000_000_000_000, 100, 1, "bigint"),
    ],
)
def test_bin_width_equals_exact_arithmetic_on_edges(db, bins, first, count, divisor, column_type):
    values = [(first + index) / divisor if divisor > 1 else first + index for index in range(count + 1)]
    expected = [min(index * bins // count, bins - 1) for index in range(count + 1)]
    assert transform_values(db, f"trainset.bin_width('x', {bins})", values, fitted_type=column_type) == expected


def test_constants_are_compared_with_a_real_in_its_own_precision(db):
    assert transform_values(db, "trainset.bin_edges('x', [0.7])", [0.6, 0.7], fitted_type="real") == [0, 1]
    assert transform_values(db, "trainset.map_values('x', {0.1: 5}, default=0)", [0.1, 0.2], fitted_type="real") == [
        5,
        0,
    ]


@pytest.mark.parametrize(
    ("fitted_type", "fitted", "scored_type", "scored"),
    [
        ("real", "0.1", "double", "0.1"),
        ("real", "0.1", "double", "0.10000000149011612"),
        ("real", "0.1", "text", "0.10"),
        ("double", "0.1", "real", "0.1"),
        ("decimal(9, 2)", "1.50", "text", "1.50"),
        ("bigint", "17850", "text", "17850.0"),
        ("text", "1.5", "decimal(9, 2)", "1.50"),
        ("timestamp", "2024-01-01 10:00:00", "timestamptz", "2024-01-01 12:00:00+02:00"),
    ],
)
def test_a_category_keeps_its_identity_after_a_type_change(db, fitted_type, fitted, scored_type, scored):
    steps = "trainset.impute('x', 'mode'), trainset.impute('y', by='x'), trainset.count_encode('x')"
    fit_apply(
        db, steps, [{"x": fitted, "y": 1.0}] * 2 + [{"x": fitted.replace("1", "2"), "y": 7.0}], {"x": fitted_type}
    )
    assert score(db, steps, [{"x": scored, "y": None}], {"x": scored_type, "y": "double"}) == [
        {"id": 0, "x": 2, "y": 1}
    ]


@pytest.mark.parametrize(
    ("step", "fitted_type", "fitted", "scored_type"),
    [
        ("one_hot('x')", "text", "1.50", "decimal(9, 2)"),
        ("count_encode('x')", "text", "17850.0", "double"),
        ("count_encode('x')", "double", "0.123456789", "real"),
        ("hash_encode('x')", "text", "1.50", "double"),
        ("min_max('id', by=['g', 'x'], suffix='_01')", "text", "1.50", "double"),
        ("min_max('id', by='x', suffix='_01')", "date", "2024-01-01", "timestamp"),
    ],
)
def test_a_type_that_cannot_represent_the_fitted_categories_is_rejected(db, step, fitted_type, fitted, scored_type):
    fit_apply(db, f"trainset.{step}", [{"x": fitted, "g": "all"}], {"x": fitted_type})
    with expect_error("'x'", f"Cast it to {fitted_type}"):
        score(db, f"trainset.{step}", [{"x": fitted, "g": "all"}], {"x": scored_type})
