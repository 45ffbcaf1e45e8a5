from pathlib import Path

import lightgbm
import polars as pl
import xgboost


def score_lightgbm(inputs: Path, output: Path) -> None:
    rows = pl.read_parquet(inputs / "to_score.parquet")
    probability = lightgbm.Booster(model_file=inputs / "model").predict(rows.drop("id").to_numpy())
    rows.select("id", probability=probability).write_parquet(output)


def score_xgboost(inputs: Path, output: Path) -> None:
    rows = pl.read_parquet(inputs / "to_score.parquet")
    booster = xgboost.Booster(model_file=bytearray((inputs / "model").read_bytes()))
    probability = booster.predict(xgboost.DMatrix(rows.drop("id").to_numpy()))
    rows.select("id", probability=probability).write_parquet(output)
