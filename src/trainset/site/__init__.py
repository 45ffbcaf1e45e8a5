"""dbt's docs site as static files, with a review of each training set."""

import json
import tempfile
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dbt.cli.main import dbtRunner

from trainset.errors import TrainsetError, format_error_line
from trainset.layout import get_scoring_set_name, read_layout
from trainset.progress import progress
from trainset.project import Project
from trainset.site.index_page import render_index
from trainset.site.manifest import Page, add_reviews, hide_internals
from trainset.site.output import INDEX_FILE, read_index, write_site
from trainset.site.review import Review, build_review
from trainset.warehouse import Warehouse


@dataclass(frozen=True)
class Site:
    index: Path
    reviews: list[Review]
    unbuilt: list[str]


def build_site(project: Project, directory: Path | None) -> Site:
    with project.connect() as warehouse:
        directory = directory or Path(warehouse.config.project_target_path).with_name("site").resolve()
        read_index(directory)  # fails on a foreign index.html before the slow work
        nodes = warehouse.nodes()
        names = sorted(name for name in nodes if f"{name}_columns" in nodes)
        built = [name for name in names if warehouse.exists(name) and warehouse.exists(f"{name}_columns")]
        sets = [name for name in built if warehouse.has_columns(f"{name}_columns", "column_name", "role")]
        pages = [_build_page(warehouse, name) for name in progress(sets, "Reviewing", unit="set")]

    with tempfile.TemporaryDirectory() as target_directory:
        target = Path(target_directory)
        _run_docs_generate(project, warehouse.manifest, target)
        manifest, catalog = (json.loads((target / f"{name}.json").read_bytes()) for name in ("manifest", "catalog"))
        add_reviews(manifest, catalog, pages)
        hide_internals(manifest)
        html = render_index((target / "index.html").read_text(encoding="utf-8"), manifest, catalog)
        asset_files = [file for name in warehouse.config.asset_paths for file in (target / name).rglob("*")]
        assets = {file.relative_to(target).as_posix(): file.read_bytes() for file in asset_files if file.is_file()}
    write_site(directory, html, {path: svg for page in pages for path, svg in page.review.plots.items()}, assets)
    return Site(directory / INDEX_FILE, [page.review for page in pages], [name for name in names if name not in built])


def _build_page(warehouse: Warehouse, name: str) -> Page:
    nodes, layout = warehouse.nodes(), read_layout(warehouse, name)
    documented = {key.lower(): column.description for key, column in nodes[name].columns.items()}
    columns = [replace(c, description=documented.get(c.name.lower()) or c.description) for c in layout.columns]
    scoring_name = get_scoring_set_name(name)
    scoring_set_id = nodes[scoring_name].unique_id if scoring_name != name and scoring_name in nodes else None
    review = build_review(warehouse, replace(layout, columns=columns))
    return Page(review, nodes[name].unique_id, scoring_set_id)


def _run_docs_generate(project: Project, manifest: Any, target: Path) -> None:
    options = ["--target-path", str(target), "--log-level", "none", "--no-send-anonymous-usage-stats"]
    with chdir(project.path):
        result = dbtRunner(manifest).invoke(["docs", "generate", *options, *project.list_dbt_arguments()])
    if not result.success:
        reason = (
            format_error_line(result.exception) if isinstance(result.exception, Exception) else "Run it to see why."
        )
        raise TrainsetError(f"`dbt docs generate` failed. {reason}")
