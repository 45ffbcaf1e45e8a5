"""Which column of a training set does what."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from trainset.categories import Categories
from trainset.errors import TrainsetError
from trainset.warehouse import Column, Warehouse

SPLITS = ("train", "validation", "test")
FLAGS = ("is_group", "is_position", "is_propensity")
TEXT_FEATURE_HINT = "A text column is a feature only if describe_columns lists it in feature=."
VECTOR_FEATURE_HINT = "Reduce a vector to numeric columns with the recipe step trainset.pca({!r})."


@dataclass(frozen=True)
class Layout:
    model: str
    relation: Any
    schema: pa.Schema
    columns: Sequence[Column]
    label: str | None = None
    group: str | None = None  # the rows of a group are ranked against each other
    as_of: str | None = None
    # As declared: how far back a feature looks, or how long after `as_of` a label is known.
    windows: Mapping[str, str] = field(default_factory=dict)
    categories: Categories = field(default_factory=dict)
    position: str | None = None  # the rank at which a group's row was shown
    propensity: str | None = None  # declared only where the weights correct for position
    label_kind: str | None = None  # classes or numbers, where declared
    reference_features: Sequence[str] = ()  # the inputs of the linear model that a baseline is compared with
    overrides: Mapping[str, Any] = field(default_factory=dict)  # the arguments of `read_layout` that were passed

    def named(self, role: str) -> list[str]:
        return [column.name for column in self.columns if column.role == role]

    def kind(self, column: str) -> pa.DataType:
        return self.schema.field(column).type

    def find(self, name: str) -> str | None:
        """The column of that name in any letter case."""
        names = [column.name for column in self.columns]
        return name if name in names else next((column for column in names if column.lower() == name.lower()), None)

    @property
    def features(self) -> list[str]:
        return [name for name in self.named("feature") if name not in (self.label, self.group, self.as_of)]

    @property
    def ids(self) -> list[str]:
        return self.named("id")

    @property
    def entity_columns(self) -> list[str]:
        """The columns that dependent rows share: the group, or else the ids other than the time."""
        return [self.group] if self.group else [name for name in self.ids if name != self.as_of]

    @property
    def uncorrected_position(self) -> str | None:
        """The position for a ranker to correct for. None if the weights do that already."""
        return None if self.propensity or not self.group else self.position

    @property
    def weight(self) -> str | None:
        return next(iter(self.named("weight")), None)

    @property
    def split(self) -> str | None:
        return self.find("split")

    def require_column(self, option: str, name: str) -> str:
        if column := self.find(name):
            return column
        others = [column.name for column in self.columns if column.role != "feature"] or self.schema.names[:10]
        raise TrainsetError(
            f"{option} names {name}, which {self.model} lacks. Its columns include {', '.join(others)}."
        )

    def check_trainable(self) -> str:
        """Returns the label."""
        if not self.label:
            raise TrainsetError(f"{self.model} has no label. Name it in describe_columns, or pass --label.")
        if not self.split:
            raise TrainsetError(f"{self.model} has no split column. Add one with trainset.split.")
        self.check_has_features()
        return self.label

    def check_has_features(self) -> None:
        if not self.features:
            vectors = [name for name in self.named("other") if is_vector(self.kind(name))]
            hint = VECTOR_FEATURE_HINT.format(vectors[0]) if vectors else TEXT_FEATURE_HINT
            raise TrainsetError(f"{self.model} has no features. {hint}")

    def check_features_are_scalar(self) -> None:
        """Raises unless every feature can be a column of a numeric matrix."""
        for name in self.features:
            if is_vector(self.kind(name)):
                raise TrainsetError(
                    f"the feature {name} of {self.model} has the type {self.kind(name)}. "
                    f"{VECTOR_FEATURE_HINT.format(name)} Or list it in describe_columns(other=...)."
                )
            if name not in self.categories and not is_number_or_boolean(self.kind(name)):
                raise TrainsetError(
                    f"the feature {name} of {self.model} has the type {self.kind(name)}. Convert it to a number or "
                    "text, or list it in describe_columns(other=...)."
                )


def get_result_table_name(model: str, suffix: str) -> str:
    """The name of a table that `trainset baseline` writes about a model."""
    return f"{model}_{suffix}"


def get_scoring_set_name(training_set: str) -> str:
    return training_set.replace("training_set", "scoring_set")


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def is_number_or_boolean(kind: pa.DataType) -> bool:
    return is_number(kind) or bool(pa.types.is_boolean(kind))


def is_vector(kind: pa.DataType) -> bool:
    return hasattr(kind, "value_field") and is_number(kind.value_type)


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_dictionary(kind))


def is_time(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def parse_window(warehouse: Warehouse, option: str, window: str) -> float:
    """A duration in microseconds. 'all' is infinite."""
    return math.inf if window == "all" else warehouse.parse_duration("baseline", option, window)


def read_layout(
    warehouse: Warehouse,
    model: str,
    label: str | None = None,
    ids: Sequence[str] = (),
    group: str | None = None,
    as_of: str | None = None,
) -> Layout:
    """Roles come from `<model>_columns`, or with `ids` from the arguments, which also override what is declared."""
    relation = warehouse.relation(model)
    if ids:
        call = "{{ trainset.describe_columns(data, label=label, id=ids) }}"
        rows = warehouse.rows(warehouse.render(call, data=relation, label=label, ids=list(ids)))
        columns = [Column(row["column_name"], row["role"], row["description"]) for row in rows]
    else:
        columns = warehouse.roles(model)
        rows = warehouse.rows(f"select * from {warehouse.locate(f'{model}_columns')}")
    layout = Layout(model, relation, warehouse.schema(relation), columns)
    times = [[name for name in layout.named(role) if is_time(layout.kind(name))] for role in ("id", "other")]
    flagged = {flag: row["column_name"] for row in rows for flag in FLAGS if row.get(flag)}
    overrides = {"label": label, "ids": list(ids), "group": group, "as_of": as_of}
    layout = replace(
        layout,
        label=layout.require_column("label", label) if label else next(iter(layout.named("label")), None),
        group=layout.require_column("group", group) if group else flagged.get("is_group"),
        as_of=layout.require_column("as_of", as_of)
        if as_of
        else next((names[0] for names in times if len(names) == 1), None),
        windows={row["column_name"]: row["time_window"] for row in rows if row.get("time_window")},
        position=flagged.get("is_position"),
        propensity=flagged.get("is_propensity"),
        overrides={name: value for name, value in overrides.items() if value},
    )
    declarations = {row["column_name"]: row for row in rows}
    layout = replace(
        layout,
        label_kind=declarations.get(layout.label, {}).get("label_kind") or None,
        reference_features=[name for name in layout.features if declarations[name].get("is_reference")],
    )
    text_features = [name for name in layout.features if is_text(layout.kind(name))]
    return replace(layout, categories={name: _fetch_categories(warehouse, layout, name) for name in text_features})


def _fetch_categories(warehouse: Warehouse, layout: Layout, feature: str) -> list[str]:
    """The feature's values on the training rows, sorted here so that no engine's collation matters."""
    column = warehouse.quote(feature)
    query = f"select distinct {warehouse.sql('text', column)} from {layout.relation} where {column} is not null"
    if layout.split:
        query += f" and {warehouse.sql('text', warehouse.quote(layout.split))} = 'train'"
    return sorted(warehouse.read(query).column(0).to_pylist())


def build_scoring_layout(warehouse: Warehouse, model: str, trained_on: Layout) -> Layout:
    """The layout of rows to score: the training set's features, order and categories, and the ids that both have."""
    relation = warehouse.relation(model)
    schema = warehouse.schema(relation)
    features = trained_on.features
    if missing := [name for name in features if name not in schema.names]:
        raise TrainsetError(f"{model} lacks {missing[0]}, a feature of {trained_on.model}. Build both from one macro.")
    for name in features:
        if is_number_or_boolean(trained_on.kind(name)) and not is_number_or_boolean(schema.field(name).type):
            raise TrainsetError(
                f"the feature {name} has the type {schema.field(name).type} in {model}, and "
                f"{trained_on.kind(name)} in {trained_on.model}. Cast it to the same type in both."
            )
    group = trained_on.group if trained_on.group in schema.names else None
    kept = {*features, *(name for name in trained_on.ids if name in schema.names), group}
    columns = [column for column in trained_on.columns if column.name in kept]
    categories = {name: values for name, values in trained_on.categories.items() if name in features}
    return Layout(model, relation, schema, columns, group=group, categories=categories)
