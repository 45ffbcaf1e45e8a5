"""Writes the models and macros of a project as text, by path."""

import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from trainset.starter.features import Entity, has_many_features
from trainset.starter.jinja import (
    Call,
    Concatenation,
    build_call,
    build_package_call,
    format_expression,
    format_macro,
    unwrap_single,
)
from trainset.starter.names import is_id_name
from trainset.starter.related import Schema
from trainset.starter.samples import Samples
from trainset.starter.steps import plan_column_steps
from trainset.starter.tables import Table

MAX_DECLARED_COLUMNS = 100
MAX_FINGERPRINT_COLUMNS = 8
SELECTED_FEATURES = 100

type Quote = Callable[[str], str]


def render_table_project(prefix: str, samples: Samples, quote: Quote) -> dict[str, str]:
    steps, categories = plan_column_steps(samples, has_calendar=True)
    files = _render_sample_models(prefix, samples, quote)
    files[f"models/staging/{samples.table.relation}.sql"] = _render_staging(samples.table)
    if not samples.time and any(column.is_time for column in samples.table.columns.values()):
        reason = "The samples have no time, so their dates are attributes."
        files = {
            path: text if path.endswith("_profile.sql") else _declare_static(text, reason)
            for path, text in files.items()
        }
    files[f"macros/{prefix}_recipe.sql"] = _render_recipe(
        prefix, samples, steps or [build_package_call("drop_constant")]
    )
    return files | _render_set_models(prefix, samples, "samples", "unlabelled", {"feature": categories})


def render_related_project(prefix: str, schema: Schema, quote: Quote) -> dict[str, str]:
    samples, plan = schema.samples, _build_ref(f"{prefix}_plan")
    assert samples.time
    files = _render_sample_models(prefix, samples, quote)
    for table in [samples.table, *(entity.table for entity in schema.entities)]:
        model = _render_id_table(table, quote) if table.derived_from else _render_staging(table)
        files[f"models/staging/{table.relation}.sql"] = model

    for entity in (entity for entity in schema.entities if not entity.timing.column):
        if any(column.is_time for column in entity.table.columns.values()):
            path = f"models/staging/{entity.table.relation}.sql"
            files[path] = _declare_static(files[path], "None of these times says when a row was created.")

    entities = build_call(f"{prefix}_entities")
    settings = {"entity_set": entities, "target": schema.target.name, "as_of": samples.time.name, **schema.settings}
    steps, categories = plan_column_steps(samples, has_calendar=False)
    own_categories = _list_own_categories(schema)
    is_ordered = samples.label.kind != "category" and (
        samples.label_kind == "numbers" or samples.label.distinct_count == 2
    )
    checks_drift = samples.training_time_count > 1 and has_many_features(schema.entities, schema.links, schema.target)
    selection = build_package_call(
        "selection_steps",
        k=SELECTED_FEATURES,
        candidates=3 * SELECTED_FEATURES,
        time=samples.time.name if checks_drift else None,
        method=None if is_ordered else "correlation_ratio",
        exclude=own_categories,
    )

    def render_synthesis(macro: str, spine: str, **arguments: Any) -> str:
        unpacked = {"**": build_call(f"{prefix}_synthesis")}
        return _render_model(macro, spine=_build_ref(f"{prefix}_{spine}"), **arguments, **unpacked)

    files |= {
        f"macros/{prefix}_entities.sql": format_macro(entities.name, _build_entity_set(schema)),
        f"macros/{prefix}_synthesis.sql": format_macro(f"{prefix}_synthesis", settings),
        f"macros/{prefix}_recipe.sql": _render_recipe(prefix, samples, steps, selection),
        f"models/{prefix}_diagram.sql": _render_model("entity_diagram", entities, format="sql"),
        f"models/{prefix}_plan.sql": render_synthesis("synthesis_plan", "samples"),
        f"models/{prefix}_features.sql": render_synthesis("synthesize", "samples", plan=plan),
        f"models/{prefix}_unlabelled_features.sql": render_synthesis(
            "synthesize", "unlabelled", plan=plan, only=_build_ref(f"{prefix}_training_set")
        ),
    }
    windows = build_package_call("synthesis_windows", plan)
    described = {
        "feature": categories + own_categories,
        "descriptions": build_package_call("synthesis_descriptions", plan),
        "windows": build_call("dict", windows, **{"**": _get_label_window(samples)}) if samples.horizon else windows,
    }
    return files | _render_set_models(prefix, samples, "features", "unlabelled_features", described)


