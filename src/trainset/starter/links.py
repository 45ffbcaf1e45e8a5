"""Proposes the keys of related tables and the links between them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import prod

from trainset.errors import TrainsetError
from trainset.starter import names, questions
from trainset.starter.columns import normalize_column_name
from trainset.starter.keys import is_unique_key, list_key_candidates, require_key
from trainset.starter.tables import Column, Key, Table, fetch_row
from trainset.warehouse import Warehouse

# The share of a column's rows that must be found in a key, with and without a name that supports the link.
MIN_NAMED_MATCH, MIN_UNNAMED_MATCH = 0.5, 0.9
MIN_LARGE_INTEGER = 10_000
UNCONFIRMED = "its small integers span the key"  # the reason of a link that the user must confirm
MAX_KEY_COLUMNS, MAX_SHARED_COLUMNS = 4, 8


@dataclass(frozen=True)
class Link:
    child: Table
    columns: Key
    parent: Table
    key: Key
    match_share: float  # of the child's rows that have a value
    reason: str
    name_score: int = 0

    @property
    def is_complete(self) -> bool:
        return self.match_share == 1 and not any(self.child.columns[name].null_count for name in self.columns)

    def render_join(self, warehouse: Warehouse) -> str:
        """The condition that joins the aliases `child` and `parent`."""
        conditions = []
        for column, key in zip(self.columns, self.key, strict=True):
            sides = [f"child.{warehouse.quote(column)}", f"parent.{warehouse.quote(key)}"]
            if (self.child.columns[column].kind == "category") != (self.parent.columns[key].kind == "category"):
                sides = [f"cast({side} as varchar)" for side in sides]
            conditions.append(" = ".join(sides))
        return " and ".join(conditions)


@dataclass(frozen=True)
class LinkOption:
    """A correction. With no `parent`, the columns are no link. An empty `key` means the parent's own."""

    child: Table
    columns: Key
    parent: Table | None
    key: Key = ()


def propose_links(
    warehouse: Warehouse,
    tables: Sequence[Table],
    samples: Table,
    given_keys: Mapping[Table, Sequence[str]],
    given_links: Sequence[LinkOption],
) -> tuple[dict[Table, Key], list[Link]]:
    """The key of each table that has one, and the links, which include those from `samples`."""
    keys = {table: tuple(require_key(warehouse, table, key)) for table, key in given_keys.items() if key}
    keys |= {o.parent: tuple(require_key(warehouse, o.parent, o.key)) for o in given_links if o.parent and o.key}
    candidates = {
        table: [keys[table]] if table in keys else [] if table in given_keys else list_key_candidates(table)
        for table in tables
    }
    links = [_check_given_link(warehouse, option, candidates) for option in given_links if option.parent]
    keys |= {link.parent: link.key for link in links}
    decided = {(option.child, option.columns) for option in given_links}

    # A table has one key, so the links with the best evidence choose it.
    proposals = [
        found
        for child in [*tables, samples]
        for column in child.columns.values()
        if (child, (column.name,)) not in decided
        and (found := _list_column_links(warehouse, child, column, candidates))
    ]
    for found in sorted(proposals, key=lambda found: (-found[0].name_score, found[0].reason == UNCONFIRMED)):
        found = [link for link in found if keys.get(link.parent, link.key) == link.key]
        found = [link for link in found if not any(_is_reverse(link, other) for other in links)]
        if found and found[0].child is samples and any(link.child is samples for link in links):
            found = [link for link in found if link.reason != UNCONFIRMED]
        if not questions.is_interactive():
            found = [link for link in found if not _is_optional_guess(link, links)]
        if found and (link := _choose_link(found)):
            links.append(link)
            keys[link.parent] = link.key

    for table in (table for table in tables if table not in keys and table not in given_keys):
        own = [key for key in candidates[table][:1] if names.is_id_name(key[0], allow_weak=True)]
        keys |= {table: own[0]} if own else {}
    for parent in sorted(tables, key=lambda table: -table.row_count):
        for child in [*tables, samples]:
            is_open = len(keys[parent]) > 1 if parent in keys else parent not in given_keys
            link = _find_composite_link(warehouse, child, parent, keys.get(parent), links) if is_open else None
            # A sample sees its parents' rows of its own day, which must not be that day's activity.
            is_same_day = link and child is samples and any(child.columns[name].is_time for name in link.columns)
            if link and not is_same_day and (child, link.columns) not in decided:
                links.append(link)
                keys[parent] = link.key
    for table in (table for table in tables if table not in keys and table not in given_keys):
        keys |= {table: key} if (key := _find_composite_key(warehouse, table, links)) else {}
    order = [samples, *tables]
    return keys, sorted(links, key=lambda k: (order.index(k.child), list(k.child.columns).index(k.columns[0])))


