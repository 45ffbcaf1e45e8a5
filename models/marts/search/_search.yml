models:
  - name: search_sessions
    description: One row per search, with its session. A session ends when more than `session_gap` passes after the user's last search or click.
    columns:
      - {name: search_id, description: The search.}
      - {name: session_id, description: The same for all searches of a session. A search with no user is a session of its own.}
      - {name: session_started_at, description: The time of the session's first search or click.}

  - name: search_labels
    description: One row per search and item shown, with its label and the reason, if any, why it is not trained on.
    columns:
      - {name: search_id, description: "The search, by the id of its first page."}
      - {name: item_id, description: The result.}
      - {name: searched_at, description: The time of the search.}
      - {name: shown_at, description: The time of the page that first showed the item.}
      - {name: counted_at, description: "The time from which click features count the row: usually `shown_at`, and null for a bot."}
      - {name: position, description: The best position at which the search showed the item.}
      - {name: label, description: "0 if only shown or disliked; by default 1 for a dwell under 10 seconds, 2 under 30, else 3. `label_actions` can raise it."}
      - {name: effective_click, description: 1 if `label` is 2 or more.}
      - name: exclusion_reason
        description: The first that applies of `bot`, `unfinished`, `beyond_max_position`, `invalid_click_time`, `too_few_impressions` and `no_click`. Null for a row of the training set.

  - name: search_training_set
    description: |
      One row per search and item with no exclusion, with its label, its split by time, and features as of the search.
      Group by `search_id` to rank. `search_training_set_columns` says what each column means.

  - name: search_training_set_columns
    description: One row per column of `search_training_set`, with its role and its meaning.

  - name: search_scoring_set
    description: |
      One row per row of `trainset_candidates`, with the features of `search_training_set` and no label. Score each row,
      and sort by score within `search_id`. `search_training_set_columns` says what each feature means.
    columns:
      - {name: search_id, description: "The candidate's search, or a hash of its user, query and time. Its rows are one ranking group."}
      - {name: item_id, description: The item to score.}
      - {name: user_id, description: Who searches. Null for an anonymous visitor.}
      - {name: searched_at, description: "The time as of which the features are computed: the candidate's, or just after the end of the log."}
      - {name: query, description: "The query, as lower-cased tokens."}

  - name: search_funnel
    description: One row per log and cleaning rule. The impressions left after the last rule are the rows of the training set.
    columns:
      - {name: step, description: The order in which the rules apply.}
      - {name: log_name, description: "searches, clicks, impressions or actions."}
      - {name: rule, description: "The rule, or `logged` for the raw log."}
      - {name: rows_removed, description: Rows that the rule left out or merged.}
      - {name: rows_repaired, description: Rows that the rule changed and kept.}
      - {name: rows_left, description: Rows of that log after the rule.}
      - {name: description, description: The rows that the rule applies to.}

  - name: search_propensities
    description: One row per position, with the probability that it is examined, estimated from the training period. Built if `propensity_weights` is set.
    columns:
      - {name: position, description: A position of the training set.}
      - {name: propensity, description: "Relative to the first position, and at most 1. Null if the log has too little evidence."}
      - {name: evidence, description: The weighted clicks that compare this position with those above it. The estimate is noisy below about 100.}

  - name: search_feature_settings
    description: >
      A row for each setting that the sets were built with. `observed_until` and `action_types` hold what the data decided,
      so these rows, passed as vars, build the same sets from a longer log.
    columns:
      - {name: setting, description: "A var and the keys inside it, joined by dots, such as `trainset_search.session_gap`."}
      - {name: setting_value, description: "Its value, as JSON."}
      - {name: defines_features, description: Whether another value changes what a feature or the label means. `trainset deploy` pins these rows.}

  - name: search_distribution
    description: One row per dimension and value, with its share of the results in the whole log and in the training set.
    columns:
      - {name: dimension, description: "`label`, `query_category`, `query_frequency` (head, torso, tail) or `query_novelty` (new, known)."}
      - {name: training_share, description: Weighted by `sample_weight` if `reweight` is set.}
      - {name: stability_index, description: "Of the whole dimension. By custom, under 0.1 is stable and over 0.25 is a large shift."}
