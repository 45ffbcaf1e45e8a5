import json
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from trainset.errors import TrainsetError
from trainset.examples.comparison import is_same_value
from trainset.learn.r2n.settings import Settings
from trainset.learn.r2n.trees import Source
from trainset.simulate import takeovers

SHOP = """trainset.entity_set(
    [
        trainset.entity('users', ref('users'), key='id'),
        trainset.entity('orders', ref('orders'), key='id', time='at', known_at={'Late Fee': 'paid_at'}),
        trainset.entity('lines', ref('lines'), text='note'),
        trainset.entity('items', ref('items'), key='id'),
    ],
    [
        trainset.link('orders.user', 'users'),
        trainset.link('lines.order', 'orders'),
        trainset.link('lines.item', 'items'),
    ]
)"""
QUICK = {"epochs": 1, "width": 8, "features": 2, "batch": 4}


def day(n):
    return datetime(2024, 1, 1) + timedelta(n)


@pytest.fixture(scope="module")
def model():
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    torch.set_num_threads(1)
    from trainset.learn.r2n import model

    return model


def load_shop(db):
    db.load("users", [{"id": n, "country": "FR", "label": n % 2} for n in (1, 2, 3)])
    orders = [(13, 1, 1), (12, 1, 2), (11, 1, 3), (10, 1, 5), (20, 2, 1)]
    db.load("orders", [{"id": n, "user": u, "at": day(d), "Late Fee": n, "paid_at": day(d + 2)} for n, u, d in orders])
    lines = [(11, 1, "Red, shoe"), (11, 1, "Red, shoe"), (12, 2, None), (12, None, "red"), (20, 1, "cup")]
    db.load("lines", [{"order": order, "item": item, "note": note} for order, item, note in lines])
    db.load("items", [{"id": 1, "price": 9.5}, {"id": 2, "price": None}])


def test_a_tree_holds_the_latest_known_rows_in_time_order(db):
    load_shop(db)
    db.load("spine", [{"id": n, "t": day(d)} for n, d in [(1, 5), (1, 5), (2, 5), (3, 5), (None, 5)]])
    source = Source(db.warehouse, "spine", SHOP, "users", "t")
    samples = source.samples(["id"])
    users = source.trees(samples, depth=3, latest=2, label="label")

    def tree(level, row_above):
        rows, _ = level.members(level.group_of[[row_above]])
        shown = [name for name, kind in level.kinds.items() if kind != "time"]
        return [
            (*(level.rows[name][row].as_py() for name in shown), *(tree(lower, row) for lower in level.below))
            for row in rows
        ]

    # Order 13 is not among the latest two, order 10 is at the cutoff, and the fee of order 11 is not yet known.
    first = [("FR", [(12, [(None, [(None,)]), ("red", [])]), (None, [("red shoe", [(9.5,)])] * 2)])]
    others = [[("FR", [(20, [("cup", [(9.5,)])])])], [("FR", [])], []]
    assert [tree(users, row) for row in range(5)] == [first, first, *others]


def test_bad_settings_and_an_unknown_macro_are_refused(db):
    for settings, message in [({"latest": 0}, "latest is 0"), ({"cell": "rnn"}, "lstm or gru")]:
        with pytest.raises(TrainsetError, match=message):
            Settings(**settings)
    db.load("spine", [{"id": 1}])
    with pytest.raises(TrainsetError, match="no macro shpo"):
        Source(db.warehouse, "spine", "shpo", "users", "t")


def fit_accounts(db, model, tables, **settings):
    for name, table in tables.items():
        db.warehouse.write(name, table)
    return model.fit(
        db.warehouse,
        "samples",
        takeovers.ENTITY_SET,
        "accounts",
        "cutoff_at",
        "taken_over",
        settings=Settings(**settings),
    )


@pytest.mark.slow
def test_it_learns_an_order_that_counts_cannot_show(db, model):
    from lightgbm import LGBMClassifier
    from sklearn.metrics import roc_auc_score

    tables = takeovers.simulate(2000)
    result = fit_accounts(db, model, tables, cross_fit=False, epochs=15, cell="gru")
    events, samples = (tables[name].to_pandas() for name in ("events", "samples"))
    past = events[events.happened_at < takeovers.CUTOFF]
    counts = past.groupby(["account_id", "kind"]).size().unstack(fill_value=0)
    train, test = (samples.split == split for split in ("train", "test"))
    counting = LGBMClassifier(num_leaves=4, verbosity=-1, n_jobs=1).fit(counts[train], samples.taken_over[train])
    by_counts = roc_auc_score(samples.taken_over[test], counting.predict_proba(counts[test])[:, 1])
    # The events from the cutoff on spell out the label, so a score near 1 would be a leak.
    assert by_counts + 0.05 < result.scores["test"] < 0.98
    assert result.table["r2n_prediction"].is_null().to_pylist() == list(train)