def _declare_static(model: str, reason: str) -> str:
    config = format_expression(build_call("config", meta={"trainset_static": True}))
    return f"-- {reason} The audit keeps every row.\n{config}\n{model}"


def _list_own_categories(schema: Schema) -> list[str]:
    """The features that hold the target's own categories. Selection would drop them, since it ranks numbers."""
    entity = next(entity for entity in schema.entities if entity.table is schema.target)
    features = [
        f"{schema.target.name}__{name}".lower()
        for name, column in schema.target.columns.items()
        if column.kind == "category" and not (column.is_identifier or column.is_free_text or is_id_name(name))
        if name not in entity.exclusions and not schema.samples.table.find_column(name)
    ]
    # `synthesize` keeps a name of this form as it is.
    return [name for name in features if re.fullmatch(r"(?=.{,63}$)[a-z](_?[a-z0-9])*__[a-z0-9](_?[a-z0-9])*", name)]


def _get_label_window(samples: Samples) -> dict[str, str]:
    return {samples.label.name: samples.horizon} if samples.horizon else {}


def _render_staging(table: Table) -> str:
    """Every kind is declared, so that a later file cannot change a type or add a feature unnoticed."""
    kinds = {
        name: "number" if column.kind == "integer" and not column.is_identifier else column.kind
        for name, column in table.columns.items()
    }
    is_wide = len(kinds) > MAX_DECLARED_COLUMNS and not table.has_unread_columns
    if is_wide:
        kinds = {n: kind for n, kind in kinds.items() if kind != "number" or n != table.columns[n].source.lower()}
    model = _render_model("read_input", table.var, kinds, others=is_wide)
    if table.row_id:
        comment = "-- The file has no key, so its rows are numbered. Add new rows at the end.\n"
        return f"{comment}select row_number() over () as {table.row_id}, *\nfrom (\n{textwrap.indent(model, '    ')})\n"
    return model


def _render_id_table(table: Table, quote: Quote) -> str:
    assert table.derived_from
    key, source = quote(next(iter(table.columns))), format_expression(_build_ref(table.derived_from.relation))
    comment = "-- No file lists these ids, so they come from the samples."
    return f"{comment}\nselect distinct {key}\nfrom {source}where {key} is not null\n"


def _render_sample_models(prefix: str, samples: Samples, quote: Quote) -> dict[str, str]:
    """All rows are split before label files add to their labels, so that a new label moves no row."""
    staged, label = _build_ref(samples.table.relation), quote(samples.label.name)
    if samples.split_values:
        renamed = "".join(
            f"when split = '{old}' then '{new}' " for old, new in samples.split_values.items() if old != new
        )
        split = (
            "-- The file has its own split. A row with neither split nor label may be labelled for training.\n"
            f"select * replace (\n    case {renamed}when split is null and {label} is null then 'train' "
            "else split end as split\n)\n"
            f"from {format_expression(staged)}"
        )
    else:
        split = _render_model("split", staged, **samples.split_arguments | {"key": unwrap_single(samples.key)})
    with_labels = _render_model(
        "add_labels",
        _build_ref(f"{prefix}_split"),
        key=unwrap_single(samples.key),
        label=samples.label.name,
        label_kind=samples.label_kind,
        classes=samples.unseen_classes,
        fingerprint=_choose_fingerprint(samples) if samples.table.row_id else None,
    )
    rows = f"from {format_expression(_build_ref(f'{prefix}_with_labels'))}where {label} is"
    split_columns = "split" if samples.split_values else "split, fold"
    return {
        f"models/{prefix}_profile.sql": _render_model("profile", staged),
        f"models/{prefix}_split.sql": split,
        f"models/{prefix}_with_labels.sql": f"-- Adds the labels of the CSV files in labels/.\n{with_labels}",
        f"models/{prefix}_samples.sql": f"select * exclude (label_round, row_checksum)\n{rows} not null\n",
        f"models/{prefix}_unlabelled.sql": (
            "-- The rows to score or label.\n"
            f"select * exclude ({split_columns}, label_round, row_checksum)\n{rows} null\n"
        ),
    }


