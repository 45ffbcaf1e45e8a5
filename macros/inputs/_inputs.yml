macros:
  - name: read_input
    description: |
      The staging select of an input var: each of its rows once, under the names and types asked for.
      The var names a relation or, on DuckDB, a file or glob. The var `<name>_columns` maps these names to the
      input's columns or to SQL expressions. An optional column is returned only if the input has it.
      The columns of the var `<name>_extra_columns` follow these.

      | Kind | Comes out as |
      |---|---|
      | `id` | text, whatever the input's type: `17850.0` is `17850`, and `00123` stays `00123` |
      | `text` | text |
      | `category` | text, with `NA`, `n/a`, `NaN` and the like as null unless `<name>_format` sets `nulls` |
      | `timestamp` | a timestamp in UTC, or a date if all values are dates. A date among timestamps is the last microsecond of its day |
      | `date` | a date; a value with a time of day is an error |
      | `number`, `integer`, `boolean` | double, bigint, boolean |

      Empty values come out as null, in required columns too. A value that cannot be read stops the run.

      {% raw %}
      ```jinja
      {{ config(enabled=trainset.input_is_set('trainset_activity')) }}

      {{ trainset.read_input(
          'trainset_activity',
          required={'user_id': 'id', 'occurred_at': 'timestamp'},
          optional={'event_type': 'text', 'amount': 'number'}
      ) }}
      ```
      {% endraw %}
    arguments:
      - &name
        name: name
        type: str
        description: The name of the var, such as `'trainset_activity'`.
      - name: required
        type: dict[str, str]
        description: The columns that the input must have, each with its kind.
      - name: optional
        type: dict[str, str]
        description: The columns that it may have, each with its kind.
      - name: others
        type: bool
        description: Pass on the input's remaining columns too.
      - name: allow_null
        type: bool
        description: If the var is null or empty, return the required columns with no rows instead of raising an error.

  - name: input_extra_columns
    description: |
      The columns that the var `<name>_extra_columns` added to a staging model, as a list of `{name, type, kind, is_number}`.
      `kind` is `integer`, `float`, `text`, `boolean`, `date`, `timestamp`, `list` or `other`. The list is empty until the model is built.
    arguments:
      - *name
      - name: relation
        type: relation
        description: The model that calls `read_input`, or one that selects its columns.

  - name: input_is_set
    description: |
      Whether an input var is defined, even as null, or a demo seed stands in for it. Use it in `config(enabled=...)`.
    arguments:
      - *name

  - name: input_is_demo
    description: |
      Whether the seed `demo_<input>` stands in for the var `trainset_<input>`. It does only in trainset's own
      project, and only while no input of the same pipeline is set.
    arguments:
      - *name

  - name: settings
    description: |
      The defaults, with the keys that a dict var names replaced. An unknown key is an error when the model runs.

      {% raw %}
      ```sql
      {% set settings = trainset.settings('my_settings', {'period': '28d', 'cutoffs': 6}) %}
      select '{{ settings.period }}' as period
      ```
      {% endraw %}
    arguments:
      - name: name
        type: str
        description: The name of the var, such as `'trainset_churn'`.
      - name: defaults
        type: dict[str, any]
        description: Every setting, with its default.

  - name: materialization_for
    description: |
      For a model's `config`: `'trainset_incremental'` if a pipeline's settings have `incremental: true`.
    arguments:
      - name: name
        type: str
        description: The var that holds the settings, such as `'trainset_churn'`.
      - name: otherwise
        type: str
        description: The materialization without that setting.
