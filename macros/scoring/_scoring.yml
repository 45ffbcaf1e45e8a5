macros:
  - name: score_trees
    description: |
      Scores each row of `data` with a tree ensemble, and gives its ids, its score and `model_version`.
      [`trainset deploy`](deploy.md) writes this call from a LightGBM or XGBoost model.

      {% raw %}
      ```sql
      {{ trainset.score_trees(
          ref('orders'), id='order_id', model_version='v1', link='sigmoid', classes=[0, 1],
          inputs={'f0': 'amount', 'f1': {'column': 'category', 'categories': ['books', "men's"]}},
          margins=[{'intercept': -0.5, 'trees': [
              'case when f0 <= 2.05e1 then -0.25e0 when f1 = 0 then 0.5e0 else 0.125e0 end',
              'case when not (f1 between 0 and 1) then 0.75e0 else -1.5e-05 end',
          ]}]
      ) }}
      ```

      With three classes, a 32-bit sum, and zero as a missing value:

      ```sql
      {{ trainset.score_trees(
          ref('orders'), id='order_id', model_version='v2', link='softmax', classes=['high', 'low', 'middle'],
          float32=true, inputs={'f0': {'column': 'amount', 'missing': 0.0}},
          margins=[
              {'trees': ['case when f0 > 60e0 then 2e0 else -1e0 end']},
              {'trees': ['case when f0 <= 20e0 then 2e0 else -1e0 end']},
              {'intercept': 0.5, 'trees': ['0.25e0']},
          ]
      ) }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: The rows to score.}
      - &id {name: id, type: any, description: The column or columns that identify a row.}
      - name: inputs
        type: dict[str, any]
        description: >
          For each name that the trees use, a column, or a dict with `column` and optionally `categories` and `missing`.
          With `categories`, the input is the value's index in that list. Null, NaN, the value `missing` and any other
          category become null.
      - name: margins
        type: list[dict[str, any]]
        description: For each raw output, `trees` (SQL over the inputs) and optionally `intercept` and `scale`. The output is (intercept + trees) × scale.
      - {name: model_version, type: str, description: The text of the column `model_version`.}
      - {name: link, type: str, description: "What turns a margin into a score: `identity`, `sigmoid`, `softmax`, `exp`, `softplus`, `signed_square` or `step`."}
      - name: classes
        type: list[any]
        description: >
          With none, the score is `prediction`. With two, it is the `probability` of the second. With more, `prediction`
          is the most likely class, and `probability_0`, `probability_1`, … follow.
      - {name: float32, type: bool, description: "Add the trees in 32 bits, as XGBoost does, for up to 300 trees on an engine that has that type."}

  - name: check_pins
    description: |
      Declares what a deployed model was trained with, so that upstream models keep it, and fails the calling model's
      build if it has changed. It renders nothing. [`trainset deploy`](deploy.md#pins) writes this call.
    arguments:
      - {name: pins, type: "dict[str, any]", description: "For the unique id of each pinned model, its settings, the rule of its label, or the checksum of its rows."}

  - name: score_log
    description: |
      The rows of `scores` that the calling model does not hold yet, with `scored_at`. It makes that model incremental
      and exempt from `--full-refresh`, so its rows are only added.

      {% raw %}
      ```sql
      -- models/order_scores.sql
      select order_id, amount / 1000 as probability, 'v1' as model_version from {{ ref('orders') }}

      -- models/order_score_log.sql
      select order_id, probability, model_version
      from ({{ trainset.score_log(ref('order_scores'), id='order_id') }}) as logged
      ```
      {% endraw %}
    arguments:
      - {name: scores, type: relation, description: "The ids, the score columns and `model_version`."}
      - *id

  - name: label_scores
    description: |
      The rows of `scores` whose label is known, with that label. Null ids match each other, and a date matches its
      midnight. Two different labels for the same ids are an error.

      {% raw %}
      ```sql
      -- models/order_scores.sql
      select order_id, amount / 1000 as probability, 'v1' as model_version from {{ ref('orders') }}

      -- models/order_labels.sql
      select order_id, case when category = 'books' then 1 else 0 end as is_returned from {{ ref('orders') }}

      -- models/order_score_labels.sql
      {{ trainset.label_scores(ref('order_scores'), ref('order_labels'), id='order_id', label='is_returned') }}
      ```
      {% endraw %}
    arguments:
      - {name: scores, type: relation, description: A score log.}
      - {name: labels, type: relation, description: The ids and the label. A null label is not known yet.}
      - *id
      - &label {name: label, type: str, description: The column of the label.}
      - {name: where, type: str, description: A SQL condition on `labels`.}

  - name: window_score_labels
    description: |
      The rows of `scores` whose label window is over, with the label that the model `labels` would give them, whatever
      time they were scored at. That model calls `make_labels`, `window_labels` or `churn_by_window`.
      [`trainset deploy`](deploy.md#where-the-labels-come-from) writes this call.
    arguments:
      - {name: scores, type: relation, description: A score log with the keys and the time of the label's samples.}
      - {name: events, type: relation, description: The events that `labels` reads.}
      - {name: labels, type: relation, description: The model that computes the label for training.}
      - *label

  - name: score_performance
    description: |
      One row for each `time` and `model_version`, with `row_count` and the [metrics](deploy.md#performance) that suit
      the label.

      {% raw %}
      ```sql
      -- models/ranked_orders.sql
      select
          user_id, ordered_at, 'v1' as model_version, amount / 7 as prediction,
          case when category = 'books' then 2 else 0 end as grade
      from {{ ref('orders') }}

      -- models/ranking_performance.sql
      {{ trainset.score_performance(ref('ranked_orders'), label='grade', time='ordered_at', grain='4w', group='user_id') }}

      -- models/regression_performance.sql
      {{ trainset.score_performance(ref('ranked_orders'), label='grade', time='ordered_at', grain='4w') }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: "Rows of a score log, with their labels."}
      - *label
      - {name: time, type: str, description: The column of the scoring time.}
      - {name: classes, type: "list[any]", description: "The label's classes, as in `score_trees`. Leave it out for a number."}
      - {name: group, type: str, description: The column whose rows are ranked against each other.}
      - {name: grain, type: str, description: "A duration, such as `1d`, that times are rounded down to."}
      - {name: skip_versions, type: "list[str]", description: Model versions to leave out.}
