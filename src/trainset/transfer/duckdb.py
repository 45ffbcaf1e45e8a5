"""DuckDB takes and gives Arrow data itself."""

from typing import Any

import pyarrow as pa

from trainset.transfer.driver import DriverTransfer


class DuckDBTransfer(DriverTransfer):
    def interrupt(self) -> None:
        self.handle.cursor().interrupt()

    def read(self, sql: str, batch_rows: int) -> pa.RecordBatchReader:
        return self.handle.cursor().sql(sql).to_arrow_reader(batch_rows)

    def replace(self, relation: Any, table: pa.Table) -> None:
        cursor = self.handle.cursor()
        cursor.register("trainset_incoming", table)
        cursor.execute(f"create or replace table {relation} as select * from trainset_incoming")
        cursor.unregister("trainset_incoming")
