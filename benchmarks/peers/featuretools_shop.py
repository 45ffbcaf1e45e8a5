"""The features of the `synthesis` case by Featuretools, under the names that trainset gives them."""

import warnings

import featuretools as ft
import pandas as pd

PRIMITIVES = {"sum": "sum", "mean": "mean", "min": "min", "max": "max", "stddev": "std"}


def aggregates(entities, parent, child, name, numbers, category):
    def feature(base, primitive):
        return ft.Feature(
            base, parent_dataframe_name=parent, primitive=ft.primitives.get_aggregation_primitives()[primitive]
        )

    columns = entities[child].ww
    found = {f"{name}__count": feature(columns[columns.index], "count")}
    found[f"{name}__count_distinct_{category}"] = feature(columns[category], "num_unique")
    for ours, theirs in PRIMITIVES.items():
        found |= {f"{name}__{ours}_{label}": feature(base, theirs) for label, base in numbers.items()}
    return found


def shop(directory, output):
    warnings.simplefilter("ignore")
    ft.primitives.NumUnique.default_value = 0
    customers, orders, lines, samples = (
        pd.read_parquet(directory / f"{name}.parquet") for name in ("customers", "orders", "lines", "samples")
    )
    lines["ordered_at"] = lines["order_id"].map(orders.set_index("order_id")["ordered_at"])
    entities = ft.EntitySet()
    entities.add_dataframe(customers[["customer_id"]], "customers", index="customer_id")
    entities.add_dataframe(
        orders.drop(columns="delivered_at"), "orders", "order_id", {"channel": "Categorical"}, time_index="ordered_at"
    )
    entities.add_dataframe(lines, "lines", "line_id", {"product_id": "Categorical"}, time_index="ordered_at")
    entities.add_relationship("customers", "customer_id", "orders", "customer_id")
    entities.add_relationship("orders", "order_id", "lines", "order_id")

    of_lines = {name: entities["lines"].ww[name] for name in ("quantity", "amount")}
    of_orders = {name: entities["orders"].ww[name] for name in ("shipping", "delivery_days")}
    of_orders |= aggregates(entities, "orders", "lines", "lines", of_lines, "product_id")
    features = aggregates(entities, "customers", "orders", "orders", of_orders, "channel")
    features |= aggregates(entities, "customers", "lines", "orders__lines", of_lines, "product_id")

    cutoffs = samples[["customer_id", "cutoff_at"]].rename(columns={"cutoff_at": "time"})
    parts = [samples]
    for name, window in {"30d": "30 days", "all": None}.items():
        matrix = ft.calculate_feature_matrix(
            list(features.values()), entities, cutoffs, training_window=window, include_cutoff_time=False
        )
        parts.append(matrix.set_axis([f"{label}_{name}" for label in features], axis=1).reset_index(drop=True))
    pd.concat(parts, axis=1).to_parquet(output)
