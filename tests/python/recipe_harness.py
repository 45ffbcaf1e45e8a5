"""Fits and applies recipes on the `db` fixture."""


def recipe_text(steps, settings="target='label'"):
    return f"trainset.recipe(steps=[{steps}], {settings})"


def fit(db, steps, data="data", settings="target='label'", macros="", state="state"):
    """Builds the table `state`. `steps` is Jinja, such as "trainset.standardize('x')"."""
    db.build(state, f"{macros}{{{{ trainset.fit({recipe_text(steps, settings)}, ref('{data}')) }}}}")


def apply(db, steps, data="data", settings="target='label'", macros="", scoring=False):
    """The rows, in the order of their `id`."""
    call = f"trainset.apply({recipe_text(steps, settings)}, ref('{data}'), ref('state'), scoring={scoring})"
    return sorted(db.query(f"{macros}{{{{ {call} }}}}"), key=lambda row: row["id"])


def fit_apply(db, steps, rows=None, types=None, **arguments):
    """Loads `rows` as the table `data`, with an `id`, `split` and `fold` where they have none."""
    if rows is not None:
        db.load("data", [{"id": i, "split": "train", "fold": i % 2} | row for i, row in enumerate(rows)], types)
    fit(db, steps, **arguments)
    return apply(db, steps, **arguments)


def score(db, steps, rows, types=None, **arguments):
    """Applies the state that was fitted last to new rows."""
    db.load("new", [{"id": i} | row for i, row in enumerate(rows)], types)
    return apply(db, steps, "new", scoring=True, **arguments)


def column(rows, name):
    return [row[name] for row in rows]


def get_fitted_values(db, statistic):
    """The values that the state holds under this name for all rows."""
    rows = [row for row in db.table("state") if row["statistic"] == statistic and row["keyed_by"] is None]
    rows.sort(key=lambda row: (row["step_number"], row["column_name"] or "", row["position"] or 0))
    return [row["text_value"] if row["value"] is None else row["value"] for row in rows if row["position"] != 0]
