import math

import numpy as np
import pyarrow as pa
import pytest
from harness import expect_error
from recipe_harness import apply, fit, get_fitted_values
from sklearn.decomposition import PCA
from test_serving import compile_steps

from trainset import TrainsetError
from trainset.layout import read_layout


def write_vectors(db, name, vectors, train_count=None, item_type=None, **columns):
    """The column of vectors is named `Title Vector`. Rows from `train_count` on are test rows."""
    ids = range(len(vectors))
    split = ["train" if train_count is None or index < train_count else "test" for index in ids]
    lists = pa.array(vectors, pa.list_(item_type or pa.float64()))
    db.warehouse.write(name, pa.table({"id": ids, "Title Vector": lists, "split": split, **columns}))


def reduce_vectors(db, vectors, components, train_count=None, item_type=None):
    write_vectors(db, "data", vectors, train_count, item_type)
    steps = f"trainset.pca('Title Vector', {components})"
    fit(db, steps)
    rows = apply(db, steps)
    assert list(rows[0]) == ["id", "split", *(f"Title Vector_pc{n + 1}" for n in range(components))]
    return np.array([list(row.values())[2:] for row in rows], float)


@pytest.mark.parametrize(
    ("row_count", "length", "components", "decay", "item_type"),
    [
        pytest.param(60, 5, 5, 1, pa.float64(), id="every component"),
        pytest.param(150, 70, 4, 0, pa.float32(), id="flat spectrum"),
        pytest.param(20, 40, 6, 0.5, pa.float64(), id="fewer rows than items"),
        pytest.param(70, 20, 4, 6, pa.float64(), id="variances of different magnitudes"),
        pytest.param(40, 1, 1, 0, pa.float32(), id="one item"),
        pytest.param(300, 384, 8, 0.3, pa.float32(), id="embedding", marks=pytest.mark.slow),
    ],
)
def test_pca_equals_scikit_learn_fitted_on_training_rows(db, row_count, length, components, decay, item_type):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(row_count + 5, length)) / np.arange(1, length + 1) ** decay + rng.normal(size=length)
    matrix[row_count:] *= 3
    matrix = matrix.astype(item_type.to_pandas_dtype()).astype(float)
    actual = reduce_vectors(db, matrix.tolist(), components, row_count, item_type)
    reference = PCA(components, svd_solver="full").fit(matrix[:row_count])
    np.testing.assert_allclose(actual, reference.transform(matrix), atol=1e-7)
    assert get_fitted_values(db, "explained_variance_ratio") == pytest.approx(reference.explained_variance_ratio_)


def test_pca_finds_every_copy_of_a_repeated_eigenvalue(db):
    deviations = np.r_[[9, 9, 9, 5], np.linspace(1, 0.1, 36)]
    matrix = np.r_[np.diag(deviations), -np.diag(deviations)]
    actual = reduce_vectors(db, matrix.tolist(), 4)
    np.testing.assert_allclose(actual.T @ actual, np.diag(2 * deviations[:4] ** 2), atol=1e-7)


@pytest.mark.parametrize(
    ("vectors", "expected"),
    [
        ([[0, 0, 7], [6, 8, 7]], [[-5, 0], [5, 0]]),
        ([[0.1, 0.3]] * 3, [[0, 0]] * 3),
        ([[1, 2]], [[0, 0]]),
        ([[0, 0], [6e200, 8e200]], [[-5e200, 0], [5e200, 0]]),
        ([[0, 0], [6e-200, 8e-200]], [[-5e-200, 0], [5e-200, 0]]),
    ],
)
def test_pca_gives_zero_for_components_beyond_the_rank(db, vectors, expected):
    np.testing.assert_allclose(reduce_vectors(db, vectors, 2), expected)


def test_pca_skips_missing_vectors_and_gives_them_null(db):
    missing = [None, [], [1.0, None], [math.nan, 1.0], [1.0, math.inf]]
    actual = reduce_vectors(db, [[0.0, 0.0], [6.0, 8.0], *missing], 1)
    np.testing.assert_allclose(actual[:, 0], [-5, 5, *[math.nan] * 5])
    assert get_fitted_values(db, "vector_count") == [2]


