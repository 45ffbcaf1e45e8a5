from typing import Any

import click

from trainset.commands import project_options
from trainset.learn import options
from trainset.project import Project


@click.command()
@click.argument("model")
@options.key
@click.option("--column", metavar="COLUMN", help="A column of vectors, or of text or image paths to encode.")
@click.option("--clusters", type=int, help="How many clusters. By default, 20.")
@options.encoder
@options.kind
@click.option("--metric", type=click.Choice(["cosine", "euclidean"]), help="By default, cosine.")
@click.option("--reset", is_flag=True, help="Ignore the previous fit, and number the clusters by size.")
@options.output("clusters")
@options.state
@options.seed
@project_options
def command(project: Project, model: str, output: str | None, **settings: Any) -> None:
    """Bin vectors, texts or images by the clusters of their embeddings."""
    from trainset.learn.cluster import cluster

    output = output or f"{model}_clusters"
    with project.connect() as warehouse:
        table = cluster(warehouse, model, output=output, report=click.echo, **settings)
    click.echo(f"Wrote {output}: {len(table):,} rows, {table.columns[-1].null_count:,} of them with no value to bin.")
