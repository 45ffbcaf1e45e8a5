"""What `init` prints: each proposal with its evidence."""

from collections.abc import Iterator

from trainset.starter import names
from trainset.starter.links import Link
from trainset.starter.related import Schema
from trainset.starter.samples import Samples
from trainset.starter.tables import Table


def format_samples(samples: Samples) -> str:
    table, label = samples.table, samples.label
    kind = f"{label.distinct_count} classes" if samples.label_kind == "classes" else "numbers"
    key = table.row_id or ", ".join(table.columns[name].source for name in samples.key)
    arguments = samples.split_arguments
    phrases = {"time": "by", "gap": "with a gap of", "stratify": "stratified by", "group": "grouped by"}
    method = ", ".join(f"{phrase} {arguments[name]}" for name, phrase in phrases.items() if name in arguments)
    counts = ", ".join(
        f"{samples.split_counts[name]:,} {name or 'in no split'}"
        for name in ("train", "validation", "test", None)
        if name in samples.split_counts
    )
    lines = [
        ("label", f"{label.name}: {kind}"),
        ("key", f"{key} ({'added, as the number of each row' if table.row_id else 'unique'}; an id, so not a feature)"),
        ("split", f"{method or ('at random' if arguments else 'from the file')}: {counts}"),
        (
            "to score",
            f"{label.null_count:,} rows with no label" + ("" if label.null_count else "; add such rows to the file"),
        ),
    ]
    if features := [column.name for column in samples.features]:
        lines.append(
            ("features", ", ".join(features[:20]) + (f" and {len(features) - 20} more" * (len(features) > 20)))
        )
    for reason, columns in samples.group_exclusions().items():
        evidence = {table.columns[name].source: samples.exclusions[name][1] for name in columns}
        excluded = [f"{name} ({text})" if text else name for name, text in evidence.items()]
        lines.append(("left out", f"{reason}: {', '.join(excluded)}"))
    return _format_section(table, lines + [("note", note) for note in _list_sample_notes(samples)])


def _list_sample_notes(samples: Samples) -> Iterator[str]:
    table, arguments = samples.table, samples.split_arguments
    if samples.is_label_kind_guessed:
        label, other = samples.label, "numbers" if samples.label_kind == "classes" else "classes"
        yield (
            f"the {label.distinct_count} integers of {label.name}, from {label.minimum:.0f} to {label.maximum:.0f}, "
            f"are taken for {samples.label_kind}; if they are {other}, pass --label-kind {other}"
        )
    if samples.unseen_classes:
        yield f"label files may also hold classes that no row has: {', '.join(map(str, samples.unseen_classes))}"
    if samples.is_mostly_unlabelled:
        yield "most rows have no label; after dbt build, trainset request-labels chooses those to label next"
    if samples.class_separators:
        yield f"check that these are not outcomes, as each separates one class: {', '.join(samples.class_separators)}"
    if "time" in arguments and not samples.horizon:
        yield "if a label is known only some time after its row, pass --horizon 30d to keep the splits that far apart"
    if not arguments or samples.time or samples.group:
        return
    for column in table.columns.values():
        if (
            column.is_time
            and column.name not in samples.exclusions
            and not names.has_word(column.name, names.BIRTH_PATTERN)
        ):
            yield f"to test on the latest rows, pass --time {column.name}"
        elif (
            samples.exclusions.get(column.name, [""])[0] == "id"
            and column.distinct_count < table.row_count - column.null_count
        ):
            yield f"{column.name} repeats; to keep its rows in one split, pass --group {column.name}"


def format_schema(schema: Schema) -> str:
    sections = []
    for entity in (entity for entity in schema.entities if entity.table is not schema.samples.table):
        timing = entity.timing
        time = timing.column or (f"inherited from {timing.inherited.parent.name}" if timing.inherited else "static")
        lines = [("key", f"{', '.join(entity.key)} (unique, never null)" if entity.key else "none")]
        lines += [("link", _format_link(link)) for link in schema.links if link.child is entity.table]
        lines.append(("time", f"{time} ({timing.evidence})"))
        lines += [("known at", f"{name} is null until {later}") for name, later in entity.known_at.items()]
        if entity.exclusions:
            lines.append(("left out", ", ".join(f"{name} ({reason})" for name, reason in entity.exclusions.items())))
        sections.append(_format_section(entity.table, lines))
    sections += [
        f"{name}: left out, as {reason}\n" if reason != "ignored" else f"{name}: ignored\n"
        for name, reason in schema.omitted.items()
    ]
    links = [f"    {'link':<9} {_format_link(link)}\n" for link in schema.links if link.child is schema.samples.table]
    return "\n".join([*sections, format_samples(schema.samples) + "".join(links)])


def _format_link(link: Link) -> str:
    def format_side(table: Table, columns: tuple[str, ...]) -> str:
        return f"{table.name}.{','.join(table.columns[name].source for name in columns)}"

    share = "100%" if link.match_share == 1 else f"{min(link.match_share, 0.999):.1%}"
    sides = f"{format_side(link.child, link.columns)} -> {format_side(link.parent, link.key)}"
    return f"{sides} ({link.reason}; {share} of its values match)"


def _format_section(table: Table, lines: list[tuple[str, str]]) -> str:
    lines = lines + [("read with", f"{key}: {value}") for key, value in table.format.items()]
    lines += [("note", note) for note in table.notes]
    lines += [
        ("note", f"{c.name} is text, since it holds '{c.stray_values[0]}'")
        for c in table.columns.values()
        if c.stray_values
    ]
    body = "".join(f"    {heading:<9} {text}\n" for heading, text in lines)
    return f"{table.name}: {table.row_count:,} rows in {table.path}\n{body}"