@pytest.mark.parametrize(("settings", "row"), [("id='sku'", "sku = c;"), ("id=none", "id = 2, sku = c;")])
def test_pca_names_the_row_with_a_wrong_length(db, settings, row):
    steps = "trainset.standardize('price'), trainset.drop_outliers('price', limits=[-9, 9]), "
    steps += "trainset.pca('Title Vector', 1)"
    vectors, columns = [[1, 2], [2, 1], [1, 2, 3]], {"sku": ["a", "b", "c"], "price": [1.0, 2.0, 3.0]}
    words = ["'Title Vector' has a vector of length 3 in the row with " + row, "expected length 2"]
    write_vectors(db, "data", vectors, **columns)
    with expect_error(*words):
        fit(db, steps, settings=settings)
    write_vectors(db, "data", vectors, train_count=2, **columns)
    fit(db, steps, settings=settings)
    with expect_error(*words):
        apply(db, steps, settings=settings)


@pytest.mark.parametrize(
    ("vectors", "arguments", "message"),
    [
        ([[1, 2]], "'Title Vector', 3", "Pass components=2 or fewer"),
        ([[1, 2]], "'Title Vector', 0", "components is 0"),
        ([[1, 2]], "'id'", "reads a list"),
        ([None, []], "'Title Vector'", "no vector of finite numbers"),
        ([[math.nan]], "'Title Vector', 1", "no vector of finite numbers"),
        ([[0] * 2049], "'Title Vector'", "the maximum is 2048"),
    ],
)
def test_pca_rejects_invalid_input(db, vectors, arguments, message):
    write_vectors(db, "data", vectors)
    with expect_error(message):
        fit(db, f"trainset.pca({arguments})")


def test_pca_with_a_suffix_keeps_the_vector(db):
    write_vectors(db, "data", [[0, 0], [6, 8]], item_type=pa.int64())
    steps = "trainset.pca('Title Vector', 1, suffix='_small'), trainset.min_max('Title Vector_small_pc1')"
    fit(db, steps)
    assert apply(db, steps)[1] == {"id": 1, "Title Vector": [6, 8], "split": "train", "Title Vector_small_pc1": 1}


def test_pca_is_served_as_the_warehouse_applies_it(db):
    vectors = [*np.random.default_rng(0).normal(size=(9, 4)).tolist(), None]
    expected = reduce_vectors(db, vectors, 2, item_type=pa.float32())
    transform = compile_steps(db, "trainset.pca('Title Vector', 2)")
    served = transform.apply([{"Title Vector": vector} for vector in vectors])
    actual = [[record[f"Title Vector_pc{number}"] for number in (1, 2)] for record in served]
    np.testing.assert_allclose(np.array(actual, float), expected, atol=1e-12)
    with pytest.raises(TrainsetError, match="length 1 in the row with id = 7; expected length 4"):
        transform.apply([{"id": 7, "Title Vector": [1.0]}])


def test_a_training_set_with_a_vector_names_the_step(db):
    write_vectors(db, "data", [[1, 2], [3, 4]], label=[0, 1])
    for arguments, check in [("", "check_has_features"), (", feature='Title Vector'", "check_features_are_scalar")]:
        db.build("data_columns", f"{{{{ trainset.describe_columns(ref('data'), label='label', id='id'{arguments}) }}}}")
        with pytest.raises(TrainsetError, match=r"trainset\.pca\('Title Vector'\)"):
            getattr(read_layout(db.warehouse, "data"), check)()


def test_profile_describes_a_vector_by_its_length(db):
    write_vectors(db, "data", [[1, 2], [3, 4], [5, 6, 7], None])
    [row] = db.query("{{ trainset.profile(ref('data'), columns='Title Vector') }}")
    assert (row["kind"], row["null_count"], row["minimum"], row["maximum"], row["top_1"]) == ("list", 1, 2, 3, "2")
