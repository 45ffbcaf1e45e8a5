"""The fast tests use an encoder that records its inputs. The slow ones load real networks."""

import hashlib
import shutil

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image

from trainset.errors import TrainsetError
from trainset.learn import encoders, encoding
from trainset.learn.cluster import cluster
from trainset.learn.embed import embed


def compute_vector(value):
    content = value.encode() if isinstance(value, str) else value.tobytes()
    return (np.frombuffer(hashlib.sha256(content).digest()[:3], np.uint8) / np.float32(7)).tolist()


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The inputs that the encoder in the directory `encoder` has been given. It raises on the text `interrupt`."""
    inputs = []

    def encode(batch):
        if "interrupt" in batch:
            raise KeyboardInterrupt
        inputs.extend(batch)
        return [compute_vector(value) for value in batch]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "encoder").mkdir()
    (tmp_path / "encoder/weights").write_text("1")
    for loader in ("_load_text_encoder", "_load_image_encoder"):
        monkeypatch.setattr(encoders, loader, lambda name: encode)
    return inputs


def embed_values(db, values, encoder="encoder", **settings):
    """The stored vectors of the column `Title`, in order."""
    db.load(
        "items",
        [{"id": index, "Title": value} for index, value in enumerate(values)],
        {"id": "bigint", "Title": "text"},
    )
    embed(db.warehouse, "items", "id", "title", encoder, **settings)
    return read_stored(db, "Title_embedding")


def read_stored(db, column):
    return db.warehouse.read(f"select * from {db.qualified('items_embeddings')} order by id")[column].to_pylist()


def save_image(path, seed):
    image = Image.fromarray(np.random.default_rng(seed).integers(0, 256, (3, 20, 3), np.uint8))
    image.save(path, "PNG")
    return image


def test_embed_encodes_each_distinct_text_once(db, encoded):
    texts, lines = ["it's {{ long }}", "b", None, "", " ", "b"], []
    vectors = embed_values(db, texts, report=lines.append)
    assert vectors == [compute_vector(texts[0]), compute_vector("b"), None, None, None, compute_vector("b")]
    assert sorted(encoded) == ["b", "it's {{ long }}"]
    assert "Reading Title as texts" in lines[0] and "6 rows, 3 of them" in lines[-1]


@pytest.mark.parametrize("values", [[], [None, ""]])
def test_embed_accepts_a_column_with_no_values(db, encoded, values):
    assert embed_values(db, values) == [None] * len(values)
    assert embed_values(db, ["a"]) == [compute_vector("a")]


def test_embed_encodes_only_new_or_changed_values(db, encoded, tmp_path):
    embed_values(db, ["a", "b", "c", "d"])
    encoded.clear()
    assert embed_values(db, ["c", "new", "a"]) == list(map(compute_vector, ["c", "new", "a"]))
    assert encoded == ["new"]
    (tmp_path / "encoder/weights").write_text("2")
    embed_values(db, ["c", "new", "a"])
    assert sorted(encoded) == ["a", "c", "new", "new"]


def test_embed_keeps_its_table_and_resumes_after_an_interrupt(db, encoded, monkeypatch):
    monkeypatch.setitem(encoding.BATCH_SIZES, "text", 1)
    stored = embed_values(db, ["a"])
    with pytest.raises(KeyboardInterrupt):
        embed_values(db, ["a", "b", "interrupt"])
    assert read_stored(db, "Title_embedding") == stored
    assert embed_values(db, ["a", "b", "c"]) == list(map(compute_vector, "abc"))
    assert encoded == ["a", "b", "c"]


def test_embed_detects_image_files_and_changes_to_them(db, encoded, tmp_path):
    first, second, lines = save_image("a.png", 0), save_image("no extension", 1), []
    shutil.copy("a.png", "copy.png")
    paths = ["a.png", "no extension", str(tmp_path / "copy.png"), None]
    assert embed_values(db, paths, report=lines.append) == [*map(compute_vector, [first, second, first]), None]
    assert len(encoded) == 2 and "Reading Title as images" in lines[0]
    changed = save_image("a.png", 2)
    assert embed_values(db, paths)[:3] == list(map(compute_vector, [changed, second, first]))
    assert len(encoded) == 3
    assert embed_values(db, paths, kind="text")[0] == compute_vector("a.png")


def test_embed_keeps_the_vectors_of_another_column(db, encoded):
    embed_values(db, ["a", "b"])
    db.load("items", [{"id": index, "Title": "b", "body": "c"} for index in (1, 2)])
    embed(db.warehouse, "items", "id", "body", "encoder")
    assert read_stored(db, "Title_embedding") == [compute_vector("b"), None]
    assert read_stored(db, "body_embedding") == [compute_vector("c")] * 2
    with pytest.raises(TrainsetError, match="holds Title_embedding by another key"):
        embed(db.warehouse, "items", ["id", "Title"], "body", "encoder")


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        (["a.png", "lost.png"], {}, "no file .*lost.png, which Title names in the row with id = 1"),
        ([None, "lost.png", "lost too.JPG"], {}, "no file .*lost.png, which Title names in the row with id = 1"),
        (["a.png", "broken.png"], {}, "cannot read broken.png, which Title names in the row with id = 1"),
        (["a.png", "red", "blue"], {}, "only 1 of the 3 values .* Pass --kind"),
        (["a"], {"kind": "sound"}, "kind is 'sound'"),
        (["a"], {"output": "items"}, "would replace the input"),
    ],
)
def test_embed_rejects_invalid_input(db, encoded, tmp_path, values, settings, message):
    save_image("a.png", 0)
    (tmp_path / "broken.png").write_text("no image")
    with pytest.raises(TrainsetError, match=message):
        embed_values(db, values, **settings)


def test_embed_checks_the_key_column_and_output_before_encoding(db, encoded):
    db.load("items", [{"id": index, "group": 1, "title": "a"} for index in range(2)])
    db.load("taken", [{"id": 0}])
    for key, column, output, message in [
        ("group", "title", None, "repeats in items"),
        ("id", "group", None, "an encoder reads text"),
        ("id", "title", "taken", "trainset did not write it"),
    ]:
        with pytest.raises(TrainsetError, match=message):
            embed(db.warehouse, "items", key, column, "encoder", output=output)
    assert encoded == []


def test_cluster_reads_images_and_scores_with_the_fitted_kind(db, encoded):
    for index in range(2):
        save_image(f"{index}.png", index)
    db.load("photos", [{"id": index, "path": f"{index // 2}.png", "split": "train"} for index in range(3)])
    fitted = cluster(db.warehouse, "photos", "id", "path", clusters=2, encoder="encoder")
    assert fitted["path_cluster"].to_pylist() == [0, 0, 1]
    assert cluster(db.warehouse, "photos", "id", state="photos_clusters_state") == fitted
    assert all(isinstance(value, Image.Image) for value in encoded)


def test_vectors_keep_their_bits_in_the_warehouse(db):
    vectors = pa.array([[0.1, -1e-30, 3e38], None, [float("inf"), 0, 1]], pa.list_(pa.float32()))
    relation = db.warehouse.write("vectors", pa.table({"id": range(3), "vector": vectors}))
    stored = db.warehouse.read(f"select * from {relation} order by id")["vector"]
    assert stored.cast(vectors.type).to_pylist() == vectors.to_pylist()


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_text_vectors_equal_sentence_transformers(db):
    library = pytest.importorskip("sentence_transformers", reason="needs the embeddings extra")
    texts = ["a red cotton shirt with long sleeves", "mug", "see photo.jpg"]
    expected = library.SentenceTransformer("all-MiniLM-L6-v2").encode(texts)
    np.testing.assert_allclose(embed_values(db, texts, "all-MiniLM-L6-v2"), expected, atol=1e-5)


@pytest.mark.slow
@pytest.mark.only("duckdb")
@pytest.mark.parametrize("architecture", ["ViTModel", "ViTForImageClassification"])
def test_image_vectors_equal_transformers(db, tmp_path, architecture):
    """A classifier's checkpoint has no pooler."""
    library = pytest.importorskip("transformers", reason="needs the embeddings extra")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    network = getattr(library, architecture)(library.ViTConfig(image_size=16, patch_size=8, **sizes)).eval()
    processor = library.ViTImageProcessorPil(size={"height": 16, "width": 16})
    for part in (network, processor):
        part.save_pretrained(tmp_path / "encoder")
    paths = [str(tmp_path / f"{seed}.png") for seed in range(2)]
    images = [save_image(path, seed) for seed, path in enumerate(paths)]
    output = network.base_model(**processor(images, return_tensors="pt"))
    expected = output.pooler_output if architecture == "ViTModel" else output.last_hidden_state[:, 0]
    np.testing.assert_allclose(embed_values(db, paths, str(tmp_path / "encoder")), expected.detach(), atol=1e-5)
    with pytest.raises(TrainsetError, match="cannot load the text encoder"):
        embed_values(db, ["a"], str(tmp_path / "encoder"))