def measure_link(
    warehouse: Warehouse, child: Table, columns: Key, parent: Table, key: Key, reason: str = "", name_score: int = 0
) -> Link:
    join = Link(child, columns, parent, key, 0, "").render_join(warehouse)
    has_value = " and ".join(f"child.{warehouse.quote(name)} is not null" for name in columns)
    (share,) = fetch_row(
        warehouse,
        f"""
        select count(parent.{warehouse.quote(key[0])}) / greatest(count(*), 1)
        from {child.relation} as child left join {parent.relation} as parent on {join}
        where {has_value}
        """,
    )
    return Link(child, columns, parent, key, share, reason, name_score)


def _are_comparable(column: Column, key: Column) -> bool:
    return column.kind == key.kind or {column.kind, key.kind} == {"integer", "category"}


def _check_given_link(warehouse: Warehouse, option: LinkOption, candidates: Mapping[Table, list[Key]]) -> Link:
    child, columns, parent = option.child, option.columns, option.parent
    assert parent
    description = f"--link {child.name}.{','.join(columns)}={parent.name}"
    keys = [key for key in candidates[parent] if len(key) == len(columns)]
    same_names = tuple(found.name for name in columns if (found := parent.find_column(name)))
    if not keys and len(same_names) == len(columns) and is_unique_key(warehouse, parent, same_names):
        keys = [same_names]
    links = [
        measure_link(warehouse, child, columns, parent, key, "given")
        for key in keys
        if all(_are_comparable(child.columns[a], parent.columns[b]) for a, b in zip(columns, key, strict=True))
    ]
    if not links:
        raise TrainsetError(
            f"{description}: {parent.name} has no key with {len(columns)} column(s) of the same kind. "
            f"Pass --key {parent.name}=COLUMN[,COLUMN]."
        )
    link = max(links, key=lambda link: link.match_share)
    if not link.match_share:
        raise TrainsetError(f"{description}: none of its values is in {parent.name}.{','.join(link.key)}.")
    return link


def _is_integer_reference(column: Column, key: Column, table_score: int) -> bool:
    """Counts and positions are named after tables too, as `total_orders` and `line_no` are, but stay small."""
    is_plural = "".join(names.split_words(column.name)) != normalize_column_name(column.name)
    is_named = names.is_id_name(column.name, allow_weak=True) or (table_score == 3 and not is_plural)
    return is_named and (key.kind != "integer" or 2 * column.maximum >= key.minimum + key.maximum)


def _score_names(column: Column, parent: Table, key: Column, is_first_key: bool) -> tuple[int, str]:
    """How well the names support a link, from 0, and why."""
    score = names.score_table_reference(column.name, parent.name)
    subject, key_subject = names.get_subject_words(column.name), names.get_subject_words(key.name)
    is_same_name = is_first_key and bool(key_subject) and subject[-len(key_subject) :] == key_subject
    is_quantity = (
        column.kind == "integer" and not names.is_id_name(column.name) and not _is_integer_reference(column, key, score)
    )
    if is_same_name and (normalize_column_name(column.name) == normalize_column_name(key.name) or not is_quantity):
        return 2 * score + 3, "named as the key"
    if score and not is_quantity and (is_first_key or key.kind == "category"):
        return 2 * score, "named after the table"
    return 0, ""


def _list_column_links(
    warehouse: Warehouse, child: Table, column: Column, candidates: Mapping[Table, list[Key]]
) -> list[Link]:
    """The links that `column` could be, best first."""
    is_own_key = candidates.get(child, [])[:1] == [(column.name,)]
    own_score = names.score_table_reference(column.name, child.name)
    if not column.distinct_count or column.is_free_text or (is_own_key and own_score == 3):
        return []
    links = []
    for parent, keys in candidates.items():
        for index, key in enumerate(parent.columns[key[0]] for key in keys if len(key) == 1):
            if key is column or not _are_comparable(column, key):
                continue
            score, reason = _score_names(column, parent, key, index == 0)
            is_sibling_key = is_own_key and names.score_table_reference(key.name, parent.name) < own_score
            if not score and not is_own_key and (index == 0 or not names.is_id_name(keys[0][0])):
                reason = _describe_unnamed_evidence(column, key)
            if reason and not is_sibling_key:
                link = measure_link(warehouse, child, (column.name,), parent, (key.name,), reason, score)
                links += [link] if link.match_share >= (MIN_NAMED_MATCH if score else MIN_UNNAMED_MATCH) else []
    return sorted(links, key=lambda link: (-link.name_score, -link.match_share, -link.parent.row_count))


