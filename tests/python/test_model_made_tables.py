import math
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image

from trainset.errors import TrainsetError
from trainset.learn import encoders, tables
from trainset.learn.augment import Changes, alter, augment
from trainset.learn.cluster import cluster
from trainset.learn.impute import impute
from trainset.learn.stem import stem

STILL = dict.fromkeys(["flip", "rotate", "crop", "scale", "colour", "noise"], 0)


def by_id(db, name):
    return {row["id"]: row for row in db.table(name)}


def split_of(n):
    return "test" if n % 4 == 3 else "train"


def people():
    """Weight follows height and sport; `size` follows height. Every fifth row lacks both."""
    rng = random.Random(0)
    rows = []
    for n in range(400):
        height, sport = rng.uniform(150, 200), rng.choice(["chess", "sumo", None])
        weight = height - 100 + (40 if sport == "sumo" else 0)
        true = {"Body Weight": weight, "size": "L" if height > 175 else "S", "tall": height > 175, "cm": round(height)}
        known = dict.fromkeys(true) if n % 5 == 0 else true
        rows.append(
            ({"id": n, "height": height, "sport": sport, **known, "won": rng.randint(0, 1), "split": split_of(n)}, true)
        )
    return [row for row, _ in rows], [true for _, true in rows]


def fill(db, rows, columns=("Body Weight", "size")):
    db.load("people", rows)
    impute(db.warehouse, "people", "id", columns, label="won", inputs=["height", "sport"])
    return by_id(db, "people_imputed")


def test_missing_values_are_predicted_and_present_ones_kept(db):
    rows, truth = people()
    filled = fill(db, rows, list(truth[0]))
    for row in rows:
        assert filled[row["id"]]["size_was_missing"] == (row["size"] is None)
        assert row["size"] is None or all(filled[row["id"]][name] == row[name] for name in truth[0])
    assert all(type(filled[0][name]) is type(value) for name, value in truth[0].items())


def test_filled_values_are_near_the_truth(db):
    rows, truth = people()
    for name, error in {"Body Weight": 2, "cm": 1, "size": 0.05, "tall": 0.05}.items():
        filled = fill(db, rows, [name])
        pairs = [(filled[n][name], truth[n][name]) for n in range(0, 400, 5)]
        assert np.mean([got != true if isinstance(true, str) else abs(got - true) for got, true in pairs]) < error


def test_labels_test_rows_and_row_order_do_not_reach_the_imputer(db):
    rows, _ = people()
    db.load("people", rows)
    first = impute(db.warehouse, "people", "id", "Body Weight", label="won").to_pylist()
    state = db.table("people_imputed_state")
    changed = [row | {"won": 1 - row["won"]} | ({"height": 0.0} if row["split"] == "test" else {}) for row in rows]
    db.load("people", changed[::-1])
    second = impute(db.warehouse, "people", "id", "Body Weight", label="won").to_pylist()
    assert db.table("people_imputed_state") == state
    assert [r for r in first if split_of(r["id"]) == "train"] == [r for r in second if split_of(r["id"]) == "train"]


def test_scoring_rows_are_filled_by_the_fitted_model(db):
    rows, _ = people()
    filled = fill(db, rows)
    later = [{name: row[name] for name in ("id", "sport", "size", "Body Weight", "height")} for row in rows[:20]]
    db.load("later", [*later, later[0] | {"id": -1, "sport": "unseen", "height": None}])
    impute(db.warehouse, "later", "id", state="people_imputed_state")
    scored = by_id(db, "later_imputed")
    assert math.isfinite(scored.pop(-1)["Body Weight"])
    assert scored == {n: filled[n] for n in range(20)}


def test_the_columns_model_names_the_label_and_the_features(db):
    db.load("people", people()[0])
    db.build("people_columns", "{{ trainset.describe_columns(ref('people'), label='won', id='id', other='cm') }}")
    impute(db.warehouse, "people", "id", "Body Weight")
    [inputs] = [row["json"] for row in db.table("people_imputed_state") if row["entry"] == "inputs"]
    assert inputs == '{"Body Weight": null, "height": null, "tall": null}'


