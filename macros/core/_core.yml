macros:
  - name: describe_columns
    description: |
      One row for each column of a training set: `column_name`, `role`, `description`, `column_position`,
      `is_group`, `time_window`, `is_position`, `is_propensity`, `label_kind` and `is_reference`.
      Name the model `<training set>_columns`, and the docs site and the Python
      companion read it. `split` and `fold` have the role `split`, and `sample_weight` has `weight`.
      A column that you do not name inherits what upstream models declare about it, so a second label is `other`.
      Failing that, it is a `feature` if it is a number or a boolean, and else `other`. A label with one value on
      all rows is an error.

      {% raw %}
      ```sql
      {{ trainset.describe_columns(
          ref('samples'), label='churned', id=['sample_id', 'user_id', 'cutoff_at'],
          descriptions={'churned': 'No order in the next 28 days.'}
      ) }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: The training set.}
      - {name: label, type: any, description: The label column or columns.}
      - {name: id, type: any, description: The columns that identify a row.}
      - {name: other, type: any, description: Columns that must not be used as features.}
      - {name: descriptions, type: any, description: A dict from column name to its meaning.}
      - {name: feature, type: any, description: Columns that are features although they would get the role `other`.}
      - {name: group, type: any, description: "The column whose rows are ranked against each other, or `false` to clear an inherited one."}
      - name: windows
        type: any
        description: A dict from column name to a duration or `'all'`. It is how far back a feature looks, or how long after its row's time a label is known.
      - name: position
        type: any
        description: The column with the position at which each row was shown, lowest first, or `false` to clear an inherited one. Its role is `other`.
      - name: propensity
        type: any
        description: |
          The column with the probability that each row was examined, or `false` to clear an inherited one. Its role is `other`.
          It declares that `sample_weight` already corrects for position, so a trainer must not correct for it again.
      - name: label_kind
        type: string
        description: Whether `label` holds `classes` or `numbers`. Without it, `trainset baseline` takes a label of three or more numeric values for numbers.
      - name: reference
        type: any
        description: The numeric features of the simple model that `trainset baseline` is compared with, or `false` to clear inherited ones.
