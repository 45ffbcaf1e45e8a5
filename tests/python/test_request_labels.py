"""`trainset request-labels`, the learning curve and `baseline --pseudo-labels`."""

import csv
from dataclasses import replace
from datetime import timedelta

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from baseline_harness import CUTOFFS, NOISE, ROWS, SIGNAL, SPLIT, create_layout
from sklearn import datasets
from test_init import run_command

from trainset import baseline
from trainset.errors import TrainsetError
from trainset.labelling import compute_learning_curve, label_file, request_labels, selection
from trainset.pool import LabelModel, read_pool

pytestmark = pytest.mark.only("duckdb")

IS_UNLABELLED = np.arange(ROWS) >= 300


def hide_labels(labels):
    return pa.array(labels, mask=IS_UNLABELLED)


@pytest.mark.parametrize(
    "labels",
    [SIGNAL > 0, (SIGNAL > 0).astype(int), np.where(SIGNAL > 0, "=yes", "no"), SIGNAL],
    ids=["boolean", "integer", "text", "number"],
)
def test_request_labels_picks_unlabelled_training_rows(db, labels):
    layout = create_layout(db, hide_labels(labels))
    columns = request_labels(db.warehouse, layout, 20).columns
    ids = columns["id"]
    assert list(columns)[:5] == ["id", "cutoff_at", "suggested_label", "uncertainty", "y"]
    assert len(set(ids)) == 20 and IS_UNLABELLED[ids].all() and set(SPLIT[ids]) == {"train"}
    assert columns["y"] == [None] * 20 and columns["x"] == list(SIGNAL[ids])
    assert request_labels(db.warehouse, layout, 20).columns == columns
    if labels.dtype == float:
        assert np.corrcoef(columns["suggested_label"], SIGNAL[ids])[0, 1] > 0.9
    else:
        assert np.median(np.abs(SIGNAL[ids])) < np.median(np.abs(SIGNAL)) / 4
        assert {repr(value) for value in columns["suggested_label"]} == set(map(repr, labels.tolist()))


def test_request_labels_picks_copies_only_when_no_distinct_row_is_left(db):
    originals = np.where(IS_UNLABELLED, 240 + np.arange(ROWS) % 97, np.arange(ROWS))
    layout = create_layout(db, hide_labels(SIGNAL[originals] > 0), x=SIGNAL[originals], z=NOISE[originals])
    picked = originals[request_labels(db.warehouse, layout, 30).columns["id"]]
    assert len(set(picked)) == 30 and picked.min() >= 300
    request = request_labels(db.warehouse, layout, 50)
    assert len(set(originals[request.columns["id"]])) == 50 and "13 repeat the features" in request.notes[-1]


def test_request_labels_draws_held_out_rows_with_no_suggestion(db):
    columns = request_labels(db.warehouse, create_layout(db, hide_labels(SIGNAL > 0)), 5, "test").columns
    assert set(SPLIT[columns["id"]]) == {"test"} and columns["suggested_label"] == [None] * 5


def test_request_labels_rejects_a_set_with_no_unlabelled_row(db):
    with pytest.raises(TrainsetError, match="no row is unlabelled"):
        request_labels(db.warehouse, create_layout(db, SIGNAL > 0), 5)


def test_request_labels_skips_pool_rows_that_the_label_model_lacks(db, monkeypatch):
    layout = create_layout(db, hide_labels(SIGNAL > 0), x=SIGNAL, row_checksum=np.arange(ROWS))
    layout = replace(layout, columns=[column for column in layout.columns if column.name != "row_checksum"])
    model = LabelModel("made", ["id"], "y", "", [])
    monkeypatch.setattr("trainset.labelling.request.find_label_model", lambda *_: model)
    db.load("new", [{"id": -1, "cutoff_at": CUTOFFS[0], "x": 0.0}])
    request = request_labels(db.warehouse, layout, ROWS, pool_model="new")
    assert min(request.columns["id"]) == 300 and "1 unlabelled rows are not in made" in request.notes[1]


def test_review_models_sample_only_labelled_rows(db, monkeypatch):
    monkeypatch.setattr("trainset.baseline.training.QUICK_MODEL_ROWS", 300)
    monkeypatch.setattr("trainset.labelling.learning_curve.QUICK_MODEL_ROWS", 300)
    rounds = hide_labels((np.arange(ROWS) >= 100).astype(int))
    layout = create_layout(db, hide_labels(SIGNAL > 0), declared={"other": "label_round"}, x=SIGNAL, label_round=rounds)
    points = compute_learning_curve(db.warehouse, layout, LabelModel("made", ["id"], "y", "", []))
    assert [(point.label_round, point.training_row_count) for point in points] == [(0, 60), (1, 180)]
    assert points[0].held_out_row_counts == {"validation": 60, "test": 60}
    assert baseline.train_quick_model(db.warehouse, layout).trained_rows == 180


