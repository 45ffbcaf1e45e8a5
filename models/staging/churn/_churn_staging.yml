models:
  - name: stg_churn_activity
    description: |
      Every row of `trainset_activity`, under trainset's column names and types, with `is_key_event`. Optional
      columns are here only if the input has them.

  - name: stg_churn_customers
    description: Every row of `trainset_customers`, with its profile columns, and `valid_from` and `valid_to` if it has them.
    config: {meta: {trainset_static: true}}