@pytest.mark.slow
def test_no_row_is_reached_by_its_own_label_the_future_or_row_order(db, model):
    tables = takeovers.simulate(120)
    samples = tables["samples"] = tables["samples"].append_column("fold", pa.array(np.arange(120) % 2))
    first = fit_accounts(db, model, tables, **QUICK).table.to_pandas()

    own = ((samples.to_pandas().split == "train") & (np.arange(120) % 2 == 0)).to_numpy()
    labels = samples["taken_over"].to_numpy() ^ (own | np.asarray(pc.equal(samples["split"], "test")))
    tables["samples"] = samples.set_column(2, "taken_over", pa.array(labels))
    tables["events"] = tables["events"].filter(pc.field("happened_at") < pa.scalar(takeovers.CUTOFF))
    second = fit_accounts(db, model, {name: table[::-1] for name, table in tables.items()}, **QUICK).table.to_pandas()
    assert first[own].equals(second[own])
    assert (first.r2n_prediction != second.r2n_prediction)[~own].all()


@pytest.mark.slow
def test_scoring_repeats_what_held_out_rows_got(db, model):
    tables = takeovers.simulate(120)
    tables["samples"] = tables["samples"].append_column("fold", pa.array(np.arange(120) % 2))
    held_out = pc.equal(tables["samples"]["split"], "test")
    fitted = fit_accounts(db, model, tables, **QUICK).table.filter(held_out)
    db.warehouse.write("later", tables["samples"].filter(held_out).select(["account_id", "cutoff_at"]))
    scored = model.score(db.warehouse, "later", "samples_r2n_state")
    np.testing.assert_allclose(scored.to_pandas().iloc[:, 2:], fitted.to_pandas().iloc[:, 2:], atol=1e-6)
    db.rewrite("events", "select * from {} limit 0")
    assert np.isfinite(model.score(db.warehouse, "later", "samples_r2n_state")["r2n_prediction"]).all()
    with pytest.raises(TrainsetError, match="own labels back"):
        model.score(db.warehouse, "samples", "samples_r2n_state")
    db.warehouse.write("accounts", tables["accounts"].drop_columns("plan"))
    with pytest.raises(TrainsetError, match="column plan of accounts has changed"):
        model.score(db.warehouse, "later", "samples_r2n_state")


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_features_reveal_neither_the_fold_nor_the_split_and_keep_the_score(db, model):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import cross_val_score

    tables = takeovers.simulate(1500)
    tables["samples"] = tables["samples"].append_column("fold", pa.array(np.arange(1500) % 3))
    result = fit_accounts(db, model, tables, epochs=4, width=16, learning_rate=0.01)
    features, samples = result.table.to_pandas().filter(like="r2n_feature_"), tables["samples"].to_pandas()
    is_training, is_test = samples.split == "train", samples.split == "test"
    forest = RandomForestClassifier(30, random_state=0)
    assert cross_val_score(forest, features[is_training], samples.fold[is_training], cv=3).mean() < 1 / 3 + 0.07
    assert cross_val_score(forest, features, is_training, cv=3, scoring="roc_auc").mean() < 0.57
    assert np.linalg.matrix_rank(features.corr(), tol=0.001) == 8

    downstream = LogisticRegression().fit(features[is_training], samples.taken_over[is_training])
    auroc = roc_auc_score(samples.taken_over[is_test], downstream.decision_function(features[is_test]))
    assert auroc > result.scores["test"] - 0.01 > 0.7


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_features_of_many_classes_do_not_reveal_the_fold(db, model):
    from sklearn.datasets import load_digits
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import cross_val_score

    pixels, digits = load_digits(return_X_y=True)
    ids = np.arange(len(digits))
    folds, is_training = np.random.default_rng(0).integers(0, 2, len(ids)), ids < 1500
    samples = {"id": ids, "t": [day(0)] * len(ids), "digit": digits.astype(str), "fold": folds}
    db.warehouse.write("samples", pa.table(samples | {"split": np.where(is_training, "train", "validation")}))
    db.warehouse.write("scans", pa.table({"id": ids, "pixels": pixels.tolist()}))
    entities = "trainset.entity_set([trainset.entity('scans', ref('scans'), key='id', vectors='pixels')])"
    settings = Settings(epochs=3, learning_rate=0.01)
    table = model.fit(db.warehouse, "samples", entities, "scans", "t", "digit", settings=settings).table
    features, forest = table.to_pandas().filter(like="r2n_feature_"), RandomForestClassifier(20, random_state=0)
    assert features.shape[1] == 10
    assert cross_val_score(forest, features[is_training], folds[is_training], cv=3).mean() < 0.6
    assert cross_val_score(forest, features, digits, cv=3).mean() > 0.9


@pytest.mark.slow
def test_a_state_of_release_0_1_0_gives_the_values_that_it_gave(db, model):
    frozen = json.loads((Path(__file__).parent / "frozen" / "r2n_0_1_0.json").read_text())
    tables = takeovers.simulate(60)
    tables["samples"] = tables["samples"].select(["account_id", "cutoff_at"]).slice(0, 5)
    for name, table in (tables | {"state": pa.table(frozen["state"])}).items():
        db.warehouse.write(name, table)
    scored = model.score(db.warehouse, "samples", "state")
    np.testing.assert_allclose(scored.to_pandas().iloc[:, 2:], frozen["values"], atol=1e-6)


