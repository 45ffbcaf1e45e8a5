import os
from datetime import date, datetime

import pyarrow as pa
import pytest

from trainset.errors import TrainsetError, require_extra
from trainset.warehouse import _seed_parse_cache

AWKWARD = pa.table(
    {
        "order": [2**60 + 1, None],
        "Unit Price %": [0.1, None],
        "größe": ["it's 100% {{ x }}\\", None],
        "flag": [True, None],
        "day": [date(2024, 1, 2), None],
        "at": [datetime(2024, 1, 2, 3, 4, 5, 6), None],
        "vector": [[1.5, 2.5], None],
    }
)


def test_a_written_table_reads_back_the_same(db):
    relation = db.warehouse.write("written", AWKWARD)
    assert db.warehouse.read(f"select * from {relation}").to_pylist() == AWKWARD.to_pylist()


def test_writing_again_replaces_the_table_under_a_view(db):
    relation = db.warehouse.write("written", AWKWARD)
    db.execute(f"create view {db.qualified('reader')} as select * from {relation}")
    db.warehouse.write("written", AWKWARD.slice(0, 1))
    assert len(db.table("reader")) == 1


def test_a_table_made_by_others_is_not_overwritten(db):
    db.load("theirs", [{"x": 1}])
    with pytest.raises(TrainsetError, match="did not write it"):
        db.warehouse.write("theirs", AWKWARD)
    assert db.table("theirs") == [{"x": 1}]


def test_a_query_streams_in_batches_and_keeps_its_types_when_empty(db):
    db.load("numbers", [{"n": n} for n in range(5000)])
    numbers = db.warehouse.relation("numbers")
    sizes = [len(batch) for batch in db.warehouse.stream(f"select * from {numbers}", batch_rows=2048)]
    assert sum(sizes) == 5000 and max(sizes) <= 2048
    assert db.warehouse.read(f"select * from {numbers} where n < 0").schema.types == [pa.int64()]


def test_roles_come_from_the_columns_model(db):
    db.load("things", [{"id": 1, "x": 0.5, "y": 1}])
    with pytest.raises(TrainsetError, match="describe_columns"):
        db.warehouse.roles("things")
    db.build("things_columns", "{{ trainset.describe_columns(ref('things'), label='y', id='id') }}")
    assert [(c.name, c.role) for c in db.warehouse.roles("things")] == [("id", "id"), ("x", "feature"), ("y", "label")]
    db.execute(f"alter table {db.qualified('things')} add column z integer")
    with pytest.raises(TrainsetError, match="differ on the column z"):
        db.warehouse.roles("things")


def test_an_unknown_name_is_refused(db):
    with pytest.raises(TrainsetError, match="no model or table named nothing"):
        db.warehouse.relation("nothing")


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(TrainsetError, match=r'extra baseline added, as in "\.\[baseline\]"'), require_extra("baseline"):
        import not_installed  # noqa: F401


@pytest.mark.parametrize("age_offset, expected", [(None, "dbt"), (-10, "dbt"), (10, "companion")])
def test_parse_cache_starts_from_dbts_only_when_missing_or_older_than_the_project_file(tmp_path, age_offset, expected):
    project_file, cache = tmp_path / "dbt_project.yml", tmp_path / "trainset" / "partial_parse.msgpack"
    project_file.touch()
    (tmp_path / cache.name).write_text("dbt")
    if age_offset:
        cache.parent.mkdir()
        cache.write_text("companion")
        os.utime(cache, (0, project_file.stat().st_mtime + age_offset))
    _seed_parse_cache(cache.parent, project_file)
    assert (cache.read_text(), (tmp_path / cache.name).read_text()) == (expected, "dbt")