def _describe_unnamed_evidence(column: Column, key: Column) -> str:
    """Why the values of `column` would not lie within `key` by chance, or '' if they might."""
    if column.kind != key.kind or column.is_time:
        return ""
    if column.kind == "category":
        is_distinctive = column.distinct_count >= 2 and len(key.maximum) >= 2 and not key.maximum.isdigit()
        return "its text values are keys" if is_distinctive else ""
    width = key.maximum - key.minimum + 1
    is_sparse = key.distinct_count < width / 10 and key.maximum >= MIN_LARGE_INTEGER
    if column.distinct_count >= 10 and (key.minimum >= MIN_LARGE_INTEGER or is_sparse):
        return "its large integers are keys"
    is_reference = names.is_id_name(column.name) or names.split_words(column.name)[-1:] == ["by"]
    spans_key = column.distinct_count >= 20 and column.maximum <= key.maximum < column.maximum + width / 20
    return UNCONFIRMED if is_reference and spans_key else ""


def _is_reverse(link: Link, other: Link) -> bool:
    return (link.child, link.columns, link.parent) == (other.parent, other.key, other.child)


def list_connected_tables(start: Table, links: Sequence[Link]) -> list[Table]:
    """`start` and the tables that `links` join to it, in either direction."""
    connected = [start]
    for table in connected:
        neighbours = [other for k in links if table in (k.child, k.parent) for other in (k.child, k.parent)]
        connected += dict.fromkeys(other for other in neighbours if other not in connected)
    return connected


def _is_optional_guess(link: Link, links: Sequence[Link]) -> bool:
    """Whether `link` is unconfirmed and its tables are joined without it. The report lists its column as unlinked."""
    is_unconfirmed_id = link.reason == UNCONFIRMED and names.is_id_name(link.columns[0])
    return is_unconfirmed_id and link.parent in list_connected_tables(link.child, links)


def _choose_link(links: list[Link]) -> Link | None:
    """Asks where several tables fit equally well, or where only the range of small integers suggests a link."""
    best = links[0]
    confirmed = [link for link in links if link.reason != UNCONFIRMED]
    rivals = [
        link
        for link in confirmed or links
        if link.name_score == best.name_score and link.match_share >= (confirmed or links)[0].match_share
    ]
    by_parent = {link.parent.name: link for link in reversed(rivals)}
    if confirmed and len(by_parent) == 1:
        return rivals[0]
    name = f"{best.child.name}.{best.columns[0]}"
    answer = questions.ask_question(
        f"The values of {name} lie within the key of {' and '.join(by_parent)}, which may be by chance. "
        "Which table does it refer to?",
        {**{parent: f"--link {name}={parent}" for parent in by_parent}, "none": f"--link {name}="},
    )
    return replace(by_parent[answer], reason="given") if answer in by_parent else None


def _find_composite_link(
    warehouse: Warehouse, child: Table, parent: Table, key: Key | None, links: Sequence[Link]
) -> Link | None:
    """A link by the fewest columns that both tables name alike, and that are unique together in `parent`."""
    if child is parent or any({link.child, link.parent} == {child, parent} for link in links):
        return None
    shared = {
        name: found.name
        for name, column in parent.columns.items()
        if (found := child.find_column(name)) and found.kind == column.kind and column.kind not in ("number", "boolean")
        if not column.null_count and column.distinct_count > 1
    }
    linked = {link.columns[0] for link in links if link.child is parent}
    for candidate in [key] if key else _list_combinations(list(shared)[:MAX_SHARED_COLUMNS]):
        if (
            not set(candidate) <= set(shared)
            or prod(parent.columns[name].distinct_count for name in candidate) < parent.row_count
        ):
            continue
        if not is_unique_key(warehouse, parent, candidate):
            continue
        # Without an id or text, a match of small integers proves nothing.
        if not any(
            name in linked or parent.columns[name].kind != "integer" or names.is_id_name(name) for name in candidate
        ):
            continue
        columns = tuple(shared[name] for name in candidate)
        # Two tables with one row for each of the same parents and times are siblings.
        is_context = all(name in linked or parent.columns[name].is_time for name in candidate)
        if not key and is_context and is_unique_key(warehouse, child, columns):
            return None
        link = measure_link(warehouse, child, columns, parent, candidate, "named as the key")
        if link.match_share >= MIN_UNNAMED_MATCH:
            return link
    return None


def _list_combinations(columns: Sequence[str]) -> Iterator[Key]:
    for size in range(2, MAX_KEY_COLUMNS + 1):
        yield from combinations(columns, size)


def _find_composite_key(warehouse: Warehouse, table: Table, links: Sequence[Link]) -> Key | None:
    """Only links and ids are tried, since a key's columns give no numeric features."""
    linked = {name for link in links if link.child is table for name in link.columns}
    columns = [name for name in table.columns if name in linked or names.is_id_name(name, allow_weak=True)]
    return next(
        (key for key in _list_combinations(columns[:MAX_KEY_COLUMNS]) if is_unique_key(warehouse, table, key)), None
    )
