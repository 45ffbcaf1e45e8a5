"""Whatever Featuretools finds in the Formula 1 tables, under the names that trainset would give it."""

import json
import warnings

import featuretools as ft
import pandas as pd

from benchmarks.formula1.schema import IGNORED, KEYS, PARENTS

OUR_NAMES = {
    "std": "stddev",
    "num_unique": "count_distinct",
    "last": "latest",
    "time_since_last": "seconds_since_last",
    "time_since_first": "seconds_since_first",
    "avg_time_between": "mean_gap",
}
OF_ROWS = ("count", "seconds_since_last", "seconds_since_first", "mean_gap")


def entity_set(directory):
    tables = {name: pd.read_parquet(directory / f"{name}.parquet") for name in KEYS}
    dates = tables["races"].set_index("raceId")["date"]
    entities = ft.EntitySet()
    for name, table in tables.items():
        time = "date" if name == "races" else None
        if "races" in PARENTS.get(name, []):
            # Featuretools does not pass a time down a link.
            time = "races__date"
            table[time] = table["raceId"].map(dates)
        table = table.drop(columns=IGNORED.get(name, []))
        numbers = [column for column in table.select_dtypes("number") if not column.endswith("Id")]
        types = dict.fromkeys(table.select_dtypes("object"), "Categorical") | dict.fromkeys(numbers, "Double")
        entities.add_dataframe(table, name, KEYS[name], types, time_index=time)
    for child, parents in PARENTS.items():
        for parent in parents:
            entities.add_relationship(parent, KEYS[parent], child, KEYS[parent])
    return entities


def our_name(feature, outermost=True):
    if isinstance(feature, ft.IdentityFeature):
        return feature.column_name.lower()
    base, primitive = feature.base_features[0], OUR_NAMES.get(feature.primitive.name, feature.primitive.name)
    if isinstance(feature, ft.TransformFeature):
        return f"{our_name(base, False)}__{primitive}"
    path = "__".join(list(feature.relationship_path.dataframes())[1:])
    if isinstance(feature, ft.DirectFeature):
        return f"{path}__{our_name(base, outermost)}"
    subject = "" if primitive in OF_ROWS else f"_{our_name(base, False)}"
    return f"{path}__{primitive}{subject}{'_all' if outermost and primitive not in ('mode', 'latest') else ''}"


def features(directory, output):
    warnings.simplefilter("ignore")
    # The one deliberate difference: no rows have 0 different values, where Featuretools gives a null.
    ft.primitives.NumUnique.default_value = 0
    run = json.loads((directory / "run.json").read_text())
    target, spine = run["target"], pd.read_parquet(directory / "spine.parquet")
    theirs = {ours: name for name, ours in OUR_NAMES.items()}
    matrix, found = ft.dfs(
        entityset=entity_set(directory),
        target_dataframe_name=target,
        cutoff_time=spine.rename(columns={"as_of": "time"}),
        include_cutoff_time=False,
        max_depth=run["depth"],
        agg_primitives=[theirs.get(name, name) for name in run["aggregates"]],
        trans_primitives=run["transforms"],
    )
    own = (ft.IdentityFeature, ft.TransformFeature)
    matrix.columns = [f"{target}__" * isinstance(feature, own) + our_name(feature) for feature in found]
    matrix = matrix.loc[:, ~matrix.columns.duplicated()].reset_index(drop=True)
    pd.concat([spine, matrix], axis=1).to_parquet(output)
