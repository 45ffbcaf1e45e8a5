"""Test AUROC of R2N on vectors, images and trajectories, beside LightGBM on `synthesize`'s features.

The images and vectors are scikit-learn's handwritten digits (E. Alpaydin and C. Kaynak, UCI Machine Learning
Repository, CC BY 4.0), dealt at random into envelopes. The vessel tracks are simulated. `synthesize` gets every
pixel or coordinate as a number column. Models are fitted on the training split and tuned on the validation split.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score

from benchmarks.formula1.tables import opened
from benchmarks.r2n_auroc import boosted
from trainset.learn.r2n import model
from trainset.learn.r2n.settings import Settings
from trainset.simulate import vessels
from trainset.warehouse import Warehouse

ENVELOPE_COUNT = 2000
SPLITS = {"train": 0.6, "validation": 0.15, "test": 0.25}
# The turn at each position, as an analyst who knows what to look for would add it.
TURNS = """
    with steps as (
        select *, x - lag(x) over track as dx, y - lag(y) over track as dy
        from positions window track as (partition by vessel_id order by reported_at)
    )
    select *, sin(atan2(dy, dx) - lag(atan2(dy, dx)) over (partition by vessel_id order by reported_at)) as turn
    from steps"""


@dataclass(frozen=True)
class Method:
    """`entities` is the entity set. `arguments` are those of `synthesize`, or None for R2N."""

    name: str
    entities: str
    arguments: str | None = None


def declare_entities(target: str, child: str, table: str, key: str, arguments: str) -> str:
    return f"""trainset.entity_set(
        [
            trainset.entity('{target}', ref('{target}'), key='{key}'),
            trainset.entity('{child}', ref('{table}'), {arguments}),
        ],
        [trainset.link('{child}.{key}', '{target}')]
    )"""


def prepare_digits(warehouse: Warehouse, directory: Path, digit_count: int, seed: int) -> tuple[str, list[Method]]:
    """The label says whether an envelope holds a 9, or with one digit in each, a digit from 5 to 9.

    No image occurs in two splits.
    """
    rng, digits = np.random.default_rng(seed), load_digits()
    paths = np.array([str(directory / f"{index}.png") for index in range(len(digits.images))])
    for path, pixels in zip(paths, digits.images, strict=True):
        Image.fromarray((pixels * 15).astype(np.uint8)).save(path)
    image_splits = rng.choice(list(SPLITS), len(paths), p=list(SPLITS.values()))
    splits = rng.choice(list(SPLITS), ENVELOPE_COUNT, p=list(SPLITS.values()))
    images = np.array([rng.choice(np.flatnonzero(image_splits == split), digit_count) for split in splits])
    labels = (digits.target[images].max(axis=1) >= (5 if digit_count == 1 else 9)).astype(np.int64)
    ids, images = np.arange(ENVELOPE_COUNT), images.ravel()

    cutoffs = np.full(len(ids), vessels.CUTOFF)
    warehouse.write("samples", pa.table({"envelope_id": ids, "cutoff_at": cutoffs, "label": labels, "split": splits}))
    warehouse.write("envelopes", pa.table({"envelope_id": ids}))
    scans = {"scan_id": np.arange(len(images)), "envelope_id": np.repeat(ids, digit_count)}
    scans["scanned_at"] = vessels.CUTOFF - rng.integers(1, 86_400, len(images)).astype("timedelta64[s]")
    warehouse.write("vectors", pa.table(scans | {"pixels": digits.data[images].tolist()}))
    warehouse.write("images", pa.table(scans | {"path": paths[images]}))
    warehouse.write(
        "columns", pa.table(scans | {f"pixel_{n}": values for n, values in enumerate(digits.data[images].T)})
    )

    def declare(table: str, leaf: str = "") -> str:
        return declare_entities("envelopes", "scans", table, "envelope_id", f"key='scan_id', time='scanned_at'{leaf}")

    return "envelopes", [
        Method("R2N, vectors", declare("vectors", ", vectors='pixels'")),
        Method("R2N, images", declare("images", ", images='path'")),
        Method("`synthesize`, a column for each pixel", declare("columns"), "depth=1"),
    ]


def prepare_vessels(warehouse: Warehouse, seed: int) -> tuple[str, list[Method]]:
    tables = vessels.simulate(seed=seed)
    for name, table in (
        tables | {"tracks": tables["vessels"], "vessels": tables["vessels"].drop_columns("track")}
    ).items():
        warehouse.write(name, table)
    warehouse.execute(f"create table turns as {TURNS}")

    def declare(table: str) -> str:
        return declare_entities("vessels", "positions", table, "vessel_id", "time='reported_at', position=['x', 'y']")

    lists = "trainset.entity_set([trainset.entity('vessels', ref('tracks'), key='vessel_id', trajectories='track')])"
    windows = "depth=1, windows=['5h', '10h', '15h', '20h', '25h', 'all']"
    return "vessels", [
        Method("R2N, a row for each position", declare("positions")),
        Method("R2N, a list of positions", lists),
        Method("`synthesize`, coordinates", declare("positions"), windows),
        Method("`synthesize`, with step and turn columns", declare("turns"), windows),
    ]


def measure_task(task: str, seed: int) -> Iterator[tuple[str, float]]:
    """Yields the name and the test AUROC of each method."""
    with tempfile.TemporaryDirectory() as directory, opened(Path(directory)) as warehouse:
        if task == "vessels":
            target, methods = prepare_vessels(warehouse, seed)
        else:
            target, methods = prepare_digits(warehouse, Path(directory), 1 if task == "one-digit" else 5, seed)
        for method in methods:
            if method.arguments is None:
                settings = Settings(cross_fit=False, seed=seed)
                result = model.fit(
                    warehouse, "samples", method.entities, target, "cutoff_at", "label", settings=settings
                )
                yield method.name, result.scores["test"]
            else:
                arguments = f"{method.entities}, {target!r}, ref('samples'), 'cutoff_at', {method.arguments}"
                sql = warehouse.render(f"{{{{ trainset.synthesize({arguments}) }}}}")
                frame = warehouse.execute(f"from ({sql}) order by 1").df()
                is_test = frame["split"] == "test"
                yield method.name, roc_auc_score(frame["label"][is_test], boosted(frame)[is_test])


if __name__ == "__main__":
    task_names = ["five-digits", "one-digit", "vessels"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=task_names, action="append")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    print("| Task | Method | Test AUROC |\n|---|---|--:|")
    for task_name in options.task or task_names:
        for method_name, auroc in measure_task(task_name, options.seed):
            print(f"| {task_name} | {method_name} | {auroc:.3f} |", flush=True)
