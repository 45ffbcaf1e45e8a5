import click

from trainset.commands import project_options
from trainset.project import Project


@click.command()
@click.argument("names", metavar="[EXAMPLE]...", nargs=-1)
@project_options
def command(project: Project, names: tuple[str, ...]) -> None:
    """Build trainset's examples on your warehouse, and compare them with DuckDB's.

    They are built in a scratch schema, which is dropped at the end. EXAMPLE is a guide (docs/windows.md), a macro
    (bin_counts) or a pipeline (churn, search). By default, all are built.
    """
    from trainset.examples.verification import verify_engine

    outcomes = verify_engine(project, names, click.echo)
    failures = [outcome for outcome in outcomes if outcome.problem]
    for outcome in failures:
        click.echo(f"  {outcome.source}, {outcome.model}: {outcome.problem}")
    click.echo(f"{len(outcomes) - len(failures)} of {len(outcomes)} models equal DuckDB's. The schema is dropped.")
    if failures:
        raise click.exceptions.Exit(1)
