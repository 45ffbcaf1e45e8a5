"""Moves Arrow data out of and into each engine. The only Python that knows which engine runs."""

import os
from typing import TYPE_CHECKING

from trainset.errors import TrainsetError
from trainset.transfer.adapter import AdapterTransfer
from trainset.transfer.duckdb import DuckDBTransfer
from trainset.transfer.postgres import PostgresTransfer
from trainset.transfer.spark import SparkTransfer

if TYPE_CHECKING:
    from trainset.warehouse import Warehouse

DRIVER_TRANSFERS: dict[str, type[AdapterTransfer]] = {"duckdb": DuckDBTransfer, "postgres": PostgresTransfer}


def create_transfer(warehouse: Warehouse) -> AdapterTransfer:
    """The fastest transfer for the warehouse's adapter. TRAINSET_TRANSFER=adapter rules out the driver's own."""
    setting, adapter_type = os.environ.get("TRAINSET_TRANSFER", ""), warehouse.adapter.type()
    if setting not in ("", "adapter"):
        raise TrainsetError(
            f"the environment variable TRAINSET_TRANSFER is {setting!r}. Set it to adapter or unset it."
        )
    if adapter_type in ("spark", "databricks"):
        return SparkTransfer(warehouse)
    return (AdapterTransfer if setting else DRIVER_TRANSFERS.get(adapter_type, AdapterTransfer))(warehouse)
