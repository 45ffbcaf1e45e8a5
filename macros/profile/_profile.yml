macros:
  - name: profile
    description: |
      One row for each column of the data. All figures are exact.

      | Columns | Meaning |
      |---|---|
      | `column_name`, `column_position`, `data_type`, `kind` | `kind` is integer, float, boolean, text, date, timestamp, list or other |
      | `row_count`, `null_count`, `distinct_count` | null is not a distinct value |
      | `mean`, `stddev`, `minimum`, `p05`, `p25`, `median`, `p75`, `p95`, `maximum` | of finite numbers, with the sample deviation and linear quantiles; a list counts as its length; null for other kinds |
      | `top_1`, `top_1_count`, `top_2`, ... | the most frequent values, as text; a number must occur twice |

      {% raw %}
      ```sql
      {{ trainset.profile(ref('orders')) }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: A table or view.}
      - {name: columns, type: any, description: "The columns to describe. By default, all."}
      - {name: top, type: int, description: How many frequent values to list. The default is 5.}
