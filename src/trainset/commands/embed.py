from typing import Any

import click

from trainset.commands import project_options
from trainset.learn import options
from trainset.project import Project


@click.command()
@click.argument("model")
@options.key
@click.option("--column", required=True, metavar="COLUMN", help="A column of text, or of image paths.")
@options.encoder
@options.kind
@options.output("embeddings")
@project_options
def command(project: Project, model: str, **settings: Any) -> None:
    """Write a vector for each text or image, from a pretrained encoder."""
    from trainset.learn.embed import embed

    with project.connect() as warehouse:
        embed(warehouse, model, report=click.echo, **settings)
