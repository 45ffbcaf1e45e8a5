from pathlib import Path

import polars as pl


def compute_recall(inputs: Path, output: Path) -> None:
    rank = pl.col("score").rank("average", descending=True).over("group_id")
    relevant = pl.scan_parquet(inputs / "scores.parquet").with_columns(rank=rank).filter(pl.col("label") > 0)
    by_group = relevant.join(pl.LazyFrame({"k": [1, 5]}), how="cross").group_by("k", "group_id")
    recalls = by_group.agg(recall=(pl.col("rank") <= pl.col("k")).mean())
    recalls.group_by("k").agg(pl.col("recall").mean(), group_count=pl.len()).sink_parquet(output)


def compute_performance(inputs: Path, output: Path) -> None:
    """The AUC is the Mann-Whitney statistic."""
    label, probability = pl.col("label"), pl.col("probability")
    positive_count = label.sum().cast(pl.Float64)
    rank_sum = (probability.rank("average") * label).sum()
    top_decile = label.top_k_by(probability, (pl.len() + 9) // 10)
    pl.scan_parquet(inputs / "labelled_scores.parquet").group_by("cutoff_at", "model_version").agg(
        row_count=pl.len(),
        auc=(rank_sum - positive_count * (positive_count + 1) / 2) / (positive_count * (pl.len() - positive_count)),
        mean_probability=probability.mean(),
        label_rate=label.mean(),
        top_decile_lift=top_decile.mean() / label.mean(),
    ).sink_parquet(output)
