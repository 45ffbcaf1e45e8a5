macros:
  - name: seconds_between
    description: |
      An expression: the seconds from one time to another, as a double. `dbt.datediff` counts boundaries crossed instead.

      {% raw %}
      ```sql
      select
          {{ trainset.seconds_between('ordered_at', 'loaded_at') }} as delay,
          {{ trainset.add_seconds('ordered_at', 90) }} as due_at,
          {{ trainset.next_time('ordered_at', by='user_id') }} as reordered_at,
          {{ trainset.ratio('order_id', 'user_id') }} as share
      from {{ ref('orders') }}
      ```
      {% endraw %}
    arguments:
      - {name: start, type: str, description: SQL for a date or timestamp.}
      - {name: end, type: str, description: SQL for a date or timestamp.}

  - name: add_seconds
    description: "An expression: a later time, to the microsecond."
    arguments:
      - {name: time, type: str, description: SQL for a date or timestamp.}
      - {name: seconds, type: any, description: "A number, or SQL for one."}

  - name: next_time
    description: "A window expression: the next strictly later time among the rows with the same key, or null."
    arguments:
      - {name: time, type: str, description: A date or timestamp column.}
      - {name: by, type: any, description: "The key column, or a list of them."}

  - name: ratio
    description: "An expression: `part / whole` as a double, even for integers. Null where `whole` is 0."
    arguments:
      - {name: part, type: str, description: SQL for a number.}
      - {name: whole, type: str, description: SQL for a number.}

  - name: column_kinds
    description: |
      A dict from each column of a table or view to its kind: `integer`, `float`, `boolean`, `text`, `date`,
      `timestamp`, `list` or `other`. It is empty until the relation is built.
    arguments:
      - {name: relation, type: relation, description: The table or view.}
