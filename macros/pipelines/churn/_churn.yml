macros:
  - name: churn_settings
    description: Part of the churn pipeline. The var `trainset_churn` over its defaults, checked.

  - name: churn_activity
    description: |
      Part of the churn pipeline. The select that stages `trainset_activity`, with `is_key_event`. It stops on a
      log that has no usable key event.

  - name: churn_plan
    description: |
      Part of the churn pipeline. `churn_settings` with what the data decides: `period` is a duration even where the
      setting is `auto`, and `columns` lists what the log has. Call it in a model of your own to follow the pipeline.

  - name: churn_features
    description: |
      Part of the churn pipeline. Its features, as a dict: `daily` and `custom_daily` for `daily_tiles`, `measures` and `windows` for `window_features` on those tiles,
      `columns` to select once the result has the pipeline's other measures too, and `descriptions` by column.
    arguments:
      - &plan
        name: plan
        type: any
        description: The result of `churn_plan`.
      - name: event_types
        type: relation
        description: The result of `churn_event_types`.

  - name: churn_event_types
    description: |
      Part of the churn pipeline. The event types that get counts of their own: those that the settings list, or
      the 30 most common before the first cutoff.
    arguments:
      - *plan
      - name: events
        type: relation
        description: The staged events.
      - name: cutoffs
        type: relation
        description: The result of `cutoff_schedule`.
