import json
import re
import shutil
from pathlib import Path

import lightgbm
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xgboost
from sklearn.datasets import load_svmlight_file

from trainset import exporting
from trainset.errors import TrainsetError
from trainset.exporting import export
from trainset.layout import build_scoring_layout, read_layout
from trainset.loading import compute_group_sizes, load_splits

FROZEN = Path(__file__).with_name("frozen")
GUIDE = Path(__file__).parents[2] / "docs" / "load-and-export.md"
SPLIT = ["train", "train", "validation", "test", None]
ROWS = [
    {
        "search_id": n % 5,
        "item_id": n,
        "label": n % 3,
        "split": SPLIT[n % 5],
        "fold": 0,
        "sample_weight": 1 + n / 10,
        "position": n,
        "Unit Price": None if n == 0 else n / 7,
        "is_new": n % 2 == 0,
        "total": n,
        "note": "text",
    }
    for n in range(40)
]
FEATURES = ["Unit Price", "is_new", "total"]


@pytest.fixture
def layout(db):
    db.load("shown", ROWS, types={"total": "decimal(20, 2)"})
    roles = "label='label', id=['search_id', 'item_id'], other='position', group='search_id'"
    db.build("shown_columns", f"{{{{ trainset.describe_columns(ref('shown'), {roles}) }}}}")
    return read_layout(db.warehouse, "shown")


def expected(split):
    return sorted((row for row in ROWS if row["split"] == split), key=lambda row: (row["search_id"], row["item_id"]))


def feature_values(rows):
    return np.array([[row[name] for name in FEATURES] for row in rows], dtype=float)


@pytest.mark.parametrize("format", ["arrow", "pandas", "polars"])
def test_a_set_loads_by_split_with_only_features_among_the_features(db, layout, format):
    splits = load_splits(db.warehouse, layout, format)
    assert list(splits) == ["train", "validation", "test"]
    for name, split in splits.items():
        rows = expected(name)
        assert type(split.features).__module__.startswith({"arrow": "pyarrow"}.get(format, format))
        assert pa.table(split.features).column_names == FEATURES
        np.testing.assert_allclose(np.asarray(split.features).astype(float), feature_values(rows))
        assert list(np.asarray(split.label)) == [row["label"] for row in rows]
        assert list(np.asarray(split.weight)) == [row["sample_weight"] for row in rows]
        assert list(np.asarray(split.other["item_id"])) == [row["item_id"] for row in rows]
    assert list(splits["train"].groups) == [8, 8]


def test_a_scoring_set_gets_the_features_of_its_training_set_in_order(db, layout):
    db.load("new", [{"total": 1, "extra": 2.0, "is_new": True, "item_id": 7, "Unit Price": 0.5}])
    (split,) = load_splits(db.warehouse, build_scoring_layout(db.warehouse, "new", layout)).values()
    assert split.features.to_pylist() == [{"Unit Price": 0.5, "is_new": 1, "total": 1}]
    assert split.features.column_names == FEATURES and split.label is None
    db.load("new", [{"total": 1}])
    with pytest.raises(TrainsetError, match="lacks Unit Price"):
        build_scoring_layout(db.warehouse, "new", layout)


def test_a_group_may_span_batches():
    chunks = [pa.array(values, pa.string()) for values in (["b", "b", "a"], [], ["a"], ["a", "c", None], [None])]
    assert list(compute_group_sizes(chunks)) == [2, 3, 1, 2]


def test_parquet_keeps_features_apart_and_rows_in_step(db, layout, tmp_path):
    assert export(db.warehouse, layout, tmp_path) == {"train": 16, "validation": 8, "test": 8, None: 8}
    features, labels = (pq.read_table(tmp_path / "train" / f"{name}.parquet") for name in ("features", "labels"))
    assert features.column_names == json.loads((tmp_path / "columns.json").read_text())["features"] == FEATURES
    np.testing.assert_allclose(np.asarray(features).astype(float), feature_values(expected("train")))
    assert labels["item_id"].to_pylist() == [row["item_id"] for row in expected("train")]
    assert (tmp_path / "train" / "features.parquet.query").read_text() == "8\n8\n"


def test_libsvm_is_read_by_scikit_learn_and_lightgbm(db, layout, tmp_path):
    export(db.warehouse, layout, tmp_path, "libsvm")
    file, rows = tmp_path / "train" / "data.libsvm", expected("train")
    features, label = load_svmlight_file(file, zero_based=True)
    np.testing.assert_array_equal(features.toarray(), feature_values(rows))
    data = lightgbm.Dataset(file, params={"verbose": -1}).construct()
    assert list(data.get_label()) == list(label) == [row["label"] for row in rows]
    assert list(data.get_group()) == [8, 8]
    np.testing.assert_allclose(data.get_weight(), [row["sample_weight"] for row in rows], rtol=1e-6)


