"""Opens a LightGBM or XGBoost file, which is recognised by its content."""

import json
from contextlib import suppress
from pathlib import Path

from trainset.deploy.lightgbm_reader import read_lightgbm
from trainset.deploy.trees import Ensemble
from trainset.deploy.xgboost_reader import read_xgboost
from trainset.errors import TrainsetError, require_extra
from trainset.layout import Layout

SAVE_HINT = (
    "Save it with save_model: model.booster_.save_model('model.txt') for LightGBM, or model.save_model('model.json') "
    "for XGBoost. A pickle is not opened, because that would run its code."
)


def read_model_file(path: Path, layout: Layout, iterations: int | None, missing_value: float | None) -> Ensemble:
    content = path.read_bytes()
    dump = None
    if content.startswith((b"tree\n", b"tree\r\n")):
        dump = _dump_lightgbm_text(path)
    elif b'"num_tree_per_iteration"' in content:
        with suppress(ValueError):
            dump = json.loads(content)
    if dump:
        if missing_value is not None:
            raise TrainsetError(f"--missing applies to XGBoost, and {path} is a LightGBM model. Leave it out.")
        return read_lightgbm(dump, layout, iterations)
    if not content.startswith(b"{") or b"learner" not in content:
        raise TrainsetError(f"{path} is not a LightGBM or XGBoost model file. {SAVE_HINT}")
    with require_extra("xgboost"):
        import xgboost
    try:
        # The library converts UBJSON, and the schemas of its earlier versions.
        document = json.loads(xgboost.Booster(model_file=bytearray(content)).save_raw("json"))
    except xgboost.core.XGBoostError as error:
        raise TrainsetError(f"XGBoost cannot read {path}: {str(error).splitlines()[0]} {SAVE_HINT}") from error
    return read_xgboost(document, layout, iterations, missing_value)


def _dump_lightgbm_text(path: Path) -> dict[str, object]:
    with require_extra("baseline"):
        import lightgbm
    text = path.read_text(encoding="utf-8")
    # LightGBM aborts the process on a truncated file.
    if "\nend of trees" not in text:
        raise TrainsetError(f"{path} is incomplete: it lacks the line 'end of trees'. Save the model again.")
    return lightgbm.Booster(model_str=text).dump_model()