@pytest.mark.parametrize("split_by", ["group", "time"])
def test_read_pool_holds_out_scoring_rows_by_group_or_time(db, split_by):
    splits = SPLIT if split_by == "group" else np.repeat(["train", "validation", "test"], ROWS // 3)
    columns = {"x": SIGNAL, "user": np.arange(ROWS) // 5, "split": splits}
    layout = create_layout(db, SIGNAL > 0, ids=("id", "user", "cutoff_at"), **columns)
    later = CUTOFFS[0] + timedelta(days=1)
    rows = [(0, 0, CUTOFFS[0]), (-1, 0, CUTOFFS[0]), (-2, 6, CUTOFFS[0]), (-3, 0, later)]
    db.load("new", [{"id": row_id, "user": user, "cutoff_at": time, "x": 0.5} for row_id, user, time in rows])
    pool = read_pool(db.warehouse, layout, db.warehouse.read("select * from made"), "new").to_pylist()
    assert [row["id"] for row in pool] == [-3, -2, -1]
    assert [row["id"] for row in pool if row["split"] != "train"] == [-2 if split_by == "group" else -3]


def test_choose_rows_spreads_picks_over_the_uncertain_regions():
    pool = np.repeat([[0], [10], [20], [30]], 4, axis=0) + np.arange(16)[:, None] / 100
    uncertainty = np.repeat([0.9, 0.8, 0.7, 0.1], 4)
    assert list(selection.choose_rows(pool, uncertainty, np.zeros(16, int), 3, seed=0) // 4) == [0, 1, 2]


def test_write_label_file_escapes_formulas_and_overwrites_nothing(tmp_path):
    path, values = tmp_path / "labels/round_9.csv", ["=1+1", " @a", "+1", "-x", "\tb", "-5", -2.5, 3.0, "é", None]
    label_file.write_label_file(path, {"=id": values, "y": [True] * 10})
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=id", "'=1+1", "' @a", "'+1", "'-x", "'\tb", "-5", "-2.5", "3", "é", ""]
    assert label_file.escape_inner_formulas("a;=1;b") == "a;'=1;b"
    assert label_file.choose_next_path(path.parent).name == "round_10.csv"
    with pytest.raises(TrainsetError, match="never overwritten"):
        label_file.check_file_is_new(path)
    with pytest.raises(FileExistsError):
        label_file.write_label_file(path, {"id": [1]})


def test_pseudo_labels_use_only_training_rows_and_keep_the_better_model(db):
    labels = (SIGNAL + NOISE > 0).astype(int)
    layout = create_layout(db, hide_labels(labels))
    plain = baseline.train(db.warehouse, layout)
    report = baseline.train(db.warehouse, layout, tries_pseudo_labels=True)
    accuracy = {row["evaluated_on"]: row["model"] for row in report.metrics if row["metric"] == "accuracy"}
    without, with_them = (accuracy[f"validation {word} pseudo-labels"] for word in ("without", "with"))
    probability = plain.model.predict(plain.rows)[IS_UNLABELLED & (SPLIT == "train")]
    confident_count = (np.abs(probability - 0.5) >= 0.4).sum()
    assert confident_count and f"{confident_count:,} of {len(probability):,} unlabelled" in report.notes[-1]
    assert accuracy["validation"] == max(without, with_them)
    assert report.model.pseudo_label_count == (confident_count if with_them > without else 0)

    saved = baseline.Model(**vars(report.model) | {"pseudo_label_count": 1})
    assert 1 < baseline.refit(db.warehouse, layout, saved).pseudo_label_count <= len(probability)


def test_pseudo_labels_reject_a_label_of_numbers(db):
    with pytest.raises(TrainsetError, match="needs classes"):
        baseline.train(db.warehouse, create_layout(db, hide_labels(SIGNAL)), tries_pseudo_labels=True)


@pytest.mark.slow
def test_round_of_labels_trains_the_requested_rows_and_moves_no_other(tmp_path):
    digits = datasets.load_digits(as_frame=True)
    frame = digits.data.iloc[:600, 18:46].assign(digit=digits.target.where(digits.target.index < 40))
    frame.to_csv(tmp_path / "digits.csv", index=False)
    project = tmp_path / "digits"

    def run_trainset(arguments, directory=project):
        return run_command("python", "-m", "trainset", *arguments.split(), directory=directory)

    def build_splits():
        run_command("dbt", "build", directory=project)
        with duckdb.connect(project / "warehouse.duckdb") as connection:
            return dict(connection.sql("select row_id, split from digits_training_set").fetchall())

    run_trainset("init digits --table digits.csv --label digit", tmp_path)
    before = build_splits()
    (project / "labels").mkdir()
    pd.DataFrame({"row_id": range(41, 301), "digit": None}).to_csv(project / "labels/unfilled.csv", index=False)
    run_trainset("request-labels digits_training_set --count 50 --output labels/round_1.csv")
    requested = pd.read_csv(project / "labels/round_1.csv")
    assert requested.row_id.nunique() == 50 and requested.row_id.min() > 300
    assert requested.pixel_3_3.tolist() == frame.pixel_3_3[requested.row_id - 1].tolist()

    requested.loc[:29, "digit"] = digits.target[requested.row_id[:30] - 1].to_numpy()
    requested.to_csv(project / "labels/round_1.csv", index=False, sep=";", encoding="utf-8-sig")
    assert build_splits() == before | dict.fromkeys(requested.row_id[:30], "train")
    run_trainset("docs")
    page = (project / "target/site/index.html").read_text()
    plots = [path.read_text() for path in (project / "target/site/plots").iterdir()]
    training_count = list(before.values()).count("train") + 30
    assert "Learning curve" in page and any("round 1" in svg and f">{training_count}<" in svg for svg in plots)
