"""The two sources of a model to deploy: the user's file, and a saved baseline that is fitted again."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from trainset.deploy.lightgbm_reader import build_ensemble
from trainset.deploy.model_files import read_model_file
from trainset.deploy.trees import Ensemble, Input
from trainset.errors import TrainsetError
from trainset.layout import Layout, read_layout
from trainset.warehouse import Warehouse


@dataclass(frozen=True)
class TrainedModel:
    ensemble: Ensemble
    layout: Layout
    save: Callable[[Path], object]  # writes the library's own file into a directory


def open_model_file(path: Path, layout: Layout, iterations: int | None, missing_value: float | None) -> TrainedModel:
    ensemble = read_model_file(path, layout, iterations, missing_value)
    return TrainedModel(ensemble, layout, lambda directory: shutil.copyfile(path, directory / f"model{path.suffix}"))


def refit_baseline(warehouse: Warehouse, directory: Path, layout: Layout) -> TrainedModel:
    from trainset import baseline

    if not directory.is_dir():
        raise TrainsetError(
            f"there is no baseline in {directory}. Run `trainset baseline {layout.model}`, or pass --model FILE."
        )
    saved = baseline.load_model(directory)
    if saved.roles:
        layout = read_layout(warehouse, layout.model, **saved.roles)
    model = baseline.refit(warehouse, layout, saved)
    inputs = [Input(n, tuple(model.categories[n]) if n in model.categories else None) for n in model.features]
    # The saved copy takes every feature of the set, as `trainset.load` gives them.
    copy = model.reindex(layout.features, {**layout.categories, **model.categories})
    return TrainedModel(build_ensemble(model.booster.dump_model(), inputs), layout, copy.save)
