macros:
  - name: split
    description: |
      Each row once, with `split` (`'train'`, `'validation'` or `'test'`) and `fold` (from 0 on training
      rows, else null). By default a hash of the key decides, so a row keeps its split as the table grows.
      An empty split or fold is an error.

      {% raw %}
      ```sql
      {{ trainset.split(ref('samples'), key='sample_id', stratify='churned', group='user_id') }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: The table of samples.}
      - &key {name: key, type: any, description: The column or columns that identify a row.}
      - name: stratify
        type: any
        description: A column or a list. Each class's size in each split and fold is within one row of its share.
      - name: group
        type: any
        description: >
          A column or a list. A group's rows share one split and one fold. With `stratify`, groups are counted,
          and a group's class is its largest label. With `time`, splits go by time and only folds by group.
      - name: time
        type: str
        description: >
          A date or timestamp column. Earlier rows train, later rows validate and the latest test. Tied times
          stay together, and each split gets at least one distinct time. A row with no time gets no split.
      - name: gap
        type: str
        description: A duration, such as the label's window. A row whose time + gap passes the next split's first time gets a null `split`.
      - name: fractions
        type: any
        description: "Shares that add up to 1. The default is `{'train': 0.8, 'validation': 0.1, 'test': 0.1}`."
      - {name: folds, type: int, description: "The number of folds, from 1 to 100. The default is 5."}
      - &seed {name: seed, type: int, description: Another seed gives another draw. The default is 0.}
      - name: leave_last
        type: any
        description: >
          A leave-last-out split, with `group` and `time`. With 1, each group's latest time is its test rows, and the one
          before is its validation rows. A dict such as `{'test': 2}` gives each count. A group's first time always trains.
      - name: label
        type: str
        description: With `time`, only the rows that have this label set the boundaries. Unlabelled rows get the split of their time.

  - name: downsample
    description: |
      Keeps every positive and the share `rate` of the training negatives, and adds `sample_weight`:
      1 / the chance of being kept. Rows outside training pass through. Training rows of only one class are an error.

      {% raw %}
      ```sql
      {{ trainset.downsample(ref('samples_split'), key='sample_id', label='churned', rate=0.25) }}
      ```
      {% endraw %}
    arguments:
      - &split_data {name: data, type: relation, description: A table or view with a `split` column.}
      - *key
      - &label {name: label, type: str, description: "A column that is 0 or 1, or a boolean, on every training row."}
      - {name: rate, type: float, description: "The share of negatives to keep: above 0 and at most 1."}
      - {name: time, type: str, description: A date or timestamp column. Each day (UTC) then keeps its share.}
      - {name: half_life, type: str, description: "A duration. With `time`, the chance of being kept halves with each such step back, and the total stays."}
      - *seed

  - name: calibrate
    description: |
      The expression that undoes downsampling in a predicted probability: p / (p + (1 - p) / rate). It is for
      a model trained at one rate and without `sample_weight`: weights and calibration together correct twice.

      {% raw %}
      ```sql
      select sample_id, {{ trainset.calibrate('p_churn', rate=0.25) }} as p_churn
      from {{ ref('predictions') }}
      ```
      {% endraw %}
    arguments:
      - {name: probability, type: str, description: A column or SQL expression.}
      - {name: rate, type: float, description: The rate that `downsample` was given.}

  - name: class_weights
    description: |
      Adds `sample_weight`, so that every class has the same total weight among training rows and the overall
      total stays. Other rows, and rows with no label, get 1. A `sample_weight` that exists is multiplied.

      {% raw %}
      ```sql
      {{ trainset.class_weights(ref('samples_split'), label='churned') }}
      ```
      {% endraw %}
    arguments:
      - *split_data
      - {name: label, type: str, description: The label column. It may have any number of classes.}

  - name: upsample
    description: |
      Copies training rows of the rarer class until minority / majority = `ratio`. A copy has `is_synthetic`
      true, and its parent's key and fold. `sample_weight` is 1 unless the data has one.

      {% raw %}
      ```sql
      {{ trainset.upsample(ref('samples_split'), key='sample_id', label='churned') }}
      ```
      {% endraw %}
    arguments:
      - *split_data
      - *key
      - *label
      - &ratio {name: ratio, type: float, description: "Above 0 and at most 1, the default. Data that is this even already gets no rows."}
      - *seed

  - name: smote
    description: |
      Adds training rows of the rarer class until minority / majority = `ratio`. Each lies between a parent
      and one of its nearest minority neighbours in the same fold, has `is_synthetic` true, and takes its key, fold and
      other columns from the parent. `sample_weight` is 1 unless the data has one.

      {% raw %}
      ```sql
      {{ trainset.smote(ref('samples_split'), key='sample_id', label='churned', columns=['visits', 'spend']) }}
      ```
      {% endraw %}
    arguments:
      - *split_data
      - *key
      - *label
      - {name: columns, type: any, description: "Numeric columns with no nulls, on like scales: distance is Euclidean. They come out as doubles."}
      - {name: neighbors, type: int, description: "How many nearest rows to choose from, at most 100. A smaller class uses all its rows."}
      - *ratio
      - *seed
      - {name: exact_up_to, type: int, description: "Neighbours are exact up to this many minority rows, 25,000 by default. Above it they are searched within blocks."}

  - name: backtest
    description: |
      The rows of several trials, one under another. Each trial validates on a later stretch of time, and
      trains on what came before it. Adds `split_trial` (from 0), `split` (`'train'` or `'validation'`) and `fold`.
      A trial leaves out the rows that it does not use.

      {% raw %}
      ```sql
      {{ trainset.backtest(ref('samples'), key='sample_id', time='cutoff_at', trials=2, horizon='7d', gap='14d') }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: "The table of samples, with no `split` yet."}
      - *key
      - {name: time, type: str, description: A date or timestamp column.}
      - {name: trials, type: int, description: "How many trials, at most 100. The default is 3."}
      - {name: horizon, type: str, description: "The length of each validation interval; the last ends at the latest row. By default, the rows are cut into `trials` + 1 stretches of about equal size."}
      - {name: window, type: str, description: "How far back training reaches from the gap. `'all'`, the default, expands; a duration slides."}
      - {name: gap, type: str, description: "A training row's time + gap never passes its trial's first validation time."}
      - {name: group, type: any, description: A column or a list. A group's training rows share one fold.}
      - {name: folds, type: int, description: The number of folds within each trial's training rows.}
      - *seed

  - name: k_fold
    description: |
      The training rows of a split, with one fold turned into `'validation'`. Synthetic and pseudo-labelled
      rows of that fold are left out.

      {% raw %}
      ```sql
      {{ trainset.k_fold(ref('samples_split'), fold=0) }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: A table or view with `split` and `fold`.}
      - {name: fold, type: int, description: "The fold to hold out. By default each is held out in turn, and the new column `split_trial` says which."}

  - name: uncertain_rows
    description: |
      The rows most worth labelling, with their `uncertainty`. Validation and test rows, and rows with a
      missing probability, are never picked.

      {% raw %}
      ```sql
      {{ trainset.uncertain_rows(ref('predictions'), key='sample_id', probabilities='p_churn', count=20, label='churned') }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: A table or view of predictions.}
      - *key
      - &probabilities
        name: probabilities
        type: any
        description: "One column (the chance of class 1), a list (classes 0, 1, ...), or a dict from class to column."
      - {name: count, type: int, description: How many rows. The default is 100.}
      - name: strategy
        type: str
        description: >
          `'margin'` (the default) is 1 - the lead of the likeliest class over the next, `'least_confidence'`
          is 1 - the largest probability, and `'entropy'` is in nats.
      - {name: label, type: str, description: A column. Rows that have a label already are not picked.}
      - {name: seed, type: int, description: Decides between tied rows.}

  - name: pseudo_labels
    description: |
      Each row once. A training row with no label gets its likeliest class if that reaches `threshold`, and
      `is_pseudo_label` true. Real labels, and rows outside training, never change. A label with a class that
      `probabilities` does not stand for is an error.

      {% raw %}
      ```sql
      {{ trainset.pseudo_labels(ref('predictions'), label='churned', probabilities='p_churn', threshold=0.9) }}
      ```
      {% endraw %}
    arguments:
      - *split_data
      - {name: label, type: str, description: "The label column, null where it is unknown."}
      - *probabilities
      - {name: threshold, type: float, description: Above 0.5 and at most 1. The default is 0.95.}
