from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trainset.commands import DIRECTORY_PATH, echo_table, layout_options, project_options
from trainset.metric_table import describe_comparison, format_metric_table
from trainset.project import Project

if TYPE_CHECKING:
    from trainset.baseline import Report


@click.command()
@click.argument("model")
@click.option(
    "--task", type=click.Choice(["classification", "regression", "ranking"]), help="By default, by the label."
)
@click.option("--score", metavar="MODEL", multiple=True, help="Rows to predict. By default, the scoring set.")
@click.option("--lookback", metavar="WINDOW", default="auto", show_default=True, help="The longest window to use.")
@click.option(
    "--horizon", metavar="WINDOW", help="How long after its cutoff a label is known. By default, as declared."
)
@click.option("--allow", metavar="COLUMN", multiple=True, help="A feature to accept although a check rejects it.")
@click.option("--resume", type=DIRECTORY_PATH, help="A saved model to continue on the new rows.")
@click.option(
    "--save", type=DIRECTORY_PATH, help="Where to save the model. By default, baselines/MODEL in the project."
)
@click.option(
    "--position/--no-position", default=True, help="Whether a ranker corrects for the position that the set declares."
)
@click.option(
    "--recall-at", metavar="K", type=click.IntRange(1), multiple=True, help="For ranking. By default, 1, 5 and 10."
)
@click.option(
    "--pseudo-labels", is_flag=True, help="Also train on confident unlabelled rows, and keep the better model."
)
@click.option("--seed", default=0, show_default=True)
@layout_options
@project_options
def command(
    project: Project,
    model: str,
    task: str | None,
    score: tuple[str, ...],
    lookback: str,
    horizon: str | None,
    allow: tuple[str, ...],
    resume: Path | None,
    save: Path | None,
    position: bool,
    recall_at: tuple[int, ...],
    pseudo_labels: bool,
    seed: int,
    **roles: Any,
) -> None:
    """Train a quick LightGBM model, and write its predictions back."""
    from trainset import baseline
    from trainset.layout import get_scoring_set_name, read_layout

    if resume and pseudo_labels:
        raise click.UsageError("--pseudo-labels trains afresh, so it does not apply with --resume.")
    start = baseline.load_model(resume) if resume else None
    save_directory = save or project.path / "baselines" / model
    baseline.check_save_directory(save_directory)
    with project.connect() as warehouse:
        layout = read_layout(warehouse, model, **roles)
        for name in score:
            warehouse.relation(name)
        report = baseline.train(
            warehouse, layout, task, lookback, start, seed, allow, horizon, position, recall_at, pseudo_labels
        )
        _echo_report(report, f"{layout.label} in {model}")
        archive = report.model.save(save_directory)
        click.echo(f"\nSaved the model in {save_directory}")
        if archive:
            click.echo(f"Kept the previous model in {archive}")
        written = baseline.write_report(warehouse, layout, report)
        scoring_set = get_scoring_set_name(model)
        for name in score or [scoring_set] * warehouse.exists(scoring_set):
            if name != model:  # its predictions are already written
                written |= baseline.score(warehouse, layout, report.model, name)
    click.echo("Wrote the tables")
    echo_table([[name, f"{rows:,} rows"] for name, rows in written.items()], "<>")


def _echo_report(report: Report, subject: str) -> None:
    model = report.model
    sizes = f"{report.trained_rows:,} training rows, {len(model.used_features):,} features"
    click.echo(f"{model.task.kind.capitalize()} of {subject}: {sizes}")
    if report.unlabelled_rows:
        click.echo(f"{report.unlabelled_rows:,} rows have no label and were left out.")
    if model.task.classes and model.task.classes != [0, 1]:
        click.echo("Classes: " + ", ".join(f"{n} = {name}" for n, name in enumerate(model.task.classes)))
    for note in report.notes:
        click.echo(note)
    if report.lookbacks:
        click.echo()
        marks = {report.lookback: "chosen: no shorter one is as good beyond noise"}
        rows = [[name, f"{value:.3f}", marks.get(name, "")] for name, value in report.lookbacks.items()]
        echo_table([["lookback", f"validation {report.metrics[0]['metric']}", ""], *rows], "<><")
    click.echo()
    if not report.metrics:
        click.echo("There are no validation or test rows to measure on.")
        return
    lines = format_metric_table(report.metrics)
    echo_table(lines, "<>".ljust(len(lines[0]), "<"))
    click.echo("  In brackets: 95% intervals.\n")
    if report.has_rare_class and report.calibration:
        rows = [[str(row["decile"]), f"{row['predicted']:.5f}", f"{row['observed']:.5f}"] for row in report.calibration]
        echo_table([[f"{report.calibration[0]['evaluated_on']} decile", "predicted", "observed"], *rows], ">>>")
    for sentence in describe_comparison(report.metrics):
        click.echo(sentence)
