"""Vectors, images and trajectories in an entity set and in R2N."""

import json
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
from harness import expect_error
from PIL import Image

from trainset.errors import TrainsetError
from trainset.learn.r2n.leaves import LeafColumn
from trainset.learn.r2n.settings import Settings
from trainset.learn.r2n.trajectories import compute_motion, parse_trajectories
from trainset.learn.r2n.trees import Source
from trainset.learn.tables import read_state

CUTOFF = datetime(2024, 3, 1)
USER_COUNT = 40
LEAVES = "vectors='Style Vector', images='photo', trajectories='route', known_at={'PHOTO': 'uploaded_at'}"
QUICK = Settings(epochs=1, width=4, features=3, cross_fit=False)


def declare_entities(trip_arguments=LEAVES, ping_arguments="position=['X', 'y']"):
    return f"""trainset.entity_set(
        [
            trainset.entity('users', ref('users'), key='user_id'),
            trainset.entity('trips', ref('trips'), key='trip_id', time='started_at', {trip_arguments}),
            trainset.entity('pings', ref('pings'), time='sent_at', {ping_arguments}),
        ],
        [trainset.link('trips.user_id', 'users'), trainset.link('pings.user_id', 'users')]
    )"""


@pytest.fixture(scope="module")
def model():
    pytest.importorskip("torch", reason="needs the neural extra").set_num_threads(1)
    from trainset.learn.r2n import model

    return model


@pytest.fixture
def tables(tmp_path):
    """Rows by table. Trip n of user n is known; trip 100 + n starts at the cutoff, and all its values are invalid."""
    rng, rows = np.random.default_rng(0), {"users": [], "trips": [], "pings": [], "samples": []}
    for user_id in range(USER_COUNT):
        path = tmp_path / f"{user_id}.png"
        Image.fromarray(rng.integers(0, 256, (6, 4 + user_id % 7, 3), np.uint8)).save(path)
        known_at, split = CUTOFF - timedelta(days=1), "train" if user_id < 20 else "validation"
        trip = {"trip_id": user_id, "user_id": user_id, "started_at": known_at, "uploaded_at": known_at}
        trip |= {"Style Vector": rng.normal(size=3).tolist(), "photo": str(path)}
        trip |= {"route": json.dumps(rng.normal(size=(4, 2)).tolist())}
        invalid = {"Style Vector": [1.0], "photo": "absent.png", "route": "?"}
        rows["trips"] += [trip, trip | invalid | {"trip_id": 100 + user_id, "started_at": CUTOFF}]
        rows["pings"] += [
            {"user_id": user_id, "sent_at": CUTOFF + timedelta(hours=hour), "x": float(hour), "y": rng.normal()}
            for hour in (0, -1, -3, -2, -4)
        ]
        rows["users"].append({"user_id": user_id})
        sample = {"user_id": user_id, "cutoff_at": CUTOFF, "label": user_id % 2, "split": split}
        rows["samples"].append(sample | {"taste": rng.normal(size=2).tolist()})
    rows["trips"][2] |= {"photo": "absent.png", "uploaded_at": CUTOFF}
    rows["trips"][4] |= {"Style Vector": None, "photo": None, "route": None}
    rows["trips"][6] |= {"Style Vector": [], "route": "[]"}
    return rows


def write_tables(db, tables):
    for name, rows in tables.items():
        db.warehouse.write(name, pa.Table.from_pylist(rows))


def fit_users(db, model, tables):
    write_tables(db, tables)
    return model.fit(
        db.warehouse, "samples", declare_entities(), "users", "cutoff_at", "label", inputs="taste", settings=QUICK
    ).table


def fetch_users_level(db, **arguments):
    source = Source(db.warehouse, "samples", declare_entities(), "users", "cutoff_at")
    return source.trees(source.samples(["user_id"]), depth=1, latest=2, label="label", **arguments)