def test_constant_nan_and_large_values_are_filled(db):
    rows = [{"id": n, "x": n % 2, "one": "a", "big": 1e12 + n % 2, "y": 0, "split": "train"} for n in range(100)]
    db.load("odd", [*rows, rows[1] | {"id": 100, "one": None, "big": math.nan}])
    last = impute(db.warehouse, "odd", "id", ["one", "big"], label="y").to_pylist()[-1]
    assert last["one"] == "a" and last["big"] == pytest.approx(1e12 + 1, abs=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"label": ()}, "label of people is unknown"),
        ({"inputs": ["won"]}, "won is a key, label or sampling column"),
        ({"columns": "wieght"}, "no column wieght"),
        ({"key": "split"}, "repeats in people"),
        ({"columns": (), "label": (), "state": "people"}, "not a state of trainset impute"),
        ({"state": "people"}, "Leave out --column"),
    ],
)
def test_impute_refuses(db, settings, message):
    db.load("people", people()[0][:20])
    with pytest.raises(TrainsetError, match=message):
        impute(db.warehouse, "people", **{"key": "id", "columns": "size", "label": "won"} | settings)


def write_vectors(db, name, vectors, splits=True):
    table = {"id": range(len(vectors)), "v": pa.array(vectors, pa.list_(pa.float64()))}
    db.warehouse.write(name, pa.table(table | ({"split": list(map(split_of, table["id"]))} if splits else {})))


def blobs():
    """Three directions at any length, with half, a third and a sixth of the rows."""
    rng = np.random.default_rng(0)
    groups = rng.permutation([0] * 60 + [1] * 40 + [2] * 20)
    return groups.tolist(), ((np.eye(3)[groups] + rng.normal(0, 0.05, (120, 3))) * rng.uniform(1, 9, (120, 1))).tolist()


def test_clusters_are_numbered_by_size_and_a_row_with_no_vector_has_none(db):
    groups, vectors = blobs()
    write_vectors(db, "items", [*vectors, None, []])
    cluster(db.warehouse, "items", "id", "v", clusters=3)
    binned = by_id(db, "items_clusters")
    assert [binned[n]["v_cluster"] for n in range(122)] == [*groups, None, None]


def test_centres_are_means_of_training_rows_and_serve_scoring(db):
    groups, vectors = blobs()
    points = np.eye(3)[groups] * 100 + vectors
    write_vectors(db, "items", points.tolist())
    first = cluster(db.warehouse, "items", "id", "v", clusters=3, metric="euclidean").to_pylist()
    for row in first:
        mates = [points[n] for n in range(120) if groups[n] == groups[row["id"]] and split_of(n) == "train"]
        assert row["v_distance"] == pytest.approx(math.dist(points[row["id"]], np.mean(mates, axis=0)))
    write_vectors(db, "later", points[:2].tolist(), splits=False)
    assert cluster(db.warehouse, "later", "id", state="items_clusters_state").to_pylist() == first[:2]
    write_vectors(db, "later", [[1, 2]], splits=False)
    with pytest.raises(TrainsetError, match="length 2 in the row with id = 0; expected length 3"):
        cluster(db.warehouse, "later", "id", state="items_clusters_state")


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ([[1, 2], [1], [3, 4]], "length 1 in the row with id = 1"),
        ([[1, None]], "holds null.* in the row with id = 0"),
        ([[1, 2]] * 5, "1 distinct"),
        ([None], "0 distinct"),
    ],
)
def test_cluster_refuses(db, vectors, message):
    write_vectors(db, "items", vectors)
    with pytest.raises(TrainsetError, match=message):
        cluster(db.warehouse, "items", "id", "v", clusters=2)


def cluster_vectors(db, vectors, **settings):
    write_vectors(db, "items", vectors)
    return cluster(db.warehouse, "items", "id", "v", metric="euclidean", **settings)["v_cluster"].to_pylist()


def test_cluster_refit_keeps_ids_after_one_row_is_dropped(db):
    vectors = np.random.default_rng(0).normal(size=(300, 16)).tolist()
    first = cluster_vectors(db, vectors, clusters=8)
    assert cluster_vectors(db, vectors, clusters=8) == first
    lines, remaining = [], [None, *vectors[1:]]
    assert np.mean(np.equal(cluster_vectors(db, remaining, clusters=8, report=lines.append), first)) > 0.95
    assert lines == ["8 of 8 clusters keep their id from the previous fit."]
    assert np.mean(np.equal(cluster_vectors(db, remaining, clusters=8, reset=True), first)) < 0.5


