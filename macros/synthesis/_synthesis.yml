macros:
  - name: entity
    description: |
      One table of an `entity_set`.
    arguments:
      - name: name
        type: str
        description: What links and feature names call it.
      - name: relation
        type: relation
        description: The `ref()` or `source()` of a table or view.
      - name: key
        type: any
        description: The column that identifies a row, or a list of columns for a composite key. The target and every parent need a key.
      - name: time
        type: column
        description: When a row came to be. Without one, a row takes the time of the rows it links to. Any other date or timestamp is null until it has passed.
      - name: ignore
        type: any
        description: Columns to make no features of.
      - name: known_at
        type: dict[str, any]
        description: For each column that is filled in later, the column that says when, or none for a time that is known in advance.
      - name: categories
        type: any
        description: Columns to treat as categories whatever their type, such as numeric codes.
      - name: text
        type: any
        description: Columns of free text. They yield counts of words, and are not treated as categories.
      - name: static
        type: bool
        description: Declares that the rows of a table with no time have always been known. A table whose rows are aggregated needs a time, its own or a parent's, or this. False by default.
      - name: vectors
        type: any
        description: Columns of lists of numbers, such as embeddings. R2N reads them, and `synthesize` skips them. The entity needs a key. See docs/r2n-leaves.md.
      - name: images
        type: any
        description: Columns of paths of image files. R2N reads them, and `synthesize` skips them. The entity needs a key.
      - name: trajectories
        type: any
        description: Columns that hold a list of positions in each row. R2N reads them, and `synthesize` skips them. The entity needs a key.
      - name: position
        type: any
        description: The coordinate columns of a table with a row for each position. R2N reads the rows under one parent as a trajectory, and `synthesize` treats the columns as numbers.

  - name: link
    description: |
      Says that a column holds the key of another entity, its parent.
    arguments:
      - name: column
        type: any
        description: The entity and its column, such as `'orders.customer_id'`. For a composite key, a list of these in the key's order.
      - name: parent
        type: str
        description: The name of the parent, which may be the same entity.
      - name: optional
        type: bool
        description: Whether a row with no time of its own can be known without this parent. False by default.

  - name: entity_set
    description: |
      Related tables, for `synthesize`.
    arguments:
      - name: entities
        type: list[any]
        description: The tables, each from `trainset.entity`.
      - name: links
        type: list[any]
        description: How they join, each from `trainset.link`.

  - name: synthesize
    description: |
      Every row of the spine, with features of its row in the target table and of the rows related to it, as they
      were known at `as_of`. See docs/synthesis.md.

      {% raw %}
      ```sql
      {% set shop = trainset.entity_set(
          entities=[
              trainset.entity('users', ref('users'), key='user_id', static=true),
              trainset.entity('orders', ref('orders'), key='order_id', time='ordered_at'),
          ],
          links=[trainset.link('orders.user_id', 'users')]
      ) %}
      {{ trainset.synthesize(shop, target='users', spine=ref('samples'), as_of='cutoff_at', windows=['30d', 'all']) }}
      ```
      {% endraw %}
    arguments: &synthesis_arguments
      - name: entity_set
        type: any
        description: The tables and their links, from `trainset.entity_set`.
      - name: target
        type: str
        description: The name of the entity that the samples are about.
      - name: spine
        type: relation
        description: The samples. It holds the target's key under the same name.
      - name: as_of
        type: str
        description: The spine's column or expression that gives each sample's cutoff.
      - name: depth
        type: int
        description: The most links that a feature follows. 2 by default.
      - name: windows
        type: any
        description: Durations such as `'30d'`, or `'all'`, which is the default.
      - name: methods
        type: any
        description: "`'dfs'` (Deep Feature Synthesis), `'obm'` (One Button Machine) or, by default, both."
      - name: aggregates
        type: any
        description: Names of built-in aggregates, values of `trainset.aggregator`, and `'default'` for those of the methods.
      - name: transforms
        type: any
        description: Names of built-in transforms, values of `trainset.transformer`, and `'default'` for age, length, month, weekday and hour.
      - name: top
        type: int
        description: How many frequent values, pairs and words of a column get features of their own. 3 by default.
      - name: plan
        type: relation
        description: A table of `synthesis_plan`. Exactly its features are made, with the frequent values that it found.
      - name: only
        type: any
        description: The features to compute, as a list of names or, with `plan`, as a table that has them as columns.
      - name: half_lives
        type: any
        description: Durations such as `'30d'`. Each adds decayed counts, sums, means and shares, in which a row's weight halves with each half-life of its age.
      - name: window_ratios
        type: bool
        description: Whether to divide each count, sum and mean by the same aggregate over the next longer window. False by default.

  - name: synthesis_plan
    description: |
      A row for each feature that `synthesize` makes from the same arguments: its `name`, its `description` in words,
      the frequent values that it rests on (`learned`), its `feature_position` and its `time_window`.
    arguments: *synthesis_arguments

  - name: synthesis_descriptions
    description: |
      A dict from each feature of a plan to its description, for `describe_columns`.
    arguments:
      - name: plan
        type: relation
        description: A table of `synthesis_plan`.

  - name: synthesis_windows
    description: |
      A dict from each feature of a plan that has a window to that window, for `describe_columns`.
    arguments:
      - name: plan
        type: relation
        description: A table of `synthesis_plan`.

  - name: aggregator
    description: |
      An aggregate of your own, for the `aggregates` of `synthesize`.
    arguments:
      - &name
        name: name
        type: str
        description: Its part of a feature's name.
      - name: sql
        type: str
        description: A numeric SQL aggregate of `{0}`, where `{age}` is a row's age in seconds. With `measures`, an expression of their names in braces.
      - name: of
        type: any
        description: The kinds of value that it takes, of number (the default), flag, category, calendar, key, time and text. None for an aggregate of the rows themselves.
      - name: words
        type: str
        description: What it means, with `{0}` for the value and `{rows}` for the rows.
      - name: measures
        type: dict[str, any]
        description: Measures of `'{0}'`, such as `trainset.max('{0}')`. An aggregate built from these stays fast on a key with many samples.
      - name: empty
        type: any
        description: The value in place of null, as where there is no row.

  - name: transformer
    description: |
      A transform of your own, for the `transforms` of `synthesize`. It applies to each column of the right kind, row by row.
    arguments:
      - *name
      - name: sql
        type: str
        description: A SQL expression of `{0}`. For a time of the sample's own row or its parents, `{age}` is the seconds from it to `as_of`.
      - name: of
        type: any
        description: The kinds of column that it takes, of number (the default), flag, category, key, time and text.
      - name: returns
        type: str
        description: The kind of its result, of number (the default), flag, category and calendar.
      - name: words
        type: str
        description: What it means, with `{0}` for the column.

  - name: selection_steps
    description: |
      The recipe steps that choose among synthesized features. They drop constant, drifting, duplicate and correlated
      ones, and keep the best `k` of the rest. Columns with no `__` in their name are left alone.
    arguments:
      - name: k
        type: int
        description: How many features to keep.
      - name: time
        type: str
        description: The samples' cutoff column. Without it, drift is not looked for.
      - name: method
        type: str
        description: As for `keep_top`. `'correlation'`, the default, cannot rank text features and drops them; `'information_value'` ranks them too.
      - name: correlation
        type: float
        description: The threshold of `drop_correlated`. 0.95 by default.
      - name: drift
        type: float
        description: The threshold of `drop_drifting`. 0.25 by default.
      - name: candidates
        type: int
        description: If given, only this many features, the best against the label, enter the other steps. A few times `k` makes a selection from a thousand features much faster.
      - name: exclude
        type: any
        description: Features to keep whatever their scores, such as text ones.

  - name: entity_diagram
    description: |
      The entities and their links as a tree of plain text, with a legend. The compiled SQL of `synthesize` starts with it.
    arguments:
      - name: entity_set
        type: any
        description: The tables and their links, from `trainset.entity_set`.
      - name: format
        type: str
        description: "`'text'`, the default, or `'sql'` for a model with the columns `line_number` and `line`."
