import numpy as np
import pyarrow as pa
import pytest
from sklearn import datasets
from sklearn.metrics import roc_auc_score

from trainset.label_leaks import find_leaks_in_rows
from trainset.layout import Layout
from trainset.warehouse import Column

pytestmark = pytest.mark.only("duckdb")

ROW_COUNT = 2000
rng = np.random.default_rng(0)
NUMBER, NOISE = rng.normal(size=(2, ROW_COUNT))
BINARY, CLASS = (NUMBER > 1).astype(int), rng.integers(0, 5, ROW_COUNT)
CLASS_NAME, GROUP = np.array(list("cbead"))[CLASS], np.arange(ROW_COUNT) // 10
GRADE = np.digitize(NUMBER, [0.8, 1.3, 1.8])


def find_leaks(label, features, threshold=0.98, per_class=False, **other):
    """`other` holds the columns `group`, `as_of` and `split`."""
    rows = pa.table({"y": label} | features | other)
    columns = [Column(name, "feature" if name in features else "other", "") for name in rows.column_names]
    roles = {name: name for name in other if name != "split"}
    return find_leaks_in_rows(rows, Layout("made", None, rows.schema, columns, "y", **roles), threshold, per_class)


LEAKS = {
    "negated class": (BINARY, 1 - BINARY),
    "class in nulls": (BINARY, pa.array(NOISE, mask=BINARY == 1)),
    "class in NaN": (BINARY, np.where(BINARY, np.nan, NOISE)),
    "class in a status code": (BINARY, np.where(BINARY, 2, rng.choice([1, 3], ROW_COUNT))),
    "class in text": (BINARY, np.where(BINARY, "closed", rng.choice(["active", "paused"], ROW_COUNT))),
    "class with errors": (BINARY, BINARY ^ (np.arange(ROW_COUNT) % 200 == 0)),
    "rare class": (np.arange(ROW_COUNT) < 3, (np.arange(ROW_COUNT) < 3).astype(int)),
    "text classes as codes": (CLASS_NAME, CLASS),
    "text classes as a noisy number": (CLASS_NAME, CLASS + NOISE / 20),
    "class codes as text": (CLASS, CLASS_NAME),
    "permuted class codes": (CLASS, CLASS * 3 % 5),
    "transformed number": (NUMBER, -np.exp(NUMBER)),
    "number that is mostly zero": (np.maximum(NUMBER, 1), np.maximum(NUMBER, 1) + NOISE / 1000),
}


@pytest.mark.parametrize(("label", "feature"), LEAKS.values(), ids=LEAKS)
def test_leaking_feature_is_found(label, feature):
    harmless = {"noise": NOISE, "strong": NUMBER + NOISE, "unique": np.arange(ROW_COUNT)[::-1] * 7 % ROW_COUNT + 0.5}
    harmless |= {"name": [f"user {n}" for n in range(ROW_COUNT)], "empty": pa.nulls(ROW_COUNT, pa.float64())}
    assert list(find_leaks(label, harmless | {"leak": feature})) == ["leak"]


def test_auc_equals_scikit_learn():
    feature = np.round(NUMBER + NOISE / 2)
    (score,) = find_leaks(BINARY, {"x": feature}, threshold=0.5).values()
    assert float(score.removeprefix("AUC ")) == pytest.approx(roc_auc_score(BINARY, feature), abs=0.01)


def test_ranking_leaks_are_found_within_groups():
    features = {"long_click": (GRADE >= 2).astype(int), "offset_grade": GRADE + 10 * GROUP, "strong": NUMBER + NOISE}
    assert list(find_leaks(GRADE, features, group=GROUP)) == ["long_click", "offset_grade"]
    assert not find_leaks(GRADE, features)


def test_group_auc_equals_pair_count():
    feature = np.round(NUMBER + NOISE) + 100 * GROUP
    pairs = [(i, j) for i in np.flatnonzero(BINARY) for j in np.flatnonzero((GROUP[i] == GROUP) & (BINARY == 0))]
    expected = np.mean([(feature[i] > feature[j]) + (feature[i] == feature[j]) / 2 for i, j in pairs])
    assert find_leaks(BINARY, {"x": feature}, threshold=0.5, group=GROUP) == {"x": f"AUC within groups {expected:.3f}"}


def test_rows_of_a_group_at_different_times_are_not_compared():
    cutoff = np.arange(ROW_COUNT) % 10
    assert not find_leaks((cutoff == 9).astype(int), {"tenure": cutoff + GROUP}, group=GROUP, as_of=cutoff)


def test_feature_that_identifies_an_entity_is_no_leak():
    label = rng.integers(0, 2, 200)[GROUP]
    assert not find_leaks(label, {"name": GROUP.astype(str)}, split=np.where(GROUP % 4, "train", "test"))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes", "digits"])
def test_ordinary_data_set_has_no_leak(name):
    data = getattr(datasets, f"load_{name}")()
    features = {f"x{index}": column for index, column in enumerate(data.data.T)}
    assert not find_leaks(data.target, features)
    assert name == "diabetes" or not find_leaks(data.target.astype(str), features)


def test_one_class_is_enough_with_per_class():
    features = {"is_a": (CLASS_NAME == "a").astype(int)}
    assert find_leaks(CLASS_NAME, features, per_class=True) == {"is_a": "AUC 1.000"}


def test_chance_agreement_on_few_rows_is_no_leak():
    flags = {f"flag_{n}": (rng.random(200) < 0.03).astype(int) for n in range(300)}
    assert not find_leaks((np.arange(200) == 7).astype(int), flags)
    assert not find_leaks([0, 1, 0, 1, 1, 0], {f"x{n}": rng.random(6) for n in range(300)})
