models:
  - name: int_churn_events
    description: The events that have a user and a time.

  - name: int_churn_samples
    description: A row for each user and cutoff at which they are active and established, the scoring cutoff included.

  - name: int_churn_outcomes
    description: The samples whose label window is over, with the key events in it and when the first of them was known.

  - name: int_churn_event_types
    description: The event types that get counts of their own.

  - name: int_churn_days
    description: Each user's counts, sums and first and last times for each day, or for a shorter interval where a window does not end at midnight.

  - name: int_churn_new_items
    description: For each user and day, the items that they had for the first time. Summed, these are the different items of all time.

  - name: int_churn_history
    description: The features that come from a user's own events. Each row depends on its user and cutoff alone.

  - name: int_churn_category_rates
    description: For each sample, the smoothed churn rate of its last category, as it was known at the cutoff.
    config:
      # The rate is null until the first label window has closed.
      meta: {trainset_needs_history: [last_category_churn_rate]}

  - name: int_churn_profiles
    description: For each sample, the columns of `trainset_customers`, as of the cutoff if that input has versions.

  - name: int_churn_features
    description: All features of every sample. The training set and the scoring set are both rows of this view.

  - name: int_churn_splits
    description: The labels, with `split` and `fold`.
