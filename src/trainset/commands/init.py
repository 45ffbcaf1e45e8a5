import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trainset.starter.columns import INPUTS

if TYPE_CHECKING:
    from trainset.starter.inputs import InputReport

SEARCH_LOGS = ("searches", "impressions", "clicks")
LIST_SETTINGS = ("units", "nulls", "allow_missing")
TABLE_OPTIONS = ("table", "label", "label_kind", "as_of", "group", "horizon", "time", "key", "ignore", "keep")
RELATED_OPTIONS = ("tables", "samples", "link", "static", *TABLE_OPTIONS[1:])


def file_option(name: str, help_text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(f"--{name}", metavar="FILE", help=help_text)


def repeated_option(name: str, metavar: str, help_text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(f"--{name}", multiple=True, metavar=metavar, help=help_text)


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@file_option("table", "One table, with a row for each sample.")
@click.option("--tables", multiple=True, metavar="DIR", help="A directory of related tables, or one file. Repeatable.")
@file_option("samples", "The samples to describe from --tables: an id, a time and a label.")
@click.option("--label", metavar="COLUMN", help="The column to predict. Rows where it is empty are scored.")
@click.option(
    "--label-kind",
    type=click.Choice(["classes", "numbers"]),
    help="What a label of integers holds. By default, by its values.",
)
@click.option("--as-of", metavar="COLUMN", help="The time of each sample of --samples.")
@click.option("--group", metavar="COLUMN", help="Keep the samples that share this column in one split.")
@click.option("--horizon", metavar="DURATION", help="How long after its sample's time a label is known, as in 30d.")
@repeated_option("time", "[TABLE=]COLUMN", "The time to split --table by, or when a related table's rows became known.")
@repeated_option("key", "[TABLE=]COLUMN[,COLUMN]", "The key of a table. TABLE= says that it has none.")
@repeated_option("link", "TABLE.COLUMN[,COLUMN]=PARENT", "Add a link. With no PARENT, remove it.")
@repeated_option("static", "TABLE", "A related table whose rows have always been known.")
@repeated_option("ignore", "[TABLE.]COLUMN|TABLE", "Leave out a column or a related table.")
@repeated_option("keep", "[TABLE.]COLUMN|TABLE", "Use a column or a related table that would be left out.")
@file_option("activity", "Events, for a churn set.")
@file_option("searches", "Searches, for a ranking set.")
@file_option("impressions", "The results that each search showed.")
@file_option("clicks", "The clicks on them.")
@file_option("items", "The items, optionally.")
@file_option("actions", "Views, carts and other actions on items, optionally.")
@file_option("users", "The users, optionally.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="[INPUT.]NAME=SQL",
    help="Correct the mapping, as in user_id=CustomerID. NAME= leaves a column out. Repeatable.",
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="[INPUT.]KEY=VALUE",
    help="Set date_order, decimal_mark, units, nulls, encoding, quote or allow_missing. Repeatable.",
)
def command(directory: Path, formats: Sequence[str], **options: Any) -> None:
    """Make a dbt project that reads your files and is ready for `dbt build`.

    Pass --table and --label for one table; --tables, --samples, --label and --as-of for related tables; --activity
    for churn; or --searches, --impressions and --clicks for ranking.

    A FILE is CSV, Parquet or JSON Lines, or a glob in quotes. Nothing is overwritten.
    """
    given = [name for name, value in options.items() if value]
    mode = next((name for name in given if name in ("table", "tables", "samples")), None)
    allowed = TABLE_OPTIONS if mode == "table" else RELATED_OPTIONS if mode else (*INPUTS, "columns")
    for name in (name for name in given if name not in allowed):
        option = "--column" if name == "columns" else f"--{name.replace('_', '-')}"
        raise click.UsageError(
            f"{option} does not apply with --{mode}." if mode else f"{option} needs --table or --tables."
        )
    if mode:
        _create_from_tables(directory, formats, options)
    else:
        _create_from_logs(directory, options["columns"], formats, options)


def _create_from_tables(directory: Path, formats: Sequence[str], options: Mapping[str, Any]) -> None:
    for name in ("label",) if options["table"] else ("tables", "samples", "label"):
        if not options[name]:
            raise click.UsageError(f"Pass --{name} too.")
    settings: dict[str, dict[str, Any]] = {}
    for text in formats:
        target, value = _split_assignment("--format", text, "[TABLE.]KEY=VALUE")
        name, _, key = target.rpartition(".")
        _add_format_setting(settings.setdefault(name, {}), key, value)

    from trainset.starter import scaffold
    from trainset.starter.corrections import RelatedOptions
    from trainset.starter.project import derive_model_prefix
    from trainset.starter.samples import SampleOptions

    project_directory = Path(_resolve_path(directory))
    samples = SampleOptions(
        options["label"], options["as_of"], options["group"], options["label_kind"], options["horizon"]
    )
    if options["table"]:
        if len(options["time"]) > 1:
            raise click.UsageError("Pass --time once with --table.")
        samples = replace(
            samples,
            time=next(iter(options["time"]), samples.time),
            key=[name for text in options["key"] for name in text.split(",")],
            kept=options["keep"],
            ignored=options["ignore"],
        )
        if samples.horizon and not samples.time:
            raise click.UsageError("--horizon needs --time.")
        click.echo(scaffold.create_table_project(project_directory, _resolve_path(options["table"]), samples, settings))
    else:
        related = RelatedOptions(
            links=dict(_split_assignment("--link", text, "TABLE.COLUMN=PARENT") for text in options["link"]),
            keys=dict(_parse_table_column("--key", text) for text in options["key"]),
            times=dict(_parse_table_column("--time", text) for text in options["time"]),
            static=options["static"],
            ignored=options["ignore"],
            kept=options["keep"],
        )
        locations, samples_path = list(map(_resolve_path, options["tables"])), _resolve_path(options["samples"])
        click.echo(
            scaffold.create_related_project(project_directory, locations, samples_path, samples, related, settings)
        )
        click.echo("Check that no column is overwritten after its row's time, as a status may be: --ignore it.")
    click.echo(f"The models are in {directory / 'models'}, and are yours to edit. Run:\n")
    click.echo(f"    cd {shlex.quote(str(directory))}\n    dbt build")
    click.echo(f"    trainset baseline {derive_model_prefix(project_directory)}_training_set")


def _split_assignment(option: str, text: str, form: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise click.UsageError(f"{option} has '{text}'. Write {form}.")
    return name, value


def _parse_table_column(option: str, text: str) -> tuple[str, str]:
    """`TABLE.COLUMN` is accepted too, as --link and --ignore write it."""
    return _split_assignment(option, text if "=" in text else text.replace(".", "=", 1), "TABLE=COLUMN")


def _create_from_logs(
    directory: Path, columns: Sequence[str], formats: Sequence[str], files: Mapping[str, Any]
) -> None:
    paths = {name: _resolve_path(path) for name in INPUTS if (path := files[name])}
    if not paths:
        raise click.UsageError("Pass --table, --tables, --activity, or --searches, --impressions and --clicks.")
    if set(paths) != {"activity"} and (missing := [name for name in SEARCH_LOGS if name not in paths]):
        raise click.UsageError(f"A ranking set needs --{' and --'.join(missing)} too.")
    mappings, settings = _parse_mappings(columns, list(paths)), _parse_formats(formats, list(paths))

    from trainset.starter.inputs import Input
    from trainset.starter.project import create_project

    inputs = [Input(name, path, mappings[name], settings[name]) for name, path in paths.items()]
    for report in create_project(Path(_resolve_path(directory)), inputs):
        click.echo(_format_report(report))
    click.echo(f"Check the mapping in {directory / 'dbt_project.yml'}, then run:\n")
    click.echo(f"    cd {shlex.quote(str(directory))}\n    dbt build")


def _resolve_path(path: str | Path) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _parse_assignment(option: str, text: str, inputs: list[str]) -> tuple[list[str], str, str]:
    """The inputs that `[INPUT.]KEY=VALUE` applies to, its key and its value."""
    target, equals, value = text.partition("=")
    name, _, key = target.rpartition(".")
    if not equals or (name and name not in inputs):
        raise click.UsageError(f"{option} has '{text}'. Write NAME=VALUE, or {inputs[0]}.NAME=VALUE for one input.")
    return [name] if name else inputs, key, value


def _parse_mappings(texts: Sequence[str], inputs: list[str]) -> dict[str, dict[str, str | None]]:
    mappings: dict[str, dict[str, str | None]] = {name: {} for name in inputs}
    for text in texts:
        names, column, sql = _parse_assignment("--column", text, inputs)
        owners = [name for name in names if column in INPUTS[name] or names == ["users"]]
        if not owners:
            choices = dict.fromkeys(column for name in names for column in INPUTS[name])
            raise click.UsageError(f"--column has '{column}'. Use one of: {', '.join(choices)}.")
        for name in owners:
            mappings[name][column] = sql or None
    return mappings


def _parse_formats(texts: Sequence[str], inputs: list[str]) -> dict[str, dict[str, Any]]:
    formats: dict[str, dict[str, Any]] = {name: {} for name in inputs}
    for text in texts:
        names, key, value = _parse_assignment("--format", text, inputs)
        for name in names:
            _add_format_setting(formats[name], key, value)
    return formats


def _add_format_setting(settings: dict[str, Any], key: str, value: str) -> None:
    settings[key] = [*settings.get(key, []), value] if key in LIST_SETTINGS else value


def _format_report(report: InputReport) -> str:
    source = report.input
    lines = [f"{source.name}: {report.row_count:,} rows in {source.path}"]
    for column, null_count in report.null_counts.items():
        note = f" ({null_count:,} empty)" if null_count else ""
        lines.append(f"    {column:<16} <- {source.mapping.get(column, column)}{note}")
    lines += [f"    read with {key}: {value}" for key, value in source.format.items()]
    if unmapped := [column for column in INPUTS[source.name] if column not in report.null_counts]:
        lines.append(f"    optional, not mapped: {', '.join(unmapped)}")
    return "\n".join(lines) + "\n"
