import os
from pathlib import Path

import pytest
from harness import Project, connect

from trainset import scratch

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def pytest_addoption(parser):
    parser.addoption("--target", default="duckdb", help="the output in profiles.yml to test on")
    parser.addoption("--dbt-v2", help="the environment that `make test-dbt-v2` installs dbt v2 in")
    parser.addoption("--slow", action="store_true", help="run the slow tests too")


def pytest_configure(config):
    python_path = [os.environ.get("PYTHONPATH"), str(Path(__file__).with_name("startup"))]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, python_path))
    config.addinivalue_line("markers", "only(*targets): run on these targets alone")
    config.addinivalue_line("markers", "dbt_v2: uses the fixture new_v2_project")
    config.addinivalue_line("markers", "slow: run with --slow, as CI does")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "new_v2_project" in item.fixturenames:
            item.add_marker("dbt_v2")
    target = config.getoption("--target")

    def is_selected(item):
        in_time = config.getoption("--slow") or not item.get_closest_marker("slow")
        return in_time and all(target in mark.args for mark in item.iter_markers("only"))

    config.hook.pytest_deselected(items=[item for item in items if not is_selected(item)])
    items[:] = filter(is_selected, items)


@pytest.fixture(scope="session")
def target(request):
    return request.config.getoption("--target")


@pytest.fixture(scope="session")
def session_db(tmp_path_factory, target):
    with connect(tmp_path_factory.mktemp("session"), target) as database:
        yield database


@pytest.fixture
def db(session_db):
    """Renders macro calls and runs them, with no dbt command in between. Starts with no tables."""
    yield session_db
    session_db.reset()


@pytest.fixture(scope="session")
def new_project(tmp_path_factory, session_db, target):
    """Makes a separate dbt project that installs trainset, for tests of whole dbt commands."""

    def make(variables=None, files=None, settings=None):
        project = scratch.create(tmp_path_factory.mktemp("project"), target, variables, settings)
        project.write(files or {})
        return Project(project, session_db)

    return make


@pytest.fixture(scope="session")
def new_v2_project(tmp_path_factory, request):
    """As `new_project`, with dbt v2 as its dbt command."""
    environment = request.config.getoption("--dbt-v2")
    if not environment:
        pytest.skip("run with: make test-dbt-v2")

    def make(variables=None, files=None):
        project = scratch.create(tmp_path_factory.mktemp("v2"), "duckdb", variables, dbt_v2=Path(environment))
        project.write(files or {})
        return Project(project, None)

    return make


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return SHARED_DATA