def test_trees_hold_only_the_leaves_and_positions_known_at_the_cutoff(db, tables):
    write_tables(db, tables)
    trips, pings = sorted(fetch_users_level(db, positions=3).below, key=lambda level: level.name, reverse=True)
    photos, [routes] = trips.leaves["photo"], trips.below
    assert trips.rows["_key"].to_pylist() == list(range(USER_COUNT))
    assert np.flatnonzero(photos.indexes < 0).tolist() == [1, 2]
    assert "absent.png" not in photos.values.to_pylist()
    assert photos.values[photos.indexes[5]].as_py() == tables["trips"][10]["photo"]

    rows, lengths = routes.members(routes.group_of[[2, 3, 5]])
    assert lengths.tolist() == [0, 0, 3]
    assert routes.rows["2"].take(rows).to_pylist() == [y for _, y in json.loads(tables["trips"][10]["route"])[1:]]
    rows, _ = pings.members(pings.group_of[[7]])
    assert pings.rows["x"].take(rows).to_pylist() == [-3, -2, -1]
    np.testing.assert_array_equal(pings.rows["x (step)"].take(rows), [np.nan, 1, 1])


@pytest.mark.only("duckdb", "postgres")
def test_a_trajectory_may_be_a_nested_list_or_a_list_of_structs(db, tables):
    write_tables(db, tables | {"raw_trips": tables["trips"]})
    other = "[{'y': 2, 'x': 1}, {'y': 4, 'x': 3}]"
    if db.target == "postgres":
        other = """cast('[{"y": 2, "x": 1}, {"y": 4, "x": 3}]' as jsonb)"""
    for route, axes in [("array[[1, 2], [3, 4]]", ["1", "2"]), (other, ["x", "y"])]:
        columns = 'trip_id, user_id, started_at, uploaded_at, "Style Vector", photo'
        db.build("trips", f"select {columns}, {route} as route from {db.qualified('raw_trips')}")
        [routes] = [child for level in fetch_users_level(db).below for child in level.below]
        assert [routes.rows[axis][:2].to_pylist() for axis in axes] == [[1, 3], [2, 4]]


def test_positions_with_no_time_are_ordered_by_their_key_columns(db):
    steps = [{"x": -float(step), "user_id": 1, "Step": step} for step in range(12)]
    write_tables(db, {"users": [{"user_id": 1}], "steps": steps, "samples": [{"user_id": 1, "cutoff_at": CUTOFF}]})
    entities = """trainset.entity_set(
        [
            trainset.entity('users', ref('users'), key='user_id'),
            trainset.entity('steps', ref('steps'), key=%s, position='x', static=true),
        ],
        [trainset.link('steps.user_id', 'users')]
    )"""
    source = Source(db.warehouse, "samples", entities % "['user_id', 'step']", "users", "cutoff_at")
    [level] = source.trees(source.samples(["user_id"]), depth=1, latest=2, label="label", positions=4).below
    assert level.rows["x"].to_pylist() == [-8, -9, -10, -11]
    with expect_error("steps has position=, but no time or key"):
        Source(db.warehouse, "samples", entities % "none", "users", "cutoff_at")


def test_compute_motion_restarts_at_each_trajectory():
    rows = pa.table({"x": [0, 3, 3, 9, 9], "y": [0, 0, 4, 9, 9], "_at": [0, 1, 3, 0, 0]})
    nan = np.nan
    expected = {
        "x (step)": [nan, 3, 0, nan, 0],
        "y (step)": [nan, 0, 4, nan, 0],
        "(distance)": [nan, 3, 4, nan, 0],
        "(turn cosine)": [nan, nan, 0, nan, nan],
        "(turn sine)": [nan, nan, 1, nan, nan],
        "(duration)": [nan, 1, 2, nan, 0],
        "(speed)": [nan, 3, 2, nan, nan],
    }
    np.testing.assert_equal(compute_motion(rows, ["x", "y"], np.array([0, 0, 3, 5])), expected)


