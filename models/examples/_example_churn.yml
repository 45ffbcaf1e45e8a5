models:
  - name: example_churn_training_rows
    description: The demo's churn training set, with each user's last category as text.

  - name: example_churn_scoring_rows
    description: The demo's churn scoring set, with the same column.

  - name: example_churn_state
    description: What `example_churn_recipe` learnt from the training rows.

  - name: example_churn_to_train
    description: The training set, imputed and standardised, with the category target-encoded out of fold.
    data_tests:
      - trainset.one_row_per_sample:
          arguments: {key: [user_id, cutoff_at]}
      - trainset.no_group_in_two_splits:
          arguments: {group: user_id}

  - name: example_churn_to_score
    description: The scoring set, under the transform that training got.
