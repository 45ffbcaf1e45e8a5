"""A transform in memory: its inputs and outputs, and its files."""

import base64
import hashlib
import json
import queue
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from trainset.errors import TrainsetError
from trainset.serving.conversion import convert_array, convert_values
from trainset.serving.executor import Executor, Lookup

FORMAT_VERSION = 1
MANIFEST_FILE = "transform.json"


@dataclass(frozen=True)
class Definition:
    model: str
    sql: str
    required_columns: list[str]  # the inputs that `sql` computes from; the others pass through or are dropped
    required_keys: list[str]  # the inputs that even a record must have


class Transform:
    """A model's transform of scoring rows. `load_transform` and `Transform.load` make one. Threads may share it."""

    def __init__(self, definition: Definition, input_schema: pa.Schema, lookups: Mapping[str, pa.Table]) -> None:
        self._definition = definition
        self.input_schema = input_schema
        self._lookups = {name: Lookup(table) for name, table in lookups.items()}
        self._idle_executors: queue.SimpleQueue[Executor] = queue.SimpleQueue()
        with self._acquire_executor() as executor:
            self.output_schema: pa.Schema = executor.fetch_table(input_schema.empty_table()).schema
        self._input_names = {name.lower(): name for name in input_schema.names}
        self._output_names = {name.lower() for name in self.output_schema.names}

    def __repr__(self) -> str:
        return f"<Transform {self._definition.model}: {len(self.input_schema)} -> {len(self.output_schema)} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        lookups = {name: lookup.table for name, lookup in self._lookups.items()}
        return type(self), (self._definition, self.input_schema, lookups)

    def apply(self, rows: Any) -> Any:
        """Transforms a dict, a list of dicts, or an Arrow, pandas or Polars table. Returns that kind, in its order."""
        if isinstance(rows, Mapping):
            return self._apply_to_records([rows])[0]
        if isinstance(rows, list | tuple) and all(issubclass(row_type, Mapping) for row_type in set(map(type, rows))):
            return self._apply_to_records(rows)
        if isinstance(rows, pa.Table | pa.RecordBatch):
            result, extras = self._apply_to_columns(rows.column_names, len(rows), lambda name: rows[name])
            names, columns = result.column_names + extras, result.columns + [rows[name] for name in extras]
            if isinstance(rows, pa.Table):
                return pa.table(columns, names)
            return pa.record_batch([_to_array(column) for column in columns], names)
        # A caller who passes a DataFrame has imported its library.
        if (pandas := sys.modules.get("pandas")) and isinstance(rows, pandas.DataFrame):
            result, extras = self._apply_to_columns(list(rows), len(rows), lambda name: _read_series(rows[name]))
            frame = result.to_pandas().set_axis(rows.index)
            return pandas.concat([frame, rows[extras]], axis=1) if extras else frame
        if (polars := sys.modules.get("polars")) and isinstance(rows, polars.DataFrame):
            result, extras = self._apply_to_columns(rows.columns, len(rows), lambda name: rows[name].to_arrow())
            return polars.from_arrow(result).hstack([rows[name] for name in extras])
        raise TrainsetError(
            f"rows is of type {type(rows).__name__}. Pass a dict, a list of dicts, an Arrow table or record batch, "
            "or a pandas or Polars DataFrame."
        )

    def save(self, directory: str | Path) -> None:
        """Writes the transform to `directory`. An earlier one there stays whole until this one is."""
        directory = Path(directory)
        directory.mkdir(parents=True, exist_ok=True)
        replaced_files = _read_manifest(directory)["lookups"].values() if (directory / MANIFEST_FILE).exists() else []
        files = {}
        for name, lookup in self._lookups.items():
            pq.write_table(lookup.table, buffer := pa.BufferOutputStream())
            content = buffer.getvalue().to_pybytes()
            files[name] = f"lookup_{hashlib.sha256(content).hexdigest()[:16]}.parquet"
            _replace_file(directory / files[name], content)
        manifest = {
            "format_version": FORMAT_VERSION,
            "definition": asdict(self._definition),
            "input_schema": base64.b64encode(self.input_schema.serialize()).decode(),
            "lookups": files,
        }
        _replace_file(directory / MANIFEST_FILE, json.dumps(manifest, indent=2).encode())
        for file in set(replaced_files) - set(files.values()):
            (directory / Path(file).name).unlink(missing_ok=True)

    @classmethod
    def load(cls, directory: str | Path) -> Self:
        """Reads what `save` wrote. It needs no dbt project and no warehouse."""
        manifest = _read_manifest(Path(directory))
        try:
            schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(manifest["input_schema"])))
            lookups = {name: pq.ParquetFile(Path(directory, file)).read() for name, file in manifest["lookups"].items()}
        except (OSError, pa.ArrowException) as error:
            raise TrainsetError(f"the transform in {directory} is incomplete: {error}. Save it again.") from error
        return cls(Definition(**manifest["definition"]), schema, lookups)

    def _apply_to_records(self, records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        keys = set[str]().union(*records)
        if any(self._input_names.get(str(key).lower(), key) != key for key in keys):
            records = [dict(zip(self._match_names(record), record.values(), strict=True)) for record in records]
            keys = set[str]().union(*records)
        for name in self._definition.required_keys:
            if not all(name in record for record in records):
                raise TrainsetError(f"a record has no key {name!r}. Pass the value of that bin's expression, or None.")
        extras = set(self._list_extra_names(keys))
        inputs = self._build_inputs(lambda name: [record.get(name) for record in records])
        with self._acquire_executor() as executor:
            results = executor.fetch_records(inputs)
        if extras:
            for result, record in zip(results, records, strict=True):
                result |= {key: value for key, value in record.items() if key in extras}
        return results

    def _apply_to_columns(
        self, names: list[str], row_count: int, read_column: Callable[[str], Any]
    ) -> tuple[pa.Table, list[str]]:
        """The result, and the names of the caller's other columns."""
        given_names = dict(zip(self._match_names(names), names, strict=True))
        if missing := [name for name in self._definition.required_columns if name not in given_names]:
            raise TrainsetError(f"rows lacks the column {', '.join(missing)}, which {self._definition.model} reads.")
        extras = self._list_extra_names(names)
        inputs = self._build_inputs(
            lambda name: read_column(given_names[name]) if name in given_names else pa.nulls(row_count)
        )
        with self._acquire_executor() as executor:
            result = executor.fetch_table(inputs)
        absent = set(self._input_names.values()) - set(given_names)
        return result.drop_columns(list(absent.intersection(result.column_names))), extras

    def _match_names(self, names: Iterable[str]) -> list[str]:
        """Names match in any letter case, as in SQL."""
        matched = [self._input_names.get(str(name).lower(), name) for name in names]
        if len(set(matched)) < len(matched):
            repeated = next(name for name in matched if matched.count(name) > 1)
            raise TrainsetError(f"rows has two columns named {repeated!r}, in some letter case. Remove one.")
        return matched

    def _list_extra_names(self, names: Iterable[str]) -> list[str]:
        extras = [name for name in names if str(name).lower() not in self._input_names]
        if clashes := [name for name in extras if str(name).lower() in self._output_names]:
            raise TrainsetError(f"rows has a column {clashes[0]!r}, which {self._definition.model} adds. Rename it.")
        return extras

    def _build_inputs(self, read_column: Callable[[str], Any]) -> pa.Table:
        """`read_column` returns a list of Python values or an Arrow array."""
        arrays = []
        for field in self.input_schema:
            values = read_column(field.name)
            try:
                is_list = isinstance(values, list)
                arrays.append(
                    convert_values(values, field.type) if is_list else convert_array(_to_array(values), field.type)
                )
            except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
                raise TrainsetError(
                    f"the column {field.name!r} of {self._definition.model}'s input is of type {field.type}: {error}"
                ) from error
        return pa.table(arrays, schema=self.input_schema)

    @contextmanager
    def _acquire_executor(self) -> Iterator[Executor]:
        """The pool grows to the number of concurrent calls."""
        try:
            executor = self._idle_executors.get_nowait()
        except queue.Empty:
            executor = Executor(self._definition.sql, self.input_schema, self._lookups)
        try:
            yield executor
        finally:
            self._idle_executors.put(executor)


def _to_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _read_series(series: Any) -> Any:
    """A pandas column of objects may mix types, as records do."""
    return series.where(series.notna(), None).tolist() if series.dtype == object else pa.array(series)


def _read_manifest(directory: Path) -> dict[str, Any]:
    file = directory / MANIFEST_FILE
    try:
        manifest: dict[str, Any] = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise TrainsetError(f"{file} cannot be read: {error}. Write it with Transform.save.") from error
    if (version := manifest.get("format_version")) != FORMAT_VERSION:
        raise TrainsetError(f"{file} has format_version {version}, and this trainset reads {FORMAT_VERSION}.")
    return manifest


def _replace_file(file: Path, content: bytes) -> None:
    temporary = file.with_suffix(".tmp")
    temporary.write_bytes(content)
    temporary.replace(file)
