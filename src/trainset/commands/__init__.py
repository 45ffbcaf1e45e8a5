"""Each module here is one command: it defines a click command named `command`.

`trainset --help` imports them all, so they import anything heavy inside the command's function.
"""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from trainset.project import find_project

DIRECTORY_PATH = click.Path(file_okay=False, resolve_path=True, path_type=Path)


def project_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds dbt's options for finding a project, and passes the result as `project`.

    `project.connect()` changes directory, so give a command's own path options `resolve_path=True`.
    """

    @click.option("--project-dir", metavar="DIR", help="The dbt project. By default, the one you are in.")
    @click.option("--profiles-dir", metavar="DIR", help="The directory of profiles.yml. By default, dbt's.")
    @click.option("--target", "-t", metavar="NAME", help="The profile's target.")
    @click.option("--vars", "variables", metavar="YAML", callback=_parse_vars, help="Variables, as for dbt.")
    @functools.wraps(function)
    def with_project(
        project_dir: str | None, profiles_dir: str | None, target: str | None, variables: Any, **options: Any
    ) -> None:
        function(project=find_project(project_dir, profiles_dir, target, variables), **options)

    return with_project


def layout_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that `read_layout` takes."""
    options = [
        click.option("--label", metavar="COLUMN", help="The label. By default, the first in MODEL_columns."),
        click.option("--id", "ids", metavar="COLUMN", multiple=True, help="An id, to use in place of MODEL_columns."),
        click.option("--group", metavar="COLUMN", help="What makes rows one group, such as a search."),
        click.option("--as-of", metavar="COLUMN", help="The time of a row. By default, its only time among the ids."),
    ]
    return functools.reduce(lambda decorated, option: option(decorated), reversed(options), function)


def echo_table(rows: Sequence[Sequence[str]], align: str) -> None:
    """`align` has a < or a > for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True))
        click.echo("  " + "  ".join(cells).rstrip())


def _parse_vars(context: click.Context, option: click.Parameter, text: str | None) -> dict[str, Any]:
    import yaml

    try:
        variables = yaml.safe_load(text or "{}")
    except yaml.YAMLError:
        variables = None
    if not isinstance(variables, dict):
        raise click.BadParameter("write a YAML mapping, such as '{name: value}'.")
    return variables
