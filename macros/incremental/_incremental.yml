macros:
  - name: incremental
    description: |
      Starts a model with `materialized='trainset_incremental'`, and declares how changes in its inputs affect its
      rows. A run rewrites the rows from the earliest time that a change affects, and rebuilds the table
      if the model's SQL or columns have changed. With any other materialization it renders nothing.
      `bin_counts`, `window_features` and `daily_tiles` call it for you when they get `loaded_at`.

      {% raw %}
      ```sql
      {{ trainset.incremental('ordered_on', inputs=[trainset.watch(ref('orders'), 'ordered_at', ahead='1d')]) }}
      select cast(ordered_at as date) as ordered_on, sum(amount) as revenue
      from {{ ref('orders') }}
      where {{ trainset.needs_repair('ordered_at') }}
      group by cast(ordered_at as date)
      ```
      {% endraw %}
    arguments:
      - name: time
        type: str
        description: The date or timestamp column of the model by which its rows are refreshed.
      - name: inputs
        type: any
        description: A list of `trainset.watch`. Any change in a `ref()` or `source()` that is not listed rebuilds the model, so `[]` is safe for a model that calls `split`.
      - name: loaded_at
        type: str
        description: Instead of `inputs`, for a staging model in which each row comes from one input row. The model's own column that holds each row's load time. The model's own rows are then fingerprinted.
      - name: settings
        type: any
        description: Any other value whose change must rebuild the model.
      - name: append_only
        type: bool
        description: With `loaded_at`, declares that a row never changes unless its `loaded_at` does. Only `time` and `loaded_at` are then read to find changes.

  - name: watch
    description: |
      One input of `trainset.incremental`. A changed row of it may change the model's rows from its own time,
      less `ahead`, onward. Changes are found from the input's values, columns and types.
    arguments:
      - name: relation
        type: relation
        description: A table, view or ephemeral model that the model reads.
      - name: time
        type: any
        description: Its date or timestamp column. With a list of columns, the latest of them.
      - name: loaded_at
        type: str
        description: Its column that holds each row's load time. It is read only with `append_only`.
      - name: ahead
        type: str
        description: How far past its own time a row of the model looks into this input, such as a label's horizon.
      - name: time_from
        type: relation
        description: For an input with no time of its own, such as order lines, the table that has `time`, such as orders. List that table among the inputs too.
      - name: "on"
        type: str
        description: With `time_from`, the column that joins the two.
      - name: append_only
        type: bool
        description: With `loaded_at`, declares that a row never changes unless its `loaded_at` does. Only `time` and `loaded_at` are then read to find changes.

  - name: needs_repair
    description: |
      A condition that lets an incremental model skip work. It is true in a full build. In an incremental refresh, it is
      true where `time` is null, or at most one day before the start of the refresh, which allows for time zones. Rows
      that the model returns from before that start are ignored.
    arguments:
      - &time
        name: time
        type: str
        description: A date or timestamp column or expression.
      - &back
        name: back
        type: str
        description: A duration. Also keep the rows this long before the start, which the refreshed rows read.

  - name: rows_to_repair
    description: |
      The rows of a table that meet `needs_repair`, as a subquery to pass to a macro as its spine. With any
      other materialization than `trainset_incremental`, the table itself.
    arguments:
      - name: relation
        type: relation
        description: The table.
      - *time
      - *back
      - name: by
        type: str
        description: A key column. Keep all the history of each key that has such a row, as sessions need, and the rows with no key.
