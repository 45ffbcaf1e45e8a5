models:
  - name: example_shop_diagram
    description: The simulated shop's tables and their links, as lines of text.

  - name: example_shop_samples
    description: Each customer at five cutoffs, split so that a customer's rows stay together.

  - name: example_shop_plan
    description: Every feature that the shop's tables yield, and what it means.

  - name: example_shop_features
    description: The samples with every feature of the plan, as known at each cutoff.

  - name: example_shop_selection
    description: Which features the training rows keep or drop, and why.

  - name: example_shop_training_set
    description: The samples with the 30 chosen features. The label says whether the customer orders in the next 30 days.
    data_tests:
      - trainset.one_row_per_sample:
          arguments: {key: [customer_id, cutoff_at]}
      - trainset.no_group_in_two_splits:
          arguments: {group: customer_id}

  - name: example_shop_training_set_columns
    description: The role and meaning of each column of `example_shop_training_set`.

  - name: example_shop_customers_to_score
    description: Every customer at the time of the newest order.

  - name: example_shop_scoring_set
    description: The customers to score, with the chosen features. No other feature is computed.
