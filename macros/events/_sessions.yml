macros:
  - name: sessionize
    description: |
      Each event once, with `session_id`, `session_started_at` and `previous_event_at`, the latest earlier event of
      its key. A session ends when more than `gap` passes with no event. The id is made of the key and the start,
      so it stays the same as later events arrive. An event with a null key or time is in no session.

      {% raw %}
      ```sql
      {{ trainset.sessionize(ref('orders'), by='user_id', time='ordered_at', gap='2d') }}
      ```
      {% endraw %}
    arguments:
      - {name: events, type: relation, description: The table of events.}
      - {name: by, type: any, description: "The column or columns that say whose event it is."}
      - {name: time, type: str, description: The date or timestamp column.}
      - {name: gap, type: str, description: "The longest pause within a session. `'30m'` by default."}
      - name: max_length
        type: str
        description: A duration. A stretch of activity is cut at each multiple of it, counted from the stretch's first event, which is added as `active_since`.

  - name: deduplicate
    description: |
      One row for each key. Without `order_by`, only exact copies are merged, and different rows that share a key stop
      the run with that key. A row with a null in its key is no copy of any other, and is kept.

      {% raw %}
      ```sql
      {{ trainset.deduplicate(ref('orders'), key='user_id', order_by='ordered_at desc') }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: The table.}
      - {name: key, type: any, description: A column or a list of columns.}
      - name: order_by
        type: any
        description: A column or expression, with `desc` if need be, or a list of them. The first row is kept. Nulls sort last, and the other columns break ties.
      - name: columns
        type: any
        description: The columns to compare and return. All by default. With it, `data` may be ephemeral or the name of a CTE.
      - {name: fix, type: str, description: The advice that ends the error about different rows.}