def _choose_fingerprint(samples: Samples) -> list[str]:
    """The columns that best tell rows apart."""
    columns = [c for c in samples.table.columns.values() if c is not samples.label and c.name != "split"]
    return [c.name for c in sorted(columns, key=lambda c: -c.distinct_count)[:MAX_FINGERPRINT_COLUMNS]]


def _render_recipe(prefix: str, samples: Samples, steps: list[Call], selection: Call | None = None) -> str:
    comment = "".join(
        textwrap.fill(f"Dropped ({reason}): {', '.join(names)}.", 108, initial_indent="    ", subsequent_indent="    ")
        + "\n"
        for reason, names in samples.group_exclusions().items()
    )
    all_steps = Concatenation(steps, selection) if steps and selection else selection or steps
    recipe = build_package_call("recipe", target=samples.label.name, id=unwrap_single(samples.ids), steps=all_steps)
    return (f"{{#- {comment.strip()} -#}}\n" if comment else "") + format_macro(f"{prefix}_recipe", recipe)


def _render_set_models(
    prefix: str, samples: Samples, labelled: str, unlabelled: str, described: Mapping[str, Any]
) -> dict[str, str]:
    """`labelled` and `unlabelled` are the suffixes of the models that the recipe reads."""
    recipe, state, rows = (
        build_call(f"{prefix}_recipe"),
        _build_ref(f"{prefix}_state"),
        _build_ref(f"{prefix}_{labelled}"),
    )
    header = ""
    if samples.class_separators:
        config = format_expression(build_call("config", meta={"trainset_separates_class": samples.class_separators}))
        header = f"-- The audit accepts that each of these separates one class. None may be an outcome.\n{config}\n"
    arguments: dict[str, Any] = {"label": samples.label.name, "label_kind": samples.label_kind}
    arguments |= {"id": unwrap_single(samples.ids), "windows": _get_label_window(samples), **described}
    return {
        f"models/{prefix}_state.sql": _render_model("fit", recipe, rows),
        f"models/{prefix}_training_set.sql": header + _render_model("apply", recipe, rows, state),
        f"models/{prefix}_scoring_set.sql": _render_model(
            "apply", recipe, _build_ref(f"{prefix}_{unlabelled}"), state, scoring=True
        ),
        f"models/{prefix}_training_set_columns.sql": _render_model(
            "describe_columns", _build_ref(f"{prefix}_training_set"), **arguments
        ),
    }


def _build_entity_set(schema: Schema) -> Call:
    timings = {entity.table: entity.timing for entity in schema.entities}
    links = []
    for link in (link for link in schema.links if link.child in timings):
        inherited = timings[link.child].inherited
        # Without this, a row with no time of its own is never known if any of its timed parents is missing.
        is_optional = inherited and inherited.columns != link.columns and not link.is_complete
        columns = unwrap_single([f"{link.child.name}.{name}" for name in link.columns])
        links.append(build_package_call("link", columns, link.parent.name, optional=bool(is_optional)))
    return build_package_call("entity_set", entities=list(map(_build_entity, schema.entities)), links=links)


def _build_entity(entity: Entity) -> Call:
    return build_package_call(
        "entity",
        entity.table.name,
        _build_ref(entity.table.relation),
        key=unwrap_single(entity.key),
        time=entity.timing.column,
        static=not entity.timing.is_timed,
        known_at=entity.known_at,
        text=[name for name in entity.text if name not in entity.exclusions],
        ignore=list(entity.exclusions),
    )


def _build_ref(model: str) -> Call:
    return build_call("ref", model)


def _render_model(macro: str, /, *arguments: Any, **keywords: Any) -> str:
    return format_expression(build_package_call(macro, *arguments, **keywords))
