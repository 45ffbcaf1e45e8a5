models:
  - name: churn_labels
    description: A row for each user who is a sample at a cutoff whose label window the log covers.
    columns:
      - &user_id
        name: user_id
        description: The user, as text.
      - &cutoff_at
        name: cutoff_at
        description: The moment of prediction, in UTC. Features see only what came before it.
      - &churned
        name: churned
        description: 1 if the user has no key event in the period from the cutoff, else 0.

  - name: churn_training_set
    description: The rows of `churn_labels` with a split and features. `churn_training_set_columns` describes each.
    data_tests:
      - trainset.one_row_per_sample:
          arguments: {key: [user_id, cutoff_at]}
      - trainset.enough_of_each_class:
          arguments: {label: churned, at_least: 1}
          config: {severity: warn}
    columns:
      - *user_id
      - *cutoff_at
      - *churned
      - name: split
        description: train, validation or test. In a split by time, null where the label window runs into a later split.
      - name: fold
        description: The cross-validation fold of a training row, from 0 to 4. A user's rows share one.

  - name: churn_scoring_set
    description: A row for each user who is a sample at `observed_until`, with the features of `churn_training_set`.
    data_tests:
      - trainset.one_row_per_sample:
          arguments: {key: user_id}
    columns:
      - *user_id
      - *cutoff_at

  - name: churn_latest_batch
    description: The rows of `churn_training_set` at its newest cutoff, for a model that is trained further each cycle.

  - name: churn_training_set_columns
    description: A row for each column of `churn_training_set`.
    columns:
      - name: column_name
        description: The column.
      - name: role
        description: id, label, split or feature.
      - name: description
        description: What it means, in words.
      - name: column_position
        description: Its place in the table, from 1.

  - name: churn_last_categories
    description: The category of each sample's latest event, for training and scoring rows alike. Join it to encode it your own way.
    columns:
      - *user_id
      - *cutoff_at
      - name: last_category
        description: Null where no earlier event has a category.

  - name: churn_cutoffs
    description: The cutoffs. Building it checks that the log covers their label windows with no outage.
    columns:
      - *cutoff_at
      - name: is_scoring
        description: True for the last, which is at `observed_until` and has no labels.

  - name: churn_funnel
    description: >
      What the pipeline leaves out on purpose, and how much of it. For each unit, the counts run from the log to the
      training set.
    columns:
      - name: step
        description: The order in which rules apply.
      - name: rule
        description: The rule's name.
      - name: rows
        description: How many it left out.
      - name: unit
        description: Whether they are events, users or samples.
      - name: description
        description: The rule in words.
      - name: rows_before
        description: How many of that unit reach the rule. For the first rule on events or users, those in the log.
      - name: rows_after
        description: rows_before less rows. For the last rule on users, those in `churn_training_set`.

  - name: churn_period_curve
    description: A row for each candidate period whose follow-up the log covers, with the share of lost users who came back.
    columns:
      - name: period_days
        description: The candidate period.
      - name: started_at
        description: The day on which all candidates start.
      - name: users
        description: Users with a key event in the lookback before the start.
      - name: lost_users
        description: Those of them with no key event for the period from the start.
      - name: returned_users
        description: Those of the lost with a key event in the follow-up time after the period.
      - name: return_rate
        description: returned_users / lost_users.

  - name: churn_period_choice
    description: A row for each method of choosing the churn period.
    columns:
      - name: method
        description: elbow, level or quantile; or setting, for a period that is set to a duration.
      - name: period_days
        description: The period that it picks, or null if it cannot tell.
      - name: is_chosen
        description: Whether the labels use this period.
      - name: note
        description: What was found, or why nothing was.
      - name: is_suggested
        description: Whether an automatic period takes this one.
      - name: lost_users
        description: From `churn_period_curve`, at the candidate nearest to the period, the users who would be labelled churned.
      - name: returned_users
        description: Those of them who came back within the follow-up time.
      - name: return_rate
        description: returned_users / lost_users.

  - name: churn_feature_settings
    description: >
      A row for each setting that the sets were built with. `period`, `cutoffs`, `observed_until` and `event_types` hold what
      the data decided, so these rows, passed as vars, build the same sets from a longer log.
    columns:
      - name: setting
        description: A var and the keys inside it, joined by dots, such as `trainset_churn.period`.
      - name: setting_value
        description: Its value, as JSON.
      - name: defines_features
        description: Whether another value changes what a feature or the label means. `trainset deploy` pins these rows.
