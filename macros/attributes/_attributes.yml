macros:
  - name: join_as_of
    description: |
      Each spine row once, with the columns of the version that was in force just before its time:
      `valid_from < as_of <= valid_to`. They are null where there is none. Overlapping versions stop the run with
      their key. The defaults suit a dbt snapshot.

      {% raw %}
      ```sql
      {{ trainset.join_as_of(
          spine=ref('samples'), as_of='cutoff_at',
          versions=ref('plans_snapshot'), by='user_id', columns=['plan']
      ) }}
      ```
      {% endraw %}
    arguments:
      - name: spine
        type: relation
        description: The table of samples.
      - name: as_of
        type: str
        description: The date or timestamp column of the spine.
      - name: versions
        type: relation
        description: A table with a row for each version of each key.
      - name: by
        type: any
        description: A column, a list of columns, or a dict from spine column to version column.
      - name: columns
        type: any
        description: The columns to add. By default, all but the key, the two times and a snapshot's `dbt_` columns.
      - name: valid_from
        type: str
        description: The date or timestamp column at which a version starts. A date counts as the end of its day, here and in `valid_to`.
      - name: valid_to
        type: str
        description: The column at which it ends, null while it lasts. With `none`, each version lasts until the next.
      - name: prefix
        type: str
        description: Put before each added name.
      - name: strict
        type: bool
        description: True by default. False declares that versions are known before they start, as in a price list. Then `valid_from <= as_of < valid_to`, and a date is its midnight.
      - name: keep
        type: any
        description: The columns of the spine to return, by default all. With it, the spine may be a CTE or an ephemeral model on every engine.
