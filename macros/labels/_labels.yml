macros:
  - name: make_labels
    description: |
      A row for each entity and cutoff, with a label for each measure over `[cutoff, cutoff + horizon)`.
      It is `cutoff_schedule`, `active_samples` and `window_labels` in one query.

      {% raw %}
      ```sql
      {{ trainset.make_labels(
          events=ref('orders'), event_time='ordered_at', by='user_id',
          horizon='14d', cutoffs=2, lookback='30d',
          measures={'revenue': trainset.sum('amount'), 'buys_books': trainset.happens("category = 'books'")}
      ) }}
      ```
      {% endraw %}
    arguments:
      - &events
        name: events
        type: relation
        description: The table of events.
      - &event_time
        name: event_time
        type: str
        description: The date or timestamp column of the events.
      - &by
        name: by
        type: any
        description: The column, or list of columns, that names an entity. An event with a null in one belongs to none.
      - &horizon
        name: horizon
        type: str
        description: The length of the label window, such as `'28d'`.
      - &measures
        name: measures
        type: any
        description: A dict from label name to any measure of `window_features`. `seconds_since_*` count back from the window's end.
      - &cutoffs
        name: cutoffs
        type: any
        description: How many cutoffs, ending with the latest that has a full window (6 by default); or a list of dates; or `{'from':` a date`}`.
      - &every
        name: every
        type: str
        description: The time between cutoffs. The length of the label window by default.
      - &gap
        name: gap
        type: str
        description: A delay between the cutoff and the start of the label window, such as the time it takes to act on a prediction.
      - &key_event
        name: key_event
        type: str
        description: A SQL condition for the events that show an entity to be active. Every event by default.
      - &lookback
        name: lookback
        type: str
        description: An entity is a sample only with a key event in this long before the cutoff. A duration, or `'all'`.
      - &min_tenure
        name: min_tenure
        type: str
        description: Its first event must be at least this long before the cutoff.
      - &min_activity
        name: min_activity
        type: float
        description: It must have at least this many key events before the cutoff, or this much of `activity`.
      - &activity
        name: activity
        type: str
        description: A numeric column or expression that `min_activity` sums over key events, instead of counting them.
      - &available_at
        name: available_at
        type: str
        description: When each event became known. It limits who is a sample, never the label.
      - &observed_until
        name: observed_until
        type: any
        description: >
          The end of the complete log, such as `'2024-03-01'`. By default the midnight (UTC) at or before the newest event
          that is not an outlier. `'end_of_last_day'` declares that event's day complete.
      - &max_silence
        name: max_silence
        type: str
        description: A longer gap in the whole log, from the first cutoff on, fails the query. By default half the horizon, and at least 3 days.

  - name: happens
    description: |
      Measure: 1 if the window has an event, else 0.
    arguments:
      - name: where
        type: str
        description: A SQL condition that the event must meet.

  - name: window_labels
    description: |
      Labels for samples of your own: the spine's rows, with a column for each measure over
      `[as_of + gap, as_of + gap + horizon)`. A row is left out if its window ends after `observed_until`, or if
      its key or `as_of` is null.

      {% raw %}
      ```sql
      {{ trainset.window_labels(
          spine=ref('orders'), as_of='ordered_at', events=ref('orders'), event_time='ordered_at', by='user_id',
          gap='1s', horizon='7d', measures={'orders_again': trainset.happens()}
      ) }}
      ```
      {% endraw %}
    arguments:
      - name: spine
        type: relation
        description: The table of samples.
      - name: as_of
        type: str
        description: The date or timestamp column of the spine. An event at this very time is inside the label window.
      - *events
      - *event_time
      - name: by
        type: any
        description: A column, a list of columns, or a dict from spine column to event column.
      - *horizon
      - *measures
      - *gap
      - *observed_until
      - *max_silence
      - name: keep_unobserved
        type: bool
        description: Keep the rows that would be left out, with null labels. They are the rows to score.
      - name: few_samples
        type: bool
        description: As in `window_features`.

  - name: cutoff_schedule
    description: |
      A row `cutoff_at`, `is_scoring` for each cutoff whose label window the log covers. A listed cutoff that it
      does not cover is an error.

      {% raw %}
      ```sql
      {{ trainset.cutoff_schedule(ref('orders'), 'ordered_at', horizon='14d', cutoffs={'from': '2024-01-15'}, every='7d') }}
      ```
      {% endraw %}
    arguments:
      - *events
      - *event_time
      - *horizon
      - *cutoffs
      - *every
      - *observed_until
      - *max_silence
      - name: scoring
        type: bool
        description: Add one more cutoff, at `observed_until`, with `is_scoring` true.

  - name: active_samples
    description: |
      A row for each entity and each cutoff at which it was active and established, judged by earlier events alone.
      Columns: `by`, `cutoff_at`, `first_event_at`, `last_event_at`, `last_key_event_at`, and `after_last_key_event_at`,
      which is the `as_of` for features that are measured back from the last key event and include it.

      {% raw %}
      ```sql
      {{ trainset.active_samples(
          cutoffs=ref('samples'), events=ref('orders'), event_time='ordered_at', by='user_id',
          lookback='14d', activity='amount', min_activity=100
      ) }}
      ```
      {% endraw %}
    arguments:
      - name: cutoffs
        type: relation
        description: A table with a column `cutoff_at`, such as one from `cutoff_schedule`.
      - *events
      - *event_time
      - *by
      - *key_event
      - *lookback
      - *min_tenure
      - *min_activity
      - *activity
      - *available_at

  - name: split_by_cutoff
    description: |
      Adds `split` and `fold` to samples on a schedule. The last cutoff tests. The last whose label window closes
      by then validates, and those whose windows close by that one train. Rows in between get a null `split`.

      {% raw %}
      ```sql
      {{ trainset.split_by_cutoff(ref('samples'), as_of='cutoff_at', horizon='7d', group='user_id') }}
      ```
      {% endraw %}
    arguments:
      - name: data
        type: relation
        description: The table of labelled samples.
      - name: as_of
        type: str
        description: Its cutoff column.
      - name: horizon
        type: str
        description: The time from a cutoff to the end of its label window.
      - name: group
        type: any
        description: The column or columns whose training rows share a fold.
      - name: folds
        type: int
        description: The number of folds. 5 by default.
      - name: seed
        type: int
        description: Changes the folds.

  - name: churn_by_window
    description: |
      A row for each active entity and cutoff: `by`, `cutoff_at`, `after_last_key_event_at`, and `churned`, which
      is 1 if there is no key event in `[cutoff, cutoff + period)`.

      {% raw %}
      ```sql
      {{ trainset.churn_by_window(
          events=ref('orders'), event_time='ordered_at', by='user_id', period='7d', key_event='amount >= 80', cutoffs=4
      ) }}
      ```
      {% endraw %}
    arguments:
      - *events
      - *event_time
      - *by
      - &period
        name: period
        type: str
        description: The silence that means churn. `'28d'` by default.
      - *key_event
      - *cutoffs
      - *every
      - *lookback
      - *min_tenure
      - *min_activity
      - *activity
      - *available_at
      - *observed_until
      - &churn_silence
        name: max_silence
        type: str
        description: A longer gap in the whole log, from the first cutoff on, fails the query. Half the period by default.

  - name: churn_by_contract
    description: |
      A row for each entity and cutoff at which it has a contract in force: `by`, `cutoff_at`, and `churned`, which is 1 if
      it has none in force `period` plus `grace` later. A contract is in force at a time if `starts_at < time <= ends_at`.

      {% raw %}
      ```sql
      {{ trainset.churn_by_contract(
          ref('plans_snapshot'), by='user_id', starts_at='dbt_valid_from', ends_at='dbt_valid_to',
          period='7d', grace='3d', cutoffs=2, observed_until='2024-03-01'
      ) }}
      ```
      {% endraw %}
    arguments:
      - name: contracts
        type: relation
        description: A table or view with a row for each contract. A renewal is another row, or a later end.
      - *by
      - name: starts_at
        type: str
        description: The date or timestamp column at which a contract starts.
      - name: ends_at
        type: str
        description: The column at which it ends, which may be in the future. A date is the last day in force. Null or the year 9999 is an open end.
      - name: period
        type: str
        description: How far ahead to predict. `'28d'` by default.
      - name: grace
        type: str
        description: The further time after the period in which a renewal may start.
      - name: max_gap
        type: str
        description: A lapse between two contracts that is at most this long is never churn. Each label waits this much longer.
      - *cutoffs
      - name: every
        type: str
        description: The time between cutoffs. By default `period` + `grace` + `max_gap`.
      - name: observed_until
        type: any
        description: The time up to which `contracts` is complete. By default the end of the log `events`, or else of `available_at`.
      - name: events
        type: relation
        description: A log that is loaded with the contracts, such as usage or payments. By default `contracts`, if `event_time` is given.
      - name: event_time
        type: str
        description: The date or timestamp column of `events`. Its values must not be in the future.
      - name: available_at
        type: str
        description: The column that says when a contract was recorded. It makes an entity a sample only after that, and never if it is null.
      - name: end_known_at
        type: str
        description: The column that says when the end was recorded. Until then the contract looks open. Null means that it was known from the start.
      - name: max_delay
        type: str
        description: How long each label waits for late records. By default the longest delay that `available_at` and `end_known_at` show.
      - name: scoring
        type: bool
        description: Add the samples at `observed_until`, with a null label.

  - name: churn_by_anchor
    description: |
      Who had churned by an anchor date: `by`, `anchor_at`, `days_silent` since the last key event, and `churned`,
      which is 1 if that is more than `period`. The period before the anchor decides the label, so take features
      as of `cutoff_at`, where it opens, or `after_last_key_event_at`, the last key event before that. An entity
      with no key event before `cutoff_at` is too new to have churned, and has no row.

      {% raw %}
      ```sql
      {{ trainset.churn_by_anchor(
          events=ref('orders'), event_time='ordered_at', by='user_id', period='7d', key_event='amount >= 80',
          anchors=['2024-02-15']
      ) }}
      ```
      {% endraw %}
    arguments:
      - *events
      - *event_time
      - *by
      - *period
      - *key_event
      - name: anchors
        type: any
        description: How many anchors, ending at `observed_until` (1 by default); or a list of dates; or `{'from':` a date`}`.
      - *every
      - *lookback
      - *min_tenure
      - *min_activity
      - *activity
      - *available_at
      - *observed_until
      - *churn_silence

  - name: return_curve
    description: |
      A row for each candidate churn period: `period_days`, `started_at`, `users` (active before the start),
      `lost_users` (of them, silent for the period from the start), `returned_users` (of those, back within
      `follow_up` of its end) and `return_rate`. A candidate whose follow-up the log does not cover has no row.

      {% raw %}
      ```sql
      {{ trainset.return_curve(ref('orders'), 'ordered_at', by='user_id', periods='14d', follow_up='7d') }}
      ```
      {% endraw %}
    arguments:
      - *events
      - *event_time
      - *by
      - *key_event
      - name: periods
        type: any
        description: A list of durations in whole days, or one, which stands for every day up to it. `'90d'` by default.
      - name: follow_up
        type: str
        description: The time that lost users get to come back in. `'28d'` by default.
      - name: lookback
        type: str
        description: The users are those with a key event in this long before the start. `'56d'` by default, or `'all'`.
      - name: start
        type: any
        description: The day all periods start on. By default the latest that fits the longest, but at least a quarter of the way into the log.
      - *observed_until
      - name: max_silence
        type: str
        description: A longer gap in the whole log, from the start on, fails the query. Half the follow-up by default.

  - name: choose_period
    description: |
      A row for each way to choose a churn period: `method`, `period_days` (null where it cannot tell),
      `is_chosen` and `note`. `elbow` is the bend of the return curve, `level` is where the curve first falls to a
      level, and `quantile` is a quantile of the gap between each user's last two days with a key event.
      `lost_users`, `returned_users` and `return_rate` are those of the curve at the nearest candidate, and the note states them.

      {% raw %}
      ```sql
      -- models/curve.sql
      {{ trainset.return_curve(ref('orders'), 'ordered_at', by='user_id', periods='14d', follow_up='7d') }}

      -- models/choice.sql
      {{ trainset.choose_period(ref('curve'), ref('orders'), 'ordered_at', by='user_id') }}
      ```
      {% endraw %}
    arguments:
      - name: curve
        type: relation
        description: The result of `return_curve`.
      - *events
      - *event_time
      - *by
      - *key_event
      - name: quantile
        type: float
        description: The share of users whose last gap is at most the period. 0.9 by default.
      - name: level
        type: float
        description: The return rate that counts as gone. 0.1 by default.
      - name: method
        type: str
        description: The method to mark as chosen. `'auto'` takes the first of elbow, level and quantile that finds a period, and none if the curve is empty.
      - *observed_until

  - name: click_label
    description: |
      An expression: the graded label of a result. It is 0 if only shown or disliked, 1 for a dwell under 10 seconds,
      2 under 30, and else 3.

      {% raw %}
      ```sql
      select {{ trainset.click_label('mod(impression_id, 60)', clicked='clicked = 1') }} as label
      from {{ ref('impressions') }}
      ```
      {% endraw %}
    arguments:
      - &dwell {name: dwell, type: str, description: "A column or expression: seconds spent on the result."}
      - &clicked
        name: clicked
        type: str
        description: A SQL condition. With it, a click whose dwell is null counts as long, since the user never came back. Without it, a null dwell means no click.
      - &disliked {name: disliked, type: str, description: A SQL condition. Null counts as false.}
      - {name: thresholds, type: any, description: "The rising dwells at which labels 2, 3, ... begin. `[10, 30]` by default."}

  - name: effective_click
    description: |
      An expression: 1 for a click that was neither a quick bounce nor disliked, else 0.

      {% raw %}
      ```sql
      select {{ trainset.effective_click('mod(impression_id, 60)', clicked='clicked = 1', min_dwell=5) }} as label
      from {{ ref('impressions') }}
      ```
      {% endraw %}
    arguments:
      - *dwell
      - *clicked
      - *disliked
      - {name: min_dwell, type: float, description: A shorter dwell is a bounce. 10 seconds by default.}

  - name: watch_label
    description: |
      An expression: 1 if enough of a video was played, by share **or** by time, else 0. Share alone favours short
      videos, and time alone long ones. Where the duration is null or 0, time alone decides.

      {% raw %}
      ```sql
      select {{ trainset.watch_label('amount', duration='40') }} as watched from {{ ref('orders') }}
      ```
      {% endraw %}
    arguments:
      - {name: played, type: str, description: "A column or expression: seconds played. Null gives 0."}
      - {name: duration, type: str, description: "A column or expression: the video's length in seconds."}
      - {name: min_share, type: float, description: 0.5 by default.}
      - {name: min_seconds, type: float, description: 30 by default.}
