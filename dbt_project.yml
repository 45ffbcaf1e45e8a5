name: trainset
version: 0.1.0
config-version: 2
require-dbt-version: ">=1.12.0"
profile: trainset

test-paths: [tests/dbt]
clean-targets: [target, dbt_packages]

flags:
  send_anonymous_usage_stats: false
  validate_macro_args: true

models:
  trainset:
    +materialized: table
    intermediate:
      # Incremental models fingerprint the parents of these views: see docs/incremental.md.
      +meta: {trainset_passthrough: true}
