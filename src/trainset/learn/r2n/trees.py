"""The rows that each sample sees along each join path. The synthesis macros decide which those are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.errors import TrainsetError
from trainset.learn.r2n.leaves import LeafColumn
from trainset.learn.r2n.settings import Settings
from trainset.learn.r2n.trajectories import compute_motion, parse_trajectories
from trainset.learn.tables import describe_row
from trainset.progress import progress
from trainset.warehouse import Warehouse

MAX_PATHS = 100
MAX_PATH_ROWS = 20_000_000

Indices = NDArray[np.int64]


@dataclass
class Level:
    """The rows at the end of one path, in groups: the children of one row at one cutoff, oldest first.

    Group g is rows `starts[g]:starts[g + 1]`, and group 0 is empty. Row i of the level above has the group
    `group_of[i]`. Samples that reach the same row at the same cutoff share its group.
    """

    name: str
    rows: pa.Table
    kinds: dict[str, str]  # number, category, text, time, vector or image, for each column that is read
    is_sequence: bool
    starts: Indices
    group_of: Indices
    below: list[Level] = field(default_factory=list)
    leaves: dict[str, LeafColumn] = field(default_factory=dict)  # the columns of kind vector or image
    axes: list[str] = field(default_factory=list)  # the coordinate columns, if each group is a trajectory

    def add_motion_columns(self, axes: list[str]) -> None:
        self.axes = axes
        for name, values in (compute_motion(self.rows, axes, self.starts) if axes else {}).items():
            self.rows = self.rows.append_column(name, pa.array(values))
            self.kinds[name] = "number"

    def members(self, groups: Indices) -> tuple[Indices, Indices]:
        return expand_ranges(self.starts, groups)

    def reached(self, groups: Indices) -> Iterator[tuple[Level, Indices]]:
        """This level and each below it, with the rows that these groups lead to."""
        rows, _ = self.members(np.unique(groups))
        yield self, rows
        for level in self.below:
            yield from level.reached(level.group_of[rows])


def expand_ranges(starts: Indices, chosen: Indices) -> tuple[Indices, Indices]:
    """The concatenated indexes of the `chosen` ranges, and the length of each range."""
    lengths = starts[chosen + 1] - starts[chosen]
    return np.repeat(starts[chosen] - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum()), lengths


class Source:
    """A spine and an entity set, checked against the warehouse. `entities` is a Jinja expression."""

    def __init__(self, warehouse: Warehouse, spine: str, entities: str, target: str, as_of: str) -> None:
        self.warehouse, self.macros, self.spine_name = warehouse, warehouse.macros, spine
        self.spine, self.target, self.as_of = warehouse.relation(spine), target, as_of
        inspected = self.macros.companion_inspect_entities(
            "r2n", self._evaluate_entity_set(entities), target, self.spine, as_of
        )
        self.tables, self.spine_sql = inspected["tables"], inspected["spine"]
        if self.tables["unbuilt"]:
            raise TrainsetError(f"{self.tables['unbuilt']} is not built yet. Run: dbt build")
        self.key_columns: list[str] = self.tables["entities"][target]["key_columns"]

    def _evaluate_entity_set(self, entities: str) -> Any:
        if entities.isidentifier() and entities not in self.warehouse.context:
            raise TrainsetError(f"there is no macro {entities}. Write one that returns trainset.entity_set(...).")
        found: list[Any] = []
        call = f"{entities}()" if entities.replace(".", "_").isidentifier() else entities
        self.warehouse.render("{% do _found.append(" + call + ") %}", _found=found)
        return found[0]

    def samples(self, columns: Sequence[str]) -> pa.Table:
        """The spine, in an order that depends on its content alone."""
        listed = ", ".join(map(self.warehouse.quote, columns))
        as_of, key = self.spine_sql["as_of"], self.spine_sql["key"]
        sql = f"select {as_of} as _as_of, {key} as _key, {listed} from {self.spine} as spine"
        return _sort_rows(self.warehouse.read(sql))

    def trees(
        self,
        samples: pa.Table,
        depth: int,
        latest: int,
        label: str,
        positions: int = Settings.positions,
        fitted_axes: Mapping[str, list[str]] | None = None,
    ) -> Level:
        """The level of the samples' own rows in the target table, with all others below it.

        `latest` limits the children of a row, and `positions` the length of a trajectory. `fitted_axes` has the
        `axes` that each level had in the fit, when scoring.
        """
        paths = self.macros.companion_list_join_paths(self.tables, self.target, depth)
        if len(paths) > MAX_PATHS:
            raise TrainsetError(f"depth {depth} gives {len(paths)} paths, over the {MAX_PATHS} allowed. Lower --depth.")
        entities = self.tables["entities"]
        levels: dict[tuple[str, ...], Level] = {}
        for path in progress([[], *paths], "Reading", unit="path"):
            steps = tuple(step["name"] for step in path)
            name = "__".join([self.target, *steps])
            entity = entities[path[-1]["entity"] if path else self.target]
            row_limits = [positions if entities[step["entity"]]["position"] else latest for step in path]
            path_sql = self.macros.companion_render_path_rows(
                "r2n", self.tables, self.target, self.spine, self.as_of, path, row_limits
            )
            kinds = self._get_column_kinds(entity["name"], label)
            rows = self._fetch_path_rows(name, entity, path_sql, "_parent_key" if path else "_sample_key", kinds)
            parent_rows, column = samples, "_key"
            if path:
                parent_rows = levels[steps[:-1]].rows
                column = "_key" if entities[path[-1]["start"]]["key"] else path[-1]["link"]["column"]
            level = levels[steps] = Level(
                name, rows, kinds, bool(path and path[-1]["down"]), *_group_rows(rows, parent_rows, column)
            )
            if path:
                levels[steps[:-1]].below.append(level)
            if level.is_sequence:
                level.add_motion_columns([axis for axis in entity["position"] if axis in kinds])
            for leaf in _list_leaf_fields(entity):
                values = self._fetch_leaf_column(entity, leaf, path_sql, rows)
                if leaf["leaf_kind"] == "trajectory":
                    level.below.append(
                        _build_trajectory_level(f"{name}.{leaf['column']}", values, positions, fitted_axes)
                    )
                else:
                    level.kinds[leaf["column"]], level.leaves[leaf["column"]] = leaf["leaf_kind"], values
        return levels[()]

    def _get_column_kinds(self, name: str, label: str) -> dict[str, str]:
        entity = self.tables["entities"][name]
        kinds = {"_at": "time"} if entity["timed"] else {}
        for column, described in entity["fields"].items():
            # A spine is often made from the target table, which then holds the label too.
            is_label = name == self.target and column.lower() == label.lower() and not described["until"]
            if not (described["ignored"] or described["kind"] == "key" or column == entity["time"] or is_label):
                kinds[column] = "number" if described["kind"] == "flag" else described["kind"]
        return kinds

    def _fetch_path_rows(self, name: str, entity: Any, path_sql: str, owner: str, kinds: dict[str, str]) -> pa.Table:
        links = [link["column"] for link in self.tables["links"] if link["child"] == entity["name"]]
        columns = ["_at"]
        if entity["position"]:  # The `_key` of a composite key is text, in which step 10 sorts before step 2.
            columns += [f"{self.warehouse.quote(name)} as _key_{n}" for n, name in enumerate(entity["key_columns"], 1)]
        columns += ["_key"] if entity["key"] else map(self.warehouse.quote, links)
        for column, kind in kinds.items():
            quoted = self.warehouse.quote(column)
            if quoted not in columns:
                columns.append(f"{self.macros.normalize_text(quoted)} as {quoted}" if kind == "text" else quoted)
        columns += [leaf["slot"] for leaf in _list_leaf_fields(entity)]
        rows = self.warehouse.read(
            f"""select _as_of, {owner} as _owner, {", ".join(columns)}
            from (
                select *, dense_rank() over (partition by _as_of, {owner} order by _sample_key) as _copy
                from ({path_sql}) as seen
            ) as copies
            where _copy = 1
            limit {MAX_PATH_ROWS + 1}"""
        )
        _check_row_count(name, rows)
        return _sort_rows(rows)

    def _fetch_leaf_column(self, entity: Any, leaf: Any, path_sql: str, rows: pa.Table) -> LeafColumn:
        """Fetches each value once, and only if a sample knows it. `rows` are those of `path_sql`."""
        name, is_known = f"{entity['name']}.{leaf['column']}", rows[leaf["slot"]].is_valid()
        if rows["_key"].filter(is_known).null_count:
            raise TrainsetError(
                f"{name} is read by key, but {entity['key']} is null in some rows. Give each row a key."
            )
        values = self.warehouse.read(
            f"""select *
            from ({self.macros.companion_render_leaf_values(entity, leaf)}) as leaf_values
            where _key in (select _key from ({path_sql}) as seen where {leaf["slot"]} is not null)"""
        )
        values = _decode_dictionaries(values).sort_by("_key")
        keys = values.drop_columns(["_key", "_value"]).rename_columns(entity["key_columns"])
        indexes = pc.index_in(rows["_key"], value_set=values["_key"].combine_chunks()).fill_null(-1)
        return LeafColumn(
            name,
            values["_value"],
            np.where(is_known, indexes, -1).astype(np.int64),
            partial(describe_row, keys, keys.column_names),
        )


def _list_leaf_fields(entity: Any) -> list[Any]:
    return [described for described in entity["fields"].values() if described["kind"] == "leaf"]


def _build_trajectory_level(
    name: str, column: LeafColumn, max_length: int, fitted_axes: Mapping[str, list[str]] | None
) -> Level:
    """A level with a row for each position, and a group for each value of `column`."""
    rows, lengths = parse_trajectories(column, max_length, (fitted_axes or {}).get(name))
    _check_row_count(name, rows)
    kinds = dict.fromkeys(rows.column_names, "number")
    level = Level(name, rows, kinds, True, np.r_[0, 0, lengths.cumsum()], column.indexes + 1)
    level.add_motion_columns(rows.column_names)
    return level


def _check_row_count(name: str, rows: pa.Table) -> None:
    if len(rows) > MAX_PATH_ROWS:
        raise TrainsetError(
            f"{name} has over {MAX_PATH_ROWS:,} rows. Lower --latest, --positions or --depth, or use fewer samples."
        )


def _decode_dictionaries(rows: pa.Table) -> pa.Table:
    return rows.cast(
        pa.schema([(f.name, pa.string() if pa.types.is_dictionary(f.type) else f.type) for f in rows.schema])
    )


def _sort_rows(rows: pa.Table) -> pa.Table:
    """Arrow cannot sort by a list column."""
    order = [(column.name, "ascending") for column in rows.schema if not pa.types.is_nested(column.type)]
    return _decode_dictionaries(rows).sort_by(order).combine_chunks()


def _group_rows(rows: pa.Table, parent_rows: pa.Table, column: str) -> tuple[Indices, Indices]:
    owners = rows.select(["_as_of", "_owner"]).append_column("row", pa.array(np.arange(len(rows))))
    groups = owners.group_by(["_as_of", "_owner"]).aggregate([("row", "min")]).sort_by("row_min")
    groups = groups.append_column("group", pa.array(np.arange(len(groups)) + 1))
    parent_keys = pa.table(
        {"_as_of": parent_rows["_as_of"], "_owner": parent_rows[column], "row": np.arange(len(parent_rows))}
    )
    found = parent_keys.join(groups, ["_as_of", "_owner"]).sort_by("row")
    return np.r_[0, groups["row_min"].to_numpy(), len(rows)], found["group"].fill_null(0).to_numpy()
