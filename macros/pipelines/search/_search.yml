macros:
  - name: search_settings
    description: |
      The var `trainset_search` over its defaults, checked. It also holds its durations in seconds, such as `gap_seconds`,
      `observed_until_sql` (none unless a time is set) and `query_dimensions`, the traffic dimensions that are the same for all results of a search.

  - name: search_log
    description: "`read_input` for one of the logs, with `loaded_at`, which is required if `incremental` is set."
    arguments:
      - {name: name, type: str, description: The var that names the log.}
      - {name: required, type: any, description: "Its other required columns, with their kinds."}
      - {name: optional, type: any, description: Its other optional columns.}
      - {name: allow_null, type: bool, description: Whether a null var is an empty log.}

  - name: search_attributes
    description: |
      A step of the search pipeline, shared by training and scoring: each row with its item's columns and age, and its
      user's profile as `user_<column>`. Items and users with `valid_from` are read as of `searched_at`.
    arguments:
      - {name: rows, type: relation, description: "Rows with `item_id`, `user_id` and `searched_at`."}
      - &items {name: items, type: relation, description: "`int_search_items`."}
      - {name: users, type: relation, description: "`int_search_users`, if there is one."}
      - {name: logged_names, type: any, description: "The features that `rows` has from extra columns, whose names must not repeat."}

  - name: search_candidates
    description: |
      A step of the search pipeline: rows to score, in the shape of logged results. A missing `searched_at` is just
      after the end of the log, and a missing `search_id` is a hash of the user, query and time.
    arguments:
      - {name: candidates, type: relation, description: "`stg_search_candidates`."}
      - {name: requests, type: relation, description: "`int_search_requests`."}
      - {name: log_end, type: relation, description: "`int_search_log_end`."}
      - &actions {name: actions, type: relation, description: "`int_search_item_actions`, if there is one."}
      - {name: logged_columns, type: any, description: The extra columns of searches and impressions.}

  - name: search_context_features
    description: |
      A step of the search pipeline, shared by training and scoring: one row for each search of the spine, with its
      place in the session, its reformulation, and the click counts of its query, user and profile.
    arguments:
      - &spine {name: spine, type: relation, description: "Results or candidates, from `search_attributes`."}
      - &events {name: events, type: relation, description: "`int_search_events`."}
      - {name: sessions, type: relation, description: "`int_search_session_states`."}

  - name: search_history_features
    description: |
      A step of the search pipeline, shared by training and scoring: each spine row with its user's earlier actions and
      clicks on its item, and with all users' actions on the item.
    arguments:
      - *spine
      - *actions
      - *events

  - name: search_match_features
    description: |
      A step of the search pipeline, shared by training and scoring: each spine row with text relevance and clicks
      over expected clicks.
    arguments:
      - *spine
      - *items
      - {name: title_terms, type: relation, description: "`int_search_title_terms`."}
      - {name: expected_clicks, type: relation, description: "`int_search_expected_clicks`."}

  - name: search_click_features
    description: |
      The last feature step of the search pipeline, shared by training and scoring: each spine row with the click
      counts of its item, its category and the crosses, and with its search's context.
    arguments:
      - {name: spine, type: relation, description: The result of `search_match_features`.}
      - *events
      - {name: context, type: relation, description: The result of `search_context_features`.}

  - name: search_descriptions
    description: A dict from each column of the search training set to its meaning, for `describe_columns`.
    arguments:
      - *spine
      - *actions