def test_cluster_refit_keeps_the_ids_of_the_centres_that_remain(db):
    def cluster_groups(sizes):
        positions = [position for position, size in sizes.items() for _ in range(size)]
        ids = cluster_vectors(db, [[position, 0] for position in positions], clusters=len(sizes))
        return dict(zip(positions, ids, strict=True))

    assert cluster_groups({0: 12, 10: 8, 20: 4}) == {0: 0, 10: 1, 20: 2}
    assert cluster_groups({10: 4, 20: 8, 90: 12}) == {90: 0, 10: 1, 20: 2}
    assert cluster_groups({10: 4, 20: 4, 90: 4, 50: 20}) == {90: 0, 10: 1, 20: 2, 50: 3}
    assert cluster_groups({10: 4, 50: 20}) == {50: 0, 10: 1}


def test_cluster_opens_a_state_of_version_0_1_0(db):
    state = {"column": "v", "encoder": None, "metric": "euclidean", "probe": [], "sizes": [2, 1]}
    tables.write_state(db.warehouse, "items_clusters", "cluster", state | {"centres": [[9.0, 9.0], [0.0, 0.0]]})
    vectors = [[0, 0], [0, 1], [9, 8]]
    write_vectors(db, "later", vectors, splits=False)
    assert cluster(db.warehouse, "later", "id", state="items_clusters_state")["v_cluster"].to_pylist() == [1, 1, 0]
    assert cluster_vectors(db, vectors, clusters=2) == [1, 1, 0]


@pytest.mark.slow
def test_texts_cluster_by_meaning(db, monkeypatch):
    pytest.importorskip("sentence_transformers", reason="needs the embeddings extra")
    texts = ["a playful puppy", "bond yields rose", "my dog barks", "stocks fell", "a cute kitten", "interest rates"]
    db.load(
        "notes", [{"id": n, "body": text, "split": "train"} for n, text in enumerate([*texts, texts[0], " ", None])]
    )
    binned = cluster(db.warehouse, "notes", "id", "body", clusters=2)
    assert binned["body_cluster"].to_pylist() == [0, 1, 0, 1, 0, 1, 0, None, None]
    db.load("later", [{"id": 0, "body": "the central bank"}, {"id": 1, "body": "a pet hamster"}])
    assert cluster(db.warehouse, "later", "id", state="notes_clusters_state")["body_cluster"].to_pylist() == [1, 0]
    monkeypatch.setattr(encoders, "PROBE_TEXT", "What a changed model would give.")
    with pytest.raises(TrainsetError, match="has changed since the fit"):
        cluster(db.warehouse, "later", "id", state="notes_clusters_state")


def test_stems_and_lemmas_cover_the_tokens_of_every_model(db):
    db.load("notes", [{"body": "Studies, RUNNING mice"}, {"body": None}])
    db.load("later", [{"body": "mice runs"}])
    stem(db.warehouse, ["notes", "later"], "body")
    lookup = {row["token"]: row["stem"] for row in db.table("notes_stems")}
    assert lookup == {"studies": "studi", "running": "run", "runs": "run", "mice": "mice"}
    lemmas = {row["token"]: row["stem"] for row in stem(db.warehouse, "notes", "body", lemmas=True).to_pylist()}
    assert (lemmas["studies"], lemmas["mice"]) == ("study", "mouse")
    for lemmas in (False, True):
        with pytest.raises(TrainsetError, match="for klingon"):
            stem(db.warehouse, "notes", "body", language="klingon", lemmas=lemmas)


def picture(mode="RGB"):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (12, 20, 4), np.uint8)).convert(mode)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_each_change_alters_an_image_and_none_leaves_it_alone(mode):
    image = picture(mode)
    if mode == "RGBA":
        image.putalpha(255)

    def altered(**changes):
        result = alter(image, Changes(**STILL | changes), np.random.default_rng(1))
        assert (result.size, result.mode) == (image.size, mode)
        return np.asarray(result)

    assert (altered() == np.asarray(image)).all()
    assert (altered(flip=1) == np.asarray(image)[:, ::-1]).all()
    for name, amount in {"rotate": 30, "crop": 0.5, "scale": 0.5, "colour": 0.5, "noise": 0.5}.items():
        assert (altered(**{name: amount}) != np.asarray(image)).any(), name


