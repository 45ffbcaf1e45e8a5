macros:
  - name: compare_distributions
    description: |
      Does a sample look like the table that it stands for? One row for each `dimension` and `value`, with
      `reference_rows`, `sample_rows`, `reference_share`, `sample_share` and the dimension's `stability_index`:
      the sum over its values of (s − r) × ln(s / r), with shares of at least 0.0001 inside the logarithm.
      By custom, under 0.1 is stable and over 0.25 is a large shift.

      {% raw %}
      ```sql
      -- models/early_orders.sql
      select * from {{ ref('orders') }} where order_id < 50

      -- models/early_against_all.sql
      {{ trainset.compare_distributions(ref('early_orders'), ref('orders'), ['category', 'amount']) }}
      ```
      {% endraw %}
    arguments:
      - &sample {name: sample, type: relation, description: The rows that were kept.}
      - &reference {name: reference, type: relation, description: The rows that they should resemble.}
      - &dimensions
        name: dimensions
        type: any
        description: Columns of both, or a dict from name to SQL expression. Null is a value. A float column of a table or view is cut at the reference's deciles.
      - &weight {name: weight, type: str, description: A column of the sample that its shares are weighted by.}

  - name: reweight
    description: |
      Each row of the sample, with the `sample_weight` that gives every combination of the dimensions its share in
      the reference. The mean weight is 1. A combination that the sample lacks cannot be made up, and one that the
      reference lacks gets weight 0.

      {% raw %}
      ```sql
      -- models/large_orders.sql
      select * from {{ ref('orders') }} where amount > 50 or category = 'books'

      -- models/weighted_orders.sql
      {{ trainset.reweight(ref('large_orders'), ref('orders'), ['category']) }}
      ```
      {% endraw %}
    arguments:
      - *sample
      - *reference
      - *dimensions

  - name: test_stable_distribution
    description: |
      Generic test: fails for each dimension whose stability index (see `compare_distributions`) is over the threshold.

      ```yaml
      data_tests:
        - trainset.stable_distribution:
            arguments: {reference: "ref('orders')", dimensions: [category, amount], threshold: 0.1}
      ```
    arguments:
      - {name: model, type: relation, description: The tested model.}
      - *reference
      - *dimensions
      - {name: column_name, type: str, description: "The one dimension, where the test is on a column."}
      - {name: threshold, type: float, description: 0.25 by default.}
      - *weight
