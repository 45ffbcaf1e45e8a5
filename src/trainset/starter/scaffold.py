"""`trainset init --table` and `--tables`: from any tables to a project that builds a training set."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from trainset.errors import TrainsetError
from trainset.progress import progress
from trainset.starter import models, names, report
from trainset.starter.corrections import RelatedOptions
from trainset.starter.formats import DEFAULT_NULLS
from trainset.starter.project import (
    check_paths_are_free,
    derive_model_prefix,
    open_temporary_warehouse,
    relativize_path,
    translate_errors,
    write_project,
)
from trainset.starter.questions import ask_question
from trainset.starter.related import Schema, plan_schema
from trainset.starter.sample_planner import plan_samples
from trainset.starter.samples import SampleOptions
from trainset.starter.table_files import FILE_SUFFIXES, Formats, list_table_paths, name_tables
from trainset.starter.tables import Column, Table, find_table, load_table
from trainset.warehouse import Warehouse


def create_table_project(directory: Path, path: str, options: SampleOptions, formats: Formats) -> str:
    """Returns the report. `directory` and `path` are absolute."""
    check_paths_are_free(directory)
    prefix = derive_model_prefix(directory)
    (table,) = name_tables([(prefix, path)], formats)
    with open_temporary_warehouse() as warehouse:
        _load_samples(warehouse, table, options, [*options.kept, *options.ignored])
        samples = plan_samples(warehouse, table, options)
        if not samples.features:
            excluded = ", ".join(f"{name} ({reason})" for name, (reason, _) in samples.exclusions.items())
            raise TrainsetError(
                f"{path} has no feature column. Left out: {excluded or 'none'}. To use one, pass --keep COLUMN."
            )
        files = models.render_table_project(prefix, samples, warehouse.quote)
    _write_project(directory, [table], files)
    return report.format_samples(samples)


def create_related_project(
    directory: Path,
    locations: Sequence[str],
    samples_path: str,
    sample_options: SampleOptions,
    options: RelatedOptions,
    formats: Formats,
) -> str:
    """Returns the report. Each of `locations` is a file, or a directory of tables."""
    check_paths_are_free(directory)
    paths = [entry for location in locations for entry in list_table_paths(Path(location), directory)]
    paths = [(name, path) for name, path in paths if os.path.realpath(path) != os.path.realpath(samples_path)]
    if not paths:
        raise TrainsetError(
            f"--tables has no {', '.join(FILE_SUFFIXES)} file beside the samples: {', '.join(locations)}."
        )
    *tables, spine = name_tables([*paths, (Path(samples_path).name.split(".")[0], samples_path)], formats)
    with open_temporary_warehouse() as warehouse:
        _load_samples(warehouse, spine, sample_options, [*options.kept, *options.ignored], f"{spine.name}.")
        for table in progress(tables, "Reading", unit="table"):
            if not any(find_table([table], name) for name in options.ignored if "." not in name):
                times = [column for name, column in options.times.items() if find_table([table], name)]
                with translate_errors(table.path):
                    load_table(warehouse, table, [], times)
        schema = plan_schema(warehouse, tables, spine, sample_options, options)
        text = report.format_schema(schema)
        _rename_target_key(schema)
        files = models.render_related_project(derive_model_prefix(directory), schema, warehouse.quote)
    _write_project(directory, [spine, *(entity.table for entity in schema.entities)], files)
    return text


def _load_samples(
    warehouse: Warehouse, table: Table, options: SampleOptions, decided_names: Sequence[str], option_prefix: str = ""
) -> None:
    """`decided_names` are the values of --keep and --ignore, which name a column after `option_prefix`."""
    expected_names = [name for name in (options.label, options.time, options.group, *options.key) if name]
    time_names = [options.time] if options.time else []
    with translate_errors(table.path):
        load_table(warehouse, table, expected_names, time_names)
        decided = [table.find_column(name.removeprefix(option_prefix)) for name in decided_names]
        # An id is text whatever it holds, so its values need no question.
        decided += [table.find_column(name) for name in (options.group, *options.key) if name]
        decided += [column for column in table.columns.values() if names.is_id_name(column.name)]
        if missing_words := _ask_about_stray_values(table, decided, option_prefix):
            table.format["nulls"] = [*table.format.get("nulls", DEFAULT_NULLS), *missing_words]
            table.columns, table.notes = {}, []
            load_table(warehouse, table, expected_names, time_names)
    if not table.row_count:
        raise TrainsetError(f"{table.path} has no rows. Export it again.")


def _ask_about_stray_values(table: Table, decided: Sequence[Column | None], option_prefix: str) -> list[str]:
    """The values that mean missing. Such a value may also be a typo or a row of totals."""
    missing_words = []
    for column in (column for column in table.columns.values() if column.stray_values and column not in decided):
        listed = ", ".join(map(repr, column.stray_values))
        question = (
            f"In {table.path}, {column.source} holds numbers or times, and also {listed}. "
            "Correct the file if that is an error. Otherwise, is that missing, or is the column text?"
        )
        options = {
            "missing": " ".join(f"--format {shlex.quote(f'nulls={value}')}" for value in column.stray_values),
            "text": f"--keep {option_prefix}{column.name}",
        }
        missing_words += column.stray_values if ask_question(question, options) == "missing" else []
    return missing_words


def _rename_target_key(schema: Schema) -> None:
    """`synthesize` needs the target's key under the name that it has in the samples: `id` becomes `customer_id`."""
    target = schema.target
    for link in (link for link in schema.links if link.child is schema.samples.table and link.parent is target):
        renames = dict(zip(link.key, link.columns, strict=True))
        for name in (name for name in target.columns if name not in renames):
            if name.lower() in map(str.lower, link.columns):
                raise TrainsetError(
                    f"{link.child.name}.{name} refers to {target.name}, which has another column of that name. "
                    f"Rename it in {link.child.path}."
                )
        target.columns = {
            renames.get(name, name): replace(c, name=renames.get(name, name)) for name, c in target.columns.items()
        }
        entity = next(entity for entity in schema.entities if entity.table is target)
        entity.key = link.columns
        entity.timing = replace(entity.timing, column=renames.get(entity.timing.column or "", entity.timing.column))
        schema.links = [
            replace(k, columns=tuple(renames.get(name, name) for name in k.columns)) if k.child is target else k
            for k in schema.links
        ]
        return


def _write_project(directory: Path, tables: Sequence[Table], files: Mapping[str, str]) -> None:
    variables: dict[str, Any] = {}
    for table in (table for table in tables if not table.derived_from):
        variables |= replace(table, path=relativize_path(directory, table.path)).get_variables()
    write_project(directory, variables, files)
