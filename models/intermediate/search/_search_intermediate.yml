models:
  - name: int_search_searches
    description: |
      One row per logged search id, with `is_bot` and `counted_at`, the time from which click features count it.
      `retracted_at` is the time at which a later search identifies its user as a bot. `actor`
      is whose session it is in: the user or, with no user, the search itself.
  - name: int_search_pages
    description: |
      One row per logged search id, as `page_id` and `shown_at`, with its query as tokens. `search_id` and `searched_at`
      are those of the first page of its search. It has the other columns of `int_search_searches` too.
  - name: int_search_clicks
    description: Every logged click, with the `problem` for which it labels nothing, if any. `clicked_at` is `logged_at` corrected for clock skew.
  - name: int_search_actions
    description: Every search, further page and click that is part of a session.
  - name: int_search_dwells
    description: Every click that labels a result, with the grade of its logged or inferred dwell and the time from which it is known to be long.
  - name: int_search_log_end
    description: One row, with `observed_until`, the end of the complete log.
  - name: int_search_outcomes
    description: One row per clicked result, with its label and the times from which its click and its long click are known.
  - name: int_search_requests
    description: One row per search, with its query as lower-cased tokens.
  - name: int_search_session_states
    description: One row per user and time of action, with the session's totals and last query up to and including it.
  - name: int_search_items
    description: One row per item that is listed or was shown, with the time of its first showing. With history, one row per item and time of change.
  - name: int_search_users
    description: One row per user with a profile. With history, one row per user and time of change.
  - name: int_search_title_terms
    description: One row per title of an item and different token in it.
  - name: int_search_item_actions
    description: Every row of `trainset_actions` that has an item and a time and is no bot's.
  - name: int_search_label_actions
    description: One row per result that one of `label_actions` followed in its session, with the highest label that they give.
  - name: int_search_logged_features
    description: One row per search and item shown, with the features of the extra columns of searches and impressions.
  - name: int_search_events
    description: Every result shown to a user who is no bot, with its bins and outcomes. Click features count these rows from `counted_at`.
  - name: int_search_expected_clicks
    description: Every result shown after the log's first hour, with the click rate that its position had before that hour.
  - name: int_search_sample_history
    description: The rows of `int_search_events`, with the features of earlier actions.
  - name: int_search_samples
    description: The results to train on, with nothing that is known only after their search. The spine of the training features.
  - name: int_search_sample_context
    description: One row per search to train on, with its session, query and user features.
  - name: int_search_sample_matches
    description: The results to train on, with text relevance and clicks over expected clicks.
  - name: int_search_sample_features
    description: The results to train on, with every feature. Built only if `incremental` is set.
  - name: int_search_candidates
    description: The results to score, in the shape of `int_search_samples`. The spine of the scoring features.
  - name: int_search_candidate_history
    description: The results to score, with the features of earlier actions.
  - name: int_search_candidate_context
    description: One row per search to score, with its session, query and user features.
  - name: int_search_candidate_matches
    description: The results to score, with text relevance and clicks over expected clicks.
  - name: int_search_splits
    description: One row per search to train on, with its split, by time, and its fold. Both are null in the gap before a split.
  - name: int_search_position_pairs
    description: One row per ordered pair of positions at which one query showed one item in the training period, with its weighted clicks.
  - name: int_search_propensity_weights
    description: One row per row of the training set, with its logged or estimated propensity and its search's clipped inverse-propensity weight.
  - name: int_search_traffic
    description: Every result shown to a user who is no bot, with the dimensions on which the training set is compared with the log.
    config: {materialized: view}
  - name: int_search_kept_traffic
    description: The rows of `int_search_traffic` that are in the training set, with `sample_weight` if `reweight` is set.
    config: {materialized: view}
