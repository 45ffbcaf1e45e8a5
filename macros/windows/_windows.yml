macros:
  - name: window_features
    description: |
      Each spine row once, with a column `<measure>_<window>` for every measure and window.
      A window holds the events with `as_of - window <= event_time < as_of`. An empty window gives 0 for
      counts and sums, and null for the rest. A null key or `as_of` matches no event.

      {% raw %}
      ```sql
      {{ trainset.window_features(
          spine=ref('samples'), as_of='cutoff_at',
          events=ref('orders'), event_time='ordered_at',
          by='user_id',
          windows=['7d', '30d', 'all'],
          measures={
              'orders': trainset.count(),
              'refunds': trainset.count(where='amount < 0'),
              'revenue': trainset.sum('amount'),
          }
      ) }}
      ```
      {% endraw %}
    arguments:
      - &spine
        name: spine
        type: relation
        description: The table of samples.
      - &as_of
        name: as_of
        type: str
        description: The date or timestamp column of the spine that features look back from. A date is its midnight.
      - &events
        name: events
        type: relation
        description: The table of events. It may be the spine.
      - &event_time
        name: event_time
        type: str
        description: The date or timestamp column of the events. A date counts as the last microsecond of its day.
      - name: by
        type: any
        description: A column, a list of columns, or a dict from spine column to event column.
      - name: windows
        type: any
        description: A list of durations such as `'7d'`, `'all'`, `trainset.shifted` or `trainset.change`.
      - name: measures
        type: any
        description: A dict from name to measure.
      - &available_at
        name: available_at
        type: str
        description: A column of the events. An event counts only once this time is before `as_of` too, and never if it is null. A date counts as the end of its day.
      - &grain
        name: grain
        type: str
        description: A duration. `'1d'` moves `as_of` back to the start of its day, as a daily batch job would see it. Weeks start on Monday.
      - name: few_samples
        type: bool
        description: Say that no key has more than some dozens of samples. The result is the same and the SQL is shorter, but a key with many samples is then slow.
      - &loaded_at
        name: loaded_at
        type: str
        description: The column of the events that says when each row arrived. With `materialized='trainset_incremental'`, a run then writes only the rows that new events reach.
      - &append_only
        name: append_only
        type: bool
        description: With `loaded_at`, declares that events are never updated in place, so an incremental run reads only their times to find changes.

  - name: bin_counts
    description: |
      Each spine row once, with how often its bins were seen before it and how often they met each target.
      Columns are `<bin>_count_<window>` and `<bin>_<target>_<statistic>_<window>`; a cross is named
      `user_id_x_category`. A row whose bin is null counts 0 and gets the prior.

      {% raw %}
      ```sql
      {{ trainset.bin_counts(
          spine=ref('impressions'), as_of='shown_at',
          events=ref('impressions'), event_time='shown_at',
          bins=['user_id', 'item_id', 'category'],
          crosses=[['user_id', 'category']],
          targets={'click': trainset.outcome('clicked = 1', known_at='clicked_at')},
          windows=['1d', '7d', '30d']
      ) }}
      ```
      {% endraw %}
    arguments:
      - *spine
      - *as_of
      - *events
      - *event_time
      - &bins
        name: bins
        type: any
        description: A list of columns, or a dict from name to SQL expression.
      - &targets
        name: targets
        type: any
        description: A dict from name to SQL condition or `trainset.outcome`. Null counts as false.
      - &windows
        name: windows
        type: any
        description: A list of durations such as `'7d'`, `'all'` or `trainset.shifted`.
      - &crosses
        name: crosses
        type: any
        description: Lists of bins to combine, or a number. 2 means every pair, and 3 every pair and triple.
      - &statistics
        name: statistics
        type: any
        description: Any of `count`, `positives`, `rate` (the defaults), `negatives`, `woe` and `odds_ratio`.
      - &smoothing
        name: smoothing
        type: float
        description: How many events the prior is worth in a rate. 20 by default.
      - &prior
        name: prior
        type: any
        description: What a rate is smoothed toward. By default the target's rate over all earlier events; or a number; or a coarser bin or column, whose smoothed all-time rate then serves; or a dict from bin to one of these.
      - *available_at
      - *grain
      - *loaded_at
      - *append_only

  - name: serve_bin_counts
    description: |
      The serving form of `bin_counts`: one row for each value of one bin or cross, with the columns that a
      training row would have got at `as_of`. Pass training's arguments without `spine`. The row whose bin is null
      holds what an unseen value gets. With a coarser bin as prior, there is a row for each pair of the two.

      {% raw %}
      ```sql
      {{ trainset.serve_bin_counts(
          events=ref('impressions'), event_time='shown_at',
          bins=['user_id', 'item_id'], targets={'click': 'clicked = 1'}, windows=['7d', '30d'],
          bin='item_id'
      ) }}
      ```
      {% endraw %}
    arguments:
      - *events
      - *event_time
      - *bins
      - *targets
      - *windows
      - *crosses
      - *statistics
      - *smoothing
      - *prior
      - *available_at
      - *grain
      - name: bin
        type: str
        description: The bin or cross to serve, where there are several.
      - name: as_of
        type: str
        description: A time in UTC such as `'2024-03-01 12:00:00'`, or a SQL expression. Now, by default.

  - name: daily_tiles
    description: |
      One row for each key and day, with that day's measures. Its time is the day's last microsecond, so a sample
      sees only days that are over. Windows that start and end at midnight give the same sums over these rows as over the events, and read far fewer.

      {% raw %}
      ```sql
      {{ trainset.daily_tiles(
          events=ref('orders'), event_time='ordered_at', by='user_id',
          measures={'orders': trainset.count(), 'revenue': trainset.sum('amount')}
      ) }}
      ```
      {% endraw %}
    arguments:
      - *events
      - *event_time
      - name: by
        type: any
        description: A key column, or a list.
      - name: measures
        type: dict[str, any]
        description: A dict from name to `count`, `sum`, `min` or `max`.
      - name: available_at
        type: str
        description: When each event became known. A day's events get a row for each day on which some arrived, with that day's last microsecond.
      - name: grain
        type: str
        description: A duration that divides a day. With none, only events at the same time share a row.
      - *loaded_at
      - *append_only

  - name: outcome
    description: |
      A target of `bin_counts` that is known later than its event, as a click follows its impression.
    arguments:
      - name: condition
        type: str
        description: A SQL condition on the events.
      - name: known_at
        type: str
        description: A time column. The event counts as negative until this time is before `as_of`, and for good if it is null. A date counts as the end of its day.

  - name: shifted
    description: |
      A window that ends earlier than `as_of`. `trainset.shifted('7d', by='52w')` is named `7d_52w_ago`.
    arguments:
      - &window
        name: window
        type: str
        description: A duration, or `'all'`.
      - name: by
        type: str
        description: How far back the window is moved.
      - &name
        name: name
        type: str
        description: Replaces the generated name.

  - name: change
    description: |
      In the `windows` of `window_features`, compares a window with an earlier one. Each numeric measure gets
      `<measure>_<name>_change`, the difference, and `<measure>_<name>_growth`, the difference as a share of
      the earlier value's size (null where that is 0).

      {% raw %}
      ```sql
      {{ trainset.window_features(
          spine=ref('samples'), as_of='cutoff_at', events=ref('orders'), event_time='ordered_at', by='user_id',
          windows=['7d', trainset.change('7d'), trainset.change('4w', by='52w')],
          measures={'revenue': trainset.sum('amount')}
      ) }}
      ```
      {% endraw %}
    arguments:
      - *window
      - name: by
        type: str
        description: How far back the earlier window is. By default the window's own length, and the name is then `7d` rather than `7d_vs_52w`.
      - *name