def test_a_large_set_is_written_a_batch_at_a_time(db, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "CELLS_PER_BATCH", 1)
    db.load("many", [{"id": n, "x": n * 2} for n in range(5000)])
    export(db.warehouse, read_layout(db.warehouse, "many", ids=["id"]), tmp_path)
    file = pq.ParquetFile(tmp_path / "all" / "features.parquet")
    ids = pq.read_table(tmp_path / "all" / "labels.parquet")["id"].to_pylist()
    assert file.num_row_groups == 3 and file.read()["x"].to_pylist() == [2 * n for n in ids] and len(ids) == 5000


def test_an_export_replaces_an_earlier_one_and_nothing_else(db, layout, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    export(db.warehouse, layout, tmp_path)
    db.rewrite("shown", "select * from {} where split <> 'test'")
    export(db.warehouse, layout, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["columns.json", "notes.txt", "train", "validation"]
    (tmp_path / "other" / "train").mkdir(parents=True)
    with pytest.raises(TrainsetError, match="not from an export"):
        export(db.warehouse, layout, tmp_path / "other")


def test_a_split_cannot_name_a_path(db, layout, tmp_path):
    db.load("shown", [row | {"split": "a/b"} for row in db.table("shown")])
    with pytest.raises(TrainsetError, match="cannot name a directory"):
        export(db.warehouse, layout, tmp_path)


def list_files(directory):
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file())


def test_export_keeps_user_files_in_split_directories(db, layout, tmp_path):
    export(db.warehouse, layout, tmp_path, "libsvm")
    user_files = ["test/model.bin", "train/notes/today.txt", "validation/features.csv"]
    for name in user_files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    db.rewrite("shown", "select * from {} where split <> 'test'")
    export(db.warehouse, layout, tmp_path)
    names = ["features.parquet", "features.parquet.query", "labels.parquet"]
    exported = [f"{split}/{name}" for split in ("train", "validation") for name in names]
    assert list_files(tmp_path) == sorted(["columns.json", *exported, *user_files])
    assert [(tmp_path / name).read_text() for name in user_files] == user_files
    db.rewrite("shown", "select * from {} where split = 'train'")
    export(db.warehouse, layout, tmp_path)
    assert list_files(tmp_path / "validation") == ["features.csv"]


@pytest.mark.parametrize("name", ["columns.json", "train/data.libsvm", "train/data.libsvm.weight"])
def test_export_rejects_overwriting_a_user_file(db, layout, tmp_path, name):
    export(db.warehouse, layout, tmp_path)
    (tmp_path / name).write_text("mine")
    files = list_files(tmp_path)
    with pytest.raises(TrainsetError, match=f"{name} exists and is not from an export"):
        export(db.warehouse, layout, tmp_path, "libsvm")
    assert (tmp_path / name).read_text() == "mine" and list_files(tmp_path) == files


def test_export_replaces_an_export_of_version_0_1_0(db, layout, tmp_path):
    shutil.copytree(FROZEN / "export_0_1_0", tmp_path, dirs_exist_ok=True)
    (tmp_path / "old" / "features.parquet.txt").write_text("mine")
    export(db.warehouse, layout, tmp_path)
    assert list_files(tmp_path / "old") == ["features.parquet.txt"]
    assert list_files(tmp_path / "train") == ["features.parquet", "features.parquet.query", "labels.parquet"]


def test_libsvm_separates_unlabelled_rows(db, layout, tmp_path):
    rows = [row | {"label": None} if row["item_id"] < 3 or row["split"] == "test" else row for row in ROWS]
    db.load("shown", [rows[0] | {"label": float("nan")}, *rows[1:]])
    sizes = export(db.warehouse, read_layout(db.warehouse, "shown"), tmp_path, "libsvm")
    expected_sizes = {"train": 14, "validation": 7, "train_unlabelled": 2, "validation_unlabelled": 1}
    assert sizes == expected_sizes | {"test_unlabelled": 8, None: 8}
    _, label = load_svmlight_file(tmp_path / "train" / "data.libsvm", zero_based=True)
    assert list(label) == [row["label"] for row in expected("train") if row["item_id"] >= 3]
    assert pq.read_table(tmp_path / "train_unlabelled" / "labels.parquet")["item_id"].to_pylist() == [0, 1]
    assert list(load_svmlight_file(tmp_path / "train_unlabelled" / "data.libsvm", zero_based=True)[1]) == [0, 0]


def test_libsvm_rejects_a_feature_that_is_neither_number_nor_text(db, tmp_path):
    db.build("dated", "select 1 as id, 1 as y, cast('2024-01-01' as date) as born_on")
    db.build("dated_columns", "{{ trainset.describe_columns(ref('dated'), label='y', id='id', feature='born_on') }}")
    with pytest.raises(TrainsetError, match="the feature born_on"):
        export(db.warehouse, read_layout(db.warehouse, "dated"), tmp_path, "libsvm")
    assert not list_files(tmp_path)


CITIES = ["Oslo", "New York: 1", None, "", "Łódź", "oslo"]
SORTED_CITIES = ["", "New York: 1", "Oslo", "oslo", "Łódź"]
# The label depends on the category, and on whether amount is null or zero.
CITY_ROWS = [
    {
        "query": n // 5,
        "id": n,
        "label": int(n % 6 in (0, 3)) + int(n % 7 == 0),
        "split": "train" if n < 600 else "test",
        "sample_weight": 1 + n % 4 / 2,
        "amount": [None, 0.0, 2.5][min(n % 7, 2)],
        "city": CITIES[n % 6] if n < 610 else "Aachen",
    }
    for n in range(615)
]


def encode_city_rows(rows):
    codes = {city: code for code, city in enumerate(SORTED_CITIES)}
    return np.array([[row["amount"], codes.get(row["city"])] for row in rows], dtype=float)


def create_city_layout(db, group="query"):
    db.load("cities", CITY_ROWS)
    roles = "label='label', id=['query', 'id'], feature='city', group=group"
    db.build("cities_columns", f"{{{{ trainset.describe_columns(ref('cities'), {roles}) }}}}", group=group)
    return read_layout(db.warehouse, "cities")


def test_text_features_are_coded_from_training_rows(db, tmp_path):
    layout, expected_codes = create_city_layout(db), encode_city_rows(CITY_ROWS[600:])
    for format in ("arrow", "polars"):
        test = load_splits(db.warehouse, layout, format)["test"]
        np.testing.assert_array_equal(np.asarray(test.features).astype(float), expected_codes)
        assert test.categories == {"city": SORTED_CITIES}
    city = load_splits(db.warehouse, layout, "pandas")["test"].features["city"]
    assert list(city.cat.categories) == SORTED_CITIES
    assert list(city.cat.codes) == list(np.nan_to_num(expected_codes[:, 1], nan=-1))

    db.load("new", [{"id": 1, "amount": 1.0, "city": "oslo"}, {"id": 2, "amount": 1.0, "city": "Aachen"}])
    export(db.warehouse, build_scoring_layout(db.warehouse, "new", layout), tmp_path, "libsvm")
    assert sorted((tmp_path / "all" / "data.libsvm").read_text().splitlines()) == ["0 0:1 1:3", "0 0:1 1:nan"]


@pytest.mark.parametrize("group", ["query", None])
@pytest.mark.parametrize("heading", ["LibSVM in LightGBM", "LibSVM in XGBoost", "Parquet in both"])
def test_documented_code_loads_an_export(db, tmp_path, monkeypatch, heading, group):
    directory = tmp_path / "exports" / "my_set"
    export(db.warehouse, create_city_layout(db, group), directory, heading.split()[0].lower())
    rows = [CITY_ROWS[n] for n in pq.read_table(directory / "train" / "labels.parquet")["id"].to_pylist()]
    features, label = encode_city_rows(rows), np.array([row["label"] for row in rows])
    weight = np.array([row["sample_weight"] for row in rows])
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(f"### {heading}\n.*?```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1], names)

    if "XGBoost" not in heading:
        dataset = names["dataset"]
        booster = lightgbm.train({"verbose": -1, "learning_rate": 0.5, "min_data_per_group": 5}, dataset, 30)
        np.testing.assert_allclose(booster.predict(features), label, atol=0.1)
        np.testing.assert_array_equal(dataset.get_weight(), weight)
        assert list(dataset.get_group()) == [5] * 120 if group else dataset.get_group() is None
        assert "cat_threshold" in booster.model_to_string()
    if "LightGBM" not in heading:
        matrix = names["matrix"]
        assert matrix.feature_types == ["q", "c"] and matrix.num_nonmissing() == np.isfinite(features).sum()
        np.testing.assert_array_equal(matrix.get_data().toarray(), np.nan_to_num(features))
        np.testing.assert_array_equal(matrix.get_label(), label)
        np.testing.assert_allclose(matrix.get_weight(), weight.reshape(-1, 5 if group else 1).mean(axis=1))
        assert list(matrix.get_group()) == ([5] * 120 if group else [])
        booster = xgboost.train({"objective": "rank:ndcg" if group else "reg:squarederror"}, matrix, 10)
        assert np.corrcoef(booster.predict(matrix), label)[0, 1] > 0.9
