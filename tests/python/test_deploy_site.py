"""The review site's sections on a deployed model."""

from datetime import datetime

import pytest
from test_site import ROWS, create_review, get_plot_texts, get_row

pytestmark = pytest.mark.only("duckdb")


def test_review_plots_performance_and_drift_from_the_deployed_sample(db):
    metrics = {"row_count": 40, "mean_probability": 0.25, "label_rate": 0.5, "top_decile_lift": 1.5}
    days = [(1, "v1", 0.75), (2, "v1", None), (3, "<v2>", 0.625)]
    db.load(
        "shop_performance",
        [{"cutoff_at": datetime(2024, 3, day), "model_version": v, "auc": auc} | metrics for day, v, auc in days],
    )
    # Today's rows equal the training set's, so only the stored sample can show a shift.
    db.load("shop_scoring_set", ROWS)
    sample = [{"signal": row["signal"], "city": row["city"], "moving": row["moving"] - 30} for row in ROWS]
    db.load("shop_training_set_deployed_sample", sample)
    review = create_review(db, ROWS)

    assert {"■ v1", "■ <v2>", "2024-03-01", "2024-03-03"} <= set(get_plot_texts(review, "AUC"))
    assert "2024-03-02" in get_plot_texts(review, "Calibration") and get_plot_texts(review, "Lift")
    assert get_row(review, "2024-03-03")[1:3] == ["<v2>", "0.625"]
    *names, shifted, city_index, signal_index = get_plot_texts(review, "Drift since deployment")
    assert names == ["moving", "city", "signal"] and float(shifted) > 1 and city_index == signal_index == "0.000"
