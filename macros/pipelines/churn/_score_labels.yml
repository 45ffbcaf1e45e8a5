macros:
  - name: churn_score_labels
    description: |
      The rows of a churn model's score log whose period is over, with `churned`, whatever day they were scored on.
      It reads the churn pipeline's log. [`trainset deploy`](deploy.md#performance) writes this call.
    arguments:
      - {name: scores, type: relation, description: "A score log with `user_id`, `cutoff_at` and `model_version`."}
      - {name: period, type: str, description: The period that the model was trained with.}
      - {name: key_event, type: str, description: The key event that it was trained with.}
      - {name: earlier_versions, type: "list[dict[str, any]]", description: "A dict of `versions`, `period` and `key_event` for the model versions that had another rule."}