def test_a_crop_stays_inside_the_image():
    white = Image.new("L", (20, 12), 255)
    for seed in range(20):
        assert np.min(alter(white, Changes(**STILL | {"crop": 0.9}), np.random.default_rng(seed))) == 255


def test_only_training_images_are_copied_and_the_seed_fixes_them(db, tmp_path):
    rows = [
        {"id": n, "path": str(tmp_path / f"{n}.png"), "cat": n % 2, "split": split_of(n), "fold": n} for n in range(5)
    ]
    for row in rows:
        picture().save(row["path"])

    def copies(rows, folder, **settings):
        db.load("photos", rows)
        augment(db.warehouse, "photos", "id", "path", tmp_path / folder, **settings)
        made = [row for row in db.table("photos_augmented") if row["is_synthetic"]]
        assert len(db.table("photos_augmented")) == len(rows) + len(made)
        assert all(row[name] == row_of[row["id"]][name] for row in made for name in ("cat", "split", "fold"))
        return {(row["id"], row["copy_number"]): Path(row["path"]).read_bytes() for row in made}

    row_of = {row["id"]: row for row in rows}
    first = copies([*rows, rows[0] | {"id": 9, "path": None}], "a")
    assert set(first) == {(n, number) for n in (0, 1, 2, 4) for number in (1, 2)} and len(set(first.values())) == 8
    assert copies(rows[:0:-1], "b").items() <= first.items()
    assert not set(copies(rows, "a", seed=1).values()) & set(first.values())


def test_augment_overwrites_no_file_or_input_table(db, tmp_path):
    picture().save(tmp_path / "a.png")
    db.load("photos", [{"id": 0, "path": str(tmp_path / "a.png"), "split": "train", "size": 3}])
    edited_copy = Path(augment(db.warehouse, "photos", "id", "path", tmp_path)["path"][1].as_py())
    edited_copy.write_text("edited by the user")
    contents = {path: path.read_bytes() for path in tmp_path.iterdir()}
    augment(db.warehouse, "photos", "id", "path", tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == contents
    with pytest.raises(TrainsetError, match="would replace the input photos_augmented"):
        stem(db.warehouse, "photos_augmented", "path", output="photos_augmented")

    described = db.query("{{ trainset.describe_columns(ref('photos_augmented'), id='id') }}")
    assert [row["column_name"] for row in described if row["role"] == "feature"] == ["size"]


def test_an_image_that_cannot_be_used_is_named(db, tmp_path):
    (tmp_path / "text.png").write_text("no image")
    Image.new("I;16", (2, 2)).save(tmp_path / "deep.png")
    for name, message in {"lost": "there is no file", "text": "cannot read", "deep": "more than 8 bits"}.items():
        db.load("photos", [{"id": 0, "path": str(tmp_path / f"{name}.png"), "split": "train"}])
        with pytest.raises(TrainsetError, match=message) as caught:
            augment(db.warehouse, "photos", "id", "path", tmp_path / "copies")
        assert f"{name}.png, which path names in the row with id = 0" in str(caught.value)


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_the_commands_write_tables_in_a_project(new_project):
    project = new_project()
    picture().save(project.path / "a.jpg")
    project.execute(
        "create table items as select range as id, nullif(range % 3, 0) as size, range % 2 as y, [range, 1] as v,"
        " 'running' as title, 'a.jpg' as path, 'train' as split from range(6)"
    )
    for arguments, said in {
        "impute items --key id --column size --label y": "size: 2 filled",
        "cluster items --key id --column v --clusters 2 -o bins": "Wrote bins: 6 rows",
        "stem items --column title": "1 tokens with 1 stems",
        "augment items --key id --column path --folder copies --flip 0": "18 rows, 12 of them copies",
    }.items():
        command = [sys.executable, "-m", "trainset", *arguments.split()]
        assert said in subprocess.run(command, cwd=project.path, capture_output=True, text=True, check=True).stdout
    assert project.table("items_stems") == [{"token": "running", "stem": "run"}]
    assert len(list(project.path.glob("copies/*.jpg"))) == 12
