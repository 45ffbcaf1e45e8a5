# The interface of the Python package to the macros. It is not for use in models.
macros:
  - name: companion_render_dialect
    description: >
      The SQL of the template `entry` in `macros/dialect`, filled with the list `arguments`.
    config: {docs: {show: false}}

  - name: companion_quote
    description: >
      The name `column` as a SQL identifier.
    config: {docs: {show: false}}

  - name: companion_render_literal
    description: >
      `value` as a SQL literal.
    config: {docs: {show: false}}

  - name: companion_render_hash
    description: >
      SQL for a hash of `keys` from 0 to 2^52 - 1, salted with `purpose`.
    config: {docs: {show: false}}

  - name: companion_parse_duration
    description: >
      A `duration` such as 7d, in microseconds. An error names `command` and `parameter`.
    config: {docs: {show: false}}

  - name: companion_render_time_bucket
    description: >
      SQL for the timestamp that starts the bucket of `micros`. `width` is in microseconds.
    config: {docs: {show: false}}

  - name: companion_render_time
    description: >
      SQL for `value` in microseconds. With a `date_order` it is parsed as `read_input` does. With `is_date_end`
      it is a date, and the result is the last microsecond of that day.
    config: {docs: {show: false}}

  - name: companion_plan_time_detection
    description: >
      The `date_orders` that `read_input` accepts, and its conditions `is_missing` and `is_bare_date` on the SQL `text`.
    config: {docs: {show: false}}

  - name: companion_render_expression
    description: >
      A user's column name or SQL `expression`, as SQL.
    config: {docs: {show: false}}

  - name: companion_read_meta
    description: >
      What the `meta` of a graph `node` declares: `is_static`, the columns in `needs_history`, and its own column
      `declarations`.
    config: {docs: {show: false}}

  - name: companion_fetch_declarations
    description: >
      The declarations that apply to each column of `relation`, inherited ones included, by lower-case name.
    config: {docs: {show: false}}

  - name: companion_fetch_input_columns
    description: >
      The column names of the input `name` at `location`, or an empty list if it cannot be read.
    config: {docs: {show: false}}

  - name: companion_open_input
    description: >
      The files of the input `name` at `location`, as `rows`, a select of their unconverted values, with their `columns`,
      `is_csv`, and the `null_words` that a category reads as missing. `expected_names` help to find a CSV's header.
    config: {docs: {show: false}}

  - name: companion_fetch_text_kinds
    description: >
      The kind that `read_input` infers for each of the text `columns` of the select `rows`, in the format of the input `name`.
    config: {docs: {show: false}}

  - name: companion_inspect_entities
    description: >
      Checks an `entity_set` and a `spine` against the warehouse. Returns the inspected `tables`, and under
      `spine` the SQL of its `key` and `as_of`, or none if `tables.unbuilt` names a missing table.
    config: {docs: {show: false}}

  - name: companion_list_join_paths
    description: >
      The join paths of up to `depth` links from `entity`, as `synthesize` follows them.
    config: {docs: {show: false}}

  - name: companion_render_path_rows
    description: >
      A query for the rows at the end of `path` that each sample sees, with the `latest` children of each parent.
    config: {docs: {show: false}}

  - name: companion_render_leaf_values
    description: >
      A query for the key and the value of each row of an inspected `entity` that has a vector, image or trajectory in `field`.
    config: {docs: {show: false}}

  - name: companion_read_apply_call
    description: >
      The recipe, state and input columns of a call of `apply`, which has the same arguments.
    config: {docs: {show: false}}

  - name: companion_render_transform_sample
    description: >
      SQL for the warehouse's own transform of `row_count` rows, with `copies` of its inputs.
    config: {docs: {show: false}}

  - name: companion_plan_recipe_transform
    description: >
      The SQL and lookups that apply a recipe in memory, to columns of `input_types`.
    config: {docs: {show: false}}

  - name: companion_read_bin_counts_call
    description: >
      The keys and priors of `table`, which a call of `serve_bin_counts` with the other arguments built.
    config: {docs: {show: false}}

  - name: companion_plan_bin_counts_transform
    description: >
      The SQL and lookups that add `features` in memory, by keys of `input_types`.
    config: {docs: {show: false}}
