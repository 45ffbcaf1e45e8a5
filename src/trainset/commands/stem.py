from typing import Any

import click

from trainset.commands import project_options
from trainset.learn import options
from trainset.project import Project


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option("--column", "columns", multiple=True, required=True, metavar="COLUMN", help="A text column. Repeatable.")
@click.option("--language", default="en", show_default=True, help="A two-letter code.")
@click.option("--lemmas", is_flag=True, help="Dictionary forms (mice: mouse), not Snowball stems (studies: studi).")
@options.output("stems")
@project_options
def command(project: Project, models: tuple[str, ...], output: str | None, **settings: Any) -> None:
    """Write a lookup of stems or lemmas for the text steps."""
    from trainset.learn.stem import stem

    output = output or f"{models[0]}_stems"
    with project.connect() as warehouse:
        table = stem(warehouse, models, output=output, **settings)
    click.echo(f"Wrote {output}: {len(table):,} tokens with {len(table['stem'].unique()):,} stems.")
