"""Adds the reviews and column descriptions to the manifest that dbt's docs site shows."""

import re
from dataclasses import dataclass
from typing import Any

from trainset.site.review import Review

# The keys under which macros declare roles, windows and groups. The review shows what they say.
DECLARATION_KEYS = (
    "trainset_role_",
    "trainset_window_",
    "trainset_group_",
    "trainset_described",
    "trainset_label_",
    "trainset_fitted",
    "trainset_applies_",
    "trainset_pins",
)


@dataclass(frozen=True)
class Page:
    review: Review
    unique_id: str
    scoring_set_id: str | None


def add_reviews(manifest: dict[str, Any], catalog: dict[str, Any], pages: list[Page]) -> None:
    links = []
    for page in pages:
        node, layout = manifest["nodes"][page.unique_id], page.review.layout
        node["trainset_review"] = page.review.html
        descriptions = {column.name: column.description for column in layout.columns}
        _add_descriptions(node, descriptions)
        if page.scoring_set_id:
            scoring_set = manifest["nodes"][page.scoring_set_id]
            names = catalog["nodes"].get(page.scoring_set_id, {}).get("columns", {})
            _add_descriptions(scoring_set, {name: descriptions[name] for name in names if name in descriptions})
            scoring_set["description"] = scoring_set["description"] or f"The rows to score for {layout.model}."
        sizes = f"{sum(page.review.sizes.values()):,} rows, {len(layout.features):,} features"
        links.append(f"- [{_escape_markdown(layout.model)}](#!/model/{page.unique_id}): {sizes}")
    for block in manifest["docs"].values():
        if block["name"] == "__overview__" and links:
            block["block_contents"] = "\n".join(["### Training sets\n", *links, "", block["block_contents"]])


def _add_descriptions(node: dict[str, Any], descriptions: dict[str, str]) -> None:
    """A description from the project's YAML wins. These may hold values from the data, so they are not Markdown."""
    entries = {name.lower(): entry for name, entry in node["columns"].items()}
    for name, description in descriptions.items():
        entry = entries.get(name.lower()) or node["columns"].setdefault(name, {"name": name, "meta": {}, "tags": []})
        if not entry.get("description"):
            entry |= {"description": description, "trainset_is_plain_text": True}


def _escape_markdown(name: str) -> str:
    return re.sub(r"[\\`*_\[\]]", r"\\\g<0>", name)


def hide_internals(manifest: dict[str, Any]) -> None:
    """Removes declarations from `meta`, and the macros whose names start with an underscore or an adapter's prefix."""
    manifest["macros"] = {
        unique_id: macro
        for unique_id, macro in manifest["macros"].items()
        if macro["package_name"] != "trainset" or not (macro["name"].startswith("_") or "__" in macro["name"])
    }
    for node in [*manifest["nodes"].values(), *manifest["macros"].values()]:
        if "macros" in node.get("depends_on", {}):
            node["depends_on"]["macros"] = [name for name in node["depends_on"]["macros"] if name in manifest["macros"]]
        for holder in (node, node.get("config", {})):
            if holder.get("meta"):
                holder["meta"] = {k: v for k, v in holder["meta"].items() if not k.startswith(DECLARATION_KEYS)}
