macros:
  - name: recipe
    description: |
      A list of steps, to pass to `fit` and `apply`. Each step is fitted on the output of those before it.

      {% raw %}
      ```sql
      {% macro customer_recipe() %}
          {{ return(trainset.recipe(target='churned', steps=[
              trainset.impute(['age', 'spend'], strategy='median'),
              trainset.standardize(['age', 'spend']),
              trainset.target_encode('country', smoothing=20),
          ])) }}
      {% endmacro %}

      -- models/customer_state.sql
      {{ trainset.fit(customer_recipe(), ref('customers_split')) }}

      -- models/customer_features.sql
      {{ trainset.apply(customer_recipe(), ref('customers_split'), ref('customer_state')) }}

      -- models/customers_to_score.sql
      {{ trainset.apply(customer_recipe(), ref('new_customers'), ref('customer_state'), scoring=true) }}
      ```
      {% endraw %}
    arguments:
      - {name: steps, type: any, description: The list of steps.}
      - {name: target, type: str, description: The label column. Steps that learn from the label need it.}
      - {name: split, type: str, description: "The column that is `'train'` on training rows. `none` makes every row a training row."}
      - {name: fold, type: str, description: The column that holds a training row's fold. Steps that encode or group by the target need it.}
      - {name: weight, type: str, description: "The column that weights rows in steps that use the target. By default `sample_weight`, if there is one. Only the ratios between weights matter."}
      - {name: id, type: any, description: "A column or a list of columns that no selector picks, such as keys."}

  - name: fit
    description: |
      Learns a recipe from the training rows, and returns its state: one long table, which says what each step learnt.
      It makes its model a table. See `recipe` for an example.
    arguments:
      - &recipe {name: recipe, type: any, description: What `trainset.recipe` returned.}
      - &data {name: data, type: relation, description: A table or view.}
      - {name: frozen, type: bool, description: "Keep the state once it is built, until the model is run with `--full-refresh`."}

  - name: apply
    description: |
      Every row and column of `data` that no step drops, transformed by a fitted recipe. Steps that encode the target
      give training rows values from the other folds, and refuse training rows other than those that `fit` saw.
      See `recipe` for an example.
    arguments:
      - *recipe
      - *data
      - {name: state, type: relation, description: The model that `fit` made from the same recipe.}
      - {name: scoring, type: bool, description: "Treat every row as new. The data then needs no split, fold or target, and no row is dropped."}

  - name: step
    description: |
      Defines a step. Every built-in step is made by this macro too. Its parts are macros, passed by name.
      Each is called once for each of the step's columns, and `column` is SQL for the value.

      {% raw %}
      ```sql
      {% macro center(columns, by=none) %}
          {{ return(trainset.step('center', columns, by=by, reads='number', statistics=center_statistics, expression=center_expression)) }}
      {% endmacro %}

      {% macro center_statistics(column) %}{{ return({'mean': 'avg(' ~ column ~ ')'}) }}{% endmacro %}

      {% macro center_expression(column, stats) %}{{ column }} - {{ stats.mean }}{% endmacro %}

      {{ trainset.fit(trainset.recipe([center('age', by='country')]), ref('customers_split')) }}
      ```
      {% endraw %}

      If the step has `options`, even `{}`, then `statistics`, `prepare`, `expression` and `keep` get a last
      argument, `step`. `learn` and a lookup's macros always get it. It is a dict of the options and:

      | Key | Holds |
      |---|---|
      | `name`, `by` | the step's name, and its `by` as a list |
      | `column`, `columns` | the column as `{name, sql, kind}`; with `together`, the list of them |
      | `output` | the column's name with the suffix |
      | `learnt` | what `statistics` and `learn` found for all rows, as Jinja values; numbers are floats |
      | `rows` | for `learn` and lookups: the training rows, with the step's own columns as earlier steps left them. Select from it with an alias |
      | `target`, `label`, `weight`, `fold` | with `uses_target`: SQL for the target as a double and as text, the row's weight in units of one row, and its fold |
      | `state_format` | the format version of the state |

      A step with no `version` is hashed by its SQL. For that, every part but `learn` is also called on a placeholder
      column, with `step.learnt` empty. So only `learn` may run queries, and the others must cope with nothing learnt, as
      a `for` loop does.
    arguments:
      - {name: name, type: str, description: The step's name in the state and in messages.}
      - {name: columns, type: any, description: "A column, a list of columns, or a selector."}
      - name: statistics
        type: any
        description: |
          `(column)` returns a dict from name to SQL aggregate, which gives a number or text. Write `{'list': sql}`
          for one that gives a list of numbers. Steps that do not depend on each other share one scan.
      - name: expression
        type: any
        description: |
          `(column, stats)` returns SQL for the output. `stats` maps the name of each statistic, learnt value, lookup
          column and prepared value to SQL. To write several columns, return a dict from column name to SQL, to
          `{'sql': ..., 'kind': ...}`, or to `none`, which drops that column. Columns that it leaves out stay as they are.
          It may replace or drop only the step's own columns.
      - {name: options, type: any, description: "A dict of settings: numbers, text, lists and dicts."}
      - {name: by, type: any, description: "Columns within whose groups `statistics` are learnt too. A group that was not seen, or whose value is null, gets the value of all rows."}
      - {name: suffix, type: str, description: "Keep the column, and add the output under its name with this ending."}
      - name: reads
        type: str
        description: |
          Other types of column are rejected. `number`: `column` is a double, null for NaN and infinity. `category`: `column`
          is text. `text`, `time`, `list`: `column` is as it is.
      - {name: returns, type: str, description: "The output's kind, for later steps and selectors: `float`, `integer`, `text`, `boolean`, `list`, or `same` as the input."}
      - name: learn
        type: any
        description: |
          `(column, step)` runs queries on `step.rows` with `trainset.fetch`, after `statistics`, and returns a dict from
          name to a number, a text or a list of either. It is for searches that loop, and for what decides the output's columns.
      - {name: lookups, type: any, description: "A `trainset.lookup` or a list of them, for what is learnt for each category."}
      - name: prepare
        type: any
        description: |
          `(column, stats)` returns a dict from name to SQL that is computed once for each row and then joins `stats`.
          In a list of such macros, each can use the values of those before it. A name that maps to `none` is released,
          so that later selects do not carry its column.
      - {name: keep, type: any, description: "`(column, stats)` returns a condition. Training rows where it is false are dropped, and counted in the state."}
      - {name: together, type: bool, description: "Call each macro once, with `column` as the list of all the step's columns."}
      - name: uses_target
        type: any
        description: |
          `true` for a numeric or boolean target, `'classes'` for any. The step then learns only from real training rows
          that have a label, and should weight them by `step.weight`.
      - {name: optional, type: bool, description: "Let `apply` pass over columns that its data lacks. For steps that only drop columns."}
      - name: version
        type: any
        description: |
          A number or text that stands for the step's SQL in the recipe's hash. Change it when the step would give other
          values from the same state. With no version, any edit to the SQL makes `apply` reject the state.
      - {name: required_statistics, type: any, description: "Names of values from `learn` and of lookup columns that `apply` must find in the state. Those of `statistics` are always required."}

  - name: lookup
    description: |
      For `step`: a table with a row for each category, which is fitted by a query, stored in the state and joined to the data.
      Its columns join `stats`. For an unseen category they are null, or the step's statistic of the same name if it has one.
    arguments:
      - name: query
        type: any
        description: "`(key, step)` returns a select from `step.rows`, with the SQL `key` as `category` and the columns named in `columns`."
      - name: columns
        type: any
        description: "A name or list of names of numbers; a dict from name to `'number'`, `'text'` or `'list'` (of numbers); or a macro `(step)` that returns either."
      - {name: key, type: any, description: "The column or columns to join on. By default, the step's column."}
      - name: out_of_fold
        type: bool
        description: |
          The query also returns `fold`: null on the rows that are learnt from all folds, and for each fold that a category is
          in, a row learnt from the others. `step.rows` then holds unlabelled and synthetic rows too, with a `step.weight` of 0.
      - {name: as_text, type: bool, description: "The query's `category` is text that does not come from `key`, as in a table of rules."}

  - name: fetch
    description: Runs a query while the model compiles, and returns its rows as a list of dicts. For the `learn` macro of a `step`.
    arguments:
      - {name: sql, type: str, description: A select.}

  - name: numeric_columns
    description: |
      A selector, to pass to a step instead of names: every integer and float column as the earlier steps left them.
      No selector picks the recipe's target, split, fold, weight or `id`, the step's `by`, or a column whose
      declared role is `label`, `other` or `id`.

      {% raw %}
      ```sql
      {{ trainset.fit(
          trainset.recipe([trainset.standardize(trainset.numeric_columns())], target='churned', id='customer_id'),
          ref('customers_split')
      ) }}
      ```
      {% endraw %}
    arguments: &selector
      - {name: matching, type: str, description: "A pattern for the whole name, in which `*` stands for any text, such as `'*_30d'`."}
      - {name: exclude, type: any, description: A column or a list of columns to leave out.}

  - name: text_columns
    description: A selector of every text column. See `numeric_columns`.
    arguments: *selector

  - name: all_columns
    description: A selector of columns of every type. See `numeric_columns`.
    arguments: *selector
