"""What the sections of one training set's review share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from trainset.layout import Layout
from trainset.loading import count_split_rows
from trainset.site.markup import escape
from trainset.warehouse import Warehouse

MICROSECONDS_PER_DAY = 86_400_000_000
MAX_BARS = 12
# Profiles and deciles take several SQL columns for each of the set's, and PostgreSQL allows 1,664.
COLUMNS_PER_QUERY = 25


@dataclass
class ReviewContext:
    warehouse: Warehouse
    layout: Layout
    plots: dict[str, str] = field(default_factory=dict)  # SVG by its path in the site

    @cached_property
    def sizes(self) -> dict[str | None, int]:
        return count_split_rows(self.warehouse, self.layout)

    def fetch_rows(self, name: str, *required_columns: str) -> list[dict[str, Any]]:
        """Empty unless the table `name` exists and has `required_columns`."""
        if not self.warehouse.has_columns(name, *required_columns):
            return []
        return self.warehouse.rows(f"select * from {self.warehouse.locate(name)}")

    def fetch_related_rows(self, suffix: str, *required_columns: str) -> list[dict[str, Any]]:
        """For `churn_training_set`, the rows of `churn_<suffix>`."""
        return self.fetch_rows(f"{self.layout.model.removesuffix('_training_set')}_{suffix}", *required_columns)

    def add_plot(self, title: str, svg: str) -> str:
        """Returns the HTML that shows it."""
        stem = re.sub("[^A-Za-z0-9_]", lambda match: f"-{ord(match[0]):x}-", self.layout.model)
        path = f"plots/{stem}_{len(self.plots) + 1}.svg"
        self.plots[path] = svg
        return f'<p><img src="{path}" alt="{escape(title)}"></p>'


def batch_columns(names: list[str]) -> Iterator[list[str]]:
    return (names[start : start + COLUMNS_PER_QUERY] for start in range(0, len(names), COLUMNS_PER_QUERY))
