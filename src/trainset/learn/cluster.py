"""Clusters of embeddings as bins: k-means on the training rows, and the nearest centre for every row."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainset.errors import TrainsetError, require_extra
from trainset.layout import is_text
from trainset.learn import encoding, tables
from trainset.learn.encoders import Encoder
from trainset.learn.tables import Names
from trainset.learn.vectors import Vectors, read_vectors
from trainset.warehouse import Warehouse

with require_extra("learn"):
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, pairwise_distances_argmin_min
    from sklearn.preprocessing import normalize

DEFAULT_CLUSTERS = 20
# A refit resumes from the previous centres, unless its inertia is over this multiple of that from new random starts.
MAX_INERTIA_RATIO = 1.05


@dataclass(frozen=True)
class Clusters:
    """The stored state. A cluster's id is its index. `probe` is the encoder's vector of a fixed input."""

    column: str
    encoder: str | None
    metric: str
    probe: list[float]
    sizes: list[int]
    centres: list[list[float]]
    kind: str = "text"
    seed: int | None = None


def cluster(
    warehouse: Warehouse,
    model: str,
    key: Names,
    column: str | None = None,
    clusters: int | None = None,
    encoder: str | None = None,
    metric: str | None = None,
    output: str | None = None,
    state: str | None = None,
    seed: int = 0,
    kind: str | None = None,
    reset: bool = False,
    report: Callable[[str], None] = lambda message: None,
) -> pa.Table:
    """Writes and returns `<model>_clusters`: the key, `<column>_cluster` and `<column>_distance`.

    `column` holds vectors, or texts or image paths for `encoder`. The centres go to `<output>_state`. Pass that table
    as `state` to put other rows into the same clusters. A refit keeps the ids of that table, unless `reset`.
    `report` is called with each line of a summary.
    """
    key, output = tables.find_columns(warehouse, model, key), output or f"{model}_clusters"
    tables.check_output(warehouse, output, model, state, with_state=not state)
    if state:
        tables.reject_fit_options(
            column=column, clusters=clusters, encoder=encoder, metric=metric, kind=kind, reset=reset
        )
        fitted = Clusters(**tables.read_state(warehouse, state, "cluster"))
        column, encoder, metric, kind = fitted.column, fitted.encoder, fitted.metric, fitted.kind
    elif not column:
        raise TrainsetError("there is nothing to cluster. Pass --column, or --state to use fitted clusters.")
    clusters, metric = DEFAULT_CLUSTERS if clusters is None else clusters, metric or "cosine"
    if metric not in ("cosine", "euclidean") or clusters < 1:
        raise TrainsetError(f"cannot make {clusters} clusters by {metric}. Ask for 1 or more, by cosine or euclidean.")
    [column] = tables.find_columns(warehouse, model, column)
    rows = tables.read_rows(warehouse, model, key, [column])
    if not state:
        train = tables.get_training_mask(rows, model)

    describe_row, probe = partial(tables.describe_row, rows, key), []
    if encoder or (not state and is_text(rows[column].type)):
        values = encoding.read_values(rows[column], column, describe_row)
        chosen_encoder = encoding.choose_encoder(values, encoder, kind, report)
        encoder, kind, probe = chosen_encoder.name, chosen_encoder.kind, chosen_encoder.compute_probe()
        if state and not _is_same_probe(probe, fitted.probe):
            raise TrainsetError(f"{encoder} has changed since the fit. Restore it, or leave out --state to refit.")
        vectors = _encode_column(values, chosen_encoder, len(probe))
    else:
        vectors = read_vectors(rows[column], column, describe_row, len(fitted.centres[0]) if state else None)
    if metric == "cosine" and len(vectors.matrix):
        normalize(vectors.matrix, copy=False)

    if not state:
        fitted = Clusters(column, encoder, metric, probe, [], [], kind or "text", seed)
        previous = None if reset else _read_previous_state(warehouse, f"{output}_state", fitted, vectors)
        fitted = _fit_clusters(vectors, train, clusters, fitted, previous)
        if previous:
            report(_describe_refit(fitted, previous))
    nearest, distance = _assign_clusters(vectors, fitted)
    result = rows.select(key).append_column(f"{column}_cluster", nearest).append_column(f"{column}_distance", distance)
    warehouse.write(output, result)
    if not state:
        tables.write_state(warehouse, output, "cluster", asdict(fitted))
    return result


def _is_same_probe(probe: list[float], other: list[float]) -> bool:
    return len(probe) == len(other) and np.allclose(probe, other, atol=1e-3)


def _encode_column(values: encoding.ColumnValues, encoder: Encoder, length: int) -> Vectors:
    matrix = np.empty((len(values.distinct), length), np.float32)
    for indexes, batch in encoding.encode_values(values, range(len(matrix)), encoder):
        matrix[list(indexes)] = batch
    return Vectors(matrix, values.indexes)


def _read_previous_state(warehouse: Warehouse, table: str, settings: Clusters, vectors: Vectors) -> Clusters | None:
    """The state that a refit replaces, if its centres are in the same vector space."""
    try:
        previous = Clusters(**tables.read_state(warehouse, table, "cluster"))
    except TrainsetError:
        return None
    is_comparable = (
        (previous.column, previous.metric) == (settings.column, settings.metric)
        and len(previous.centres[0]) == vectors.matrix.shape[1]
        and _is_same_probe(previous.probe, settings.probe)
    )
    return previous if is_comparable else None


def _fit_clusters(
    vectors: Vectors, train: NDArray[np.bool_], count: int, settings: Clusters, previous: Clusters | None
) -> Clusters:
    """`settings` with sizes and centres: in the order of the `previous` centres, or else largest first."""
    indexes = vectors.indexes[train & (vectors.indexes >= 0)]
    used, first, weights = np.unique(indexes, return_index=True, return_counts=True)
    # In the order of the training rows, so that no other row can change the random start.
    matrix, weights = vectors.matrix[used[first.argsort()]], weights[first.argsort()]
    if (distinct := len({vector.tobytes() for vector in matrix})) < count:
        raise TrainsetError(
            f"{settings.column} has {distinct} distinct training values, so --clusters {count} is too many."
        )
    kmeans = KMeans(count, n_init=3, random_state=settings.seed).fit(matrix, sample_weight=weights)
    if previous:
        centres = np.array(previous.centres, matrix.dtype)
        # One row changes the random starts, and so the local optimum that k-means finds.
        if len(centres) == count and previous.seed in (None, settings.seed):
            is_unchanged = np.allclose(
                kmeans.cluster_centers_[_match_centres(kmeans.cluster_centers_, centres)], centres
            )
            if not is_unchanged:
                resumed = KMeans(count, init=centres, tol=0).fit(matrix, sample_weight=weights)
                kmeans = resumed if resumed.inertia_ <= MAX_INERTIA_RATIO * kmeans.inertia_ else kmeans
    sizes = np.bincount(kmeans.labels_, weights, count).astype(int)
    order = _match_centres(kmeans.cluster_centers_, centres) if previous else np.argsort(-sizes, kind="stable")
    return replace(settings, sizes=sizes[order].tolist(), centres=kmeans.cluster_centers_[order].tolist())


def _match_centres(centres: NDArray[Any], previous_centres: NDArray[Any]) -> NDArray[np.int64]:
    """For each id, the index of its centre. The closest pairs are matched first.

    An assignment of the least total distance could take the id of a centre that did not move for one that did.
    """
    distances = pairwise_distances(previous_centres, centres)
    matches: dict[int, int] = {}
    unmatched = dict.fromkeys(range(len(centres)))
    for flat_index in np.argsort(distances, axis=None, kind="stable").tolist():
        cluster_id, index = divmod(flat_index, len(centres))
        if cluster_id not in matches and index in unmatched:
            matches[cluster_id] = index
            del unmatched[index]
    # Ids stay below the number of clusters, so centres with no match or a higher id take the unused ones.
    remaining = iter([*unmatched, *(index for cluster_id, index in matches.items() if cluster_id >= len(centres))])
    return np.array([matches[i] if i in matches else next(remaining) for i in range(len(centres))])


def _describe_refit(fitted: Clusters, previous: Clusters) -> str:
    """An id is unchanged if its centre is still in its previous cluster, and the reverse."""
    distances = pairwise_distances(fitted.centres, previous.centres)
    changed = [str(i) for i in range(len(distances)) if distances[i].argmin() != i or distances[:, i].argmin() != i]
    summary = f"{len(distances) - len(changed)} of {len(distances)} clusters keep their id from the previous fit."
    return summary + (f" These ids have a new cluster: {', '.join(changed)}." if changed else "")


def _assign_clusters(vectors: Vectors, fitted: Clusters) -> tuple[pa.Array, pa.Array]:
    nearest, distance = [], []
    if len(vectors.matrix):
        centres = np.array(fitted.centres, vectors.matrix.dtype)
        nearest, distance = pairwise_distances_argmin_min(vectors.matrix, centres)
    indexes = pa.array(vectors.indexes, mask=vectors.indexes < 0)
    return pa.array(nearest, pa.int32()).take(indexes), pa.array(distance, pa.float64()).take(indexes)
