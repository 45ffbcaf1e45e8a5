"""A schema for working tables, which is dropped when the work ends."""

import signal
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from trainset.warehouse import Warehouse

# By default SIGTERM and SIGHUP end the process without running `finally`. Windows has no SIGHUP.
TERMINATION_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@dataclass
class ScratchSchema:
    warehouse: Warehouse
    name: str
    tables: list[Any] = field(default_factory=list)
    received_signals: list[int] = field(default_factory=list)

    def table(self, sql: str) -> Any:
        # DuckDB turns an exception in a signal handler into a query error, which a caller may have handled.
        _exit_on_signal(self.received_signals)
        relation = self.warehouse.locate(f"{self.name}.step_{len(self.tables)}").incorporate(type="table")
        with self.warehouse.transaction():
            self.warehouse.execute(f"create table {relation} as (\n{sql}\n)")
            self.warehouse.analyze(relation)
        self.tables.append(relation)
        return relation

    def drop_tables_after(self, kept_count: int) -> None:
        """Drops all but the first `kept_count` tables."""
        with self.warehouse.transaction():
            while len(self.tables) > kept_count:
                self.warehouse.execute(f"drop table {self.tables.pop()}")


@contextmanager
def scratch_schema(warehouse: Warehouse) -> Iterator[ScratchSchema]:
    name = f"trainset_scratch_{uuid.uuid4().hex[:12]}"
    scratch = ScratchSchema(warehouse, name)
    schema = warehouse.locate(f"{name}.any").without_identifier()
    is_working = True

    def handle_signal(number: int, _frame: object) -> None:
        scratch.received_signals.append(number)
        if is_working:
            warehouse.transfer.interrupt()
            _exit_on_signal(scratch.received_signals)

    # Only the main thread may set a handler. A signal that is ignored, as under nohup, stays ignored.
    numbers = TERMINATION_SIGNALS if threading.current_thread() is threading.main_thread() else []
    numbers = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    previous_handlers = {number: signal.signal(number, handle_signal) for number in numbers}
    try:
        warehouse.adapter.create_schema(schema)
        yield scratch
    finally:
        is_working = False
        try:
            warehouse.adapter.connections.rollback_if_open()
            warehouse.adapter.drop_schema(schema)
        finally:
            for number, handler in previous_handlers.items():
                signal.signal(number, handler)
        _exit_on_signal(scratch.received_signals)


def _exit_on_signal(received_signals: list[int]) -> None:
    if received_signals:
        raise KeyboardInterrupt if received_signals[0] == signal.SIGINT else SystemExit(128 + received_signals[0])
