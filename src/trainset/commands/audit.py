from typing import TYPE_CHECKING, Any

import click

from trainset.commands import echo_table, layout_options, project_options
from trainset.project import Project

if TYPE_CHECKING:
    from trainset.audit import Audit


@click.command()
@click.argument("model")
@click.option("--cutoffs", type=click.IntRange(1), default=3, show_default=True, help="How many times to rebuild at.")
@click.option("--time", "times", metavar="TABLE=COLUMN", multiple=True, help="When a table's rows become known.")
@click.option("--hold", metavar="TABLE", multiple=True, help="A table to keep as it is, and accept unchecked.")
@click.option("--allow", metavar="COLUMN", multiple=True, help="A column whose findings you accept.")
@click.option("--threshold", type=click.FloatRange(0.5, 1), default=0.98, show_default=True, help="A suspect AUC.")
@layout_options
@project_options
def command(
    project: Project,
    model: str,
    cutoffs: int,
    times: tuple[str, ...],
    hold: tuple[str, ...],
    allow: tuple[str, ...],
    threshold: float,
    **roles: Any,
) -> None:
    """Look for leaks by rebuilding a training set without the future."""
    if not all(text.partition("=")[2] for text in times):
        raise click.BadParameter("write TABLE=COLUMN, such as orders=ordered_at.", param_hint="--time")
    from trainset.audit import Settings, audit
    from trainset.layout import read_layout

    settings = Settings(cutoffs, threshold, dict(text.split("=", 1) for text in times), hold, allow)
    with project.connect() as warehouse:
        layout = read_layout(warehouse, model, **roles)
        result = audit(warehouse, layout, settings)
    _echo_method(result, layout.as_of)
    if not result.findings:
        click.echo(f"\nNo leak found in the {len(layout.features):,} features of {model}.")
        return
    is_incomplete = all(finding.kind == "unchecked" for finding in result.findings)
    subject = f"{model} could not be fully checked, so it" if is_incomplete else model
    click.echo(f"\n{subject} fails the audit:")
    echo_table([[finding.kind, finding.column, finding.detail] for finding in result.findings], "<<<")
    raise click.exceptions.Exit(1)


def _echo_method(result: Audit, as_of: str | None) -> None:
    def list_step_names(action: str) -> list[str]:
        return [step.name for step in result.steps if step.action == action]

    def format_columns(columns: dict[str, list[str]]) -> list[str]:
        return [f"{table} ({', '.join(names)})" for table, names in columns.items()]

    lines = {
        f"cutoffs of {as_of}" if as_of else "cutoffs": result.cutoffs or ["none, as the set has no time"],
        "future deleted": [
            f"{s.name} ({', '.join(t.name for t in s.times)})" for s in result.steps if s.action == "cut"
        ],
        "read whole, having no time": list_step_names("read"),
        "held fixed": list_step_names("hold") + format_columns(result.kept),
        "taken for outcomes": format_columns(result.outcomes),
        "rebuilt": [f"{len(list_step_names('rebuild'))} of {len(result.steps)} tables"] if result.steps else [],
        "checked across splits": [result.group or "no group"],
    }
    echo_table([[title, ", ".join(items)] for title, items in lines.items() if items], "<<")
