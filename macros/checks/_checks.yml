macros:
  - name: test_one_row_per_sample
    description: |
      The generic test `trainset.one_row_per_sample`. Fails on each key that repeats or holds a null.

      ```yaml
      data_tests:
        - trainset.one_row_per_sample:
            arguments: {key: [user_id, cutoff_at]}
      ```
    arguments:
      - &model {name: model, type: relation, description: The tested model. dbt passes it.}
      - {name: key, type: any, description: The column or columns that identify a sample.}

  - name: test_no_group_in_two_splits
    description: |
      The generic test `trainset.no_group_in_two_splits`. Fails on each group that has rows in two splits.

      ```yaml
      data_tests:
        - trainset.no_group_in_two_splits:
            arguments: {group: user_id}
      ```
    arguments:
      - *model
      - {name: group, type: any, description: The column or columns of the group.}
      - &split {name: split, type: str, description: "The column to compare. `fold` checks the folds instead."}

  - name: test_no_row_in_two_splits
    description: |
      The generic test `trainset.no_row_in_two_splits`. Fails on each set of values that occurs in two splits.

      ```yaml
      data_tests:
        - trainset.no_row_in_two_splits:
            arguments: {ignore: sample_id}
      ```
    arguments:
      - *model
      - {name: columns, type: any, description: "The columns to compare. By default, all but `ignore` and those that splitting and sampling add."}
      - {name: ignore, type: any, description: "Columns that differ even between copies, such as an id."}
      - *split

  - name: test_splits_ordered_in_time
    description: |
      The generic test `trainset.splits_ordered_in_time`. Fails unless train ends before validation starts, and
      both end before test starts.

      ```yaml
      data_tests:
        - trainset.splits_ordered_in_time:
            arguments: {time: cutoff_at, gap: 28d}
      ```
    arguments:
      - *model
      - {name: time, type: str, description: A date or timestamp column.}
      - {name: gap, type: str, description: "The least time between two splits, such as the label's window."}

  - name: test_enough_of_each_class
    description: |
      The generic test `trainset.enough_of_each_class`. Fails on each split that has too few rows of some class,
      and where the label has fewer than two classes.

      ```yaml
      data_tests:
        - trainset.enough_of_each_class:
            arguments: {label: churned, at_least: 30}
      ```
    arguments:
      - *model
      - {name: label, type: str, description: The label column. Null is not a class.}
      - {name: at_least, type: int, description: The fewest rows that pass. The default is 10.}
      - {name: splits, type: any, description: "The splits that must exist. By default, train, validation and test."}
