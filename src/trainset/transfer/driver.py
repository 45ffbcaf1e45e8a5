"""The base of the transfers that use the DB-API connection under dbt's adapter."""

from typing import Any

import pyarrow as pa

from trainset.transfer.adapter import AdapterTransfer


class DriverTransfer(AdapterTransfer):
    @property
    def handle(self) -> Any:
        return self.warehouse.adapter.connections.get_thread_connection().handle

    def execute(self, sql: str) -> Any:
        cursor = self.handle.cursor()
        cursor.execute(sql)
        return cursor

    def fetch_rows(self, sql: str) -> list[dict[str, Any]]:
        cursor = self.execute(sql)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def fetch_schema(self, sql: str) -> pa.Schema:
        return self.read(f"{sql} limit 0", 1).read_all().schema
