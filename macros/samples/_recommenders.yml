macros:
  - name: sample_negatives
    description: |
      Each row of a log of positives, and `negatives` rows with other items. A negative's item has a row before that time,
      and the user has none of it at or before that time. Adds `group_id`, which a positive shares with its negatives, the label,
      and `sample_weight`: 1 / the probability of being drawn. `split` and `fold` are copied where the log has them.

      {% raw %}
      ```sql
      {{ trainset.sample_negatives(
          ref('impressions'), user='user_id', item='item_id', time='shown_at', negatives=1, strategy='popularity'
      ) }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: A table or view with a row for each interaction.}
      - {name: user, type: str, description: The column of the user. A null is an error.}
      - {name: item, type: str, description: The column of the item. A null is an error.}
      - {name: time, type: str, description: A date or timestamp column. A null is an error.}
      - {name: negatives, type: int, description: "The distinct items to draw for each positive, from 1 to 1,000. The default is 4."}
      - {name: strategy, type: str, description: "`'uniform'`, the default, or `'popularity'`: in proportion to an item's rows before that time."}
      - {name: keep, type: any, description: "Further columns to copy to the negatives. They must describe the user or the occasion, and not the item."}
      - {name: where, type: str, description: "A SQL condition for the rows that become samples. The other rows still count as history."}
      - {name: label, type: str, description: "The name of the new label column, which is 1 or 0. The default is `'label'`."}
      - {name: seed, type: int, description: Another seed gives another draw. The default is 0.}

  - name: recall_at_k
    description: |
      A row for each `k`, with `recall`, the mean share of a group's relevant rows that are among its `k` highest scores, and
      `group_count`. Groups with no relevant row are not counted. Tied scores count as the mean over all their orders.

      {% raw %}
      ```sql
      {{ trainset.recall_at_k(ref('impressions'), group='user_id', label='clicked', score='item_id', k=[1, 3]) }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: The scored candidates.}
      - {name: group, type: any, description: The column or columns whose rows are ranked against each other.}
      - {name: label, type: str, description: A row is relevant if this is above 0 or true.}
      - {name: score, type: str, description: A numeric column or expression. Null and NaN rank last.}
      - {name: k, type: any, description: A number or a list. The default is 10.}
      - {name: by, type: any, description: "Columns, such as `split`, to report separately by."}
