import gc

import pytest
from bigquery_evaluator import BigQueryEvaluator

# Syntax trees are many small objects, and frequent collections of them are slow.
gc.set_threshold(200_000)


@pytest.fixture(scope="module")
def bigquery():
    return BigQueryEvaluator()


@pytest.fixture(scope="module")
def snowflake():
    # fakesnow is not in the development environment, so the tests of BigQuery must not import it.
    import fakesnow
    from snowflake_emulator import SnowflakeEmulator

    with fakesnow.patch():
        yield SnowflakeEmulator()


@pytest.fixture(params=["bigquery", "snowflake"])
def engine(request):
    return request.getfixturevalue(request.param)
