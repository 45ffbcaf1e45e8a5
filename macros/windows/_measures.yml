macros:
  - name: count
    description: |
      Measure: the number of events.
    arguments:
      - &where
        name: where
        type: str
        description: A SQL condition. Only the events that meet it are measured.

  - name: sum
    description: |
      Measure: the sum, as a double. 0 for an empty window.
    arguments:
      - &column
        name: column
        type: str
        description: A column of the events, or a SQL expression. Nulls are skipped.
      - *where

  - name: mean
    description: |
      Measure: the mean.
    arguments:
      - *column
      - *where

  - name: min
    description: |
      Measure: the smallest value.
    arguments:
      - *column
      - *where

  - name: max
    description: |
      Measure: the largest value.
    arguments:
      - *column
      - *where

  - name: stddev
    description: |
      Measure: the sample standard deviation. Null for fewer than two values.
    arguments:
      - *column
      - *where

  - name: count_distinct
    description: |
      Measure: the number of different values.
    arguments:
      - *column
      - *where

  - name: last
    description: |
      Measure: the value of the latest event that has one. Among tied events, the one with the latest `available_at`, and then the largest.
    arguments:
      - *column
      - *where

  - name: sequence
    description: |
      Measure: the last `n` values as a list, oldest first. Tied events are ordered by `available_at`, and then by value.
    arguments:
      - *column
      - name: n
        type: int
        description: The most values to keep. 10 by default.
      - *where

  - name: seconds_since_last
    description: |
      Measure: seconds from the latest event of the window to `as_of`.
    arguments:
      - *where

  - name: seconds_since_first
    description: |
      Measure: seconds from the earliest event of the window to `as_of`.
    arguments:
      - *where

  - name: aggregate
    description: |
      Measure: any SQL aggregate. It joins each sample to every event of its window, so unlike the other
      measures it is slow on a key that has very many of both.

      {% raw %}
      ```sql
      {{ trainset.window_features(
          spine=ref('samples'), as_of='cutoff_at', events=ref('orders'), event_time='ordered_at', by='user_id',
          windows=['30d'],
          measures={'fading_revenue': trainset.aggregate('sum({0} * exp(-{age} / 604800))', 'amount', empty=0)}
      ) }}
      ```
      {% endraw %}
    arguments:
      - name: sql
        type: str
        description: The aggregate, with `{0}`, `{1}`, ... for the columns and `{age}` for the seconds from the event to `as_of`.
      - name: columns
        type: any
        description: A column or expression, or a list of them. Each is null on the events that `where` leaves out.
      - *where
      - name: empty
        type: any
        description: The value in place of null, as for an empty window.