def fit_repeated_accounts(db, model, flipped_account=None, **settings):
    """Three cutoffs for each account: two that train, in different folds, and between them one that validates."""
    tables = takeovers.simulate(40)
    rows = [
        row
        | {"cutoff_at": row["cutoff_at"] - timedelta(days), "split": split, "fold": fold}
        | {"taken_over": int((index % 2 == 0) != (index == flipped_account and split == "train"))}
        for index, row in enumerate(tables["samples"].to_pylist())
        for days, split, fold in [(2, "train", 0), (1, "validation", None), (0, "train", 1)]
    ]
    tables["samples"] = pa.Table.from_pylist(rows)
    table = fit_accounts(db, model, tables, **QUICK | {"batch": 64} | settings).table.to_pandas()
    return table, table.account_id == rows[0]["account_id"]


@pytest.mark.slow
def test_no_network_scores_a_key_whose_labels_it_saw(db, model):
    original, is_first_account = fit_repeated_accounts(db, model)
    flipped, _ = fit_repeated_accounts(db, model, flipped_account=0)
    assert is_first_account.sum() == 3
    assert original[is_first_account].equals(flipped[is_first_account])
    assert not original.equals(flipped)

    db.build("unsplit", "select account_id, cutoff_at from {{ ref('samples') }}")
    scored = model.score(db.warehouse, "unsplit", "samples_r2n_state").to_pandas()
    np.testing.assert_allclose(scored.iloc[:, 2:], flipped.iloc[:, 2:], atol=1e-6)


@pytest.mark.slow
def test_a_state_without_cross_fitting_rejects_its_training_rows(db, model):
    fit_repeated_accounts(db, model, cross_fit=False)
    db.build("unsplit", "select account_id, cutoff_at from {{ ref('samples') }}")
    with pytest.raises(TrainsetError, match=r"120 rows of unsplit.*--no-cross-fit"):
        model.score(db.warehouse, "unsplit", "samples_r2n_state")
    db.build("later", "select account_id, cutoff_at + interval '3' day as cutoff_at from {{ ref('samples') }}")
    assert model.score(db.warehouse, "later", "samples_r2n_state")["r2n_prediction"].null_count == 0

    # A state of the first release has neither entry.
    state = db.warehouse.read(f"select * from {db.qualified('samples_r2n_state')}")
    db.warehouse.write("old_state", state.filter(~pc.field("entry").isin(["network_folds", "training_keys"])))
    assert model.score(db.warehouse, "later", "old_state").equals(
        model.score(db.warehouse, "later", "samples_r2n_state")
    )


@pytest.mark.slow
@pytest.mark.parametrize(("labels", "metric"), [([1e6, 2e6, 4e6], "RMSE"), (["a", "b", "c"], "log loss")])
def test_numbers_and_classes_are_learnt_through_deep_paths_and_inputs(db, model, labels, metric):
    load_shop(db)
    rows = [{"id": n, "t": day(d), "x": d % 2, "y": labels[n - 1]} for n in (1, 2, 3) for d in range(4, 20)]
    db.load("spine", [row | {"split": "validation" if row["t"].day % 4 == 0 else "train"} for row in rows])
    settings = Settings(depth=3, cross_fit=False, epochs=5, learning_rate=0.01)
    result = model.fit(db.warehouse, "spine", SHOP, "users", "t", "y", inputs="x", keep="y", settings=settings)
    predicted = [row for row in db.table("spine_r2n") if row["r2n_prediction"] is not None]
    assert result.metric == metric and len(predicted) == 12
    assert all(is_same_value(row["r2n_prediction"], row["y"], tolerance=0.2) for row in predicted)


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_the_command_reads_the_entity_set_from_a_macro_of_the_project(new_project, model):
    tables = takeovers.simulate(60)
    files = {"macros/accounts.sql": "{% macro accounts() %}{{ return(" + takeovers.ENTITY_SET + ") }}{% endmacro %}"}
    project = new_project(files=files | {f"models/{name}.sql": f"select * from '{name}.parquet'" for name in tables})
    for name, table in tables.items():
        pq.write_table(table, project.path / f"{name}.parquet")
    project.dbt("run")
    arguments = "samples --entities accounts --entity accounts --as-of cutoff_at --label taken_over --epochs 1"
    command = [sys.executable, "-m", "trainset", "r2n", *arguments.split(), "--no-cross-fit", "--features", "1"]
    assert "test AUROC" in subprocess.run(command, cwd=project.path, capture_output=True, text=True, check=True).stdout
    assert list(project.table("samples_r2n")[0]) == ["account_id", "cutoff_at", "r2n_prediction", "r2n_feature_1"]
