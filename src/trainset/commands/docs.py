from pathlib import Path

import click

from trainset.commands import DIRECTORY_PATH, echo_table, project_options
from trainset.project import Project


@click.command()
@click.option("--output", "-o", type=DIRECTORY_PATH, help="By default, target/site in the project.")
@project_options
def command(project: Project, output: Path | None) -> None:
    """Build the docs site, with a review page for each training set."""
    from trainset.site import build_site

    site = build_site(project, output)
    rows = [
        [
            review.layout.model,
            f"{sum(review.sizes.values()):,} rows",
            f"{len(review.layout.features):,} features",
            ", ".join(f"{rows:,} {name or 'without a split'}" for name, rows in review.sizes.items()),
        ]
        for review in site.reviews
    ]
    rows += [[name, "", "", f"not built yet. Run: dbt build --select +{name}_columns"] for name in site.unbuilt]
    click.echo("Training sets" if rows else "No training set was found: each needs a MODEL_columns model beside it.")
    echo_table(rows, "<>><")
    click.echo(f"\nOpen the site in a browser. It needs no server and no network:\n  {site.index.as_uri()}")
