models:
  - {name: stg_search_searches, description: "Each row of `trainset_searches`, under our names and types."}
  - name: stg_search_impressions
    description: Each row of `trainset_impressions`, under our names and types. A row takes its time from its search.
    config: {meta: {trainset_static: true, trainset_logged_with_samples: true}}
  - {name: stg_search_clicks, description: "Each row of `trainset_clicks`, under our names and types."}
  - {name: stg_search_actions, description: "Each row of `trainset_actions`, under our names and types."}
  - name: stg_search_items
    description: Each row of `trainset_items`, under our names and types. It is static unless it has `valid_from`.
    config: &static {meta: {trainset_static: true, trainset_version_time: valid_from}}
  - {name: stg_search_users, description: "Each row of `trainset_users`, with its profile columns.", config: *static}
  - {name: stg_search_candidates, description: "Each row of `trainset_candidates`, the results to score."}