@pytest.mark.parametrize("text", ["?", "[1, 2]", '{"x": 1}', '[["a", "b"]]', '["12"]', "[[]]", "[[1, 2, 3]]"])
def test_parse_trajectories_names_the_row_of_an_invalid_value(text):
    column = LeafColumn("route", pa.chunked_array([["[[0, 1], [null, 2]]", text]]), np.arange(2), "row {}".format)
    with pytest.raises(TrainsetError, match=r"route has .* in row 1; expected"):
        parse_trajectories(column, 10, None)


def test_synthesize_skips_leaves_and_says_so(db, tables, monkeypatch):
    write_tables(db, tables)
    messages = []
    monkeypatch.setitem(db.warehouse.context, "log", lambda message, info=False: messages.append(message))
    call = "{{ trainset.synthesize(%s, 'users', ref('samples'), 'cutoff_at', aggregates=['mean', 'count_distinct']) }}"
    sql = db.render(call % declare_entities())
    assert "image photo for R2N only" in sql
    assert sum("yields no features" in message for message in messages) == 3
    ignoring = db.query(call % declare_entities("ignore=['photo', 'route']", ""))
    assert "pings__mean_x_all" in ignoring[0]
    assert {row["user_id"]: list(row) for row in db.rows(sql)} == {row["user_id"]: list(row) for row in ignoring}


def test_invalid_declarations_are_rejected(db, tables):
    write_tables(db, tables | {"trips": tables["trips"] + tables["trips"][:1]})
    for entities, message in [
        (declare_entities("vectors='photo'"), "vectors of trips names the column 'photo'"),
        (declare_entities("images='photo', text='photo'"), "trips.photo is declared twice"),
        (declare_entities(ping_arguments="images='x'"), "Pass key="),
        (declare_entities(), "trips.trip_id has the value '0' on 2 rows"),
    ]:
        with expect_error(message):
            Source(db.warehouse, "samples", entities, "users", "cutoff_at")


@pytest.mark.slow
def test_scoring_repeats_the_transform_that_was_fitted_on_training_rows(db, model, tables):
    fitted = fit_users(db, model, tables).to_pandas().iloc[:, 2:]
    scheme = read_state(db.warehouse, "samples_r2n_state", "r2n")["schemes"]["users__trips"]
    vectors = [trip["Style Vector"] for trip in tables["trips"] if trip["trip_id"] < 20 and trip["Style Vector"]]
    np.testing.assert_allclose(scheme["Style Vector"]["mean"], np.mean(vectors, axis=0))
    assert scheme["photo"]["size"] == 10

    def score_users(**changes):
        write_tables(db, tables | {"later": tables["samples"][30:33]} | changes)
        return model.score(db.warehouse, "later", "samples_r2n_state").to_pandas().iloc[:, 2:]

    np.testing.assert_allclose(score_users(), fitted[30:33], atol=1e-9)
    for column in ("Style Vector", "photo", "route"):
        trips = [
            trip | {column: tables["trips"][0][column]} if trip["trip_id"] == 30 else trip for trip in tables["trips"]
        ]
        assert (
            abs(score_users(trips=trips).r2n_prediction - fitted.r2n_prediction[30:33].values) > 1e-12
        ).tolist() == [
            True,
            False,
            False,
        ]
    assert np.isfinite(score_users(trips=tables["trips"][:1], pings=tables["pings"][:1])).all(axis=None)
    with pytest.raises(TrainsetError, match="length 2 in the row with trip_id = 30; expected length 3"):
        score_users(trips=[trip | {"Style Vector": [1.0, 2.0]} for trip in tables["trips"]])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        ("trips", {"photo": "absent.png"}, r"absent.png, which trips.photo names in the row with trip_id = 15"),
        ("trips", {"Style Vector": [1.0]}, "length 1 in the row with trip_id = 15; expected length 3"),
        ("trips", {"trip_id": None}, "trip_id is null in some rows"),
        ("samples", {"taste": [1.0]}, "length 1 in the row with user_id = 30, cutoff_at = 2024-03-01"),
    ],
)
def test_an_invalid_leaf_is_an_error_that_names_its_row(db, model, tables, table, changes, message):
    tables[table][30] |= changes
    with pytest.raises(TrainsetError, match=message):
        fit_users(db, model, tables)
